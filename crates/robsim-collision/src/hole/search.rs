//! Where along a circle or a line a gap is least.

use std::f64::consts::FRAC_1_SQRT_2;

use parry3d_f64::math::Vector;

use crate::convex::COMPASS;
use crate::frame::outwards;
use crate::patch::Point;

/// Gaps that differ by less are the same.
const LEVEL: f64 = 1e-12;

/// The least of `gap` between −1 and 1, where it is `known` at both and, lower, at zero.
fn least(gap: impl Fn(f64) -> f64, known: [f64; 3]) -> f64 {
    let [mut low, mut best, mut high] = [(-1.0, known[0]), (0.0, known[1]), (1.0, known[2])];
    for round in 0..40 {
        let (left, right) = (best.0 - low.0, high.0 - best.0);
        let (fall, rise) = ((low.1 - best.1) * right, (high.1 - best.1) * left);
        // The bottom of the parabola is quick where the gap is smooth, and cutting the longer side is sure.
        let step = 0.5 * (fall * right - rise * left) / (fall + rise);
        if !(step.abs() > 1e-5) && (round > 0 || !(step.abs() > 0.0)) {
            break;
        }
        let at = best.0 + if round % 3 < 2 { step } else { 0.38 * if left > right { -left } else { right } };
        let trial = (at, gap(at));
        let worse = if trial.1 < best.1 { std::mem::replace(&mut best, trial) } else { trial };
        *(if worse.0 < best.0 { &mut low } else { &mut high }) = worse;
    }
    best.0
}

/// Adds the point in the direction `out`, and seven more at even angles, which keep a loose peg from leaving sideways.
pub(super) fn with_guards(mut out: Vector, against: impl Fn(Vector) -> Point, center: Vector, found: &mut Vec<Point>) {
    found.push(bent(against(out), center));
    for _ in 1..8 {
        out = (out + Vector::Z.cross(out)) * FRAC_1_SQRT_2;
        found.push(against(out));
    }
}

/// The `center` of a round thing in a round hole is kept within a small circle, which curves its way sharply.
fn bent(point: Point, center: Vector) -> Point {
    const TIGHTEST: f64 = 5e-6;
    let (out, inwards) = (outwards(center), -point.normal.dot(outwards(center)));
    let across = Vector::Z.cross(out) * (inwards / center.dot(out).max(TIGHTEST)).sqrt();
    Point { bend: (inwards > 0.1).then_some([center, across]), ..point }
}

/// `against` takes a direction about z.
pub(super) fn around_circle(
    against: impl Fn(Vector) -> Point,
    center: impl Fn(&Point) -> Vector,
    margin: f64,
    found: &mut Vec<Point>,
) {
    let (compass, count) = (&*COMPASS, COMPASS.len());
    let samples = compass.map(&against);
    let gaps = samples.map(|own| own.gap);
    // Between two samples a gap can fall by half the way from one to the next.
    let spacing =
        (0..count).map(|index| samples[index].at.distance(samples[(index + 1) % count].at)).fold(0.0, f64::max);
    let lowest = (0..count).fold(0, |best, index| if gaps[index] < gaps[best] - LEVEL { index } else { best });
    if gaps[lowest] > margin + spacing {
        return;
    }
    let (mut dips, mut dip_count) = ([Vector::ZERO; 16], 0);
    for index in (lowest..lowest + count).map(|index| index % count) {
        let known = [count - 1, 0, 1].map(|shift| gaps[(index + shift) % count]);
        let is_dip = known[1] < known[0] - LEVEL && known[1] <= known[2] + LEVEL && known[1] <= margin + spacing;
        if is_dip || index == lowest {
            let (own, across) = (compass[index], Vector::Z.cross(compass[index]) * (compass[1].y / compass[1].x));
            let out = |share: f64| (own + across * share).normalize();
            let is_level = known[0].max(known[2]) < known[1] + LEVEL;
            dips[dip_count] = if is_level { own } else { out(least(|share| against(out(share)).gap, known)) };
            dip_count += 1;
        }
    }
    let first = found.len();
    with_guards(dips[0], &against, center(&against(dips[0])), found);
    for &out in &dips[1..dip_count] {
        let point = against(out);
        found.extract_if(first + 1.., |guard| guard.at.distance(point.at) < 0.9 * spacing).for_each(drop);
        found.push(point);
    }
}

/// Adds the dips strictly between `ends`, as far as the line is within `reach` of the axis.
pub(super) fn along_line(
    [from, to]: [Vector; 2],
    reach: f64,
    margin: f64,
    probe: impl Fn(Vector) -> Point,
    found: &mut Vec<Point>,
) {
    const PARTS: usize = 12;
    let (along, flat) = (to - from, (to - from).truncate());
    if probe(from.midpoint(to)).gap > margin + 0.5 * along.length() {
        return;
    }
    let nearest = -from.truncate().dot(flat) / flat.length_squared();
    let (start, end) = ((nearest - reach / flat.length()).max(0.0), (nearest + reach / flat.length()).min(1.0));
    let at = |part: f64| probe(from + along * (start + (end - start) * part / PARTS as f64));
    let gaps: [f64; PARTS + 1] = std::array::from_fn(|part| at(part as f64).gap);
    for (part, &known) in gaps.array_windows().enumerate().filter(|_| start < end) {
        if known[1] < known[0] - LEVEL && known[1] < known[2] + LEVEL {
            let middle = (part + 1) as f64;
            found.push(at(middle + least(|share| at(middle + share).gap, known)));
        }
    }
}
