//! Keeps a simulation in step with the wall.

use std::time::{Duration, Instant};

use robsim_sim::Time;

pub struct Pacer {
    /// A moment on the wall and in the simulation.
    anchor: (Instant, Time),
    speed: f64,
    /// Since when the speed has been measured, and what it last was.
    gauge: (Instant, Time),
    achieved: f64,
}

impl Pacer {
    /// Lost time is made up unless it is more than this, since a person would feel the rush.
    const SLIP: Duration = Duration::from_millis(100);

    pub fn new(now: Time, speed: f64) -> Self {
        let anchor = (Instant::now(), now);
        Self { anchor, speed, gauge: anchor, achieved: speed }
    }

    pub fn due(&self, time: Time) -> Instant {
        self.anchor.0 + Duration::from_secs_f64((time - self.anchor.1).seconds() / self.speed)
    }

    /// As the step to `time` begins. It gives how late that is.
    pub fn begin(&mut self, time: Time, wall: Instant) -> Duration {
        let (lateness, measured) = (wall.saturating_duration_since(self.due(time)), wall - self.gauge.0);
        if lateness > Self::SLIP {
            self.anchor = (wall, time);
        }
        if measured > Duration::from_secs(1) {
            (self.achieved, self.gauge) = ((time - self.gauge.1).seconds() / measured.as_secs_f64(), (wall, time));
        }
        lateness
    }

    pub fn achieved(&self) -> f64 {
        self.achieved
    }
}
