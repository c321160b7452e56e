//! A joint's Kalman filter, from the linear model of its own drive while all else is held.

use std::sync::Arc;

use robsim_base::{Diagnostic, Pose};
use robsim_manipulation::estimators::JointDesign;
use robsim_model::{Controller, JointKind, Law, Pid, ProcessNoise, Side, coordinate_starts};
use robsim_physics::EffortLimits;
use robsim_sim::{Read, Tap, Time};

use super::Linearizer;
use crate::blocks::{Assembly, sensed};
use crate::control::{Estimator, EstimatorKind};
use crate::wiring::Wiring;
use crate::world::Measures;
use crate::{Scenario, World};

/// The scenario with those filters designed.
pub(crate) fn design_filters(scenario: Scenario) -> Result<Scenario, Diagnostic> {
    let is_of_joint = |own: &Estimator| matches!(own.kind, EstimatorKind::Joint(_));
    if !scenario.world.estimators.iter().any(is_of_joint) {
        return Ok(scenario);
    }
    let mut world = World::clone(&scenario.world);
    for estimator in world.estimators.iter_mut().filter(|own| is_of_joint(own)) {
        let design = design(&scenario, estimator)?.ok_or_else(|| {
            let joint = scenario.world.describe_joint(estimator.joints[0].0);
            Diagnostic::error(format!("the sensors of {joint} cannot keep a filter's error bounded"))
                .remedy("give the joint an encoder")
        })?;
        estimator.kind = EstimatorKind::Joint(Some(Arc::new(design)));
    }
    Ok(Scenario { world: Arc::new(world), ..scenario })
}

/// With the base fixed, the other actuators ideal, and a controller on `link` that only holds its load.
fn bench(scenario: &Scenario, link: usize) -> Scenario {
    let (mut world, starts) = (World::clone(&scenario.world), coordinate_starts(&scenario.world.links));
    let mut start_q = Vec::new();
    for (index, own) in world.links.iter_mut().enumerate() {
        let (q, drive) = (&scenario.plan.start.q[starts[index].0..], &mut own.joint.drive);
        let holding = Controller::new(Law::Pid(Pid { ki: f64::MIN_POSITIVE, ..Pid::default() }));
        drive.controller = drive.controller.filter(|_| index == link).map(|own| Controller {
            delay: own.delay,
            feedback: own.feedback,
            ..holding
        });
        drive.noise = ProcessNoise([f64::from(index == link); 5]);
        if own.joint.kind == JointKind::Free && own.parent.is_none() {
            (own.joint.kind, own.joint.x_parent_joint) = (JointKind::Fixed, Pose::from_slice(q));
        } else if own.joint.is_coordinate() {
            start_q.extend(&q[..own.joint.kind.sizes().0]);
        }
    }
    (world.laws, world.estimators, world.sensors) = Default::default();
    let start_v = vec![0.0; coordinate_starts(&world.links)[world.links.len()].1];
    let (plan, wiring) = (scenario.plan.idle(start_q, start_v), Wiring::new(&world, false, &[]));
    Scenario {
        world: Arc::new(world),
        plan: Arc::new(plan),
        wiring: Arc::new(wiring),
        blocks: Arc::default(),
        ..scenario.clone()
    }
}

fn design(scenario: &Scenario, estimator: &Estimator) -> Result<Option<JointDesign>, Diagnostic> {
    let ((link, [effort_noise, drift]), step) = (estimator.joints[0], scenario.step);
    let bench = Linearizer::new(&bench(scenario, link), None)?;
    let Some(axis) = bench.scenario.wiring.axis(link) else { return Ok(None) };
    let told = [Side::Link, Side::Motor].into_iter().flat_map(|side| [Measures::Position(side), Measures::Speed(side)]);
    let outputs = told.chain(estimator.sensors.iter().map(|&own| scenario.world.sensors[own].measures));
    let outputs: Vec<usize> = outputs.filter_map(|own| Some(axis.measured(own)?.start)).collect();
    let inputs: Vec<usize> =
        [axis.drive.output].into_iter().chain(axis.drive.noise).flatten().map(|own| own.start).collect();
    let taps = inputs.iter().map(|&place| Tap { place, is_cut: true }).collect();
    let model = bench.at(
        &bench.scenario.at_rest(&[Time::ZERO])[0],
        taps,
        outputs.iter().copied().map(Read::Signal).collect(),
    )?;
    // The task and the rules are those of the whole scenario, whose signals the bench lacks.
    let mut held = Assembly::<f64>::new(&bench.scenario, EffortLimits::Apply, &bench.scenario.beginning()).finish()?;
    _ = held.start();
    let held = (held.row()[inputs[0]], outputs.iter().map(|&place| held.row()[place]).collect());
    let mut variances = scenario.world.links[link].joint.drive.noise.0.map(|size| size * size * 1e-3 / step.seconds());
    variances[4] += effort_noise;
    let sensors = estimator.sensors.iter().map(|&own| sensed(scenario, own)).collect();
    Ok(JointDesign::new(&model.periodic.held().pruned().0, (&variances, drift), held, sensors, step))
}
