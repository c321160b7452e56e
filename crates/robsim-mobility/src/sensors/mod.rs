//! A vehicle's sensors. Each looks along its x axis. `docs/vehicles.md` describes them for users.

mod finding;
mod locating;
mod ranging;

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Mat3, Pose, Rng, Vec3};
use robsim_sim::{Block, Ports, Shape, Signal, SignalTable, Stop, Time, Window, pose_in};

use crate::{Fan, Field, Mount, Stance, Unit, periodic};
pub use finding::{MOST_FOUND, finds};

#[derive(Clone, Debug)]
pub struct Device {
    pub name: String,
    /// As USARSim knows it.
    pub alias: String,
    pub mount: Mount,
    pub period: Time,
    pub sense: Sense,
    pub flaws: Flaws,
    pub is_recorded: bool,
}

/// Each pair is linear and angular.
#[derive(Clone, Debug, Default)]
pub struct Flaws {
    /// The deviation of what is added to each sample.
    pub noise: [f64; 2],
    /// That of an error which walks at random: after a second or, for odometry, after a metre.
    pub drift: [f64; 2],
    /// The chance that a beam, a thing in view or else a whole sample is lost.
    pub dropouts: f64,
    /// The chance that a beam or a sample shows what is not there.
    pub false_detections: f64,
    /// When it keeps its last sample.
    pub stuck: Vec<Window>,
}

/// A transducer or a pad, with its pose in its sensor's frame.
pub type Element = (String, Pose);

#[derive(Clone, Debug)]
pub enum Sense {
    Scanner {
        fan: Fan,
        angles: [f64; 2],
        range: [f64; 2],
    },
    /// The nearest thing within a cone of this whole angle.
    Sonar {
        elements: Vec<Element>,
        cone: (Fan, f64),
        range: [f64; 2],
    },
    Infrared {
        elements: Vec<Element>,
        range: [f64; 2],
    },
    Touch {
        elements: Vec<Element>,
        diameter: f64,
    },
    Odometry,
    /// The angle of a tick.
    Encoders(f64),
    Ins,
    Gps,
    Truth,
    Rfid {
        range: f64,
    },
    /// The whole angles across and upwards.
    Victims {
        range: f64,
        angles: [f64; 2],
    },
    Camera {
        size: [usize; 2],
        angle: f64,
    },
}

impl Sense {
    /// Rays along the axis of a cone, and in two rings around that.
    pub fn cone(angle: f64) -> (Fan, f64) {
        let ring = |(share, count): (f64, u32)| {
            let (sin, cos) = (0.5 * share * angle).sin_cos();
            (0..count)
                .map(move |own| (std::f64::consts::TAU * f64::from(own) / f64::from(count)).sin_cos())
                .map(move |(z, y)| Vec3::new(cos, sin * y, sin * z))
        };
        // The outer ring is flattened to its two sides, or the floor would echo all the time.
        (Fan::loose([(0.0, 1), (0.4, 4), (0.7, 2), (1.0, 2)].into_iter().flat_map(ring).collect()), angle)
    }

    /// If floor can be searched with it: the whole angle across, and how far it sees.
    pub fn view(&self) -> Option<(f64, f64)> {
        /// For what has no range of its own in which a person would be made out.
        const USUAL: f64 = 6.0;
        match *self {
            Self::Victims { range, angles } => Some((angles[0], range)),
            Self::Camera { angle, .. } => Some((angle, USUAL)),
            Self::Scanner { angles, range, .. } => Some((angles[0], range[1].min(USUAL))),
            _ => None,
        }
    }

    /// Its signals, but for its `time`.
    fn parts(&self, wheels: usize) -> Vec<(&'static str, Shape)> {
        let (number, place) = (Shape::Scalar(Kind::Number), Shape::Vector(Kind::Length));
        let found = |what| {
            vec![
                ("count", number),
                (what, Shape::List(Kind::Number, MOST_FOUND)),
                ("positions", Shape::List(Kind::Length, 3 * MOST_FOUND)),
            ]
        };
        match self {
            Self::Scanner { fan, .. } => vec![("ranges", Shape::List(Kind::Length, fan.directions.len()))],
            Self::Sonar { elements, .. } | Self::Infrared { elements, .. } => {
                vec![("ranges", Shape::List(Kind::Length, elements.len()))]
            }
            Self::Touch { elements, .. } => vec![("pressed", Shape::List(Kind::Number, elements.len()))],
            Self::Odometry => vec![("pose", Stance::SHAPE)],
            Self::Encoders(_) => vec![("ticks", Shape::List(Kind::Number, wheels))],
            Self::Ins | Self::Truth => vec![("position", place), ("rpy", Shape::Vector(Kind::Angle))],
            Self::Gps => vec![
                ("latitude", Shape::Scalar(Kind::Angle)),
                ("longitude", Shape::Scalar(Kind::Angle)),
                ("has_fix", number),
                ("satellites", number),
            ],
            Self::Rfid { .. } => found("ids"),
            Self::Victims { .. } => found("parts"),
            Self::Camera { .. } => vec![("position", place), ("quaternion", Shape::Quaternion)],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DeviceSignals {
    /// Of its last sample, or −1 before its first.
    pub time: Signal,
    /// All the others, end to end.
    pub values: Signal,
}

impl DeviceSignals {
    pub(crate) fn new(table: &mut SignalTable, robot: &str, device: &Device, wheels: usize) -> Self {
        let mut add = |part: &str, shape| table.add(format!("{robot}/sensors/{}/{part}", device.name), shape);
        let time = add("time", Shape::Scalar(Kind::Time));
        let widths = device.sense.parts(wheels).into_iter().map(|(part, shape)| match shape {
            Shape::List(kind, count) if !device.is_recorded => add(part, Shape::Bulk(kind, count)).width,
            shape => add(part, shape).width,
        });
        Self { time, values: Signal { start: time.start + 1, width: widths.sum() } }
    }

    pub fn both(&self) -> [Signal; 2] {
        [self.time, self.values]
    }

    /// Its values, if they are not those of the sample at `last`, which it then becomes.
    pub fn fresh<'a>(&self, row: &'a [f64], last: &mut f64) -> Option<&'a [f64]> {
        let time = row[self.time.start];
        (time >= 0.0 && std::mem::replace(last, time) != time).then(|| &row[self.values.range()])
    }
}

/// From a sensor's axes to a picture's, which has z ahead and y down.
pub fn optical(pose: &Pose) -> Pose {
    *pose * Pose::turned(Mat3::from_columns(-Vec3::unit(1), -Vec3::unit(2), Vec3::unit(0)))
}

impl Unit {
    /// Of a sensor in the base's frame, with the head as it is.
    pub fn mounting(&self, device: &Device, row: &[f64]) -> Pose {
        self.vehicle.head.pose(&device.mount, &|joint| row[self.signals.head[joint].position.start])
    }
}

#[derive(Clone)]
pub struct Sensor {
    name: String,
    period: Time,
    unit: Unit,
    device: usize,
    pub(crate) field: Arc<Field>,
    rng: Rng,
    values: Vec<f64>,
    /// Its error so far: linear, and then angular.
    drift: [f64; 6],
    /// What odometry has reckoned, and where each wheel and its steering then were.
    reckoned: Stance,
    wheels: Vec<[f64; 2]>,
}

/// What one sample is taken from.
struct Moment<'a> {
    unit: &'a Unit,
    field: &'a Field,
    flaws: &'a Flaws,
    row: &'a [f64],
    /// The sensor's, in the world.
    pose: Pose,
    drift: [f64; 6],
}

impl Moment<'_> {
    fn distance(&self, origin: Vec3, direction: Vec3, range: f64) -> f64 {
        self.field.distance((self.row, self.unit.signals.pose[0]), origin, direction, range)
    }
}

impl Sensor {
    pub fn new(unit: &Unit, device: usize, field: &Arc<Field>, seed: u64, row: &mut [f64]) -> Self {
        let (own, signals) = (&unit.vehicle.devices[device], unit.signals.devices[device]);
        row[signals.time.start] = -1.0;
        Self {
            name: format!("the sensor `{}` of `{}`", own.name, unit.name),
            period: own.period,
            unit: unit.clone(),
            device,
            field: field.clone(),
            rng: Rng::new(seed, &format!("{}/sensors/{}", unit.name, own.name)),
            values: vec![0.0; signals.values.width],
            drift: [0.0; 6],
            reckoned: Stance::default(),
            wheels: Vec::new(),
        }
    }
}

impl Block for Sensor {
    periodic!();

    /// It sees all that moves, too. To list that would cost the square of their number, and change no order.
    fn ports(&self) -> Ports {
        let own = &self.unit.signals;
        Ports {
            inputs: [own.pose[0], own.pose[1], own.is_on].into(),
            outputs: own.devices[self.device].both().into(),
            ..Ports::default()
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let Self { unit, rng, values, drift, .. } = self;
        let (device, signals) = (&unit.vehicle.devices[self.device], unit.signals.devices[self.device]);
        let (flaws, base) = (&device.flaws, pose_in(row, unit.signals.pose));
        for (index, own) in drift.iter_mut().enumerate().filter(|own| flaws.drift[own.0 / 3] > 0.0) {
            *own += flaws.drift[index / 3] * self.period.seconds().sqrt() * rng.normal();
        }
        let moment =
            Moment { unit, field: &self.field, flaws, row, pose: base * unit.mounting(device, row), drift: *drift };
        match &device.sense {
            Sense::Scanner { fan, range, .. } => moment.scan(fan, *range, rng, values),
            Sense::Sonar { elements, cone, range } => moment.sound(elements, Some(&cone.0), *range, rng, values),
            Sense::Infrared { elements, range } => moment.sound(elements, None, *range, rng, values),
            Sense::Touch { elements, diameter } => moment.feel(elements, *diameter, rng, values),
            Sense::Odometry => moment.reckon((&mut self.reckoned, &mut self.wheels), rng, values),
            Sense::Encoders(tick) => moment.count(*tick, rng, values),
            Sense::Ins | Sense::Truth => moment.navigate(&base, rng, values),
            Sense::Gps => moment.fix(rng, values),
            Sense::Rfid { range } => moment.read_tags(*range, rng, values),
            Sense::Victims { range, angles } => moment.find_victims(*range, *angles, rng, values),
            Sense::Camera { .. } => {
                moment.pose.position.write_to(values);
                optical(&moment.pose).quaternion().write_to(&mut values[3..]);
            }
        }
        let loses_whole = matches!(device.sense, Sense::Odometry | Sense::Encoders(_) | Sense::Ins);
        let is_lost = (loses_whole && rng.chance(flaws.dropouts)) || flaws.stuck.iter().any(|own| own.contains(now));
        if unit.signals.is_on(row) && !is_lost {
            row[signals.time.start] = now.seconds();
            signals.values.write(row, values);
        }
        Ok(())
    }
}
