//! The ideal actuator: it moves its joint exactly as commanded, and makes up for lost ground as fast as it can.

use robsim_base::Real;

use crate::DriveInput;

/// What is asked of one joint during one step.
#[derive(Clone, Copy, Debug)]
pub struct Command<T = f64> {
    pub position: T,
    pub velocity: T,
    pub acceleration: T,
    /// By how much position and velocity at the end of the step differ from what constant acceleration would give.
    /// With these the joint lands exactly on a trajectory of any shape.
    pub ahead: [T; 2],
    /// For a joint with no actuator: an effort applied from outside.
    pub effort: T,
    /// A steady effort that holds the joint where a linear model is to be taken.
    pub trim: T,
    pub drive: DriveInput<T>,
}

robsim_base::blend!(Command { position, velocity, acceleration, ahead, effort, trim, drive });

impl<T: Real> Command<T> {
    pub fn hold(position: T) -> Self {
        let (zero, drive) = (T::zero(), DriveInput::idle());
        Self { position, velocity: zero, acceleration: zero, ahead: [zero; 2], effort: zero, trim: zero, drive }
    }

    /// Whether no fault keeps the actuator from its work.
    #[inline(always)]
    pub(crate) fn is_sound(&self) -> T::Mask {
        (self.drive.limp + self.drive.frozen).at_most(T::zero())
    }

    /// All that acts on the joint beside its drive.
    #[inline(always)]
    pub(crate) fn outside_effort(&self) -> T {
        self.effort + self.trim + self.drive.noise[4]
    }

    /// Moves the command on by `h` at its own velocity and acceleration, as the joint has moved.
    #[inline(always)]
    pub(crate) fn coast(&mut self, h: f64) {
        let course = Course { start: self.acceleration, ahead: self.ahead };
        (self.position, self.velocity) = course.end((self.position, self.velocity), h);
    }

    /// Whether a joint at `q` and `v` differs from the command by no more than rounding.
    #[inline(always)]
    pub(crate) fn is_met_by(&self, q: T, v: T) -> T::Mask {
        let near = |actual: T, wanted: T, tolerance| {
            (wanted - actual).abs().at_most((wanted.abs() + T::one()) * T::of(tolerance))
        };
        near(q, self.position, 1e-13) & near(v, self.velocity, 1e-10)
    }

    /// The acceleration beyond the commanded one that closes the gap to a joint at `q` and `v`.
    ///
    /// Far away it heads for the speed from which `braking` just stops it in time. Close by it becomes the dead-beat
    /// law, which arrives exactly in two steps of `h`. It never takes the joint past its `limits` of speed and acceleration by itself.
    #[inline(always)]
    pub(crate) fn correction(&self, (q, v): (T, T), braking: T, limits: [T; 2], h: f64) -> T {
        let ([speed_limit, acceleration_limit], braking) = (limits, braking.smaller(limits[1] * T::of(0.9)));
        let (gap, lead) = (self.position - q, T::of(1.5 * h));
        let closing = (gap + gap) / (lead + lead.mul_add(lead, (gap + gap).abs() / braking).sqrt());
        let wanted = (self.velocity - v + closing) * T::of(1.5 / h);
        let own_gain = self.acceleration.mul_add(T::of(h), self.ahead[1]);
        let top_speed = speed_limit.larger((self.velocity + own_gain).abs());
        let room = |speed: T| (speed - v - own_gain) / T::of(h);
        let top = acceleration_limit.larger(self.acceleration.abs());
        wanted
            .smaller(room(top_speed))
            .larger(room(-top_speed))
            .smaller(top - self.acceleration)
            .larger(-top - self.acceleration)
    }
}

/// A joint's motion through one step: an acceleration that is quadratic in time, which RK4 integrates exactly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course<T> {
    pub start: T,
    pub ahead: [T; 2],
}

impl<T: Real> Course<T> {
    #[inline(always)]
    pub fn acceleration(&self, elapsed: f64, h: f64) -> T {
        let x = elapsed / h;
        let for_position = (24.0 - 36.0 * x) * x / (h * h);
        let for_velocity = (12.0 * x - 6.0) * x / h;
        self.ahead[0].mul_add(T::of(for_position), self.ahead[1].mul_add(T::of(for_velocity), self.start))
    }

    /// Of velocity, once `elapsed` of `h` has.
    #[inline(always)]
    pub fn gain(&self, elapsed: f64, h: f64) -> T {
        let x = elapsed / h;
        self.start * T::of(elapsed)
            + self.ahead[0] * T::of(12.0 * x * x * (1.0 - x) / h)
            + self.ahead[1] * T::of((4.0 * x - 3.0) * x * x)
    }

    /// Position and velocity after `h`, from `q` and `v`.
    #[inline(always)]
    pub fn end(&self, (q, v): (T, T), h: f64) -> (T, T) {
        let h = T::of(h);
        (q + h * (v + h * self.start * T::of(0.5)) + self.ahead[0], v + h * self.start + self.ahead[1])
    }
}
