//! What a run is likely to come to grief on, as far as a rehearsal shows it.

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_motion::{Keep, Space};
use robsim_sim::Time;

use super::{Action, Rehearsal, Segment, Task};

impl Rehearsal {
    /// A warning for each of the first steps that takes a joint past a limit, or one body well into another.
    pub fn foresee(&self, task: &Task) -> Vec<Diagnostic> {
        const MOST: usize = 500;
        let sure = self.segments.iter().take(MOST).take_while(|own| task.steps[own.step].until.is_none());
        let warning = |own: &Segment| {
            let (time, what) = mishap(task, own)?;
            Some(Diagnostic::warning(format!(
                "in step `{}`, by {}, {what}",
                task.steps[own.step].name,
                seconds(time.seconds())
            )))
        };
        sure.filter_map(warning).collect()
    }
}

fn mishap(task: &Task, Segment { step, played, before, .. }: &Segment) -> Option<(Time, String)> {
    const LOOKS: u64 = 100;
    /// Less than this may be meant.
    const DEEP: f64 = 5e-3;
    let (action, cell) = (task.steps[*step].action()?, &task.cell);
    played.motion.trajectory.as_ref().filter(|_| !matches!(action, Action::MoveJaws { .. }))?;
    let space = Space::new(cell, before, &played.motion.joints, Keep::default(), &[]);
    let (mut probe, is_alone) =
        (space.probe(), !task.steps.iter().any(|own| matches!(own.kind, super::Kind::Parallel(_))));
    let is_fixed = |body: usize| body == 0 || cell.masses.get(body - 1).map_or(is_alone, |own| own.mass == 0.0);
    (1..=LOOKS)
        .map(|own| (played.start + Time((played.end - played.start).0 / LOOKS * own)).nearest_whole(task.tick))
        .find_map(|time| {
            let q: Vec<f64> = played.sample(time).map(|own| own.position).collect();
            let beyond = (0..q.len()).find(|&own| {
                q[own] < space.linkage.ranges[own][0] - 1e-9 || q[own] > space.linkage.ranges[own][1] + 1e-9
            });
            let passed = beyond
                .map(|own| format!("joint `{}` passes its limit", cell.links[played.motion.joints[own]].joint.name));
            let crash = || {
                let (gap, [first, second]) = probe.gaps(&q, -DEEP).into_iter().find(|own| is_fixed(own.1[1]))?;
                Some(format!("`{}` goes {} into `{}`", cell.names[first], Kind::Length.show(-gap), cell.names[second]))
            };
            Some((time, passed.or_else(crash)?))
        })
}
