//! A step of a plant and its scene together, in as many parts as the plant's drives need.

use robsim_base::{Mask, Real, Vec3};
use robsim_dynamics::{
    State, Twist, follow, inverse_dynamics, jacobian_columns, link_motion, link_pose, link_velocity, mass_entries,
    update_poses, update_velocities,
};

use super::Coupling;
use crate::drive::{Guess, Span};
use crate::plant::{Mover, Plant, PlantState, PlantWorkspace};
use crate::scene::{SLIGHT, Scene, SceneState};
use crate::solver::{Freedom, Grip, Problem};

/// How often contacts are sought again, when a blow has made something faster than was allowed for.
const MOST_SEARCHES: usize = 4;

#[inline(always)]
fn plain<T: Real>(Twist { linear, angular }: Twist<T>) -> Twist {
    Twist { linear: linear.lane(0), angular: angular.lane(0) }
}

impl<T: Real> Plant<T> {
    /// Leaves the next states in `coupling`. The demands in `ws` stay as they are.
    pub(super) fn step_in(
        &self,
        scene: &Scene,
        around: &SceneState,
        state: &PlantState<T>,
        (ws, coupling): (&mut PlantWorkspace<T>, &mut Coupling<T>),
    ) {
        coupling.is_constrained.fill(false);
        coupling.scene.begin(around);
        let is_near_stop = self.is_near_stop(state);
        if coupling.scene.is_bare && !is_near_stop {
            return coupling.scene.accelerations().clear();
        }
        self.go_to_middle(scene, (&state.q, &state.v), self.step, (ws, &mut coupling.scene, &coupling.links));
        let mut is_near = is_near_stop || coupling.scene.is_near_plant(scene);
        for search in 1..=MOST_SEARCHES {
            if is_near {
                break;
            }
            coupling.scene.pose_problem(scene, self.step, &|_, _, _, _| {});
            coupling.scene.outcome.has_converged = coupling.scene.solve(false);
            if search == MOST_SEARCHES || !coupling.scene.has_outrun(self.step) {
                coupling.scene.accelerations().clear();
                return coupling.scene.finish(scene, self.step, 1.0);
            }
            coupling.scene.detect(scene, self.step, true);
            is_near = coupling.scene.is_near_plant(scene);
        }

        let parts = self.implicit_parts.unwrap_or(1);
        if parts > 1 {
            coupling.scene.begin(around);
        }
        coupling.next.copy_from(state);
        coupling.scene.accelerations().resize(self.tree.nv(), 0.0);
        coupling.tau.fill(T::zero());
        coupling.is_held.fill(true);
        coupling.guesses.fill(Guess { link: T::zero(), rotor: T::zero(), gear_torque: T::zero() });
        ws.start_v.copy_from_slice(&state.v);
        ws.decided.iter_mut().zip(ws.demands.iter().zip(&ws.prescribed)).for_each(|(own, now)| *own = (*now.0, *now.1));
        for part in 0..parts {
            self.step_part(scene, [part, parts], ws, coupling);
        }
        for (axis, command) in self.axes.iter().zip(&state.commands) {
            if coupling.is_held[axis.v] && matches!(axis.mover, Mover::Ideal) && command.is_sound().any() {
                let end = self.landing(axis, command, &ws.decided[axis.v].0.course, (state.q[axis.q], state.v[axis.v]));
                (coupling.next.q[axis.q], coupling.next.v[axis.v]) = end;
            }
        }
        for (coordinate, &(demand, is_prescribed)) in ws.decided.iter().enumerate() {
            (ws.demands[coordinate], ws.prescribed[coordinate]) = (demand, is_prescribed);
        }
    }

    /// Takes all bodies to the middle of a part of length `h`, and finds what may touch there.
    fn go_to_middle(
        &self,
        scene: &Scene,
        (q, v): (&[T], &[T]),
        h: f64,
        (ws, around, links): (&mut PlantWorkspace<T>, &mut crate::SceneWorkspace, &[(usize, usize)]),
    ) {
        around.drift_to_middle(scene.gravity, h);
        ws.trial_q.copy_from_slice(q);
        T::accelerated(
            #[inline(always)]
            || follow(&self.tree, &mut ws.trial_q, v, T::of(0.5 * h)),
        );
        update_poses(&self.tree, &mut ws.kernels, &ws.trial_q);
        update_velocities(&self.tree, &mut ws.kernels, v);
        for &(body, link) in links {
            let own = &mut around.kinematics[body];
            (own.pose, own.velocity) =
                (link_pose(&self.tree, &ws.kernels, link).lane(0), plain(link_velocity(&self.tree, &ws.kernels, link)));
            around.ends[body] = own.velocity;
        }
        around.detect(scene, h, false);
    }

    fn step_part(
        &self,
        scene: &Scene,
        [part, parts]: [usize; 2],
        ws: &mut PlantWorkspace<T>,
        coupling: &mut Coupling<T>,
    ) {
        let (h, share) = (self.step / parts as f64, (parts as f64).recip());
        if parts > 1 {
            self.go_to_middle(
                scene,
                (&coupling.next.q, &coupling.next.v),
                h,
                (ws, &mut coupling.scene, &coupling.links),
            );
        }
        let (places, next) = (&self.mechanisms.of_coordinate, &mut coupling.next);
        mass_entries(
            &self.tree,
            &mut ws.kernels,
            &ws.trial_q,
            (&mut coupling.masses, |row, column| places[row].row + places[column].column),
        );
        for (index, chain) in self.chains.iter().enumerate().filter(|(_, chain)| chain.is_simulated) {
            ws.trials[index].feed = chain.feed(&mut next.drives[index], &next.commands[chain.axis].drive);
            ws.trials[index].guess = next.drives[index].guess;
        }
        let is_slight = coupling.scene.accelerations().iter().all(|own| own.abs() * h < SLIGHT);
        ws.a.iter_mut()
            .zip(&*coupling.scene.accelerations())
            .for_each(|(own, &last)| *own = T::of(if is_slight { 0.0 } else { last }));

        // A second pass has the velocities that the first has found, for the links' own dynamics and for the drives.
        let mut has_converged = true;
        for pass in 0..MOST_SEARCHES {
            self.pose_freedoms(scene, [(part + 1) as f64 * h, h], ws, coupling);
            let columns = |link: usize, origin: Vec3, sign: f64, problem: &mut Problem| {
                T::accelerated(
                    #[inline(always)]
                    || {
                        jacobian_columns(
                            (&self.tree, &ws.kernels),
                            link,
                            Vec3::of(origin),
                            #[inline(always)]
                            |coordinate, column| {
                                problem.add_column(
                                    places[coordinate].velocity,
                                    Twist {
                                        linear: column.linear.lane(0) * sign,
                                        angular: column.angular.lane(0) * sign,
                                    }
                                    .to_array(),
                                )
                            },
                        );
                    },
                );
            };
            coupling.scene.pose_problem(scene, h, &columns);
            self.add_stops(&coupling.next, &ws.trial_q, h, &mut coupling.scene.problem);
            has_converged = coupling.scene.solve(true);
            let is_near = T::accelerated(
                #[inline(always)]
                || self.take_answer(h, ws, coupling),
            );
            let is_settled = is_near && !self.has_nonlinear_drives;
            if pass + 1 < MOST_SEARCHES && coupling.scene.has_outrun(h) {
                coupling.scene.detect(scene, h, true);
            } else if is_settled || pass > 0 {
                break;
            }
        }

        coupling.scene.outcome.has_converged &= has_converged;
        for couple in coupling.scene.problem.couples.iter().filter(|own| own.force != [0.0; 6]) {
            let nodes = couple.nodes.into_iter().flatten().filter(|&node| node < coupling.scene.mechanisms);
            nodes.for_each(|node| coupling.is_constrained[node] = true);
        }
        for coordinate in 0..self.tree.nv() {
            coupling.tau[coordinate] += self.net_effort(coordinate, ws) * T::of(share);
            coupling.is_held[coordinate] &= ws.prescribed[coordinate].any();
            coupling.scene.accelerations()[coordinate] = ws.a[coordinate].lane(0);
        }
        for (mean, Guess { link, rotor, gear_torque }) in
            coupling.guesses.iter_mut().zip(ws.trials.iter().map(|own| own.guess))
        {
            let add = |sum: T, own: T| sum + own * T::of(share);
            *mean = Guess {
                link: add(mean.link, link),
                rotor: add(mean.rotor, rotor),
                gear_torque: add(mean.gear_torque, gear_torque),
            };
        }
        coupling.scene.finish(scene, h, share);
        T::accelerated(
            #[inline(always)]
            || self.commit(&mut coupling.next, ws, h),
        );
    }

    /// Gives the plant's nodes their masses, forces and demands, for the part that ends when `elapsed` of the step has.
    fn pose_freedoms(
        &self,
        scene: &Scene,
        [elapsed, h]: [f64; 2],
        ws: &mut PlantWorkspace<T>,
        coupling: &mut Coupling<T>,
    ) {
        let (state, around) = (&coupling.next, &mut coupling.scene);
        T::accelerated(
            #[inline(always)]
            || {
                for axis in self.axes.iter().filter(|axis| matches!(axis.mover, Mover::Ideal)) {
                    let (demand, is_prescribed) = ws.decided[axis.v];
                    let end = ws.start_v[axis.v] + demand.course.gain(elapsed, self.step);
                    (ws.demands[axis.v], ws.prescribed[axis.v]) = (demand, is_prescribed);
                    ws.demands[axis.v].course.start = (end - state.v[axis.v]) / T::of(h);
                }
                self.gather_demands(state, ws, Span { length: h, to_stop: h });
                for coordinate in 0..self.tree.nv() {
                    ws.trial_v[coordinate] = ws.a[coordinate].mul_add(T::of(0.5 * h), state.v[coordinate]);
                }
                ws.tau.fill(T::zero());
                let middle = State { q: &ws.trial_q, v: &ws.trial_v, loads: &state.loads };
                inverse_dynamics(&self.tree, &mut ws.kernels, middle, &ws.tau, &mut ws.bias);
                around.mark_near(scene);
                for &(body, link) in coupling.links.iter().filter(|own| around.is_near[own.0]) {
                    let ([felt, turning, _], own) =
                        (link_motion(&self.tree, &ws.kernels, link), &mut around.kinematics[body]);
                    let linear = own.pose.rotation * felt.lane(0) + self.tree.gravity().lane(0);
                    own.drift = Twist { linear, angular: own.pose.rotation * turning.lane(0) };
                }
                let (Problem { masses, tiles, freedoms, .. }, rate) = (&mut around.problem, h.recip());
                let masses = masses.as_flattened_mut().as_flattened_mut();
                masses.iter_mut().zip(&coupling.masses).for_each(|(own, mass)| *own = mass.lane(0) * rate);
                for (coordinate, place) in self.mechanisms.of_coordinate.iter().enumerate() {
                    // Damping that is too quick for the step acts on the last speed. On the mean, it would ring.
                    if self.damping_rates[coordinate].lane(0) * h > 1.0 {
                        let viscous = self.tree.friction(coordinate).viscous;
                        ws.armature[coordinate] += T::of(0.5 * h) * viscous[0].larger(viscous[1]);
                    }
                    masses[place.row + place.column] +=
                        (ws.armature[coordinate] - self.tree.armature()[coordinate]).lane(0) / h;
                    let (demand, start, own) =
                        (ws.demands[coordinate], state.v[coordinate].lane(0), &mut freedoms[place.freedom]);
                    let (end, wanted) = (start + h * ws.a[coordinate].lane(0), start + h * demand.course.start.lane(0));
                    let grip = match own.grip {
                        _ if (end - wanted).abs() < 1e-9 => Grip::Held,
                        Grip::Held if ws.prescribed[coordinate].any() => Grip::Held,
                        _ if end < wanted => Grip::AtMost,
                        _ => Grip::AtLeast,
                    };
                    *own = Freedom { wanted, least: demand.least.lane(0), most: demand.most.lane(0), grip, ..*own };
                    let (tile, axis) = (&mut tiles[place.velocity / 6], place.velocity % 6);
                    (tile.start[axis], tile.end[axis], tile.force[axis]) = (start, end, -ws.bias[coordinate].lane(0));
                }
            },
        );
    }

    /// Says whether the velocities are so near their guess that the links' own dynamics would be the same.
    #[inline(always)]
    fn take_answer(&self, h: f64, ws: &mut PlantWorkspace<T>, coupling: &mut Coupling<T>) -> bool {
        const NEAR: f64 = 1e-6;
        let (mut surprise, mut fastest, mut change) = (0.0_f64, 0.0_f64, 0.0_f64);
        for (coordinate, place) in self.mechanisms.of_coordinate.iter().enumerate() {
            let (own, tile) =
                (coupling.scene.problem.freedoms[place.freedom], &coupling.scene.problem.tiles[place.velocity / 6]);
            let axis = place.velocity % 6;
            let [start, end, effort] = [tile.start[axis], tile.end[axis], tile.effort[axis]];
            surprise = surprise.max((end - start - h * ws.a[coordinate].lane(0)).abs());
            (fastest, change) = (fastest.max(end.abs()), change.max((end - start).abs()));
            let effort = if own.grip == Grip::Held { effort } else { own.bound() };
            (ws.a[coordinate], ws.tau[coordinate]) = (T::of((end - start) / h), T::of(effort));
            (ws.trial_v[coordinate], ws.prescribed[coordinate]) = (T::of(end), T::everywhere(own.grip == Grip::Held));
        }
        self.update_guesses(ws);
        // A lesser change is within the margin that the search for contacts has anyway.
        if change * h > 2e-5 {
            update_velocities(&self.tree, &mut ws.kernels, &ws.trial_v);
            for &(body, link) in &coupling.links {
                coupling.scene.ends[body] = plain(link_velocity(&self.tree, &ws.kernels, link));
            }
        }
        surprise * fastest * h < NEAR
    }
}
