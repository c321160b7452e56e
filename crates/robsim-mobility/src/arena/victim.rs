//! A mannequin that sits with its knees drawn up.

use robsim_base::{Mat3, Pose, Vec3};
use robsim_model::{Geometry, Shape};

/// As USARSim names them, in the order of their numbers in signals.
pub const PARTS: [&str; 7] = ["Head", "Arm", "Hand", "Chest", "Pelvis", "Leg", "Foot"];

#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Among [`PARTS`].
    pub kind: usize,
    pub center: Vec3,
    /// A ray that comes so near its centre has met it.
    pub radius: f64,
}

/// All is in the world.
#[derive(Clone, Debug)]
pub struct Victim {
    pub name: String,
    /// Of its chest.
    pub position: Vec3,
    pub parts: Vec<Part>,
    pub shapes: Vec<Geometry>,
}

impl Victim {
    /// How far its origin must be from the walls of a corner.
    pub(super) const ROOM: f64 = 0.17;

    /// `pose` is on the ground under it, with x ahead.
    pub fn seated(name: String, pose: &Pose) -> Self {
        const SKIN: [f64; 4] = [0.93, 0.76, 0.62, 1.0];
        const CLOTH: [f64; 4] = [0.2, 0.45, 0.8, 1.0];
        // The kind, the two ends and the radius of each. One that is off the middle has a twin.
        let halves = [
            (0, [0.0, 0.0, 0.62], [0.0, 0.0, 0.64], 0.08),
            (3, [0.0, 0.0, 0.3], [0.0, 0.0, 0.44], 0.1),
            (4, [0.0, 0.0, 0.11], [0.0, 0.0, 0.13], 0.11),
            (1, [0.02, 0.125, 0.47], [0.08, 0.12, 0.33], 0.03),
            (2, [0.12, 0.09, 0.33], [0.12, 0.09, 0.33], 0.03),
            (5, [0.11, 0.055, 0.33], [0.13, 0.055, 0.1], 0.04),
            (6, [0.12, 0.055, 0.03], [0.15, 0.055, 0.03], 0.03),
        ];
        let (mut parts, mut shapes) = (Vec::new(), Vec::new());
        for (kind, from, to, radius) in halves {
            for side in if from[1] == 0.0 { &[1.0][..] } else { &[1.0, -1.0] } {
                let [from, to] = [from, to].map(|[x, y, z]| *pose * Vec3::new(x, side * y, z));
                let (position, rotation) =
                    ((from + to) * 0.5, Mat3::with_z_along((to - from).normalized().unwrap_or(Vec3::unit(2))));
                let (shape, color) = (
                    Shape::Capsule { radius, length: (to - from).norm() },
                    if matches!(kind, 0 | 2) { SKIN } else { CLOTH },
                );
                shapes.push(Geometry::new(shape, Pose { rotation, position }, Some(color)));
                parts.push(Part { kind, center: position, radius: 1.1 * radius + 0.01 });
            }
        }
        Self { name, position: *pose * Vec3::new(0.0, 0.0, 0.37), parts, shapes }
    }
}
