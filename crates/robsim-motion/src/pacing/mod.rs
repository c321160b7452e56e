//! How fast to go along a path, from rest to rest.

mod course;
mod fastest;
mod frugal;
mod law;
mod smooth;

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Vec3, limits};
use robsim_dynamics::{Drives, State, Tree, Workspace, inverse_dynamics};
use robsim_model::{JointKind, Link, MassProperties, chain_to_root, coordinate_starts};

use crate::{Effector, Linkage, Path, Profile, Situation, Trajectory, Workcell, links_with_objects};
use course::Course;
pub use law::TimeLaw;

/// Each but the first comes with the time that it may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    Fastest,
    /// The least heat in windings and viscous friction.
    LeastEnergy(f64),
    /// The least mean square of the torque that would hold each free base's attitude.
    LeastDisturbance(f64),
    /// The least mean square of the joints' accelerations, whatever their limits.
    Gentlest(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pacing {
    pub aim: Aim,
    /// Of the joints' limits.
    pub share: f64,
    /// The most for each tool.
    pub speed: Option<f64>,
    /// The least time in which a tool gets to that speed.
    pub ramp: f64,
    /// One for each joint of the path, or none.
    pub jerks: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Axis {
    link: usize,
    q: usize,
    v: usize,
}

/// The robots that a path moves, with what they carry. Free bases are held still, and passive joints locked.
pub struct Rig<'a> {
    cell: &'a Workcell,
    links: Vec<Link>,
    q: Vec<f64>,
    gravity: Vec3,
    /// The path's joints, and then the other driven joints of their robots.
    axes: Vec<Axis>,
    joints: &'a [usize],
    tools: &'a [usize],
    /// Of each that carries one of them: its link, where it starts in `v`, and a tree with no mass but what it carries.
    free_bases: Vec<(usize, usize, Tree)>,
}

impl<'a> Rig<'a> {
    pub fn new(cell: &'a Workcell, situation: &Situation, joints: &'a [usize], tools: &'a [usize]) -> Self {
        let links = links_with_objects(&cell.links, cell.masses.iter().copied().zip(situation.places.iter().copied()));
        let (starts, root) = (coordinate_starts(&links), |link| chain_to_root(&links, link).last());
        let is_beside = |link: &usize| {
            let joint = &links[*link].joint;
            let is_driven = joint.is_commanded() && !joint.grips;
            is_driven && !joints.contains(link) && joints.iter().any(|&own| cell.owners[own] == cell.owners[*link])
        };
        let all = joints.iter().copied().chain((0..cell.links.len()).filter(is_beside));
        let axes = all.map(|link| Axis { link, q: starts[link].0, v: starts[link].1 }).collect();
        let is_flying = |&base: &usize| {
            links[base].joint.kind == JointKind::Free && joints.iter().any(|&own| root(own) == Some(base))
        };
        let flyer = |base: usize| {
            let mut own = links.clone();
            for (_, link) in own.iter_mut().enumerate().filter(|(index, _)| root(*index) != Some(base)) {
                (link.mass, link.joint.drive.mass_included) = (MassProperties::default(), true);
            }
            (base, starts[base].1, Tree::new(&own, Vec3::zero(), Drives::Ignored))
        };
        let free_bases = (0..links.len()).filter(is_flying).map(flyer).collect();
        Self { cell, q: situation.q.clone(), gravity: cell.gravity, axes, joints, tools, free_bases, links }
    }

    fn effectors(&self) -> Vec<Effector> {
        self.tools.iter().map(|&tool| Effector::new(Linkage::new(&self.links, &self.q, self.joints), tool)).collect()
    }

    /// `path` runs from 0 to 1.
    pub fn time(&self, path: Path, pacing: &Pacing) -> Result<Trajectory, Diagnostic> {
        let course = Course::new(self, &path, pacing);
        let moves = |axis: usize| (0..course.stations.len()).any(|own| course.at(own)[axis].slope.abs() > 1e-9);
        let (moving, mut prices): (Vec<usize>, _) =
            ((0..self.joints.len()).filter(|&own| moves(own)).collect(), vec![[0.0; 3]; course.bounds.len()]);
        let law = match pacing.aim {
            Aim::LeastDisturbance(_) if self.free_bases.is_empty() => {
                return Err(Diagnostic::error("these joints ride on no free base, so they disturb none"));
            }
            Aim::Fastest if moving.is_empty() => {
                return Ok(Trajectory { path, profile: Profile::Quintic, duration: 0.0 });
            }
            Aim::Fastest => self.fastest(&course, &moving)?,
            Aim::Gentlest(duration) => {
                let linkage = Linkage::new(&self.links, &self.q, self.joints);
                prices.iter_mut().zip(&linkage.units).for_each(|(own, unit)| own[2] = unit.powi(-2));
                course.frugal(&prices, duration, None)
            }
            Aim::LeastEnergy(duration) | Aim::LeastDisturbance(duration) => {
                match pacing.aim {
                    Aim::LeastEnergy(_) => self.price_energy(&course, &mut prices),
                    _ => prices.iter_mut().rev().take(3 * self.free_bases.len()).for_each(|own| own[0] = 1.0),
                }
                self.check_holding(&course)?;
                let squares = course.fastest(&|_| 1e4 / (duration * duration), 12);
                let fastest = TimeLaw::through(&course.marks, &squares);
                if fastest.duration > duration {
                    let cause =
                        format!("within the limits this motion takes {} at least", Kind::Time.show(fastest.duration));
                    return Err(Diagnostic::error(cause).remedy("allow more `time`"));
                }
                let factor = duration / fastest.duration;
                course.frugal(&prices, duration, Some(TimeLaw { duration, ..fastest.stretched(factor) }))
            }
        };
        Ok(Trajectory { path, duration: law.duration, profile: Profile::Law(Arc::new(law)) })
    }

    fn fastest(&self, course: &Course, moving: &[usize]) -> Result<TimeLaw, Diagnostic> {
        self.check_holding(course)?;
        let is_unbounded =
            |own: &&usize| course.bounds[**own].acceleration.min(course.bounds[**own].effort).is_infinite();
        let has_jerks = course.bounds.iter().any(|own| own.jerk.is_finite());
        let law = if has_jerks {
            course.smooth()
        } else {
            TimeLaw::through(&course.marks, &course.fastest(&|_| f64::INFINITY, 30))
        };
        let is_instant = law.pieces.iter().any(|own| own.1.velocity.powi(2) > 0.5 * fastest::UNBOUNDED);
        match moving.iter().find(is_unbounded).or(moving.first().filter(|_| is_instant)) {
            Some(&axis) => Err(self
                .cell
                .joint_fault(
                    self.axes[axis].link,
                    "has no limit that bounds its acceleration, so there is no fastest motion",
                )
                .remedy("give a `time`, or give the joint limits of `effort` or `acceleration`")),
            None if !(law.duration <= limits::DURATION) => {
                Err(Diagnostic::error("within these limits the motion never ends"))
            }
            None => Ok(law),
        }
    }

    /// Each joint must be able to creep along the whole path.
    fn check_holding(&self, course: &Course) -> Result<(), Diagnostic> {
        for (index, (axis, bounds)) in self.axes.iter().zip(&course.bounds).enumerate() {
            let needed = |station: usize| {
                let own = course.at(station)[index];
                (
                    own.weight.abs().max((own.weight + bounds.friction.coulomb_effort(own.slope)).abs()),
                    course.stations[station],
                )
            };
            let (most, at) = (0..course.stations.len())
                .map(needed)
                .fold((0.0, 0.0), |most, own| if own.0 > most.0 { own } else { most });
            if most >= 0.999 * bounds.effort {
                let [most, limit] =
                    [most, bounds.effort].map(|own| self.links[axis.link].joint.kind.units().effort.show(own));
                let what = format!(
                    "needs {most} just for its load and friction {:.0} % of the way along, and has {limit}",
                    100.0 * at
                );
                let is_cut = self.links[axis.link].joint.limits.effort > Some(bounds.effort);
                return Err(self.cell.joint_fault(axis.link, &(what + if is_cut { " with this `share`" } else { "" })));
            }
        }
        Ok(())
    }

    /// With no figures of the motors, each is taken to lose as much as any other at its effort limit.
    fn price_energy(&self, course: &Course, prices: &mut [[f64; 3]]) {
        let joints = || self.axes.iter().map(|axis| &self.links[axis.link].joint);
        let heat = joints()
            .map(|own| Some(own.drive.motor.resistance? / (own.drive.motor.constant()? * own.drive.ratio()).powi(2)));
        let (heat, by_limits) = (
            heat.collect::<Option<Vec<f64>>>(),
            joints().map(|own| Some(own.limits.effort?.powi(-2))).collect::<Option<Vec<f64>>>(),
        );
        for (index, (own, bounds)) in prices.iter_mut().zip(&course.bounds).take(self.axes.len()).enumerate() {
            own[0] = heat.as_ref().or(by_limits.as_ref()).map_or(1.0, |all| all[index]);
            own[1] = if heat.is_some() { 0.5 * (bounds.friction.viscous[0] + bounds.friction.viscous[1]) } else { 0.0 };
        }
    }

    /// In which the joints can come to rest from `rates`, with half of what their limits leave.
    pub fn stopping_time(&self, rates: &[f64]) -> f64 {
        const LEAST: f64 = 0.01;
        let tree = Tree::new(&self.links, self.gravity, Drives::Counted);
        let (mut ws, zeros) = (Workspace::new(&tree), vec![0.0; tree.nv()]);
        let (mut v, mut held, mut pushed) = (zeros.clone(), zeros.clone(), zeros.clone());
        self.axes.iter().zip(rates).for_each(|(axis, &own)| v[axis.v] = own);
        inverse_dynamics(&tree, &mut ws, State::new(&self.q, &v), &zeros, &mut held);
        inverse_dynamics(&tree, &mut ws, State::new(&self.q, &v), &v, &mut pushed);
        let times = self.axes.iter().flat_map(|&Axis { link, v: at, .. }| {
            let limits = self.links[link].joint.limits;
            let by_effort =
                limits.effort.map(|own| (pushed[at] - held[at]).abs() / (own - held[at].abs()).max(0.1 * own));
            limits.acceleration.map(|own| v[at].abs() / own).into_iter().chain(by_effort)
        });
        times.map(|own| 2.0 * own).fold(LEAST, f64::max)
    }
}
