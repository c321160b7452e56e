//! The loads to be maximised, as a function of a point in the cube [−1, 1]³ⁿ.

use robsim_base::{Real, Vec3};
use robsim_dynamics::batch::RowKernel;
use robsim_dynamics::{Load, State, Tree, Workspace, Wrench, add_friction, inverse_dynamics, reactions};
use robsim_scenario::manifest::Travel;

use crate::assess::bearing_loads;

/// Effort, holding effort, power, and the four of [`bearing_loads`].
pub(super) const PER_JOINT: usize = 7;

/// The positions, velocities and accelerations that one joint may have.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub q: usize,
    pub v: usize,
    pub middle: f64,
    /// Half the range, the top speed and the top acceleration.
    pub sizes: [f64; 3],
}

impl Span {
    /// The position (`order` 0), velocity or acceleration at `x`, from −1 to 1.
    #[inline(always)]
    pub fn value<T: Real>(&self, order: usize, x: T) -> T {
        x.mul_add(T::of(self.sizes[order]), T::of(if order == 0 { self.middle } else { 0.0 }))
    }

    /// That of a joint which mimics this one.
    pub fn geared(self, multiplier: f64, offset: f64) -> Self {
        Self {
            middle: self.middle * multiplier + offset,
            sizes: self.sizes.map(|size| size * multiplier.abs()),
            ..self
        }
    }
}

pub(super) struct Watched {
    pub link: usize,
    pub v: usize,
    pub axis: Vec3,
    pub travel: Travel,
}

/// Three inputs for each span. The outputs are [`PER_JOINT`] for each joint, then force and torque for each base.
pub(super) struct Loads {
    /// The `q` that joints with no span keep.
    pub rest: Vec<f64>,
    pub spans: Vec<Span>,
    pub joints: Vec<Watched>,
    pub bases: Vec<usize>,
    pub forces: Vec<Load>,
}

pub(super) struct Scratch<T> {
    q: Vec<T>,
    v: Vec<T>,
    a: Vec<T>,
    still: Vec<T>,
    efforts: Vec<T>,
    holding: Vec<T>,
    wrenches: Vec<Wrench<T>>,
    loads: Vec<Load<T>>,
}

impl RowKernel for Loads {
    type Scratch<T: Real> = Scratch<T>;

    fn scratch<T: Real>(&self, tree: &Tree<T>) -> Scratch<T> {
        let zeros = || vec![T::zero(); tree.nv()];
        Scratch {
            q: self.rest.iter().map(|&position| T::of(position)).collect(),
            v: zeros(),
            a: zeros(),
            still: zeros(),
            efforts: zeros(),
            holding: zeros(),
            wrenches: vec![Wrench::zero(); tree.link_count()],
            loads: self.forces.iter().map(Load::of).collect(),
        }
    }

    fn output_width(&self, _: &Tree) -> usize {
        PER_JOINT * self.joints.len() + 2 * self.bases.len()
    }

    #[inline(always)]
    fn run<T: Real>(
        &self,
        tree: &Tree<T>,
        ws: &mut Workspace<T>,
        scratch: &mut Scratch<T>,
        input: &mut [T],
        output: &mut [T],
    ) {
        let Scratch { q, v, a, still, efforts, holding, wrenches, loads } = scratch;
        for (span, x) in self.spans.iter().zip(input.chunks_exact(3)) {
            (q[span.q], v[span.v], a[span.v]) = (span.value(0, x[0]), span.value(1, x[1]), span.value(2, x[2]));
        }
        let state = State { q, v, loads };
        inverse_dynamics(tree, ws, state, a, efforts);
        add_friction(tree, v, 1.0, efforts);
        inverse_dynamics(tree, ws, State { v: still, ..state }, still, holding);
        reactions(tree, ws, state, a, wrenches);
        let (per_joint, per_base) = output.split_at_mut(PER_JOINT * self.joints.len());
        for (joint, output) in self.joints.iter().zip(per_joint.chunks_exact_mut(PER_JOINT)) {
            output[..3].copy_from_slice(&[
                efforts[joint.v].abs(),
                holding[joint.v].abs(),
                (efforts[joint.v] * v[joint.v]).abs(),
            ]);
            output[3..].copy_from_slice(&bearing_loads(wrenches[joint.link], Vec3::of(joint.axis), joint.travel));
        }
        for (&base, output) in self.bases.iter().zip(per_base.chunks_exact_mut(2)) {
            output.copy_from_slice(&[wrenches[base].force.norm(), wrenches[base].torque.norm()]);
        }
    }
}
