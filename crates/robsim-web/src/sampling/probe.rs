//! The numbers that are taken from each row.

use std::collections::HashMap;

use robsim_base::units::Kind;
use robsim_sim::Channel;

use super::NOISE;

#[derive(Clone, Debug)]
pub enum Probe {
    Value(Channel),
    /// Since the first row.
    Change(Channel),
    /// The first, counted in the direction of the second or, while that is zero, in its own.
    Along(Box<[Channel; 2]>),
    /// The angle between a quaternion and what it was in the first row.
    Turn(Box<[Channel; 4]>),
}

impl Probe {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Value(channel) | Self::Change(channel) => channel.kind,
            Self::Along(pair) => pair[0].kind,
            Self::Turn(_) => Kind::Angle,
        }
    }

    fn value(&self, row: &[f64], first_row: &[f64]) -> f64 {
        match self {
            Self::Value(channel) => channel.value(row),
            Self::Change(channel) => channel.value(row) - channel.value(first_row),
            Self::Along(pair) => match pair.each_ref().map(|channel| channel.value(row)) {
                [value, way] if way.abs() <= NOISE => value.abs(),
                [value, way] => value * way.signum(),
            },
            Self::Turn(parts) => {
                // Unit quaternions θ apart have |a - b| / |a + b| = tan(θ/4), which unlike a cosine is exact near zero.
                let length = |sign: f64| {
                    parts.iter().fold(0.0, |sum: f64, part| sum.hypot(part.value(row) + sign * part.value(first_row)))
                };
                let (apart, together) = (length(-1.0), length(1.0));
                4.0 * apart.min(together).atan2(apart.max(together))
            }
        }
    }
}

/// A list of probes. The place of one in it is its column.
#[derive(Default)]
pub struct Probes {
    list: Vec<Probe>,
    columns_by_path: HashMap<String, usize>,
}

impl Probes {
    /// A channel that is asked for twice gets one column.
    pub fn add(&mut self, probe: Probe) -> usize {
        let next = self.list.len();
        let column = match &probe {
            Probe::Value(channel) => *self.columns_by_path.entry(channel.path.clone()).or_insert(next),
            _ => next,
        };
        if column == next {
            self.list.push(probe);
        }
        column
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn kind(&self, column: usize) -> Kind {
        self.list[column].kind()
    }

    pub fn read(&self, row: &[f64], first_row: &[f64], values: &mut Vec<f64>) {
        values.clear();
        values.extend(self.list.iter().map(|probe| probe.value(row, first_row)));
    }
}
