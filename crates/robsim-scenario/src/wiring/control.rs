//! The signals of a joint's controller, of the laws of its arm, and of its estimator.

use robsim_base::units::Kind;
use robsim_manipulation::CommandSignals;
use robsim_manipulation::estimators::EstimateSignals;
use robsim_model::{Law, Units};
use robsim_sim::Signal;

use crate::World;

/// Private signals get their places once the table is complete.
const UNPLACED: Signal = Signal { start: 0, width: 0 };

#[derive(Clone, Debug, Default)]
pub(crate) struct ControlSignals {
    /// What the task says, where a law makes the commands of that.
    pub task: Option<CommandSignals>,
    /// From a law of the whole arm.
    pub effort: Option<Signal>,
    /// Between the two loops of a cascade.
    pub speed: Option<Signal>,
    pub coefficients: Vec<Signal>,
    /// With the motor's position and speed.
    pub estimate: Option<(EstimateSignals, [Signal; 2])>,
}

/// `add` takes the end of a path.
pub(super) fn commands(stem: &str, units: Units, mut add: impl FnMut(&str, Kind) -> Signal) -> CommandSignals {
    let parts = [("position", units.position), ("velocity", units.speed), ("acceleration", units.acceleration)];
    let [position, velocity, acceleration] = parts.map(|(part, kind)| add(&format!("{stem}/{part}"), kind));
    CommandSignals { position, velocity, acceleration, ahead: UNPLACED }
}

impl ControlSignals {
    pub fn new(world: &World, link: usize, mut add: impl FnMut(&str, Kind) -> Signal) -> Self {
        let (drive, units) = (&world.links[link].joint.drive, world.links[link].joint.kind.units());
        let order = if let Some(Law::SelfTuning(law)) = drive.controller.map(|own| own.law) { law.order } else { 0 };
        let names = (1..=order)
            .map(|index| format!("controller/a{index}"))
            .chain((0..order).map(|index| format!("controller/b{index}")));
        Self {
            task: world.motion_law(link).map(|_| commands("task", units, &mut add)),
            effort: world.effort_law(link).map(|_| add("control/effort", units.effort)),
            speed: drive.pid().and_then(|pid| pid.speed).map(|_| add("controller/speed", units.speed)),
            coefficients: names.map(|name| add(&name, Kind::Number)).collect(),
            estimate: world.estimator(link).map(|_| {
                let mut add = |name: &str, kind| add(&format!("estimate/{name}"), kind);
                let (position, velocity) = (add("position", units.position), add("velocity", units.speed));
                let deviations = [add("position_deviation", units.position), add("velocity_deviation", units.speed)];
                let (load, surprise) = (add("load", units.effort), add("surprise", Kind::Number));
                (EstimateSignals { position, velocity, deviations, load, surprise }, [UNPLACED; 2])
            }),
        }
    }

    pub fn place_private(&mut self, mut private: impl FnMut(usize) -> Signal) {
        self.task.iter_mut().for_each(|task| task.ahead = private(2));
        self.estimate.iter_mut().for_each(|(_, motor)| *motor = [private(1), private(1)]);
    }
}
