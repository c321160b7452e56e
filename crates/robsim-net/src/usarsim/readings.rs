//! `STA`, `MISSTA` and `SEN`.

use std::f64::consts::TAU;

use robsim_base::{Pose, Vec3};
use robsim_mobility::arena::PARTS;
use robsim_mobility::sensors::{Sense, finds};
use robsim_mobility::{Fan, Stance, Unit};

use super::axes::flipped;
use super::descriptions::sense_of;
use super::items::{items_of, type_of};
use super::line::{Fixed, Writer, flag};
use super::{Moment, Session};

/// The angle between two beams and the whole one or, of a scanner with rows, its counts and both angles.
pub(super) fn spread(own: &mut Writer, (fan, angles): (&Fan, [f64; 2]), key: &str) {
    match fan.directions.len() / fan.columns {
        1 => own.number("Resolution", angles[0] / (fan.columns - 1).max(1) as f64).number(key, angles[0]),
        rows => own.text("Resolution", format_args!("{},{rows}", fan.columns)).text(key, Fixed(&angles, 4)),
    };
}

/// From 0 to 2π, as the classic server has them. What is level to the last place reads as zero.
fn absolute(angles: Vec3) -> Vec3 {
    angles.to_array().map(|own| ((own * 1e4).round() / 1e4).rem_euclid(TAU)).into()
}

/// Of the middle of an axle, from the wheels at its ends.
pub(super) fn steering(Unit { vehicle, signals, .. }: &Unit, row: &[f64], is_front: bool) -> f64 {
    let wheels = &vehicle.chassis.wheels;
    let middle = wheels.iter().map(|own| own.at.x).sum::<f64>() / wheels.len() as f64;
    let of_axle = (0..wheels.len()).filter(|&own| (wheels[own].at.x > middle) == is_front);
    let cotangents: Vec<f64> = of_axle.map(|own| signals.rolling(vehicle, row, own)[1].tan().recip()).collect();
    Some((cotangents.len() as f64 / cotangents.iter().sum::<f64>()).atan()).filter(|own| own.is_finite()).unwrap_or(0.0)
}

pub(super) fn status(unit: &Unit, &Moment { now, row, view, .. }: &Moment, out: &mut String) {
    /// In seconds, for one with no battery.
    const ENDLESS: f64 = 99_999.0;
    let (Unit { vehicle, signals, .. }, is_lit) = (unit, row[unit.signals.light.start] > 0.0);
    let life = signals
        .battery
        .map_or(ENDLESS, |[charge, power]| (row[charge.start] / row[power.start].max(1e-9)).min(ENDLESS).ceil());
    Writer::new(out, "STA")
        .text("Type", "GroundVehicle")
        .brief("Time", now.seconds())
        .number("FrontSteer", steering(unit, row, true))
        .number("RearSteer", steering(unit, row, false))
        .text("LightToggle", flag(is_lit))
        .text("LightIntensity", if is_lit { 100 } else { 0 })
        .text("Battery", life as u64)
        .text("View", view.map_or(-1, |own| own.0 as i64));
    if !signals.head.is_empty() {
        let mut own = Writer::new(out, "MISSTA");
        own.brief("Time", now.seconds()).text("Name", &vehicle.head.name);
        for (index, ports) in signals.head.iter().enumerate() {
            let [value, torque] =
                [ports.position, ports.effort].map(|own| row[own.start] * sense_of(&vehicle.head, index));
            own.text("Link", index + 1).number("Value", value).brief("Torque", torque);
        }
    }
}

fn degrees(angle: f64, sides: [&str; 2]) -> String {
    let ten_thousandths = (angle.abs().to_degrees() * 60e4).round();
    format!(
        "{},{},{}",
        (ten_thousandths / 60e4).floor(),
        Fixed(&[ten_thousandths % 60e4 / 1e4], 4),
        sides[usize::from(angle < 0.0)]
    )
}

impl Session {
    /// The last sample of a sensor, if it has had one.
    pub(super) fn reading(&self, unit: &Unit, index: usize, Moment { row, tags, .. }: &Moment, out: &mut String) {
        let (device, signals) = (&unit.vehicle.devices[index], unit.signals.devices[index]);
        let (time, values, kind) = (row[signals.time.start], &row[signals.values.range()], type_of(device));
        match &device.sense {
            _ if time < 0.0 => return,
            Sense::Camera { .. } => return,
            // A line for each row, from the top left, as a picture has them.
            Sense::Scanner { fan, angles, .. } if values.len() > fan.columns => {
                for (frame, ranges) in values.chunks(fan.columns).rev().enumerate() {
                    let mut own = Writer::new(out, "SEN");
                    own.number("Time", time)
                        .text("Type", kind)
                        .text("Name", &device.alias)
                        .text("Frames", values.len() / fan.columns)
                        .text("Frame", frame);
                    spread(&mut own, (fan, *angles), "FOV");
                    own.text("Range", Fixed(&ranges.iter().copied().rev().collect::<Vec<_>>(), 4));
                }
                return;
            }
            _ => {}
        }
        let (mut own, is_empty) =
            (Writer::new(out, "SEN"), matches!(device.sense, Sense::Victims { .. }) && values[0] == 0.0);
        if is_empty || ["RangeScanner", "Sonar", "IR", "Odometry", "GroundTruth"].contains(&kind) {
            own.number("Time", time);
        }
        own.text("Type", kind);
        let items = || items_of(&unit.vehicle, index).into_iter().map(|own| own.name).zip(values);
        match &device.sense {
            Sense::Sonar { .. } | Sense::Infrared { .. } => items()
                .for_each(|(name, &range)| _ = own.text("Name", format_args!("{name} Range {}", Fixed(&[range], 4)))),
            Sense::Touch { .. } => items()
                .for_each(|(name, &value)| _ = own.text("Name", format_args!("{name} Touch {}", flag(value > 0.0)))),
            Sense::Encoders(_) => {
                items().for_each(|(name, &ticks)| _ = own.text("Name", name).text("Tick", ticks as i64))
            }
            _ if is_empty => _ = own.text("Status", "NoVictims"),
            sense => self.values((sense, index), values, tags, own.text("Name", &device.alias)),
        }
    }

    fn values(&self, (sense, index): (&Sense, usize), values: &[f64], tags: &super::session::Tags, own: &mut Writer) {
        match sense {
            Sense::Scanner { fan, angles, .. } => {
                spread(own, (fan, *angles), "FOV");
                own.text("Range", Fixed(values, 4));
            }
            Sense::Odometry => {
                let Stance { at, heading } = Stance::below(&self.offset(index)).then(Stance::from_slice(values));
                own.vector("Pose", flipped(at.at_height(heading)));
            }
            Sense::Ins | Sense::Truth => {
                let pose =
                    self.offset(index) * Pose::from_rpy(Vec3::from_slice(values), Vec3::from_slice(&values[3..]));
                own.vector("Location", flipped(pose.position))
                    .vector("Orientation", absolute(flipped(pose.rotation.rpy())));
            }
            Sense::Gps => {
                if values[2] > 0.0 {
                    own.text("Latitude", degrees(values[0], ["N", "S"]))
                        .text("Longitude", degrees(values[1], ["E", "W"]));
                }
                own.text("Fix", values[2] as u8).text("Satellites", values[3] as u8);
            }
            Sense::Rfid { .. } => {
                for (id, place) in finds(values) {
                    own.text("ID", id as u64).vector("Location", flipped(place));
                    tags.get(&(id as u64))
                        .filter(|own| !own.is_empty())
                        .into_iter()
                        .for_each(|data| _ = own.text("Mem", data));
                }
            }
            _ => finds(values).for_each(|(part, place)| {
                _ = own.text("PartName", PARTS[part as usize % PARTS.len()]).vector("Location", flipped(place))
            }),
        }
    }
}
