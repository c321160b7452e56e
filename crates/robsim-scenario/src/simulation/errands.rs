//! Steps that are given while a simulation runs: by a program, after the task, or by the executive, beside it.

use std::sync::Arc;

use robsim_base::{Diagnostic, Faults, limits};
use robsim_manipulation::task::{Action, Job, TaskPlayer, robots_of};
use robsim_sim::Stop;

use super::Simulation;
use crate::Scenario;
use crate::blocks::PlantBlock;

impl Scenario {
    /// The names of the robots that a step and those within it move or command.
    pub(super) fn robots_in(&self, step: usize) -> Vec<&str> {
        let (steps, mut left) = (&self.task.steps, vec![step]);
        let mut all: Vec<&str> = robots_of(steps, step).into_iter().map(|own| &*self.task.arms[own].name).collect();
        while let Some(step) = left.pop().map(|own| &steps[own]) {
            if let Some(&Action::Command(entry)) = step.action() {
                all.extend(self.wiring.fleet.letters[entry].iter().filter_map(|own| own.address.split('/').next()));
            }
            left.extend(step.parts());
        }
        all
    }
}

impl Simulation {
    /// The robots that are some task's.
    pub(super) fn busy(&self) -> Vec<&str> {
        let mut all: Vec<&str> =
            self.player().iter().flat_map(|own| own.roots()).flat_map(|&own| self.scenario.robots_in(own)).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The scenario with the steps that `text` gives as `task`, and no others.
    pub(super) fn read_errand(&self, text: &str, faults: &Faults) -> Option<Scenario> {
        if self.scenario.world.hosting().is_some() {
            return faults.refuse(Diagnostic::error("a run that serves USARSim's clients takes no further steps"));
        }
        let held = self
            .player()?
            .jobs()
            .filter_map(|own| if let Job::Grip { robot, body } = own { Some((robot, body)) } else { None });
        self.scenario.with_errand(text, held.collect(), faults)
    }

    /// They begin in the next tick. With a number, they are a side task. If it is refused, nothing has changed.
    pub(super) fn take_up(&mut self, errand: Scenario, side: Option<u64>) -> Result<(), Diagnostic> {
        let is_alone = self.player().is_none_or(TaskPlayer::is_idle);
        let scenario = Arc::new(if is_alone { errand } else { errand.after(&self.scenario) });
        if scenario.task.steps.len() > limits::TASK_STEPS {
            return Err(Diagnostic::error(format!(
                "tasks that overlap are limited to {} steps in all",
                limits::TASK_STEPS
            )));
        }
        let mut scheduler = self.plant().map(|_| self.scheduler.clone())?;
        scheduler.block_mut::<PlantBlock<f64>>().into_iter().for_each(|own| own.0.adopt(&scenario));
        if let Some((player, row)) = scheduler.block_mut::<TaskPlayer>() {
            let (task, signals) = (scenario.task.clone(), Arc::new(scenario.wiring.of_task()));
            match side {
                Some(number) => player.run_side_task(number, task, signals, row),
                None => player.run_errand(task, signals, row),
            }
        }
        scheduler.rewire(scenario.signals(), &vec![0.0; scenario.wiring.width() - self.scenario.wiring.width()])?;
        if is_alone {
            self.earlier = Arc::new(self.steps(0));
        }
        (self.scenario, self.scheduler, self.is_on_errand) = (scenario, scheduler, true);
        Ok(())
    }

    /// Begins the steps that `text` gives as `task`, in the next tick.
    pub fn begin_errand(&mut self, text: &str, faults: &Faults) -> Option<()> {
        if !self.has_ended_task() && self.scenario.world.hosting().is_none() {
            return faults
                .refuse(Diagnostic::error("the task is still going on").remedy("let it come to its end first"));
        }
        let errand = self.read_errand(text, faults)?;
        faults.take(self.take_up(errand, None))
    }

    /// Takes up to `count` steps of an errand. It gives how that has ended, if it has.
    pub fn pursue_errand(&mut self, count: u64) -> Result<Option<Result<(), String>>, Stop> {
        for _ in 0..count {
            self.tick()?;
            if let Some(outcome) = self.player().and_then(|own| own.outcome().cloned()) {
                return Ok(Some(outcome.and_then(|()| self.lag().map_or(Ok(()), Err))));
            }
        }
        Ok(None)
    }

    /// Of the first joint that is far from its command.
    fn lag(&self) -> Option<String> {
        /// For an ideal joint, which follows exactly unless a limit holds it back.
        const HELD_BACK: f64 = 1e-3;
        let joints =
            self.scenario.manifest.robots.iter().flat_map(|robot| robot.joints.iter().map(move |own| (robot, own)));
        joints.filter(|own| !own.1.grips).find_map(|(robot, joint)| {
            let [position, command] = ["position", "command/position"]
                .map(|own| self.scenario.signals().channel(&robot.signal(joint, own)).ok());
            let (tolerance, kind) =
                (joint.tolerance.or((!joint.is_servo()).then_some(HELD_BACK))?, position.as_ref()?.kind);
            let gap = (position?.value(self.row()) - command?.value(self.row())).abs();
            (gap > tolerance).then(|| {
                format!("joint `{}` of `{}` is still {} from its command", joint.name, robot.name, kind.show(gap))
            })
        })
    }
}
