//! Active compliance for putting a part into a hole: the tool gives way sideways, turns about the part's tip, and holds
//! back from its plan rather than push too hard.

use robsim_base::{Mat3, Pose, Quat, Real, Vec3};
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use super::tool_space::{Six, halves, joined};

#[derive(Clone, Debug)]
pub struct Insertion {
    pub during: [Time; 2],
    /// In the tool's frame.
    pub direction: Vec3,
    pub center: Vec3,
    /// The most that it pushes.
    pub force: f64,
    /// Linear and angular.
    pub viscosity: [f64; 2],
    /// The later move to a stated place, during which what the tool has given way fades.
    pub fading: Option<[Time; 2]>,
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
    begun: usize,
}

impl<T: Real> Nudge<T> {
    pub fn new() -> Self {
        let none = [T::zero(); 6];
        Self { offset: none, rate: none, tare: none, last: none, lag: T::zero(), begun: 0 }
    }

    /// One sample, `h` after the last. `force` acts on the tool from outside.
    pub fn follow(
        &mut self,
        all: &[Insertion],
        (now, h): (Time, f64),
        (planned, twist): (&Pose<T>, Six<T>),
        force: Six<T>,
    ) {
        /// The rate at which it makes up what it has held back.
        const CATCHING_UP: f64 = 10.0;
        /// In rad/s.
        const STIRRING: f64 = 25.0;
        self.offset = std::array::from_fn(|axis| self.offset[axis] + self.rate[axis] * T::of(h));
        self.rate = [T::zero(); 6];
        if all.get(self.begun).is_some_and(|next| next.during[0] <= now) {
            (self.begun, self.tare, self.lag) = (self.begun + 1, force, T::zero());
        }
        let Some(own) = self.begun.checked_sub(1).map(|last| &all[last]) else { return };
        if now < own.during[1] {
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
            (self.rate, self.last) =
                (joined(arm.cross_add(turning, along.mul_add(gaining, aside)), turning), self.offset);
        } else if let Some([from, to]) = own.fading.filter(|own| own[0] <= now) {
            let x = (((now - from).seconds() + h) / (to - from).seconds()).min(1.0);
            let left = T::of(1.0 - x * x * x * (10.0 + x * (6.0 * x - 15.0)));
            self.rate = std::array::from_fn(|axis| (self.last[axis] * left - self.offset[axis]) / T::of(h));
        }
    }
}

/// Fails the task if the tool has not gone as far as an insertion says.
#[derive(Clone)]
pub struct DepthCheck {
    pub robot: String,
    pub during: [Time; 2],
    /// In the tool's frame.
    pub travel: Vec3,
    /// The tool's position and quaternion.
    pub pose: [Signal; 2],
    pub step: Time,
    /// Where it started, and its travel in world axes.
    pub start: [Vec3; 2],
}

impl<T: Real> Block<T> for DepthCheck {
    fn name(&self) -> &str {
        "the task"
    }

    fn ports(&self) -> Ports {
        Ports { inputs: self.pose.into(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        /// Of the depth.
        const TOLERANCE: f64 = 0.02;
        let position = Vec3::from_slice(&row[self.pose[0].range()]).lane(0);
        if now == self.during[0] {
            self.start =
                [position, (Quat::from_slice(&row[self.pose[1].range()]).to_matrix() * Vec3::of(self.travel)).lane(0)];
        } else if now == self.during[1] {
            let depth = self.travel.norm();
            let reached = (position - self.start[0]).dot(self.start[1]) / depth;
            if reached < (1.0 - TOLERANCE) * depth {
                let [reached, depth] = [reached, depth].map(|own| robsim_base::units::Kind::Length.show(own));
                return Err(Stop::TaskFailed(format!(
                    "`{}` has got only {reached} into an insertion of {depth}",
                    self.robot
                )));
            }
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
