//! Moves from rest to rest: where they end, the way there, and its timing.

use robsim_base::Diagnostic;
use robsim_motion::{Inverse, Keep, Pacing, Path, Rig, Search, Space, Trajectory};

use super::planner::Planner;
use super::{Destination, Goal, Move, Pace, Played, Routing, Task, ToolGoal, Way};

/// How many poses of the joints a planned move may choose its end from.
const ENDS: usize = 8;

impl Move {
    /// The move that ends where `played` would have, wherever it begins.
    pub(super) fn resumed(&self, played: &Played) -> Self {
        if !self.legs.iter().any(|own| {
            matches!(own.1, Destination::Joints(Goal::By, _) | Destination::Tool(ToolGoal { goal: Goal::By, .. }))
        }) {
            return self.clone();
        }
        let last = played.motion.trajectory.iter().flat_map(|own| own.sample(own.duration)).map(|own| own.position);
        let values = played.motion.joints.iter().copied().zip(last).collect();
        Self { legs: vec![(self.legs[0].0, Destination::Joints(Goal::To, values))], ..self.clone() }
    }

    /// Those of its trajectory.
    pub(super) fn joints(&self, task: &Task) -> Result<Vec<usize>, Diagnostic> {
        let mut all = Vec::new();
        for (robot, destination) in &self.legs {
            let of_tool = task.arms[*robot].tool_joints(&task.cell.links);
            match (destination, self.way) {
                (Destination::Joints(_, values), Way::Joints | Way::Planned(_)) => {
                    // To get round things it may use the joints that the step leaves out.
                    all.extend(of_tool.into_iter().flatten().filter(|_| matches!(self.way, Way::Planned(_))));
                    let more: Vec<usize> = values.iter().map(|own| own.0).filter(|own| !all.contains(own)).collect();
                    all.extend(more);
                }
                _ => all.extend(of_tool?),
            }
        }
        Ok(all)
    }
}

impl Planner<'_> {
    pub(super) fn travel(&self, wanted: &Move) -> Result<(Vec<usize>, Trajectory), Diagnostic> {
        let (joints, (robot, first)) = (wanted.joints(self.task)?, &wanted.legs[0]);
        let start: Vec<f64> = joints.iter().map(|&own| self.position(own)).collect();
        let tools: Vec<usize> = wanted.legs.iter().map(|own| self.task.arms[own.0].tool).collect();
        let path = match wanted.way {
            Way::Line => self.line(*robot, &joints, first)?,
            Way::Joints => Path::line(&start, &self.ends(wanted, (&joints, &start), 1, None)?[0]),
            Way::Planned(routing) => self.route(wanted, (&joints, &start), &tools, routing)?,
        };
        let trajectory = match &wanted.pace {
            Pace::Timed { time, profile, .. } => Trajectory { path, profile: profile.clone(), duration: *time },
            Pace::Best(pacing, jerks) => {
                let jerk = |joint: &usize| jerks.iter().find(|own| own.0 == *joint).map_or(f64::INFINITY, |own| own.1);
                let pacing = Pacing { jerks: joints.iter().map(jerk).collect(), ..pacing.clone() };
                Rig::new(&self.task.cell, self.situation, &joints, &tools).time(path, &pacing)?
            }
        };
        Ok((joints, trajectory))
    }

    /// The positions of `joints` at which the move may end, the best first.
    fn ends(
        &self,
        wanted: &Move,
        (joints, start): (&[usize], &[f64]),
        count: usize,
        space: Option<&Space>,
    ) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let mut all = vec![(0, start.to_vec())];
        for (robot, destination) in &wanted.legs {
            let (own, choices) = match destination {
                Destination::Joints(goal, values) => {
                    let value = |&(joint, value): &(usize, f64)| {
                        if *goal == Goal::By { self.position(joint) + value } else { value }
                    };
                    (values.iter().map(|own| own.0).collect(), vec![values.iter().map(value).collect()])
                }
                Destination::Tool(goal) => {
                    let own = self.task.arms[*robot].tool_joints(self.links)?;
                    goal.axes.check(&self.task.cell, &self.task.arms[*robot])?;
                    let target = goal.target(&self.task.cell, self.situation, &self.task.arms[*robot], own.len());
                    let choices =
                        self.solve(*robot, &own, &target, (count, space.filter(|_| wanted.legs.len() == 1)))?;
                    (own, choices)
                }
            };
            let with = |(rank, base): &(usize, Vec<f64>), (more, choice): (usize, &Vec<f64>)| {
                let value = |(joint, was): (&usize, &f64)| {
                    own.iter().position(|own| own == joint).map_or(*was, |at| choice[at])
                };
                (rank + more, joints.iter().zip(base).map(value).collect())
            };
            all = all.iter().flat_map(|base| choices.iter().enumerate().map(move |own| with(base, own))).collect();
            all.sort_by_key(|own| own.0);
            all.truncate(ENDS * ENDS);
        }
        Ok(all.into_iter().map(|own| own.1).collect())
    }

    pub(super) fn solve(
        &self,
        robot: usize,
        joints: &[usize],
        target: &robsim_motion::Target,
        (count, space): (usize, Option<&Space>),
    ) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let (arm, near): (_, Vec<f64>) =
            (&self.task.arms[robot], joints.iter().map(|&own| self.position(own)).collect());
        let mut inverse = Inverse::new(self.links, &self.situation.q, joints, arm.tool);
        let found = self.task.cell.solve(&mut inverse, target, (&near, count), space);
        found.map_err(|why| Diagnostic::error(format!("`{}` cannot reach this pose: {why}", arm.name)))
    }

    fn route(
        &self,
        wanted: &Move,
        (joints, start): (&[usize], &[f64]),
        tools: &[usize],
        routing: Routing,
    ) -> Result<Path, Diagnostic> {
        /// How far a guarded move may have left the command within what it touched.
        const PRESSED: f64 = 2e-3;
        let Routing { clearance, singularity_margin, budget } = routing;
        let keep = Keep { clearance, singularity_margin, tools: tools.to_vec() };
        let space = Space::new(&self.task.cell, self.situation, joints, keep, &self.sweeps);
        let goals = self.ends(wanted, (joints, start), ENDS, Some(&space))?;
        // It can wait for the others instead, so it need not try so hard.
        let budget = if self.sweeps.is_empty() { budget } else { budget.div_ceil(50) };
        let search =
            Search { budget, shortcuts: 200, rounds: 12, seed: self.task.seed, overlap: PRESSED, rounds_corners: true };
        Ok(space.plan(&self.task.cell, start, &goals, search)?.path.unwrap_or_default())
    }
}
