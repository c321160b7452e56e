//! A step that is under way.

use std::sync::Arc;

use robsim_base::Vec3;
use robsim_motion::Setpoint;
use robsim_sim::Time;

use super::Motion;

/// A motion in time. It may be cut short.
#[derive(Clone, Debug)]
pub struct Played {
    pub motion: Arc<Motion>,
    pub start: Time,
    pub end: Time,
    /// When it began to brake, and the seconds in which it comes to rest on its own path.
    pub braking: Option<(Time, f64)>,
}

impl Played {
    /// Each of its joints at `time`. After the end they keep their last velocity.
    pub fn sample(&self, time: Time) -> impl Iterator<Item = Setpoint> {
        let (elapsed, duration) =
            ((time - self.start).seconds(), self.motion.trajectory.as_ref().map_or(0.0, |own| own.duration));
        // The motion's own clock, its rate, and the change of that.
        let (clock, rate, change) = match self.braking.filter(|own| own.0 <= time) {
            Some((from, length)) => {
                let left = (1.0 - (time - from).seconds() / length).max(0.0);
                let clock = (from - self.start).seconds() + 0.5 * length * (1.0 - left * left);
                (clock, left, if left > 0.0 { -length.recip() } else { 0.0 })
            }
            // The step ends no earlier than its motion, and so must the last sample.
            None => (if time >= self.start + self.motion.length { elapsed.max(duration) } else { elapsed }, 1.0, 0.0),
        };
        self.motion.trajectory.iter().flat_map(move |own| own.sample(clock)).map(move |own| Setpoint {
            position: own.position,
            velocity: own.velocity * rate + 0.0,
            acceleration: own.acceleration * rate * rate + own.velocity * change + 0.0,
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Running {
    pub step: usize,
    pub played: Played,
    /// Its entry in the log.
    pub record: usize,
    /// When its condition is taken to come true, in a rehearsal.
    pub expected: Option<Time>,
    /// What its condition measures a change from.
    pub tare: Option<Vec3>,
    /// Where the tool truly was as an insertion began, and the way in.
    pub entry: Option<[Vec3; 2]>,
    /// Whether what comes at the end of its motion has been done.
    pub has_switched: bool,
    /// Whether its condition has come true.
    pub is_met: bool,
    /// Whether it is coming to rest because the operator has taken over.
    pub is_interrupted: bool,
}
