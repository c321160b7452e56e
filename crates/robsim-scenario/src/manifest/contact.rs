//! The bodies that can touch, and what ties them.

use robsim_physics::USUAL_STIFFNESS;
use serde::{Deserialize, Serialize};

use crate::World;
use crate::wiring::Wiring;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ContactInfo {
    /// Of all bodies, by their numbers in the signals `contact_with`. Empty if none has that signal.
    pub names: Vec<String>,
    /// The least stiffness of each.
    pub stiffnesses: Vec<f64>,
    /// The least size of the thickest shape of each.
    pub thicknesses: Vec<f64>,
    /// Those that have signals of contact, each with what the paths start with.
    pub bodies: Vec<(usize, String)>,
    pub closures: Vec<String>,
    pub bolts: Vec<String>,
    pub pairs: Vec<String>,
}

impl ContactInfo {
    pub(crate) fn new(world: &World, wiring: &Wiring) -> Self {
        let (touching, count) =
            (&world.touching, if wiring.contact.bodies.is_empty() { 0 } else { world.body_count() });
        let mut stiffnesses = vec![touching.usual.stiffness.unwrap_or(USUAL_STIFFNESS); count];
        let mut thicknesses = vec![0f64; count];
        for (own, material) in touching.colliders.iter().zip(&touching.materials).filter(|_| count > 0) {
            stiffnesses[own.body] = stiffnesses[own.body].min(material.stiffness.unwrap_or(f64::MAX));
            let robsim_collision::Outline { core, rounding, .. } = own.solid.outline();
            thicknesses[own.body] = thicknesses[own.body].max(2.0 * (core.x.min(core.y).min(core.z) + rounding));
        }
        Self {
            names: (0..count).map(|body| world.body_name(body)).collect(),
            stiffnesses,
            thicknesses,
            bodies: wiring.contact.bodies.iter().map(|own| (own.body, own.stem.clone())).collect(),
            closures: touching.closures.iter().map(|own| own.0.clone()).collect(),
            bolts: touching.bolts.iter().map(|own| own.name.clone()).collect(),
            pairs: touching.pairs.iter().map(|own| own.name.clone()).collect(),
        }
    }
}
