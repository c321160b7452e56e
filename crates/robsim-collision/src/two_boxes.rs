//! How two boxes lie to each other, from the fifteen directions that can part them.

use parry3d_f64::math::Vector;

use crate::convex::{Core, Placed};
use crate::frame::Frame;
use crate::separation::Separation;

/// What a direction is at right angles to.
#[derive(Clone, Copy)]
enum Parting {
    FirstFace(usize),
    SecondFace(usize),
    Edges(usize, usize),
}

/// `None` for other shapes, and where the nearest points are not a corner on a face or on two edges that cross. A gap
/// above `enough` may be less than the true one.
pub(crate) fn between(a: &Placed, b: &Placed, enough: f64) -> Option<Separation> {
    let (&Core::Box(first), &Core::Box(second)) = (&a.shape.core, &b.shape.core) else { return None };
    let frame = a.frame.local(&b.frame);
    let (gap, normal, parting) = widest(first, second, &frame);
    let normal = normal * normal.dot(frame.origin).signum();
    let (mut on_first, mut on_second) = (first.copysign(normal), second.copysign(-frame.local_direction(normal)));
    let is_over = |point: Vector, half: Vector, face: usize| (point.abs().cmple(half).bitmask() | 1 << face) == 7;
    let (witness, is_nearest) = match parting {
        Parting::FirstFace(face) => (frame.point(on_second), is_over(frame.point(on_second), first, face)),
        Parting::SecondFace(face) => (on_first + normal * gap, is_over(frame.local_point(on_first), second, face)),
        Parting::Edges(own, other) => {
            /// The square of the sine below which it is not clear where two edges cross.
            const PARALLEL: f64 = 1e-6;
            (on_first[own], on_second[other]) = (0.0, 0.0);
            let (middle, along) = (frame.point(on_second), frame.axes.col(other));
            let (apart, cosine) = (middle - on_first, along[own]);
            let squared = 1.0 - cosine * cosine;
            let far = (cosine * apart[own] - apart.dot(along)) / squared;
            let is_within = far.abs() <= second[other] && (apart[own] + cosine * far).abs() <= first[own];
            (middle + along * far, squared > PARALLEL && is_within)
        }
    };
    (is_nearest || gap > enough).then(|| Separation {
        normal: a.frame.axes * normal,
        gap,
        witness: a.frame.point(witness),
    })
}

/// The widest gap along any of the directions, and that direction or its opposite. `frame` is the second's in the first's.
fn widest(first: Vector, second: Vector, frame: &Frame) -> (f64, Vector, Parting) {
    let sizes = [0, 1, 2].map(|axis| frame.axes.col(axis).abs());
    let of_first = frame.origin.abs() - first - frame.spread(second);
    let of_second = frame.local_direction(frame.origin).abs() - second - Vector::from(sizes.map(|own| own.dot(first)));
    let [own, other] = [of_first, of_second].map(Vector::max_position);
    let mut best = match of_first[own] >= of_second[other] {
        true => (of_first[own], Vector::AXES[own], Parting::FirstFace(own)),
        false => (of_second[other], frame.axes.col(other), Parting::SecondFace(other)),
    };
    // Where faces lie on each other, their edges give the same direction but for rounding.
    let rounding = 1e-12 * (first + second).element_sum();
    for own in 0..3 {
        for other in 0..3 {
            let across = Vector::AXES[own].cross(frame.axes.col(other));
            let reach = across.abs().dot(first) + frame.local_direction(across).abs().dot(second);
            let (gap, length) = (across.dot(frame.origin).abs() - reach, across.length());
            if length > 1e-10 && gap > (best.0 + rounding) * length {
                best = (gap / length, across / length, Parting::Edges(own, other));
            }
        }
    }
    best
}
