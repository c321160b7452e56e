//! Whether a step has done its work.

use robsim_base::units::Kind;
use robsim_motion::Situation;

use super::progress::Stage;
use super::running::Running;
use super::{Axes, Destination, Goal, Task, ToolGoal};

/// Why a step that has run to its end has not done its work.
pub(super) fn shortfall(task: &Task, running: &Running, situation: &Situation, stage: &dyn Stage) -> Option<String> {
    /// Of an insertion's depth.
    const TOLERANCE: f64 = 0.02;
    let step = &task.steps[running.step];
    if let Some(until) = step.until {
        return (!running.is_met)
            .then(|| format!("it has come to its end without {}", stage.words(until, running.tare)));
    }
    let Some(([start, travel], robot)) = running.entry.zip(step.robot) else {
        return step.action()?.as_move()?.legs.iter().find_map(|leg| drift(task, leg, situation, stage));
    };
    let reached = (stage.part(robot, &situation.places)?.position - start).dot(travel) / travel.norm();
    (reached < (1.0 - TOLERANCE) * travel.norm()).then(|| {
        let [reached, depth] = [reached, travel.norm()].map(|own| Kind::Length.show(own));
        format!("`{}` has got only {reached} into an insertion of {depth}", task.arms[robot].name)
    })
}

/// A move is planned as if its base were still, which a free one is not.
fn drift(
    task: &Task,
    (robot, destination): &(usize, Destination),
    situation: &Situation,
    stage: &dyn Stage,
) -> Option<String> {
    const TOLERANCE: f64 = 0.01;
    let (arm, cell) = (&task.arms[*robot], &*task.cell);
    let Destination::Tool(goal @ ToolGoal { goal: Goal::To, axes: Axes::On(_), free: [false, false, false, ..], .. }) =
        destination
    else {
        return None;
    };
    let mut situation = arm.is_adrift(&cell.links).then(|| situation.clone())?;
    stage.look(&mut situation);
    let miss = (goal.pose(cell, &situation, arm).position - Axes::Tool.pose(cell, &situation, arm).position).norm();
    (miss > TOLERANCE).then(|| {
        format!("the base of `{}` has moved too, so its tool ends {} from this pose; hold its attitude, and repeat the move", arm.name, Kind::Length.show(miss))
    })
}
