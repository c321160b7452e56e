//! A step that is under way.

use std::sync::Arc;

use robsim_base::Vec3;
use robsim_motion::Setpoint;
use robsim_sim::Time;

use super::{Motion, Task};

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
    #[inline]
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
        let mut points = self.motion.trajectory.as_ref().map(|own| own.sample(clock));
        std::iter::from_fn(move || points.as_mut()?.next()).map(move |own| Setpoint {
            position: own.position,
            velocity: own.velocity * rate + 0.0,
            acceleration: own.acceleration * rate * rate + own.velocity * change + 0.0,
        })
    }

    /// Braking adds to the motion's own accelerations. This makes it later or longer, until they keep their limits. It
    /// says whether it still brakes: the soonest way may be to let the motion end.
    pub(super) fn ease_braking(&mut self, task: &Task) -> bool {
        const LOOKS: u64 = 40;
        let (Some((now, length)), natural_end) = (self.braking, self.start + self.motion.length) else { return true };
        let keeps_limits = |own: &Self, from: Time| {
            (0..=LOOKS).all(|look| {
                let mut joints =
                    own.motion.joints.iter().zip(own.sample(from + Time((own.end - from).0 / LOOKS * look)));
                joints.all(|(&joint, own)| {
                    task.cell.links[joint]
                        .joint
                        .limits
                        .acceleration
                        .is_none_or(|most| own.acceleration.abs() <= 0.98 * most)
                })
            })
        };
        let delays = (0..LOOKS).map(|own| now + Time((natural_end - now).0 / LOOKS * own).rounded_up_to(task.tick));
        let tries = delays.flat_map(|from| {
            [1.0, 1.25, 1.6, 2.5, 4.0].map(|times| (from, Time::from_seconds(times * length).rounded_up_to(task.tick)))
        });
        let tries = tries.map(|(from, time)| {
            (Self { braking: Some((from, time.seconds())), end: from + time, ..self.clone() }, from)
        });
        let best = tries
            .filter(|(own, from)| own.end < natural_end && keeps_limits(own, *from))
            .map(|own| own.0)
            .min_by_key(|own| own.end);
        *self = best.unwrap_or_else(|| Self { braking: None, end: natural_end, ..self.clone() });
        self.braking.is_some()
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
    /// How it stood, if the operator has ended it short of its goal.
    pub skipped: Option<String>,
}
