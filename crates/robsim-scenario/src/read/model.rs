//! One robot's model: its file, and what the scenario changes in it.

use std::collections::HashSet;
use std::path::Path;

use robsim_base::{Diagnostic, Location, limits};
use robsim_formats::MeshCache;
use robsim_formats::robot_toml::{self, contact, link, parts};
use robsim_formats::toml_file::{Field, Table};
use robsim_model::{Link, Robot};

use crate::{Catalogue, RobotSettings, files};

/// The robot that `key` of `table` names, and its file's name as the table gives it.
pub(super) fn load(table: &Table, key: &str, folder: &Path, shared: &RobotSettings) -> Option<(Robot, String)> {
    let mut settings = shared.clone();
    let entries = |key| table.read(key, Field::entries).unwrap_or_default().into_iter().map(|(field, _)| field);
    for field in entries("packages") {
        settings
            .lookup
            .packages
            .extend(field.text().map(|path| format!("{}={}", field.key(), folder.join(path).display())));
    }
    // What the caller says wins over the file.
    for field in entries("args").filter(|field| shared.lookup.arguments.iter().all(|(name, _)| name != field.key())) {
        settings.lookup.arguments.extend(field.as_word().map(|value| (field.key().to_owned(), value)));
    }
    settings.srdf = settings.srdf.or_else(|| table.read("srdf", Field::text).map(|path| folder.join(path)));
    let model = table.require(key, "\"arm.urdf\"")?;
    let (source, own_folder) = model.take(files::open(folder, Path::new(model.text()?)))?;
    Some((files::read_robot(&source, &own_folder, &settings, model.faults())?, model.text()?.to_owned()))
}

/// Applies the keys `links`, `joints` and `drives`.
pub(super) fn change(
    table: &Table,
    robot: &mut Robot,
    (meshes, catalogue): (&mut MeshCache, &Catalogue),
    has_law: bool,
) {
    for (field, location) in table.read("links", Field::entries).unwrap_or_default() {
        let index = field.faults().take(robot.find_link(field.key()).map_err(|fault| fault.at(location)));
        let (Some(index), Some(own)) = (index, field.table(&[&link::KEYS[..], &contact::MATERIAL_KEYS].concat()))
        else {
            continue;
        };
        let Link { name, mass, visuals, collisions, flexible, .. } = &mut robot.links[index];
        own.read("flexible", |field| link::flexible(field, flexible));
        link::apply(&own, link::Body { mass, visuals, collisions }, meshes);
        let is_checked = own.read("check_inertia", Field::flag) != Some(false);
        if let (Some(inertia), Some(why), true) = (own.get("inertia"), mass.impossibility(), is_checked) {
            inertia.note(Diagnostic::warning(format!("no real body is like link `{name}`: {why}")));
        }
    }
    for (field, location) in table.read("joints", Field::entries).unwrap_or_default() {
        let index = robot.find_joint(field.key()).map_or_else(|| robot.find_axis(field.key()), Ok);
        field
            .faults()
            .take(index.map_err(|fault| fault.at(location)))
            .and_then(|index| change_joint(&field, robot, index));
    }
    change_drives(table.get("drives"), robot, catalogue, has_law);
}

/// `"*"` is for every joint with an actuator, and lies under that joint's own entry.
fn change_drives(field: Option<Field>, robot: &mut Robot, catalogue: &Catalogue, has_law: bool) {
    let entries = field.and_then(|own| own.entries()).unwrap_or_default();
    let (for_all, named): (Vec<_>, Vec<_>) = entries.into_iter().partition(|own| own.0.key() == "*");
    let named = find_joints(named, robot);
    for (index, Link { joint, .. }) in robot.links.iter_mut().enumerate() {
        let shared =
            for_all.iter().filter(|_| joint.is_axis() && joint.drive.actuated && !joint.grips).map(|own| own.0);
        let layers: Vec<Field> = shared.chain(named.iter().filter(|own| own.0 == index).map(|own| own.1)).collect();
        robot_toml::drive::read(&layers, has_law, catalogue, joint);
    }
}

pub(super) fn check_beams(table: &Table, robot: &Robot) -> Option<()> {
    let field = table.get("links").unwrap_or(table.whole());
    let beams = || robot.links.iter().enumerate().filter_map(|(index, link)| Some((index, link.flexible.as_ref()?)));
    if beams().count() > limits::FLEXIBLE_LINKS {
        return field
            .refuse(Diagnostic::error(format!("a robot is limited to {} flexible links", limits::FLEXIBLE_LINKS)));
    }
    let Some((link, _)) = beams().find(|(link, own)| robot.beam_ends(*link, own).is_none()) else { return Some(()) };
    let fault = Diagnostic::error(format!("nothing says where the flexible link `{}` ends", robot.links[link].name));
    field.refuse(fault.remedy("give that in its frame, as in: flexible.to = [\"1 m\", 0, 0]"))
}

fn change_joint(field: &Field, robot: &mut Robot, index: usize) -> Option<()> {
    let table = field.table(&["limits", "position", "rpy", "quaternion", "mass"])?;
    table.get("limits").and_then(|limits| limits.take(robot.find_axis(field.key())));
    let Link { joint, parent, .. } = &mut robot.links[index];
    table.read("limits", |field| robot_toml::limits(field, joint.kind, &mut joint.limits));
    joint.x_parent_joint.position = parts::position(&table).unwrap_or(joint.x_parent_joint.position);
    joint.x_parent_joint.rotation = parts::rotation(&table).unwrap_or(joint.x_parent_joint.rotation);
    let (own, is_on_parent) = table.read("mass", |field| link::joint_mass(field, joint))?;
    let carrier = parent.filter(|_| is_on_parent).unwrap_or(index);
    robot.links[carrier].mass = robot.links[carrier].mass.joined(&own);
    Some(())
}

/// The entries of a table whose keys name joints of `robot`, each with the robot's link that the joint carries.
pub(super) fn per_joint<'a>(field: Option<Field<'a>>, robot: &Robot) -> Vec<(usize, Field<'a>)> {
    find_joints(field.and_then(|field| field.entries()).unwrap_or_default(), robot)
}

fn find_joints<'a>(entries: Vec<(Field<'a>, &Location)>, robot: &Robot) -> Vec<(usize, Field<'a>)> {
    let mut seen = HashSet::new();
    let find = |(field, location): (Field<'a>, &Location)| {
        let twice = || Diagnostic::error(format!("joint `{}` is given twice", field.key()));
        let link = robot.find_axis(field.key()).and_then(|link| seen.insert(link).then_some(link).ok_or_else(twice));
        Some((field.faults().take(link.map_err(|fault| fault.at(location)))?, field))
    };
    entries.into_iter().filter_map(find).collect()
}
