//! Takes from a world what has no derivative at rest.

use std::sync::Arc;

use robsim_model::{Friction, Law, Limits, PerDirection};

use crate::World;
use crate::control::LawKind;

/// It gives the names of what there was to take.
pub(super) fn smooth(world: &mut World) -> Vec<&'static str> {
    let mut found = Vec::new();
    let mut note = |name, is_there: bool| found.extend((is_there && !found.contains(&name)).then_some(name));
    for joint in world.links.iter_mut().map(|link| &mut link.joint) {
        let drive = &mut joint.drive;
        let is_felt = drive.controller.is_some() || !drive.actuated;
        note("Coulomb friction", is_felt && drive.reflected_friction().coulomb != PerDirection::default());
        for friction in [&mut drive.friction, &mut drive.motor.friction] {
            *friction = Friction {
                viscous: PerDirection::both(friction.viscous.positive.min(friction.viscous.negative)),
                ..Friction::default()
            };
        }
        (drive.motor.no_load_current, drive.gear.no_load_torque, joint.limits) = (None, None, Limits::default());
        note("backlash", drive.gear.backlash.take() > Some(0.0) && is_felt);
        note("the gears' losses", is_felt && drive.gear.efficiencies() != [1.0; 2]);
        (drive.gear.efficiency, drive.gear.reverse_efficiency) = (None, None);
        note("the warming of windings", drive.motor.winding_time_constant.take().is_some() && is_felt);
        note("brakes", drive.brake.torque.take().is_some() && is_felt);
        note("noise", std::mem::take(&mut drive.noise) != Default::default() && is_felt);
        let limits = [drive.amplifier.voltage_limit.take(), drive.amplifier.current_limit.take()];
        let Some(controller) = &mut drive.controller else { continue };
        let speed = if let Law::Pid(pid) = &mut controller.law {
            pid.speed.as_mut().and_then(|own| own.limit.take())
        } else {
            None
        };
        note("saturation", limits.into_iter().chain([controller.limit.take(), speed]).any(|own| own.is_some()));
        note("what a self-tuning controller learns", matches!(controller.law, Law::SelfTuning(_)));
    }
    for flaws in world.sensors.iter().map(|own| &own.flaws) {
        note("the sensors' resolution", flaws.resolution.iter().any(|&own| own > 0.0));
        note("noise", flaws.noise.iter().any(|&own| own > 0.0));
        note("faults", !flaws.faults.is_empty());
    }
    note("contact", world.touching.floor.is_some() || !world.objects.is_empty());
    for law in &mut world.laws {
        if let LawKind::Motion(own) = &mut law.kind {
            note("insertions", Arc::make_mut(own).calm.take().is_some());
        }
    }
    note("faults", !std::mem::take(&mut world.faults).is_empty());
    for flyer in world.robots.iter().map(|robot| &robot.flyer).filter(|own| own.hold.is_some()) {
        note("saturation", flyer.wheels.iter().any(|(own, _)| own.torque.or(own.momentum).is_some()));
        note("thrusters", !flyer.thrusters.is_empty());
    }
    found
}
