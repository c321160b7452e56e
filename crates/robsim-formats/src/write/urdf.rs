//! URDF, with nothing in it that its common parser would refuse.

use std::collections::HashSet;

use robsim_base::display::first_names;
use robsim_base::{Diagnostic, Faults, Pose, Sym3, Vec3, limits};
use robsim_model::{
    Friction, Geometry, Joint, JointKind, Link, MassProperties, PerDirection, Robot, Shape, masses_with_drives,
};

use super::{MeshFiles, cleaned, number, rpy};

struct Writer<'a> {
    robot: &'a Robot,
    meshes: &'a mut MeshFiles,
    taken: HashSet<String>,
    text: String,
}

pub(super) fn write(robot: &Robot, meshes: &mut MeshFiles, faults: &Faults) -> String {
    warn_of_losses(robot, faults);
    let taken = robot.links.iter().flat_map(|link| [link.name.clone(), link.joint.name.clone()]).collect();
    let text = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<robot name=\"{}\">\n", escaped(&robot.name));
    let mut writer = Writer { robot, meshes, taken, text };
    for (link, mass) in robot.links.iter().zip(masses_with_drives(&robot.links)) {
        if let Some(parent) = link.parent {
            writer.joints(link, &robot.links[parent].name);
        }
        writer.link(&Link { mass, ..link.clone() });
    }
    writer.text + "</robot>\n"
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "  ".repeat(depth), line.as_ref());
    }

    fn fresh_name(&mut self, mut name: String) -> String {
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    /// A URDF link lies at its joint, and no joint is a ball. So one joint may take several, with bare links between.
    fn joints(&mut self, link: &Link, parent: &str) {
        let mut chain = vec![link.joint.clone()];
        if link.joint.kind == JointKind::Ball {
            let hinge = |(axis, letter): (usize, char)| {
                let origin = if axis == 0 { link.joint.x_parent_joint } else { Pose::identity() };
                let name = self.fresh_name(format!("{}_{letter}", link.joint.name));
                Joint {
                    axis: Vec3::unit(axis),
                    drive: link.joint.drive.clone(),
                    ..Joint::new(name, JointKind::Revolute, origin)
                }
            };
            chain = ['x', 'y', 'z'].into_iter().enumerate().map(hinge).collect();
        }
        if link.joint.x_joint_link != Pose::identity() {
            chain.push(Joint::new(
                self.fresh_name(format!("{}_offset", link.joint.name)),
                JointKind::Fixed,
                link.joint.x_joint_link,
            ));
        }
        let mut parent = parent.to_owned();
        for (index, joint) in chain.iter().enumerate() {
            let is_last = index + 1 == chain.len();
            let child = if is_last { link.name.clone() } else { self.fresh_name(format!("{}_frame", joint.name)) };
            self.joint(joint, &parent, &child);
            if !is_last {
                self.line(1, format!("<link name=\"{}\"/>", escaped(&child)));
            }
            parent = child;
        }
    }

    fn joint(&mut self, joint: &Joint, parent: &str, child: &str) {
        self.line(1, format!("<joint name=\"{}\" type=\"{}\">", escaped(&joint.name), joint.type_name()));
        self.line(2, format!("<parent link=\"{}\"/>", escaped(parent)));
        self.line(2, format!("<child link=\"{}\"/>", escaped(child)));
        self.line(2, origin(&joint.x_parent_joint));
        if joint.kind.has_one_axis() {
            self.line(2, format!("<axis xyz=\"{}\"/>", spaced(joint.axis.to_array())));
            let endless = (joint.kind == JointKind::Prismatic).then_some([-limits::MAGNITUDE, limits::MAGNITUDE]);
            let range = joint.limits.position.or(endless).map(|ends| ends.map(number));
            // The parser insists on both of these, and zero is the customary way not to state one.
            let [effort, speed] = [joint.limits.effort, joint.limits.speed].map(|limit| number(limit.unwrap_or(0.0)));
            if range.is_some() || effort != "0" || speed != "0" {
                let range =
                    range.map(|[lower, upper]| format!("lower=\"{lower}\" upper=\"{upper}\" ")).unwrap_or_default();
                self.line(2, format!("<limit {range}effort=\"{effort}\" velocity=\"{speed}\"/>"));
            }
            let friction = joint.drive.reflected_friction();
            if friction != Friction::default() {
                let [damping, friction] =
                    [friction.viscous, friction.coulomb].map(|size| number(0.5 * (size.positive + size.negative)));
                self.line(2, format!("<dynamics damping=\"{damping}\" friction=\"{friction}\"/>"));
            }
        }
        if let Some(mimic) = joint.mimic {
            let (source, multiplier, offset) =
                (escaped(&self.robot.links[mimic.source].joint.name), number(mimic.multiplier), number(mimic.offset));
            self.line(2, format!("<mimic joint=\"{source}\" multiplier=\"{multiplier}\" offset=\"{offset}\"/>"));
        }
        self.line(1, "</joint>");
    }

    fn link(&mut self, link: &Link) {
        self.line(1, format!("<link name=\"{}\">", escaped(&link.name)));
        if link.mass != MassProperties::default() {
            let Sym3 { xx, yy, zz, xy, xz, yz } = link.mass.inertia;
            let [xx, yy, zz, xy, xz, yz] = cleaned([xx, yy, zz, xy, xz, yz], 0.0).map(number);
            self.line(2, "<inertial>");
            self.line(3, origin(&Pose::at(link.mass.center)));
            self.line(3, format!("<mass value=\"{}\"/>", number(link.mass.mass)));
            self.line(
                3,
                format!("<inertia ixx=\"{xx}\" ixy=\"{xy}\" ixz=\"{xz}\" iyy=\"{yy}\" iyz=\"{yz}\" izz=\"{zz}\"/>"),
            );
            self.line(2, "</inertial>");
        }
        for (tag, geometries) in [("visual", &link.visuals), ("collision", &link.collisions)] {
            geometries.iter().for_each(|geometry| self.geometry(tag, geometry));
        }
        self.line(1, "</link>");
    }

    fn geometry(&mut self, tag: &str, geometry: &Geometry) {
        let mesh = |file: String, scale: &Vec3| {
            format!("<mesh filename=\"{}\" scale=\"{}\"/>", escaped(&file), spaced(scale.to_array()))
        };
        let element = match &geometry.shape {
            Shape::Box { size } => format!("<box size=\"{}\"/>", spaced(size.to_array())),
            Shape::Sphere { radius } => format!("<sphere radius=\"{}\"/>", number(*radius)),
            Shape::Cylinder { radius, length } => {
                format!("<cylinder radius=\"{}\" length=\"{}\"/>", number(*radius), number(*length))
            }
            Shape::Ellipsoid { radii } => mesh(self.meshes.unit_sphere(), radii),
            Shape::Hole(hole) => mesh(self.meshes.made(hole.mesh()), &Vec3::from([1.0; 3])),
            Shape::Mesh { mesh: own, scale } => {
                mesh(self.meshes.address(own, |ending| ["stl", "obj", "dae", "glb", "gltf"].contains(&ending)), scale)
            }
            &Shape::Capsule { radius, length } => {
                let ends = [0.5, -0.5].map(|side| (Shape::Sphere { radius }, side * length));
                for (shape, height) in [(Shape::Cylinder { radius, length }, 0.0)].into_iter().chain(ends) {
                    self.geometry(
                        tag,
                        &Geometry {
                            shape,
                            x_link_shape: geometry.x_link_shape * Pose::at(Vec3::unit(2) * height),
                            ..*geometry
                        },
                    );
                }
                return;
            }
        };
        self.line(2, format!("<{tag}>"));
        self.line(3, origin(&geometry.x_link_shape));
        self.line(3, format!("<geometry>{element}</geometry>"));
        if let Some(rgba) =
            geometry.color.filter(|_| tag == "visual").map(|color| spaced(color.map(|part| (part * 1e4).round() / 1e4)))
        {
            self.line(3, format!("<material name=\"rgba {rgba}\"><color rgba=\"{rgba}\"/></material>"));
        }
        self.line(2, format!("</{tag}>"));
    }
}

fn spaced<const N: usize>(values: [f64; N]) -> String {
    cleaned(values, 0.0).map(number).join(" ")
}

fn origin(pose: &Pose) -> String {
    format!("<origin xyz=\"{}\" rpy=\"{}\"/>", spaced(pose.position.to_array()), spaced(rpy(&pose.rotation)))
}

/// `$` too, so that no name reads as a xacro expression.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '$' | '\t' | '\n' | '\r' => format!("&#{};", u32::from(c)),
        _ if c.is_control() => char::REPLACEMENT_CHARACTER.to_string(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

fn warn_of_losses(robot: &Robot, faults: &Faults) {
    let remedy = "robsim's TOML file keeps it";
    let is_lopsided = |size: PerDirection| size.positive != size.negative;
    type Applies<'a> = &'a dyn Fn(&Joint, Friction) -> bool;
    let losses: [(&str, Applies); 9] = [
        ("URDF has no ball joint, so three hinges stand for", &|joint, _| joint.kind == JointKind::Ball),
        ("URDF has no rotor inertia, so it is left out of", &|joint, _| joint.drive.rotor_inertia() != 0.0),
        ("URDF has no parts, so only their mass and friction are written for", &|joint, _| joint.drive.is_rated()),
        ("URDF has one friction for both directions, so the mean is written for", &|_, own| {
            is_lopsided(own.viscous) || is_lopsided(own.coulomb)
        }),
        ("URDF has no friction for a floating joint, so it is left out of", &|joint, own| {
            joint.kind == JointKind::Free && own != Friction::default()
        }),
        ("URDF has no gear or controller, so they are left out of", &|joint, _| {
            joint.drive.controller.is_some() || (joint.drive.gear.ratio.is_some() && !joint.drive.is_rated())
        }),
        ("URDF has no starting position, so it is left out of", &|joint, _| joint.start != 0.0),
        ("URDF has no acceleration limit, so it is left out of", &|joint, _| joint.limits.acceleration.is_some()),
        ("URDF cannot say that there is no actuator on", &|joint, _| joint.is_axis() && !joint.drive.actuated),
    ];
    for (words, applies) in losses {
        let affected: Vec<&String> = robot
            .joints()
            .filter(|(_, joint)| applies(joint, joint.drive.reflected_friction()))
            .map(|(_, joint)| &joint.name)
            .collect();
        if !affected.is_empty() {
            faults.push(Diagnostic::warning(format!("{words} {}", first_names(affected, 12))).remedy(remedy));
        }
    }
    if robot.links.iter().any(|link| link.flexible.is_some()) {
        faults.push(Diagnostic::warning("URDF has no flexible links, so they are written as rigid").remedy(remedy));
    }
    if let Some(tool) = robot.tool.filter(|&own| own != Robot { tool: None, ..robot.clone() }.tool_or_guess()) {
        let cause = format!("URDF cannot say that the tool is `{}`", robot.links[tool].name);
        faults.push(Diagnostic::warning(cause).remedy(remedy));
    }
    if !robot.closures.is_empty() {
        faults.push(Diagnostic::warning("URDF has no closed chains, so they are written as open").remedy(remedy));
    }
    if robot.links.iter().flat_map(|link| &link.collisions).any(|own| own.material != Default::default()) {
        faults.push(
            Diagnostic::warning("URDF has no friction or stiffness of contact, so they are left out").remedy(remedy),
        );
    }
    if !robot.exclusions.is_empty() {
        faults.push(Diagnostic::warning("URDF has no collision exclusions, so they are left out").remedy(remedy));
    }
}
