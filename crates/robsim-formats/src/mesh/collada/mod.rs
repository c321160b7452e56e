//! COLLADA: the scene's nodes, and the colours that they bind.
//!
//! `<up_axis>` does not turn the vertices, since RViz, Gazebo and Pinocchio do not, and robots are drawn to suit them.

mod document;
mod geometry;

use std::collections::HashMap;
use std::rc::Rc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Quat, Source, Vec3, limits};
use robsim_model::Mesh;
use roxmltree::{Node, NodeId};

use super::affine::Affine;
use super::builder::{Builder, Color};
use super::{beyond_limit, damaged, number, warn_once};
use document::{File, child, children};
use geometry::Geometries;

pub(super) fn read(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    if source.text().bytes().filter(|byte| matches!(byte, b'<' | b'=')).count() > limits::MESH_RECORDS {
        return Err(beyond_limit("tags and attributes", limits::MESH_RECORDS));
    }
    let tidied = crate::xml::tidy(source)?;
    let document = crate::xml::parse(source, &tidied)?;
    let root = document.root_element();
    if !root.has_tag_name("COLLADA") {
        return Err(Diagnostic::error(format!("it holds <{}>, which is no mesh", root.tag_name().name()))
            .remedy("if it was downloaded, get the raw file and not the page that shows it"));
    }
    let file = &File::new(source, root);
    let unit = match child(root, "asset").and_then(|asset| child(asset, "unit")) {
        Some(unit) if !unit.has_attribute("meter") => {
            let name = unit.attribute("name").unwrap_or("meter");
            if Kind::Length.scale_of(name).is_ok_and(|metres| metres != 1.0) {
                let warning =
                    Diagnostic::warning(format!("its unit is named `{name}` but has no `meter`, so it is a metre"));
                warnings.push(warning.at(&file.locate(unit)).remedy("give the unit's size, as in meter=\"0.0254\""));
            }
            1.0
        }
        Some(unit) => (unit.attribute("meter").and_then(|text| number(text.trim()).ok()))
            .filter(|&metres| metres > 0.0)
            .ok_or_else(|| file.fault(unit, "`meter` is not a positive number"))?,
        None => 1.0,
    };
    let whole = Affine::stretch(Vec3::from([unit; 3]));
    let mut scene = Scene {
        file,
        warnings,
        builder: Builder::default(),
        geometries: Geometries::default(),
        nodes: HashMap::new(),
        colors: HashMap::new(),
    };
    let stated = child(root, "scene").and_then(|scene| child(scene, "instance_visual_scene"));
    let stated = stated.and_then(|instance| file.target(instance, "url", "visual_scene").ok());
    match stated.or_else(|| root.descendants().find(|node| node.has_tag_name("visual_scene"))) {
        Some(top) => scene.place(top, whole, 0)?,
        None => {
            for geometry in root.descendants().filter(|node| node.has_tag_name("geometry")) {
                scene.place_geometry(geometry, &whole, &HashMap::new())?;
            }
        }
    }
    Ok(scene.builder.finish())
}

/// A `<node>`, read once however often it is placed.
struct Contents<'a> {
    placement: Affine,
    nodes: Vec<Node<'a, 'a>>,
    /// Each with the colours of its material symbols.
    geometries: Vec<(Node<'a, 'a>, HashMap<&'a str, Color>)>,
}

struct Scene<'a, 'w> {
    file: &'a File<'a>,
    warnings: &'w mut Vec<Diagnostic>,
    builder: Builder,
    geometries: Geometries<'a>,
    nodes: HashMap<NodeId, Rc<Contents<'a>>>,
    colors: HashMap<NodeId, Color>,
}

impl<'a> Scene<'a, '_> {
    fn place(&mut self, node: Node<'a, 'a>, outer: Affine, depth: usize) -> Result<(), Diagnostic> {
        self.builder.visit(depth)?;
        if !self.nodes.contains_key(&node.id()) {
            let contents = self.contents(node)?;
            self.nodes.insert(node.id(), Rc::new(contents));
        }
        let contents = self.nodes[&node.id()].clone();
        let placement = outer * contents.placement;
        for (geometry, colors) in &contents.geometries {
            self.place_geometry(*geometry, &placement, colors)?;
        }
        contents.nodes.iter().try_for_each(|&inner| self.place(inner, placement, depth + 1))
    }

    fn place_geometry(
        &mut self,
        geometry: Node<'a, 'a>,
        placement: &Affine,
        colors: &HashMap<&str, Color>,
    ) -> Result<(), Diagnostic> {
        self.builder.visit(0)?;
        for (symbol, part) in self.geometries.parts(self.file, geometry, self.warnings)? {
            // Some exporters leave the symbol out where there is only one material.
            let only = colors.values().next().filter(|_| colors.len() == 1);
            self.builder.place(part, placement, colors.get(symbol).or(only).copied().flatten())?;
        }
        Ok(())
    }

    fn contents(&mut self, node: Node<'a, 'a>) -> Result<Contents<'a>, Diagnostic> {
        let file = self.file;
        let mut own = Contents { placement: Affine::identity(), nodes: Vec::new(), geometries: Vec::new() };
        for inner in node.children() {
            match inner.tag_name().name() {
                "matrix" | "translate" | "rotate" | "scale" => own.placement = own.placement * step(file, inner)?,
                "node" => own.nodes.push(inner),
                "instance_node" => own.nodes.push(file.target(inner, "url", "node")?),
                "instance_geometry" => own.geometries.push((file.target(inner, "url", "geometry")?, self.bound(inner))),
                tag @ ("lookat" | "skew" | "instance_controller") => {
                    let warning = Diagnostic::warning(format!("<{tag}> is not used"));
                    let remedy = "export it again, with transforms and modifiers applied";
                    warn_once(self.warnings, warning.at(&file.locate(inner)).remedy(remedy));
                }
                _ => {}
            }
        }
        Ok(own)
    }

    fn bound(&mut self, instance: Node<'a, 'a>) -> HashMap<&'a str, Color> {
        let common = child(instance, "bind_material").and_then(|bind| child(bind, "technique_common"));
        let bindings = common.into_iter().flat_map(|common| children(common, "instance_material"));
        let color = |binding: Node<'a, 'a>| {
            let material = self.file.target(binding, "target", "material").ok()?;
            let effect = self.file.target(child(material, "instance_effect")?, "url", "effect").ok()?;
            let color = *self.colors.entry(effect.id()).or_insert_with(|| diffuse(self.file, effect));
            Some((binding.attribute("symbol")?, color))
        };
        bindings.filter_map(color).collect()
    }
}

/// Exporters disagree on what `<transparency>` means, so only the colour's own opacity counts.
fn diffuse(file: &File, effect: Node) -> Color {
    let diffuse = effect.descendants().find(|node| node.has_tag_name("diffuse"))?;
    match file.numbers(child(diffuse, "color")?).ok()?[..] {
        [red, green, blue] => Some([red, green, blue, 1.0]),
        [red, green, blue, opacity] => Some([red, green, blue, opacity]),
        _ => None,
    }
}

fn step(file: &File, node: Node) -> Result<Affine, Diagnostic> {
    Ok(match (node.tag_name().name(), &file.numbers(node)?[..]) {
        ("matrix", entries) if entries.len() == 16 => Affine::from_entries(|row, column| entries[4 * row + column]),
        ("translate", &[x, y, z]) => Affine::shift(Vec3::new(x, y, z)),
        ("scale", &[x, y, z]) => Affine::stretch(Vec3::new(x, y, z)),
        ("rotate", &[x, y, z, degrees]) => {
            let axis = Vec3::new(x, y, z).normalized().unwrap_or_default();
            Affine::linear(Quat::from_rotation_vector(axis * degrees.to_radians()).to_matrix())
        }
        (tag, numbers) => {
            return Err(damaged(format!("<{tag}> cannot have {} numbers", numbers.len())).at(&file.locate(node)));
        }
    })
}
