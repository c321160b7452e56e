//! The items of the control page, SPEC 94.

use robsim_base::{Pose, Vec3};

use super::figures::{DEGREE, INCH};
use super::pose_of_display;

pub(super) const COUNT: usize = 30;
/// The item, how many values there are, and those. Each value after the first is for the next item.
pub(super) const ENTRY_WIDTH: usize = 9;

pub(super) const PAYLOAD: usize = 3;
pub(super) const SOFT_STOPS: usize = 7;
pub(super) const FIRST_SEQUENCE: usize = 13;
pub(super) const START_POINT: usize = 17;
const GOAL: usize = 18;
pub(super) const GOAL_PAYLOAD: usize = 24;
/// It holds 1 for GOOD and −1 for FAIL.
pub(super) const CHECK: usize = 25;
pub(super) const HOLDS_LINE: usize = 28;
/// Of each pair, one is starred: the first, at the start.
const PAIRS: [[usize; 2]; 2] = [[7, 8], [28, 29]];

#[derive(Clone, Debug)]
pub(super) struct Items {
    /// By their numbers.
    values: [f64; COUNT],
}

/// What an entry is judged by.
pub(super) struct Stored<'a> {
    pub payloads: usize,
    pub sequences: &'a dyn Fn(usize) -> bool,
}

impl Items {
    pub fn new() -> Self {
        let mut values = [0.0; COUNT];
        PAIRS.iter().map(|own| own[0]).chain([START_POINT]).for_each(|own| values[own] = 1.0);
        Self { values }
    }

    pub fn all(&self) -> &[f64] {
        &self.values
    }

    pub fn get(&self, item: usize) -> usize {
        self.values[item] as usize
    }

    pub fn goal(&self) -> Pose {
        pose_of_display(
            Vec3::from_slice(&self.values[GOAL..]) * INCH,
            Vec3::from_slice(&self.values[GOAL + 3..]) * DEGREE,
        )
    }

    pub fn is_checked(&self) -> bool {
        self.values[CHECK] > 0.0
    }

    /// The items after `entry`, or `None` if any part of that is wrong. `can_reach` is asked for the check.
    pub fn after(&self, entry: &[f64], stored: &Stored, can_reach: impl FnOnce() -> bool) -> Option<Self> {
        let whole =
            |own: f64, most: usize| (own.fract() == 0.0 && (0.0..=most as f64).contains(&own)).then_some(own as usize);
        let (item, mut next) = (whole(entry[0], COUNT - 1)?, self.clone());
        let values = &entry[2..][..whole(entry[1], ENTRY_WIDTH - 2)?];
        match PAIRS.iter().find(|own| own.contains(&item)) {
            _ if !values.is_empty() => {}
            Some(pair) => pair.iter().for_each(|&own| next.values[own] = (own == item).into()),
            None if item == CHECK => {
                next.values[CHECK] =
                    if self.get(GOAL_PAYLOAD) == self.get(PAYLOAD) && can_reach() { 1.0 } else { -1.0 };
            }
            None => return None,
        }
        for (item, &value) in (item..).zip(values) {
            let fits = match item {
                PAYLOAD | GOAL_PAYLOAD => whole(value, stored.payloads).is_some(),
                FIRST_SEQUENCE..START_POINT => whole(value, 20).is_some_and(stored.sequences),
                START_POINT => whole(value, 199).is_some_and(|own| own > 0),
                GOAL..=20 => value.abs() < 1e4,
                22 => (0.0..=90.0).contains(&value) || (270.0..360.0).contains(&value),
                21 | 23 => (0.0..360.0).contains(&value),
                _ => false,
            };
            *next.values.get_mut(item).filter(|_| fits)? = value;
            if item == PAYLOAD || item >= GOAL {
                next.values[CHECK] = 0.0;
            }
        }
        Some(next)
    }
}
