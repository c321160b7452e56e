//! The points at which two convex shapes touch: what faces the other of each, clipped against each other.

use parry3d_f64::math::Vector;

use crate::convex::{Feature, Placed};
use crate::patch::{Point, thin};
use crate::separation::{Separation, Separator};

/// Of a shape's thickness. An overlap that is narrower is no contact, so that nothing catches on a seam.
const SLIVER: f64 = 2e-3;
/// The cosine of the angle within which a normal is taken to be that of a face.
const FLUSH: f64 = 1.0 - 2e-6;

/// What a pair keeps from one query to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hint {
    pub normal: Vector,
    /// Whether that was the normal of a face.
    is_flush: bool,
}

/// What is asked of a pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query {
    /// The widest gap that matters.
    pub margin: f64,
    /// How far the second shape is about to move against the first.
    pub travel: Vector,
}

#[derive(Clone, Default)]
pub(crate) struct Clipper {
    pub separator: Separator,
    features: [Feature; 2],
    spare: Vec<Vector>,
    patch: Vec<Point>,
    corners: Vec<Point>,
}

/// How two features were laid on each other.
struct Overlap {
    normal: Vector,
    is_flush: bool,
    is_sliver: bool,
    is_cut: bool,
    least_gap: f64,
}

/// Lengths below this are of no account between two shapes.
pub(crate) fn fineness(a: &Placed, b: &Placed) -> f64 {
    let thickness = |own: &Placed| own.shape.half.min_element().max(1e-3 * own.shape.half.max_element());
    2.0 * SLIVER * thickness(a).min(thickness(b))
}

impl Clipper {
    /// Adds the points to `found`. The result is a gap that no part of the two comes below.
    pub fn touch(&mut self, a: &Placed, b: &Placed, query: Query, hint: &mut Hint, found: &mut Vec<Point>) -> f64 {
        let (radii, fine) = (a.shape.radius + b.shape.radius, fineness(a, b));
        // Faces that lay on each other mostly still do, and then the gap along their normal proves it.
        if hint.is_flush {
            let overlap = self.lay(a, b, hint.normal, fine);
            let gap = overlap.normal.dot(b.support(-overlap.normal) - a.support(overlap.normal)) - radii;
            if overlap.is_flush && !overlap.is_sliver && overlap.least_gap < gap + 0.05 * fine && gap > -10.0 * fine {
                hint.normal = overlap.normal;
                self.keep(&overlap, query.margin, fine, found);
                return gap;
            }
        }
        let now = self.separator.unless_beyond(a, b, hint.normal, query.margin + radii);
        *hint = Hint { normal: now.normal, is_flush: false };
        if now.gap - radii > query.margin {
            return now.gap - radii;
        }
        // A plane that is taken too early would stop a shape that is about to pass by.
        let (mut then, mut share) = (now, 0.0);
        for _ in 0..4 {
            let (gap, closing) = (then.gap - radii, -then.normal.dot(query.travel));
            if gap < 0.05 * fine || gap >= closing * (1.0 - share) {
                break;
            }
            share += gap / closing;
            then = self.separator.between(a, &b.shifted(query.travel * share), then.normal);
        }
        let (shift, first) = (query.travel * share, found.len());
        *hint = self.touch_along(a, &b.shifted(shift), then, query.margin, found);
        for point in &mut found[first..] {
            (point.at, point.gap) = (point.at - shift, point.gap - point.normal.dot(shift));
        }
        now.gap - radii
    }

    pub fn touch_along(
        &mut self,
        a: &Placed,
        b: &Placed,
        apart: Separation,
        margin: f64,
        found: &mut Vec<Point>,
    ) -> Hint {
        let (gap, fine) = (apart.gap - a.shape.radius - b.shape.radius, fineness(a, b));
        let overlap = self.lay(a, b, apart.normal, fine);
        if overlap.is_sliver {
            return Hint::default();
        }
        if overlap.least_gap > gap + if overlap.is_flush { 0.05 * fine } else { 1e-3 * fine } {
            self.patch.push(Point::new(apart.witness - apart.normal * b.shape.radius, apart.normal, gap));
        }
        self.keep(&overlap, margin, fine, found);
        Hint { normal: overlap.normal, is_flush: overlap.is_flush }
    }

    /// Adds the points of `b` against the plane through `origin`, or with `within` against that polygon of it.
    pub fn touch_plane(
        &mut self,
        (origin, normal): (Vector, Vector),
        within: &[Vector],
        b: &Placed,
        found: &mut Vec<Point>,
    ) {
        let incident = &mut self.features[1];
        b.feature(-normal, 2, incident);
        clip(&mut incident.corners, sides(within, normal), 0.0, &mut self.spare);
        let point = |&own: &Vector| {
            Point::new(own - normal * b.shape.radius, normal, normal.dot(own - origin) - b.shape.radius)
        };
        found.extend(incident.corners.iter().map(point));
    }

    fn keep(&mut self, overlap: &Overlap, margin: f64, fine: f64, found: &mut Vec<Point>) {
        self.patch.retain(|point| point.gap <= margin);
        if self.patch.len() > 4 || overlap.is_cut {
            thin(&mut self.patch, fine, &mut self.corners, found);
        } else {
            found.append(&mut self.patch);
        }
    }

    /// Leaves in `patch` the corners of the overlap that is seen along `normal`.
    fn lay(&mut self, a: &Placed, b: &Placed, normal: Vector, fine: f64) -> Overlap {
        /// A face that is steeper is seen too nearly edge on.
        const FACING: f64 = 0.3;
        let [of_a, of_b] = &mut self.features;
        a.feature(normal, 2, of_a);
        b.feature(-normal, 2, of_b);
        let facing = [of_a.normal.dot(normal), -of_b.normal.dot(normal)];
        let is_first = match [&*of_a, &*of_b].map(|own| own.corners.len().min(3)) {
            [3, 3] => facing[0] >= facing[1] - 1e-9,
            [first, second] => first >= second,
        };
        let (owner, reference, incident, sign) = if is_first { (a, of_a, of_b, 1.0) } else { (b, of_b, of_a, -1.0) };
        let is_flush = facing[usize::from(!is_first)] > FLUSH;
        let up = if is_flush { reference.normal } else { normal * sign };
        let mut overlap =
            Overlap { normal: up * sign, is_flush, is_sliver: false, is_cut: false, least_gap: f64::INFINITY };
        self.patch.clear();
        let (plane, are_faces) = (reference.normal, incident.corners.len() > 2);
        let plane = match (&reference.corners[..], &incident.corners[..]) {
            ([_, _, _, ..], _) if plane.dot(up) > FACING => {
                if reference.corners.len() == 8 {
                    owner.feature(up, 1, reference);
                }
                overlap.is_cut =
                    clip(&mut incident.corners, sides(&reference.corners, up), 0.05 * fine, &mut self.spare);
                let middle = incident.corners.iter().sum::<Vector>() / incident.corners.len() as f64;
                let is_narrow = || sides(&reference.corners, up).any(|(at, out)| !(out.dot(at - middle) > 0.5 * fine));
                overlap.is_sliver = is_flush && are_faces && overlap.is_cut && is_narrow();
                plane
            }
            (&[from, to], &[start, end]) => {
                /// The sine of the angle within which two lines lie side by side.
                const PARALLEL: f64 = 0.02;
                let along = (to - from).normalize_or_zero();
                if along.cross((end - start).normalize_or_zero()).length() > PARALLEL || along.dot(up).abs() > PARALLEL
                {
                    return overlap;
                }
                overlap.is_cut =
                    clip(&mut incident.corners, [(from, -along), (to, along)].into_iter(), 0.0, &mut self.spare);
                up - along * along.dot(up)
            }
            _ => return overlap,
        };
        for &corner in &incident.corners {
            let apart = plane.dot(corner - reference.corners[0]) / plane.dot(up);
            let (on_b, gap) =
                (if is_first { corner } else { corner - up * apart }, apart - a.shape.radius - b.shape.radius);
            self.patch.push(Point::new(on_b - overlap.normal * b.shape.radius, overlap.normal, gap));
            overlap.least_gap = overlap.least_gap.min(gap);
        }
        overlap
    }
}

/// A point and the outward normal of each side of the prism along `up` through `polygon`.
fn sides(polygon: &[Vector], up: Vector) -> impl Iterator<Item = (Vector, Vector)> {
    (0..polygon.len()).map(move |index| {
        let (from, to) = (polygon[index], polygon[if index + 1 < polygon.len() { index + 1 } else { 0 }]);
        (from, (to - from).cross(up).normalize_or_zero())
    })
}

/// Cuts from a polygon, a line or a point what is more than `slack` beyond any of `planes`, and says whether any was.
fn clip(
    corners: &mut Vec<Vector>,
    planes: impl Iterator<Item = (Vector, Vector)>,
    slack: f64,
    spare: &mut Vec<Vector>,
) -> bool {
    let mut is_cut = false;
    for (at, out) in planes {
        let beyond = |corner: Vector| out.dot(corner - at);
        if corners.iter().all(|&corner| beyond(corner) <= slack) {
            continue;
        }
        spare.clear();
        for (index, &own) in corners.iter().enumerate() {
            let next = *corners.get(index + 1).unwrap_or(&corners[0]);
            let (here, there) = (beyond(own), beyond(next));
            spare.extend((here <= slack).then_some(own));
            if (here <= slack) != (there <= slack) && here.min(there) < 0.0 && (corners.len() > 2 || index == 0) {
                spare.push(own.lerp(next, here / (here - there)));
            }
        }
        std::mem::swap(corners, spare);
        is_cut = true;
    }
    is_cut
}
