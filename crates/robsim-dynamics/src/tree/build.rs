//! Merges fixed links into bodies, and gives each body the frame in which the kernels have least to do.

use robsim_base::{Mat3, Pose, Turn, Vec3};
use robsim_model::{Friction, JointKind, Link, MassProperties, coordinate_starts, masses_with_drives};

use super::{Body, Drives, Frame, Kind, Tree};
use crate::friction::JointFriction;
use crate::spatial::Inertia;

impl Tree {
    /// `links` lists parents first, and may have several roots.
    pub fn new(links: &[Link], gravity: Vec3, drives: Drives) -> Self {
        let starts = coordinate_starts(links);
        let (nq, nv) = starts[links.len()];
        let (axes, masses) = (body_axes(links), masses_with_drives(links));
        let mut bodies = vec![bare_body(0, Kind::Free, Pose::identity())];
        let mut frames: Vec<Frame<f64>> = Vec::with_capacity(links.len());
        for (index, link) in links.iter().enumerate() {
            let (carrier, x_carrier_parent) =
                link.parent.map_or((0, Pose::identity()), |parent| (frames[parent].body, frames[parent].x_body_link));
            let x_carrier_joint = x_carrier_parent * link.joint.x_parent_joint;
            let (body, x_body_joint) = if link.joint.kind == JointKind::Fixed {
                (carrier, x_carrier_joint)
            } else {
                let body = moving_body(link, carrier, x_carrier_joint * Pose::turned(axes[index]));
                bodies.push(Body { q: starts[index].0, v: starts[index].1, ..body });
                (bodies.len() - 1, Pose::turned(axes[index].transpose()))
            };
            let x_body_link = x_body_joint * link.joint.x_joint_link;
            let inertia = Inertia::new(&masses[index].placed(&x_body_link));
            bodies[body].inertia = bodies[body].inertia + inertia;
            frames.push(Frame { parent: link.parent, body, x_body_link, x_body_joint, inertia });
        }
        let driven = if drives == Drives::Counted { links } else { &[] };
        let (armature, friction) = reflect_drives(driven, &starts, nv);
        let has_mimics = bodies.iter().any(|body| body.mimics);
        Self { bodies, links: frames, armature, friction, gravity, has_mimics, nq }
    }
}

/// For each link, its body's axes in its joint's frame: z along the joint's axis, and x square to the next hinge's.
/// Only directions are chosen. Moving the origins too, as Denavit and Hartenberg do, fails for nearly parallel axes.
fn body_axes(links: &[Link]) -> Vec<Mat3> {
    let provisional = |link: &Link| match link.joint.kind.has_one_axis() {
        true => Mat3::with_z_along(link.joint.axis),
        false => Mat3::identity(),
    };
    let mut axes: Vec<Mat3> = links.iter().map(provisional).collect();
    let mut settled: Vec<bool> = links.iter().map(|link| !link.joint.kind.has_one_axis()).collect();
    // For each link: the nearest moving link at or above it, and its own axes in that one's joint frame.
    let mut carriers: Vec<Option<(usize, Mat3)>> = Vec::with_capacity(links.len());
    for (index, Link { joint, parent, .. }) in links.iter().enumerate() {
        let above = parent.and_then(|parent| carriers[parent]);
        let above = above.map(|(carrier, rotation)| (carrier, rotation * joint.x_parent_joint.rotation));
        if let Some((carrier, rotation)) = above
            && joint.kind == JointKind::Revolute
            && !settled[carrier]
        {
            let next = axes[carrier].transpose_mul(rotation * joint.axis);
            if let Some(across) = Vec3::new(next.x, next.y, 0.0).normalized() {
                axes[carrier] = axes[carrier].turned_about_z(Turn { sin: across.x, cos: -across.y });
                settled[carrier] = true;
            }
        }
        let own = if joint.kind == JointKind::Fixed { above } else { Some((index, Mat3::identity())) };
        carriers.push(own.map(|(carrier, rotation)| (carrier, rotation * joint.x_joint_link.rotation)));
    }
    axes
}

fn bare_body(parent: usize, kind: Kind, x_parent_joint: Pose) -> Body<f64> {
    let (twist, inertia) = (Turn::of(0.0), Inertia::new(&MassProperties::default()));
    Body { parent, kind, q: 0, v: 0, mimics: false, multiplier: 1.0, phase: 0.0, x_parent_joint, twist, inertia }
}

fn moving_body(link: &Link, parent: usize, x_parent_joint: Pose) -> Body<f64> {
    /// What rounding leaves of a zero in a product of rotations.
    const SQUARE: f64 = 2e-15;
    let Mat3 { x, y, z } = x_parent_joint.rotation;
    let kind = match link.joint.kind {
        JointKind::Revolute if x.z.abs() < SQUARE => Kind::Chained,
        JointKind::Revolute => Kind::Hinge,
        JointKind::Prismatic => Kind::Slide,
        JointKind::Ball => Kind::Ball,
        JointKind::Free | JointKind::Fixed => Kind::Free,
    };
    let mut body = bare_body(parent, kind, x_parent_joint);
    if let Some(mimic) = link.joint.mimic {
        (body.mimics, body.multiplier, body.phase) = (true, mimic.multiplier, mimic.offset);
    }
    if kind == Kind::Chained {
        body.twist = Turn { sin: -y.z, cos: z.z };
        body.phase += (-x.y).atan2(x.x);
        body.x_parent_joint.rotation = Mat3::identity().turned_about_x(body.twist);
    }
    body
}

/// Rotor inertia and friction for each entry of `v`. A mimic joint's own act on its source, as through a gear.
fn reflect_drives(links: &[Link], starts: &[(usize, usize)], nv: usize) -> (Vec<f64>, Vec<JointFriction<f64>>) {
    let (mut armature, mut friction) = (vec![0.0; nv], vec![Friction::default(); nv]);
    for (Link { joint, .. }, &(_, start)) in links.iter().zip(starts) {
        let ratio = joint.mimic.map_or(1.0, |mimic| mimic.multiplier);
        let own = joint.drive.reflected_friction();
        for coordinate in start..start + joint.kind.sizes().1 {
            armature[coordinate] += joint.drive.reflected_inertia() * ratio * ratio;
            friction[coordinate] =
                friction[coordinate].with_geared(if ratio < 0.0 { own.reversed() } else { own }, ratio);
        }
    }
    if friction.iter().all(|friction| *friction == Friction::default()) {
        friction.clear();
    }
    (armature, friction.iter().map(JointFriction::new).collect())
}
