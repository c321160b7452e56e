//! Where a packet of rays from one point first meets one shape. A miss is endlessly far.

use robsim_base::{Mat3, Pose, Real, Vec3};
use robsim_model::Bounds;

use crate::Solid;

#[derive(Clone, Debug)]
pub(super) enum Target {
    /// The very box of its leaf.
    Aligned,
    /// A corner, and the edges from it.
    Triangle([Vec3; 3]),
    Placed(Box<(Pose, Form)>),
}

/// In its own frame.
#[derive(Clone, Debug)]
pub(super) enum Form {
    Box(Vec3),
    Cylinder {
        radius: f64,
        half: f64,
    },
    /// Or a ball, with no length.
    Capsule {
        radius: f64,
        half: f64,
    },
    /// It takes the rays one by one.
    Other(Solid),
}

#[inline(always)]
fn endless<T: Real>() -> T {
    T::of(f64::INFINITY)
}

/// A ray along a face then gives no NaN.
#[inline(always)]
fn reciprocal<T: Real>(value: T) -> T {
    let least = T::of(1e-200);
    T::one() / T::select(value.abs().below(least), least, value)
}

#[inline(always)]
pub(super) fn reciprocals<T: Real>(Vec3 { x, y, z }: Vec3<T>) -> Vec3<T> {
    Vec3::new(reciprocal(x), reciprocal(y), reciprocal(z))
}

/// Where rays enter and leave the space between two planes.
#[inline(always)]
fn slab<T: Real>(lower: f64, upper: f64, reciprocal: T) -> (T, T) {
    let (a, b) = (T::of(lower) * reciprocal, T::of(upper) * reciprocal);
    (a.smaller(b), a.larger(b))
}

/// Where they enter and leave a box. They miss it if they leave first.
#[inline(always)]
pub(super) fn through_box<T: Real>(bounds: &Bounds, origin: Vec3, reciprocals: Vec3<T>) -> (T, T) {
    let (lower, upper) = (bounds.lower - origin, bounds.upper - origin);
    let x = slab(lower.x, upper.x, reciprocals.x);
    let y = slab(lower.y, upper.y, reciprocals.y);
    let z = slab(lower.z, upper.z, reciprocals.z);
    (x.0.larger(y.0).larger(z.0.larger(T::zero())), x.1.smaller(y.1).smaller(z.1))
}

/// Likewise for all within `radius` of the origin. `direction` may have any length.
#[inline(always)]
fn through_round<T: Real>(origin: Vec3, direction: Vec3<T>, radius: f64) -> (T, T) {
    let (origin, square) = (Vec3::<T>::of(origin), direction.dot(direction).larger(T::of(1e-200)));
    let nearest = -origin.dot(direction) / square;
    let aside = direction.mul_add(nearest, origin);
    let room = T::of(radius * radius) - aside.dot(aside);
    let half = (room.larger(T::zero()) / square).sqrt();
    (T::select(room.below(T::zero()), endless(), nearest - half), nearest + half)
}

#[inline(always)]
fn entered<T: Real>((entry, exit): (T, T)) -> T {
    let entry = entry.larger(T::zero());
    T::select(entry.at_most(exit), entry, endless())
}

#[inline(always)]
fn cylinder<T: Real>(origin: Vec3, direction: Vec3<T>, radius: f64, half: f64) -> T {
    let side = through_round(Vec3 { z: 0.0, ..origin }, Vec3 { z: T::zero(), ..direction }, radius);
    let caps = slab(-half - origin.z, half - origin.z, reciprocal(direction.z));
    entered((side.0.larger(caps.0), side.1.smaller(caps.1)))
}

impl Target {
    /// `entry` is where the rays enter its leaf's box, and they go no further than `range`.
    #[inline(always)]
    pub fn distance<T: Real>(&self, origin: Vec3, direction: Vec3<T>, entry: T, range: T) -> T {
        match self {
            Self::Aligned => entry,
            Self::Triangle([corner, first, second]) => {
                /// No ray slips between two triangles.
                const SEAM: f64 = 1e-10;
                let from = origin - *corner;
                let (normal, turned) = (second.cross(*first), from.cross(*first));
                let scale = reciprocal(direction.dot(Vec3::of(normal)));
                let u = direction.dot(Vec3::of(second.cross(from))) * scale;
                let v = direction.dot(Vec3::of(turned)) * scale;
                let distance = T::of(second.dot(turned)) * scale;
                let is_within = T::of(-SEAM).at_most(u.smaller(v)) & (u + v).at_most(T::of(1.0 + SEAM));
                T::select(is_within & T::zero().at_most(distance), distance, endless())
            }
            Self::Placed(own) => {
                let (x_own_outer, form) = &**own;
                let (origin, direction) = (*x_own_outer * origin, Mat3::<T>::of(&x_own_outer.rotation) * direction);
                match *form {
                    Form::Box(half) => {
                        entered(through_box(&Bounds { lower: -half, upper: half }, origin, reciprocals(direction)))
                    }
                    Form::Cylinder { radius, half } => cylinder(origin, direction, radius, half),
                    Form::Capsule { radius, half } => {
                        let end = Vec3::new(0.0, 0.0, half);
                        let ball = entered(through_round(origin - end, direction, radius));
                        let other = entered(through_round(origin + end, direction, radius));
                        cylinder(origin, direction, radius, half).smaller(ball.smaller(other))
                    }
                    Form::Other(ref solid) => T::from_lanes(|lane| {
                        let hit = solid.ray(&Pose::identity(), origin, direction.lane(lane), range.lane(lane));
                        hit.map_or(f64::INFINITY, |own| own.distance)
                    }),
                }
            }
        }
    }
}
