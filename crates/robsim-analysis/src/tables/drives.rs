//! The tables of a robot's drives.

use robsim_base::units::Kind;
use robsim_model::Label;

use super::contents::{quantity, text};
use super::{Cell, Table};
use crate::summary::{DriveSummary, Finding, JointSummary, RobotSummary, Shares};

type Driven<'a> = (&'a String, &'a JointSummary, &'a DriveSummary);

pub(super) fn tables(name: &str, robot: &RobotSummary) -> [Table; 5] {
    let drives: Vec<Driven> =
        robot.joints.iter().filter_map(|(name, joint)| Some((name, joint, joint.drive.as_ref()?))).collect();
    let driven: Vec<Driven> =
        drives.iter().copied().filter(|(.., drive)| !drive.is_passive && has_motor(drive)).collect();
    [
        errors(name, &drives),
        parts(name, &drives),
        verdicts(name, &drives),
        motors(name, robot, &driven),
        shares(name, &driven),
    ]
}

/// With a controller and no more, the motor's figures would only repeat the joint's.
fn has_motor(drive: &DriveSummary) -> bool {
    drive.ratio.is_some() || drive.peak_current.is_some() || !drive.checks.is_empty()
}

fn errors(name: &str, drives: &[Driven]) -> Table {
    let rows = drives.iter().filter(|own| own.2.peak_error.or(own.2.rms_estimate_error).is_some()).map(
        |(name, joint, drive)| {
            let sizes = [drive.peak_error, drive.rms_error, drive.rms_estimate_error]
                .map(|own| quantity(own, joint.travel.units().position));
            ([text(name)].into_iter().chain(sizes).collect(), false)
        },
    );
    let labels = ["Joint", "Peak error", "RMS error", "RMS error of estimate"];
    Table::new(format!("How the servos of {name} follow"), "Of the true positions.", &labels, rows.collect())
}

/// What the speed and the effort of a joint's motor measure.
pub fn shaft_kinds(joint: &JointSummary) -> [Kind; 2] {
    crate::drives::shaft(joint.travel, joint.drive.as_ref().and_then(|own| own.ratio))
}

fn parts(name: &str, drives: &[Driven]) -> Table {
    let named =
        drives.iter().filter(|(.., drive)| [&drive.motor, &drive.gear, &drive.bearing].iter().any(|own| own.is_some()));
    let rows = named.map(|(joint, _, drive)| {
        let label = |part: &Option<Label>| text(part.as_ref().map_or("", |own| &own.name));
        let names = [
            text(joint),
            label(&drive.motor),
            label(&drive.gear),
            label(&drive.bearing),
            quantity(drive.mass, Kind::Mass),
        ];
        (names.into(), drive.checks.values().any(|own| own.result == Finding::Failed))
    });
    let note =
        format!("Together they weigh {}.", Kind::Mass.show(drives.iter().filter_map(|(.., drive)| drive.mass).sum()));
    let note = if drives.iter().filter(|(.., drive)| drive.mass.is_some()).count() > 1 { &note } else { "" };
    Table::new(format!("The parts of {name}"), note, &["Joint", "Motor", "Gear", "Bearing", "Mass"], rows.collect())
}

fn verdicts(name: &str, drives: &[Driven]) -> Table {
    let rows = drives.iter().flat_map(|(joint, _, drive)| {
        drive.checks.iter().enumerate().map(move |(index, (what, own))| {
            let result = match own.result {
                Finding::Passed => "passed",
                Finding::Failed => "FAILED",
                Finding::NotChecked => "not checked",
            };
            let words =
                [if index == 0 || own.result == Finding::Failed { joint } else { "" }, what.words(), result].map(text);
            let figures = [
                quantity(own.value, own.kind()),
                quantity(own.limit, own.kind()),
                Cell::Percent(own.margin),
                quantity(own.time, Kind::Time),
            ];
            let note = text(&own.note.as_deref().unwrap_or_default().replace('`', ""));
            (words.into_iter().chain(figures).chain([note]).collect(), own.result == Finding::Failed)
        })
    });
    let note = "A margin is the share by which a value, or a temperature's rise, could grow, or what a life or a safety has to spare.";
    let labels = ["Joint", "Check", "Result", "Value", "Limit", "Margin", "At", "Note"];
    Table::new(format!("Whether the drives of {name} are big enough"), note, &labels, rows.collect())
}

fn motors(name: &str, robot: &RobotSummary, drives: &[Driven]) -> Table {
    let rows = drives.iter().map(|(name, joint, drive)| {
        let [speed, effort] = shaft_kinds(joint);
        let cells = vec![
            text(name),
            quantity(drive.peak_motor_speed, speed),
            quantity(drive.peak_motor_torque, effort),
            quantity(drive.rms_motor_torque, effort),
            quantity(drive.peak_voltage, Kind::Voltage),
            Cell::Percent(drive.voltage_in_hand),
            quantity(drive.energy.map(|energy| energy.used), Kind::Energy),
            quantity(drive.energy.map(|energy| energy.regenerated), Kind::Energy),
        ];
        (cells, false)
    });
    let together = robot.energy.filter(|_| drives.len() > 1).map(|energy| {
        let [used, returned] = [energy.used, energy.regenerated].map(|own| Kind::Energy.show(own));
        format!(" On one supply they use {used} together, and regenerate {returned}.")
    });
    let labels = [
        "Joint",
        "Peak speed",
        "Peak torque",
        "RMS torque",
        "Peak voltage",
        "In hand",
        "Energy used",
        "Energy regenerated",
    ];
    Table::new(
        format!("What the motors of {name} give"),
        &format!("At their shafts.{}", together.unwrap_or_default()),
        &labels,
        rows.collect(),
    )
}

fn shares(name: &str, drives: &[Driven]) -> Table {
    let rows = drives.iter().map(|(name, joint, drive)| {
        let Shares { held, inertial, rotor, friction, gear_loss } = drive.peak_shares;
        let peak = drive.peak_motor_torque;
        let efforts = [peak, held, inertial, rotor, friction, gear_loss];
        // So small a share is far below the last digit of the peak.
        let efforts = efforts.map(|own| if own.abs() < 1e-6 * peak.abs() { 0.0 } else { own });
        ([text(name)].into_iter().chain(efforts.map(|own| quantity(own, shaft_kinds(joint)[1]))).collect(), false)
    });
    let labels = ["Joint", "Peak torque", "Links, static", "Links, inertial", "Rotor", "Friction", "Gear loss"];
    let note = "At the motor's shaft, at the moment of its peak. The static share is weight and outside forces.";
    Table::new(format!("Where the peak torques of {name} go"), note, &labels, rows.collect())
}
