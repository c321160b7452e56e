//! One step of a scene: from where its bodies are to a problem for the solver, and from the answer to the next state.

use robsim_base::{Pose, Real, Vec3};
use robsim_collision::{Detector, Motion};
use robsim_dynamics::{Twist, Wrench};

use super::contacts::Found;
use super::{Outcome, Rigid, Scene, SceneState, Seat};
use crate::solver::{Block, Problem, Six, Solver, dot};

/// A change of velocity in one step.
pub(crate) const SLIGHT: f64 = 1e-6;
/// The share by which a steady acceleration changes in one step, at most.
const STEADY: f64 = 0.2;

/// Of a body in the middle of a step, at its origin and in world axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kinematics {
    pub pose: Pose,
    pub velocity: Twist,
    /// The acceleration that it has if no velocity of the solver's changes.
    pub drift: Twist,
    /// The solver's, if any moves it.
    pub node: Option<usize>,
}

/// What a couple of the problem stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pairing {
    pub bodies: [usize; 2],
    pub origin: Vec3,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    Contact,
    Tie(usize),
    Bolt(usize),
}

/// Adds the columns of a link for the velocity at a point, times a sign.
pub(crate) type Columns<'a> = &'a dyn Fn(usize, Vec3, f64, &mut Problem);

/// Scratch, which also carries a step's outcome, and the state after it.
#[derive(Clone)]
pub struct SceneWorkspace {
    pub outcome: Outcome,
    pub(crate) next: SceneState,
    pub(crate) kinematics: Vec<Kinematics>,
    pub(crate) problem: Problem,
    /// How many of the problem's nodes are the plant's. Those of the loose bodies follow.
    pub(crate) mechanisms: usize,
    /// Whether nothing in the scene can move or act, so that only the joints' stops are left.
    pub(crate) is_bare: bool,
    solver: Solver,
    detector: Detector,
    motions: Vec<Motion>,
    /// For each body: how far its solids reach from its origin, and its velocity as the solver has found it.
    extents: Vec<f64>,
    pub(crate) ends: Vec<Twist>,
    /// As [`SceneWorkspace::mark_near`] has left it.
    pub(crate) is_near: Vec<bool>,
    rigids: Vec<Rigid>,
    /// The bodies that are loose, each with its entry.
    loose: Vec<(usize, usize)>,
    pub(super) found: Found,
    pub(super) pairings: Vec<Pairing>,
}

impl Kinematics {
    #[inline(always)]
    pub(super) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity.angular.cross_add(point - self.pose.position, self.velocity.linear)
    }

    /// How the velocity at a point changes while that moves at `pace`, if no velocity of the solver's does.
    #[inline(always)]
    fn drift_at(&self, point: Vec3, pace: Vec3) -> Vec3 {
        let turning = self.velocity.angular.cross_add(pace - self.velocity.linear, self.drift.linear);
        self.drift.angular.cross_add(point - self.pose.position, turning)
    }
}

#[inline(always)]
pub(super) fn six(linear: Vec3, angular: Vec3) -> Six {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

impl SceneWorkspace {
    /// `sizes` are those of the plant's mechanisms.
    pub(crate) fn new(scene: &Scene, sizes: impl Iterator<Item = usize> + Clone) -> Self {
        let (mechanisms, mut problem) = (sizes.clone().count(), Problem::default());
        let seats = || scene.bodies.iter().map(|own| own.seat);
        let loose: Vec<_> = seats()
            .enumerate()
            .filter_map(|(body, seat)| if let Seat::Loose(own) = seat { Some((body, own)) } else { None })
            .collect();
        sizes.for_each(|size| problem.add_node(size, true));
        loose.iter().for_each(|_| problem.add_node(6, false));
        let pose = |seat| if let Seat::Fixed(pose) = seat { pose } else { Pose::identity() };
        let still = |seat| Kinematics { pose: pose(seat), velocity: Twist::zero(), drift: Twist::zero(), node: None };
        let (mut kinematics, mut extents): (Vec<_>, _) =
            (seats().map(still).collect(), vec![0.0_f64; scene.bodies.len()]);
        loose.iter().zip(mechanisms..).for_each(|(own, node)| kinematics[own.0].node = Some(node));
        scene.colliders.iter().for_each(|own| extents[own.body] = extents[own.body].max(own.reach()));
        Self {
            outcome: Outcome::new(scene),
            next: SceneState::default(),
            motions: seats()
                .map(|seat| Motion { pose: pose(seat), shift: Vec3::zero(), turn: Vec3::zero(), reach: 0.0 })
                .collect(),
            ends: vec![Twist::zero(); scene.bodies.len()],
            is_near: vec![false; scene.bodies.len()],
            is_bare: scene.is_bare(),
            solver: Solver::default(),
            detector: Detector::new(&scene.colliders),
            rigids: scene.masses.iter().map(Rigid::new).collect(),
            found: Found::default(),
            pairings: Vec::new(),
            kinematics,
            problem,
            mechanisms,
            extents,
            loose,
        }
    }

    /// Starts a step from `state`.
    pub(crate) fn begin(&mut self, state: &SceneState) {
        self.next.loose.clone_from(&state.loose);
        self.next.loads.clone_from(&state.loads);
        self.next.bolts.clone_from(&state.bolts);
        self.next.drivers.clone_from(&state.drivers);
        self.next.accelerations.clone_from(&state.accelerations);
        self.next.memory.copy_from(&state.memory);
        self.outcome.clear();
    }

    /// Takes the loose bodies to the middle of a part of length `h`, and gives their nodes their masses and forces.
    pub(crate) fn drift_to_middle(&mut self, gravity: Vec3, h: f64) {
        f64::accelerated(
            #[inline(always)]
            || {
                for (&(body, index), node) in self.loose.iter().zip(&self.problem.nodes[self.mechanisms..]) {
                    let (own, rigid) = (&mut self.next.loose[index], &self.rigids[index]);
                    own.drift(rigid, 0.5 * h);
                    let rotation = own.attitude.to_matrix();
                    let (arm, angular) = (rotation * rigid.mass.center, rigid.rate(&rotation, own.spin));
                    let (pose, turning) =
                        (Pose { rotation, position: own.center - arm }, rigid.rate(&rotation, own.spin.cross(angular)));
                    let linear = arm.cross_add(angular, own.velocity);
                    let drift = Twist {
                        linear: arm.cross_add(turning, angular.cross(linear - own.velocity)),
                        angular: turning,
                    };
                    self.kinematics[body] =
                        Kinematics { pose, velocity: Twist { linear, angular }, drift, ..self.kinematics[body] };
                    let mut outside = Wrench { force: gravity * rigid.mass.mass, torque: Vec3::zero() };
                    for load in self.next.loads.iter().filter(|load| load.link == index) {
                        let Wrench { force, torque } =
                            if load.in_world_axes { load.wrench } else { load.wrench.rotated(&rotation) };
                        outside += Wrench { force, torque: (pose * load.point - own.center).cross_add(force, torque) };
                    }
                    let (start, tile) = (six(own.velocity, angular), &mut self.problem.tiles[node.tiles.start]);
                    let gained = six(own.acceleration[0], own.acceleration[1]);
                    (tile.start, tile.force) = (start, outside.to_array());
                    let lasting = if own.is_steady { h } else { 0.0 };
                    tile.end = std::array::from_fn(|axis| gained[axis].mul_add(lasting, start[axis]));
                    // Rest is the best guess for what has all but come to it.
                    if dot(&tile.end, &tile.end) < 1e-4 * SLIGHT * SLIGHT {
                        tile.end = [0.0; 6];
                    }
                    let (masses, inertia) =
                        (&mut self.problem.masses[node.mass], rigid.mass.inertia.rotated(&rotation).scaled(h.recip()));
                    for axis in 0..3 {
                        masses[axis][axis] = rigid.mass.mass / h;
                        inertia.to_matrix().row(axis).write_to(&mut masses[3 + axis][3..]);
                    }
                }
            },
        );
    }

    /// Finds what may touch in the next `time`. `is_again` has it allow for the velocities in `ends` too.
    pub(crate) fn detect(&mut self, scene: &Scene, time: f64, is_again: bool) {
        let falling = 2.0 * scene.gravity.norm() * time * time;
        for (body, own) in self.kinematics.iter().enumerate() {
            let (motion, velocity) = (&mut self.motions[body], if is_again { self.ends[body] } else { own.velocity });
            let reach =
                if own.node.is_some() { 1.5 * time * top_speed(velocity, self.extents[body]) + falling } else { 0.0 };
            let reach = if is_again { reach.max(motion.reach) } else { reach };
            *motion = Motion { pose: own.pose, shift: velocity.linear * time, turn: velocity.angular * time, reach };
        }
        self.found.clear();
        let found = &mut self.found;
        self.detector.find(
            (&scene.colliders, &self.motions),
            |a, b| scene.may_touch(a, b),
            |pair, middle, touches| found.add(pair, middle, touches),
        );
    }

    /// Whether anything that has been found, or any tie or wrench, could act on the plant.
    pub(crate) fn is_near_plant(&self, scene: &Scene) -> bool {
        near(scene, &self.found, &self.next)
            .any(|body| self.kinematics[body].node.is_some_and(|node| node < self.mechanisms))
    }

    pub(crate) fn mark_near(&mut self, scene: &Scene) {
        self.is_near.fill(false);
        near(scene, &self.found, &self.next).for_each(|body| self.is_near[body] = true);
    }

    /// Puts all contacts, ties and wrenches into the problem.
    pub(crate) fn pose_problem(&mut self, scene: &Scene, h: f64, links: Columns) {
        self.problem.clear();
        self.pairings.clear();
        f64::accelerated(
            #[inline(always)]
            || self.add_contacts(scene, h, links),
        );
        self.add_ties(scene, h, links);
        self.add_wrenches(scene, h, links);
    }

    /// The velocity between two bodies at the end of the step that is not the solver's, where `origin` moves at `pace`.
    #[inline(always)]
    pub(super) fn bias(&self, bodies: [usize; 2], (origin, pace): (Vec3, Vec3), h: f64) -> [Vec3; 2] {
        let (a, b) = (&self.kinematics[bodies[0]], &self.kinematics[bodies[1]]);
        [
            (b.drift_at(origin, pace) - a.drift_at(origin, pace)) * (0.5 * h),
            (b.drift.angular - a.drift.angular) * (0.5 * h),
        ]
    }

    /// Makes a couple of the points and rows that have just been added.
    #[inline(always)]
    pub(super) fn close_couple(&mut self, scene: &Scene, pairing: Pairing, bias: [Vec3; 2], links: Columns) {
        for (body, sign) in [(pairing.bodies[0], -1.0), (pairing.bodies[1], 1.0)] {
            match (scene.bodies[body].seat, self.kinematics[body].node) {
                (Seat::Link(link), _) => links(link, pairing.origin, sign, &mut self.problem),
                (Seat::Loose(index), Some(node)) => {
                    let Vec3 { x, y, z } = (pairing.origin - self.next.loose[index].center) * sign;
                    let block: Block = [
                        [sign, 0.0, 0.0, 0.0, 0.0, 0.0],
                        [0.0, sign, 0.0, 0.0, 0.0, 0.0],
                        [0.0, 0.0, sign, 0.0, 0.0, 0.0],
                        [0.0, -z, y, sign, 0.0, 0.0],
                        [z, 0.0, -x, 0.0, sign, 0.0],
                        [-y, x, 0.0, 0.0, 0.0, sign],
                    ];
                    self.problem.columns.push((self.problem.nodes[node].tiles.start, block));
                }
                _ => {}
            }
        }
        self.problem.close_couple(pairing.bodies.map(|own| self.kinematics[own].node), six(bias[0], bias[1]));
        self.pairings.push(pairing);
    }

    /// Without `with_plant`, its mechanisms are passed over. It says whether the solver has converged.
    pub(crate) fn solve(&mut self, with_plant: bool) -> bool {
        let has_converged = self.solver.solve(&mut self.problem, if with_plant { 0 } else { self.mechanisms });
        for (&(body, index), node) in self.loose.iter().zip(&self.problem.nodes[self.mechanisms..]) {
            let [linear, angular] = halves(&self.problem.tiles[node.tiles.start].end);
            let arm = self.next.loose[index].center - self.kinematics[body].pose.position;
            self.ends[body] = Twist { linear: linear + plain_cross(arm, angular), angular };
        }
        has_converged
    }

    /// Whether any body is now faster than the search for contacts allowed for.
    pub(crate) fn has_outrun(&self, h: f64) -> bool {
        const SLACK: f64 = 4e-5;
        let mut all = self.ends.iter().zip(&self.extents).zip(&self.motions);
        all.any(|((&velocity, &extent), motion)| extent > 0.0 && h * top_speed(velocity, extent) > motion.reach + SLACK)
    }

    /// Ends a part of length `h`, which is `share` of the step.
    pub(crate) fn finish(&mut self, scene: &Scene, h: f64, share: f64) {
        f64::accelerated(
            #[inline(always)]
            || {
                self.account(scene, h, share);
                self.remember_contacts(h);
                for (&(_, index), node) in self.loose.iter().zip(&self.problem.nodes[self.mechanisms..]) {
                    let (own, rigid, tile) =
                        (&mut self.next.loose[index], &self.rigids[index], &self.problem.tiles[node.tiles.start]);
                    let ([start, end], [force, torque]) =
                        ([halves(&tile.start), halves(&tile.end)], halves(&tile.force));
                    let (gained, turned, rotation) = (end[0] - start[0], end[1] - start[1], own.attitude.to_matrix());
                    let mean = [(start[0] + end[0]) * 0.5, (start[1] + end[1]) * 0.5];
                    let pushed = force - scene.gravity * rigid.mass.mass;
                    self.outcome.outside_work += h * (pushed.dot(mean[0]) + torque.dot(mean[1]));
                    self.outcome.impulse +=
                        Wrench { force: pushed * h, torque: own.center.cross_add(pushed, torque) * h };
                    own.velocity += gained;
                    own.spin += rotation * (rigid.mass.inertia * rotation.transpose_mul(turned));
                    if tile.end == [0.0; 6] {
                        (own.velocity, own.spin) = (Vec3::zero(), Vec3::zero());
                    }
                    // To carry on what is left to the solver's tolerance would keep a body at rest from ever settling.
                    let is_slight = gained.dot(gained) + turned.dot(turned) < SLIGHT * SLIGHT;
                    let surprise = own.acceleration[0].mul_add(-h, gained);
                    own.is_steady = surprise.dot(surprise) <= STEADY * STEADY * gained.dot(gained);
                    own.acceleration =
                        if is_slight { [Vec3::zero(); 2] } else { [gained * h.recip(), turned * h.recip()] };
                    own.drift(rigid, 0.5 * h);
                }
            },
        );
        self.turn_bolts(scene, h);
    }

    /// A loose body that the coming step makes faster than `limit`.
    pub fn runaway(&self, limit: f64) -> Option<usize> {
        self.loose.iter().find(|own| !(top_speed(self.ends[own.0], 1.0) < limit)).map(|own| own.1)
    }

    /// For each entry of the plant's `v`.
    pub(crate) fn accelerations(&mut self) -> &mut Vec<f64> {
        &mut self.next.accelerations
    }
}

#[inline(always)]
fn halves(six: &Six) -> [Vec3; 2] {
    [Vec3::from_slice(six), Vec3::from_slice(&six[3..])]
}

/// The bodies that a contact, a tie or a wrench could act on.
fn near(scene: &Scene, found: &Found, state: &SceneState) -> impl Iterator<Item = usize> {
    let touching = found.pairs().map(|[a, b]| [scene.colliders[a].body, scene.colliders[b].body]);
    let turning =
        state.drivers.iter().zip(&scene.bolts).filter_map(|(own, bolt)| Some([own.as_ref()?.body, bolt.body]));
    touching.chain(scene.ties.iter().map(|own| own.bodies)).chain(turning).flatten()
}

/// With no fused operation, so it is quick anywhere.
fn plain_cross(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
}

/// Of any point within `extent` of the origin.
fn top_speed(Twist { linear, angular }: Twist, extent: f64) -> f64 {
    let size = |own: Vec3| (own.x * own.x + own.y * own.y + own.z * own.z).sqrt();
    size(linear) + size(angular) * extent
}
