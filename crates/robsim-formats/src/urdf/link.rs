//! `<link>`: mass and shapes.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Sym3, Vec3};
use robsim_model::{Geometry, MassProperties, Shape};

use crate::MeshCache;
use crate::draft::DraftLink;
use crate::element::Element;

pub(super) fn read(element: Element, shapes: &mut Shapes) -> Option<DraftLink> {
    element.check_spelling(&["name", "inertial", "visual", "collision"]);
    let mut link = DraftLink::new(element.require("name")?);
    link.mass = element.child("inertial").map(|inertial| mass(inertial, &link.name.text)).unwrap_or_default();
    link.visuals = element.children("visual").filter_map(|visual| shapes.read(visual)).collect();
    link.collisions = element.children("collision").filter_map(|collision| shapes.read(collision)).collect();
    Some(link)
}

fn mass(inertial: Element, link: &str) -> MassProperties {
    inertial.check_spelling(&["origin", "mass", "inertia"]);
    let mass = inertial.require_child("mass").and_then(|element| {
        let mass = element.require_number("value")?;
        if mass < 0.0 {
            element.note(Diagnostic::error(format!("link `{link}` has a negative mass")));
        }
        Some(mass)
    });
    let inertia = inertial.child("inertia").map(|element| {
        element.check_spelling(&["ixx", "iyy", "izz", "ixy", "ixz", "iyz"]);
        let [xx, yy, zz] = ["ixx", "iyy", "izz"].map(|name| element.require_number(name).unwrap_or(0.0));
        let [xy, xz, yz] = ["ixy", "ixz", "iyz"].map(|name| element.number(name).unwrap_or(0.0));
        Sym3 { xx, yy, zz, xy, xz, yz }
    });
    if inertia.is_none() && mass > Some(0.0) {
        inertial.note(Diagnostic::warning(format!("link `{link}` has no <inertia>, and is taken as a point mass")));
    }
    let own = mass.map(|mass| MassProperties { mass, center: Vec3::zero(), inertia: inertia.unwrap_or_default() });
    own.unwrap_or_default().placed(&inertial.origin())
}

/// Reads the shapes of one file, which share its materials.
pub(super) struct Shapes<'a> {
    colors: HashMap<String, [f64; 4]>,
    pub meshes: MeshCache<'a>,
}

impl<'a> Shapes<'a> {
    pub fn new(robot: Element, meshes: MeshCache<'a>) -> Self {
        let mut shapes = Self { colors: HashMap::new(), meshes };
        robot.children("material").for_each(|material| _ = shapes.color(material));
        shapes
    }

    /// A colour has no bearing on the physics, so one that cannot be read is no fault.
    fn color(&mut self, material: Element) -> Option<[f64; 4]> {
        let name = material.node.attribute("name").unwrap_or_default();
        let own = material.children("color").next().and_then(|color| {
            let parts =
                color.node.attribute("rgba")?.split_whitespace().map(|word| word.replace(',', ".").parse().ok());
            let parts: Vec<f64> =
                parts.collect::<Option<_>>().filter(|parts: &Vec<f64>| parts.iter().all(|part| part.is_finite()))?;
            <[f64; 4]>::try_from(parts).ok().map(|parts| parts.map(|part| part.clamp(0.0, 1.0)))
        });
        if let Some(color) = own {
            self.colors.entry(name.to_owned()).or_insert(color);
        }
        own.or_else(|| self.colors.get(name).copied())
    }

    fn read(&mut self, holder: Element) -> Option<Geometry> {
        holder.check_spelling(&["origin", "geometry"]);
        let color = holder.children("material").next().and_then(|material| self.color(material));
        let Some(element) = holder.child("geometry").and_then(|geometry| geometry.elements().next()) else {
            holder.note(Diagnostic::warning(format!(
                "this <{}> has no shape in a <geometry>, and is not used",
                holder.tag()
            )));
            return None;
        };
        let size = |name| element.require_number(name).map(f64::abs);
        let shape = match element.tag() {
            "box" => {
                Shape::Box { size: element.require("size").and_then(|_| element.numbers("size"))?.map(f64::abs).into() }
            }
            "cylinder" => Shape::Cylinder { radius: size("radius")?, length: size("length")? },
            "capsule" => Shape::Capsule { radius: size("radius")?, length: size("length")? },
            "sphere" => Shape::Sphere { radius: size("radius")? },
            "mesh" => {
                let scale = match element.node.attribute("scale").map(|text| text.split_whitespace().count()) {
                    None | Some(0) => [1.0; 3],
                    Some(1) => [element.number("scale")?; 3],
                    _ => element.numbers("scale")?,
                };
                Shape::Mesh {
                    mesh: self.meshes.load(&element.require("filename")?, self.meshes.folder())?,
                    scale: scale.into(),
                }
            }
            other => {
                element.note(Diagnostic::warning(format!("the shape <{other}> is not known, and is not used")));
                return None;
            }
        };
        Some(Geometry::new(shape, holder.origin(), color))
    }
}
