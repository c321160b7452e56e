//! Warnings about robots that load but cannot be what their authors meant.

use robsim_base::display::and_likewise;
use robsim_base::units::{Kind, looks_like_degrees};
use robsim_base::{Diagnostic, Faults, Sym3};
use robsim_model::{Bounds, JointKind, Link, Robot, Shape};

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
    let size = size_of(robot);
    check_units(robot, drafts, size, faults);
    check_mesh_sizes(robot, drafts, size, faults);
    lacking_mass(robot).into_iter().for_each(|(link, own)| faults.push(own.at(&drafts[link].name.location)));
}

/// Warnings of what moves with no mass, each with its link.
pub fn lacking_mass(robot: &Robot) -> Vec<(usize, Diagnostic)> {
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
        return vec![(0, fault.remedy("give each link its mass and inertia, there or in a scenario's `links.LINK`"))];
    }
    let fault = |link: usize| {
        let fault =
            Diagnostic::warning(format!("link `{}` moves, but has no mass at or beyond it", robot.links[link].name));
        (link, fault.remedy("give it a mass and inertia: forward dynamics needs them"))
    };
    weightless.into_iter().map(fault).collect()
}

/// No link of a real robot is this many metres long.
const HUGE: f64 = 50.0;

fn gyration(link: &Link) -> f64 {
    if link.mass.mass > 0.0 { (link.mass.inertia.trace().max(0.0) / link.mass.mass).sqrt() } else { 0.0 }
}

/// The length of its longest chain or, for a single body, what its inertia suggests.
fn size_of(robot: &Robot) -> f64 {
    let mut reaches: Vec<f64> = Vec::new();
    for link in &robot.links {
        let own = link.joint.x_parent_joint.position.norm() + link.joint.x_joint_link.position.norm();
        reaches.push(link.parent.map_or(0.0, |parent| reaches[parent] + own));
    }
    let reach = reaches.into_iter().fold(0.0, f64::max);
    if reach > 0.0 { reach } else { robot.links.iter().map(gyration).fold(0.0, f64::max) }
}

/// Figures that were exported in millimetres or degrees. Each kind of slip is named at its first link.
fn check_units(robot: &Robot, drafts: &[&DraftLink], size: f64, faults: &Faults) {
    // Frames that weigh a token gram often have a token inertia too, which is no slip of units.
    let weighs = |link: &Link| link.mass.mass > 0.05;
    let far = 20.0 * size.max(0.5);
    let is_in_arm = |link: &Link| link.parent > Some(0) && link.joint.kind != JointKind::Free;
    type Applies<'a> = &'a dyn Fn(&Link) -> bool;
    let travel = |link: &Link| link.joint.limits.position.map_or(0.0, |[lower, upper]| upper - lower);
    let slips: [(Applies, &str, &str); 6] = [
        (
            // A wheel or a spindle may well be this fast, and a round hundred or thousand means "no limit".
            &|link| {
                let in_degrees = |speed: f64| speed >= 60.0 && speed % 100.0 != 0.0 && looks_like_degrees(speed);
                link.joint.kind == JointKind::Revolute
                    && travel(link) > 0.0
                    && link.joint.limits.speed.is_some_and(in_degrees)
            },
            "is on a joint whose speed limit looks like degrees a second",
            "check that it is in rad/s",
        ),
        (
            // A slide at the root may stand for a vehicle's freedom.
            &|link| {
                link.joint.kind == JointKind::Prismatic
                    && is_in_arm(link)
                    && (HUGE..1e4).contains(&travel(link))
                    && link.mass.mass > 0.0
            },
            "is on a slide whose range looks like millimetres",
            "check that it is in metres",
        ),
        (
            &|link| weighs(link) && gyration(link) > far,
            "has an inertia far too large for its mass",
            "check that it is in kg·m², not kg·mm²",
        ),
        (
            &|link| weighs(link) && link.mass.center.norm() > far,
            "has its centre of mass far outside the robot",
            "check that it is in metres",
        ),
        (
            &|link| is_in_arm(link) && link.joint.x_parent_joint.position.norm() > HUGE,
            "is very far from its parent",
            "check that its joint's origin is in metres",
        ),
        (
            &|link| link.joint.kind != JointKind::Fixed && link.mass.mass == 0.0 && link.mass.inertia.trace() > 1e-4,
            "has inertia but no mass",
            "give it its mass",
        ),
    ];
    for (applies, words, remedy) in slips {
        let mut suspects = robot.links.iter().zip(drafts).filter(|(link, draft)| draft.check_inertia && applies(link));
        let Some((link, draft)) = suspects.next() else { continue };
        let others = and_likewise(suspects.count());
        faults.push(
            Diagnostic::warning(format!("link `{}` {words}{others}", link.name))
                .at(&draft.name.location)
                .remedy(remedy),
        );
    }
}

/// A mesh in millimetres that is taken for metres, or one that is scaled twice, is out by a thousand.
fn check_mesh_sizes(robot: &Robot, drafts: &[&DraftLink], robot_size: f64, faults: &Faults) {
    /// Real links differ from what their joints and inertias suggest by much less than this.
    const TOO_LARGE: f64 = 40.0;
    const TOO_SMALL: f64 = 300.0;
    let mut sizes = std::collections::HashMap::new();
    let mut size_of = |shape: &Shape| {
        let Shape::Mesh { mesh, scale } = shape else { return None };
        let Bounds { lower, upper } = (*sizes
            .entry(std::sync::Arc::as_ptr(mesh))
            .or_insert_with(|| Bounds::of_points(mesh.vertices.iter().copied())))?;
        Some((upper - lower).times(*scale).norm())
    };
    let mut suspects = Vec::new();
    for (link, draft) in robot.links.iter().zip(drafts) {
        let sizes: Vec<f64> =
            link.visuals.iter().chain(&link.collisions).filter_map(|geometry| size_of(&geometry.shape)).collect();
        let largest = sizes.iter().copied().fold(0.0, f64::max);
        let is_large = largest > TOO_LARGE * robot_size.max(0.1) || (largest > HUGE && link.mass.mass > 1e6);
        let is_small = !sizes.is_empty() && largest * TOO_SMALL < gyration(link).min(robot_size);
        suspects.extend((is_large || is_small).then_some((draft, largest, is_large)));
    }
    let Some(&(first, size, is_large)) = suspects.first() else { return };
    let others = match &suspects[1..] {
        [] => String::new(),
        others => format!(
            ", and those of {} are out of scale too",
            robsim_base::display::names(others.iter().take(20).map(|(draft, ..)| &draft.name.text))
        ),
    };
    let (size, robot_size) = (Kind::Length.show(size), Kind::Length.show(robot_size));
    let cause =
        format!("a mesh of link `{}` is {size} across in a robot of about {robot_size}{others}", first.name.text);
    let remedy = if is_large {
        "if it is in millimetres, give it a scale of 0.001"
    } else {
        "if it is in metres already, remove its scale"
    };
    faults.push(Diagnostic::warning(cause).at(&first.name.location).remedy(remedy));
}
