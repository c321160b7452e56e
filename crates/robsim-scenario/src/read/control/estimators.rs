//! One estimator.

use std::sync::Arc;

use robsim_base::{Diagnostic, suggest};
use robsim_formats::toml_file::{Field, Table};
use robsim_model::Drive;

use super::{Context, model};
use crate::World;
use crate::control::{Estimator, EstimatorKind};
use crate::world::Measures;

const COMMON: [&str; 5] = ["type", "feedback", "sensors", "effort_noise", "load_drift"];

/// Each step of a delay is one more state.
const MOST_DELAY: u64 = 100;

pub(super) fn read(field: &Field, robot: usize, world: &mut World, context: &mut Context) -> Option<()> {
    let (name, key) = field.tagged("type", &[("kalman", "joint"), ("extended", "model")])?;
    let (table, is_of_joint, h) =
        (field.table(&[&COMMON[..], &[key]].concat())?, name == "kalman", context.step.seconds());
    let believed = model::read(&table, robot, world, context)?;
    let joint = |coordinate: usize| &world.links[believed.model.joints[coordinate].link].joint;
    let moves = |&own: &usize| joint(own).drive.controller.is_some() || (!is_of_joint && !joint(own).drive.actuated);
    let chosen: Vec<usize> = match is_of_joint {
        true => vec![believed.coordinate(&table.require("joint", "\"elbow\"")?)?],
        false => (0..believed.model.joints.len()).filter(moves).collect(),
    };
    if chosen.is_empty() || !chosen.iter().all(moves) {
        return field.refuse(
            Diagnostic::error("an ideal joint is where it is told to be, so there is nothing to estimate")
                .remedy("give it a `controller`"),
        );
    }
    let effort = |field: &Field, own: usize| field.non_negative(joint(own).kind.units().effort);
    let [noises, drifts] = ["effort_noise", "load_drift"].map(|key| believed.by_joint(table.get(key), effort));
    let mut joints = Vec::new();
    for own in chosen {
        let (link, [noise, drift]) =
            (believed.model.joints[own].link, [noises[own], drifts[own]].map(|own| own.unwrap_or(0.0)));
        let of_drive = if joint(own).drive.controller.is_some() { effort_variance(&joint(own).drive) } else { 0.0 };
        let why = match world.estimator(link) {
            Some(_) => "has an estimator already",
            None if noise + drift + of_drive == 0.0 => "has no noise, so a filter would never heed its sensors",
            None => "",
        };
        if !why.is_empty() {
            let fault = Diagnostic::error(format!("{} {why}", world.describe_joint(link)));
            return field.refuse(fault.remedy(
                "each joint takes one estimator, and `noise` in its drive or an `effort_noise` or `load_drift` here",
            ));
        }
        joints.push((link, [(noise * noise + if is_of_joint { 0.0 } else { of_drive }) * 1e-3 / h, drift * drift * h]));
    }
    let sensors = sensors(&table, robot, world, &joints, is_of_joint)?;
    let flaws = || sensors.iter().map(|&own| &world.sensors[own].flaws);
    if is_of_joint
        && flaws().any(|own| {
            Some(own.period) != flaws().next().map(|own| own.period)
                || own.period.max(own.delay).0 > 100_000 * context.step.0
                || own.delay.0 > MOST_DELAY * context.step.0
        })
    {
        let cause = format!("the sensors of one filter need one `rate`, and delays of at most {MOST_DELAY} steps");
        return field.refuse(Diagnostic::error(cause).remedy("list those that it is to read in `sensors`"));
    }
    let is_in_loop =
        table.read("feedback", |field| field.choice(&[("filtered", true), ("raw", false)])).unwrap_or(true);
    let kind = if is_of_joint { EstimatorKind::Joint(None) } else { EstimatorKind::Arm(Arc::new(believed.model)) };
    world.estimators.push(Estimator { robot, joints, sensors, is_in_loop, kind });
    Some(())
}

/// Of a millisecond's mean, as if the drive passed its noise straight on to the joint.
fn effort_variance(drive: &Drive) -> f64 {
    let per_output = drive.output_per()[0].recip();
    let shares = [per_output, per_output, per_output / drive.amplifier.gain.unwrap_or(1.0), drive.ratio(), 1.0];
    drive.noise.0.into_iter().zip(shares).map(|(size, share)| (size * share).powi(2)).sum()
}

/// Those that `sensors` lists, or else the encoders and tachometers of the joints.
fn sensors(
    table: &Table,
    robot: usize,
    world: &World,
    joints: &[(usize, [f64; 2])],
    is_of_joint: bool,
) -> Option<Vec<usize>> {
    let stem = format!("{}/sensors/", world.robots[robot].arm.name);
    let is_usual = |own: usize| matches!(world.sensors[own].measures, Measures::Position(_) | Measures::Speed(_));
    let is_possible = |&own: &usize| {
        let is_of_drive = is_of_joint && matches!(world.sensors[own].measures, Measures::Current | Measures::Torque);
        joints.iter().any(|joint| joint.0 == world.sensors[own].link) && (is_usual(own) || is_of_drive)
    };
    let possible = || {
        (0..world.sensors.len())
            .filter(is_possible)
            .filter_map(|own| Some((own, world.sensors[own].path.strip_prefix(&stem)?)))
    };
    let find = |field: &Field| {
        let text = field.text()?;
        let fault = || {
            Diagnostic::error(format!("`{text}` is no sensor that this filter can read"))
                .remedy(suggest(text, possible().map(|own| own.1)))
        };
        field.take(possible().find(|own| own.1 == text).map(|own| own.0).ok_or_else(fault))
    };
    let mut chosen: Vec<usize> = match table.get("sensors") {
        Some(_) => table.items("sensors").iter().map(find).collect::<Option<_>>()?,
        None => possible().map(|own| own.0).filter(|&own| is_usual(own)).collect(),
    };
    chosen.sort_unstable();
    chosen.dedup();
    let field = table.get("sensors").unwrap_or(table.whole());
    if chosen.is_empty() {
        return field.refuse(Diagnostic::error("this filter has no sensor to read").remedy("give its joints encoders"));
    }
    let Some(exact) =
        chosen.iter().map(|&own| &world.sensors[own]).find(|own| own.flaws.noise[0] + own.flaws.resolution[0] == 0.0)
    else {
        return Some(chosen);
    };
    field.refuse(
        Diagnostic::error(format!("`{}` is exact, which no filter can weigh", exact.path))
            .remedy("give it its `noise` or its `resolution`"),
    )
}
