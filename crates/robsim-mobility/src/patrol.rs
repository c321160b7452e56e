//! An obstacle that goes its round, whatever is in its way.

use robsim_base::Vec3;
use robsim_sim::{Block, Ports, Signal, Stop, Time, pose_in};

use crate::periodic;

/// From each point straight to the next, and from the last to the first.
#[derive(Clone, Debug)]
pub struct Patrol {
    pub points: Vec<Vec3>,
    pub speed: f64,
}

impl Patrol {
    fn place(&self, time: f64) -> Vec3 {
        let legs = || self.points.iter().zip(self.points.iter().cycle().skip(1)).map(|(&from, &to)| (from, to - from));
        let mut left = (self.speed * time) % legs().map(|own| own.1.norm()).sum::<f64>();
        for (from, way) in legs() {
            if left < way.norm() {
                return from + way * (left / way.norm());
            }
            left -= way.norm();
        }
        self.points[0]
    }
}

#[derive(Clone)]
pub struct Patroller {
    pub name: String,
    pub period: Time,
    pub patrol: Patrol,
    /// Its position, quaternion and velocity, and the acceleration that guides it.
    pub signals: [Signal; 4],
}

impl Block for Patroller {
    periodic!();

    fn ports(&self) -> Ports {
        Ports { inputs: self.signals[..3].into(), outputs: vec![self.signals[3]], ..Ports::default() }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let ([position, quaternion, velocity, guide], h) = (self.signals, self.period.seconds());
        let (pose, velocity) = (pose_in(row, [position, quaternion]), Vec3::from_slice(&row[velocity.range()]));
        // A step goes by the mean of its two velocities, so this lands on the path with no ringing.
        let wanted = (self.patrol.place(now.seconds() + 1.5 * h) - pose.position) * h.recip() - velocity * 0.5;
        pose.rotation.transpose_mul((wanted - velocity) * h.recip()).write_to(&mut row[guide.range()]);
        Ok(())
    }
}
