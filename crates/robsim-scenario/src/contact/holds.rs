//! How grippers hold things. What a rigid latch has picked up at rest is one more link, fixed to the tool.

use robsim_base::Pose;
use robsim_dynamics::{Drives, Tree, Workspace, link_pose, update_poses};
use robsim_manipulation::Plan;
use robsim_model::Link;

use super::Job;
use crate::World;

/// A job that is on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hold {
    /// With its pose in the tool's frame.
    Carried(Pose),
    Latched {
        x_body_tool: Pose,
        stiffness: Option<[f64; 2]>,
    },
    /// By friction, which has been without contact for this many steps.
    Squeezed {
        lost_for: u64,
    },
    Turning,
}

/// Where an object is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// The robot whose tool carries it.
    pub holder: Option<usize>,
    /// In that tool's frame, or else in the world.
    pub pose: Pose,
}

pub(crate) fn first_places(world: &World) -> Vec<Place> {
    world.objects.iter().map(|object| Place { holder: None, pose: object.start }).collect()
}

/// The world's links, and after them those of the carried objects in their order.
pub(crate) fn links_with_objects(world: &World, places: &[Place]) -> Vec<Link> {
    let held = world.objects.iter().zip(places).filter_map(|(object, place)| {
        let tool = world.robots[place.holder?].arm.tool;
        Some(Link { mass: object.mass, ..Link::frame(&object.name, Some(tool), place.pose) })
    });
    world.links.iter().cloned().chain(held).collect()
}

pub(crate) fn link_poses(links: &[Link], q: &[f64]) -> Vec<Pose> {
    let tree = Tree::new(links, Default::default(), Drives::Ignored);
    let mut ws = Workspace::new(&tree);
    update_poses(&tree, &mut ws, q);
    (0..links.len()).map(|link| link_pose(&tree, &ws, link)).collect()
}

/// Where the objects are before the task and then through each of its steps, if only the first to grip one moves it.
pub(crate) fn places_by_step(world: &World, plan: &Plan) -> Vec<Vec<Place>> {
    let (mut all, mut gripping) = (vec![first_places(world)], Vec::new());
    for segment in &plan.segments {
        let mut places = all[all.len() - 1].clone();
        for (job, is_on) in segment.switches.into_iter().flatten() {
            let Job::Grip { robot, body } = world.touching.jobs[job] else { continue };
            let Some(object) = world.object_of_body(body) else { continue };
            gripping.retain(|&own| own != (robot, body));
            gripping.extend(is_on.then_some((robot, body)));
            let (poses, holder) =
                (link_poses(&world.links, &segment.end_q), gripping.iter().find(|own| own.1 == body).map(|own| own.0));
            let frame =
                |holder: Option<usize>| holder.map_or(Pose::identity(), |robot| poses[world.robots[robot].arm.tool]);
            places[object] =
                Place { holder, pose: frame(holder).inverse() * frame(places[object].holder) * places[object].pose };
        }
        all.push(places);
    }
    all
}
