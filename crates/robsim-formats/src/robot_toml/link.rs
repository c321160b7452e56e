//! A link's mass and shapes, and a joint's own mass, as robot files and scenarios both write them.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Sym3, Vec3};
use robsim_model::{Flexible, Geometry, Joint, JointKind, MassProperties};

use super::{contact, figures, parts};
use crate::MeshCache;
use crate::toml_file::{Field, Table};

pub const KEYS: [&str; 7] = ["mass", "density", "center", "inertia", "check_inertia", "shapes", "flexible"];

/// What a table can change of a link.
pub struct Body<'a> {
    pub mass: &'a mut MassProperties,
    pub visuals: &'a mut Vec<Geometry>,
    pub collisions: &'a mut Vec<Geometry>,
}

/// Changes what `table` names. With a new mass and no inertia, a link keeps the way that its mass is spread or, if it
/// has none yet, fills its shapes.
pub fn apply(table: &Table, Body { mass, visuals, collisions }: Body, meshes: &mut MeshCache) {
    let amount = table.at_most_one(&["mass", "density"]).map(|(key, _)| key);
    let has_spread =
        table.get("inertia").is_some() || (mass.inertia != Sym3::default() && table.get("shapes").is_none());
    let fills = amount == Some("density") || (amount.is_some() && !has_spread);
    let mut parts_mass = None;
    if table.get("shapes").is_some() {
        // That a shape which could not be read has no volume is no second fault.
        let read = table.whole().faults().unless_any(|| Some(shapes(&table.items("shapes"), meshes, fills)));
        let Some(read) = read else { return };
        (*visuals, *collisions, parts_mass) = read;
    }
    // A shape's own figures win over its link's, and a scenario's over those of the robot's file.
    let (stated, has_shapes) = (contact::material(table), table.get("shapes").is_some());
    for Geometry { material, .. } in collisions.iter_mut() {
        *material = if has_shapes { material.or(stated) } else { stated.or(*material) };
    }
    let solid = if collisions.is_empty() { &*visuals } else { &*collisions };
    if fills && (amount == Some("density") || !solid.is_empty()) {
        *mass = parts::filled(table, solid).unwrap_or_default();
    } else if let Some(new) = table.read("mass", |field| field.non_negative(Kind::Mass)) {
        *mass = mass.with_mass(new);
    } else if parts_mass.is_some() {
        *mass = MassProperties::default();
    }
    let stated = parts::mass_properties(table);
    mass.center = table.get("center").map_or(mass.center, |_| stated.center);
    mass.inertia = table.get("inertia").map_or(mass.inertia, |_| stated.inertia);
    *mass = parts_mass.map_or(*mass, |parts| mass.joined(&parts));
}

/// Those that are drawn, those that collide, and the sum of those that have a mass of their own.
fn shapes(
    items: &[Field],
    meshes: &mut MeshCache,
    are_needed: bool,
) -> (Vec<Geometry>, Vec<Geometry>, Option<MassProperties>) {
    let keys = [
        &parts::SHAPE_KEYS[..],
        &contact::MATERIAL_KEYS,
        &["position", "rpy", "quaternion", "color", "only", "mass", "density"],
    ]
    .concat();
    let (mut visuals, mut collisions, mut mass) = (Vec::new(), Vec::new(), None::<MassProperties>);
    for table in items.iter().filter_map(|item| item.table(&keys)) {
        let (x_link_shape, color) = (parts::pose(&table), table.read("color", parts::color));
        let uses = table.read("only", |field| field.choice(&[("visual", (true, false)), ("collision", (false, true))]));
        let (is_drawn, collides) = uses.unwrap_or((true, true));
        let has_mass = table.at_most_one(&["mass", "density"]).is_some();
        let Some(shape) = parts::shape(&table, meshes, has_mass || (are_needed && collides)) else { continue };
        let geometry = Geometry { shape, x_link_shape, color, material: contact::material(&table) };
        mass = parts::filled(&table, std::slice::from_ref(&geometry))
            .map(|own| mass.unwrap_or_default().joined(&own))
            .or(mass);
        visuals.extend(is_drawn.then(|| geometry.clone()));
        collisions.extend(collides.then_some(geometry));
    }
    (visuals, collisions, mass)
}

/// Changes what `field` names. `"none"` makes the link rigid.
pub fn flexible(field: &Field, flexible: &mut Option<Flexible>) -> Option<()> {
    if field.is("none") {
        return flexible.take().map(drop);
    }
    let table = field.table(&figures::keys::<Flexible>(&["ei", "from", "to"]))?;
    let rigidity = |field: &Field| field.positive(Kind::Rigidity);
    let stated = if flexible.is_none() { table.require("ei", "\"2000 N*m^2\"") } else { table.get("ei") };
    let bending =
        stated.and_then(|field| if field.is_list() { field.array(rigidity) } else { Some([rigidity(&field)?; 2]) });
    let mut own = Flexible {
        bending: bending.or(flexible.as_ref().map(|old| old.bending))?,
        ..flexible.take().unwrap_or_default()
    };
    for (key, end) in [("from", &mut own.from), ("to", &mut own.to)] {
        *end = table.read(key, |field| field.vector(Kind::Length)).map(Vec3::to_array).or(*end);
    }
    figures::read(&table, JointKind::Revolute, &mut own);
    *flexible = Some(own);
    Some(())
}

/// A joint's own mass, in the frame of the link that carries it, and whether that is the parent.
pub fn joint_mass(field: &Field, joint: &Joint) -> Option<(MassProperties, bool)> {
    let (own, is_on_parent) = if field.is_table() {
        let table = field.table(&["mass", "center", "inertia", "on"])?;
        table.require("mass", "\"2 kg\"");
        let is_on_parent = table.read("on", |field| field.choice(&[("child", false), ("parent", true)]));
        (parts::mass_properties(&table), is_on_parent.unwrap_or(false))
    } else {
        (MassProperties { mass: field.non_negative(Kind::Mass)?, ..MassProperties::default() }, false)
    };
    if let Some(why) = own.impossibility() {
        field.note(Diagnostic::warning(format!("no real body is like joint `{}`: {why}", joint.name)));
    }
    Some((own.placed(&if is_on_parent { joint.x_parent_joint } else { joint.x_joint_link.inverse() }), is_on_parent))
}
