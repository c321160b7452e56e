//! What a demand would take of a drive that has not been simulated with it.

use robsim_model::Drive;
use robsim_physics::{Train, Winding, steady_slope};

use super::{Demand, Effort};

pub(crate) struct Implied {
    train: Train,
    winding: Winding,
    /// The time, the current and its slope at the last demand.
    last: Option<[f64; 3]>,
}

impl Implied {
    pub fn new(drive: &Drive) -> Self {
        Self { train: Train::new(drive, false), winding: Winding::new(drive, 1.0), last: None }
    }

    pub fn torque(&self, demand: &Demand) -> f64 {
        self.train.motor_torque((demand.speed, demand.acceleration), demand.gear_torque, demand.brake)
    }

    /// With no regard for what came before, and so with nothing for the inductance.
    pub fn alone(&self, demand: &Demand) -> Effort {
        let (train, torque, &Demand { speed, acceleration, gear_torque, .. }) =
            (&self.train, self.torque(demand), demand);
        let (rotor, gear_loss) =
            (train.inertia * acceleration, train.gear_loss(Train::heading(speed, acceleration), gear_torque));
        let friction = torque * train.ratio - demand.links[0] - demand.links[1] - rotor - gear_loss;
        Effort {
            torque,
            back_voltage: self.winding.constant * speed * train.ratio,
            losses: [rotor, friction, gear_loss],
        }
    }

    pub fn next(&mut self, demand: &Demand) -> Effort {
        let effort = self.alone(demand);
        let current = effort.torque / self.winding.constant;
        let (slope, earlier) =
            self.last.map_or((0.0, 0.0), |[then, last, slope]| ((current - last) / (demand.time - then), slope));
        self.last = Some([demand.time, current, slope]);
        Effort { back_voltage: effort.back_voltage + self.winding.inductance * steady_slope(earlier, slope), ..effort }
    }
}
