//! SDFormat 1.4 to 1.11: one model, or a world of them.

mod frames;
mod include;
mod joint;
mod link;
mod model;
mod tree;
mod values;

use robsim_base::{Diagnostic, Faults, Source, Vec3};
use robsim_model::Robot;

use crate::Lookup;
use crate::element::{Element, Files, Unused, with_files};
use crate::shapes::MeshCache;

struct Reader<'a, 'b> {
    files: Files<'a>,
    lookup: &'b Lookup<'b>,
    meshes: MeshCache<'b>,
    unused: Unused,
    /// The models being read, outermost first.
    open: Vec<Element<'a>>,
    links: usize,
    /// Those of the meshes that were weighed.
    triangles: usize,
}

pub(crate) fn read(source: &Source, lookup: &Lookup, faults: &Faults) -> Option<Robot> {
    with_files(source, faults, |root, files| {
        let top = top_element(root)?;
        let meshes = MeshCache::new(lookup, faults);
        let mut reader =
            Reader { files, lookup, meshes, unused: Unused::default(), open: Vec::new(), links: 0, triangles: 0 };
        let is_usual = |gravity: Vec3| gravity.x == 0.0 && gravity.y == 0.0 && gravity.z == -9.81;
        for holder in top.children("physics").chain([top]).filter(|_| top.tag() == "world") {
            if holder.vector_in("gravity").is_some_and(|gravity| !is_usual(gravity)) {
                reader.unused.add("gravity settings", holder);
            }
        }
        let scope = faults.unless_any(|| reader.model(top, false));
        reader.meshes.finish();
        reader.unused.report(faults);
        tree::draft(top, scope?)?.finish(faults)
    })
}

/// The world or the model that a file holds.
fn top_element(root: Element) -> Option<Element> {
    let version = root.require("version")?;
    if root.minor_version().is_none_or(|minor| !(4..=11).contains(&minor)) {
        let fault = Diagnostic::warning(format!("SDFormat {} is read as the nearest of 1.4 to 1.11", version.text));
        root.note(fault.remedy("check the result with `robsim check`"));
    }
    let mut all = root.elements().filter(|child| ["world", "model"].contains(&child.tag()));
    let first = all.next();
    if first.is_none() {
        root.note(Diagnostic::error("this file has no <model> and no <world>"));
    }
    if let Some(second) = all.next() {
        let fault = Diagnostic::error("a file holds one <model> or one <world>, but here is a second");
        second.note(fault.remedy("put the models in one <world>, or each in its own file"));
    }
    first
}
