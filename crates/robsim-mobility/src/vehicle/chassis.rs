//! The wheels, and what their turning does to the body.

use std::f64::consts::PI;

use robsim_model::Bounds;

use crate::{Spot, wrapped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steering {
    Skid,
    Differential,
    Ackermann,
    /// Each wheel is steered on its own.
    Omni,
}

impl Steering {
    pub const NAMES: [(&str, Self); 4] = [
        ("skid", Self::Skid),
        ("differential", Self::Differential),
        ("ackermann", Self::Ackermann),
        ("omni", Self::Omni),
    ];
}

#[derive(Clone, Debug)]
pub struct Wheel {
    pub name: String,
    /// Among the robot's links.
    pub link: usize,
    pub at: Spot,
    pub radius: f64,
    /// 1 if its joint turns the positive way as it rolls forward, and else −1.
    pub sense: f64,
    pub steer: Option<Steer>,
}

#[derive(Clone, Copy, Debug)]
pub struct Steer {
    pub link: usize,
    /// 1 if its joint turns the positive way for a turn to the left.
    pub sense: f64,
    /// Either way.
    pub limit: f64,
    pub speed: f64,
}

#[derive(Clone, Debug)]
pub struct Chassis {
    pub steering: Steering,
    pub wheels: Vec<Wheel>,
    pub top_spin: f64,
    pub top_torque: Option<f64>,
    /// Of the wheels' rims.
    pub acceleration: f64,
    /// Of the whole vehicle.
    pub bounds: Bounds,
    /// The height of the origin above level ground.
    pub ride: f64,
    /// The highest step and the steepest slope that it takes.
    pub climbs: f64,
    pub slope: f64,
}

/// Forward and left, and the rate of turning.
pub type Motion = (Spot, f64);

impl Chassis {
    pub fn wheel_radius(&self) -> f64 {
        self.wheels.iter().map(|own| own.radius).fold(f64::MAX, f64::min)
    }

    pub fn top_speed(&self) -> f64 {
        self.top_spin * self.wheel_radius()
    }

    /// Of the circle that it sweeps as it turns on the spot.
    pub fn radius(&self) -> f64 {
        Spot::below(self.bounds.upper.max(-self.bounds.lower)).norm()
    }

    pub fn can_pivot(&self) -> bool {
        self.steering != Steering::Ackermann
    }

    /// The rear right and the front left corner of where its wheels stand.
    fn stand(&self) -> [Spot; 2] {
        let bounds = Bounds::of_points(self.wheels.iter().map(|own| own.at.at_height(0.0))).unwrap_or_default();
        [bounds.lower, bounds.upper].map(Spot::below)
    }

    /// The wheelbase, and the track.
    pub fn spacing(&self) -> Spot {
        let [rear_right, front_left] = self.stand();
        front_left - rear_right
    }

    /// Where it rests on the ground: rear right, front right, rear left and front left. A caster is taken to be there.
    pub(crate) fn feet(&self) -> [Spot; 4] {
        let [mut rear, mut front] = self.stand();
        (rear.x, front.x) = (rear.x.min(0.5 * self.bounds.lower.x), front.x.max(0.5 * self.bounds.upper.x));
        [rear, Spot::new(front.x, rear.y), Spot::new(rear.x, front.y), front]
    }

    /// How far it must sink, roll and pitch to close these gaps under its feet.
    pub(crate) fn settling(&self, [a, b, c, d]: [f64; 4]) -> [f64; 3] {
        let [rear, .., front] = self.feet();
        let (size, middle) = (front - rear, (front + rear) * 0.5);
        let slope = Spot::new((b + d - a - c) / size.x.max(1e-3), (c + d - a - b) / size.y.max(1e-3)) * 0.5;
        [0.25 * (a + b + c + d) - slope.dot(middle), -slope.y, slope.x]
    }

    /// The motion in which the wheels slip least, where `rolling` gives the speed of each one's rim and its angle. For
    /// skid steering on four wheels that bear alike, that is what Coulomb friction gives.
    pub fn motion(&self, rolling: impl Fn(usize) -> [f64; 2]) -> Motion {
        let share = (self.wheels.len() as f64).recip();
        let middle = self.wheels.iter().fold(Spot::default(), |sum, own| sum + own.at * share);
        let (mut mean, mut moment, mut spread) = (Spot::default(), 0.0, 0.0);
        for (index, wheel) in self.wheels.iter().enumerate() {
            let ([speed, angle], arm) = (rolling(index), wheel.at - middle);
            let velocity = if angle == 0.0 { Spot::new(speed, 0.0) } else { Spot::towards(angle) * speed };
            (mean, moment, spread) = (mean + velocity * share, moment + arm.cross(velocity), spread + arm.dot(arm));
        }
        let turn = moment / spread.max(1e-12);
        (mean - middle.left() * turn, turn)
    }

    /// How much faster its sides must differ than if its wheels did not skid.
    fn scrub(&self) -> f64 {
        let Spot { x: wheelbase, y: track } = self.spacing();
        let ends = self.stand();
        let middle = (ends[0] + ends[1]) * 0.5;
        let [all, across] = self
            .wheels
            .iter()
            .map(|own| own.at - middle)
            .fold([0.0; 2], |sum, own| [sum[0] + own.dot(own), sum[1] + own.y * own.y]);
        if wheelbase > 0.0 && track > 0.0 { all / across } else { 1.0 }
    }

    /// The greatest steering angle of a front wheel, and of a rear one.
    pub fn steering_limits(&self) -> [f64; 2] {
        let [rear, front] = self.stand();
        let limit = |x: f64| {
            self.wheels
                .iter()
                .filter(|own| own.at.x == x)
                .filter_map(|own| own.steer)
                .map(|own| own.limit)
                .fold(0.0, f64::max)
        };
        [limit(front.x), limit(rear.x)]
    }

    /// The same for the middles of the axles, where the inner wheel is at its limit.
    pub fn axle_limits(&self) -> [f64; 2] {
        let Spot { x: wheelbase, y: track } = self.spacing();
        self.steering_limits().map(|own| {
            if own > 0.0 { (1.0 / own.min(1.5).tan() + 0.5 * track / wheelbase).recip().atan() } else { 0.0 }
        })
    }

    pub fn tightest_curvature(&self) -> f64 {
        if self.can_pivot() {
            f64::INFINITY
        } else {
            self.axle_limits().iter().map(|own| own.tan()).fold(0.0, f64::max) / self.spacing().x
        }
    }

    /// The speed of the rim of `wheel` and its angle, for a car whose axles are steered by these angles.
    pub fn as_car(&self, wheel: &Wheel, speed: f64, [front, rear]: [f64; 2]) -> [f64; 2] {
        let curvature = (front.tan() - rear.tan()) / self.spacing().x;
        let way = Spot::new(1.0 - wheel.at.y * curvature, rear.tan() + curvature * (wheel.at.x - self.stand()[0].x));
        [speed * way.norm(), way.bearing()]
    }

    /// The same for any vehicle and a motion. `angle` is the wheel's own now.
    pub(crate) fn rolling(&self, wheel: &Wheel, (velocity, turn): Motion, angle: f64) -> [f64; 2] {
        match self.steering {
            Steering::Skid | Steering::Differential => [velocity.x - wheel.at.y * turn * self.scrub(), 0.0],
            Steering::Ackermann => {
                let speed = if velocity.x < 0.0 { velocity.x.min(-1e-3) } else { velocity.x.max(1e-3) };
                let (wanted, [front, rear]) = ((turn / speed * self.spacing().x).atan(), self.axle_limits());
                self.as_car(
                    wheel,
                    velocity.x,
                    if front > 0.0 { [wanted.clamp(-front, front), 0.0] } else { [0.0, -wanted.clamp(-rear, rear)] },
                )
            }
            Steering::Omni => {
                let (way, limit) = (velocity + wheel.at.left() * turn, wheel.steer.map_or(0.0, |own| own.limit));
                if way == Spot::default() {
                    return [0.0, 0.0];
                }
                // It may as well face the other way and roll backwards.
                let nearest = angle + 0.5 * wrapped(2.0 * (way.bearing() - angle));
                let wanted = if nearest.abs() > limit { nearest - PI.copysign(nearest) } else { nearest };
                [way.dot(Spot::towards(wanted)), wanted]
            }
        }
    }
}
