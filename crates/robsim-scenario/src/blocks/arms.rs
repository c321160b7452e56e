//! The blocks of the laws of whole arms, and of estimators.

use robsim_base::Real;
use robsim_manipulation::estimators::{ArmFilter, FilteredJoint, JointFilter, Sensed};
use robsim_manipulation::laws::{ArmModel, EffortBlock, EffortPorts, Follower, JointPorts, ModelJoint};
use robsim_model::{Side, coordinate_starts};
use robsim_sim::Signal;

use super::{Assembly, feedback};
use crate::Scenario;
use crate::control::{ArmLaw, Estimator, EstimatorKind, LawKind};
use crate::wiring::{AxisSignals, Input};
use crate::world::Measures;

/// Rounding to a resolution counts as noise that is spread evenly over it.
pub(crate) fn sensed(scenario: &Scenario, sensor: usize) -> Sensed {
    let flaws = &scenario.world.sensors[sensor].flaws;
    let variance = flaws.noise[0].powi(2) + flaws.resolution[0].powi(2) / 12.0;
    Sensed { reading: scenario.wiring.sensors[sensor][1], variance, period: flaws.period, delay: flaws.delay }
}

impl<'a, T: Real> Assembly<'a, T> {
    fn axes_of(&self, model: &ArmModel) -> Option<Vec<(&'a AxisSignals, ModelJoint)>> {
        model.joints.iter().map(|&joint| Some((self.scenario.wiring.axis(joint.link)?, joint))).collect()
    }

    pub(super) fn add_law(&mut self, law: &ArmLaw, finding: Option<Signal>) -> Option<()> {
        let (scenario, axes) = (self.scenario, self.axes_of(&law.model)?.into_iter());
        let sensor = law.sensor.map(|sensor| scenario.wiring.sensors[sensor][1]);
        match &law.kind {
            LawKind::Effort(own) => {
                let ports = |(axis, joint): (&AxisSignals, ModelJoint)| JointPorts {
                    feedback: feedback(scenario, axis),
                    command: axis.command(),
                    effort: axis.control.effort.filter(|_| joint.is_driven),
                };
                self.add(EffortBlock::new(
                    own,
                    &law.model,
                    EffortPorts { joints: axes.map(ports).collect(), sensor, finding },
                    law.period,
                ));
            }
            LawKind::Motion(own) => {
                let ports = |(axis, joint): (&AxisSignals, ModelJoint)| {
                    Some((axis.control.task.or(axis.command())?, axis.command().filter(|_| joint.is_driven)))
                };
                let joints = axes.map(ports).collect::<Option<_>>()?;
                self.add(Follower::new(
                    own,
                    &law.model,
                    joints,
                    (
                        sensor.zip(finding).map(Into::into),
                        scenario.wiring.insertions[law.robot].filter(|_| own.calm.is_some()),
                    ),
                    [law.period, scenario.step],
                ));
            }
            LawKind::External => {}
        }
        Some(())
    }

    /// What a sensor reads for a unit of its joint's position, and of its speed.
    fn shares(&self, sensor: usize) -> [f64; 2] {
        let sensor = &self.scenario.world.sensors[sensor];
        let scale =
            |side| if side == Side::Motor { self.scenario.world.links[sensor.link].joint.drive.ratio() } else { 1.0 };
        match sensor.measures {
            Measures::Position(side) => [scale(side), 0.0],
            Measures::Speed(side) => [0.0, scale(side)],
            _ => [0.0; 2],
        }
    }

    pub(super) fn add_estimator(&mut self, estimator: &Estimator) -> Option<()> {
        let scenario = self.scenario;
        match &estimator.kind {
            EstimatorKind::Joint(design) => {
                let axis = scenario.wiring.axis(estimator.joints[0].0)?;
                let moved = self.start_of(axis)[0]
                    - scenario.plan.start.q[coordinate_starts(&scenario.world.links)[axis.link].0];
                let own = [1.0, 0.0, scenario.world.links[axis.link].joint.drive.ratio(), 0.0];
                let follows: Vec<f64> =
                    own.into_iter().chain(estimator.sensors.iter().map(|&own| self.shares(own)[0])).collect();
                let inputs = (
                    axis.drive.output?,
                    estimator.sensors.iter().map(|&own| scenario.wiring.sensors[own][1]).collect(),
                );
                self.add(JointFilter::new(
                    design.as_ref()?,
                    inputs,
                    axis.control.estimate?,
                    (moved, &follows),
                    scenario.step,
                ));
            }
            EstimatorKind::Arm(model) => {
                let axes = self.axes_of(model)?;
                let joints = axes.iter().map(|(axis, _)| self.filtered(estimator, axis)).collect::<Option<_>>()?;
                let start = [0, 1].map(|order| axes.iter().map(|(axis, _)| self.start_of(axis)[order]).collect());
                self.add(ArmFilter::new(model, joints, start, scenario.step));
            }
        }
        Some(())
    }

    fn filtered(&self, estimator: &Estimator, axis: &AxisSignals) -> Option<FilteredJoint> {
        let (world, own) = (&self.scenario.world, estimator.joints.iter().find(|own| own.0 == axis.link));
        let Some(&(link, noise)) = own else { return axis.command().map(FilteredJoint::Following) };
        let [per_effort, per_speed] = world.links[link].joint.drive.output_per();
        let input = match axis.input {
            Input::Effort(effort) => (effort, [1.0, 0.0]),
            Input::Motion(_) => (axis.drive.applied()?, [1.0 / per_effort, per_speed / per_effort]),
        };
        let sensors = estimator.sensors.iter().filter(|&&own| world.sensors[own].link == link);
        let sensors = sensors.map(|&own| (sensed(self.scenario, own), self.shares(own))).collect();
        Some(FilteredJoint::Estimated { input, noise, sensors, outputs: axis.control.estimate?.0 })
    }
}
