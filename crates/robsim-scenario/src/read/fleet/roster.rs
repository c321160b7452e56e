//! What is done to a document before its robots are read: a robot file's `vehicle` and `sensors` are laid under the
//! scenario's, and a `count` becomes so many robots.

use std::path::Path;

use robsim_base::{Faults, Source, limits};
use robsim_formats::toml_file::{self, Node};

use crate::files;

/// The keys that a robot file and a scenario's robot have alike.
pub(in crate::read) const EQUIPMENT: [&str; 2] = ["vehicle", "sensors"];

const CLASSES: &str = r#"
[usarsim.classes]
P2AT.model = "p2at"
P3AT.model = "p2at"
P2DX.model = "p2dx"
Buggy.model = "buggy"
Omni.model = "omni"
"#;

/// What is wrong with the file is told when the robot is read.
fn equipment_of(robot: &Node, folder: &Path) -> Option<Node> {
    let quiet = Faults::default();
    let source = files::open(folder, Path::new(robot.get("model")?.named("model", &quiet).text()?)).ok()?.0;
    let file = if robsim_formats::is_xml(&source) { None } else { toml_file::parse(&source, &quiet) }?;
    Some(file.part(&EQUIPMENT))
}

fn count_of(robot: &Node, faults: &Faults) -> Option<usize> {
    let field = robot.get("count")?.named("count", faults);
    crate::read::count(&field, [1, limits::VEHICLES])
}

pub(in crate::read) fn complete(mut document: Node, folder: &Path, is_hosting: bool, faults: &Faults) -> Node {
    if (is_hosting || document.has("usarsim"))
        && let Some(usual) = toml_file::parse(&Source::new("the usual classes", CLASSES), faults)
    {
        document = usual.overlaid(document);
    }
    let stated = document.part(&["robots"]);
    let mut equip = |name: &str, robot: Node| {
        vec![(name.into(), equipment_of(&robot, folder).into_iter().fold(robot, |own, under| under.overlaid(own)))]
    };
    [&["robots"][..], &["usarsim", "classes"]].into_iter().for_each(|keys| document.change_entries(keys, &mut equip));
    // An entry with the name of one of several, and with no model, changes just that one.
    let (mut merged, mut total) = (Vec::new(), 0);
    document.change_entries(&["robots"], &mut |name, robot| {
        let Some(count) = count_of(&robot, faults).filter(|_| total <= limits::VEHICLES) else {
            return vec![(name.into(), robot)];
        };
        total += count;
        let copy = |name: String| {
            let change = stated.get("robots").and_then(|own| own.get(&name)).filter(|own| !own.has("model"));
            merged.extend(change.map(|_| name.clone()));
            (name, change.into_iter().fold(robot.clone(), |own, change| own.overlaid(change.clone())))
        };
        (1..=count).map(|own| format!("{name}{own}")).map(copy).collect()
    });
    document.change_entries(&["robots"], &mut |name, robot| {
        let is_merged = !robot.has("model") && merged.iter().any(|own| own.eq_ignore_ascii_case(name));
        Vec::from_iter((!is_merged).then(|| (name.into(), robot)))
    });
    document
}
