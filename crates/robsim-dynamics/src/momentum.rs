//! Momentum, energy and centre of mass of a whole mechanism.

use robsim_base::{Real, Vec3};

use crate::{Tree, Workspace, Wrench};

/// In world axes.
#[derive(Clone, Copy, Debug)]
pub struct Totals<T = f64> {
    pub mass: T,
    /// Mass times the centre of mass.
    pub mass_moment: Vec3<T>,
    /// Linear, and angular about the world's origin.
    pub momentum: Wrench<T>,
    pub kinetic_energy: T,
    /// Zero with the centre of mass level with the world's origin.
    pub potential_energy: T,
}

/// Follows [`update_velocities`](crate::update_velocities) with the same `v`.
pub fn totals<T: Real>(tree: &Tree<T>, ws: &Workspace<T>, v: &[T]) -> Totals<T> {
    T::accelerated(
        #[inline(always)]
        || {
            let (mut mass, mut mass_moment, mut momentum) = (T::zero(), Vec3::zero(), Wrench::zero());
            let mut twice_kinetic = T::zero();
            for (index, body) in tree.bodies.iter().enumerate() {
                let (pose, twist) = (&ws.x_world_body[index], ws.twists[index]);
                let own = body.inertia.momentum(twist);
                mass += body.inertia.mass;
                mass_moment += pose.position.mul_add(body.inertia.mass, pose.rotation * body.inertia.moment);
                momentum += own.carried_in(pose);
                twice_kinetic += own.dot(twist);
            }
            for (&armature, &speed) in tree.armature.iter().zip(v) {
                twice_kinetic = (armature * speed).mul_add(speed, twice_kinetic);
            }
            let (kinetic_energy, potential_energy) =
                (twice_kinetic * T::of(0.5), T::zero() - tree.gravity.dot(mass_moment));
            Totals { mass, mass_moment, momentum, kinetic_energy, potential_energy }
        },
    )
}
