//! Protobuf for messages whose fields are numbered from 1 in order, as all of the protocol's are.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, encode_key, encode_varint, skip_field};

#[derive(Clone, Copy)]
pub enum Raw<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

pub trait Field {
    fn put(&self, number: u32, out: &mut Vec<u8>);
    /// `None` if it is not of this type.
    fn take(&mut self, raw: Raw) -> Option<()>;
}

pub trait Message: Default {
    fn write(&self, out: &mut Vec<u8>);
    fn read(&mut self, bytes: &[u8]) -> Option<()>;
}

pub fn put_bytes(number: u32, bytes: &[u8], out: &mut Vec<u8>) {
    encode_key(number, WireType::LengthDelimited, out);
    encode_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

pub fn write_fields(fields: &[&dyn Field], out: &mut Vec<u8>) {
    fields.iter().zip(1..).for_each(|(own, number)| own.put(number, out));
}

pub fn each_field<'a>(mut bytes: &'a [u8], mut visit: impl FnMut(u32, Raw<'a>) -> Option<()>) -> Option<()> {
    while !bytes.is_empty() {
        match decode_key(&mut bytes).ok()? {
            (number, WireType::Varint) => visit(number, Raw::Number(decode_varint(&mut bytes).ok()?))?,
            (number, WireType::LengthDelimited) => {
                let length = usize::try_from(decode_varint(&mut bytes).ok()?).ok()?;
                visit(number, Raw::Bytes(bytes.split_off(..length)?))?
            }
            (number, other) => skip_field(other, number, &mut bytes, DecodeContext::default()).ok()?,
        }
    }
    Some(())
}

/// Fields beyond these are passed over.
pub fn read_fields(fields: &mut [&mut dyn Field], bytes: &[u8]) -> Option<()> {
    each_field(bytes, |number, raw| fields.get_mut(number as usize - 1).map_or(Some(()), |own| own.take(raw)))
}

/// The number and the contents of the one choice that an envelope holds.
pub fn chosen(envelope: &[u8]) -> Option<(u32, &[u8])> {
    let mut last = None;
    each_field(envelope, |number, raw| raw.bytes().map(|own| last = Some((number, own))))?;
    last
}

impl<'a> Raw<'a> {
    fn bytes(self) -> Option<&'a [u8]> {
        if let Self::Bytes(own) = self { Some(own) } else { None }
    }
}

impl Field for Vec<u8> {
    fn put(&self, number: u32, out: &mut Vec<u8>) {
        if !self.is_empty() {
            put_bytes(number, self, out);
        }
    }

    fn take(&mut self, raw: Raw) -> Option<()> {
        raw.bytes().map(|own| *self = own.into())
    }
}

impl Field for String {
    fn put(&self, number: u32, out: &mut Vec<u8>) {
        if !self.is_empty() {
            put_bytes(number, self.as_bytes(), out);
        }
    }

    fn take(&mut self, raw: Raw) -> Option<()> {
        str::from_utf8(raw.bytes()?).ok().map(|own| *self = own.into())
    }
}

/// An enumeration, or a flag.
impl Field for u64 {
    fn put(&self, number: u32, out: &mut Vec<u8>) {
        if *self != 0 {
            encode_key(number, WireType::Varint, out);
            encode_varint(*self, out);
        }
    }

    fn take(&mut self, raw: Raw) -> Option<()> {
        if let Raw::Number(own) = raw { Some(own) } else { None }.map(|own| *self = own)
    }
}

/// A field that is never sent, and never read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Absent;

impl Field for Absent {
    fn put(&self, _: u32, _: &mut Vec<u8>) {}

    fn take(&mut self, _: Raw) -> Option<()> {
        Some(())
    }
}

impl<M: Message> Field for M {
    fn put(&self, number: u32, out: &mut Vec<u8>) {
        let mut own = Vec::new();
        self.write(&mut own);
        put_bytes(number, &own, out);
    }

    fn take(&mut self, raw: Raw) -> Option<()> {
        self.read(raw.bytes()?)
    }
}

/// A message with one repeated field.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Set<M>(pub Vec<M>);

impl<M: Message> Message for Set<M> {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.iter().for_each(|own| own.put(1, out));
    }

    fn read(&mut self, bytes: &[u8]) -> Option<()> {
        each_field(bytes, |number, raw| if number == 1 { self.0.push_mut(M::default()).take(raw) } else { Some(()) })
    }
}

impl<M> FromIterator<M> for Set<M> {
    fn from_iter<I: IntoIterator<Item = M>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name { $(pub $field: $type),* }

        impl Message for $name {
            fn write(&self, out: &mut Vec<u8>) {
                write_fields(&[$(&self.$field),*], out);
            }

            fn read(&mut self, bytes: &[u8]) -> Option<()> {
                read_fields(&mut [$(&mut self.$field),*], bytes)
            }
        }
    )*};
}

/// An envelope: a message that is one choice among many.
macro_rules! choices {
    ($(#[$doc:meta])* $choice:ident { $($number:literal $name:ident { $($field:ident: $type:ty),* })* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $choice { $($name { $($field: $type),* },)* Other(u32) }

        impl $choice {
            pub fn number(&self) -> u32 {
                match self { $(Self::$name { .. } => $number,)* Self::Other(own) => *own }
            }

            pub fn encode(&self) -> Vec<u8> {
                let (mut own, mut out) = (Vec::new(), Vec::new());
                match self {
                    $(Self::$name { $($field),* } => write_fields(&[$($field),*], &mut own),)*
                    Self::Other(_) => {}
                }
                put_bytes(self.number(), &own, &mut out);
                out
            }

            pub fn decode(envelope: &[u8]) -> Option<Self> {
                match chosen(envelope)? {
                    $(($number, bytes) => {
                        $(let mut $field = <$type>::default();)*
                        read_fields(&mut [$(&mut $field),*], bytes).map(|()| Self::$name { $($field),* })
                    })*
                    (number, _) => Some(Self::Other(number)),
                }
            }
        }
    };
}
pub(super) use {choices, messages};
