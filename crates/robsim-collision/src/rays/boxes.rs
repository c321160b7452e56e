//! The gap between two boxes, along the best of the fifteen axes that can separate them.

use robsim_base::{Pose, Real, Vec3};

use crate::Solid;

/// Half its edges, if it is a box.
pub(super) fn half_of(solid: &Solid) -> Option<Vec3> {
    let own = solid.outline();
    (own.is_exact && !own.is_round && own.rounding == 0.0).then_some(own.core)
}

/// `second` is in the frame of the first. It gives `below` if the gap is no less.
pub(super) fn gap([a, b]: [Vec3; 2], second: &Pose, below: f64) -> f64 {
    f64::accelerated(
        #[inline(always)]
        || {
            let (mut gap, rotation) = (f64::NEG_INFINITY, &second.rotation);
            for index in 0..15 {
                let axis = match index {
                    0..3 => Vec3::unit(index),
                    3..6 => rotation.column(index - 3),
                    _ => Vec3::unit(index / 3 - 2).cross(rotation.column(index % 3)),
                };
                let (size, turned) = (axis.norm(), rotation.transpose_mul(axis));
                if size > 1e-6 {
                    let reach = a.dot(axis.max(-axis)) + b.dot(turned.max(-turned));
                    gap = gap.max((second.position.dot(axis).abs() - reach) / size);
                }
                if gap >= below {
                    return below;
                }
            }
            gap
        },
    )
}

#[cfg(test)]
mod tests {
    use robsim_base::Rng;
    use robsim_model::{MeshUse, Shape};

    use super::*;
    use crate::{Ruler, Solids};

    #[test]
    fn it_has_the_sign_of_the_distance_and_is_no_more() {
        let (mut rng, mut solids, mut ruler) = (Rng::new(1, "boxes"), Solids::new(None), Ruler::default());
        for _ in 0..500 {
            let sizes = [(); 2].map(|()| rng.vector(0.4) + [0.5; 3].into());
            let [a, b] = sizes.map(|size| solids.of(&Shape::Box { size }, MeshUse::Hull).unwrap());
            let pose = Pose::from_rpy(rng.vector(0.8), rng.vector(3.0));
            let found = gap([&a, &b].map(|own| half_of(own).unwrap()), &pose, 9.0);
            let exact = ruler.distance([(&a, &Pose::identity()), (&b, &pose)], 9.0);
            assert!(found * exact > 0.0 && found.max(0.0) <= exact.max(0.0) + 1e-9, "{found} against {exact}");
        }
    }
}
