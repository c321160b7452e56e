//! With no task there is no duty cycle. But a drive must at least start to lift its worst pose, and a bearing take its
//! worst loads.

use robsim_dynamics::Wrench;
use robsim_model::Applied;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{JointInfo, Role};

use crate::drives::{BearingDuty, Demand, Duty, Implied, Terms};
use crate::summary::Criterion::{
    BearingLife, BearingMoment, BearingSafety, GearLife, GearMeanSpeed, GearMomentary, GearSpeed, InertiaRatio,
    MotorSpeed,
};
use crate::summary::{DriveSummary, JointSummary};

pub(super) fn judge(manifest: &Manifest, joint: &JointInfo, loads: &JointSummary) -> Option<DriveSummary> {
    /// Enough to set friction against the motor.
    const NUDGE: f64 = 1e-12;
    let drive = joint.drive.as_ref().filter(|drive| drive.is_rated())?;
    let effort =
        loads.worst_case.as_ref().filter(|_| joint.role == Role::Actuated).map_or(0.0, |own| own.holding_effort);
    let friction = drive.friction.coulomb.positive.max(drive.friction.coulomb.negative);
    let demand = Demand {
        time: 0.0,
        weight: 1.0,
        speed: 0.0,
        acceleration: NUDGE,
        gear_torque: effort + friction,
        links: [effort, 0.0],
        inertia: 0.0,
        brake: f64::from(drive.brake.applied == Applied::Always),
        reaction: Wrench::zero(),
    };
    let mut duty = Duty::new(drive, Terms::new(manifest, joint), joint.axis);
    duty.observe(&demand, &Implied::new(drive).alone(&demand));
    let (mut summary, mut bearing) = (duty.finish(), BearingDuty::new(&drive.bearing, joint.axis));
    let moment = loads.peak_moment + drive.bearing.offset.unwrap_or(0.0).abs() * loads.peak_radial_force;
    bearing.bear(&demand, [loads.peak_radial_force, loads.peak_axial_force.unwrap_or(0.0), moment]);
    for (what, verdict) in bearing.verdicts(&manifest.sizing) {
        summary.checks.entry(what).and_modify(|own| *own = verdict);
    }
    let has_bearing = drive.bearing != Default::default();
    summary.checks.retain(|what, _| match what {
        BearingSafety | BearingMoment => has_bearing,
        _ => !matches!(
            what,
            MotorSpeed | InertiaRatio | GearMomentary | GearSpeed | GearMeanSpeed | GearLife | BearingLife
        ),
    });
    summary.checks.values_mut().for_each(|verdict| verdict.time = None);
    Some(summary)
}
