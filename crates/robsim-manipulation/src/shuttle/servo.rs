//! Turns a wish for the point of resolution, or for one joint, into the joints' commands.

use robsim_base::{Pose, Quat, Vec3};

use super::TrainedArm;
use super::figures::DEGREE;
use crate::CommandSignals;
use crate::laws::tool_space::{ToolSpace, joined, turned};

/// Linear and angular, in the vehicle's axes.
pub(super) type Twist = [Vec3; 2];

#[derive(Clone, Copy, Debug)]
pub(super) enum Wish {
    Rest,
    /// Of the point of resolution.
    Twist(Twist),
    /// By a fixture, while the arm is limp.
    Pulled(Twist),
    /// With its share of the rate limit.
    Joint(usize, f64),
}

/// Which of the rates of the figures apply.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gearing {
    pub is_loaded: bool,
    pub is_vernier: bool,
}

impl Gearing {
    pub fn index(self) -> usize {
        2 * usize::from(self.is_loaded) + usize::from(self.is_vernier)
    }

    pub fn coarse(self) -> usize {
        2 * usize::from(self.is_loaded)
    }
}

#[derive(Clone)]
pub(super) struct Servo {
    space: ToolSpace<f64>,
    x_vehicle_model: Pose,
    pub q: Vec<f64>,
    pub v: Vec<f64>,
    a: Vec<f64>,
    rates: Vec<f64>,
    /// Of the point of resolution: what it is being given, and where that should have taken it.
    pub twist: Twist,
    reference: Option<Pose>,
    /// The point of resolution in the end effector's frame.
    point: Pose,
    /// How far a joint has lately been forced from its command.
    pub slip: f64,
}

impl Servo {
    /// The rate at which it returns to its line, and the gap at which it gives that up.
    const HOLD: f64 = 2.0;
    const ASTRAY: f64 = 0.05;

    pub fn new(arm: &TrainedArm, x_model_vehicle: &Pose) -> Self {
        let zeros = || vec![0.0; arm.model.joints.len()];
        Self {
            space: ToolSpace::new(&arm.model, true),
            x_vehicle_model: x_model_vehicle.inverse(),
            q: arm.model.joints.iter().map(|own| own.start).collect(),
            v: zeros(),
            a: zeros(),
            rates: zeros(),
            twist: Twist::default(),
            reference: None,
            point: Pose::identity(),
            slip: 0.0,
        }
    }

    /// Of the end effector, with the joints at `q`.
    pub fn tip_at(&mut self, q: &[f64]) -> Pose {
        self.x_vehicle_model * self.space.motion(q, &self.v).0
    }

    /// As it is commanded: the end effector's pose, and the velocity of the point of resolution.
    pub fn motion(&mut self) -> (Pose, Twist) {
        let (pose, twist) = self.space.motion(&self.q, &self.v);
        let (tip, [linear, angular]) = (
            self.x_vehicle_model * pose,
            crate::laws::tool_space::halves(turned(&self.x_vehicle_model.rotation, twist)),
        );
        (tip, [angular.cross_add(tip.rotation * self.point.position, linear), angular])
    }

    pub fn resolve_about(&mut self, point: Pose) {
        if point != self.point {
            (self.point, self.reference) = (point, None);
            self.twist = if self.twist == Twist::default() { self.twist } else { self.motion().1 };
        }
    }

    pub fn is_still(&self) -> bool {
        self.v.iter().all(|&own| own == 0.0)
    }

    pub fn advance(&mut self, h: f64) {
        for ((q, v), a) in self.q.iter_mut().zip(&mut self.v).zip(&self.a) {
            (*q, *v) = (*q + h * (*v + 0.5 * h * a), *v + h * a);
            *v = if v.abs() < 1e-15 { 0.0 } else { *v };
        }
    }

    /// The joints are rate servos: one that is forced to `measured` stays there. Winning its place back would swing a heavy load.
    pub fn give_way(&mut self, measured: &[f64], h: f64) {
        const ROUNDING: f64 = 1e-6;
        /// In seconds.
        const MEMORY: f64 = 20.0;
        let gap = self.q.iter().zip(measured).map(|(own, real)| (own - real).abs()).fold(0.0, f64::max);
        self.slip *= 1.0 - h / MEMORY;
        if gap > ROUNDING {
            self.q.copy_from_slice(measured);
            (self.slip, self.reference) = (self.slip + gap, None);
        }
    }

    /// Finds the accelerations for the coming step. It says whether a joint is being driven against its hard stop.
    pub fn follow(&mut self, arm: &TrainedArm, wish: Wish, (gearing, holds_line): (Gearing, bool), h: f64) -> bool {
        let (figures, ramp) = (arm.figures, arm.figures.ramps[usize::from(gearing.is_loaded)]);
        let asked = if let Wish::Twist(own) | Wish::Pulled(own) = wish { own } else { Twist::default() };
        let gaps = [0, 1].map(|own| asked[own] - self.twist[own]);
        let needed = [0, 1].map(|own| gaps[own].norm() * ramp / figures.rates[gearing.coarse()][own]);
        self.twist = match h / needed[0].max(needed[1]) {
            part @ ..1.0 => [0, 1].map(|own| self.twist[own] + gaps[own] * part),
            _ => asked,
        };
        self.rates.fill(0.0);
        let pose = (self.twist != Twist::default()).then(|| self.resolve(holds_line));
        if let Wish::Joint(joint, share) = wish {
            self.rates[joint] += share * figures.joints[joint].rates[gearing.index()] * DEGREE;
        }

        // The joints are quicker to change their rates than the point asks for, or it would leave its line.
        let briskness = if pose.is_some() { 8.0 } else { 2.0 };
        let accelerations = || figures.joints.iter().map(|own| briskness * own.rates[gearing.coarse()] * DEGREE / ramp);
        let overspeed = if let Wish::Pulled(_) = wish { figures.limp_rate } else { 1.0 };
        let (mut share, mut is_stopped) = (1f64, false);
        for (joint, most) in accelerations().enumerate() {
            let (rate, ends) = (self.rates[joint], arm.model.joints[joint].limits.unwrap_or([f64::MIN, f64::MAX]));
            let room = ((ends[usize::from(rate > 0.0)] - self.q[joint]) * rate.signum() - 1e-5).max(0.0);
            let limit = (overspeed * figures.joints[joint].rates[gearing.index()] * DEGREE)
                .min((most * room).sqrt())
                .min(0.25 * room / h);
            share = if rate.abs() > limit { share.min(limit / rate.abs()) } else { share };
            is_stopped |= rate != 0.0 && room < 1e-4;
        }
        self.twist = self.twist.map(|own| own * share);
        self.reference = pose.map(|Pose { rotation, position }| Pose {
            rotation: Quat::from_rotation_vector(self.twist[1] * h).to_matrix() * rotation,
            position: position + self.twist[0] * h,
        });
        self.a
            .iter_mut()
            .zip(self.rates.iter().zip(&self.v))
            .for_each(|(own, (rate, v))| *own = (share * rate - v) / h);
        let excess = self.a.iter().zip(accelerations()).map(|(own, most)| own.abs() / most).fold(1.0, f64::max);
        self.a.iter_mut().for_each(|own| *own /= excess);
        is_stopped
    }

    /// Finds the joints' rates for the twist. It gives where the point should be now.
    fn resolve(&mut self, holds_line: bool) -> Pose {
        let tip = self.motion().0;
        let pose = tip * self.point;
        let is_near = |own: &Pose| {
            holds_line && (own.position - pose.position).norm().max(pose.offset_to(own).1.norm()) < Self::ASTRAY
        };
        let reference = self.reference.filter(is_near).unwrap_or(pose);
        let (shift, turn) = pose.offset_to(&reference);
        let [linear, angular] = [self.twist[0] + shift * Self::HOLD, self.twist[1] + turn * Self::HOLD];
        let at_tip = joined(angular.cross_add(tip.position - pose.position, linear), angular);
        self.space.aim();
        self.space.resolve(turned(&self.x_vehicle_model.rotation.transpose(), at_tip), &mut self.rates);
        reference
    }

    pub fn command(&self, commands: &[CommandSignals], row: &mut [f64]) {
        for (joint, own) in commands.iter().enumerate() {
            (row[own.position.start], row[own.velocity.start], row[own.acceleration.start]) =
                (self.q[joint], self.v[joint], self.a[joint]);
        }
    }
}
