//! Warnings about robots that load but cannot be what their authors meant.

use robsim_base::{Diagnostic, Faults, Sym3};
use robsim_model::{JointKind, Robot};

use crate::draft::DraftLink;

/// `drafts` has the draft of each of the robot's links.
pub(crate) fn check(robot: &Robot, drafts: &[&DraftLink], faults: &Faults) {
    for (link, draft) in robot.links.iter().zip(drafts).filter(|(_, draft)| draft.check_inertia) {
        if let Some(why) = link.mass.impossibility() {
            let fault = Diagnostic::warning(format!("no real body is like link `{}`: {why}", link.name));
            faults.push(
                fault.at(&draft.name.location).remedy("its numbers are used as written; check them against the design"),
            );
        }
    }
    let mut carries_mass: Vec<bool> =
        robot.links.iter().map(|link| link.mass.mass > 0.0 || link.mass.inertia != Sym3::default()).collect();
    for (index, link) in robot.links.iter().enumerate().rev() {
        if let Some(parent) = link.parent {
            carries_mass[parent] |= carries_mass[index];
        }
    }
    let weightless: Vec<usize> = robot
        .joints()
        .filter(|(link, joint)| joint.kind != JointKind::Fixed && !carries_mass[*link])
        .map(|(link, _)| link)
        .collect();
    if !carries_mass[0] && !weightless.is_empty() {
        let fault = Diagnostic::warning(format!("no link of `{}` has any mass, so all its loads are zero", robot.name));
        return faults.push(fault.at(&drafts[0].name.location).remedy("give each link its mass and inertia"));
    }
    for link in weightless {
        let fault =
            Diagnostic::warning(format!("link `{}` moves, but has no mass at or beyond it", robot.links[link].name));
        faults.push(
            fault.at(&drafts[link].name.location).remedy("give it a mass and inertia: forward dynamics needs them"),
        );
    }
}
