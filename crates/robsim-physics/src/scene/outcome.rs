//! What contacts and ties have done during a step. Forces are its means, in world axes.

use robsim_base::Vec3;
use robsim_dynamics::Wrench;

use super::stepping::Cause;
use super::{Scene, SceneWorkspace, Seat, USUAL_RELAXATION};
use crate::solver::{add_rows, dot};

/// One point that bore a load, in one part of the step.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub bodies: [usize; 2],
    pub point: Vec3,
    /// From the first to the second, on which the force acts.
    pub normal: Vec3,
    pub force: Vec3,
    pub depth: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct BodyContact {
    /// About its origin: of its contacts, and of its ties and wrenches.
    pub wrench: Wrench,
    pub tied: Wrench,
    /// The sum of the normal forces, and of each times its point.
    pub pressure: f64,
    pub moment: Vec3,
    pub depth: f64,
    /// The greatest normal force of any one other body's solid, and that body.
    pub hardest: (f64, usize),
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub contacts: Vec<Contact>,
    pub bodies: Vec<BodyContact>,
    /// On the second body, about the tie's origin.
    pub ties: Vec<Wrench>,
    /// What contacts and ties have done to the bodies, what wrenches' spindles have put in, and what outside forces
    /// have done to the loose bodies.
    pub work: f64,
    pub wrench_work: f64,
    pub outside_work: f64,
    /// About the world's origin: of all that does not move, and of outside forces on the loose bodies.
    pub impulse: Wrench,
    /// In the springs of contacts and ties, at its end.
    pub stored: f64,
    pub has_converged: bool,
    /// Where the last part starts in `contacts`, and its share of the step.
    last_part: (usize, f64),
}

impl BodyContact {
    #[inline(always)]
    fn none() -> Self {
        Self {
            wrench: Wrench::zero(),
            tied: Wrench::zero(),
            pressure: 0.0,
            moment: Vec3::zero(),
            depth: 0.0,
            hardest: (0.0, 0),
        }
    }
}

impl Outcome {
    pub(super) fn new(scene: &Scene) -> Self {
        Self {
            contacts: Vec::new(),
            bodies: vec![BodyContact::none(); scene.bodies.len()],
            ties: vec![Wrench::zero(); scene.ties.len()],
            work: 0.0,
            wrench_work: 0.0,
            outside_work: 0.0,
            impulse: Wrench::zero(),
            stored: 0.0,
            has_converged: true,
            last_part: (0, 1.0),
        }
    }

    /// With their whole forces.
    pub fn last_contacts(&self) -> impl Iterator<Item = Contact> {
        self.contacts[self.last_part.0..]
            .iter()
            .map(|own| Contact { force: own.force * self.last_part.1.recip(), ..*own })
    }

    pub(super) fn clear(&mut self) {
        self.contacts.clear();
        self.bodies.fill(BodyContact::none());
        self.ties.fill(Wrench::zero());
        (self.work, self.wrench_work, self.outside_work) = (0.0, 0.0, 0.0);
        (self.impulse, self.has_converged) = (Wrench::zero(), true);
    }
}

impl SceneWorkspace {
    /// Adds a part of length `h`, which is `share` of the step.
    #[inline(always)]
    pub(super) fn account(&mut self, scene: &Scene, h: f64, share: f64) {
        let (problem, outcome) = (&self.problem, &mut self.outcome);
        outcome.stored = 0.0;
        outcome.last_part = (outcome.contacts.len(), share);
        for (index, couple) in problem.couples.iter().enumerate().filter(|(_, own)| own.force != [0.0; 6]) {
            let mut twice = [0.0; 6];
            for (tile, block) in &problem.columns[couple.columns.clone()] {
                add_rows(
                    &mut twice,
                    block,
                    &std::array::from_fn(|axis| problem.tiles[*tile].start[axis] + problem.tiles[*tile].end[axis]),
                );
            }
            outcome.work += 0.5 * h * dot(&twice, &couple.force);
            // The stops come last, and are between no bodies.
            let Some(pairing) = self.pairings.get(index) else { continue };
            let (force, torque) =
                (Vec3::from_slice(&couple.force) * share, Vec3::from_slice(&couple.force[3..]) * share);
            let (mut pressure, mut moment, mut deepest) = (0.0, Vec3::zero(), 0.0_f64);
            for (own, depth) in
                problem.points[couple.points.clone()].iter().zip(&self.found.depths[couple.points.clone()])
            {
                if own.outcome.pressure > 0.0 {
                    let (point, depth) = (
                        pairing.origin + own.arm,
                        (depth - h * own.velocity(&couple.velocity).dot(own.normal)).max(0.0),
                    );
                    let force = own.force(&own.outcome) * share;
                    outcome.contacts.push(Contact { bodies: pairing.bodies, point, normal: own.normal, force, depth });
                    (pressure, moment) =
                        (pressure + own.outcome.pressure * share, point.mul_add(own.outcome.pressure * share, moment));
                    deepest = deepest.max(depth);
                }
            }
            for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
                let (body, other) = (pairing.bodies[side], pairing.bodies[1 - side]);
                let about = |point: Vec3| Wrench {
                    force: force * sign,
                    torque: (pairing.origin - point).cross_add(force, torque) * sign,
                };
                let (own, wrench) = (&mut outcome.bodies[body], about(self.kinematics[body].pose.position));
                *(if let Cause::Contact = pairing.cause { &mut own.wrench } else { &mut own.tied }) += wrench;
                (own.pressure, own.moment, own.depth) =
                    (own.pressure + pressure, own.moment + moment, own.depth.max(deepest));
                own.hardest = if pressure > own.hardest.0 { (pressure, other) } else { own.hardest };
                if let Seat::Fixed(_) = scene.bodies[other].seat {
                    let Wrench { force, torque } = about(Vec3::zero());
                    outcome.impulse += Wrench { force: force * (h / share), torque: torque * (h / share) };
                }
            }
            if let Cause::Tie(index) = pairing.cause {
                outcome.ties[index] += Wrench { force, torque };
                let springs = problem.rows[couple.rows.clone()].iter();
                outcome.stored += springs
                    .map(|own| 0.5 * own.at(&couple.velocity).0.powi(2) * h.max(USUAL_RELAXATION) / own.slope)
                    .sum::<f64>();
            }
        }
    }
}
