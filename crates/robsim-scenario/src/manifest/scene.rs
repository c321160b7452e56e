//! What a viewer draws, and which signals move it.

use robsim_base::{Mat3, Pose, Vec3};
use robsim_model::{Geometry, Internal, JointKind, Link, Shape};
use serde::{Deserialize, Serialize};

use super::surface::{Surface, Surfaces};
use crate::contact::NamedBolt;
use crate::{Member, Scenario, World};

/// A position and a quaternion.
pub(super) type Placed = [f64; 7];

/// A frame. Its pose in its parent's is `pose`, and then its `motion`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    /// `ROBOT/LINK`, or an object's name.
    pub name: String,
    /// An earlier node, or `None` for the world.
    pub parent: Option<usize>,
    pub pose: Placed,
    pub motion: Option<Motion>,
    pub shapes: Vec<Drawn>,
}

/// Each names the signals that it follows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Motion {
    Turn {
        axis: [f64; 3],
        angle: String,
    },
    Slide {
        axis: [f64; 3],
        distance: String,
    },
    Free {
        position: Option<String>,
        quaternion: String,
    },
    /// A position, then roll, pitch and yaw, and then its scale along each axis. With no scale it is not there.
    Scaled {
        figures: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drawn {
    pub solid: Solid,
    pub pose: Placed,
    /// Red, green, blue and opacity, from 0 to 1, where the file gives them.
    pub color: Option<[f64; 4]>,
}

/// Centred on its origin. Round solids lie along z.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Solid {
    Box {
        size: [f64; 3],
    },
    Cylinder {
        radius: f64,
        length: f64,
    },
    Capsule {
        radius: f64,
        length: f64,
    },
    Sphere {
        radius: f64,
    },
    Ellipsoid {
        radii: [f64; 3],
    },
    /// Only the first solid with each `id` carries the surface.
    Mesh {
        id: usize,
        scale: [f64; 3],
        surface: Option<Surface>,
    },
}

/// One node for each link, in its joint's frame, then one for each object, two for each bolt, and one for each target.
pub(crate) fn scene(world: &World) -> Vec<Node> {
    let shown =
        world.links.iter().flat_map(|link| if link.visuals.is_empty() { &link.collisions } else { &link.visuals });
    let (mut nodes, mut surfaces) =
        (Vec::new(), Surfaces::new(shown.chain(world.objects.iter().flat_map(|object| &object.visuals))));
    for robot in &world.robots {
        let sketches = sketch(world, robot);
        let is_bare = |link: &Link| {
            link.mass.mass > 0.0
                && link.joint.internal.is_none()
                && link.joint.kind != JointKind::Fixed
                && link.visuals.is_empty()
                && link.collisions.is_empty()
        };
        let links = &world.links[robot.arm.links.clone()];
        let has_shapes = links.iter().any(|link| !link.visuals.is_empty()) && !links.iter().any(is_bare);
        for (index, sketch) in robot.arm.links.clone().zip(sketches) {
            let link = &world.links[index];
            // Among real shapes, the frames between them need no stand-ins.
            let sketch = if has_shapes { Vec::new() } else { sketch };
            let own = [&link.visuals, &link.collisions, &sketch].into_iter().find(|shapes| !shapes.is_empty());
            let x_parent_joint = link.parent.map_or(Pose::identity(), |parent| world.links[parent].joint.x_joint_link)
                * link.joint.x_parent_joint;
            nodes.push(Node {
                name: format!("{}/{}", robot.arm.name, link.name),
                parent: link.parent,
                pose: placed(&x_parent_joint),
                motion: motion(robot, link, index == robot.arm.links.start),
                shapes: own
                    .into_iter()
                    .flatten()
                    .map(|geometry| drawn(geometry, &link.joint.x_joint_link, &mut surfaces))
                    .collect(),
            });
        }
    }
    nodes.extend(world.objects.iter().map(|object| Node {
        name: object.name.clone(),
        parent: None,
        pose: placed(&if object.is_fixed { object.start } else { Pose::identity() }),
        motion: (!object.is_fixed).then(|| free(&object.name, true)),
        shapes: object.visuals.iter().map(|own| drawn(own, &Pose::identity(), &mut surfaces)).collect(),
    }));
    for NamedBolt { name, bolt, holds } in &world.touching.bolts {
        let (body, pose) = holds.map_or((bolt.body, bolt.x_body_head), |(object, pose)| (object + 1, pose));
        let ((parent, x_node_body), axis) = (seat(world, body), [0.0, 0.0, 1.0]);
        let pose = x_node_body * pose;
        let slide = Some(Motion::Slide { axis, distance: format!("{name}/travel") });
        nodes.push(Node { name: name.clone(), parent, pose: placed(&pose), motion: slide, shapes: Vec::new() });
        // Three bars make a hexagon.
        let bar = |turns: f64| {
            let size = Vec3::new(1.6, 1.6 / 3f64.sqrt(), 0.65) * bolt.diameter;
            let at = Pose {
                rotation: Mat3::about_z(turns * std::f64::consts::FRAC_PI_3),
                position: Vec3::unit(2) * (0.5 * size.z),
            };
            Drawn {
                solid: Solid::Box { size: size.to_array() },
                pose: placed(&at),
                color: Some([0.72, 0.62, 0.3, 1.0]),
            }
        };
        let (motion, shapes) =
            (Some(Motion::Turn { axis, angle: format!("{name}/angle") }), [0.0, 1.0, 2.0].map(bar).into());
        nodes.push(Node {
            name: name.clone(),
            parent: Some(nodes.len() - 1),
            pose: placed(&Pose::identity()),
            motion,
            shapes,
        });
    }
    for marker in &world.optics.targets {
        let (parent, x_node_body) = seat(world, marker.body);
        let lamp = |own: robsim_vision::Lamp| Drawn {
            solid: Solid::Sphere { radius: own.radius },
            pose: placed(&Pose::at(own.center)),
            color: Some([own.color.x, own.color.y, own.color.z, 1.0]),
        };
        nodes.push(Node {
            name: marker.name.clone(),
            parent,
            pose: placed(&x_node_body),
            motion: None,
            shapes: marker.lamps().map(lamp).into(),
        });
    }
    nodes
}

/// For the vehicles and obstacles of other federates, of which only a place and a size are known.
pub(crate) fn others(scenario: &Scenario) -> Vec<Node> {
    let part = |solid, at: [f64; 3], color| Drawn { solid, pose: placed(&Pose::at(at.into())), color: Some(color) };
    let vehicle = vec![
        part(Solid::Box { size: [1.5, 1.1, 0.4] }, [0.0, 0.0, 0.15], [0.35, 0.6, 0.85, 1.0]),
        part(Solid::Box { size: [0.35, 0.8, 0.25] }, [0.55, 0.0, 0.47], [0.95, 0.8, 0.3, 1.0]),
    ];
    let obstacle = vec![part(Solid::Sphere { radius: 1.0 }, [0.0; 3], [0.6, 0.55, 0.5, 1.0])];
    let slots = scenario.links.federation.iter().flat_map(|own| own.shown.iter().zip([&vehicle, &obstacle]));
    let nodes = slots.flat_map(|(all, shapes)| {
        all.iter().map(|&own| scenario.signals().path_of(own)).map(|path| Node {
            name: path.clone(),
            parent: None,
            pose: placed(&Pose::identity()),
            motion: Some(Motion::Scaled { figures: path }),
            shapes: shapes.clone(),
        })
    });
    nodes.collect()
}

/// The node of a body, and the body's pose in that.
pub(crate) fn seat(world: &World, body: usize) -> (Option<usize>, Pose) {
    match world.link_of_body(body) {
        Some(link) => (Some(link), world.links[link].joint.x_joint_link),
        None => (world.object_of_body(body).map(|own| world.links.len() + own), Pose::identity()),
    }
}

fn motion(robot: &Member, Link { joint, .. }: &Link, is_base: bool) -> Option<Motion> {
    let path = format!("{}/{}", robot.arm.name, if is_base { "base".into() } else { format!("joints/{}", joint.name) });
    match joint.kind {
        JointKind::Fixed => None,
        _ if joint.internal == Some(Internal::Wheel) => None,
        _ if joint.internal.is_some() => Some(Motion::Turn {
            axis: joint.axis.to_array(),
            angle: format!("{}/links/{}", robot.arm.name, joint.name),
        }),
        JointKind::Revolute => Some(Motion::Turn { axis: joint.axis.to_array(), angle: format!("{path}/position") }),
        JointKind::Prismatic => {
            Some(Motion::Slide { axis: joint.axis.to_array(), distance: format!("{path}/position") })
        }
        JointKind::Ball | JointKind::Free => Some(free(&path, joint.kind == JointKind::Free)),
    }
}

fn free(path: &str, translates: bool) -> Motion {
    Motion::Free { position: translates.then(|| format!("{path}/position")), quaternion: format!("{path}/quaternion") }
}

/// For each link of `robot`, what stands in for shapes that it lacks: a hub at its joint, and rods to the next ones.
fn sketch(world: &World, robot: &Member) -> Vec<Vec<Geometry>> {
    let (first, links) = (robot.arm.links.start, &world.links[robot.arm.links.clone()]);
    let span = |link: &Link| link.joint.x_parent_joint.position.norm().max(link.joint.x_joint_link.position.norm());
    let radius = (0.06 * links.iter().skip(1).map(span).fold(0.0, f64::max)).max(0.002);
    let rod = |from: Vec3, to: Vec3| {
        let (rotation, length) = (Mat3::with_z_along((to - from).normalized()?), (to - from).norm());
        Some(Geometry::new(Shape::Capsule { radius, length }, Pose { rotation, position: (from + to) * 0.5 }, None))
    };
    let mut shapes = vec![Vec::new(); links.len()];
    for (index, link) in links.iter().enumerate().skip(1).filter(|(_, link)| link.joint.internal.is_none()) {
        let x_link_joint = link.joint.x_joint_link.inverse();
        if link.joint.kind != JointKind::Fixed {
            let x_link_shape = x_link_joint * Pose::turned(Mat3::with_z_along(link.joint.axis));
            let shape = Shape::Cylinder { radius: 1.5 * radius, length: 3.0 * radius };
            shapes[index].push(Geometry::new(shape, x_link_shape, Some([0.29, 0.33, 0.37, 1.0])));
        }
        shapes[index].extend(rod(x_link_joint.position, Vec3::zero()));
        if let Some(parent) = link.parent {
            shapes[parent - first].extend(rod(Vec3::zero(), link.joint.x_parent_joint.position));
        }
    }
    shapes
}

fn drawn(geometry: &Geometry, x_node_link: &Pose, surfaces: &mut Surfaces) -> Drawn {
    let solid = match geometry.shape {
        Shape::Box { size } => Solid::Box { size: size.to_array() },
        Shape::Cylinder { radius, length } => Solid::Cylinder { radius, length },
        Shape::Capsule { radius, length } => Solid::Capsule { radius, length },
        Shape::Sphere { radius } => Solid::Sphere { radius },
        Shape::Ellipsoid { radii } => Solid::Ellipsoid { radii: radii.to_array() },
        Shape::Hole(hole) => {
            let (id, surface) = surfaces.add_own(hole.mesh());
            Solid::Mesh { id, scale: [1.0; 3], surface }
        }
        Shape::Mesh { ref mesh, scale } => {
            let (id, surface) = surfaces.add(mesh);
            Solid::Mesh { id, scale: scale.to_array(), surface }
        }
    };
    Drawn { solid, pose: placed(&(*x_node_link * geometry.x_link_shape)), color: geometry.color }
}

pub(crate) fn placed(pose: &Pose) -> Placed {
    let mut numbers = [0.0; 7];
    pose.write_to(&mut numbers);
    numbers
}
