//! A path in time.

use robsim_base::{Diagnostic, limits, units};
use robsim_motion::{Aim, Pacing};

/// What a timing aims at. It keeps within the joints' limits of speed, acceleration and effort.
#[derive(Clone, Debug)]
pub struct Timing(Pacing, pub(crate) f64);

impl Timing {
    fn aiming(aim: Aim) -> Self {
        Self(Pacing { aim, share: 1.0, speed: None, ramp: 0.0, jerks: Vec::new() }, f64::INFINITY)
    }

    pub fn fastest() -> Self {
        Self::aiming(Aim::Fastest)
    }

    /// The least heat and viscous loss in `time`.
    pub fn least_energy(time: f64) -> Self {
        Self::aiming(Aim::LeastEnergy(time))
    }

    /// The least mean square, in `time`, of the torque that would hold a free base's attitude.
    pub fn least_disturbance(time: f64) -> Self {
        Self::aiming(Aim::LeastDisturbance(time))
    }

    /// The part of each limit that may be used, up to 1.
    pub fn share(self, share: f64) -> Self {
        Self(Pacing { share, ..self.0 }, self.1)
    }

    /// The most for the tool's origin.
    pub fn speed(self, speed: f64) -> Self {
        Self(Pacing { speed: Some(speed), ..self.0 }, self.1)
    }

    /// For the fastest timing: one limit for all joints, or one for each.
    pub fn jerk(self, limits: &[f64]) -> Self {
        Self(Pacing { jerks: limits.to_vec(), ..self.0 }, self.1)
    }

    /// How far from a waypoint, in radians, the rounding of its corner may begin. With zero it stops at each.
    pub fn blend(self, blend: f64) -> Self {
        Self(self.0, blend)
    }

    pub(crate) fn pacing(&self, joints: usize) -> Result<Pacing, Diagnostic> {
        let Pacing { aim, share, speed, jerks, .. } = &self.0;
        let time = if let Aim::LeastEnergy(own) | Aim::LeastDisturbance(own) = aim { Some(own) } else { None };
        let named = [("time", time), ("share", Some(share)), ("speed", speed.as_ref())].into_iter();
        for (name, value) in
            named.filter_map(|(name, own)| Some((name, own?))).chain(jerks.iter().map(|own| ("jerk", own)))
        {
            let most = if name == "share" {
                1.0
            } else if name == "time" {
                limits::DURATION
            } else {
                limits::MAGNITUDE
            };
            if !(units::sound(*value)? > 0.0 && *value <= most) {
                return Err(Diagnostic::error(format!(
                    "`{name}` must be above zero and at most {most}, but is {value}"
                )));
            }
        }
        if !(self.1 >= 0.0) {
            return Err(Diagnostic::error("`blend` cannot be negative"));
        }
        let jerks = match jerks.len() {
            1.. if time.is_some() => return Err(Diagnostic::error("only the fastest timing has a `jerk`")),
            1 => vec![jerks[0]; joints],
            count if count == 0 || count == joints => jerks.clone(),
            count => return Err(Diagnostic::error(format!("`jerk` has {count} numbers, but takes 1 or {joints}"))),
        };
        Ok(Pacing { jerks, ..self.0 })
    }
}

#[derive(Clone, Debug)]
pub struct Trajectory(pub(crate) robsim_motion::Trajectory);

impl Trajectory {
    pub fn duration(&self) -> f64 {
        self.0.duration
    }

    /// The joints' positions, velocities and accelerations. Before the start and after the end they rest.
    pub fn at(&self, time: f64) -> [Vec<f64>; 3] {
        let moves = f64::from(time >= 0.0);
        let points: Vec<_> = self
            .0
            .sample(time.max(0.0))
            .map(|own| [own.position, moves * own.velocity, moves * own.acceleration])
            .collect();
        [0, 1, 2].map(|order| points.iter().map(|own| own[order]).collect())
    }
}
