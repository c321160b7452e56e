//! The meshes that one file names. Each is read once, and what is wrong with it is said once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_base::display::and_likewise;
use robsim_base::{Diagnostic, Faults, Severity, limits};
use robsim_model::Mesh;

use crate::Lookup;
use crate::draft::Named;

pub struct MeshCache<'a> {
    lookup: &'a Lookup<'a>,
    faults: &'a Faults,
    by_address: HashMap<(PathBuf, String), Result<Arc<Mesh>, Diagnostic>>,
    by_file: HashMap<PathBuf, Result<Arc<Mesh>, Diagnostic>>,
    triangles: usize,
    /// A missing package or a moved folder troubles every mesh alike. So each remedy is given once, with a count.
    warnings: Vec<(Diagnostic, usize)>,
}

impl<'a> MeshCache<'a> {
    pub fn new(lookup: &'a Lookup<'a>, faults: &'a Faults) -> Self {
        Self { lookup, faults, by_address: HashMap::new(), by_file: HashMap::new(), triangles: 0, warnings: Vec::new() }
    }

    /// The mesh at `address`, which may be relative to `folder`. One that cannot be read gives a warning.
    pub(crate) fn load(&mut self, address: &Named, folder: &Path) -> Option<Arc<Mesh>> {
        let is_new = !self.by_address.contains_key(&(folder.to_owned(), address.text.clone()));
        let result = self.fetch(address, folder);
        if let (Err(fault), true) = (&result, is_new) {
            let cause =
                format!("{}; if its shape is for collisions, paths and bodies will pass through it", fault.cause);
            self.warn(Diagnostic { severity: Severity::Warning, cause, ..fault.clone() }, address);
        }
        result.ok()
    }

    /// Like [`MeshCache::load`], for a mesh that cannot be done without.
    pub(crate) fn require(&mut self, address: &Named, folder: &Path) -> Option<Arc<Mesh>> {
        let result = self.fetch(address, folder);
        self.faults.take(result.map_err(|fault| fault.or_at(&address.location)))
    }

    pub(crate) fn folder(&self) -> &'a Path {
        &self.lookup.folder
    }

    fn fetch(&mut self, address: &Named, folder: &Path) -> Result<Arc<Mesh>, Diagnostic> {
        let key = (folder.to_owned(), address.text.clone());
        if !self.by_address.contains_key(&key) {
            let result = self.lookup.file(folder, &address.text).and_then(|found| {
                found.warning.into_iter().for_each(|warning| self.warn(warning, address));
                self.read(found.path.canonicalize().unwrap_or(found.path), address)
            });
            self.by_address.insert(key.clone(), result);
        }
        self.by_address[&key].clone()
    }

    fn read(&mut self, path: PathBuf, address: &Named) -> Result<Arc<Mesh>, Diagnostic> {
        if let Some(known) = self.by_file.get(&path) {
            return known.clone();
        }
        if self.triangles > limits::ROBOT_TRIANGLES {
            let cause = format!(
                "`{}` is not read: the meshes before it have more than {} triangles",
                address.text,
                limits::ROBOT_TRIANGLES
            );
            return Err(Diagnostic::error(cause).remedy("use coarser meshes"));
        }
        let result = crate::mesh::read(&path).map(|(mesh, warnings)| {
            self.triangles += mesh.triangles.len();
            warnings.into_iter().for_each(|warning| self.warn(warning, address));
            mesh
        });
        self.by_file.insert(path, result.clone());
        result
    }

    fn warn(&mut self, warning: Diagnostic, address: &Named) {
        let remedy = warning.remedy.as_ref();
        match self.warnings.iter_mut().take(200).find(|(first, _)| remedy.is_some() && first.remedy.as_ref() == remedy)
        {
            Some((_, others)) => *others += 1,
            None => self.warnings.push((warning.or_at(&address.location), 0)),
        }
    }

    pub fn finish(self) {
        for (warning, others) in self.warnings {
            self.faults.push(Diagnostic { cause: warning.cause.clone() + &and_likewise(others), ..warning });
        }
    }
}
