//! The models that the trainer's computer has of its arms.

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_manipulation::shuttle::{TrainedArm, Trainer};
use robsim_motion::link_poses;

use super::remote::hindrance;
use super::{Context, model};
use crate::World;
use crate::read::task::Steps;
use crate::read::trainer::Training;

pub(super) fn read(training: Training, world: &World, steps: &Steps, context: &mut Context) -> Option<Trainer> {
    let (Training { table, vehicle, arms, payloads, sequences }, mut links) = (training, world.links.clone());
    let arm = |(robot, figures, field): crate::read::trainer::ArmEntry| {
        let arm = &world.robots[robot].arm;
        hindrance(world, robot).map_or(Some(()), |why| field.refuse(why))?;
        steps.first_of(robot).map_or(Some(()), |own| {
            own.refuse(Diagnostic::error(format!("`{}` is the trainer's, so it takes no steps", arm.name)))
        })?;
        let mut model = model::read(&table, robot, world, context)?.model;
        if model.joints.len() != figures.joints.len() {
            let [own, wanted] = [model.joints.len(), figures.joints.len()];
            return field.refuse(Diagnostic::error(format!(
                "this software is for an arm of {wanted} joints, but `{}` has {own}",
                arm.name
            )));
        }
        for (own, figures) in model.joints.iter_mut().zip(figures.joints) {
            (own.is_driven, links[own.link].joint.limits.position) =
                (true, Some(figures.soft_stop.map(f64::to_radians)));
        }
        Some(TrainedArm { name: arm.name.clone(), robot, tool: arm.tool, model: Arc::new(model), figures })
    };
    let arms = arms.into_iter().map(arm).collect::<Option<_>>()?;
    let x_model_vehicle = link_poses(&world.links, context.start)[world.robots[vehicle].arm.links.start];
    Some(Trainer {
        vehicle,
        x_model_vehicle,
        arms,
        payloads,
        sequences,
        links: links.into(),
        start: context.start.into(),
    })
}
