//! Mesh files.

use std::path::Path;
use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_model::Mesh;

/// The whole file as one mesh in metres, with what was doubtful in it. The caller says where the file is named.
pub fn read(path: &Path) -> Result<(Arc<Mesh>, Vec<Diagnostic>), Diagnostic> {
    Err(Diagnostic::error(format!("the mesh `{}` is not read", path.display())))
}
