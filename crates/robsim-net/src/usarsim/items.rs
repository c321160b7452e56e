//! A vehicle's sensors as USARSim knows them: each transducer, pad and encoder is an item of its own.

use robsim_base::Pose;
use robsim_mobility::sensors::{Device, Sense};
use robsim_mobility::{Mount, Vehicle};

use super::Line;
use super::line::plain;

pub(super) struct Item<'a> {
    pub name: String,
    /// With its place among the vehicle's.
    pub device: &'a Device,
    pub index: usize,
    pub mount: Mount,
}

pub(super) fn type_of(device: &Device) -> &'static str {
    match &device.sense {
        Sense::Scanner { fan, .. } if fan.directions.len() > fan.columns => "RangeImager",
        Sense::Scanner { .. } => "RangeScanner",
        Sense::Sonar { .. } => "Sonar",
        Sense::Infrared { .. } => "IR",
        Sense::Touch { .. } => "Touch",
        Sense::Odometry => "Odometry",
        Sense::Encoders(_) => "Encoder",
        Sense::Ins => "INS",
        Sense::Gps => "GPS",
        Sense::Truth => "GroundTruth",
        Sense::Rfid { .. } => "RFID",
        Sense::Victims { .. } => "VictSensor",
        Sense::Camera { .. } => "Camera",
    }
}

/// `front_left` becomes `ECFrontLeft`.
fn encoder_name(wheel: &str) -> String {
    let capitalised =
        |own: &str| own.chars().take(1).flat_map(char::to_uppercase).chain(own.chars().skip(1)).collect::<String>();
    plain(&format!("EC{}", wheel.split(['_', '-', ' ']).map(capitalised).collect::<String>()))
}

/// In the order of the device's values.
pub(super) fn items_of(vehicle: &Vehicle, index: usize) -> Vec<Item<'_>> {
    let device = &vehicle.devices[index];
    let item = |name: String, pose: Pose| Item {
        name,
        device,
        index,
        mount: Mount { pose: device.mount.pose * pose, ..device.mount },
    };
    match &device.sense {
        Sense::Sonar { elements, .. } | Sense::Infrared { elements, .. } | Sense::Touch { elements, .. } => {
            elements.iter().map(|(name, pose)| item(name.clone(), *pose)).collect()
        }
        Sense::Encoders(_) => {
            let wheels = vehicle.chassis.wheels.iter();
            wheels
                .map(|own| item(encoder_name(&own.name), Pose::at(own.at.at_height(own.radius - vehicle.chassis.ride))))
                .collect()
        }
        _ => vec![item(device.alias.clone(), Pose::identity())],
    }
}

/// Those of the line's `Type` and, if it has one, of its `Name`.
pub(super) fn meant<'a>(vehicle: &'a Vehicle, line: &Line) -> Vec<Item<'a>> {
    let of_type = (0..vehicle.devices.len()).filter(|&own| line.is("Type", type_of(&vehicle.devices[own])));
    of_type.flat_map(|own| items_of(vehicle, own)).filter(|own| is_named(line, &own.name)).collect()
}

pub(super) fn is_named(line: &Line, name: &str) -> bool {
    line.get("Name").is_none_or(|own| own.is_empty() || own.eq_ignore_ascii_case(name))
}
