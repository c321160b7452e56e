//! `extends`: a scenario that is another with changes.

use std::path::Path;

use robsim_base::{Diagnostic, Faults, limits};
use robsim_formats::toml_file::{self, Node};

use crate::files;

/// `own` laid over all that it extends. Their texts are added to `text`.
pub(super) fn resolve(
    mut own: Node,
    overrides: &[String],
    folder: &Path,
    text: &mut String,
    faults: &Faults,
) -> Option<Node> {
    // The other overrides are of the whole.
    let is_parent = |key: &str| key.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case("extends");
    for assignment in overrides.iter().filter(|own| own.split_once('=').is_some_and(|own| is_parent(own.0))) {
        own.set(assignment, faults);
    }
    let mut line = vec![own];
    while line.last()?.has("extends") {
        let part = line.last()?.part(&["extends"]);
        let field = part.root(faults).table(&["extends"])?.get("extends")?;
        let name = field.text()?;
        if line.len() > limits::EXTENSIONS {
            let cause = format!("scenarios extend each other more than {} deep, or in a ring", limits::EXTENSIONS);
            return field.refuse(Diagnostic::error(cause));
        }
        // Else the paths within it would lead elsewhere.
        if name.contains(['/', '\\']) {
            return field.refuse(Diagnostic::error("a scenario extends a bundled one, or one in its own folder"));
        }
        let source = field.take(files::open(folder, Path::new(name)))?.0;
        text.extend(["\n\n# It extends ", name, ", which is:\n", source.text()]);
        line.push(toml_file::parse(&source, faults)?);
    }
    line.into_iter().rev().reduce(Node::overlaid)
}
