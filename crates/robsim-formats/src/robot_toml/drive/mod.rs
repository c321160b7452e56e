//! A joint's drive, as robot files and scenarios both write it.

mod controller;
pub(crate) mod parts;
mod servo;

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_model::{Amplifier, Brake, Drive, Friction, Joint, JointKind, PerDirection, ProcessNoise};

use crate::catalogue::Catalogue;
use crate::toml_file::{Field, Table, quoted};
pub use servo::{STAGE_KEYS, stage};

const KEYS: [&str; 11] = [
    "actuator",
    "controller",
    "stage",
    "amplifier",
    "motor",
    "brake",
    "gear",
    "bearing",
    "friction",
    "noise",
    "mass_included",
];
const ACTUATORS: [(&str, bool); 2] = [("none", false), ("ideal", true)];

/// Changes the parts of the joint's drive that `layers` name, each over the last. A law of the whole arm will give it a
/// controller if it `is_under_law`.
pub fn read(layers: &[Field], is_under_law: bool, catalogue: &Catalogue, joint: &mut Joint) -> Option<()> {
    let (kind, drive) = (joint.kind, &mut joint.drive);
    let (mut tables, faults) = (Vec::new(), layers.first()?.faults());
    for field in layers {
        if field.is_text() {
            tables.clear();
            *drive = match field.choice(&ACTUATORS)? {
                true => Drive { actuated: true, controller: None, ..drive.clone() },
                // With no motor there is no rotor. The joint's own friction stays.
                false => Drive { actuated: false, friction: drive.friction, ..Drive::default() },
            };
        } else {
            let table = field.table(&KEYS)?;
            faults.unless_any(|| read_parts(&table, kind, catalogue, drive))?;
            tables.push(table);
        }
    }
    // The units of a controller's gains follow from the parts.
    for table in &tables {
        if let Some(field) = table.get("controller") {
            drive.controller = if field.is("none") { None } else { Some(controller::read(&field, kind, drive)?) };
            drive.actuated |= drive.controller.is_some();
        }
        if let Some(actuated) = table.read("actuator", |field| field.choice(&ACTUATORS)) {
            (drive.actuated, drive.controller) = (actuated, None);
        }
        table.read("noise", |field| servo::noise(field, kind, drive));
    }
    match tables.last() {
        Some(table) if drive.controller.is_some() => check_chain(table, joint),
        Some(table) if !is_under_law => warn_of_unused(table, drive),
        _ => {}
    }
    Some(())
}

fn read_parts(table: &Table, kind: JointKind, catalogue: &Catalogue, drive: &mut Drive) -> Option<()> {
    table.read("friction", |field| friction(field, kind, &mut drive.friction));
    table.read("motor", |field| parts::read(field, kind, catalogue, &mut drive.motor));
    table.read("gear", |field| parts::read(field, kind, catalogue, &mut drive.gear));
    table.read("bearing", |field| parts::read(field, kind, catalogue, &mut drive.bearing));
    change(table, "amplifier", &mut drive.amplifier, servo::amplifier);
    change(table, "brake", &mut drive.brake, servo::brake);
    change(table, "stage", &mut drive.stage, |field, old| {
        stage(&field.table(&STAGE_KEYS)?).map(|own| *old = Some(own))
    });
    drive.mass_included = table.read("mass_included", Field::flag).unwrap_or(drive.mass_included);
    Some(())
}

/// `"none"` removes the part.
fn change<P: Default>(table: &Table, key: &str, part: &mut P, read: impl FnOnce(&Field, &mut P) -> Option<()>) {
    match table.get(key) {
        Some(field) if field.is("none") => *part = P::default(),
        Some(field) => _ = read(&field, part),
        None => {}
    }
}

/// What a simulation cannot do without.
pub fn check_chain(table: &Table, Joint { name, drive, .. }: &Joint) {
    let Drive { amplifier, motor, gear, .. } = drive;
    let at = |key| table.get(key).or(table.get("controller")).unwrap_or(table.whole());
    let is_electric =
        [motor.resistance, motor.inductance, amplifier.voltage_limit, amplifier.current_limit] != [None; 4];
    let sets_voltage = !amplifier.sets_current || amplifier.voltage_limit.or(motor.inductance).is_some();
    let missing = match motor.constant() {
        None if is_electric || amplifier.sets_current => Some("torque_constant"),
        Some(_) if sets_voltage && motor.resistance.is_none() => Some("resistance"),
        _ => None,
    };
    if let Some(key) = missing {
        let cause = format!("to be simulated under a controller, the motor of `{name}` needs its `{key}`");
        let remedy = match table.whole().key() {
            "*" => format!("give that joint a `motor`, or leave it out with: drives.{} = \"ideal\"", quoted(name)),
            _ => "add it, or leave out all electrical figures to have the controller set the torque".into(),
        };
        at("motor").note(Diagnostic::error(cause).remedy(remedy));
    }
    if gear.stiffness.is_some() && !(drive.rotor_inertia() > 0.0) {
        let fault = Diagnostic::error(format!(
            "behind a gear with a `stiffness`, the motor of `{name}` needs its `rotor_inertia`"
        ));
        at("gear").note(fault.remedy("add it, or set the gear's stiffness to \"none\""));
    }
    if gear.stiffness.is_none() && gear.backlash.or(gear.damping) > Some(0.0) {
        let fault =
            Diagnostic::warning("a gear with no `stiffness` is rigid, so its backlash and damping are not used");
        at("gear").note(fault.remedy("add its stiffness"));
    }
}

fn warn_of_unused(table: &Table, drive: &Drive) {
    let Amplifier { gain, bandwidth, .. } = drive.amplifier;
    let is_idle = |brake: &Brake| brake.torque.is_some() && !drive.actuated;
    for (key, is_unused) in [
        ("stage", drive.stage.is_some()),
        ("noise", drive.noise != ProcessNoise::default()),
        ("amplifier", gain.or(bandwidth).is_some()),
        ("brake", is_idle(&drive.brake)),
    ] {
        let is_meant = table.get("actuator").is_some() && table.get("controller").is_some();
        if let Some(field) = table.get(key).filter(|_| is_unused && !is_meant) {
            let fault = Diagnostic::warning(format!("with no `controller`, this drive's `{key}` is not simulated"));
            field.note(fault.remedy("add one, such as: controller = { law = \"pid\", kp = 100 }"));
        }
    }
}

fn friction(field: &Field, kind: JointKind, friction: &mut Friction) -> Option<()> {
    let (table, units) = (field.table(&["viscous", "coulomb"])?, kind.units());
    friction.viscous = table.read("viscous", |field| per_direction(field, units.damping)).unwrap_or(friction.viscous);
    friction.coulomb = table.read("coulomb", |field| per_direction(field, units.effort)).unwrap_or(friction.coulomb);
    Some(())
}

fn per_direction(field: &Field, kind: Kind) -> Option<PerDirection> {
    if !field.is_table() {
        return field.non_negative(kind).map(PerDirection::both);
    }
    let table = field.table(&["positive", "negative"])?;
    let [positive, negative] = ["positive", "negative"].map(|key| table.require(key, "0.1")?.non_negative(kind));
    Some(PerDirection { positive: positive?, negative: negative? })
}
