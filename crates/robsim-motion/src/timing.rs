//! How a path is run through in time.

use std::sync::Arc;

use crate::{Path, Setpoint, TimeLaw};

#[derive(Clone, Debug, PartialEq)]
pub enum Profile {
    /// Rest to rest, with no jump in acceleration.
    Quintic,
    /// Rest to rest: constant acceleration for `ramp` seconds at each end, and constant speed between.
    Trapezoid {
        ramp: f64,
    },
    /// At the end from the first instant.
    Step,
    /// The path's parameter is the time.
    AsGiven,
    Law(Arc<TimeLaw>),
}

#[derive(Clone, Debug)]
pub struct Trajectory {
    /// Its parameter runs from 0 to 1, unless the profile is [`Profile::AsGiven`].
    pub path: Path,
    pub profile: Profile,
    pub duration: f64,
}

impl Trajectory {
    /// A path whose parameter is time.
    pub fn timed(path: Path) -> Self {
        Self { duration: path.end(), path, profile: Profile::AsGiven }
    }

    /// Each joint at `time` from the start. After the end they keep their last velocity.
    #[inline]
    pub fn sample(&self, time: f64) -> impl Iterator<Item = Setpoint> {
        let Setpoint { position: s, velocity: rate, acceleration } = self.progress(time);
        self.path.sample(s).map(move |along| Setpoint {
            position: along.position,
            // Adding zero turns a negative zero into the plain one.
            velocity: along.velocity * rate + 0.0,
            acceleration: along.acceleration * rate * rate + along.velocity * acceleration + 0.0,
        })
    }

    fn progress(&self, time: f64) -> Setpoint {
        let (total, left) = (self.duration, self.duration - time);
        let (position, velocity, acceleration) = match self.profile {
            Profile::AsGiven => (time, 1.0, 0.0),
            Profile::Step => (1.0, 0.0, 0.0),
            _ if left <= 0.0 => (1.0, 0.0, 0.0),
            Profile::Law(ref law) => {
                let Setpoint { position, velocity, acceleration } = law.at(time);
                (position, velocity, acceleration)
            }
            Profile::Quintic => {
                let (x, y) = (time / total, left / total);
                (
                    x.powi(3) * (10.0 + x * (6.0 * x - 15.0)),
                    30.0 * (x * y).powi(2) / total,
                    60.0 * x * y * (y - x) / (total * total),
                )
            }
            Profile::Trapezoid { ramp } => {
                let cruise = 1.0 / (total - ramp);
                let push = cruise / ramp;
                if time < ramp {
                    (0.5 * push * time * time, push * time, push)
                } else if left > ramp {
                    (cruise * (time - 0.5 * ramp), cruise, 0.0)
                } else {
                    (1.0 - 0.5 * push * left * left, push * left, -push)
                }
            }
        };
        Setpoint {
            position: if self.profile == Profile::AsGiven { position } else { position.min(1.0) },
            velocity,
            acceleration,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profiles_have_their_textbook_peaks_and_consistent_derivatives() {
        let quintic = (Profile::Quintic, 1.875 * 3.0 / 2.0, 10.0 / 3f64.sqrt() * 3.0 / 4.0);
        for (profile, peak_speed, peak_acceleration) in [quintic, (Profile::Trapezoid { ramp: 0.5 }, 2.0, 4.0)] {
            let trajectory = Trajectory { path: Path::line(&[1.0], &[4.0]), profile, duration: 2.0 };
            let points: Vec<Setpoint> =
                (0..=2000).flat_map(|tick| trajectory.sample(f64::from(tick) / 1000.0)).collect();
            let peak = |value: fn(&Setpoint) -> f64| points.iter().map(value).fold(0.0, f64::max);
            assert!((peak(|point| point.velocity) - peak_speed).abs() < 1e-12);
            assert!((peak(|point| point.acceleration) - peak_acceleration).abs() < 1e-5);
            assert_eq!((points[0].position, points[2000]), (1.0, Setpoint::at_rest(4.0)));
            for pair in points.windows(2) {
                assert!(
                    (pair[1].position - pair[0].position - 0.0005 * (pair[0].velocity + pair[1].velocity)).abs() < 1e-8
                );
                assert!((pair[1].velocity - pair[0].velocity - 0.001 * pair[0].acceleration).abs() < 2e-5);
            }
        }
    }
}
