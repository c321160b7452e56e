//! Our own robot file. `docs/robots.md` describes it. Scenarios share its parts.

pub mod contact;
pub mod drive;
pub mod figures;
mod ground;
pub mod link;
pub mod parts;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Faults, Location, Mat3, Pose, Vec3};
use robsim_model::{Joint, JointKind, Limits, MassProperties};

use crate::catalogue::Catalogue;
use crate::draft::{Draft, DraftClosure, DraftJoint, DraftLink, DraftMimic, Named};
use crate::toml_file::{Field, Node, Table};
use crate::{Lookup, MeshCache};

#[derive(Clone, Copy, PartialEq)]
enum Convention {
    Standard,
    Modified,
}

pub fn read(document: &Node, lookup: &Lookup, faults: &Faults) -> Option<robsim_model::Robot> {
    let file = document.root(faults);
    if document.has("robots") {
        let fault = Diagnostic::error("this is a scenario, but a robot is needed here");
        return file
            .refuse(fault.remedy("name its robot's `model`; the scenario's changes to that hold only in its runs"));
    }
    faults.unless_any(|| {
        let top = file.table(&[
            "format",
            "name",
            "title",
            "dh",
            "tool",
            "base",
            "joints",
            "exclusions",
            "closures",
            "catalogs",
            "sizing",
            "task",
            "vehicle",
            "sensors",
        ])?;
        top.check_format();
        top.read("title", Field::text);
        let conventions = [("standard", Convention::Standard), ("modified", Convention::Modified)];
        let convention = top.get("dh").map(|dh| dh.choice(&conventions).unwrap_or(Convention::Standard));
        let mut draft = Draft::new(top.read("name", Field::text).unwrap_or("robot"), file.location());
        draft.tool = top.read("tool", named);
        draft.exclusions = top.items("exclusions").iter().filter_map(pair).collect();
        for (field, _) in top.read("closures", Field::entries).unwrap_or_default() {
            let closure =
                |(closure, [a, b]): (_, [Field; 2])| Some(DraftClosure { closure, links: [named(&a)?, named(&b)?] });
            draft.closures.extend(contact::closure(&field).and_then(closure));
        }
        let (mut meshes, mut on_parents) = (MeshCache::new(lookup, faults), HashMap::<String, MassProperties>::new());
        let catalogue = Catalogue::load(&catalogue_files(&top, &lookup.folder, &lookup.settings.catalogues), faults);
        draft.links.push(read_link(top.get("base"), "base".into(), file, &mut meshes).0);
        for (index, field) in top.items("joints").into_iter().enumerate() {
            let keys = [
                "name",
                "type",
                "parent",
                "dh",
                "position",
                "rpy",
                "quaternion",
                "axis",
                "limits",
                "start",
                "drive",
                "mimic",
                "link",
                "mass",
            ];
            let Some(table) = field.table(&keys) else { continue };
            let (mut child, frame) = read_link(table.get("link"), format!("link{}", index + 1), field, &mut meshes);
            let previous = &draft.links[draft.links.len() - 1].name;
            let parent = table.read("parent", named).unwrap_or_else(|| previous.clone());
            let name = table.read("name", Field::text).map_or(format!("joint{}", index + 1), str::to_owned);
            let mut joint = joint(&table, name, convention, &catalogue);
            joint.x_joint_link = joint.x_joint_link * frame;
            if let Some((own, is_on_parent)) = table.read("mass", |field| link::joint_mass(field, &joint)) {
                let carrier =
                    if is_on_parent { on_parents.entry(parent.text.clone()).or_default() } else { &mut child.mass };
                *carrier = carrier.joined(&own);
            }
            let mimic = table.read("mimic", |field| mimic(field, joint.kind));
            draft.joints.push(DraftJoint {
                joint,
                location: field.location().clone(),
                parent,
                child: child.name.clone(),
                mimic,
            });
            draft.links.push(child);
        }
        for link in &mut draft.links {
            link.mass = on_parents.get(&link.name.text).map_or(link.mass, |own| link.mass.joined(own));
        }
        meshes.finish();
        draft.finish(faults)
    })
}

/// The files that the caller has `given`, and then those under the key `catalogs`.
pub fn catalogue_files(
    top: &Table,
    folder: &Path,
    given: &[(PathBuf, Option<Location>)],
) -> Vec<(PathBuf, Option<Location>)> {
    let fields = top.get("catalogs").filter(Field::is_text).map_or_else(|| top.items("catalogs"), |only| vec![only]);
    let file = |field: &Field| Some((folder.join(field.text()?.replace('\\', "/")), Some(field.location().clone())));
    given.iter().cloned().chain(fields.iter().filter_map(file)).collect()
}

fn named(field: &Field) -> Option<Named> {
    Some(Named::new(field.text()?, field.location()))
}

fn pair(field: &Field) -> Option<[Named; 2]> {
    match &field.list()?[..] {
        [first, second] => Some([named(first)?, named(second)?]),
        _ => field.refuse(Diagnostic::error("an exclusion is a pair of links' names")),
    }
}

/// A link, and its frame in that of the joint which `owner` describes.
fn read_link(field: Option<Field>, default_name: String, owner: Field, meshes: &mut MeshCache) -> (DraftLink, Pose) {
    let mut own = DraftLink::new(Named::new(default_name, field.unwrap_or(owner).location()));
    let placing: &[&str] = if field.is_some_and(|field| field.key().eq_ignore_ascii_case("base")) {
        &[]
    } else {
        &["position", "rpy", "quaternion"]
    };
    let Some(table) =
        field.and_then(|field| field.table(&[&["name"], &link::KEYS[..], &contact::MATERIAL_KEYS, placing].concat()))
    else {
        return (own, Pose::identity());
    };
    own.name = table.read("name", named).unwrap_or(own.name);
    own.check_inertia = table.read("check_inertia", Field::flag).unwrap_or(true);
    link::apply(
        &table,
        link::Body { mass: &mut own.mass, visuals: &mut own.visuals, collisions: &mut own.collisions },
        meshes,
    );
    table.read("flexible", |field| link::flexible(field, &mut own.flexible));
    (own, parts::pose(&table))
}

fn joint(table: &Table, name: String, convention: Option<Convention>, catalogue: &Catalogue) -> Joint {
    use JointKind::*;
    let kinds = [
        ("revolute", Revolute),
        ("continuous", Revolute),
        ("prismatic", Prismatic),
        ("fixed", Fixed),
        ("ball", Ball),
        ("floating", Free),
    ];
    let kind = table.read("type", |field| field.choice(&kinds)).unwrap_or(Revolute);
    let mut joint = Joint::new(name, kind, parts::pose(table));
    for other in ["position", "rpy", "quaternion", "axis"] {
        table.at_most_one(&["dh", other]);
    }
    if let Some((before, after)) = table.read("dh", |field| denavit_hartenberg(field, convention)) {
        (joint.x_parent_joint, joint.x_joint_link) = (before, after);
    }
    joint.axis = table.read("axis", contact::direction).unwrap_or(joint.axis);
    for field in
        ["axis", "limits", "start", "mimic"].iter().filter_map(|key| table.get(key)).filter(|_| !kind.has_one_axis())
    {
        field.note(Diagnostic::error(format!("only a joint with one axis takes `{}`", field.key())));
    }
    joint.start = table.read("start", |field| field.quantity(kind.units().position)).unwrap_or(0.0);
    table.read("drive", |field| drive::read(&[*field], false, catalogue, &mut joint));
    if let Some(field) =
        table.get("drive").filter(|_| joint.drive.is_rated() && (!kind.has_one_axis() || table.get("mimic").is_some()))
    {
        field.note(Diagnostic::error("only a hinge or a slide that mimics no other has a motor of its own"));
    }
    table.read("limits", |field| limits(field, kind, &mut joint.limits));
    if table.get("type").is_some_and(|field| field.is("continuous")) && joint.limits.position.is_some() {
        table.whole().note(Diagnostic::error("a continuous joint has no position limits").remedy("make it `revolute`"));
    }
    joint
}

/// The transforms before and after the joint's own motion along or about z.
fn denavit_hartenberg(field: &Field, convention: Option<Convention>) -> Option<(Pose, Pose)> {
    let row = field.table(&["theta", "d", "a", "alpha"])?;
    let value = |key, kind| row.read(key, |field| field.quantity(kind)).unwrap_or(0.0);
    let turn = Pose::turned(Mat3::about_z(value("theta", Kind::Angle)));
    let rise = Pose::at(Vec3::unit(2) * value("d", Kind::Length));
    let reach = Pose {
        rotation: Mat3::about_x(value("alpha", Kind::Angle)),
        position: Vec3::unit(0) * value("a", Kind::Length),
    };
    match convention {
        Some(Convention::Standard) => Some((turn, rise * reach)),
        Some(Convention::Modified) => Some((reach * turn * rise, Pose::identity())),
        None => field.refuse(
            Diagnostic::error("the file does not say which kind of DH table this is")
                .remedy("add dh = \"standard\" or dh = \"modified\" at the top"),
        ),
    }
}

/// Changes the limits that `field` names. `"none"` removes one, or all.
pub fn limits(field: &Field, kind: JointKind, limits: &mut Limits) -> Option<()> {
    if field.is("none") {
        *limits = Limits::default();
        return Some(());
    }
    let (table, units) = (field.table(&["position", "speed", "acceleration", "effort"])?, kind.units());
    if let Some(field) = table.get("position") {
        limits.position = if field.is("none") { None } else { field.range(units.position) };
    }
    for (key, kind, limit) in [
        ("speed", units.speed, &mut limits.speed),
        ("acceleration", units.acceleration, &mut limits.acceleration),
        ("effort", units.effort, &mut limits.effort),
    ] {
        let Some(field) = table.get(key) else { continue };
        *limit = if field.is("none") { None } else { field.non_negative(kind) };
        if limit.take_if(|limit| *limit == 0.0).is_some() {
            field.note(
                Diagnostic::warning(format!("a limit of zero on `{key}` is taken as not stated"))
                    .remedy("write \"none\""),
            );
        }
    }
    Some(())
}

fn mimic(field: &Field, kind: JointKind) -> Option<DraftMimic> {
    let table = field.table(&["joint", "multiplier", "offset"])?;
    Some(DraftMimic {
        multiplier: table.read("multiplier", |field| field.quantity(Kind::Number)).unwrap_or(1.0),
        offset: table.read("offset", |field| field.quantity(kind.units().position)).unwrap_or(0.0),
        source: named(&table.require("joint", "\"knuckle\"")?)?,
    })
}
