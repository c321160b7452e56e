//! Sobol's indices: the share of a response's variance that a factor causes alone, and in all.
//!
//! The first comes from any sample, by an analysis of variance over bins of the factor. The second is Jansen's (1999).
//! Their errors come from leaving out each twentieth of the cases in turn.

use serde::Serialize;

const GROUPS: usize = 20;
/// Student's t for 95 % and 19 degrees of freedom.
const STUDENT: f64 = 2.093;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Index {
    pub share: f64,
    /// Either way, with 95 % confidence.
    pub error: f64,
}

#[derive(Clone, Default)]
struct Group {
    /// Of each: the count, and the sum.
    bins: Vec<[f64; 2]>,
    squares: f64,
    /// Of the changes when this factor alone is drawn anew: the count, and the sum of their squares.
    changes: [f64; 2],
}

/// Of one response and one factor.
#[derive(Clone)]
pub(super) struct Tally {
    groups: Vec<Group>,
    /// Whether each bin is one value of the factor.
    is_discrete: bool,
}

impl Tally {
    /// `values` is how many the factor has, unless it has any number.
    pub fn new(cases: usize, values: Option<usize>) -> Self {
        let usual = ((2.0 * (cases as f64).cbrt()) as usize).clamp(4, 128);
        let bins = values.filter(|own| *own <= usual.max(32));
        Self {
            groups: vec![Group { bins: vec![[0.0; 2]; bins.unwrap_or(usual)], ..Group::default() }; GROUPS],
            is_discrete: bins.is_some(),
        }
    }

    pub fn bins(&self) -> usize {
        self.groups[0].bins.len()
    }

    /// `place` is how far through the sample the case is. `value` is near zero, for the sake of its square.
    pub fn add(&mut self, place: f64, bin: usize, value: f64, change: Option<f64>) {
        let own = &mut self.groups[(place * GROUPS as f64) as usize];
        own.bins[bin] = [own.bins[bin][0] + 1.0, own.bins[bin][1] + value];
        own.squares += value * value;
        own.changes = change.map_or(own.changes, |change| [own.changes[0] + 1.0, own.changes[1] + change * change]);
    }

    /// Both shares, and what has been taken off the first for the chance differences between bins.
    fn shares(&self, without: Option<usize>) -> [f64; 3] {
        let groups = || self.groups.iter().enumerate().filter(|own| Some(own.0) != without).map(|own| own.1);
        let (mut count, mut sum, mut between, mut filled) = (0.0, 0.0, 0.0, 0.0);
        for bin in 0..self.bins() {
            let [own_count, own_sum] = [0, 1].map(|part| groups().map(|own| own.bins[bin][part]).sum::<f64>());
            if own_count > 0.0 {
                (count, sum, between, filled) =
                    (count + own_count, sum + own_sum, between + own_sum * own_sum / own_count, filled + 1.0);
            }
        }
        let [whole, between] = [groups().map(|own| own.squares).sum(), between].map(|own: f64| own - sum * sum / count);
        let [pairs, changes] = [0, 1].map(|part| groups().map(|own| own.changes[part]).sum::<f64>());
        let chance = (filled - 1.0) * (whole - between) / (count - filled).max(1.0) / whole;
        [between / whole - chance, 0.5 * changes / pairs * (count - 1.0) / whole, chance]
    }

    /// Over a whole grid the first is exact.
    pub fn indices(&self, is_grid: bool) -> [Option<Index>; 2] {
        let (all, others) = (self.shares(None), (0..GROUPS).map(|own| self.shares(Some(own))).collect::<Vec<_>>());
        let index = |part: usize, bias: f64| {
            let mean = others.iter().map(|own| own[part]).sum::<f64>() / GROUPS as f64;
            let scatter =
                others.iter().map(|own| (own[part] - mean).powi(2)).sum::<f64>() * (1.0 - 1.0 / GROUPS as f64);
            Index { share: all[part].clamp(0.0, 1.0), error: STUDENT * scatter.sqrt() + bias }
        };
        // A bin hides the change within it. And a sample that is more even than chance needs nothing taken off.
        let hidden = if self.is_discrete { 0.0 } else { 15.0 * all[0].max(0.0) / (self.bins() as f64).powi(2) };
        let first = if is_grid { Index { share: all[0] + all[2], error: hidden } } else { index(0, hidden + all[2]) };
        [first, index(1, 0.0)].map(|own| (own.share + own.error).is_finite().then_some(own))
    }
}
