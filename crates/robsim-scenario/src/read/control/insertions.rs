//! The compliance of `insert` steps, for a robot whose own laws do not give way.

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_manipulation::laws::{MotionLaw, NullSpace};

use super::{Context, laws, model};
use crate::World;
use crate::control::{ArmLaw, LawKind};
use crate::read::task::Insert;

pub(super) fn add(insert: &Insert, world: &mut World, context: &mut Context) -> Option<()> {
    let (robot, table) = (insert.robot, &insert.table);
    let own = || world.laws.iter().filter(|law| law.robot == robot);
    let is_inserting = |law: &ArmLaw| matches!(&law.kind, LawKind::Motion(own) if own.calm.is_some());
    if own().any(|law| law.yields() || (law.sensor.is_some() && !is_inserting(law))) {
        let stated = ["force", "center", "viscosity", "sensor"].into_iter().find_map(|key| table.get(key))?;
        return stated.refuse(Diagnostic::error(format!(
            "the robot's own law gives way here, so `{}` has no use",
            stated.key()
        )));
    }
    let index = world.laws.iter().position(|law| law.robot == robot && matches!(law.kind, LawKind::Motion(_)));
    if index.is_none_or(|index| !is_inserting(&world.laws[index])) {
        let mut believed = model::read(table, robot, world, context)?;
        match index {
            Some(index) => believed.model = (*world.laws[index].model).clone(),
            None => laws::choose_joints(table, &mut believed, world, true)?,
        }
        let sensor = Some(laws::force_sensor(table, robot, &mut believed, world)?);
        let steers_orientation = believed.steering_joints() >= 6;
        let null_space = NullSpace { rate: 2.0, ..NullSpace::default() };
        let plain = MotionLaw {
            bandwidth: laws::USUAL_BANDWIDTH,
            steers_orientation,
            null_space,
            admittance: None,
            calm: None,
        };
        let law = ArmLaw {
            robot,
            kind: LawKind::Motion(Arc::new(plain)),
            model: Arc::new(believed.model),
            period: context.step,
            sensor,
        };
        match index {
            Some(index) => (world.laws[index].model, world.laws[index].sensor) = (law.model, sensor),
            None => world.laws.push(law),
        }
        let index = index.unwrap_or(world.laws.len() - 1);
        calm_down(world, index);
    }
    table.require("force", "\"20 N\"")?;
    let terms = &insert.terms;
    let speed = terms.force / terms.viscosity.map_or(world.insertion_law(robot)?.1 * terms.stiffness[0], |own| own[0]);
    if speed > 0.0 && speed * insert.time < terms.travel.norm() {
        let cause = format!(
            "to keep within this `force` the tool goes at most {}, which is too slow for its `time`",
            Kind::Speed.show(speed)
        );
        table.whole().note(
            Diagnostic::warning(cause)
                .remedy("a stiff hold needs a high `viscosity`: give the latch a `stiffness`, or allow more time"),
        );
    }
    Some(())
}

/// Readies a law that has a force sensor for insertions.
pub(super) fn calm_down(world: &mut World, law: usize) {
    let calm = world.laws[law].sensor.map(|own| world.calm(own, world.laws[law].period));
    if let LawKind::Motion(own) = &mut world.laws[law].kind {
        Arc::make_mut(own).calm = calm.or(own.calm);
    }
}
