//! The client's side, in the role of MOAST's SIM-ware: a vehicle here stands in for a robot on an outside server.

use robsim_base::{Diagnostic, Vec3};
use robsim_mobility::arena::PARTS;
use robsim_mobility::sensors::{MOST_FOUND, Sense};
use robsim_mobility::{Steering, Unit};
use robsim_sim::{Signal, Time};

use super::Line;
use super::axes::flipped;
use super::descriptions::sense_of;
use super::items::{is_named, items_of, type_of};
use super::line::{Writer, flag, numbers, plain};

pub struct Remote {
    unit: Unit,
    /// Where the joints of its head are said to be.
    head: Signal,
    /// The last `DRIVE` and `MISPKG`.
    sent: [String; 2],
}

impl Remote {
    pub fn new(unit: &Unit, head: Signal) -> Self {
        Self { unit: unit.clone(), head, sent: Default::default() }
    }

    pub fn init(&self, out: &mut String) {
        let Unit { name, vehicle, start, .. } = &self.unit;
        let mut own = Writer::new(out, "INIT");
        own.text("ClassName", format_args!("USARBot.{}", vehicle.class)).text("Name", plain(name));
        own.vector("Location", flipped(start.position)).vector("Rotation", flipped(start.rotation.rpy()));
    }

    pub fn step(time: Time, out: &mut String) {
        Writer::new(out, "STEP").number("Time", time.seconds());
    }

    /// Refuses to drive on with no word of a sensor that its autonomy goes by.
    pub fn check_sensors(&self, now: Time, row: &[f64]) -> Result<(), Diagnostic> {
        let Unit { name, vehicle, signals, .. } = &self.unit;
        let used = vehicle.autonomy.iter().flat_map(|own| [Some(own.pose), own.scanner, own.eye]).flatten();
        let is_overdue = |&own: &usize| {
            row[signals.devices[own].time.start] < 0.0 && now > vehicle.devices[own].period + Time(2_000_000_000)
        };
        let Some(device) = { used }.find(is_overdue).map(|own| &vehicle.devices[own]) else { return Ok(()) };
        let cause = format!("the server has sent no {} `{}` of `{name}`", type_of(device), device.alias);
        Err(Diagnostic::error(cause).remedy(format!("`sensors.{}.usarsim` must be its name there", device.name)))
    }

    /// Tells it to do what its stand-in does or, with no `row`, to stand. What it has been told is not said again.
    pub fn command(&mut self, row: Option<&[f64]>, out: &mut String) {
        let (Unit { vehicle, signals, .. }, mut lines) = (&self.unit, <[String; 2]>::default());
        let (chassis, rolling) =
            (&vehicle.chassis, |own: usize| row.map_or([0.0; 2], |row| signals.rolling(vehicle, row, own)));
        let (spin, mut drive) =
            (|own: usize| rolling(own)[0] / chassis.wheels[own].radius, Writer::new(&mut lines[0], "DRIVE"));
        match chassis.steering {
            Steering::Skid | Steering::Differential => {
                let side =
                    |is_left: bool| chassis.wheels.iter().position(|own| (own.at.y > 0.0) == is_left).map_or(0.0, spin);
                drive.number("Left", side(true)).number("Right", side(false));
            }
            Steering::Ackermann => {
                let [front, rear] = [true, false]
                    .map(|is_front| row.map_or(0.0, |row| super::readings::steering(&self.unit, row, is_front)));
                drive
                    .number("Speed", chassis.motion(rolling).0.x / chassis.wheel_radius())
                    .number("FrontSteer", front)
                    .number("RearSteer", rear);
            }
            Steering::Omni => (0..chassis.wheels.len()).for_each(|own| {
                _ = drive.text("WheelNumber", own).number("WheelSpeed", spin(own)).number("WheelSteer", rolling(own)[1])
            }),
        }
        drive.text("Light", flag(row.is_some_and(|row| row[signals.light.start] > 0.0)));
        drop(drive);
        if let Some(row) = row.filter(|_| !signals.head.is_empty()) {
            let mut own = Writer::new(&mut lines[1], "MISPKG");
            own.text("Name", &vehicle.head.name);
            for (index, ports) in signals.head.iter().enumerate() {
                own.text("Link", index + 1)
                    .number("Value", row[ports.position.start] * sense_of(&vehicle.head, index))
                    .text("Order", 0);
            }
        }
        out.extend(lines.iter().zip(&self.sent).filter(|own| own.0 != own.1).map(|own| &**own.0));
        self.sent = lines;
    }

    /// What a line of the server has to be written to the row.
    pub fn hear(&self, line: &Line, now: Time, row: &[f64]) -> Vec<(Signal, Vec<f64>)> {
        let (Unit { vehicle, signals, .. }, mut all) = (&self.unit, Vec::new());
        if ["MISSTA", "ASTA"].contains(&&*line.head) && is_named(line, &vehicle.head.name) {
            let links = line.records("Link");
            let value =
                |index: usize| links.iter().find(|own| own.number("Link") == Some(index as f64 + 1.0))?.number("Value");
            let read = |index: usize| {
                value(index).filter(|_| index < signals.head.len()).map(|own| own * sense_of(&vehicle.head, index))
            };
            all.push((
                self.head,
                (0..self.head.width).map(|own| read(own).unwrap_or(row[self.head.start + own])).collect(),
            ));
        }
        for (index, (device, own)) in vehicle.devices.iter().zip(&signals.devices).enumerate() {
            // No line tells of a picture, so a camera is taken to look whenever the robot is heard.
            let has_looked = line.head == "STA" && matches!(device.sense, Sense::Camera { .. });
            let values = (line.head == "SEN" && line.is("Type", type_of(device)))
                .then(|| self.values(index, line, &row[own.values.range()]))
                .flatten();
            all.extend((has_looked || values.is_some()).then(|| (own.time, vec![now.seconds()])));
            all.extend(values.map(|values| (own.values, values)));
        }
        all
    }

    /// Of a sensor that the hierarchy or a check can use. `last` is what it has read so far.
    fn values(&self, index: usize, line: &Line, last: &[f64]) -> Option<Vec<f64>> {
        let (device, mut values) = (&self.unit.vehicle.devices[index], last.to_vec());
        match &device.sense {
            Sense::Sonar { .. } | Sense::Infrared { .. } => {
                for record in line.records("Name") {
                    let mut words = record.get("Name")?.split_whitespace();
                    let (name, range) = (
                        words.next()?,
                        words.nth(1).and_then(|own| numbers(own)?.first().copied()).or(record.number("Range")),
                    );
                    let place =
                        items_of(&self.unit.vehicle, index).iter().position(|own| own.name.eq_ignore_ascii_case(name));
                    place.zip(range).into_iter().for_each(|(place, range)| values[place] = range);
                }
            }
            _ if !is_named(line, &device.alias) => return None,
            // The scanner there may have other beams.
            Sense::Scanner { fan, angles, range } if last.len() == fan.columns => {
                let (ranges, whole) = (
                    numbers(line.get("Range")?).filter(|own| !own.is_empty())?,
                    line.number("FOV").unwrap_or(angles[0]),
                );
                for (value, direction) in values.iter_mut().zip(&fan.directions) {
                    let place = ((direction.y.atan2(direction.x) / whole + 0.5) * (ranges.len() - 1) as f64).round();
                    *value = ranges
                        .get(place as usize)
                        .filter(|_| place >= 0.0)
                        .map_or(range[1], |own| own.clamp(range[0], range[1]));
                }
            }
            Sense::Odometry => flipped(line.vector("Pose")?).write_to(&mut values),
            Sense::Ins | Sense::Truth => {
                flipped(line.vector("Location")?).write_to(&mut values);
                Vec3::from(flipped(line.vector("Orientation")?).to_array().map(robsim_mobility::wrapped))
                    .write_to(&mut values[3..]);
            }
            Sense::Victims { .. } => {
                values.fill(0.0);
                let part = |own: &Line| {
                    Some((PARTS.iter().position(|part| own.is("PartName", part))?, flipped(own.vector("Location")?)))
                };
                for (count, (kind, place)) in
                    line.records("PartName").iter().filter_map(part).take(MOST_FOUND).enumerate()
                {
                    (values[0], values[1 + count]) = ((count + 1) as f64, kind as f64);
                    place.write_to(&mut values[1 + MOST_FOUND + 3 * count..]);
                }
            }
            _ => return None,
        }
        Some(values)
    }
}
