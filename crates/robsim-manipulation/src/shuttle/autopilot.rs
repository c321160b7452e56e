//! Straight moves to a typed pose, and along stored points.

use robsim_base::Pose;

use super::Point;
use super::figures::{DEGREE, INCH};
use super::servo::Twist;

#[derive(Clone, Debug, Default)]
pub(super) struct Autopilot {
    points: Vec<Point>,
    /// How many of them lie behind.
    pub passed: usize,
    pub is_moving: bool,
}

fn is_within(pose: &Pose, goal: &Pose, [inches, degrees]: [f64; 2]) -> bool {
    let (shift, turn) = pose.offset_to(goal);
    shift.norm() < inches * INCH && turn.norm() < degrees * DEGREE
}

impl Autopilot {
    /// In inches and degrees: how near its first point a sequence begins, a point is flown by, and a move ends.
    const START: [f64; 2] = [6.0, 3.0];
    const FLY_BY: [f64; 2] = [12.0, 3.0];
    const ARRIVED: [f64; 2] = [0.004, 0.002];

    pub fn to(pose: Pose) -> Self {
        Self { points: vec![Point { pose, pauses: true }], ..Self::default() }
    }

    /// `None` unless `pose` is near the point numbered `first`.
    pub fn along(points: &[Point], first: usize, pose: &Pose) -> Option<Self> {
        is_within(pose, &points.get(first - 1)?.pose, Self::START).then(|| Self {
            points: points.into(),
            passed: first,
            is_moving: false,
        })
    }

    pub fn is_ready(&self) -> bool {
        !self.is_moving && self.passed < self.points.len()
    }

    /// `rates` are the greatest, and `accelerations` those that the servo can give.
    pub fn steer(&mut self, pose: &Pose, rates: [f64; 2], accelerations: [f64; 2]) -> Option<Twist> {
        const GAIN: f64 = 2.0;
        let point = *self.points.get(self.passed).filter(|_| self.is_moving)?;
        let stops = point.pauses || self.passed + 1 == self.points.len();
        if is_within(pose, &point.pose, if stops { Self::ARRIVED } else { Self::FLY_BY }) {
            (self.passed, self.is_moving) = (self.passed + 1, !stops);
            return self.steer(pose, rates, accelerations);
        }
        let way: Twist = pose.offset_to(&point.pose).into();
        let limit = |own: usize| {
            let braking = if stops { (accelerations[own] * way[own].norm()).sqrt() } else { f64::MAX };
            rates[own].min(braking) / way[own].norm()
        };
        Some(way.map(|own| own * GAIN.min(limit(0)).min(limit(1))))
    }
}
