//! What an operator can fly and look through.

use serde::{Deserialize, Serialize};

use crate::World;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RemoteInfo {
    pub arms: Vec<FlownInfo>,
    pub flyers: Vec<String>,
    /// What the signals of a trainer start with.
    pub trainer: Option<String>,
    /// Up and down.
    pub delays: [f64; 2],
    pub is_modelled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlownInfo {
    pub robot: String,
    /// In the order of `controls/joints`.
    pub joints: Vec<String>,
    pub has_force: bool,
    /// Whose axes it can be flown in.
    pub camera: Option<String>,
}

impl RemoteInfo {
    /// All that can be flown.
    pub fn robots(&self) -> impl Iterator<Item = &String> {
        self.arms.iter().map(|own| &own.robot).chain(&self.flyers).chain(&self.trainer)
    }

    pub(crate) fn new(world: &World) -> Option<Self> {
        let (remote, name) = (world.teleoperation.as_ref()?, |robot: usize| world.robots[robot].arm.name.clone());
        let arm = |own: &crate::control::FlownArm| FlownInfo {
            robot: name(own.robot),
            joints: own.model.joints.iter().map(|own| world.links[own.link].joint.name.clone()).collect(),
            has_force: own.sensor.is_some(),
            camera: own.camera.map(|own| world.optics.cameras[own].name.clone()),
        };
        Some(Self {
            arms: remote.arms.iter().map(arm).collect(),
            flyers: remote.flyers.iter().copied().map(name).collect(),
            trainer: world.trainer.as_ref().map(|_| "trainer".into()),
            delays: remote.radios.each_ref().map(|own| own.delay.seconds()),
            is_modelled: remote.operator.is_some(),
        })
    }
}
