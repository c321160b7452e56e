//! What flexible links and gears do in the poses of a task.

use robsim_base::Vec3;
use robsim_dynamics::{Drives, Tree, Workspace, joint_inertias};
use robsim_manipulation::task::{Action, Rehearsal, Segment, Task};
use robsim_model::{Internal, coordinate_starts};
use robsim_motion::Situation;
use robsim_physics::Structure;

use crate::World;
use crate::contact::holds::links_with_objects;
use crate::manifest::{PoseInfo, ToolGive};

/// Turns each beam's damping ratio into dampers that give it to the beam's first mode in the pose `q`.
pub(crate) fn damp_beams(world: &mut World, q: &[f64]) {
    let beams: Vec<_> = world.robots.iter().flat_map(|robot| &robot.beams).collect();
    if beams.is_empty() {
        return;
    }
    let (tree, starts) = (Tree::new(&world.links, Vec3::zero(), Drives::Ignored), coordinate_starts(&world.links));
    let mut inertias = vec![0.0; tree.nv()];
    joint_inertias(&tree, &mut Workspace::new(&tree), q, &mut inertias);
    for beam in beams {
        let springs = beam.link + 1..=beam.piece_at(beam.ends[1]);
        // Dunkerley: 1/ω² is the sum of what each spring would give alone. The springs go axis by axis.
        let mut softness = vec![0.0; springs.clone().count() / beam.pieces.len()];
        for (link, axis) in springs.clone().zip((0..softness.len()).cycle()) {
            if let Some(Internal::Spring { stiffness, .. }) = world.links[link].joint.internal {
                softness[axis] += inertias[starts[link].1] / stiffness;
            }
        }
        let per_frequency = softness.into_iter().fold(0.0, f64::max).sqrt();
        for link in &mut world.links[springs] {
            if let Some(Internal::Spring { stiffness, damping }) = &mut link.joint.internal {
                *damping *= 2.0 * *stiffness * per_frequency;
            }
        }
    }
}

/// At the start, and at the end of each step that changes the pose or the load. Empty if nothing is flexible.
pub(crate) fn poses(world: &World, task: &Task, plan: &Rehearsal) -> Vec<PoseInfo> {
    const MOST_POSES: usize = 24;
    const MOST_SPRINGS: usize = 300;
    const MODES: usize = 4;
    let bare = Structure::new(&world.links, world.gravity, true);
    if !(1..=MOST_SPRINGS).contains(&bare.springs()) {
        return Vec::new();
    }
    let describe = |segment: Option<&Segment>, Situation { q, places }: &Situation| {
        let structure = Structure::new(&links_with_objects(world, places), world.gravity, true);
        let gives = world.robots.iter().map(|robot| (robot.arm.name.clone(), structure.give(q, robot.arm.tool)));
        PoseInfo {
            after: segment.map(|own| task.steps[own.step].name.clone()),
            time: segment.map_or(0.0, |own| own.played.end.seconds()),
            frequencies: structure.frequencies(q).into_iter().take(MODES).collect(),
            buckles: structure.buckles(q),
            tools: gives
                .filter_map(|(robot, give)| Some(ToolGive { robot, sag: give.sag, stiffness: give.stiffness? }))
                .collect(),
        }
    };
    let (mut all, mut last) = (vec![describe(None, &plan.start)], &plan.start.q);
    for segment in plan.segments.iter().step_by(plan.segments.len().div_ceil(MOST_POSES).max(1)) {
        if task.steps[segment.step].action().map(Action::switches) != Some([None; 2]) || segment.after.q != *last {
            all.push(describe(Some(segment), &segment.after));
            last = &segment.after.q;
        }
    }
    all
}
