//! A free flyer's reaction wheels, and the law that holds its attitude with them and with thrusters.

use nalgebra::Matrix3;
use robsim_base::{Quat, Real, Sym3, Vec3};
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use crate::thrusters::{Allocation, ThrusterPort};

/// Gives a wheel the torque that is commanded, as far as its limits allow.
#[derive(Clone, Copy, Debug)]
pub struct WheelDrive {
    pub command: Signal,
    pub momentum: Signal,
    pub torque: Signal,
    /// In the base's axes.
    pub axis: Vec3,
    /// Of torque and of momentum.
    pub limits: [f64; 2],
    pub step: Time,
}

impl WheelDrive {
    fn allowed<T: Real>(&self, wanted: T, row: &[T]) -> T {
        let room = |limit: f64| (T::of(limit) - row[self.momentum.start]) / T::of(self.step.seconds());
        wanted.smaller(room(self.limits[1])).larger(room(-self.limits[1])).within(T::of(self.limits[0]))
    }
}

impl<T: Real> Block<T> for WheelDrive {
    fn name(&self) -> &str {
        "the wheel's motor"
    }

    fn ports(&self) -> Ports {
        Ports { inputs: vec![self.command, self.momentum], outputs: vec![self.torque], ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn update(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        row[self.torque.start] = self.allowed(row[self.command.start], row);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(*self)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct HoldLaw {
    /// The natural frequency of the closed loop, in rad/s.
    pub bandwidth: f64,
    pub damping: f64,
    pub period: Time,
    /// No thruster fires within it.
    pub deadband: f64,
    /// A run fails if the base turns further.
    pub tolerance: f64,
}

/// τ = −I (ω² e + 2 ζ ω de/dt). The wheels give what they can of it, and pulses of the thrusters the rest.
#[derive(Clone)]
pub struct AttitudeHold<T = f64> {
    law: HoldLaw,
    inertia: Sym3<T>,
    /// The base's quaternion and velocity.
    attitude: [Signal; 2],
    /// Each with what of the vehicle's torque falls to it.
    wheels: Vec<(WheelDrive, Vec3<T>)>,
    /// As of the last sample.
    wanted: Vec3<T>,
    /// Each with the time that is left of its pulse.
    thrusters: Vec<(ThrusterPort, T)>,
    allocation: Allocation,
    goal: Option<Quat<T>>,
    /// The rates of a hand controller, and the force and the rate of turn that it asks for at its stops.
    pub pilot: Option<(Signal, [f64; 2])>,
    step: Time,
}

impl<T: Real> AttitudeHold<T> {
    /// It holds the attitude that the base has at the start.
    pub fn new(
        law: HoldLaw,
        inertia: &Sym3,
        attitude: [Signal; 2],
        means: (&[WheelDrive], &[ThrusterPort]),
        step: Time,
    ) -> Self {
        // The least torques that add up to what is asked, or with too few wheels come nearest to it.
        let column = |wheel: &WheelDrive| nalgebra::Vector3::from(wheel.axis.to_array());
        let spread: Matrix3<f64> = means.0.iter().map(|wheel| column(wheel) * column(wheel).transpose()).sum();
        let inverse = (spread + Matrix3::identity() * 1e-9).try_inverse().unwrap_or_default();
        let share = |wheel: &WheelDrive| (*wheel, Vec3::of(<[f64; 3]>::from(-inverse * column(wheel)).into()));
        let (wheels, thrusters) =
            (means.0.iter().map(share).collect(), means.1.iter().map(|&own| (own, T::zero())).collect());
        Self {
            law,
            inertia: Sym3::of(inertia),
            attitude,
            wheels,
            thrusters,
            allocation: Allocation::new(means.1),
            wanted: Vec3::zero(),
            goal: None,
            pilot: None,
            step,
        }
    }

    fn sample(&mut self, row: &[T]) {
        let (HoldLaw { bandwidth, damping, deadband, .. }, now) =
            (self.law, Quat::from_slice(&row[self.attitude[0].range()]));
        let [force, turning] = [0, 1].map(|half| {
            let asked = |(own, most): (Signal, [f64; 2])| {
                [0, 1, 2].map(|axis| row[own.start + 3 * half + axis].within(T::one()) * T::of(most[half]))
            };
            self.pilot.map(asked).map_or(Vec3::zero(), |[x, y, z]| Vec3::new(x, y, z))
        });
        let goal = self.goal.get_or_insert(now);
        if self.pilot.is_some() {
            *goal = (*goal * Quat::from_rotation_vector(turning * T::of(self.law.period.seconds()))).normalized();
        }
        let goal = *goal;
        let apart = Quat { vector: -goal.vector, w: goal.w } * now;
        let error = apart.vector * T::select(apart.w.below(T::zero()), T::of(-2.0), T::of(2.0));
        let rate = now.to_matrix().transpose_mul(Vec3::from_slice(&row[self.attitude[1].start + 3..]));
        let foreseen = error + (rate - turning) * T::of(2.0 * damping / bandwidth);
        let wanted = self.inertia.mul_add(foreseen * T::of(-bandwidth * bandwidth), Vec3::zero());
        let mut left = wanted;
        self.wanted = wanted;
        for (wheel, share) in &self.wheels {
            left += Vec3::of(wheel.axis) * wheel.allowed(share.dot(wanted), row);
        }
        self.plan_pulses(force, Vec3::select(T::of(deadband).below(foreseen.norm()), left, Vec3::zero()));
    }

    fn plan_pulses(&mut self, force: Vec3<T>, torque: Vec3<T>) {
        let prices = self.allocation.prices([force, torque], self.thrusters.iter().map(|(own, _)| own));
        for (own, duty) in &mut self.thrusters {
            let pulse = own.duty(&prices) * T::of(self.law.period.seconds());
            *duty = T::select(pulse.below(T::of(own.min_pulse)), T::zero(), pulse);
        }
    }
}

impl<T: Real> Block<T> for AttitudeHold<T> {
    fn name(&self) -> &str {
        "the attitude hold"
    }

    fn ports(&self) -> Ports {
        let (wheels, thrusters) =
            (self.wheels.iter().map(|(own, _)| own), self.thrusters.iter().map(|(own, _)| own.command));
        let inputs =
            wheels.clone().map(|own| own.momentum).chain(self.attitude).chain(self.pilot.map(|own| own.0)).collect();
        Ports { inputs, outputs: wheels.map(|own| own.command).chain(thrusters).collect(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn sampling(&self) -> Option<[Time; 2]> {
        Some([self.law.period, Time::ZERO])
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        for (axis, own) in [&mut self.wanted.x, &mut self.wanted.y, &mut self.wanted.z].into_iter().enumerate() {
            visit(StateName(self.attitude[0].start, "torque", Some(axis)), own);
        }
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        if now.0.is_multiple_of(self.law.period.0) {
            self.sample(row);
        }
        self.wheels.iter().for_each(|(wheel, share)| row[wheel.command.start] = share.dot(self.wanted));
        let step = T::of(self.step.seconds());
        for (own, left) in &mut self.thrusters {
            // A pulse that ends within a step gives its impulse over the whole of it.
            row[own.command.start] = (*left / step).smaller(T::one());
            *left = (*left - step).larger(T::zero());
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
