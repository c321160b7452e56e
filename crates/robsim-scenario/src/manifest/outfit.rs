//! What a cockpit draws beside the scene: cameras, light, and the links' frames and inertias.

use robsim_base::Pose;
use robsim_manipulation::shuttle::{Berth, Trainer};
use robsim_model::MassProperties;
use robsim_vision::{Lens, Lighting};
use serde::Serialize;

use super::scene::{Placed, placed};
use crate::{Scenario, World};

#[derive(Clone, Debug, Serialize)]
pub struct Outfit {
    pub cameras: Vec<CameraInfo>,
    pub light: LightInfo,
    pub links: Vec<LinkInfo>,
    /// By their numbers in signals.
    pub bodies: Vec<String>,
    pub trainer: Option<TrainerInfo>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TrainerInfo {
    vehicle: String,
    arms: Vec<String>,
    /// Each with the places of its latches in the vehicle's frame.
    payloads: Vec<(String, Vec<[f64; 3]>)>,
    sequences: Vec<usize>,
}

impl TrainerInfo {
    fn new(world: &World, trainer: &Trainer) -> Self {
        let latches = |own: &Berth| own.trunnions.iter().map(|&place| (own.pose * place).to_array()).collect();
        Self {
            vehicle: world.robots[trainer.vehicle].arm.name.clone(),
            arms: trainer.arms.iter().map(|own| own.name.clone()).collect(),
            payloads: trainer
                .payloads
                .iter()
                .map(|own| (own.name.clone(), own.berth.as_ref().map(latches).unwrap_or_default()))
                .collect(),
            sequences: trainer.sequences.iter().map(|own| own.0).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct CameraInfo {
    name: String,
    /// From top to bottom.
    angle: f64,
    aspect: f64,
    stereo: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LightInfo {
    towards: [f64; 3],
    intensity: f64,
    ambient: f64,
    /// In fog.
    visibility: Option<f64>,
}

/// Poses are in the node of the scene.
#[derive(Clone, Debug, Serialize)]
pub struct LinkInfo {
    node: usize,
    frame: Placed,
    inertia: Option<InertiaBox>,
}

/// The solid box that has a body's mass and inertia.
#[derive(Clone, Debug, Serialize)]
struct InertiaBox {
    pose: Placed,
    size: [f64; 3],
}

impl InertiaBox {
    fn new(body: &MassProperties) -> Self {
        let (moments, rotation) = body.principal();
        let sum: f64 = moments.iter().sum();
        let size = moments.map(|own| (6.0 * (sum - 2.0 * own).max(0.0) / body.mass).sqrt());
        Self { pose: placed(&Pose { rotation, position: body.center }), size }
    }
}

impl Outfit {
    pub(crate) fn new(scenario: &Scenario) -> Self {
        let world = &scenario.world;
        let camera = |name: String, lens: Lens, stereo| CameraInfo {
            name,
            angle: 2.0 * (0.5 * lens.height as f64 / lens.focal).atan(),
            aspect: lens.width as f64 / lens.height as f64,
            stereo,
        };
        let carried = scenario.carried_cameras().map(|(name, .., lens)| camera(name, lens, None));
        let link = |(node, own): (usize, &robsim_model::Link)| LinkInfo {
            node,
            frame: placed(&own.joint.x_joint_link),
            inertia: (own.mass.mass > 0.0).then(|| InertiaBox::new(&own.mass.placed(&own.joint.x_joint_link))),
        };
        let Lighting { towards, intensity, ambient, visibility } = world.optics.lighting;
        Self {
            cameras: world
                .optics
                .cameras
                .iter()
                .map(|own| camera(own.name.clone(), own.lens, own.stereo))
                .chain(carried)
                .collect(),
            light: LightInfo {
                towards: towards.to_array(),
                intensity,
                ambient,
                visibility: visibility.is_finite().then_some(visibility),
            },
            links: world.links.iter().enumerate().filter(|own| own.1.joint.internal.is_none()).map(link).collect(),
            trainer: world.trainer.as_ref().map(|own| TrainerInfo::new(world, own)),
            bodies: (0..world.body_count()).map(|own| world.body_name(own)).collect(),
        }
    }
}
