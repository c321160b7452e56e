//! With no task there is no duty cycle. But a drive must at least hold its worst pose.

use robsim_dynamics::Wrench;
use robsim_model::Applied;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::JointInfo;

use crate::drives::{Demand, Duty, Implied, Terms};
use crate::summary::Criterion::{Brake, Ecss, GearMean, GearPeak, Nasa, PeakCurrent, RmsCurrent, WindingTemperature};
use crate::summary::DriveSummary;

pub(super) fn judge(manifest: &Manifest, joint: &JointInfo, effort: f64) -> Option<DriveSummary> {
    let drive = joint.drive.as_ref().filter(|drive| drive.is_rated())?;
    let brake = f64::from(matches!(drive.brake.applied, Applied::AtRest | Applied::Always));
    let (links, reaction) = ([effort, 0.0], Wrench::zero());
    let demand = Demand {
        time: 0.0,
        weight: 1.0,
        speed: 0.0,
        acceleration: 0.0,
        gear_torque: effort,
        links,
        inertia: 0.0,
        brake,
        reaction,
    };
    let mut duty = Duty::new(drive, Terms::new(manifest, joint), joint.axis);
    duty.observe(&demand, &Implied::new(drive).alone(&demand));
    let mut summary = duty.finish();
    summary.checks.retain(|what, _| {
        matches!(what, PeakCurrent | RmsCurrent | WindingTemperature | Nasa | Ecss | Brake | GearPeak | GearMean)
    });
    summary.checks.values_mut().for_each(|verdict| verdict.time = None);
    Some(summary)
}
