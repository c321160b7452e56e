//! The scene around the plant, as signals.

use std::sync::Arc;

use robsim_base::{Pose, Real, Vec3};
use robsim_collision::Ruler;
use robsim_dynamics::{Load, Totals, Twist, Workspace, Wrench, link_pose, update_poses};
use robsim_physics::{BoltState, Contact, Coupling, Loose, Plant, PlantState, Scene, SceneState, Seat};

use super::{PlantBlock, write_body};
use crate::Scenario;
use crate::contact::holds::Hold;
use crate::contact::scene;

/// A linear model has none.
#[derive(Clone)]
pub(super) struct Surroundings<T: Real> {
    pub scene: Arc<Scene>,
    pub state: SceneState,
    pub coupling: Coupling<T>,
    /// One for each job.
    pub holds: Vec<Option<Hold>>,
    /// Of each object now.
    pub motions: Vec<(Pose, Twist)>,
    pub unsolved: u64,
    ruler: Ruler,
}

impl<T: Real> Surroundings<T> {
    pub fn new(Scenario { world, .. }: &Scenario, plant: &Plant<T>, state: &PlantState<T>) -> Self {
        let (scene, objects) = (Arc::new(scene(world, &[])), || world.objects.iter());
        let loose = objects().map(|own| Loose::new(&own.mass, &own.start, own.velocity)).collect();
        Self {
            state: SceneState::new(loose, vec![BoltState::default(); scene.bolts.len()]),
            coupling: Coupling::new(plant, state, &scene),
            holds: vec![None; world.touching.jobs.len()],
            motions: objects().map(|own| (own.start, own.velocity)).collect(),
            unsolved: 0,
            ruler: Ruler::default(),
            scene,
        }
    }
}

#[inline(always)]
fn write<T: Real, const N: usize>(signal: robsim_sim::Signal, row: &mut [T], values: [f64; N]) {
    row[signal.start..][..N].iter_mut().zip(&values).for_each(|(own, &value)| *own = T::of(value));
}

impl<T: Real> PlantBlock<T> {
    /// Of a link or an object. Follows the kinematics.
    pub(super) fn body_motion(&self, body: usize) -> (Pose, Twist) {
        let world = &self.scenario.world;
        match (world.link_of_body(body), world.object_of_body(body).zip(self.around.as_ref())) {
            (Some(link), _) => plain(self.motion_of(link)),
            (_, Some((object, around))) => around.motions[object],
            _ => (Pose::identity(), Twist::zero()),
        }
    }

    /// Brings the objects' motions up to date, and adds the loose ones to `totals`. Follows the kinematics.
    pub(super) fn follow_objects(&mut self, totals: &mut Totals<T>) {
        let Some(mut around) = self.around.take() else { return };
        let (world, zero) = (&self.scenario.world, Vec3::zero());
        let mut loose = Totals {
            mass: 0.0,
            mass_moment: zero,
            momentum: Wrench::zero(),
            kinetic_energy: 0.0,
            potential_energy: 0.0,
        };
        f64::accelerated(
            #[inline(always)]
            || {
                for (index, object) in world.objects.iter().enumerate() {
                    match around.scene.bodies[index + 1].seat {
                        Seat::Link(link) => around.motions[index] = plain(self.motion_of(link)),
                        Seat::Loose(_) => {
                            around.motions[index] = around.state.loose[index].motion(&object.mass);
                            around.state.loose[index].add_to(
                                (object.mass.mass, around.motions[index].1.angular),
                                world.gravity,
                                &mut loose,
                            );
                        }
                        Seat::Fixed(_) => {}
                    }
                }
            },
        );
        totals.mass += T::of(loose.mass);
        totals.mass_moment += Vec3::of(loose.mass_moment);
        totals.momentum += Wrench { force: Vec3::of(loose.momentum.force), torque: Vec3::of(loose.momentum.torque) };
        totals.kinetic_energy += T::of(loose.kinetic_energy);
        totals.potential_energy += T::of(loose.potential_energy);
        self.around = Some(around);
    }

    pub(super) fn publish_surroundings(&mut self, row: &mut [T]) {
        let (world, wiring, mut carried) =
            (&self.scenario.world, &self.scenario.wiring, self.scenario.world.links.len()..);
        T::accelerated(
            #[inline(always)]
            || {
                for (index, (place, signals)) in self.places.iter().zip(&wiring.objects).enumerate() {
                    let (pose, Twist { linear, angular }) =
                        self.around.as_ref().map_or((place.pose, Twist::zero()), |own| own.motions[index]);
                    let motion = match place.holder.and_then(|_| carried.next()) {
                        Some(link) => self.motion_of(link),
                        None => (Pose::of(&pose), Twist { linear: Vec3::of(linear), angular: Vec3::of(angular) }),
                    };
                    if let Some(signals) = signals {
                        write_body(signals, motion, row);
                    }
                }
            },
        );
        let Some(mut ruler) = self.around.as_mut().map(|own| std::mem::take(&mut own.ruler)) else { return };
        let pose = |body| self.body_motion(body).0;
        for (pair, signals) in world.touching.pairs.iter().zip(&wiring.contact.pairs) {
            write(signals[0], row, [world.distance(&pair.sides, pose, &mut ruler)]);
        }
        for ((_, tie), signals) in world.touching.closures.iter().zip(&wiring.contact.closures) {
            write(signals[1], row, [tie.error(tie.bodies.map(pose))[0].norm()]);
        }
        let Some(around) = &mut self.around else { return };
        for ((bolt, own), signals) in around.scene.bolts.iter().zip(&around.state.bolts).zip(&wiring.contact.bolts) {
            let values =
                [own.angle, own.angle * bolt.pitch / std::f64::consts::TAU, bolt.tension(own.angle), own.torque];
            signals.iter().zip(values).for_each(|(signal, value)| write(*signal, row, [value]));
        }
        around.ruler = ruler;
    }

    /// Those on carried objects become the plant's last loads.
    pub(super) fn read_pushes(&mut self, row: &[T]) {
        let (world, Some(around)) = (&self.scenario.world, &mut self.around) else { return };
        self.state.loads.truncate(self.own_loads);
        around.state.loads.clear();
        for (push, signals) in world.pushes.iter().zip(&self.scenario.wiring.forces[world.forces.len()..]) {
            let [force, torque] = signals.map(|signal| Vec3::from_slice(&row[signal.range()]).lane(0));
            let load = Load { wrench: Wrench { force, torque }, ..push.load };
            match around.scene.bodies[load.link + 1].seat {
                Seat::Link(link) => self.state.loads.push(Load::of(&Load { link, ..load })),
                _ => around.state.loads.push(load),
            }
        }
    }

    pub(super) fn write_contacts(&self, row: &mut [T]) {
        let (signals, Some(around)) = (&self.scenario.wiring.contact, &self.around) else { return };
        let outcome = &around.coupling.scene.outcome;
        for signals in &signals.bodies {
            let own = &outcome.bodies[signals.body];
            write(signals.wrench, row, own.wrench.to_array());
            write(signals.point, row, (own.moment * own.pressure.max(1e-300).recip()).to_array());
            write(signals.depth, row, [own.depth]);
            write(signals.other, row, [if own.pressure > 0.0 { own.hardest.1 as f64 } else { -1.0 }]);
        }
        signals.closures.iter().zip(&outcome.ties).for_each(|(signals, own)| write(signals[0], row, own.to_array()));
        for (pair, signals) in self.scenario.world.touching.pairs.iter().zip(&signals.pairs) {
            let (mut force, mut pressure) = (Vec3::zero(), 0.0);
            for own in &outcome.contacts {
                let is_on = |first: usize| {
                    pair.sides[0].contains(&own.bodies[first]) && pair.sides[1].contains(&own.bodies[1 - first])
                };
                if is_on(0) || is_on(1) {
                    (force, pressure) =
                        (force + if is_on(1) { own.force } else { -own.force }, pressure + own.force.dot(own.normal));
                }
            }
            write(signals[1], row, force.to_array());
            write(signals[2], row, [pressure]);
        }
        signals
            .unsolved
            .into_iter()
            .for_each(|own| write(own, row, [(around.unsolved + u64::from(!outcome.has_converged)) as f64]));
    }
}

#[inline(always)]
fn plain<T: Real>((pose, Twist { linear, angular }): (Pose<T>, Twist<T>)) -> (Pose, Twist) {
    (pose.lane(0), Twist { linear: linear.lane(0), angular: angular.lane(0) })
}

impl PlantBlock<f64> {
    pub fn body_poses(&self) -> Vec<Pose> {
        let (world, mut ws) = (&self.scenario.world, Workspace::new(&self.plant.tree));
        update_poses(&self.plant.tree, &mut ws, &self.state.q);
        let mut all = world.body_poses((0..world.links.len()).map(|link| link_pose(&self.plant.tree, &ws, link)));
        all[1..].iter_mut().zip(self.around.iter().flat_map(|own| &own.motions)).for_each(|(pose, own)| *pose = own.0);
        all
    }

    /// Where a step has parts, those of the last.
    pub fn contacts(&self) -> Vec<Contact> {
        self.around.iter().flat_map(|own| own.coupling.scene.outcome.last_contacts()).collect()
    }
}
