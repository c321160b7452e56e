//! `<include>`: finds the model that an address names.

use std::path::{Path, PathBuf};

use robsim_base::{Diagnostic, Severity};

use super::Reader;
use crate::draft::Named;
use crate::element::Element;

/// These come with Gazebo, and nearly every world names them. Neither has a link that moves.
const SCENERY: [&str; 2] = ["sun", "ground_plane"];

impl<'a> Reader<'a, '_> {
    /// `None` also for a light, which is no fault.
    pub(super) fn included(&mut self, include: Element<'a>) -> Option<Element<'a>> {
        let faults = include.context.faults;
        include.check_spelling(&["uri", "name", "pose", "static", "placement_frame", "merge"]);
        let address = include.require_child("uri")?.content();
        // Gazebo looks for a bare name among its models too.
        let find = |address: &str| self.lookup.file(&include.folder(), address);
        let found = find(&address.text).or_else(|fault| match address.text.contains([':', '/']) {
            true => Err(fault),
            false => find(&format!("model://{}", address.text)).map_err(|_| fault),
        });
        let found = faults.take(found.map_err(|fault| {
            let name = address.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let is_scenery = SCENERY.contains(&name.to_lowercase().replace("%20", " ").replace(' ', "_").as_str());
            let severity = if is_scenery { Severity::Warning } else { Severity::Error };
            Diagnostic { severity, ..fault }.at(&address.location)
        }))?;
        found.warning.into_iter().for_each(|warning| include.note(warning));
        let path = if found.path.is_dir() { self.file_of_model(&found.path, &address)? } else { found.path };
        let root = self.files.open(&path, &address.location)?;
        if root.tag() != "sdf" {
            let fault = Diagnostic::error(format!("`{}` is not SDFormat, so it cannot be included", path.display()));
            return faults.refuse(fault.at(&address.location).remedy("convert it to SDFormat, or load it by itself"));
        }
        root.children("actor").for_each(|actor| self.unused.add("actors", actor));
        if root.children("light").chain(root.children("actor")).next().is_some() {
            return root.child("model");
        }
        let model = root.require_child("model")?;
        if self.open.iter().any(|open| open.node == model.node) {
            let fault = Diagnostic::error(format!("`{}` includes itself, in a circle", path.display()));
            return faults.refuse(fault.at(&address.location).remedy("remove one <include> of the circle"));
        }
        Some(model)
    }

    /// The file of the newest version that the folder's `model.config` lists.
    fn file_of_model(&mut self, folder: &Path, address: &Named) -> Option<PathBuf> {
        let config = folder.join("model.config");
        if !config.exists() {
            return Some(folder.join("model.sdf"));
        }
        let config = self.files.open(&config, &address.location)?;
        let minor = |entry: &Element| entry.node.attribute("version")?.trim().strip_prefix("1.")?.parse::<u32>().ok();
        let newest = config.children("sdf").max_by_key(|entry| minor(entry).filter(|minor| *minor <= 11));
        Some(folder.join(newest.or_else(|| config.require_child("sdf"))?.content().text))
    }
}
