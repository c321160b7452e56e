//! The server's side of one connection.

use std::collections::HashMap;

use robsim_base::{Pose, Vec3};
use robsim_mobility::sensors::Sense;
use robsim_mobility::{StartPose, Unit};
use robsim_sim::{Signal, Time};
use robsim_vision::Lens;

use super::axes::flipped;
use super::driving::Driving;
use super::line::{Fixed, Writer, plain};
use super::{Line, descriptions, readings};

/// What each RFID tag holds, for all clients alike.
pub(super) type Tags = HashMap<u64, String>;

/// What a session can see.
pub struct Moment<'a> {
    pub now: Time,
    pub row: &'a [f64],
    /// Its robot, once it has one.
    pub unit: Option<&'a Unit>,
    /// The number of its camera's tile, and where that is in the frame.
    pub view: Option<(usize, [usize; 2])>,
    pub starts: &'a [StartPose],
    pub tags: &'a mut Tags,
}

/// What only the simulation can do.
pub enum Wish {
    /// The position, and roll, pitch and yaw, are in our axes.
    Join {
        name: String,
        class: String,
        pose: [Vec3; 2],
    },
    Flip,
    /// In lock-step: the time that may pass before it is heard again.
    Step(Time),
}

#[derive(Default)]
pub struct Session {
    pub(super) driving: Driving,
    /// By sensor: what is laid over the pose that it reads, and the angle that it has been zoomed to.
    pub(super) offsets: HashMap<usize, Pose>,
    pub(super) fields_of_view: HashMap<usize, f64>,
    /// The sensor that its tile shows.
    pub(super) camera: Option<usize>,
    /// The time of the last sample of each sensor that has been sent.
    sent: Vec<f64>,
    next_status: Time,
}

impl Session {
    /// Between two lines of status, and of a `STEP` that says nothing.
    const PERIOD: Time = Time(100_000_000);

    /// `time_limit` is zero where there is none.
    pub fn greet(level: &str, time_limit: Time, out: &mut String) {
        Writer::new(out, "NFO")
            .text("Gametype", "BotDeathMatch")
            .text("Level", plain(level))
            .text("TimeLimit", time_limit.seconds().ceil());
    }

    pub fn confirm_step(now: Time, out: &mut String) {
        Writer::new(out, "STEP").number("Time", now.seconds());
    }

    /// Follows its robot's joining.
    pub fn begin(&mut self, Unit { vehicle, .. }: &Unit, now: Time) {
        let camera = vehicle.devices.iter().position(|own| matches!(own.sense, Sense::Camera { .. }));
        let (sent, next_status) = (vec![-1.0; vehicle.devices.len()], (now + Time(1)).rounded_up_to(Self::PERIOD));
        *self = Self { driving: Driving::new(vehicle), camera, sent, next_status, ..Self::default() };
    }

    /// What makes no sense is dropped with no word, since the protocol has none for that.
    pub fn hear(&mut self, line: &Line, moment: &mut Moment, out: &mut String) -> Option<Wish> {
        let Some(unit) = moment.unit.filter(|_| line.head != "GETSTARTPOSES") else {
            _ = (line.head == "GETSTARTPOSES").then(|| start_poses(moment.starts, out));
            return join(line, moment.starts).filter(|_| line.head == "INIT");
        };
        match &*line.head {
            "GETGEO" => descriptions::geometry(&unit.vehicle, line, out),
            "GETCONF" => self.configuration(&unit.vehicle, line, moment.view.unwrap_or_default().1, out),
            "STEP" => {
                let stated = line.number("Time").filter(|&own| own > 0.0).map(|own| Time::from_seconds(own.min(1e6)));
                return line.get("Time").map_or(Some(Self::PERIOD), |_| stated).map(Wish::Step);
            }
            _ if moment.row[unit.signals.is_on.start] == 0.0 => {}
            "DRIVE" => {
                self.driving.drive(unit, line, moment.row);
                return (line.flag("Flip") == Some(true)).then_some(Wish::Flip);
            }
            "MISPKG" => self.driving.move_head(unit, line, 1.0, moment.row),
            "ACT" => self.driving.move_head(unit, line, 0.0, moment.row),
            "SET" => self.set(unit, line, moment, out),
            _ => {}
        }
        None
    }

    /// What must be written before the next step. Of several commands since the last, only their outcome counts.
    pub fn writes(&self, unit: &Unit, row: &[f64]) -> Vec<(Signal, Vec<f64>)> {
        self.driving.changes(unit, row)
    }

    /// Follows each step.
    pub fn report(&mut self, moment: &Moment, out: &mut String) {
        let Some(unit) = moment.unit else { return };
        if moment.now >= self.next_status {
            self.next_status = (moment.now + Time(1)).rounded_up_to(Self::PERIOD);
            readings::status(unit, moment, out);
        }
        for (index, signals) in unit.signals.devices.iter().enumerate() {
            if signals.fresh(moment.row, &mut self.sent[index]).is_some() {
                self.reading(unit, index, moment, out);
            }
        }
    }

    /// The camera that its tile shows, among its robot's sensors, and the lens that that now has.
    pub fn camera(&self, unit: &Unit) -> Option<(usize, Lens)> {
        let Sense::Camera { size, angle } = unit.vehicle.devices[self.camera?].sense else { return None };
        Some((self.camera?, Lens::new(size, self.field_of_view(self.camera?).unwrap_or(angle))))
    }

    pub(super) fn field_of_view(&self, device: usize) -> Option<f64> {
        self.fields_of_view.get(&device).copied()
    }

    pub(super) fn offset(&self, device: usize) -> Pose {
        self.offsets.get(&device).copied().unwrap_or(Pose::identity())
    }
}

fn join(line: &Line, starts: &[StartPose]) -> Option<Wish> {
    let class = line.get("ClassName")?.rsplit('.').next()?.into();
    let pose = match line.get("Start") {
        Some(name) => starts
            .iter()
            .find(|own| plain(&own.name).eq_ignore_ascii_case(name))
            .map(|own| [own.above, Vec3::unit(2) * own.heading]),
        None => Some(["Location", "Rotation"].map(|key| flipped(line.vector(key).unwrap_or_default()))),
    };
    Some(Wish::Join { name: plain(line.get("Name").unwrap_or_default()), class, pose: pose.unwrap_or_default() })
}

/// As many as keep the line within the 4,096 bytes that Player reads.
fn start_poses(starts: &[StartPose], out: &mut String) {
    const BYTES: usize = 4000;
    let entry = |own: &StartPose| {
        let heading = robsim_mobility::wrapped(-own.heading);
        format!("{} {} {}", plain(&own.name), Fixed(&flipped(own.above).to_array(), 2), Fixed(&[0.0, 0.0, heading], 2))
    };
    let fitting =
        |left: &mut usize, own: String| left.checked_sub(own.len() + 1).map(|rest| *left = rest).map(|()| own);
    let all: Vec<String> = starts.iter().map(entry).scan(BYTES, fitting).collect();
    let mut own = Writer::new(out, "NFO");
    own.text("StartPoses", all.len());
    all.join(" ").split_once(' ').into_iter().for_each(|(name, rest)| _ = own.text(name, rest));
}
