//! A smooth curve through joint space.

/// A value and its first two derivatives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Setpoint {
    pub position: f64,
    pub velocity: f64,
    pub acceleration: f64,
}

impl Setpoint {
    pub fn at_rest(position: f64) -> Self {
        Self { position, ..Self::default() }
    }
}

/// Quintic pieces between knots. Lines, polynomials up to the fifth degree and cubic splines are all held exactly.
#[derive(Clone, Debug, Default)]
pub struct Path {
    knots: Vec<f64>,
    /// Knot by knot, one for each joint.
    points: Vec<Setpoint>,
}

impl Path {
    /// The straight line from `from` to `to`, as the parameter goes from 0 to 1.
    pub fn line(from: &[f64], to: &[f64]) -> Self {
        let mut path = Self::default();
        for (knot, positions) in [(0.0, from), (1.0, to)] {
            let slopes = from.iter().zip(to).map(|(from, to)| to - from);
            path.push(
                knot,
                positions.iter().zip(slopes).map(|(&position, velocity)| Setpoint {
                    position,
                    velocity,
                    acceleration: 0.0,
                }),
            );
        }
        path
    }

    /// Knots must rise, from 0.
    pub fn push(&mut self, knot: f64, points: impl IntoIterator<Item = Setpoint>) {
        self.knots.push(knot);
        self.points.extend(points);
    }

    pub fn knot_count(&self) -> usize {
        self.knots.len()
    }

    pub(crate) fn knots(&self) -> &[f64] {
        &self.knots
    }

    pub fn end(&self) -> f64 {
        self.knots.last().copied().unwrap_or(0.0)
    }

    fn joint_count(&self) -> usize {
        self.points.len() / self.knots.len()
    }

    /// Makes each joint that strays less than `noise` from its start stand exactly still.
    pub(crate) fn still_the_idle(&mut self, noise: f64) {
        let joints = self.joint_count();
        for joint in 0..joints {
            let start = self.points[joint].position;
            if self.points[joint..].iter().step_by(joints).all(|point| (point.position - start).abs() < noise) {
                self.points[joint..].iter_mut().step_by(joints).for_each(|point| *point = Setpoint::at_rest(start));
            }
        }
    }

    /// The largest second derivative of `joint` at the knots in `range`.
    pub fn peak_acceleration(&self, joint: usize, range: std::ops::Range<usize>) -> f64 {
        range.map(|knot| self.points[knot * self.joint_count() + joint].acceleration.abs()).fold(0.0, f64::max)
    }

    /// Each joint at parameter `s`. Beyond the end they carry on in a straight line.
    #[inline]
    pub fn sample(&self, s: f64) -> impl Iterator<Item = Setpoint> {
        let joints = self.joint_count();
        let piece = self.knots.partition_point(|&knot| knot <= s).clamp(1, self.knots.len() - 1) - 1;
        let (start, end) = (self.knots[piece], self.knots[piece + 1]);
        let (first, second) = self.points[piece * joints..][..2 * joints].split_at(joints);
        let (per_length, along) = ((end - start).recip(), s - start);
        first.iter().zip(second).map(
            #[inline(always)]
            move |(first, second)| match s - end {
                0.0 => *second,
                beyond if beyond > 0.0 => {
                    Setpoint { position: second.position + beyond * second.velocity, acceleration: 0.0, ..*second }
                }
                _ => hermite(first, second, per_length, along),
            },
        )
    }
}

/// The quintic that matches both ends of a piece, at `u` along it.
#[inline(always)]
fn hermite(first: &Setpoint, second: &Setpoint, per_length: f64, u: f64) -> Setpoint {
    let Setpoint { position, velocity, acceleration } = *first;
    // What the ends differ by beyond a parabola, each as an acceleration.
    let p = ((second.position - position) * per_length - velocity) * per_length - 0.5 * acceleration;
    let v = (second.velocity - velocity) * per_length - acceleration;
    let a = second.acceleration - acceleration;
    let (c3, c4, c5, x) =
        (10.0 * p - 4.0 * v + 0.5 * a, -15.0 * p + 7.0 * v - a, 6.0 * p - 3.0 * v + 0.5 * a, u * per_length);
    Setpoint {
        position: position + u * (velocity + u * (0.5 * acceleration + x * (c3 + x * (c4 + x * c5)))),
        velocity: velocity + u * (acceleration + x * (3.0 * c3 + x * (4.0 * c4 + x * 5.0 * c5))),
        acceleration: acceleration + x * (6.0 * c3 + x * (12.0 * c4 + x * 20.0 * c5)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quintic_is_held_exactly() {
        let exact = |s: f64| Setpoint {
            position: s.powi(5) - 2.0 * s * s + 1.0,
            velocity: 5.0 * s.powi(4) - 4.0 * s,
            acceleration: 20.0 * s.powi(3) - 4.0,
        };
        let mut path = Path::default();
        [0.0, 0.7, 2.0].into_iter().for_each(|knot| path.push(knot, [exact(knot)]));
        for s in [0.0, 0.3, 0.7, 1.9, 2.0] {
            let (found, wanted) = (path.sample(s).next().unwrap(), exact(s));
            let errors = [
                found.position - wanted.position,
                found.velocity - wanted.velocity,
                found.acceleration - wanted.acceleration,
            ];
            assert!(errors.iter().all(|error| error.abs() < 1e-12), "{s}: {errors:?}");
        }
    }
}
