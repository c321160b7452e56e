//! The shapes of grapple fixtures, trunnions and their guides. Sizes are in inches.

use std::f64::consts::FRAC_PI_2;

use robsim_base::{Mat3, Pose, Vec3};
use robsim_manipulation::shuttle::INCH;
use robsim_model::{Geometry, Shape};

const WHITE: [f64; 4] = [0.95, 0.95, 0.95, 1.0];
const BLACK: [f64; 4] = [0.05, 0.05, 0.05, 1.0];
const STEEL: [f64; 4] = [0.62, 0.65, 0.7, 1.0];
const RED: [f64; 4] = [0.9, 0.25, 0.15, 1.0];
const YELLOW: [f64; 4] = [0.95, 0.78, 0.1, 1.0];

fn at(place: [f64; 3]) -> Pose {
    Pose::at(Vec3::from(place) * INCH)
}

fn block(size: [f64; 3], pose: Pose, color: [f64; 4]) -> Geometry {
    Geometry::new(Shape::Box { size: Vec3::from(size) * INCH }, pose, Some(color))
}

/// Along x.
fn rod([radius, length]: [f64; 2], pose: Pose, color: [f64; 4]) -> Geometry {
    let shape = Shape::Cylinder { radius: radius * INCH, length: length * INCH };
    Geometry::new(shape, pose * Pose::turned(Mat3::about_y(FRAC_PI_2)), Some(color))
}

/// They touch nothing, since the end effector closes around them. The target lies before the wrist camera, and the tip
/// of its rod shows in the middle of its ring only from straight ahead.
pub(super) fn fixture(frame: &Pose) -> Vec<Geometry> {
    const TARGET: f64 = -11.25;
    let rods = [
        ([8.0, 3.0], [1.5, 0.0, 0.0], STEEL),
        ([0.5, 10.0], [-5.0, 0.0, 0.0], WHITE),
        ([1.0, 0.8], [-10.0, 0.0, 0.0], STEEL),
        ([1.3, 0.2], [0.9, 0.0, TARGET], WHITE),
        ([1.0, 0.2], [0.8, 0.0, TARGET], BLACK),
        ([0.3, 4.0], [-1.0, 0.0, TARGET], BLACK),
        ([0.22, 0.1], [-3.05, 0.0, TARGET], WHITE),
    ];
    let plates = [([2.0, 12.0, 5.0], 0.0, BLACK), ([2.1, 3.6, 0.25], 3.6, WHITE), ([2.1, 3.6, 0.25], -3.6, WHITE)];
    let plates = plates.map(|(size, aside, color)| block(size, *frame * at([2.0, aside, TARGET]), color));
    rods.into_iter().map(|(size, place, color)| rod(size, *frame * at(place), color)).chain(plates).collect()
}

fn is_keel(place: Vec3) -> bool {
    place.z.abs() > place.y.abs()
}

/// One on the side lies along y, and one in the keel along z.
pub(super) fn trunnion(place: Vec3) -> Geometry {
    let turn = if is_keel(place) { Mat3::about_y(FRAC_PI_2) } else { Mat3::about_z(FRAC_PI_2) };
    let middle = if is_keel(place) { place + Vec3::unit(2) * (4.4 * INCH) } else { place };
    rod([1.625, 12.0], Pose { rotation: turn, position: middle }, RED)
}

/// A saddle and a funnel, and the stripes on that. Those on the sides take a trunnion fore and aft, and the keel's sideways.
pub(super) fn guide(place: Vec3, x_link_payload: &Pose) -> (Vec<Geometry>, Vec<Geometry>) {
    /// From the trunnion's middle to the slot's walls, and the lean of the funnel.
    const SLOT: f64 = 2.2;
    const LEAN: f64 = 0.3;
    let (turn, length, depth) = if is_keel(place) { (FRAC_PI_2, 8.0, 10.0) } else { (0.0, 20.0, 3.0) };
    let frame = *x_link_payload * Pose { rotation: Mat3::about_z(turn), position: place };
    let (mut solid, mut stripes) = (vec![block([8.0, depth, 7.0], frame * at([0.0, 0.0, -5.6]), STEEL)], Vec::new());
    for side in [-1.0, 1.0] {
        let lip = frame * at([side * SLOT, 0.0, 3.0]) * Pose::turned(Mat3::about_y(side * LEAN));
        solid.push(block([1.5, depth, 5.0], frame * at([side * (SLOT + 0.75), 0.0, 0.5]), STEEL));
        solid.push(block([1.5, depth, length], lip * at([side * 0.75, 0.0, 0.5 * length]), YELLOW));
        let heights = (0..length as u32 / 4).map(|own| 4.0 * f64::from(own) + 1.0);
        stripes.extend(heights.map(|own| block([1.6, depth + 0.1, 2.0], lip * at([side * 0.75, 0.0, own]), BLACK)));
    }
    (solid, stripes)
}
