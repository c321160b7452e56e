//! The number type that numeric code is written over.

mod blend;
mod dual;
mod lanes;
mod turn;

use std::fmt::Debug;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

pub use blend::{Blend, reads_alike};
pub use dual::Dual;
pub use lanes::{LaneJob, instruction_set, on_lanes};
pub use turn::Turn;

/// One `f64`, several side by side, or one with its derivatives.
///
/// Code over `Real` is fast only inside [`Real::accelerated`], and everything that it calls there must be
/// `#[inline(always)]`: a function left out of line is compiled without the chosen instruction set.
pub trait Real:
    Copy
    + Debug
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
{
    type Mask: Mask;
    const LANES: usize;
    /// Whether it is `f64`. Behind a test of this, what only that type can do is not compiled for the others.
    const IS_PLAIN: bool = false;

    /// The same value on every lane.
    fn of(value: f64) -> Self;
    fn from_lanes(value_of: impl FnMut(usize) -> f64) -> Self;
    fn lane(self, lane: usize) -> f64;

    /// [`Real::from_lanes`] for two at once, which takes far fewer moves where each lane's lie side by side.
    #[inline(always)]
    fn from_pairs(pair_of: impl Fn(usize) -> [f64; 2]) -> [Self; 2] {
        [Self::from_lanes(|lane| pair_of(lane)[0]), Self::from_lanes(|lane| pair_of(lane)[1])]
    }

    /// The way back. `take` gets each lane with its pair.
    #[inline(always)]
    fn to_pairs([first, second]: [Self; 2], mut take: impl FnMut(usize, [f64; 2])) {
        (0..Self::LANES).for_each(|lane| take(lane, [first.lane(lane), second.lane(lane)]));
    }

    /// `self * factor + term`, rounded once.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn round_ties_even(self) -> Self;

    fn below(self, other: Self) -> Self::Mask;
    fn at_most(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// Runs `work`, which must be `#[inline(always)]`, with the best instruction set of this processor.
    fn accelerated<R>(work: impl FnOnce() -> R) -> R;

    /// Applies a `function` that knows only `f64`.
    fn through<E>(
        inputs: &[Self],
        outputs: &mut [Self],
        mut function: impl FnMut(&[f64], &mut [f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut results = vec![vec![0.0; outputs.len()]; Self::LANES];
        for (lane, results) in results.iter_mut().enumerate() {
            function(&inputs.iter().map(|input| input.lane(lane)).collect::<Vec<_>>(), results)?;
        }
        for (index, output) in outputs.iter_mut().enumerate() {
            *output = Self::from_lanes(|lane| results[lane][index]);
        }
        Ok(())
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::of(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::of(1.0)
    }

    #[inline(always)]
    fn everywhere(truth: bool) -> Self::Mask {
        Self::zero().below(Self::of(if truth { 1.0 } else { 0.0 }))
    }

    fn only(lane: usize) -> Self::Mask {
        Self::zero().below(Self::from_lanes(|own| f64::from(own == lane)))
    }

    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        Self::select(other.below(self), other, self)
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        Self::select(self.below(other), other, self)
    }

    /// No further from zero than `limit`.
    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        self.smaller(limit).larger(-limit)
    }
}

/// One truth value a lane.
pub trait Mask: Copy + Send + Sync + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn any(self) -> bool;
}

impl Mask for bool {
    #[inline(always)]
    fn any(self) -> bool {
        self
    }
}

impl Real for f64 {
    type Mask = bool;
    const LANES: usize = 1;
    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn from_lanes(mut value_of: impl FnMut(usize) -> f64) -> Self {
        value_of(0)
    }

    #[inline(always)]
    fn lane(self, _: usize) -> f64 {
        self
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        f64::mul_add(self, factor, term)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline(always)]
    fn round_ties_even(self) -> Self {
        f64::round_ties_even(self)
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        lanes::with_fused_multiply_add(work)
    }
}
