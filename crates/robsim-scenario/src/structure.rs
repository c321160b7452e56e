//! What flexible links and gears do in the poses of a task.

use robsim_base::Vec3;
use robsim_dynamics::{Drives, Tree, Workspace, joint_inertias};
use robsim_manipulation::Plan;
use robsim_model::{Internal, coordinate_starts};
use robsim_physics::Structure;

use crate::World;
use crate::contact::holds::{Place, links_with_objects, places_by_step};
use crate::manifest::{PoseInfo, StepInfo, ToolGive};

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
pub(crate) fn poses(world: &World, plan: &Plan, steps: &[StepInfo]) -> Vec<PoseInfo> {
    const MOST_POSES: usize = 24;
    const MOST_SPRINGS: usize = 300;
    const MODES: usize = 4;
    let bare = Structure::new(&world.links, world.gravity, true);
    if !(1..=MOST_SPRINGS).contains(&bare.springs()) {
        return Vec::new();
    }
    let places = places_by_step(world, plan);
    let describe = |step: Option<&StepInfo>, q: &[f64], places: &[Place]| {
        let structure = Structure::new(&links_with_objects(world, places), world.gravity, true);
        let gives = world.robots.iter().map(|robot| (robot.arm.name.clone(), structure.give(q, robot.arm.tool)));
        PoseInfo {
            after: step.map(|step| step.name.clone()),
            time: step.map_or(0.0, |step| step.end),
            frequencies: structure.frequencies(q).into_iter().take(MODES).collect(),
            buckles: structure.buckles(q),
            tools: gives
                .filter_map(|(robot, give)| Some(ToolGive { robot, sag: give.sag, stiffness: give.stiffness? }))
                .collect(),
        }
    };
    let (mut all, mut last) = (vec![describe(None, &plan.start_q, &places[0])], &plan.start_q);
    for (index, (segment, step)) in plan.segments.iter().zip(steps).enumerate() {
        if (segment.switches != [None; 2] || segment.end_q != *last)
            && index.is_multiple_of(steps.len().div_ceil(MOST_POSES))
        {
            all.push(describe(Some(step), &segment.end_q, &places[index + 1]));
            last = &segment.end_q;
        }
    }
    all
}
