//! The switches, the lights and the readouts, as signals. `docs/trainer.md` lists them for users.

use robsim_base::units::Kind;
use robsim_sim::{Shape, Signal, SignalTable};

use super::alarms::ALARMS;
use super::{Trainer, items};
use crate::CommandSignals;

/// The rotary's positions, clockwise from 1. The mode is 0 while there is none.
const MODES: [&str; 12] = [
    "opr_cmd", "auto_1", "auto_2", "auto_3", "auto_4", "orb_unl", "end_eff", "orb_ld", "pl", "single", "direct", "test",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Commanded,
    /// From 0.
    Auto(usize),
    OrbiterUnloaded,
    EndEffector,
    OrbiterLoaded,
    Payload,
    Single,
    Direct,
    Test,
}

impl Mode {
    const ALL: [Self; 12] = [
        Self::Commanded,
        Self::Auto(0),
        Self::Auto(1),
        Self::Auto(2),
        Self::Auto(3),
        Self::OrbiterUnloaded,
        Self::EndEffector,
        Self::OrbiterLoaded,
        Self::Payload,
        Self::Single,
        Self::Direct,
        Self::Test,
    ];

    pub fn at(position: f64) -> Option<Self> {
        Self::ALL.get((position as usize).checked_sub(1)?).copied()
    }

    pub fn number(mode: Option<Self>) -> f64 {
        Self::ALL.iter().position(|&own| Some(own) == mode).map_or(0.0, |own| own as f64 + 1.0)
    }

    pub fn moves_a_point(self) -> bool {
        !matches!(self, Self::Single | Self::Direct | Self::Test)
    }
}

/// Each change of its signal is a press.
#[derive(Clone, Copy, Debug)]
pub(super) enum Button {
    Enter,
    Proceed,
    Stop,
    RateHold,
    Capture,
    Release,
    MasterAlarm,
    Execute,
}

const BUTTONS: [&str; 8] = ["enter", "proceed", "stop", "rate_hold", "capture", "release", "master_alarm", "execute"];

#[derive(Clone, Debug)]
pub(super) struct Controls {
    pub rates: Signal,
    pub drive: Signal,
    pub arm: Signal,
    pub mode: Signal,
    pub joint: Signal,
    pub parameter: Signal,
    pub brakes: Signal,
    pub safing: Signal,
    pub vernier: Signal,
    pub arm_latches: Signal,
    pub payload_latches: Vec<Signal>,
    pub item: Signal,
    pub buttons: [Signal; 8],
}

#[derive(Clone, Debug)]
pub(super) struct PayloadSignals {
    pub latches: Signal,
    pub ready: Signal,
    pub offset: Signal,
    pub held: Signal,
}

#[derive(Clone, Debug)]
pub struct TrainerSignals {
    pub(super) controls: Controls,
    pub(super) mode: Signal,
    pub(super) mode_lights: [Signal; 12],
    pub(super) readouts: Signal,
    pub(super) position: Signal,
    pub(super) attitude: Signal,
    pub(super) signed_attitude: Signal,
    /// Actual and commanded.
    pub(super) velocities: [Signal; 2],
    pub(super) alarms: [Signal; ALARMS.len()],
    pub(super) master_alarm: Signal,
    pub(super) alarm_count: Signal,
    pub(super) singularity: Signal,
    /// For each joint: 1 or −1 while it is beyond a reach limit.
    pub(super) reach: Signal,
    /// Ready, in progress, software stop, safed, rate hold, at rest.
    pub(super) lights: [Signal; 6],
    /// Rigid, closed, captured, derigidized, open, extended.
    pub(super) effector: [Signal; 6],
    /// The number of the one that is held, and of the nearest; and the way to that.
    pub(super) fixture: [Signal; 4],
    pub(super) arm_latches: Signal,
    pub(super) payloads: Vec<PayloadSignals>,
    pub(super) items: Signal,
    pub(super) error: Signal,
    pub(super) last_point: Signal,
    pub(super) haste: Signal,
    pub(super) speeding: Signal,
    /// All of the above: what the computer reads, and what it writes.
    pub(super) spans: [Signal; 2],
    /// The distance, and the two bodies.
    pub(super) clearance: [Signal; 2],
    pub(super) contacts: Signal,
}

impl TrainerSignals {
    pub fn new(table: &mut SignalTable, trainer: &Trainer) -> Self {
        let (first, number) = (table.width(), Shape::Scalar(Kind::Number));
        let mut add = |path: &str, shape| table.add(format!("trainer/{path}"), shape);
        let mut control = |name: &str, shape| add(&format!("controls/{name}"), shape);
        let controls = Controls {
            rates: control("rates", crate::remote::RATES),
            drive: control("drive", number),
            arm: control("arm", number),
            mode: control("mode", number),
            joint: control("joint", number),
            parameter: control("parameter", number),
            brakes: control("brakes", number),
            safing: control("safing", number),
            vernier: control("vernier", number),
            arm_latches: control("arm_latches", number),
            payload_latches: trainer
                .payloads
                .iter()
                .map(|own| control(&format!("latches/{}", own.name), number))
                .collect(),
            item: control("item", Shape::List(Kind::Number, items::ENTRY_WIDTH)),
            buttons: BUTTONS.map(|own| control(own, number)),
        };
        let (mode, length, angle) = (add("mode", number), Shape::Vector(Kind::Length), Shape::Vector(Kind::Angle));
        let mut signals = Self {
            controls,
            mode,
            mode_lights: MODES.map(|own| add(&format!("modes/{own}"), number)),
            readouts: add("readouts", Shape::List(Kind::Number, 3)),
            position: add("position", length),
            attitude: add("attitude", angle),
            signed_attitude: add("signed_attitude", angle),
            velocities: ["velocity", "commanded_velocity"].map(|own| add(own, Shape::TWIST)),
            alarms: ALARMS.map(|own| add(&format!("alarms/{own}"), number)),
            master_alarm: add("alarms/master", number),
            alarm_count: add("alarms/count", number),
            reach: add(
                "reach",
                Shape::List(Kind::Number, trainer.arms.iter().map(|own| own.figures.joints.len()).max().unwrap_or(1)),
            ),
            singularity: add("singularity", number),
            lights: ["ready", "in_progress", "software_stop", "safed", "rate_hold", "at_rest"]
                .map(|own| add(&format!("lights/{own}"), number)),
            effector: ["rigid", "closed", "captured", "derigidized", "open", "extended"]
                .map(|own| add(&format!("end_effector/{own}"), number)),
            fixture: [("held", number), ("nearest", number), ("shift", length), ("turn", angle)]
                .map(|(own, shape)| add(&format!("fixture/{own}"), shape)),
            arm_latches: add("arm_latches", number),
            payloads: Vec::new(),
            items: add("display/items", Shape::List(Kind::Number, items::COUNT)),
            error: add("display/error", number),
            last_point: add("display/last_point", number),
            haste: add("haste", number),
            speeding: add("speeding", number),
            spans: [mode; 2],
            clearance: [mode; 2],
            contacts: mode,
        };
        for payload in &trainer.payloads {
            let mut add = |part: &str, shape| add(&format!("payloads/{}/{part}", payload.name), shape);
            let [latches, ready, held] = ["latches", "ready", "held"].map(|own| add(own, number));
            signals.payloads.push(PayloadSignals { latches, ready, held, offset: add("offset", length) });
        }
        signals.clearance =
            [add("clearance", Shape::Scalar(Kind::Length)), add("clearance_between", Shape::List(Kind::Number, 2))];
        signals.contacts = add("contacts", number);
        let span = |start: usize, end: usize| Signal { start, width: end - start };
        signals.spans = [span(first, mode.start), span(mode.start, signals.clearance[0].start)];
        signals
    }
}

/// Where the trainer meets the world. A pose is a position and a quaternion.
#[derive(Clone, Debug)]
pub struct TrainerPorts {
    pub vehicle: [Signal; 2],
    pub vehicle_velocity: Signal,
    pub arms: Vec<ArmPorts>,
    pub payloads: Vec<PayloadPorts>,
}

#[derive(Clone, Debug)]
pub struct ArmPorts {
    pub commands: Vec<CommandSignals>,
    pub positions: Vec<Signal>,
    pub tool: [Signal; 2],
    /// By payload: its job of holding that.
    pub grips: Vec<Signal>,
}

#[derive(Clone, Debug)]
pub struct PayloadPorts {
    pub pose: [Signal; 2],
    pub velocity: Signal,
    /// The vehicle's job of holding it.
    pub latch: Signal,
}
