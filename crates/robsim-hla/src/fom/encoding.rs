//! The bytes of an attribute, by the standard's encodings: numbers, fixed arrays and records of them, and texts.

use std::collections::BTreeMap;

use robsim_base::limits;
use robsim_base::units::Kind;
use roxmltree::Node;

use super::{children, text_of};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum DataType {
    Simple { representation: String, unit: String },
    Array { element: String, count: usize },
    Record(Vec<String>),
}

impl DataType {
    /// `None` for one whose length varies.
    pub fn read(node: Node) -> Option<Self> {
        let text = |name| text_of(node, name).to_owned();
        match (node.tag_name().name(), text_of(node, "encoding")) {
            ("simpleData" | "enumeratedData", _) => {
                Some(Self::Simple { representation: text("representation"), unit: text("units") })
            }
            ("arrayData", "HLAfixedArray") => {
                let mut sides = text_of(node, "cardinality").split(',').map(|own| own.trim().parse::<usize>().ok());
                Some(Self::Array {
                    element: text("dataType"),
                    count: sides.try_fold(1, |all, own| own?.checked_mul(all))?,
                })
            }
            ("fixedRecordData", "HLAfixedRecord") => {
                Some(Self::Record(children(node, "field").map(|own| text_of(own, "dataType").into()).collect()))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Float,
    Signed,
    Unsigned,
}

/// One number, at `offset`.
#[derive(Clone, Debug)]
pub struct Number {
    offset: usize,
    size: usize,
    form: Form,
    is_big_endian: bool,
    pub kind: Kind,
    /// What turns it into SI.
    scale: f64,
    pub unknown_unit: Option<String>,
}

impl Number {
    fn basic(name: &str) -> Option<Self> {
        let name = match name {
            "HLAboolean" | "HLAcount" | "HLAindex" => "HLAinteger32BE",
            "HLAoctet" | "HLAbyte" | "HLAASCIIchar" => "HLAunsignedInteger8BE",
            "HLAfloat64Time" => "HLAfloat64BE",
            "HLAinteger64Time" => "HLAinteger64BE",
            other => other,
        };
        let forms = [("HLAfloat", Form::Float), ("HLAinteger", Form::Signed), ("HLAunsignedInteger", Form::Unsigned)];
        let (rest, form) = forms.into_iter().find_map(|own| Some((name.strip_prefix(own.0)?, own.1)))?;
        let bits = rest.strip_suffix("BE").or(rest.strip_suffix("LE"))?.parse::<usize>().ok()?;
        let exists = [32, 64].contains(&bits) || (form != Form::Float && [8, 16].contains(&bits));
        exists.then(|| Self {
            offset: 0,
            size: bits / 8,
            form,
            is_big_endian: rest.ends_with("BE"),
            kind: Kind::Number,
            scale: 1.0,
            unknown_unit: None,
        })
    }

    fn write(&self, value: f64, out: &mut [u8]) {
        let value = value / self.scale;
        let (width, whole) = (8 * self.size as u32, value.round() as i128);
        let bits = match self.form {
            Form::Float if self.size == 4 => (value as f32).to_bits().into(),
            Form::Float => value.to_bits(),
            Form::Signed => whole.clamp(-1 << (width - 1), (1 << (width - 1)) - 1) as u64,
            Form::Unsigned => whole.clamp(0, (1 << width) - 1) as u64,
        };
        let place = &mut out[self.offset..][..self.size];
        place.copy_from_slice(&bits.to_le_bytes()[..self.size]);
        if self.is_big_endian {
            place.reverse();
        }
    }

    fn read(&self, bytes: &[u8]) -> Option<f64> {
        let (own, shift) =
            (bytes.get(self.offset..self.offset + self.size)?.iter(), |all, own: &u8| all << 8 | u64::from(*own));
        let (bits, spare) =
            (if self.is_big_endian { own.fold(0, shift) } else { own.rfold(0, shift) }, 64 - 8 * self.size);
        let number = match self.form {
            Form::Float if self.size == 4 => f32::from_bits(bits as u32).into(),
            Form::Float => f64::from_bits(bits),
            Form::Signed => ((bits << spare) as i64 >> spare) as f64,
            Form::Unsigned => bits as f64,
        };
        Some(number * self.scale)
    }
}

/// Of a unit that robsim knows, alone or in brackets, as in `meter (m)`.
fn kind_and_scale(unit: &str) -> Option<(Kind, f64)> {
    use Kind::*;
    let symbol = unit.rsplit_once('(').map_or(unit, |own| own.1.trim_end_matches(')')).trim().replace(" per ", "/");
    let symbol = &*symbol;
    let scaled = [Number, Length, Speed, Acceleration, Angle, AngularSpeed, Time, Mass, Force, Torque, Power, Voltage];
    let mut scaled = scaled.into_iter().filter_map(|own| Some((own, own.scale_of(symbol).ok()?)));
    Kind::from_unit(symbol).map(|own| (own, 1.0)).or_else(|| scaled.next())
}

/// The numbers of a type, in order. Each starts at a multiple of its size, and each part at one of its widest number's.
#[derive(Default)]
struct Layout {
    numbers: Vec<Number>,
    size: usize,
}

impl Layout {
    /// `work` is what may yet be spent, so that types which hold each other come to an end.
    fn of(name: &str, types: &BTreeMap<String, DataType>, (depth, work): (usize, &mut usize)) -> Option<Self> {
        let (depth, mut whole) = (depth.checked_sub(1)?, Self::default());
        *work = work.checked_sub(1)?;
        match types.get(name) {
            None => return Number::basic(name).map(|own| Self { size: own.size, numbers: vec![own] }),
            Some(DataType::Simple { representation, unit }) => {
                whole = Self::of(representation, types, (depth, work))?;
                let known = kind_and_scale(unit);
                for own in &mut whole.numbers {
                    (own.kind, own.scale) = known.unwrap_or((Kind::Number, 1.0));
                    own.unknown_unit = (known.is_none() && !["NA", "N/A"].contains(&&**unit)).then(|| unit.clone());
                }
            }
            Some(DataType::Array { element, count }) => {
                (0..*count).try_for_each(|_| Self::of(element, types, (depth, work)).map(|own| whole.add(own)))?
            }
            Some(DataType::Record(fields)) => {
                fields.iter().try_for_each(|own| Self::of(own, types, (depth, work)).map(|own| whole.add(own)))?
            }
        }
        Some(whole)
    }

    fn add(&mut self, part: Self) {
        let start = self.size.next_multiple_of(part.numbers.iter().map(|own| own.size).max().unwrap_or(1));
        self.numbers.extend(part.numbers.into_iter().map(|own| Number { offset: own.offset + start, ..own }));
        self.size = start + part.size;
    }
}

#[derive(Clone, Debug)]
pub enum Encoding {
    Numbers(Vec<Number>),
    /// With so many bytes to a letter.
    Text(usize),
    /// Any other type.
    Opaque,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Numbers(Vec<f64>),
    Text(String),
    Bytes(Vec<u8>),
}

impl Encoding {
    pub(super) fn of(name: &str, types: &BTreeMap<String, DataType>) -> Self {
        const DEEPEST: usize = 32;
        match name {
            "HLAunicodeString" => Self::Text(2),
            "HLAASCIIstring" => Self::Text(1),
            _ => Layout::of(name, types, (DEEPEST, &mut (4 * limits::ATTRIBUTE_NUMBERS)))
                .filter(|own| (1..=limits::ATTRIBUTE_NUMBERS).contains(&own.numbers.len()))
                .map_or(Self::Opaque, |own| Self::Numbers(own.numbers)),
        }
    }

    /// `None` if it is not of this type. Bytes go as they are.
    pub fn encode(&self, content: &Content) -> Option<Vec<u8>> {
        let counted = |count: usize| (count as u32).to_be_bytes().into_iter();
        match (self, content) {
            (_, Content::Bytes(own)) => Some(own.clone()),
            (Self::Numbers(all), Content::Numbers(values)) if all.len() == values.len() => {
                let mut out = vec![0; all.last().map_or(0, |own| own.offset + own.size)];
                all.iter().zip(values).for_each(|(own, &value)| own.write(value, &mut out));
                Some(out)
            }
            (Self::Text(1), Content::Text(own)) => {
                own.is_ascii().then(|| counted(own.len()).chain(own.bytes()).collect())
            }
            (Self::Text(_), Content::Text(own)) => {
                Some(counted(own.encode_utf16().count()).chain(own.encode_utf16().flat_map(u16::to_be_bytes)).collect())
            }
            _ => None,
        }
    }

    /// What does not fit the type stays bytes.
    pub fn decode(&self, bytes: &[u8]) -> Content {
        let text = |size: usize| {
            let (count, rest) = bytes.split_first_chunk()?;
            let letters = rest.get(..(u32::from_be_bytes(*count) as usize).checked_mul(size)?)?.chunks(size);
            let units: Vec<u16> =
                letters.map(|own| own.iter().fold(0, |all, &own| all << 8 | u16::from(own))).collect();
            Some(Content::Text(String::from_utf16_lossy(&units)))
        };
        let found = match self {
            Self::Numbers(all) => all.iter().map(|own| own.read(bytes)).collect::<Option<_>>().map(Content::Numbers),
            Self::Text(size) => text(*size),
            Self::Opaque => None,
        };
        found.unwrap_or_else(|| Content::Bytes(bytes.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_padded_to_their_boundaries() {
        let record =
            DataType::Record(["HLAoctet", "HLAinteger16BE", "HLAfloat64LE", "HLAboolean"].map(Into::into).into());
        let types = [("R".into(), record), ("Two".into(), DataType::Array { element: "R".into(), count: 2 })].into();
        let (own, values) = (Encoding::of("Two", &types), Content::Numbers([7.0, -2.0, 1.0, 1.0].repeat(2)));
        let one = [7, 0, 0xff, 0xfe, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xf0, 0x3f, 0, 0, 0, 1];
        assert_eq!(own.encode(&values).unwrap(), [&one[..], &[0; 4], &one].concat());
        assert_eq!(own.decode(&own.encode(&values).unwrap()), values);
        assert_eq!(own.decode(&one), Content::Bytes(one.into()));
    }

    #[test]
    fn a_type_that_holds_itself_is_opaque() {
        let types = [("A".into(), DataType::Array { element: "A".into(), count: 1 << 40 })].into();
        assert!(matches!(Encoding::of("A", &types), Encoding::Opaque));
    }
}
