//! The signals of a camera.

use robsim_base::units::Kind;
use robsim_sim::{Shape, Signal, SignalTable};

use crate::cameras::Camera;

#[derive(Clone, Debug)]
pub(crate) struct CameraSignals {
    /// Position and quaternion.
    pub pose: [Signal; 2],
    /// Colours and depths.
    pub pixels: Option<[Signal; 2]>,
    pub sighting: Option<SightingSignals>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SightingSignals {
    pub found: Signal,
    /// In the camera's frame, and in the world.
    pub poses: [[Signal; 2]; 2],
    pub residual: Signal,
}

impl CameraSignals {
    pub fn new(table: &mut SignalTable, camera: &Camera) -> Self {
        let mut add = |name: &str, shape| table.add(format!("{}/{name}", camera.name), shape);
        let (place, count, number) =
            (Shape::Vector(Kind::Length), camera.lens.width * camera.lens.height, Shape::Scalar(Kind::Number));
        let pose = [add("position", place), add("quaternion", Shape::Quaternion)];
        let pixels = camera.has_pixel_signals.then(|| {
            [add("color", Shape::List(Kind::Number, 3 * count)), add("depth", Shape::List(Kind::Length, count))]
        });
        let sighting = camera.finds.map(|_| SightingSignals {
            found: add("target/found", number),
            poses: ["", "world_"].map(|own| {
                [
                    add(&format!("target/{own}position"), place),
                    add(&format!("target/{own}quaternion"), Shape::Quaternion),
                ]
            }),
            residual: add("target/residual", number),
        });
        Self { pose, pixels, sighting }
    }
}
