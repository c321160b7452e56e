//! The section through what surrounds a hole, in radius and height.

use parry3d_f64::glamx::DVec2;
use parry3d_f64::math::Vector;

use crate::patch::Point;

/// A convex outline from far out on the top, down the hole, to far out on the underside.
#[derive(Clone, Debug)]
pub(super) struct Profile {
    /// Of its core, which is smaller by `rounding` all round. So an edge that digs in a little still has one normal.
    corners: Vec<DVec2>,
    pub rounding: f64,
}

impl Profile {
    pub fn new(radius: f64, chamfer: f64, top: f64) -> Self {
        const FAR: f64 = 1e3;
        let rounding = 4e-3 * radius.min(top);
        let (wall, high) = (radius + rounding, top - rounding);
        let cut = chamfer - rounding * (2.0 - std::f64::consts::SQRT_2);
        let mouth = if cut > 0.0 { vec![[wall + cut, high], [wall, high - cut]] } else { vec![[wall, high]] };
        let corners = [[FAR * radius, high]].into_iter().chain(mouth).chain([[wall, -high], [FAR * radius, -high]]);
        Self { corners: corners.map(DVec2::from).collect(), rounding }
    }

    pub fn corners(&self) -> impl Iterator<Item = DVec2> {
        self.corners[1..self.corners.len() - 1].iter().copied()
    }

    /// A ball at `center` against the section that lies in the direction `out` from the axis.
    pub fn probe(&self, center: Vector, out: Vector, radius: f64) -> Point {
        let point = DVec2::new(center.dot(out), center.z);
        let (mut nearest, mut is_inside) = ((f64::INFINITY, DVec2::ZERO, DVec2::ZERO), true);
        for ends in self.corners.windows(2) {
            let (along, offset) = (ends[1] - ends[0], point - ends[0]);
            let share = offset.dot(along) / along.length_squared();
            let away = if share < 1.0 { offset - along * share.max(0.0) } else { point - ends[1] };
            is_inside &= along.perp_dot(offset) > 0.0;
            if away.length_squared() < nearest.0 {
                nearest = (away.length_squared(), away, if (0.0..=1.0).contains(&share) { along } else { DVec2::ZERO });
            }
        }
        let (squared, away, side) = nearest;
        let distance = if is_inside { -squared.sqrt() } else { squared.sqrt() };
        let normal = (-side.perp()).try_normalize().unwrap_or(away / distance);
        let normal = (out * normal.x).with_z(normal.y);
        Point::new(center - normal * radius, normal, distance - self.rounding - radius)
    }
}
