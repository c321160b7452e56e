//! Links compiled for the kernels.

mod build;

use std::ops::Range;

use robsim_base::{Pose, Real, Turn, Vec3, blend};

use crate::friction::JointFriction;
use crate::spatial::Inertia;

/// Whether rotor inertia and friction count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drives {
    Counted,
    Ignored,
}

/// How a body moves on its parent. A single axis is always the body's z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A hinge whose axis is square to its parent's x axis, as nearly all are once the frames have been chosen.
    Chained,
    Hinge,
    Slide,
    Ball,
    Free,
}

impl Kind {
    /// The axes of a six-vector along which the joint moves.
    #[inline(always)]
    pub fn axes(self) -> Range<usize> {
        match self {
            Self::Chained | Self::Hinge => 5..6,
            Self::Slide => 2..3,
            Self::Ball => 3..6,
            Self::Free => 0..6,
        }
    }
}

/// How the axis of a chained body lies to its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lean {
    Any,
    /// No twist, and an offset along x alone.
    Parallel,
    /// A twist of a quarter turn, and no offset along y.
    Square,
}

/// A link that moves, together with the links fixed to it.
#[derive(Clone, Debug)]
pub(crate) struct Body<T> {
    pub parent: usize,
    pub kind: Kind,
    pub lean: Lean,
    /// Whether its parent is a chained body on the world. Of what that bears, only the part about its axis moves anything.
    pub is_second: bool,
    /// Whether an inward pass comes to it before its siblings.
    pub is_last_child: bool,
    /// Where its coordinates start. A mimic joint has its source's.
    pub q: usize,
    pub v: usize,
    pub mimics: bool,
    /// The position of a single axis is `multiplier * q + phase`.
    pub multiplier: T,
    pub phase: T,
    pub x_parent_joint: Pose<T>,
    /// For [`Kind::Chained`], the rotation of `x_parent_joint`: a turn about x.
    pub twist: Turn<T>,
    pub inertia: Inertia<T>,
    /// Takes the same efforts as `inertia`, though not the same reactions. A chained body has left to its parent what
    /// its own turning does not change. Gautier and Khalil (1990).
    pub regrouped: Inertia<T>,
}

/// A link of the model, in the frame of its body.
#[derive(Clone, Debug)]
pub(crate) struct Frame<T> {
    pub parent: Option<usize>,
    pub body: usize,
    pub x_body_link: Pose<T>,
    pub x_body_joint: Pose<T>,
    pub inertia: Inertia<T>,
}

/// A mechanism ready for the kernels. It is fixed once built, and shared between threads.
#[derive(Clone, Debug)]
pub struct Tree<T = f64> {
    /// The world, then the rest with parents first.
    pub(crate) bodies: Vec<Body<T>>,
    pub(crate) links: Vec<Frame<T>>,
    /// For each entry of `v`, the rotors' inertia as it feels them.
    pub(crate) armature: Vec<T>,
    /// For each entry of `v`. Empty if there is no friction anywhere.
    pub(crate) friction: Vec<JointFriction<T>>,
    pub(crate) gravity: Vec3<T>,
    pub(crate) has_mimics: bool,
    nq: usize,
}

blend!(Body { multiplier, phase, x_parent_joint, twist, inertia, regrouped } equal { parent, kind, lean, is_second, is_last_child, q, v, mimics });
blend!(Frame { x_body_link, x_body_joint, inertia } equal { parent, body });
blend!(Tree { bodies, links, armature, friction, gravity } equal { has_mimics, nq });

impl<T: Real> Tree<T> {
    /// The same mechanism on every lane.
    pub fn of(tree: &Tree) -> Self {
        let body = |body: &Body<f64>| Body {
            parent: body.parent,
            kind: body.kind,
            lean: body.lean,
            is_second: body.is_second,
            is_last_child: body.is_last_child,
            q: body.q,
            v: body.v,
            mimics: body.mimics,
            multiplier: T::of(body.multiplier),
            phase: T::of(body.phase),
            x_parent_joint: Pose::of(&body.x_parent_joint),
            twist: Turn { sin: T::of(body.twist.sin), cos: T::of(body.twist.cos) },
            inertia: Inertia::of(&body.inertia),
            regrouped: Inertia::of(&body.regrouped),
        };
        let frame = |link: &Frame<f64>| Frame {
            parent: link.parent,
            body: link.body,
            x_body_link: Pose::of(&link.x_body_link),
            x_body_joint: Pose::of(&link.x_body_joint),
            inertia: Inertia::of(&link.inertia),
        };
        Self {
            bodies: tree.bodies.iter().map(body).collect(),
            links: tree.links.iter().map(frame).collect(),
            armature: tree.armature.iter().map(|&inertia| T::of(inertia)).collect(),
            friction: tree.friction.iter().map(JointFriction::of).collect(),
            gravity: Vec3::of(tree.gravity),
            has_mimics: tree.has_mimics,
            nq: tree.nq,
        }
    }

    #[inline(always)]
    pub fn nq(&self) -> usize {
        self.nq
    }

    #[inline(always)]
    pub fn nv(&self) -> usize {
        self.armature.len()
    }

    #[inline(always)]
    pub fn gravity(&self) -> Vec3<T> {
        self.gravity
    }

    pub fn link_count(&self) -> usize {
        self.links.len()
    }

    /// For each entry of `v`, the rotors' inertia as it feels them.
    #[inline(always)]
    pub fn armature(&self) -> &[T] {
        &self.armature
    }

    /// The friction that entry `coordinate` of `v` feels, its mimics' included.
    #[inline(always)]
    pub fn friction(&self, coordinate: usize) -> JointFriction<T> {
        match self.friction.get(coordinate) {
            Some(friction) => *friction,
            None => JointFriction::none(),
        }
    }

    /// Where each quaternion starts in `q`.
    pub fn quaternion_starts(&self) -> impl Iterator<Item = usize> {
        self.bodies[1..].iter().filter_map(|body| match body.kind {
            Kind::Ball => Some(body.q),
            Kind::Free => Some(body.q + 3),
            _ => None,
        })
    }

    /// Every joint at zero.
    pub fn neutral(&self) -> Vec<T> {
        let mut q = vec![T::zero(); self.nq];
        self.quaternion_starts().for_each(|start| q[start + 3] = T::one());
        q
    }
}
