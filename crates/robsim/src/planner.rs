//! Poses and paths that touch nothing, and their timing, for a program that makes its own plans.

use std::sync::Arc;

use robsim_base::display::names;
use robsim_base::{Diagnostic, find_named, limits, units};
use robsim_motion::{Inverse, Keep, Path, Rig, Search, Situation, Space};

use crate::error::bad;
use crate::target::check_pose_of_joints;
use crate::{Error, ErrorKind, Result, Scenario, Target, Timing, Trajectory};

/// What a [`Planner`] moves, and what it keeps from.
#[derive(Clone, Debug, Default)]
pub struct PlannerOptions {
    robots: Vec<String>,
    joints: Vec<String>,
    clearance: f64,
    singularity_margin: f64,
}

impl PlannerOptions {
    /// The joints that move the tool of the only robot with joints.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the joints that move this robot's tool.
    pub fn robot(mut self, name: impl Into<String>) -> Self {
        self.robots.push(name.into());
        self
    }

    /// With any of these, they alone move, in this order. It is `ROBOT/JOINT` where there are several robots.
    pub fn joint(mut self, name: impl Into<String>) -> Self {
        self.joints.push(name.into());
        self
    }

    /// The distance that paths keep from all but the robot itself.
    pub fn clearance(self, clearance: f64) -> Self {
        Self { clearance, ..self }
    }

    /// The least singular value of each tool's Jacobian, with lengths taken over that of the arm.
    pub fn singularity_margin(self, singularity_margin: f64) -> Self {
        Self { singularity_margin, ..self }
    }
}

/// How a path is searched for.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathOptions(Search);

impl PathOptions {
    pub fn new() -> Self {
        Self::default()
    }

    /// The most samples to try.
    pub fn budget(self, budget: usize) -> Self {
        Self(Search { budget, ..self.0 })
    }

    /// How many shortcuts to try. With none, the path stays as it was found.
    pub fn shortcuts(self, shortcuts: usize) -> Self {
        Self(Search { shortcuts, ..self.0 })
    }

    pub fn seed(self, seed: u64) -> Self {
        Self(Search { seed, ..self.0 })
    }
}

/// Some joints of a scenario, with all else as it was when this was made. Its `q` has one entry for each of them.
#[derive(Clone, Debug)]
pub struct Planner {
    scenario: Arc<robsim_scenario::Scenario>,
    situation: Situation,
    space: Space,
    names: Vec<String>,
}

fn unsolved(fault: Diagnostic) -> Error {
    Error::of_kind(ErrorKind::NoSolution, fault)
}

impl Planner {
    /// At the scenario's start.
    pub fn new(scenario: &Scenario, options: &PlannerOptions) -> Result<Self> {
        Self::at(&scenario.inner, scenario.inner.situation().clone(), options).map_err(bad)
    }

    pub(crate) fn at(
        scenario: &Arc<robsim_scenario::Scenario>,
        situation: Situation,
        options: &PlannerOptions,
    ) -> std::result::Result<Self, Diagnostic> {
        let (world, &PlannerOptions { clearance, singularity_margin, .. }) = (&scenario.world, options);
        if !(units::sound(clearance)? >= 0.0 && units::sound(singularity_margin)? >= 0.0) {
            return Err(Diagnostic::error("`clearance` and `singularity_margin` cannot be negative"));
        }
        let mut robots: Vec<usize> =
            options.robots.iter().map(|own| world.find_robot(own)).collect::<std::result::Result<_, _>>()?;
        if robots.is_empty() {
            robots.push(world.only_robot().map_err(|own| own.remedy("name it, or several, as `robots`"))?);
        }
        let name = |link: usize| match robots.len() {
            1 => world.links[link].joint.name.clone(),
            _ => format!("{}/{}", world.owner(link), world.links[link].joint.name),
        };
        let (arms, mut joints) = (|| robots.iter().map(|&own| &world.robots[own].arm), Vec::new());
        let all: Vec<usize> =
            arms().flat_map(|own| own.links.clone()).filter(|&own| world.links[own].joint.is_commanded()).collect();
        let known: Vec<String> = all.iter().map(|&own| name(own)).collect();
        for wanted in &options.joints {
            joints.push(all[find_named("driven joint", wanted, known.iter().map(String::as_str))?]);
        }
        for arm in arms().filter(|_| options.joints.is_empty()) {
            joints.extend(arm.tool_joints(&world.links)?);
        }
        if let Some(twice) = (1..joints.len()).find(|&own| joints[..own].contains(&joints[own])) {
            return Err(Diagnostic::error(format!("joint `{}` is named twice", name(joints[twice]))));
        }
        let keep = Keep { clearance, singularity_margin, tools: arms().map(|own| own.tool).collect() };
        let (space, names) =
            (Space::new(&scenario.task.cell, &situation, &joints, keep, &[]), joints.into_iter().map(name).collect());
        Ok(Self { scenario: scenario.clone(), situation, space, names })
    }

    pub fn joint_names(&self) -> &[String] {
        &self.names
    }

    /// Where the joints were when this was made.
    pub fn start(&self) -> Vec<f64> {
        self.space.linkage.select(&self.scenario.world.links, &self.situation.q)
    }

    fn check(&self, name: &str, q: &[f64]) -> Result<()> {
        check_pose_of_joints(name, q, self.names.len())?;
        let ranges = q.iter().zip(&self.space.linkage.ranges).zip(&self.names);
        let beyond = || {
            ranges
                .clone()
                .filter(|((own, [lower, upper]), _)| !(lower - 1e-9..=upper + 1e-9).contains(*own))
                .map(|own| own.1)
        };
        beyond().next().map_or(Ok(()), |_| {
            Err(unsolved(Diagnostic::error(format!("`{name}` is beyond the limits of {}", names(beyond())))))
        })
    }

    /// Each two bodies that overlap, with how deep, the deepest first.
    pub fn collisions(&self, q: &[f64]) -> Result<Vec<([&str; 2], f64)>> {
        check_pose_of_joints("q", q, self.names.len())?;
        let all = self.space.probe().gaps(q, -Space::TOUCH).into_iter();
        Ok(all.map(|(gap, bodies)| (bodies.map(|own| &*self.scenario.task.cell.names[own]), -gap)).collect())
    }

    /// Up to `count` distinct poses that put the tool at `target` and touch nothing, the nearest to `near` first.
    pub fn inverse_kinematics(&self, target: &Target, near: Option<&[f64]>, count: usize) -> Result<Vec<Vec<f64>>> {
        let ([tool], cell) = (&self.space.keep.tools[..], &self.scenario.task.cell) else {
            return Err(bad(
                Diagnostic::error("this planner has several tools").remedy("solve for each with a planner of its own")
            ));
        };
        let near = near.map_or_else(|| self.start(), <[f64]>::to_vec);
        check_pose_of_joints("near", &near, self.names.len())?;
        let mut inverse = Inverse::new(&cell.links, &self.situation.q, &self.space.linkage.joints, *tool);
        let found = cell.solve(&mut inverse, &target.0, (&near, count.max(1)), Some(&self.space));
        found.map_err(|why| {
            unsolved(Diagnostic::error(format!("`{}` cannot reach this pose: {why}", self.scenario.world.owner(*tool))))
        })
    }

    /// Waypoints from `start` to one of `goals`, of which the first is preferred. The straight lines between them are
    /// proved free along their whole length.
    pub fn plan(&self, start: &[f64], goals: &[Vec<f64>], PathOptions(search): PathOptions) -> Result<Vec<Vec<f64>>> {
        if goals.is_empty() || search.budget.max(search.shortcuts) > limits::PATH_BUDGET {
            return Err(bad(Diagnostic::error(format!(
                "a path needs a goal, and at most {} samples and shortcuts",
                limits::PATH_BUDGET
            ))));
        }
        self.check("start", start)?;
        goals.iter().try_for_each(|own| self.check("goal", own))?;
        self.space.plan(&self.scenario.task.cell, start, goals, search).map(|own| own.waypoints).map_err(unsolved)
    }

    /// From rest to rest along `waypoints`, whose lines must be free. Its corners are as round as is proved safe, and as `timing` allows.
    pub fn trajectory(&self, waypoints: &[Vec<f64>], timing: &Timing) -> Result<Trajectory> {
        if waypoints.len() < 2 {
            return Err(bad(Diagnostic::error("a path needs two waypoints at least")));
        }
        waypoints.iter().try_for_each(|own| self.check("waypoints", own))?;
        self.timed(self.space.smooth(&self.scenario.task.cell, waypoints, timing.1).map_err(unsolved)?, timing)
    }

    /// From rest to rest along the cubic spline through `points`, which are evenly spaced in its parameter.
    /// Nothing is checked for collision.
    pub fn spline_trajectory(&self, points: &[Vec<f64>], timing: &Timing) -> Result<Trajectory> {
        if points.len() < 2 {
            return Err(bad(Diagnostic::error("a path needs two points at least")));
        }
        points.iter().try_for_each(|own| self.check("points", own))?;
        let knots: Vec<f64> = (0..points.len()).map(|own| own as f64 / (points.len() - 1) as f64).collect();
        let columns: Vec<Vec<f64>> =
            (0..self.names.len()).map(|joint| points.iter().map(|own| own[joint]).collect()).collect();
        self.timed(robsim_motion::cubic_spline(&knots, &columns, robsim_motion::Ends::Moving), timing)
    }

    fn timed(&self, path: Path, timing: &Timing) -> Result<Trajectory> {
        let rig =
            Rig::new(&self.scenario.task.cell, &self.situation, &self.space.linkage.joints, &self.space.keep.tools);
        rig.time(path, &timing.pacing(self.names.len()).map_err(bad)?).map(Trajectory).map_err(unsolved)
    }
}
