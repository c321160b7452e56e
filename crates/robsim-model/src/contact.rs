//! How shapes meet, and what joins links beside their joints.

use robsim_base::{Pose, Vec3};

/// `None` means "not stated".
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Material {
    pub friction: Option<f64>,
    /// Of each point of contact.
    pub stiffness: Option<f64>,
    pub damping: Option<f64>,
    pub mesh_use: Option<MeshUse>,
}

/// What of a mesh collides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MeshUse {
    Hull,
    /// Convex ones.
    Pieces,
    /// Its very triangles, which only convex shapes can touch.
    Surface,
}

impl MeshUse {
    pub const NAMES: [(&str, Self); 3] = [("hull", Self::Hull), ("pieces", Self::Pieces), ("surface", Self::Surface)];
}

impl Material {
    /// With what `other` states, where this states nothing.
    pub fn or(self, other: Self) -> Self {
        Self {
            friction: self.friction.or(other.friction),
            stiffness: self.stiffness.or(other.stiffness),
            damping: self.damping.or(other.damping),
            mesh_use: self.mesh_use.or(other.mesh_use),
        }
    }

    /// Of a contact between the two: the lower of each figure that either states.
    pub fn against(self, other: Self) -> Self {
        let lower = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        Self {
            friction: lower(self.friction, other.friction),
            stiffness: lower(self.stiffness, other.stiffness),
            damping: lower(self.damping, other.damping),
            mesh_use: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClosureKind {
    Ball,
    /// About z.
    Revolute,
    Fixed,
}

impl ClosureKind {
    pub const NAMES: [(&str, Self); 3] = [("ball", Self::Ball), ("revolute", Self::Revolute), ("fixed", Self::Fixed)];
}

/// A joint that closes a chain of links.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub name: String,
    pub kind: ClosureKind,
    pub links: [usize; 2],
    pub x_first_joint: Pose,
    /// In the second link. What this leaves open is as it is with every joint where the robot's file starts it.
    pub second_point: Option<Vec3>,
}
