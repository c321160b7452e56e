//! STEP (AP203, AP214 and AP242): parts, and the assemblies that place them.

mod file;
mod geometry;
mod solid;
mod style;

use std::collections::{BTreeMap, HashMap, HashSet};

use robsim_base::{Diagnostic, Pose, Source, Vec3};
use robsim_model::Mesh;

use crate::mesh::affine::Affine;
use crate::mesh::builder::Builder;
use crate::mesh::warn_once;
use file::{File, Value};
use solid::Solids;

pub(in crate::mesh) fn read(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    let text = file::tidy(source.text());
    let file = &File::new(source, &text)?;
    if let Some(external) = file.entities().find(|entity| entity.kind() == "DOCUMENT_FILE") {
        let warning = Diagnostic::warning("the other files that it names (DOCUMENT_FILE) are not read");
        warnings.push(warning.at(&external.location()).remedy("if they hold parts, export the assembly as one file"));
    }
    let mut assembly = Assembly::default();
    let products = definitions(file, true);
    let placed = assembly.link(file, &products)?;
    // The shape of an aspect, such as a face with a tolerance, repeats a piece of its product's shape.
    let aspects = definitions(file, false);
    let is_aspect = |shape: Value| aspects.contains_key(&shape.id()) && !products.contains_key(&shape.id());
    let shapes = || file.entities().filter(|&entity| is_shape(entity) && !is_aspect(entity));
    for root in shapes().filter(|shape| !placed.contains(&shape.id())) {
        assembly.place(root, Pose::identity(), 0)?;
    }
    if let Some(lost) = shapes().find(|shape| !assembly.copies.contains_key(&shape.id())) {
        return Err(lost.fault("this shape is placed only within itself"));
    }
    let colors = style::colors(file);
    assembly.build(Solids { colors, warnings, edges: HashMap::new(), splines: HashMap::new(), work: 0 })
}

fn is_shape(entity: Value) -> bool {
    entity.kind().ends_with("SHAPE_REPRESENTATION") && !entity.kind().starts_with("CONTEXT_DEPENDENT")
}

/// What each shape is the shape of: products, or else aspects of them.
fn definitions<'a>(file: &'a File<'a>, of_products: bool) -> HashMap<usize, usize> {
    let stated = file.entities().filter(|entity| entity.kind() == "SHAPE_DEFINITION_REPRESENTATION");
    let pairs = stated.filter_map(|entity| Some((entity.get(1).ok()?, entity.get(0).ok()?.get(2).ok()?)));
    let wanted = pairs.filter(|(_, owner)| owner.kind().starts_with("PRODUCT_DEFINITION") == of_products);
    wanted.map(|(shape, owner)| (shape.id(), owner.id())).collect()
}

/// STEP's usual unit, for a file that states none.
const MILLIMETRE: f64 = 1e-3;

/// The frame `entity` of `shape`, in metres.
fn frame(entity: Value, shape: Value) -> Result<Pose, Diagnostic> {
    let own = geometry::frame(entity)?;
    Ok(Pose { position: own.position * style::unit(shape, "LENGTH_UNIT")?.unwrap_or(MILLIMETRE), ..own })
}

#[derive(Default)]
struct Assembly<'a> {
    /// The shapes that each shape places.
    links: HashMap<usize, Vec<(Value<'a>, Pose)>>,
    placed: Vec<(Value<'a>, Pose)>,
    /// Each shape, and how often it is placed.
    copies: BTreeMap<usize, (Value<'a>, usize)>,
    builder: Builder,
}

impl<'a> Assembly<'a> {
    /// Finds which shape places which, and returns those that are placed.
    fn link(&mut self, file: &'a File<'a>, products: &HashMap<usize, usize>) -> Result<HashSet<usize>, Diagnostic> {
        let of_kind = |kind: &'static str| file.entities().filter(move |entity| entity.kind() == kind);
        // Exporters write the two sides of a relationship in either order, so the products say which is the part.
        let usage = |own: Value| Some((own.get(0).ok()?.id(), own.get(1).ok()?.get(2).ok()?.get(4).ok()?.id()));
        let used: HashMap<_, _> = of_kind("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION").filter_map(usage).collect();
        let (mut links, mut same) = (Vec::new(), Vec::new());
        for entity in file.entities() {
            if let Some(moved) = entity.part("REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION") {
                let sides = entity.part("REPRESENTATION_RELATIONSHIP").ok_or_else(|| entity.unhandled())?;
                let (shapes, frames) = ([sides.get(2)?, sides.get(3)?], moved.get(0)?);
                if frames.kind() != "ITEM_DEFINED_TRANSFORMATION" {
                    return Err(frames.unhandled());
                }
                let is_swapped = used.get(&entity.id()).is_some_and(|part| products.get(&shapes[1].id()) == Some(part));
                let (mut items, (part, whole)) =
                    ([frames.get(2)?, frames.get(3)?], if is_swapped { (1, 0) } else { (0, 1) });
                let holds = |item: Value| {
                    shapes[whole].get(1).is_ok_and(|all| all.items().flatten().any(|own| own.id() == item.id()))
                };
                if is_swapped && holds(items[part]) && !holds(items[whole]) {
                    items.reverse();
                }
                let pose = frame(items[whole], shapes[whole])? * frame(items[part], shapes[part])?.inverse();
                links.push((shapes[whole], shapes[part], pose));
            } else if entity.kind() == "SHAPE_REPRESENTATION_RELATIONSHIP" {
                same.push([entity.get(2)?, entity.get(3)?]);
            } else if is_shape(entity) {
                for item in entity.get(1)?.each(Ok)?.into_iter().filter(|item| item.kind() == "MAPPED_ITEM") {
                    let (origin, part) = (item.get(1)?.get(0)?, item.get(1)?.get(1)?);
                    links.push((entity, part, frame(item.get(2)?, entity)? * frame(origin, part)?.inverse()));
                }
            }
        }
        let placed: HashSet<usize> = links.iter().map(|(_, part, _)| part.id()).collect();
        for [a, b] in same.into_iter().filter(|pair| pair.iter().all(|&shape| is_shape(shape))) {
            let rank = |shape: Value| (placed.contains(&shape.id()), products.contains_key(&shape.id()));
            links.push(if rank(b) > rank(a) { (b, a, Pose::identity()) } else { (a, b, Pose::identity()) });
        }
        links.iter().for_each(|&(whole, part, pose)| self.links.entry(whole.id()).or_default().push((part, pose)));
        Ok(links.iter().map(|(_, part, _)| part.id()).collect())
    }

    fn place(&mut self, shape: Value<'a>, pose: Pose, depth: usize) -> Result<(), Diagnostic> {
        self.builder.visit(depth)?;
        self.placed.push((shape, pose));
        self.copies.entry(shape.id()).or_insert((shape, 0)).1 += 1;
        let inner = self.links.get(&shape.id()).cloned().unwrap_or_default();
        inner.into_iter().try_for_each(|(part, own)| self.place(part, pose * own, depth + 1))
    }

    fn build(mut self, mut solids: Solids) -> Result<Mesh, Diagnostic> {
        let mut all = Vec::new();
        for &(shape, copies) in self.copies.values() {
            let (items, radians) = items(shape)?;
            all.extend(items.into_iter().map(|item| (item, radians, copies)));
        }
        solids.check_forecast(&all)?;
        let parts = self.copies.iter().map(|(&id, &(shape, _))| Ok((id, part(shape, &mut solids)?)));
        let parts = parts.collect::<Result<HashMap<_, _>, Diagnostic>>()?;
        for (shape, pose) in self.placed {
            let (mesh, unit) = &parts[&shape.id()];
            let placement =
                Affine { linear: pose.rotation, shift: pose.position } * Affine::stretch(Vec3::from([*unit; 3]));
            self.builder.place(mesh, &placement, None)?;
        }
        Ok(self.builder.finish())
    }
}

/// What a shape holds itself, and the size of its unit of angle.
fn items(shape: Value) -> Result<(Vec<Value>, f64), Diagnostic> {
    let own = shape.get(1)?.each(Ok)?.into_iter().filter(|item| item.kind() != "MAPPED_ITEM");
    Ok((own.collect(), style::unit(shape, "PLANE_ANGLE_UNIT")?.unwrap_or(1.0)))
}

/// A shape's own solids, with their unit.
fn part(shape: Value, solids: &mut Solids) -> Result<(Mesh, f64), Diagnostic> {
    let (mut builder, (items, radians)) = (Builder::default(), items(shape)?);
    items.into_iter().try_for_each(|item| solids.add(item, radians, &mut builder))?;
    let (mesh, unit) = (builder.finish(), style::unit(shape, "LENGTH_UNIT")?);
    if unit.is_none() && !mesh.triangles.is_empty() {
        let warning = Diagnostic::warning("it states no unit of length, so millimetres are assumed");
        warn_once(solids.warnings, warning.at(&shape.location()).remedy("check its size"));
    }
    Ok((mesh, unit.unwrap_or(MILLIMETRE)))
}
