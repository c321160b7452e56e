//! Links, drives and friction, stepped together.

mod build;
mod constrained;
mod demands;
mod direct;
mod explicit;
mod implicit;
mod lanes;
mod start;
mod states;

use robsim_base::Real;
use robsim_dynamics::{FreeFlyers, Integrator, Load, Stages, Tree, Workspace};

use crate::actuator::{Command, Course};
use crate::drive::{Chain, DriveState, Reading};
use crate::efforts::Demand;
pub use build::{EffortLimits, Settings};
pub use constrained::Coupling;
use constrained::Mechanisms;
use implicit::Trial;
pub use states::Variable;

/// A speed that only rounding leaves.
pub(crate) const STILL: f64 = 1e-10;

/// What moves an axis.
#[derive(Clone, Copy, Debug)]
pub enum Mover<T = f64> {
    Ideal,
    /// Friction, and an effort from outside.
    Nothing,
    /// Its entry of [`Plant::chains`].
    Servo,
    Spring {
        stiffness: T,
        damping: T,
    },
}

/// A joint that is one number in `q`.
#[derive(Clone, Copy, Debug)]
pub struct Axis<T = f64> {
    pub link: usize,
    pub q: usize,
    pub v: usize,
    pub mover: Mover<T>,
    effort_limit: T,
    /// Of speed and of acceleration.
    rate_limits: [T; 2],
    /// What a brake holds, unless a simulated chain has it.
    brake: T,
    /// Whether its gear holds it while no motor turns that, unless a simulated chain sees to it.
    locks: bool,
    /// The ends of its range, which only [`Plant::respond_in`] heeds.
    stops: [f64; 2],
}

/// Fixed once built, and shared between threads.
#[derive(Clone, Debug)]
pub struct Plant<T = f64> {
    pub tree: Tree<T>,
    pub axes: Vec<Axis<T>>,
    pub chains: Vec<Chain<T>>,
    /// The entries of `v` that belong to ball and free joints, but for those that are guided: six to each such joint.
    others: Vec<usize>,
    pub guided: Vec<usize>,
    damping_rates: Vec<T>,
    mechanisms: Mechanisms,
    /// Whether what a servo gives depends on the motion by more than an added inertia.
    has_nonlinear_drives: bool,
    /// Whether [`Plant::advance_directly`] can step it.
    is_direct: bool,
    integrator: Integrator,
    step: f64,
    /// Into how many parts the implicit method divides a step. It is used if there are servos or springs.
    implicit_parts: Option<usize>,
}

/// All that the plant's future depends on, with the inputs that hold during the next step.
#[derive(Clone, Debug)]
pub struct PlantState<T = f64> {
    pub q: Vec<T>,
    pub v: Vec<T>,
    /// One for each of [`Plant::axes`].
    pub commands: Vec<Command<T>>,
    /// The acceleration of each of [`Plant::guided`].
    pub guides: Vec<T>,
    pub loads: Vec<Load<T>>,
    /// One for each of [`Plant::chains`].
    pub drives: Vec<DriveState<T>>,
    /// For each entry of `v`: what friction and damping have taken in a servo or a spring, less what noise has put in.
    pub dissipated: Vec<T>,
    pub flyers: FreeFlyers<T>,
}

/// Scratch, which also carries the outcome of [`Plant::respond`] to [`Plant::advance`].
#[derive(Clone)]
pub struct PlantWorkspace<T: Real = f64> {
    pub kernels: Workspace<T>,
    /// For each entry of `v`.
    pub acceleration: Vec<T>,
    /// For each entry of `v`: what is left for the links and the rotor, after friction.
    pub tau: Vec<T>,
    /// For each axis: what its actuator delivers, for links, rotor and friction together.
    pub efforts: Vec<T>,
    /// For each chain.
    pub readings: Vec<Reading<T>>,
    /// Without it, the servos' readings and energies are not worked out. The motion is the same.
    pub keeps_books: bool,
    demands: Vec<Demand<T>>,
    prescribed: Vec<T::Mask>,
    trials: Vec<Trial<T>>,
    /// The demands and what was prescribed at the start of an implicit step.
    decided: Vec<(Demand<T>, T::Mask)>,
    armature: Vec<T>,
    stages: Stages<T>,
    bias: Vec<T>,
    a: Vec<T>,
    start_q: Vec<T>,
    start_v: Vec<T>,
    trial_q: Vec<T>,
    trial_v: Vec<T>,
}

impl<T: Real> PlantWorkspace<T> {
    pub fn new(plant: &Plant<T>) -> Self {
        let (tree, zero, never) = (&plant.tree, T::zero(), T::everywhere(false));
        let free = Demand {
            course: Course { start: zero, ahead: [zero; 2] },
            least: zero,
            most: zero,
            at_most: never,
            is_still: never,
        };
        let (q, v) = (vec![zero; tree.nq()], vec![zero; tree.nv()]);
        Self {
            kernels: Workspace::new(tree),
            efforts: vec![zero; plant.axes.len()],
            readings: vec![Reading::zero(); plant.chains.len()],
            keeps_books: true,
            demands: vec![free; tree.nv()],
            prescribed: vec![never; tree.nv()],
            trials: vec![Trial::new(); plant.chains.len()],
            decided: vec![(free, never); tree.nv()],
            stages: Stages::new(tree),
            start_q: q.clone(),
            trial_q: q,
            acceleration: v.clone(),
            armature: v.clone(),
            tau: v.clone(),
            bias: v.clone(),
            a: v.clone(),
            start_v: v.clone(),
            trial_v: v,
        }
    }
}

impl<T: Real> Plant<T> {
    /// A state with every actuator told to hold its joint where it is, and every drive cold and unloaded.
    pub fn state(&self, q: Vec<T>, v: Vec<T>, loads: Vec<Load<T>>) -> PlantState<T> {
        let mut flyers = FreeFlyers::new(&self.tree).without(&self.tree, &self.guided);
        flyers.launch(&self.tree, &mut Workspace::new(&self.tree), &q, &v);
        let drive = |chain: &Chain<T>| chain.state(q[self.axes[chain.axis].q], v[self.axes[chain.axis].v]);
        let (commands, drives) =
            (self.axes.iter().map(|axis| Command::hold(q[axis.q])).collect(), self.chains.iter().map(drive).collect());
        let (dissipated, guides) = (vec![T::zero(); v.len()], vec![T::zero(); self.guided.len()]);
        PlantState { dissipated, q, v, commands, guides, loads, drives, flyers }
    }

    /// For each entry of `v`: `yes` if it is guided, and else `no`.
    fn guided_or<M: Copy>(&self, yes: M, no: M) -> Vec<M> {
        let mut all = vec![no; self.tree.nv()];
        self.guided.iter().for_each(|&coordinate| all[coordinate] = yes);
        all
    }

    /// The state of another plant with the same joints, carried over to this one.
    pub fn adopt(&self, state: &mut PlantState<T>) {
        if self.tree.quaternion_starts().next().is_some() {
            state.flyers.launch(&self.tree, &mut Workspace::new(&self.tree), &state.q, &state.v);
        }
    }

    /// The energy that the tree does not count: of rotors behind springs, and what springs and windings store.
    pub fn energies(&self, state: &PlantState<T>) -> [T; 2] {
        let [mut kinetic, mut stored] = [T::zero(); 2];
        for (chain, drive) in self.chains.iter().zip(&state.drives) {
            let own = chain.energies(drive, state.q[self.axes[chain.axis].q]);
            (kinetic, stored) = (kinetic + own[0], stored + own[1]);
        }
        for axis in self.axes.iter().filter(|_| self.implicit_parts.is_some()) {
            if let Mover::Spring { stiffness, .. } = axis.mover {
                stored += T::of(0.5) * stiffness * state.q[axis.q] * state.q[axis.q];
            }
        }
        [kinetic, stored]
    }

    /// Moves the state on by one step. Follows [`Plant::respond`].
    pub fn advance(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>) {
        match self.implicit_parts {
            Some(parts) if self.is_direct && !ws.keeps_books && self.advance_directly(state, ws, parts) => {}
            Some(parts) => self.advance_implicitly(state, ws, parts),
            None => self.advance_explicitly(state, ws),
        }
        self.follow_up(state, ws);
        if self.integrator == Integrator::Rk4 {
            let (motion, pushes) = ((&mut state.q[..], &mut state.v[..]), (&state.loads[..], &ws.tau[..]));
            state.flyers.restore(&self.tree, &mut ws.kernels, self.step, motion, pushes);
        }
    }

    /// Moves on what only follows the motion.
    fn follow_up(&self, state: &mut PlantState<T>, ws: &PlantWorkspace<T>) {
        T::accelerated(
            #[inline(always)]
            || {
                for command in &mut state.commands {
                    command.coast(self.step);
                }
                for (index, chain) in self.chains.iter().enumerate().filter(|(_, chain)| !chain.is_simulated) {
                    chain.follow(&mut state.drives[index], &ws.readings[index], self.step);
                }
            },
        );
    }

    /// Where a prescribed axis ends, from `q` and `v`. One that met its command starts from the command itself, so
    /// that rounding never builds up. One that friction holds ends at rest.
    #[inline(always)]
    fn landing(&self, axis: &Axis<T>, command: &Command<T>, course: &Course<T>, (q, v): (T, T)) -> (T, T) {
        let is_driven = T::everywhere(matches!(axis.mover, Mover::Ideal)) & command.is_sound();
        let is_met = command.is_met_by(q, v) & is_driven;
        let start = (T::select(is_met, command.position, q), T::select(is_met, command.velocity, v));
        let (end_q, end_v) = course.end(start, self.step);
        (end_q, T::select(is_driven, end_v, T::zero()))
    }
}
