//! Merges fixed links into bodies, and gives each body the frame in which the kernels have least to do.

use robsim_base::{Mat3, Pose, Real, Turn, Vec3};
use robsim_model::{Friction, JointKind, Link, MassProperties, coordinate_starts, masses_with_drives};

use super::{Body, Drives, Frame, Kind, Lean, Tree};
use crate::friction::JointFriction;
use crate::spatial::Inertia;

/// What rounding leaves of a zero in a product of rotations, and of each metre that they carry.
const ROUNDING: f64 = 2e-15;

impl Tree {
    /// `links` lists parents first, and may have several roots.
    pub fn new(links: &[Link], gravity: Vec3, drives: Drives) -> Self {
        f64::accelerated(
            #[inline(always)]
            || Self::build(links, gravity, drives),
        )
    }

    #[inline(always)]
    fn build(links: &[Link], gravity: Vec3, drives: Drives) -> Self {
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
                let mut body = moving_body(link, carrier, x_carrier_joint * Pose::turned(axes[index]));
                let slid = if body.kind == Kind::Chained && carrier != 0 { lean(&mut body) } else { 0.0 };
                bodies.push(Body { q: starts[index].0, v: starts[index].1, ..body });
                (bodies.len() - 1, Pose { rotation: axes[index].transpose(), position: Vec3::new(0.0, 0.0, -slid) })
            };
            let x_body_link = x_body_joint * link.joint.x_joint_link;
            let inertia = Inertia::new(&masses[index].placed(&x_body_link));
            bodies[body].inertia = bodies[body].inertia + inertia;
            frames.push(Frame { parent: link.parent, body, x_body_link, x_body_joint, inertia });
        }
        let mut has_child = vec![false; bodies.len()];
        for index in (1..bodies.len()).rev() {
            let parent = bodies[index].parent;
            bodies[index].is_second = parent != 0 && bodies[parent].parent == 0 && bodies[parent].kind == Kind::Chained;
            bodies[index].is_last_child = !std::mem::replace(&mut has_child[parent], true);
        }
        regroup(&mut bodies);
        let driven = if drives == Drives::Counted { links } else { &[] };
        let (armature, friction) = reflect_drives(driven, &starts, nv);
        let has_mimics = bodies.iter().any(|body| body.mimics);
        Self { bodies, links: frames, armature, friction, gravity, has_mimics, nq }
    }
}

#[inline(always)]
fn regroup(bodies: &mut [Body<f64>]) {
    for index in (1..bodies.len()).rev() {
        let body = &mut bodies[index];
        body.regrouped = body.regrouped + body.inertia;
        if body.kind == Kind::Chained {
            let (shed, parent) = (body.regrouped.shed_round_part().carried_in(&body.x_parent_joint), body.parent);
            bodies[parent].regrouped = bodies[parent].regrouped + shed;
        }
    }
}

/// For each link, its body's axes in its joint's frame: z along the joint's axis, and x square to the next hinge's.
/// If the two are parallel, x points from one to the other.
#[inline(always)]
fn body_axes(links: &[Link]) -> Vec<Mat3> {
    let provisional = |link: &Link| match link.joint.kind.has_one_axis() {
        true => Mat3::with_z_along(link.joint.axis),
        false => Mat3::identity(),
    };
    let mut axes: Vec<Mat3> = links.iter().map(provisional).collect();
    let mut settled: Vec<bool> = links.iter().map(|link| !link.joint.kind.has_one_axis()).collect();
    // For each link: the nearest moving link at or above it, and its own pose in that one's joint frame.
    let mut carriers: Vec<Option<(usize, Pose)>> = Vec::with_capacity(links.len());
    for (index, Link { joint, parent, .. }) in links.iter().enumerate() {
        let above = parent.and_then(|parent| carriers[parent]);
        let above = above.map(|(carrier, pose)| (carrier, pose * joint.x_parent_joint));
        if let Some((carrier, pose)) = above
            && joint.kind == JointKind::Revolute
            && !settled[carrier]
        {
            let [next, apart] = [pose.rotation * joint.axis, pose.position].map(|own| axes[carrier].transpose_mul(own));
            let is_parallel = next.x.hypot(next.y) < ROUNDING;
            let wanted = if is_parallel { Vec3::new(apart.x, apart.y, 0.0) } else { Vec3::new(-next.y, next.x, 0.0) };
            if let Some(x) = wanted.normalized() {
                axes[carrier] = axes[carrier].turned_about_z(Turn { sin: x.y, cos: x.x });
                settled[carrier] = true;
            }
        }
        let own = if joint.kind == JointKind::Fixed { above } else { Some((index, Pose::identity())) };
        carriers.push(own.map(|(carrier, pose)| (carrier, pose * joint.x_joint_link)));
    }
    axes
}

fn bare_body(parent: usize, kind: Kind, x_parent_joint: Pose) -> Body<f64> {
    let (twist, inertia) = (Turn::of(0.0), Inertia::new(&MassProperties::default()));
    Body {
        parent,
        kind,
        lean: Lean::Any,
        is_second: false,
        is_last_child: false,
        q: 0,
        v: 0,
        mimics: false,
        multiplier: 1.0,
        phase: 0.0,
        x_parent_joint,
        twist,
        inertia,
        regrouped: inertia,
    }
}

#[inline(always)]
fn moving_body(link: &Link, parent: usize, x_parent_joint: Pose) -> Body<f64> {
    let Mat3 { x, y, z } = x_parent_joint.rotation;
    let kind = match link.joint.kind {
        JointKind::Revolute if x.z.abs() < ROUNDING => Kind::Chained,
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

/// Gives `body` its [`Lean`]. For that its origin slides along its axis, by as much as this returns. Denavit and
/// Hartenberg move every origin, which fails for nearly parallel axes.
fn lean(body: &mut Body<f64>) -> f64 {
    let (Turn { sin, cos }, offset) = (body.twist, &mut body.x_parent_joint.position);
    if sin.abs() < ROUNDING && cos > 0.0 && offset.y.abs() <= ROUNDING * offset.norm() {
        (body.lean, offset.y) = (Lean::Parallel, 0.0);
        -std::mem::take(&mut offset.z)
    } else if cos.abs() < ROUNDING && sin > 0.0 {
        body.lean = Lean::Square;
        std::mem::take(&mut offset.y)
    } else {
        0.0
    }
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
