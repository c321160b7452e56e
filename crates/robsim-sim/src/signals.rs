//! The table of signals. Their values lie side by side in one row of numbers.

use std::ops::Range;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, Quat, Real, Vec3, position_of, suggest};
use serde::{Deserialize, Serialize};

/// Where a signal's values lie in the row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signal {
    pub start: usize,
    pub width: usize,
}

impl Signal {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.width
    }

    #[inline]
    pub fn write<T: Copy>(self, row: &mut [T], values: &[T]) {
        row[self.range()].copy_from_slice(values);
    }
}

#[inline(always)]
pub fn pose_in(row: &[f64], [position, quaternion]: [Signal; 2]) -> Pose {
    let rotation = Quat::from_slice(&row[quaternion.start..]).to_matrix();
    Pose { position: Vec3::from_slice(&row[position.start..]), rotation }
}

/// What a signal's numbers are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Scalar(Kind),
    Vector(Kind),
    Quaternion,
    /// So many, named from 0.
    List(Kind, usize),
    /// So many, which blocks and programs read whole. They have no names, and are neither recorded nor shown.
    Bulk(Kind, usize),
    Named(&'static [(&'static str, Kind)]),
    /// Linear, then angular, each with the letter that its components start with and the name of its size.
    Six([(Kind, char, &'static str); 2]),
}

impl Shape {
    pub const WRENCH: Self = Self::Six([(Kind::Force, 'f', "force"), (Kind::Torque, 't', "torque")]);
    pub const TWIST: Self = Self::Six([(Kind::Speed, 'v', "linear"), (Kind::AngularSpeed, 'w', "angular")]);
    pub const MOMENTUM: Self = Self::Six([(Kind::Momentum, 'p', "linear"), (Kind::AngularMomentum, 'l', "angular")]);
    pub const INERTIAL: Self = Self::Six([(Kind::Acceleration, 'a', "linear"), (Kind::AngularSpeed, 'w', "angular")]);

    pub fn width(self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(_) => 3,
            Self::Quaternion => 4,
            Self::Six(_) => 6,
            Self::Named(all) => all.len(),
            Self::List(_, count) | Self::Bulk(_, count) => count,
        }
    }

    /// Of each component.
    pub fn kinds(self) -> Vec<Kind> {
        self.describe().0.into_iter().map(|component| component.kind).collect()
    }

    /// Its components, and the names of the sizes of its three-vectors.
    fn describe(self) -> (Vec<Component>, Vec<String>) {
        let xyz = |prefix: String, kind| {
            ["x", "y", "z"].map(|axis| Component { name: format!("{prefix}{axis}"), kind }).to_vec()
        };
        match self {
            Self::Scalar(kind) | Self::Bulk(kind, _) => (vec![Component { name: String::new(), kind }], Vec::new()),
            Self::Vector(kind) => (xyz(String::new(), kind), vec!["norm".into()]),
            Self::List(kind, count) => {
                ((0..count).map(|own| Component { name: own.to_string(), kind }).collect(), Vec::new())
            }
            Self::Named(all) => {
                (all.iter().map(|&(name, kind)| Component { name: name.into(), kind }).collect(), Vec::new())
            }
            Self::Quaternion => (
                ["x", "y", "z", "w"].map(|name| Component { name: name.into(), kind: Kind::Number }).into(),
                Vec::new(),
            ),
            Self::Six(halves) => (
                halves.iter().flat_map(|&(kind, letter, _)| xyz(letter.into(), kind)).collect(),
                halves.map(|half| half.2.into()).into(),
            ),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Component {
    /// Empty for the only number of a scalar.
    pub name: String,
    #[serde(rename = "unit", with = "as_unit")]
    pub kind: Kind,
}

mod as_unit {
    use robsim_base::units::Kind;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(kind: &Kind, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(kind.unit())
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Kind, D::Error> {
        let unit = String::deserialize(input)?;
        Kind::from_unit(&unit).ok_or_else(|| de::Error::custom(format!("unknown unit `{unit}`")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignalInfo {
    pub path: String,
    /// The place of its first number in the row.
    pub start: usize,
    pub components: Vec<Component>,
    /// The name of the size of each three components in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<String>,
    /// The width of a [`Shape::Bulk`].
    #[serde(skip)]
    pub bulk: Option<usize>,
}

impl SignalInfo {
    pub fn signal(&self) -> Signal {
        Signal { start: self.start, width: self.bulk.unwrap_or(self.components.len()) }
    }

    /// One channel for each component.
    pub fn channels(&self) -> impl Iterator<Item = Channel> {
        let named = self.components.iter().enumerate().filter(|_| self.bulk.is_none());
        named.map(|(index, component)| self.channel(&component.name, index, 1))
    }

    pub fn channels_and_sizes(&self) -> impl Iterator<Item = Channel> {
        self.channels().chain(self.sizes.iter().enumerate().map(|(index, name)| self.channel(name, 3 * index, 3)))
    }

    fn channel(&self, name: &str, index: usize, width: usize) -> Channel {
        let path = if name.is_empty() { self.path.clone() } else { format!("{}/{name}", self.path) };
        Channel { path, kind: self.components[index].kind, start: self.start + index, width }
    }
}

/// One number over time: a component of a signal, or the size of three.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub path: String,
    pub kind: Kind,
    start: usize,
    width: usize,
}

impl Channel {
    /// `None` for the size of three, which is not in the row.
    pub fn signal(&self) -> Option<Signal> {
        (self.width == 1).then_some(Signal { start: self.start, width: 1 })
    }

    /// All that its value is made of.
    pub fn numbers(&self) -> Signal {
        Signal { start: self.start, width: self.width }
    }

    #[inline]
    pub fn value(&self, row: &[f64]) -> f64 {
        self.value_on(row, 0)
    }

    #[inline]
    pub fn value_on<T: Real>(&self, row: &[T], lane: usize) -> f64 {
        match &row[self.start..][..self.width] {
            [value] => value.lane(lane),
            vector => vector.iter().map(|own| own.lane(lane) * own.lane(lane)).sum::<f64>().sqrt(),
        }
    }
}

/// Every signal that users see, in the order of the row. What blocks pass each other privately lies in the gaps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SignalTable {
    signals: Vec<SignalInfo>,
    /// Where the next goes, if not behind the last.
    #[serde(skip)]
    cursor: Option<usize>,
}

impl SignalTable {
    pub fn add(&mut self, path: String, shape: Shape) -> Signal {
        let (signal, (components, sizes)) = (self.reserve(shape.width()), shape.describe());
        let bulk = matches!(shape, Shape::Bulk(..)).then_some(signal.width);
        let place = self.signals.partition_point(|own| own.start <= signal.start);
        self.signals.insert(place, SignalInfo { path, start: signal.start, components, sizes, bulk });
        signal
    }

    /// Room for a private signal, where the next would have gone.
    pub fn reserve(&mut self, width: usize) -> Signal {
        let start = self.next();
        self.cursor = Some(start + width);
        Signal { start, width }
    }

    /// Where the next signal goes.
    pub fn next(&self) -> usize {
        self.cursor.unwrap_or_else(|| self.width())
    }

    pub fn continue_at(&mut self, start: usize) {
        self.cursor = Some(start);
    }

    /// Those that are recorded and shown, end to end.
    pub fn packed(&self) -> Self {
        let (mut signals, mut start) = (Vec::new(), 0);
        for own in self.iter().filter(|own| own.bulk.is_none()) {
            signals.push(SignalInfo { start, ..own.clone() });
            start += own.components.len();
        }
        Self { signals, cursor: None }
    }

    /// Its place in the row stays taken.
    pub fn remove(&mut self, path: &str) {
        self.signals.retain(|info| info.path != path);
    }

    /// How many numbers the signals take.
    pub fn width(&self) -> usize {
        self.signals.last().map_or(0, |info| info.signal().range().end)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, SignalInfo> {
        self.signals.iter()
    }

    /// Whether the signals lie end to end, as a table from a file need not.
    pub fn is_sound(&self) -> bool {
        let mut next = 0;
        self.iter().all(|info| {
            let fits =
                info.start == next && !info.components.is_empty() && 3 * info.sizes.len() <= info.components.len();
            next += info.components.len();
            fits
        })
    }

    /// The signal that has number `index` of the row.
    pub fn info_at(&self, index: usize) -> Option<&SignalInfo> {
        self.iter().find(|info| info.signal().range().contains(&index))
    }

    pub fn path_at(&self, index: usize) -> &str {
        self.info_at(index).map_or("a private signal", |info| &info.path)
    }

    /// Of a whole signal, or of one of its numbers.
    pub fn path_of(&self, signal: Signal) -> String {
        let whole = self.iter().find(|own| own.signal() == signal).map(|own| own.path.clone());
        whole.or_else(|| Some(self.channel_at(signal.start)?.path)).unwrap_or_default()
    }

    /// Of the one number at `index`, with its component.
    pub fn channel_at(&self, index: usize) -> Option<Channel> {
        self.info_at(index).and_then(|info| info.channels().nth(index - info.start))
    }

    pub fn find(&self, path: &str) -> Result<&SignalInfo, Missing<'_>> {
        self.iter().find(|info| info.path == path).ok_or_else(|| self.missing(path, true))
    }

    /// A scalar signal, or a part of another: `arm/tool/position/z`, `arm/base/reaction/force`.
    pub fn channel(&self, path: &str) -> Result<Channel, Missing<'_>> {
        let found = self.owners(path).flat_map(SignalInfo::channels_and_sizes).find(|channel| channel.path == path);
        found.ok_or_else(|| self.missing(path, false))
    }

    /// The signals that `path` names or lies below.
    fn owners(&self, path: &str) -> impl Iterator<Item = &SignalInfo> {
        self.iter().filter(move |info| {
            path.strip_prefix(&info.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }

    /// The only channel whose path differs from `path` in letter case alone.
    pub fn channel_in_any_case(&self, path: &str) -> Option<Channel> {
        let mut all: Vec<Channel> = self.iter().flat_map(SignalInfo::channels_and_sizes).collect();
        position_of(path, all.iter().map(|channel| channel.path.as_str())).map(|index| all.swap_remove(index))
    }

    /// The channels that `pattern` names: a path, the start of paths, or either with `*` for any text.
    pub fn select(&self, pattern: &str) -> Result<Vec<Channel>, Missing<'_>> {
        if let Ok(channel) = self.channel(pattern) {
            return Ok(vec![channel]);
        }
        let (pattern, mut found) = (pattern.trim_end_matches('/'), Vec::new());
        let below = format!("{pattern}/*");
        for info in self.iter() {
            match matches(pattern, &info.path) || matches(&below, &info.path) {
                true => found.extend(info.channels()),
                false => found.extend(info.channels_and_sizes().filter(|channel| matches(pattern, &channel.path))),
            }
        }
        if found.is_empty() { Err(self.missing(pattern, true)) } else { Ok(found) }
    }

    fn missing(&self, path: &str, is_whole: bool) -> Missing<'_> {
        Missing { table: self, path: path.into(), is_whole }
    }
}

/// A path that names nothing. Finding a remedy is slow, so that waits until it becomes a [`Diagnostic`].
#[derive(Debug)]
pub struct Missing<'a> {
    table: &'a SignalTable,
    path: String,
    /// Whether a whole signal was wanted, and not one number.
    is_whole: bool,
}

impl From<Missing<'_>> for Diagnostic {
    fn from(Missing { table, path, is_whole }: Missing) -> Self {
        let owners = || table.owners(&path).filter(|_| !is_whole);
        if let Some(owner) = owners().find(|info| info.bulk.is_some()) {
            let fault = Self::error(format!("`{}` is not recorded, and can only be read whole", owner.path));
            return fault.remedy("a program or a block can read it; a sensor's is recorded with `record = true`");
        }
        let Some(owner) = owners().find(|info| info.components.len() > 1) else {
            const SYNONYMS: [(&str, &str); 4] =
                [("/speed", "/velocity"), ("/torque", "/effort"), ("/force", "/effort"), ("/angle", "/position")];
            let others = SYNONYMS.iter().filter_map(|(given, own)| Some(path.strip_suffix(given)?.to_owned() + own));
            let meant = others.into_iter().find(|own| table.find(own).is_ok());
            let remedy = suggest(meant.as_ref().unwrap_or(&path), table.iter().map(|info| info.path.as_str()));
            return Self::error(format!("there is no signal `{path}`")).remedy(remedy);
        };
        let parts = owner.components.iter().map(|component| &component.name).chain(&owner.sizes);
        Self::error(format!("`{path}` is not a single number")).remedy(format!(
            "add one of these to `{}/`: {}",
            owner.path,
            robsim_base::display::names(parts)
        ))
    }
}

/// Whether `path` is `pattern`, with any text for each `*`.
pub fn matches(pattern: &str, path: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == path };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = path.strip_prefix(head).and_then(|path| path.strip_suffix(tail));
    between
        .and_then(|between| middle.split('*').try_fold(between, |left, part| Some(left.split_once(part)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_pick_signals_components_and_sizes() {
        let mut table = SignalTable::default();
        table.add("arm/joints/a/effort".into(), Shape::Scalar(Kind::Torque));
        table.add("arm/joints/a/reaction".into(), Shape::WRENCH);
        table.add("arm/joints/b/effort".into(), Shape::Scalar(Kind::Force));
        let count = |pattern| table.select(pattern).map_or(0, |channels| channels.len());
        assert_eq!(
            ["arm", "*/effort", "arm/*/a/*", "*/force", "arm/joints/a/reaction", "ar"].map(count),
            [8, 2, 7, 1, 6, 0]
        );
        let size = table.channel("arm/joints/a/reaction/torque").unwrap();
        assert_eq!((size.kind, size.value(&[9.0, 9.0, 9.0, 9.0, 2.0, 3.0, 6.0, 9.0])), (Kind::Torque, 7.0));
        assert!(Diagnostic::from(table.channel("arm/joints/a/reaction").unwrap_err()).to_string().contains("`fx`"));
    }
}
