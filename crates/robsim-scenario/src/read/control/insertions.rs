//! The compliance of `insert` steps, for a robot whose own laws do not give way.

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_manipulation::laws::{Insertion, MotionLaw, NullSpace};
use robsim_physics::USUAL_STIFFNESS;

use super::{Context, laws, model};
use crate::World;
use crate::contact::Gripper;
use crate::control::{ArmLaw, LawKind};
use crate::read::handling::Insert;

pub(super) fn add(insert: &Insert, world: &mut World, context: &mut Context) -> Option<()> {
    let (robot, table) = (insert.robot, &insert.table);
    let own = || world.laws.iter().filter(|law| law.robot == robot);
    let is_inserting = |law: &ArmLaw| matches!(&law.kind, LawKind::Motion(own) if !own.insertions.is_empty());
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
            insertions: Vec::new(),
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
    }
    let index = index.unwrap_or(world.laws.len() - 1);
    let insertion = terms(insert, world, &world.laws[index])?;
    if let LawKind::Motion(own) = &mut world.laws[index].kind {
        Arc::make_mut(own).insertions.push(insertion);
    }
    Some(())
}

fn terms(insert: &Insert, world: &World, law: &ArmLaw) -> Option<Insertion> {
    /// The time in which a force is let off, over the loop's delay. Below 2/π the loop is unstable.
    const CALM: f64 = 3.0;
    let (table, flaws) = (&insert.table, &world.sensors[law.sensor?].flaws);
    let center = table.read("center", |field| field.vector(Kind::Length)).unwrap_or(insert.tip);
    let [linear, angular] = match world.robots[insert.robot].gripper {
        Gripper::Latch { stiffness: Some(own), .. } => own,
        _ => [2.0, 2.0 * insert.travel.dot(insert.travel)]
            .map(|own| own * world.touching.usual.stiffness.unwrap_or(USUAL_STIFFNESS)),
    };
    let time = CALM * (flaws.delay.seconds() + 0.5 * flaws.period.seconds() + law.period.seconds());
    let stated = table.read("viscosity", |field| match &field.list()?[..] {
        [linear, angular] => Some([linear.positive(Kind::Damping)?, angular.positive(Kind::AngularDamping)?]),
        _ => field.refuse(Diagnostic::error("`viscosity` needs two values, linear and angular")),
    });
    let viscosity = stated.unwrap_or([time * linear, time * (angular + linear * center.dot(center))]);
    let force = table.require("force", "\"20 N\"")?.positive(Kind::Force)?;
    let (speed, [from, to]) = (force / viscosity[0], insert.during);
    if speed * (to - from).seconds() < insert.travel.norm() {
        let cause = format!(
            "to keep within this `force` the tool goes at most {}, which is too slow for its `time`",
            Kind::Speed.show(speed)
        );
        table.whole().note(
            Diagnostic::warning(cause)
                .remedy("a stiff hold needs a high `viscosity`: give the latch a `stiffness`, or allow more time"),
        );
    }
    Some(Insertion {
        during: insert.during,
        direction: insert.travel.normalized()?,
        center,
        force,
        viscosity,
        fading: insert.fading,
    })
}
