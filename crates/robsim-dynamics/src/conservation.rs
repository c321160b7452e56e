//! Keeps the momentum of free-flying mechanisms exact through a step.
//!
//! While only gravity acts on one, its centre of mass follows a parabola and its angular momentum about that centre
//! stays the same. RK4 misses both by O(h⁵) in each step, which adds up to a false drift of a spacecraft's attitude.
//! So after the step the base is shifted and given the velocity that restores them. That keeps the method's order, and
//! leaves energy as an honest measure of the error.

use robsim_base::{Mat3, Pose, Real, Sym3, Vec3, blend};

use crate::placement::{place, placed};
use crate::tree::Kind;
use crate::{Load, Tree, Workspace, Wrench, update_velocities};

/// What is known of a free-flying mechanism as a whole, in world axes.
#[derive(Clone, Copy, Debug)]
struct Flight<T> {
    center: Vec3<T>,
    velocity: Vec3<T>,
    /// Angular momentum about the centre.
    spin: Vec3<T>,
}

#[derive(Clone, Copy, Debug)]
struct Flyer<T> {
    base: usize,
    /// When it was last pushed. Reckoning from there, and not from the last step, keeps rounding from adding up.
    launch: Flight<T>,
    steps: T,
}

/// The free bases of a tree, each with the flight that it is on. This is part of the state.
#[derive(Clone, Debug)]
pub struct FreeFlyers<T = f64> {
    all: Vec<Flyer<T>>,
    /// The linear and angular momentum that has been put back so far, in world axes: the integrator's own error.
    pub restored: Wrench<T>,
}

blend!(Flight { center, velocity, spin });
blend!(Flyer { launch, steps } equal { base });
blend!(FreeFlyers { all, restored });

impl<T: Real> FreeFlyers<T> {
    /// [`FreeFlyers::launch`] comes next.
    pub fn new(tree: &Tree<T>) -> Self {
        let launch = Flight { center: Vec3::zero(), velocity: Vec3::zero(), spin: Vec3::zero() };
        let is_free_base = |&index: &usize| tree.bodies[index].kind == Kind::Free && tree.bodies[index].parent == 0;
        let all = (1..tree.bodies.len()).filter(is_free_base).map(|base| Flyer { base, launch, steps: T::zero() });
        Self { all: all.collect(), restored: Wrench::zero() }
    }

    /// Without the bases whose first entries of `v` are `guided`.
    pub fn without(mut self, tree: &Tree<T>, guided: &[usize]) -> Self {
        self.all.retain(|own| guided.binary_search(&tree.bodies[own.base].v).is_err());
        self
    }

    /// Starts each flight afresh from `q` and `v`.
    pub fn launch(&mut self, tree: &Tree<T>, ws: &mut Workspace<T>, q: &[T], v: &[T]) {
        if !self.all.is_empty() {
            gather(tree, ws, q, v);
            self.all.iter_mut().for_each(|flyer| (flyer.launch, flyer.steps) = (flight(ws, flyer.base), T::zero()));
        }
    }

    /// Comes after each step of `h` seconds. What the loads or the efforts in `pushes` acted on starts a new flight.
    pub fn restore(
        &mut self,
        tree: &Tree<T>,
        ws: &mut Workspace<T>,
        h: f64,
        (q, v): (&mut [T], &mut [T]),
        pushes: (&[Load<T>], &[T]),
    ) {
        if self.all.is_empty() {
            return;
        }
        gather(tree, ws, q, v);
        for Flyer { base, launch, steps } in &mut self.all {
            let (now, is_alone) = (flight(ws, *base), is_left_alone(tree, *base, pushes));
            let (body, whole, to_world) = (&tree.bodies[*base], ws.composite[*base], ws.x_parent_body[*base].rotation);
            T::accelerated(
                #[inline(always)]
                || {
                    launch.center = Vec3::select(is_alone, launch.center, now.center);
                    launch.velocity = Vec3::select(is_alone, launch.velocity, now.velocity);
                    launch.spin = Vec3::select(is_alone, launch.spin, now.spin);
                    *steps = T::select(is_alone, *steps + T::one(), T::zero());
                    let (time, center) = (*steps * T::of(h), whole.moment * (T::one() / whole.mass));
                    let fall = tree.gravity * time;
                    let shift = fall.mul_add(T::of(0.5), launch.velocity).mul_add(time, launch.center) - now.center;
                    let about_center = whole.carried_in(&Pose::at(-center)).angular.to_matrix();
                    let angular = solve(&about_center, to_world.transpose_mul(launch.spin - now.spin));
                    let linear =
                        center.cross_add(angular, to_world.transpose_mul(launch.velocity + fall - now.velocity));
                    let force = (launch.velocity + fall - now.velocity) * whole.mass;
                    self.restored += Wrench { force, torque: launch.spin - now.spin };
                    let (q, v) = (&mut q[body.q..], &mut v[body.v..]);
                    (Vec3::from_slice(q) + body.x_parent_joint.rotation.transpose_mul(shift)).write_to(q);
                    (Vec3::from_slice(v) + linear).write_to(v);
                    (Vec3::from_slice(&v[3..]) + angular).write_to(&mut v[3..]);
                },
            );
        }
    }
}

/// The inertia of a free `link` and all that it carries, with every joint held: about their centre, in its axes.
pub fn locked_inertia<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, (q, v): (&[T], &[T]), link: usize) -> Locked<T> {
    gather(tree, ws, q, v);
    let (whole, x_link_body) = (ws.composite[tree.links[link].body], tree.links[link].x_body_link.inverse());
    let center = whole.moment * (T::one() / whole.mass);
    let inertia = whole.carried_in(&Pose::at(-center)).angular.rotated(&x_link_body.rotation);
    let spin = inertia.mul_add(x_link_body.rotation * ws.twists[tree.links[link].body].angular, Vec3::zero());
    Locked { center: x_link_body * center, inertia, spin }
}

#[derive(Clone, Copy, Debug)]
pub struct Locked<T = f64> {
    pub center: Vec3<T>,
    pub inertia: Sym3<T>,
    /// That inertia times the link's angular velocity.
    pub spin: Vec3<T>,
}

/// Leaves with each body the inertia and the momentum of it and all that it carries.
fn gather<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, q: &[T], v: &[T]) {
    T::accelerated(
        #[inline(always)]
        || {
            place(tree, ws, q);
            update_velocities(tree, ws, v);
            for (index, body) in tree.bodies.iter().enumerate() {
                (ws.composite[index], ws.wrenches[index]) = (body.inertia, body.inertia.momentum(ws.twists[index]));
            }
            for (index, body) in tree.bodies.iter().enumerate().rev() {
                if body.parent != 0 {
                    let (inertia, momentum) = placed!(ws, index, body, |x| (
                        ws.composite[index].carried_in(x),
                        ws.wrenches[index].carried_in(x)
                    ));
                    ws.composite[body.parent] = ws.composite[body.parent] + inertia;
                    ws.wrenches[body.parent] += momentum;
                }
            }
        },
    );
}

/// Follows [`gather`].
fn flight<T: Real>(ws: &Workspace<T>, base: usize) -> Flight<T> {
    T::accelerated(
        #[inline(always)]
        || {
            let (pose, whole, Wrench { force: linear, torque: angular }) =
                (ws.x_parent_body[base], ws.composite[base], ws.wrenches[base]);
            let per_mass = T::one() / whole.mass;
            let center = whole.moment * per_mass;
            let spin = pose.rotation * linear.cross_add(center, angular);
            Flight { center: pose * center, velocity: pose.rotation * linear * per_mass, spin }
        },
    )
}

fn is_left_alone<T: Real>(tree: &Tree<T>, base: usize, (loads, tau): (&[Load<T>], &[T])) -> T::Mask {
    let carriers = |body: usize| {
        std::iter::successors(Some(body), |&body| Some(tree.bodies[body].parent).filter(|&parent| parent != 0))
    };
    let own = loads.iter().filter(|load| carriers(tree.links[load.link].body).any(|body| body == base));
    let pushes = own.flat_map(|load| load.wrench.to_array()).chain(tau[tree.bodies[base].v..][..6].iter().copied());
    // Some files give a free joint damping or a rotor, which tie it to the world.
    let (friction, armature) = (tree.friction(tree.bodies[base].v), tree.armature[tree.bodies[base].v]);
    pushes
        .chain(friction.viscous)
        .chain(friction.coulomb)
        .chain([armature])
        .fold(T::zero(), |sum, push| sum + push.abs())
        .at_most(T::zero())
}

/// `matrix`⁻¹ `vector`, by Cramer's rule.
#[inline(always)]
fn solve<T: Real>(matrix: &Mat3<T>, vector: Vec3<T>) -> Vec3<T> {
    let adjugate = Mat3::from_columns(matrix.y.cross(matrix.z), matrix.z.cross(matrix.x), matrix.x.cross(matrix.y));
    adjugate * vector * (T::one() / matrix.x.dot(matrix.y.cross(matrix.z)))
}
