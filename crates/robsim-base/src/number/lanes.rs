//! SIMD lanes as a [`Real`], and the choice of instruction set at run time.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd};

use super::{Mask, Real};

/// Work that can run on any number type.
pub trait LaneJob {
    type Output;
    fn run<T: Real>(self) -> Self::Output;
}

/// Runs `job` on the widest lanes that this processor has with fused multiply-add, or else on `f64`.
pub fn on_lanes<J: LaneJob>(job: J) -> J::Output {
    #[cfg(target_arch = "x86_64")]
    {
        if Level::new().as_avx512().is_some() {
            return job.run::<Lanes<fearless_simd::Avx512>>();
        }
        if Level::new().as_avx2().is_some() {
            return job.run::<Lanes<fearless_simd::Avx2>>();
        }
    }
    #[cfg(target_arch = "aarch64")]
    if Level::new().as_neon().is_some() {
        return job.run::<Lanes<fearless_simd::Neon>>();
    }
    job.run::<f64>()
}

/// The name of the instruction set that [`on_lanes`] chooses here.
pub fn instruction_set() -> &'static str {
    struct Name;
    impl LaneJob for Name {
        type Output = &'static str;
        fn run<T: Real>(self) -> &'static str {
            match T::LANES {
                8 => "AVX-512",
                4 => "AVX2",
                2 => "NEON",
                _ => "scalar",
            }
        }
    }
    on_lanes(Name)
}

/// Outside a function compiled for FMA, x86's `mul_add` is a library call: the same bits, several times slower.
#[inline(always)]
pub(super) fn with_fused_multiply_add<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Level::new().as_avx2() {
        return avx2.vectorize(work);
    }
    out_of_line(work)
}

#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// An instruction set whose token can be had from nothing, so that constants need no context.
trait Detected: Simd {
    fn detected() -> Self;
}

macro_rules! detected {
    ($arch:literal, $token:ident) => {
        #[cfg(target_arch = $arch)]
        impl Detected for fearless_simd::$token {
            #[inline(always)]
            #[allow(unsafe_code)]
            fn detected() -> Self {
                // SAFETY: this trait and `Lanes` are private to this module. Other code meets `Lanes<S>` only as the
                // type parameter that `on_lanes` passes, after it has detected `S`.
                unsafe { Self::assume_supported() }
            }
        }
    };
}
detected!("x86_64", Avx2);
detected!("x86_64", Avx512);
detected!("aarch64", Neon);

#[derive(Clone, Copy, Debug)]
struct Lanes<S: Detected>(S::f64s);

#[derive(Clone, Copy)]
struct LaneMask<S: Detected>(S::mask64s);

macro_rules! forward {
    ($type:ident: $($trait:ident $method:ident),* ; $unary:ident $unary_method:ident) => {
        $(impl<S: Detected> $trait for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        })*
        impl<S: Detected> $unary for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $unary_method(self) -> Self {
                Self(self.0.$unary_method())
            }
        }
    };
}
forward!(Lanes: Add add, Sub sub, Mul mul, Div div; Neg neg);
forward!(LaneMask: BitAnd bitand, BitOr bitor; Not not);

impl<S: Detected> AddAssign for Lanes<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl<S: Detected> SubAssign for Lanes<S> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        self.0 -= other.0;
    }
}

impl<S: Detected> Mask for LaneMask<S> {
    #[inline(always)]
    fn any(self) -> bool {
        self.0.any_true()
    }
}

impl<S: Detected> Real for Lanes<S> {
    type Mask = LaneMask<S>;
    const LANES: usize = S::f64s::LEN;

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self(S::f64s::splat(S::detected(), value))
    }

    #[inline(always)]
    fn from_lanes(value_of: impl FnMut(usize) -> f64) -> Self {
        Self(S::f64s::from_fn(S::detected(), value_of))
    }

    #[inline(always)]
    fn lane(self, lane: usize) -> f64 {
        self.0[lane]
    }

    #[inline(always)]
    fn from_pairs(pair_of: impl Fn(usize) -> [f64; 2]) -> [Self; 2] {
        let low = S::f64s::from_fn(
            S::detected(),
            #[inline(always)]
            |place| pair_of(place / 2)[place % 2],
        );
        let high = S::f64s::from_fn(
            S::detected(),
            #[inline(always)]
            |place| pair_of((Self::LANES + place) / 2)[place % 2],
        );
        [Self(low.unzip_low(high)), Self(low.unzip_high(high))]
    }

    #[inline(always)]
    fn to_pairs([first, second]: [Self; 2], mut take: impl FnMut(usize, [f64; 2])) {
        let (low, high) = (first.0.zip_low(second.0), first.0.zip_high(second.0));
        for lane in 0..Self::LANES / 2 {
            take(lane, [low[2 * lane], low[2 * lane + 1]]);
            take(Self::LANES / 2 + lane, [high[2 * lane], high[2 * lane + 1]]);
        }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0.mul_add_precise(factor.0, term.0))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn round_ties_even(self) -> Self {
        Self(self.0.round_ties_even())
    }

    #[inline(always)]
    fn below(self, other: Self) -> LaneMask<S> {
        LaneMask(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> LaneMask<S> {
        LaneMask(self.0.simd_le(other.0))
    }

    #[inline(always)]
    fn select(mask: LaneMask<S>, if_true: Self, if_false: Self) -> Self {
        Self(mask.0.select(if_true.0, if_false.0))
    }

    #[inline(always)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        S::detected().vectorize(work)
    }
}
