//! Objects changing hands. A held object is one more link, fixed to the tool.

use robsim_base::Pose;
use robsim_base::units::Kind;
use robsim_dynamics::Twist;
use robsim_model::{Bounds, Link};
use robsim_sim::Stop;

use crate::world::{Object, World};

/// Where an object is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// The robot whose tool holds it.
    pub holder: Option<usize>,
    /// In that tool's frame, or else in the world.
    pub pose: Pose,
}

/// The world's links, and after them those of the held objects in their order.
pub(crate) fn links_with_objects(world: &World, places: &[Place]) -> Vec<Link> {
    let held = world.objects.iter().zip(places).filter_map(|(object, place)| {
        let tool = world.robots[place.holder?].arm.tool;
        Some(Link { mass: object.mass, ..Link::frame(&object.name, Some(tool), place.pose) })
    });
    world.links.iter().cloned().chain(held).collect()
}

/// The place of `object` once `holder` has it. `tool` gives the pose and velocity of a robot's tool.
pub(crate) fn hand_over(
    world: &World,
    object: &Object,
    place: Place,
    holder: Option<usize>,
    tool: impl Fn(usize) -> (Pose, Twist),
) -> Result<Place, Stop> {
    /// How far from the object's bounds a tool may be. It stands for the fingers that the model does not have.
    const REACH: f64 = 0.01;
    // Faster than this, in m/s and rad/s, the change would be a blow or a throw. What has springs is never quite still.
    let still = if world.is_compliant() { 2e-2 } else { 1e-3 };
    for (robot, verb) in [(place.holder, "release"), (holder, "grasp")] {
        let Some((robot, (_, Twist { linear, angular }))) = robot.map(|robot| (robot, tool(robot))) else { continue };
        if linear.norm() > still || angular.norm() > still {
            let (name, speed, rate) = (
                &world.robots[robot].arm.name,
                Kind::Speed.show(linear.norm()),
                Kind::AngularSpeed.show(angular.norm()),
            );
            return Err(Stop::TaskFailed(format!(
                "`{name}` cannot {verb} `{}`: its tool is moving at {speed} and {rate}",
                object.name
            )));
        }
    }
    let x_world_object = place.holder.map_or(place.pose, |robot| tool(robot).0 * place.pose);
    let Some(robot) = holder else { return Ok(Place { holder, pose: x_world_object }) };
    let x_tool_object = tool(robot).0.inverse() * x_world_object;
    let bounds = Bounds::around(std::slice::from_ref(&object.geometry));
    let distance = bounds.map_or(0.0, |bounds| bounds.distance_to(x_tool_object.inverse().position));
    if distance > REACH {
        let (name, distance, reach) =
            (&world.robots[robot].arm.name, Kind::Length.show(distance), Kind::Length.show(REACH));
        return Err(Stop::TaskFailed(format!(
            "`{name}` cannot grasp `{}`: its tool is {distance} away, and must be within {reach}",
            object.name
        )));
    }
    Ok(Place { holder, pose: x_tool_object })
}
