//! A joint's drive, as robot files and scenarios both write it.

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_model::{Drive, Friction, JointKind, PerDirection};

use crate::toml_file::Field;

/// Changes the parts of `drive` that `field` names.
pub fn read(field: &Field, kind: JointKind, drive: &mut Drive) -> Option<()> {
    if field.is_text() {
        drive.actuated = field.choice(&[("none", false), ("ideal", true)])?;
        // With no motor there is no rotor. The joint's own friction stays.
        if !drive.actuated {
            *drive = Drive { actuated: false, friction: drive.friction, ..Drive::default() };
        }
        return Some(());
    }
    let table = field.table(&["actuator", "motor", "gear", "friction"])?;
    drive.actuated =
        table.read("actuator", |field| field.choice(&[("none", false), ("ideal", true)])).unwrap_or(drive.actuated);
    table.read("friction", |field| friction(field, kind, &mut drive.friction));
    if let Some(motor) = table.read("motor", |field| field.table(&["rotor_inertia", "friction"])) {
        drive.rotor_inertia =
            motor.read("rotor_inertia", |field| field.non_negative(Kind::Inertia)).unwrap_or(drive.rotor_inertia);
        motor.read("friction", |field| friction(field, JointKind::Revolute, &mut drive.motor_friction));
    }
    let ratio = table.read("gear", |field| field.table(&["ratio"]))?.require("ratio", "100")?;
    drive.gear_ratio = ratio.quantity(Kind::Number)?;
    if drive.gear_ratio == 0.0 { ratio.refuse(Diagnostic::error("a gear's `ratio` cannot be zero")) } else { Some(()) }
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
