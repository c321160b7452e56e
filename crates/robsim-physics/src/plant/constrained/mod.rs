//! A plant among its surroundings. The mechanisms that a contact, a tie or a stop acts on step through the constraint
//! solver, with their drives and friction. The others step as they would alone.

mod mechanisms;
mod parts;
mod stops;

use robsim_base::{Real, Vec3};
use robsim_dynamics::{Load, Wrench, follow};

use super::{Plant, PlantState, PlantWorkspace};
use crate::drive::Guess;
use crate::scene::{Scene, SceneState, SceneWorkspace, Seat};
pub(super) use mechanisms::Mechanisms;

/// Scratch, which also carries the outcome of [`Plant::respond_in`] to [`Plant::advance_in`].
#[derive(Clone)]
pub struct Coupling<T: Real = f64> {
    pub scene: SceneWorkspace,
    /// The state that goes with the accelerations and efforts. For a mechanism under constraints those are the means of
    /// the coming step, and this is its middle. The loads include what touches.
    pub q: Vec<T>,
    pub v: Vec<T>,
    pub loads: Vec<Load<T>>,
    /// For each mechanism.
    is_constrained: Vec<bool>,
    /// The scene's bodies that are links, each with its link.
    links: Vec<(usize, usize)>,
    next: PlantState<T>,
    /// For each entry of `v`: its mean effort, and whether it has kept its course all through.
    tau: Vec<T>,
    is_held: Vec<bool>,
    /// For each chain.
    guesses: Vec<Guess<T>>,
    masses: Vec<T>,
}

impl<T: Real> Coupling<T> {
    pub fn new(plant: &Plant<T>, state: &PlantState<T>, scene: &Scene) -> Self {
        let mut ws = SceneWorkspace::new(scene, plant.mechanisms.sizes.iter().copied());
        let seats = scene.bodies.iter().map(|own| own.seat).enumerate();
        let links: Vec<_> = seats
            .filter_map(|(body, seat)| if let Seat::Link(link) = seat { Some((body, link)) } else { None })
            .collect();
        links.iter().for_each(|&(body, link)| ws.kinematics[body].node = plant.mechanisms.of_link[link]);
        Self {
            q: state.q.clone(),
            v: state.v.clone(),
            loads: Vec::new(),
            is_constrained: vec![false; plant.mechanisms.sizes.len()],
            next: state.clone(),
            tau: state.v.clone(),
            is_held: vec![false; state.v.len()],
            guesses: state.drives.iter().map(|own| own.guess).collect(),
            masses: vec![T::zero(); plant.mechanisms.sizes.iter().map(|size| size.next_multiple_of(6).pow(2)).sum()],
            scene: ws,
            links,
        }
    }
}

impl<T: Real> Plant<T> {
    /// Whether the acceleration and the effort of this entry of `v` are the means of the coming step.
    pub fn is_constrained(&self, coupling: &Coupling<T>, coordinate: usize) -> bool {
        coupling.is_constrained[self.mechanisms.of_coordinate[coordinate].node]
    }

    /// [`Plant::respond`] on one lane, with all that `scene` does. It works out the whole coming step.
    pub fn respond_in(
        &self,
        (scene, around): (&Scene, &SceneState),
        state: &PlantState<T>,
        (ws, coupling): (&mut PlantWorkspace<T>, &mut Coupling<T>),
    ) {
        self.demand(state, ws);
        self.step_in(scene, around, state, (ws, coupling));
        let count = coupling.is_constrained.iter().filter(|&&is| is).count();
        if count < coupling.is_constrained.len() {
            self.settle_demands(state, ws);
        }
        coupling.q.copy_from_slice(&state.q);
        coupling.v.copy_from_slice(&state.v);
        if count > 0 {
            self.take_means(state, ws, coupling);
        }
        coupling.loads.clone_from(&state.loads);
        for &(body, link) in &coupling.links {
            let mut wrench = coupling.scene.outcome.bodies[body].wrench;
            wrench += coupling.scene.outcome.bodies[body].tied;
            let load = Load { link, point: Vec3::zero(), wrench, in_world_axes: true };
            coupling.loads.extend((wrench.to_array() != Wrench::<f64>::zero().to_array()).then(|| Load::of(&load)));
        }
        self.find_efforts(state, ws);
    }

    fn take_means(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>, coupling: &mut Coupling<T>) {
        let half = T::of(0.5 * self.step);
        ws.trial_v.fill(T::zero());
        for coordinate in 0..self.tree.nv() {
            if self.is_constrained(coupling, coordinate) {
                let (start, end) = (state.v[coordinate], coupling.next.v[coordinate]);
                (ws.acceleration[coordinate], ws.tau[coordinate]) =
                    ((end - start) / T::of(self.step), coupling.tau[coordinate]);
                (ws.trial_v[coordinate], coupling.v[coordinate]) = (start, (start + end) * T::of(0.5));
            }
        }
        T::accelerated(
            #[inline(always)]
            || follow(&self.tree, &mut coupling.q, &ws.trial_v, half),
        );
        for (index, chain) in self.chains.iter().enumerate() {
            if self.is_constrained(coupling, self.axes[chain.axis].v) {
                ws.trials[index].guess = coupling.guesses[index];
            }
        }
    }

    /// Moves both states on by one step. Follows [`Plant::respond_in`].
    pub fn advance_in(
        &self,
        around: &mut SceneState,
        state: &mut PlantState<T>,
        (ws, coupling): (&mut PlantWorkspace<T>, &mut Coupling<T>),
    ) {
        std::mem::swap(around, &mut coupling.scene.next);
        let count = coupling.is_constrained.iter().filter(|&&is| is).count();
        if count < coupling.is_constrained.len() {
            self.advance(state, ws);
        } else {
            self.follow_up(state, ws);
        }
        if count == 0 {
            return;
        }
        for (entry, &mechanism) in self.mechanisms.of_position.iter().enumerate() {
            state.q[entry] = if coupling.is_constrained[mechanism] { coupling.next.q[entry] } else { state.q[entry] };
        }
        for coordinate in (0..self.tree.nv()).filter(|&own| self.is_constrained(coupling, own)) {
            (state.v[coordinate], state.dissipated[coordinate]) =
                (coupling.next.v[coordinate], coupling.next.dissipated[coordinate]);
        }
        for (index, chain) in self.chains.iter().enumerate().filter(|(_, chain)| chain.is_simulated) {
            if self.is_constrained(coupling, self.axes[chain.axis].v) {
                state.drives[index].copy_from(&coupling.next.drives[index]);
            }
        }
        state.flyers.launch(&self.tree, &mut ws.kernels, &state.q, &state.v);
    }
}
