//! The fastest timing within limits: Pham and Pham, "A new approach to time-optimal path parameterization based on
//! reachability analysis" (2018).
//!
//! In each interval the acceleration u of the path's parameter is steady, and every limit is linear in u and in x, the
//! square of its rate. Limits are held at both ends and in the middle, and drawn in wherever a curve bulges between those.

use super::course::Course;

/// u `0` + x `1` ≤ `2`, where x is that of the interval's start.
#[derive(Clone, Copy, Debug)]
struct Line(f64, f64, f64);

/// One limit at the three stations of an interval, and the size of that limit.
type Triple = ([Line; 3], f64);

/// Of x. Nothing that has a limit gets near it.
pub(super) const UNBOUNDED: f64 = 1e12;

impl Course {
    /// `guess` is x at the interval's ends, near which viscous friction is made linear.
    fn limits(&self, interval: usize, guess: Option<[f64; 2]>, all: &mut Vec<Triple>) {
        let span = self.marks[interval + 1] - self.marks[interval];
        let is_at_rest = interval == 0 || interval + 2 == self.marks.len();
        all.clear();
        for (axis, bounds) in self.bounds.iter().enumerate() {
            let terms = [0, 1, 2].map(|at| self.at(2 * interval + at)[axis]);
            let mut add = |limit: f64, line: &dyn Fn(usize) -> [f64; 3]| {
                let shifted = |at: usize, [u, x, fixed]: [f64; 3]| Line(u + x * span * at as f64, x, limit - fixed);
                all.extend(limit.is_finite().then(|| ([0, 1, 2].map(|at| shifted(at, line(at))), limit)));
            };
            add(bounds.speed.powi(2), &|at| [0.0, terms[at].slope.powi(2), 0.0]);
            for way in [1.0, -1.0] {
                add(bounds.acceleration, &|at| [way * terms[at].slope, way * terms[at].bend, 0.0]);
                let rubbing = terms.iter().map(|own| way * bounds.friction.coulomb_effort(own.slope));
                let coulomb = rubbing.fold(if is_at_rest { 0.0 } else { f64::MIN }, f64::max);
                add(bounds.effort, &|at| {
                    let (own, fixed) = (terms[at], way * terms[at].weight + coulomb);
                    let (viscous, mut line) =
                        (way * bounds.friction.viscous_effort(own.slope), [way * own.inertia, way * own.sway, fixed]);
                    if viscous > 0.0 {
                        // The tangent to √x lies above it.
                        let near = guess
                            .map_or(f64::MAX, |[a, b]| (0.5 * (a + b)).sqrt())
                            .min((bounds.effort - fixed) / viscous);
                        (line[1], line[2]) = (line[1] + 0.5 * viscous / near, fixed + 0.5 * viscous * near);
                    } else {
                        line[1] += viscous * own.slope.abs() / bounds.speed;
                    }
                    line
                });
            }
        }
    }

    /// x at each mark, where that is at most `caps`.
    pub fn fastest(&self, caps: &dyn Fn(usize) -> f64, rounds: usize) -> Vec<f64> {
        /// For rounding, and for what a parabola misses of a bulge.
        const SPARE: f64 = 2e-5;
        let count = self.marks.len() - 1;
        let (mut squares, mut limits, mut margins) = (Vec::new(), vec![Vec::new(); count], vec![SPARE; count]);
        let mut lines = vec![Vec::new(); count];
        for round in 1..=rounds {
            let mut most = vec![0.0; count + 1];
            for interval in (0..count).rev() {
                let guess = squares.get(interval..interval + 2).map(|own: &[f64]| [own[0], own[1]]);
                if round <= 3 {
                    self.limits(interval, guess, &mut limits[interval]);
                }
                let (lines, twice) = (&mut lines[interval], 2.0 * (self.marks[interval + 1] - self.marks[interval]));
                let drawn_in = |&(three, size): &Triple| {
                    three.map(|Line(u, x, room)| Line(u, x, (room - margins[interval] * size).max(0.0)))
                };
                lines.clear();
                lines.extend(limits[interval].iter().flat_map(drawn_in));
                // It must not come to rest before the end.
                lines.extend([
                    Line(twice, 1.0, most[interval + 1]),
                    Line(-twice, if interval + 1 < count { -0.99 } else { -1.0 }, 0.0),
                ]);
                most[interval] = greatest_square(lines, caps(interval));
            }
            squares = vec![0.0; count + 1];
            let mut is_settled = round >= 3;
            for interval in 0..count {
                let (x, twice) = (squares[interval], 2.0 * (self.marks[interval + 1] - self.marks[interval]));
                let upper = lines[interval].iter().filter(|own| own.0 > 0.0).map(|own| (own.2 - own.1 * x) / own.0);
                squares[interval + 1] = (x + twice * upper.fold(f64::MAX, f64::min)).min(most[interval + 1]).max(0.0);
                let u = (squares[interval + 1] - x) / twice;
                let excess = |(three, size): &Triple| peak(three.map(|own| own.0 * u + own.1 * x - own.2)) / size;
                let excess = limits[interval].iter().map(excess).fold(f64::MIN, f64::max) + 0.5 * SPARE;
                if excess > 0.0 {
                    (margins[interval], is_settled) = (margins[interval] + 1.5 * excess + SPARE, false);
                }
            }
            if is_settled {
                break;
            }
        }
        squares
    }
}

/// Of the parabola through three values, with a little more for what is no parabola.
fn peak([first, middle, last]: [f64; 3]) -> f64 {
    let (slope, bend) = (0.5 * (last - first), first - 2.0 * middle + last);
    let top = if slope.abs() < -bend { middle - 0.5 * slope * slope / bend } else { first.max(last) };
    top + 0.02 * bend.abs()
}

/// The greatest x up to `cap` for which some u keeps to all lines. The room for u is concave in x, so from above, Newton's
/// method comes down to it in a few steps.
fn greatest_square(lines: &[Line], cap: f64) -> f64 {
    let is_upright = |own: &&Line| own.0.abs() <= 1e-14 * own.1.abs();
    let mut x = lines
        .iter()
        .filter(is_upright)
        .filter(|own| own.1 > 0.0)
        .map(|own| own.2 / own.1)
        .fold(cap.min(UNBOUNDED), f64::min);
    for _ in 0..lines.len() {
        let (mut upper, mut lower) = ((f64::MAX, lines[0]), (f64::MIN, lines[0]));
        for own in lines.iter().filter(|own| !is_upright(own)) {
            match (own.2 - own.1 * x) / own.0 {
                u if own.0 > 0.0 && u < upper.0 => upper = (u, *own),
                u if own.0 < 0.0 && u > lower.0 => lower = (u, *own),
                _ => {}
            }
        }
        let (a, b) = (upper.1, lower.1);
        let meeting = (a.0 * b.2 - b.0 * a.2) / (a.0 * b.1 - b.0 * a.1);
        if lower.0 <= upper.0 || !(meeting < x) {
            break;
        }
        x = meeting.max(0.0);
    }
    x
}
