//! Gives each lane the numbers of another model, where the models are alike in all else.

use std::sync::Arc;

use super::{Real, Turn};
use crate::{Mat3, Pose, Sym3, Vec3};

pub trait Blend<T: Real> {
    /// Takes `lane` from `other`. If the two differ in more than numbers it says no, and is then of no more use.
    #[must_use]
    fn blend(&mut self, other: &Self, lane: usize) -> bool;
}

/// Implements [`Blend`] for a struct. Each field is named, so that a new one cannot be forgotten: those that are
/// blended, those that must be equal, and those that do not matter. `if` adds a condition on the two.
#[macro_export]
macro_rules! blend {
    ($name:ident { $($own:ident),* } $(equal { $($equal:ident),* })? $(but { $($spare:ident),* })? $(if $test:expr)?) => {
        impl<T: $crate::Real> $crate::Blend<T> for $name<T> {
            fn blend(&mut self, other: &Self, lane: usize) -> bool {
                $(let test: fn(&Self, &Self) -> bool = $test;
                if !test(self, other) {
                    return false;
                })?
                let Self { $($own,)* $($($equal,)*)? $($($spare: _,)*)? } = self;
                $($(*$equal == other.$equal &&)*)? $($crate::Blend::<T>::blend($own, &other.$own, lane))&&*
            }
        }
    };
}

impl<T: Real> Blend<T> for T {
    fn blend(&mut self, other: &Self, lane: usize) -> bool {
        if self.lane(lane).to_bits() != other.lane(lane).to_bits() {
            *self = T::from_lanes(|own| if own == lane { other.lane(own) } else { self.lane(own) });
        }
        true
    }
}

impl<T: Real, B: Blend<T>> Blend<T> for Vec<B> {
    fn blend(&mut self, other: &Self, lane: usize) -> bool {
        self.len() == other.len() && self.iter_mut().zip(other).all(|(own, other)| own.blend(other, lane))
    }
}

impl<T: Real, B: Blend<T>, const N: usize> Blend<T> for [B; N] {
    fn blend(&mut self, other: &Self, lane: usize) -> bool {
        self.iter_mut().zip(other).all(|(own, other)| own.blend(other, lane))
    }
}

impl<T: Real, B: Blend<T>> Blend<T> for Option<B> {
    fn blend(&mut self, other: &Self, lane: usize) -> bool {
        match (self, other) {
            (Some(own), Some(other)) => own.blend(other, lane),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl<T: Real, B: Blend<T> + Clone> Blend<T> for Arc<B> {
    fn blend(&mut self, other: &Self, lane: usize) -> bool {
        Arc::make_mut(self).blend(other, lane)
    }
}

blend!(Vec3 { x, y, z });
blend!(Mat3 { x, y, z });
blend!(Sym3 { xx, yy, zz, xy, xz, yz });
blend!(Pose { rotation, position });
blend!(Turn { sin, cos });

/// For what has no `==`. Numbers are written with all their digits.
pub fn reads_alike(first: &impl std::fmt::Debug, second: &impl std::fmt::Debug) -> bool {
    format!("{first:?}") == format!("{second:?}")
}
