//! How grippers hold things. What a rigid latch has picked up at rest is one more link, fixed to the tool.

use robsim_base::{Pose, Vec3};
use robsim_model::Link;
pub(crate) use robsim_motion::Place;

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
    /// By friction, which has been without contact for so many steps. The tool was at `spot` of the body, and has
    /// slipped from there.
    Squeezed {
        lost_for: u64,
        spot: Vec3,
        slip: f64,
    },
    Turning,
}

pub(crate) fn first_places(world: &World) -> Vec<Place> {
    world.objects.iter().map(|object| Place { holder: None, pose: object.start }).collect()
}

/// The world's links, and after them those of the carried objects in their order.
pub(crate) fn links_with_objects(world: &World, places: &[Place]) -> Vec<Link> {
    robsim_motion::links_with_objects(
        &world.links,
        world.objects.iter().map(|own| own.mass).zip(places.iter().copied()),
    )
}
