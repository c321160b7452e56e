//! The direction in which two convex shapes are furthest apart, or least deep in each other.
//!
//! GJK loses its direction when shapes just touch, and so does EPA, but that is how they spend most of their time. So
//! one shape is drawn back along a first guess, and GJK is asked there. Each answer is judged by the gap along it.

use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::query::epa::EPA;
use parry3d_f64::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;

use crate::convex::Placed;
use crate::two_boxes;

/// Of two cores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// From the first to the second.
    pub normal: Vector,
    pub gap: f64,
    /// Where they are closest, on the second.
    pub witness: Vector,
}

#[derive(Default)]
pub(crate) struct Separator {
    epa: EPA,
}

impl Clone for Separator {
    fn clone(&self) -> Self {
        Self::default()
    }
}

fn along(a: &Placed, b: &Placed, normal: Vector) -> Separation {
    let witness = b.support(-normal);
    Separation { normal, gap: normal.dot(witness - a.support(normal)), witness }
}

/// parry's GJK stops at lengths that are fixed, which leaves round shapes of a few centimetres 10 µm out.
struct Magnified<'a>(&'a Placed<'a>, f64);

impl SupportMap for Magnified<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        self.0.support(direction) * self.1
    }

    fn support_point(&self, _: &Pose, direction: Vector) -> Vector {
        self.local_support_point(direction)
    }
}

fn closest([a, b]: &[Magnified; 2], guess: Vector, simplex: &mut VoronoiSimplex) -> Option<Separation> {
    simplex.reset(CsoPoint::from_shapes(&Pose::IDENTITY, a, b, guess));
    match gjk::closest_points(&Pose::IDENTITY, a, b, f64::MAX, true, simplex) {
        GJKResult::ClosestPoints(from, witness, normal) => {
            Some(Separation { normal, gap: from.distance(witness) / a.1, witness: witness / a.1 })
        }
        _ => None,
    }
}

impl Separator {
    /// `guess` is the last normal, or zero.
    pub fn between(&mut self, a: &Placed, b: &Placed, guess: Vector) -> Separation {
        self.unless_beyond(a, b, guess, f64::INFINITY)
    }

    /// The same, but a gap above `enough` may be less than the true one.
    pub fn unless_beyond(&mut self, a: &Placed, b: &Placed, guess: Vector, enough: f64) -> Separation {
        two_boxes::between(a, b, enough).unwrap_or_else(|| self.search(a, b, guess))
    }

    fn search(&mut self, a: &Placed, b: &Placed, guess: Vector) -> Separation {
        let size = a.shape.half.length().min(b.shape.half.length());
        let (clear, mut simplex) = (1e-3 * size, VoronoiSimplex::new());
        let first = guess.try_normalize().or((b.center() - a.center()).try_normalize()).unwrap_or(Vector::Z);
        let mut best = along(a, b, first);
        if guess == Vector::ZERO || best.gap < -10.0 * clear || best.gap > clear {
            let large = [a, b].map(|own| Magnified(own, 30.0 / size));
            let found = closest(&large, first, &mut simplex);
            if let Some(own) = found.filter(|own| own.gap > clear && along(a, b, own.normal).gap > 0.99 * own.gap) {
                return own;
            }
            let deep = || self.epa.closest_points(&Pose::IDENTITY, &large[0], &large[1], &simplex).map(|own| own.2);
            let axes = [a, b].into_iter().flat_map(|own| Vector::AXES.map(|axis| own.frame.axes * axis));
            let guesses = found.map(|own| own.normal).or_else(deep).into_iter().chain(axes.flat_map(|own| [own, -own]));
            let guesses = guesses.filter_map(Vector::try_normalize).map(|normal| along(a, b, normal));
            best = guesses.fold(best, |best, own| if own.gap > best.gap { own } else { best });
        }
        for _ in 0..6 {
            let back = best.normal * (clear - best.gap).max(0.0);
            let Some(Separation { normal, witness, .. }) =
                closest(&[Magnified(a, 1.0), Magnified(&b.shifted(back), 1.0)], best.normal, &mut simplex)
            else {
                break;
            };
            let next = Separation { witness: witness - back, ..along(a, b, normal) };
            let gain = next.gap - best.gap;
            best = if gain >= 0.0 { next } else { Separation { witness: next.witness, ..best } };
            if gain < 1e-5 * clear {
                break;
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use robsim_base::{Pose, Rng};

    use super::*;
    use crate::convex::{Convex, Core};
    use crate::frame::{Frame, vector};

    #[test]
    fn two_boxes_are_as_far_apart_as_the_search_finds() {
        let (mut rng, mut separator, mut answered) = (Rng::new(1, "boxes"), Separator::default(), [0; 2]);
        for case in 0..4000 {
            let shapes = [(); 2].map(|()| Convex::new(Core::Box(vector(rng.vector(0.1)).abs() + 0.01), 0.0));
            // Some have faces and edges that are all but parallel.
            let turn = [3.0, 1e-2, 1e-7, 0.0][case % 4];
            let [a, b] = [0, 1].map(|own| Placed {
                shape: &shapes[own],
                frame: Frame::new(&Pose::from_rpy(rng.vector(0.12), rng.vector(turn))),
            });
            let searched = separator.search(&a, &b, Vector::ZERO);
            let sure = two_boxes::between(&a, &b, f64::NEG_INFINITY).unwrap();
            assert!((along(&a, &b, sure.normal).gap - sure.gap).abs() < 1e-12, "{case}");
            let Some(own) = two_boxes::between(&a, &b, f64::INFINITY) else { continue };
            answered[usize::from(own.gap > 0.0)] += 1;
            assert!((own.gap - searched.gap).abs() < 1e-6, "{case}: {own:?} {searched:?}");
            for (placed, point) in [(&a, own.witness - own.normal * own.gap), (&b, own.witness)] {
                let beyond = (placed.frame.local_point(point).abs() - placed.shape.half).max_element();
                assert!(beyond.abs() < 1e-9, "{case}: {beyond}");
            }
        }
        assert!(answered.iter().all(|&own| own > 400), "{answered:?}");
    }
}
