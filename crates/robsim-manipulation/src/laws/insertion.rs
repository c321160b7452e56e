//! Active compliance for putting a part into a hole: the tool gives way sideways, turns about the part's tip, and holds
//! back from its plan rather than push too hard.

use robsim_base::{Mat3, Pose, Quat, Real, Vec3};
use robsim_sim::Time;

use super::tool_space::{Six, halves, joined};
use crate::task::Inserting;

/// What a task tells the law, as the numbers of a signal. Vectors are in the tool's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Insertion {
    /// How many have begun.
    count: f64,
    /// When the last one ends, or zero once it has.
    end: f64,
    direction: Vec3,
    center: Vec3,
    /// The most that it pushes.
    force: f64,
    /// Linear and angular. Unless it is stated, it is a stiffness that the law has yet to multiply by a time.
    viscosity: [f64; 2],
    is_stated: bool,
    /// The start and the length of the later move to a stated place, during which what the tool has given way fades.
    fading: [f64; 2],
}

impl Insertion {
    pub const WIDTH: usize = 14;

    pub(crate) fn begin(&mut self, own: &Inserting, center: Vec3, end: Time) {
        let ([linear, angular], direction) = (own.stiffness, own.travel.normalized().unwrap_or_default());
        let (viscosity, is_stated) =
            (own.viscosity.unwrap_or([linear, angular + linear * center.dot(center)]), own.viscosity.is_some());
        *self = Self {
            count: self.count + 1.0,
            end: end.seconds(),
            direction,
            center,
            force: own.force,
            viscosity,
            is_stated,
            fading: [0.0; 2],
        };
    }

    pub(crate) fn end(&mut self) {
        self.end = 0.0;
    }

    pub(crate) fn fade(&mut self, start: Time, length: Time) {
        if self.count > 0.0 && self.fading[1] == 0.0 {
            self.fading = [start.seconds(), length.seconds()];
        }
    }

    pub(crate) fn to_array(self) -> [f64; Self::WIDTH] {
        let Self { count, end, direction: d, center: c, force, viscosity: v, is_stated, fading } = self;
        [count, end, d.x, d.y, d.z, c.x, c.y, c.z, force, v[0], v[1], is_stated.into(), fading[0], fading[1]]
    }

    /// `calm` is the time in which a force is let off.
    pub(super) fn read<T: Real>(numbers: &[T], calm: f64) -> Self {
        let own: [f64; Self::WIDTH] = std::array::from_fn(|index| numbers[index].lane(0));
        let factor = if own[11] > 0.0 { 1.0 } else { calm };
        Self {
            count: own[0],
            end: own[1],
            direction: Vec3::from_slice(&own[2..]),
            center: Vec3::from_slice(&own[5..]),
            force: own[8],
            viscosity: [factor * own[9], factor * own[10]],
            is_stated: true,
            fading: [own[12], own[13]],
        }
    }
}

/// How far the tool is from its plan for insertions, in world axes.
#[derive(Clone, Copy)]
pub(super) struct Nudge<T> {
    pub offset: Six<T>,
    pub rate: Six<T>,
    /// The force as the last insertion began, which is the part's weight, and the offset as it ended.
    tare: Six<T>,
    last: Six<T>,
    /// How far it has held back in the last insertion.
    lag: T,
    begun: f64,
}

impl<T: Real> Nudge<T> {
    pub fn new() -> Self {
        let none = [T::zero(); 6];
        Self { offset: none, rate: none, tare: none, last: none, lag: T::zero(), begun: 0.0 }
    }

    /// One sample, `h` after the last. `force` acts on the tool from outside.
    pub fn follow(
        &mut self,
        own: &Insertion,
        (now, h): (Time, f64),
        (planned, twist): (&Pose<T>, Six<T>),
        force: Six<T>,
    ) {
        /// The rate at which it makes up what it has held back.
        const CATCHING_UP: f64 = 10.0;
        /// In rad/s.
        const STIRRING: f64 = 25.0;
        /// The seconds in which it comes to rest at the end.
        const CALMING: f64 = 0.1;
        self.offset = std::array::from_fn(|axis| self.offset[axis] + self.rate[axis] * T::of(h));
        self.rate = [T::zero(); 6];
        if own.count > self.begun {
            (self.begun, self.tare, self.lag) = (own.count, force, T::zero());
        }
        if own.end > 0.0 {
            let [push, torque] = halves(std::array::from_fn(|axis| force[axis] - self.tare[axis]));
            let axes = Quat::from_rotation_vector(halves(self.offset)[1]).to_matrix() * planned.rotation;
            let (along, arm) = (planned.rotation * Vec3::of(own.direction), axes * Vec3::of(own.center));
            let turning = push.cross_add(arm, torque) * T::of(own.viscosity[1].recip());
            let allowed = (T::of(own.force) + push.dot(along)) / T::of(own.viscosity[0]) - halves(twist)[0].dot(along);
            let gaining = allowed.smaller(self.lag * T::of(CATCHING_UP));
            // Askew on a chamfer, a rim can rest on two points that friction holds. A force that goes round works it loose.
            let stirring = (-push.dot(along) - T::of(0.5 * own.force)).larger(T::zero());
            let round = Mat3::with_z_along(own.direction) * Mat3::about_z(STIRRING * now.seconds()).column(0);
            let aside = (planned.rotation * Vec3::of(round)).mul_add(stirring, along.mul_add(-push.dot(along), push))
                * T::of(own.viscosity[0].recip());
            self.lag -= gaining * T::of(h);
            let left = ((own.end - now.seconds() - h) / CALMING).clamp(0.0, 1.0);
            let rate = joined(arm.cross_add(turning, along.mul_add(gaining, aside)), turning);
            (self.rate, self.last) = (rate.map(|own| own * T::of(left * left * (3.0 - 2.0 * left))), self.offset);
        } else if own.fading[1] > 0.0 {
            let x = ((now.seconds() - own.fading[0] + h) / own.fading[1]).min(1.0);
            let left = T::of(1.0 - x * x * x * (10.0 + x * (6.0 * x - 15.0)));
            self.rate = std::array::from_fn(|axis| (self.last[axis] * left - self.offset[axis]) / T::of(h));
        }
    }
}
