//! What a path asks of each joint, at stations along it, for any rate ṡ and acceleration s̈ of its parameter.

use robsim_base::Vec3;
use robsim_dynamics::{Drives, JointFriction, State, Tree, Workspace, inverse_dynamics, totals, update_poses};

use super::law::{TimeLaw, after};
use super::{Pacing, Rig};
use crate::{Path, Setpoint};

/// A joint's rate is `slope` ṡ, its acceleration `slope` s̈ + `bend` ṡ², and its effort without friction
/// `inertia` s̈ + `sway` ṡ² + `weight`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Terms {
    pub slope: f64,
    pub bend: f64,
    pub inertia: f64,
    pub sway: f64,
    pub weight: f64,
}

/// What is not stated is infinite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub speed: f64,
    pub acceleration: f64,
    pub jerk: f64,
    pub effort: f64,
    pub friction: JointFriction<f64>,
}

pub(super) struct Course {
    /// The ends of its intervals. Each has a station at either end, and one in its middle.
    pub marks: Vec<f64>,
    pub stations: Vec<f64>,
    /// Of each axis of the rig, then of each tool's speed, and then of the torques on each free base.
    pub bounds: Vec<Bounds>,
    /// Station by station.
    terms: Vec<Terms>,
}

impl Terms {
    fn mixed(&self, other: &Self, share: f64) -> Self {
        let mix = |part: fn(&Self) -> f64| part(self) + share * (part(other) - part(self));
        let (slope, bend) = (mix(|own| own.slope), mix(|own| own.bend));
        Self { slope, bend, inertia: mix(|own| own.inertia), sway: mix(|own| own.sway), weight: mix(|own| own.weight) }
    }
}

impl Bounds {
    const NONE: Self = Self {
        speed: f64::INFINITY,
        acceleration: f64::INFINITY,
        jerk: f64::INFINITY,
        effort: f64::INFINITY,
        friction: JointFriction { viscous: [0.0; 2], coulomb: [0.0; 2] },
    };
}

fn marks(path: &Path) -> Vec<f64> {
    const INTERVALS: usize = 1000;
    // A short piece is a sharp one.
    let least = (4 * INTERVALS / path.knot_count()).clamp(1, 24);
    let within = |&[from, to]: &[f64; 2]| {
        let count = (((to - from) * INTERVALS as f64).round() as usize).max(least);
        (0..count).map(move |own| from + (to - from) * own as f64 / count as f64)
    };
    path.knots().array_windows().flat_map(within).chain([1.0]).collect()
}

impl Course {
    pub fn new(rig: &Rig, path: &Path, pacing: &Pacing) -> Self {
        let marks = marks(path);
        let stations: Vec<f64> = marks.array_windows().flat_map(|&[a, b]| [a, 0.5 * (a + b)]).chain([1.0]).collect();
        let tree = Tree::new(&rig.links, rig.gravity, Drives::Counted);
        let (mut ws, mut q, zeros) = (Workspace::new(&tree), rig.q.clone(), vec![0.0; tree.nv()]);
        let (mut slopes, mut bends, mut efforts) = (zeros.clone(), zeros.clone(), [(); 3].map(|()| zeros.clone()));
        let (mut tools, mut terms) = (if pacing.speed.is_some() { rig.effectors() } else { Vec::new() }, Vec::new());
        for &station in &stations {
            let points: Vec<Setpoint> = path.sample(station).collect();
            for (axis, point) in rig.axes.iter().zip(&points) {
                (q[axis.q], slopes[axis.v], bends[axis.v]) = (point.position, point.velocity, point.acceleration);
            }
            for ((v, a), own) in [(&zeros, &zeros), (&zeros, &slopes), (&slopes, &bends)].into_iter().zip(&mut efforts)
            {
                inverse_dynamics(&tree, &mut ws, State::new(&q, v), a, own);
            }
            terms.extend(rig.axes.iter().map(|&super::Axis { v, .. }| {
                let [weight, inertia, sway] =
                    [efforts[0][v], efforts[1][v] - efforts[0][v], efforts[2][v] - efforts[0][v]];
                Terms { slope: slopes[v], bend: bends[v], inertia, sway, weight }
            }));
            let (positions, rates): (Vec<f64>, Vec<f64>) =
                points.iter().map(|own| (own.position, own.velocity)).unzip();
            terms
                .extend(tools.iter_mut().map(|own| Terms { slope: own.speed(&positions, &rates), ..Terms::default() }));
            for (base, v, part) in &rig.free_bases {
                // About the centre of mass, the torque is the same whether or not the base drifts.
                let mut own = Workspace::new(part);
                update_poses(part, &mut own, &q);
                let (mass, pose) = (totals(part, &own, &zeros), robsim_dynamics::link_pose(part, &own, *base));
                let x_joint_world = (pose * rig.links[*base].joint.x_joint_link.inverse()).inverse();
                let center = x_joint_world * (mass.mass_moment * mass.mass.recip());
                let torque = |all: &[f64]| Vec3::from_slice(&all[v + 3..]) - center.cross(Vec3::from_slice(&all[*v..]));
                let [inertia, sway] = [1, 2].map(|own| (torque(&efforts[own]) - torque(&efforts[0])).to_array());
                terms.extend((0..3).map(|axis| Terms { inertia: inertia[axis], sway: sway[axis], ..Terms::default() }));
            }
        }
        let of_axes = rig.axes.iter().enumerate().map(|(index, axis)| {
            let limits = rig.links[axis.link].joint.limits;
            let [speed, acceleration, effort] = [limits.speed, limits.acceleration, limits.effort]
                .map(|own| own.map_or(f64::INFINITY, |own| own * pacing.share));
            let jerk = pacing.jerks.get(index).copied().unwrap_or(f64::INFINITY);
            Bounds { speed, acceleration, jerk, effort, friction: tree.friction(axis.v) }
        });
        let speed = pacing.speed.unwrap_or(f64::INFINITY);
        let of_tools = tools.iter().map(|_| Bounds { speed, acceleration: speed / pacing.ramp, ..Bounds::NONE });
        let bounds = of_axes.chain(of_tools).chain(vec![Bounds::NONE; 3 * rig.free_bases.len()]).collect();
        Self { marks, stations, bounds, terms }
    }

    pub fn at(&self, station: usize) -> &[Terms] {
        &self.terms[station * self.bounds.len()..][..self.bounds.len()]
    }

    /// Each axis at `position`, with the rate at which its bend changes.
    pub fn between(&self, position: f64) -> impl Iterator<Item = (Terms, f64)> {
        let first = self.stations.partition_point(|&own| own <= position).clamp(1, self.stations.len() - 1) - 1;
        let span = self.stations[first + 1] - self.stations[first];
        let share = (position - self.stations[first]) / span;
        self.at(first).iter().zip(self.at(first + 1)).map(move |(a, b)| (a.mixed(b, share), (b.bend - a.bend) / span))
    }

    /// By what factor `law` must be slowed to keep within the bounds. Below 1 it can be hurried.
    pub fn stretch(&self, law: &TimeLaw) -> f64 {
        let mut most = [0f64; 3];
        for (length, first, jerk) in law.spans() {
            let count = (2000.0 * length / law.duration).ceil().max(1.0);
            for point in (0..=count as usize).map(|own| after(first, jerk, length * own as f64 / count)) {
                let Setpoint { position, velocity: rate, acceleration: push } = point;
                for ((own, twist), bounds) in self.between(position).zip(&self.bounds) {
                    let speed = own.slope * rate;
                    most[0] = most[0].max(speed.abs() / bounds.speed);
                    most[1] = most[1].max((own.slope * push + own.bend * rate * rate).abs() / bounds.acceleration);
                    let change = own.slope * jerk + 3.0 * own.bend * rate * push + twist * rate.powi(3);
                    most[2] = most[2].max(change.abs() / bounds.jerk);
                    let (moving, viscous) =
                        (own.inertia * push + own.sway * rate * rate, bounds.friction.viscous_effort(speed));
                    for way in [1.0, -1.0].into_iter().filter(|_| bounds.effort.is_finite()) {
                        // The larger root of moving / k² + viscous / k = room.
                        let room = bounds.effort - way * (own.weight + bounds.friction.coulomb_effort(speed));
                        let square = viscous * viscous + 4.0 * way * moving * room;
                        most[0] = most[0].max(if square > 0.0 {
                            (way * viscous + square.sqrt()) / (2.0 * room)
                        } else {
                            0.0
                        });
                    }
                }
            }
        }
        most[0].max(most[1].sqrt()).max(most[2].cbrt())
    }
}
