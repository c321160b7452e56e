//! The `model` of a law or an estimator: the robot's own with rigid links, or another, with changes.

use robsim_base::{Diagnostic, Pose, limits};
use robsim_dynamics::{Drives, Tree, Workspace, link_pose, update_poses};
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::laws::{ArmModel, ModelJoint};
use robsim_model::{JointKind, Link, Robot, chain_to_root, coordinate_starts};

use super::Context;
use crate::World;
use crate::read::model::{change, load, per_joint};
use crate::read::robots::payload;

pub(super) struct Believed {
    pub model: ArmModel,
    pub robot: Robot,
    /// For each of its links: its coordinate, if it has one.
    coordinates: Vec<Option<usize>>,
}

/// No joint is driven yet.
pub(super) fn read(table: &Table, robot: usize, world: &World, context: &mut Context) -> Option<Believed> {
    let (member, (mut own, mut carried)) = (&world.robots[robot], context.crew.rigid[robot].clone());
    let field = table.get("model").unwrap_or(table.whole());
    if table.get("model").is_some() {
        let changes = field.table(&["file", "args", "packages", "payload", "links", "joints", "drives"])?;
        if changes.get("file").is_some() {
            own = load(&changes, "file", context.folder, context.settings)?.0;
        }
        change(&changes, &mut own, (context.meshes, context.catalogue), true);
        carried = changes.read("payload", payload).unwrap_or(carried);
    }
    let whole = Tree::new(&world.links, world.gravity, Drives::Ignored);
    let mut ws = Workspace::new(&whole);
    update_poses(&whole, &mut ws, context.start);
    let (base, tool) = (&mut own.links[0].joint, &member.tool_name);
    (base.kind, base.x_parent_joint) =
        (JointKind::Fixed, link_pose(&whole, &ws, member.arm.links.start) * base.x_joint_link.inverse());
    let tool = field.take(own.find_link(tool))?;
    own.links.push(Link { mass: carried, ..Link::frame("(payload)", Some(tool), Pose::identity()) });
    let (tree, starts, places) = (
        Tree::new(&own.links, world.gravity, Drives::Counted),
        coordinate_starts(&own.links),
        coordinate_starts(&world.links),
    );
    if own.links.iter().any(|link| link.joint.kind.sizes().1 > 1) || !(1..=limits::LAW_JOINTS).contains(&tree.nv()) {
        let cause = format!("this takes a robot of 1 to {} joints, with no ball or floating one", limits::LAW_JOINTS);
        return table.whole().refuse(Diagnostic::error(cause));
    }
    let mut joints = Vec::new();
    for joint in own.links.iter().map(|link| &link.joint).filter(|joint| joint.is_axis()) {
        let link = member.arm.links.start + field.take(context.crew.models[robot].find_axis(&joint.name))?;
        let (actual, start) = (&world.links[link].joint, context.start[places[link].0]);
        joints.push(ModelJoint {
            link,
            is_driven: false,
            is_passive: !actual.drive.actuated,
            unit: 1.0,
            limits: actual.limits.position,
            start,
        });
    }
    let mut ws = Workspace::new(&tree);
    update_poses(&tree, &mut ws, &joints.iter().map(|own| own.start).collect::<Vec<_>>());
    let chain = chain_to_root(&own.links, tool);
    let origins: Vec<_> = chain
        .filter(|&link| link == tool || own.links[link].joint.is_axis())
        .map(|link| link_pose(&tree, &ws, link).position)
        .collect();
    let length =
        Some(origins.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum()).filter(|&own| own > 1e-6).unwrap_or(1.0);
    joints
        .iter_mut()
        .filter(|own| world.links[own.link].joint.kind == JointKind::Prismatic)
        .for_each(|own| own.unit = length);
    let coordinates = own.links.iter().zip(starts).map(|(link, (_, v))| link.joint.is_axis().then_some(v)).collect();
    Some(Believed {
        model: ArmModel { tree, gravity: world.gravity, tool, payload: carried.mass, joints, length, sensor: None },
        robot: own,
        coordinates,
    })
}

impl Believed {
    /// The entries of a table whose keys name joints, each with its coordinate.
    pub fn named<'a>(&self, field: Option<Field<'a>>) -> Vec<(usize, Field<'a>)> {
        per_joint(field, &self.robot)
            .into_iter()
            .filter_map(|(link, own)| Some((self.coordinates[link]?, own)))
            .collect()
    }

    /// For each coordinate: the one value that `field` has for all, or its own from a table.
    pub fn by_joint(&self, field: Option<Field>, read: impl Fn(&Field, usize) -> Option<f64>) -> Vec<Option<f64>> {
        let (named, shared) = (self.named(field.filter(Field::is_table)), field.filter(|own| !own.is_table()));
        let own = |coordinate| named.iter().find(|own| own.0 == coordinate).map(|own| own.1).or(shared);
        (0..self.model.joints.len()).map(|coordinate| read(&own(coordinate)?, coordinate)).collect()
    }

    pub fn coordinate(&self, field: &Field) -> Option<usize> {
        self.coordinates[field.take(self.robot.find_axis(field.text()?))?]
    }

    /// How many driven joints move the tool.
    pub fn steering_joints(&self) -> usize {
        let chain = chain_to_root(&self.robot.links, self.model.tool);
        chain.filter_map(|link| self.coordinates[link]).filter(|&own| self.model.joints[own].is_driven).count()
    }
}
