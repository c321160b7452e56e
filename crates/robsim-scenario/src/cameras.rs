//! Cameras, the targets that they find, and what they see.

use std::sync::Arc;

use robsim_base::{Mat3, Pose, Rng, Vec3};
use robsim_collision::{Solid, Solids};
use robsim_model::{Geometry, MeshUse, Shape};
use robsim_sim::Time;
use robsim_vision::{Exposure, Lamp, Lens, Lighting, Part, Scenery, Target};

use crate::World;
use crate::contact::FLOOR;

#[derive(Clone, Debug, Default)]
pub(crate) struct Optics {
    pub cameras: Vec<Camera>,
    pub targets: Vec<Marker>,
    pub lighting: Lighting,
    /// Empty with no camera.
    pub scenery: Arc<Scenery>,
}

#[derive(Clone, Debug)]
pub(crate) struct Camera {
    pub name: String,
    pub body: usize,
    pub x_body_camera: Pose,
    /// A body and a point of it, at which it keeps pointing.
    pub looks_at: Option<(usize, Vec3)>,
    pub lens: Lens,
    /// Between its two eyes.
    pub stereo: Option<f64>,
    pub period: Time,
    pub noise: f64,
    /// Among the targets.
    pub finds: Option<usize>,
    pub has_pixel_signals: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Marker {
    pub name: String,
    pub body: usize,
    pub x_body_target: Pose,
    pub target: Target,
    pub radius: f64,
}

impl Camera {
    /// `pose` gives that of a body. Pointing keeps the z axis of the camera's own body upwards.
    pub fn pose(&self, pose: impl Fn(usize) -> Pose) -> Pose {
        let (mount, own) = (pose(self.body), pose(self.body) * self.x_body_camera);
        let Some(ahead) = self.looks_at.and_then(|(body, point)| (pose(body) * point - own.position).normalized())
        else {
            return own;
        };
        let right = ahead.cross(mount.rotation.column(2)).normalized().unwrap_or(mount.rotation.column(0));
        Pose { rotation: Mat3::from_columns(right, ahead.cross(right), ahead), ..own }
    }

    /// `eye` is −1 for the left one, 1 for the right one, and else 0.
    pub fn expose(&self, scenery: &Arc<Scenery>, poses: &[Pose], eye: f64, noise: Rng) -> Exposure {
        let pose = self.pose(|body| poses[body]) * Pose::at(Vec3::unit(0) * (0.5 * eye * self.stereo.unwrap_or(0.0)));
        Exposure::new(scenery, poses, (self.lens, &pose), (self.noise, noise))
    }
}

impl Marker {
    pub fn lamps(&self) -> [Lamp; 4] {
        let &Self { body, radius, target: Target { lights, color }, .. } = self;
        lights.map(|own| Lamp { body, center: self.x_body_target * own, radius, color })
    }
}

pub(crate) fn scenery(world: &World) -> Scenery {
    const UNPAINTED: [f64; 4] = [0.706, 0.745, 0.788, 1.0];
    let (mut solids, floor) = (Solids::new(None), world.touching.floor);
    let floor = floor.map(|_| Part {
        body: FLOOR,
        x_body_solid: Pose::identity(),
        solid: Solid::floor(),
        color: [0.5; 3].into(),
    });
    let links = world.links.iter().map(|own| if own.visuals.is_empty() { &own.collisions } else { &own.visuals });
    let shapes = (1..).zip(world.objects.iter().map(|own| &own.visuals).chain(links));
    let part = |(body, Geometry { shape, x_link_shape, color, .. }): (usize, &Geometry)| {
        let of_mesh =
            if let Shape::Mesh { mesh, .. } = shape { mesh.colors.iter().find_map(|own| own.1) } else { None };
        let color = Vec3::from_slice(&color.or(of_mesh).unwrap_or(UNPAINTED));
        Some(Part { body, x_body_solid: *x_link_shape, solid: solids.of(shape, MeshUse::Surface)?, color })
    };
    let parts =
        shapes.flat_map(|(body, all)| all.iter().map(move |own| (body, own))).filter_map(part).chain(floor).collect();
    Scenery {
        parts,
        lamps: world.optics.targets.iter().flat_map(Marker::lamps).collect(),
        lighting: world.optics.lighting,
    }
}
