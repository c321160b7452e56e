//! The block that reads the panel, keeps the mode, and drives the arms.

mod display;
mod modes;

use std::sync::Arc;

use robsim_base::{Pose, Vec3};
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time, pose_in};

use super::alarms::{Alarms, Singularities, Tally};
use super::autopilot::Autopilot;
use super::effector::{Effector, Fixture};
use super::figures::{ARM_LATCH_TIME, DEGREE, INCH, PAYLOAD_LATCH_TIME, READY_TO_LATCH, VERNIER_ZONE};
use super::items::{self, Items};
use super::latches::Latches;
use super::servo::{Gearing, Servo, Twist, Wish};
use super::signals::{Button, Mode};
use super::{Trainer, TrainerPorts, TrainerSignals};

#[derive(Clone)]
struct ArmState {
    servo: Servo,
    effector: Effector,
    cradle: Latches,
    singularities: Singularities,
    /// As its encoders have them.
    q: Vec<f64>,
    is_at_hard_stop: bool,
    /// Whether it is told to move while latches hold it.
    is_straining: bool,
}

#[derive(Clone)]
pub struct Computer {
    trainer: Arc<Trainer>,
    signals: Arc<TrainerSignals>,
    ports: Arc<TrainerPorts>,
    step: Time,
    arms: Vec<ArmState>,
    selected: usize,
    latches: Vec<Latches>,
    fixtures: Vec<Fixture>,
    mode: Option<Mode>,
    autopilot: Autopilot,
    items: Items,
    has_error: bool,
    alarms: Alarms,
    is_safed: bool,
    /// The hand controllers as last sampled, and what the rate hold adds.
    hands: [f64; 6],
    held: [f64; 6],
    /// Whether the controllers have yet to come back to their middles, since the rate hold was pressed.
    awaits_detent: bool,
    /// As they last were, and whether each has changed in this step.
    buttons: [(f64, bool); 8],
    /// The arm is driven during a capture or a release, and at the coarse rate where it needs the vernier.
    haste: Tally,
    speeding: Tally,
}

fn twist_in(row: &[f64], signal: Signal) -> Twist {
    [0, 3].map(|own| Vec3::from_slice(&row[signal.start + own..]))
}

fn is_cradled(q: &[f64]) -> bool {
    q.iter().all(|own| own.abs() < READY_TO_LATCH[1])
}

impl Computer {
    /// It sets the switches in `row` as they are at the start.
    pub fn new(
        trainer: &Arc<Trainer>,
        (signals, ports): (&TrainerSignals, TrainerPorts),
        step: Time,
        row: &mut [f64],
    ) -> Self {
        let arm = |own: &super::TrainedArm| {
            let servo = Servo::new(own, &trainer.x_model_vehicle);
            ArmState {
                cradle: Latches::new(own.figures.is_shuttle_arm && is_cradled(&servo.q)),
                q: servo.q.clone(),
                servo,
                effector: Effector::default(),
                singularities: Singularities::new(trainer, own),
                is_at_hard_stop: false,
                is_straining: false,
            }
        };
        let (arms, controls): (Vec<_>, _) = (trainer.arms.iter().map(arm).collect(), &signals.controls);
        let latches: Vec<_> = trainer
            .payloads
            .iter()
            .map(|own| Latches::new(own.berth.as_ref().is_some_and(|own| own.starts_latched)))
            .collect();
        controls.payload_latches.iter().zip(&latches).for_each(|(switch, own)| row[switch.start] = own.travel);
        [controls.arm, controls.joint, controls.parameter, controls.brakes].iter().for_each(|own| row[own.start] = 1.0);
        (row[controls.mode.start], row[controls.arm_latches.start]) =
            (Mode::number(Some(Mode::Test)), arms[0].cradle.travel);
        Self {
            trainer: trainer.clone(),
            signals: Arc::new(signals.clone()),
            ports: Arc::new(ports),
            step,
            arms,
            selected: 0,
            latches,
            fixtures: Vec::new(),
            mode: None,
            autopilot: Autopilot::default(),
            items: Items::new(),
            has_error: false,
            alarms: Alarms::default(),
            is_safed: false,
            hands: [0.0; 6],
            held: [0.0; 6],
            awaits_detent: false,
            buttons: [(0.0, false); 8],
            haste: Tally::default(),
            speeding: Tally::default(),
        }
    }

    fn is_pressed(&self, button: Button) -> bool {
        self.buttons[button as usize].1
    }

    /// In the vehicle's frame.
    fn pose(&self, row: &[f64], signals: [Signal; 2]) -> Pose {
        pose_in(row, self.ports.vehicle).inverse() * pose_in(row, signals)
    }

    fn sense(&mut self, row: &[f64]) {
        for ((last, is_pressed), signal) in self.buttons.iter_mut().zip(self.signals.controls.buttons) {
            *is_pressed = std::mem::replace(last, row[signal.start]) != row[signal.start];
        }
        for (arm, ports) in self.arms.iter_mut().zip(&self.ports.arms) {
            arm.q.iter_mut().zip(&ports.positions).for_each(|(own, signal)| *own = row[signal.start]);
            arm.servo.give_way(&arm.q, self.step.seconds());
        }
        let (vehicle, [drift, roll]) = (pose_in(row, self.ports.vehicle), twist_in(row, self.ports.vehicle_velocity));
        let fixture = |(index, (payload, x_payload_fixture)): (usize, (usize, &Pose))| {
            let (ports, number) = (&self.ports.payloads[payload], index + 1);
            let (origin, [linear, angular]) = (pose_in(row, ports.pose), twist_in(row, ports.velocity));
            let pose = origin * *x_payload_fixture;
            let linear = angular.cross_add(pose.position - origin.position, linear)
                - roll.cross_add(pose.position - vehicle.position, drift);
            Fixture {
                number,
                payload,
                pose: vehicle.inverse() * pose,
                twist: [linear, angular - roll].map(|own| vehicle.rotation.transpose_mul(own)),
            }
        };
        self.fixtures.clear();
        self.fixtures.extend(self.trainer.fixtures().enumerate().map(fixture));
    }

    /// An arm that starts on a fixture has it rigid.
    fn take_up_fixtures(&mut self, row: &[f64]) {
        for arm in 0..self.arms.len() {
            let tip = self.pose(row, self.ports.arms[arm].tool);
            let is_seated = |own: &&Fixture| {
                own.from(&tip).iter().zip([0.25 * INCH, 0.25 * DEGREE]).all(|(own, most)| own.norm() < most)
            };
            self.arms[arm].effector =
                self.fixtures.iter().find(is_seated).map(|own| Effector::holding(own.number)).unwrap_or_default();
        }
    }

    /// What is in the snares of `arm`.
    fn snared(&self, arm: usize) -> Option<Fixture> {
        self.arms[arm].effector.fixture.map(|own| self.fixtures[own - 1])
    }

    fn held_payload(&self, arm: usize) -> Option<usize> {
        self.snared(arm).filter(|_| self.arms[arm].effector.grips).map(|own| own.payload)
    }

    /// In the end effector's frame. It goes by the payload ID, whatever the arm holds, as the real one's does.
    fn point_of_resolution(&self) -> Pose {
        let is_at_tip = matches!(self.mode, Some(Mode::OrbiterUnloaded | Mode::EndEffector));
        let Some(payload) = self.items.get(items::PAYLOAD).checked_sub(1).filter(|_| !is_at_tip) else {
            return Pose::identity();
        };
        let held = self.snared(self.selected).filter(|own| own.payload == payload);
        let fixture = held.and_then(|own| self.trainer.fixtures().nth(own.number - 1)).map(|own| own.1);
        let own = &self.trainer.payloads[payload];
        fixture.unwrap_or(&own.fixtures[0]).inverse() * own.resolution
    }

    /// How many trunnions are ready to latch, and how far the payload is from its place.
    fn berthing(&self, payload: usize, row: &[f64]) -> Option<(usize, Vec3)> {
        let (berth, pose) =
            (self.trainer.payloads[payload].berth.as_ref()?, self.pose(row, self.ports.payloads[payload].pose));
        let ready = berth.trunnions.iter().filter(|&&own| (pose * own - berth.pose * own).norm() < READY_TO_LATCH[0]);
        Some((ready.count(), pose.position - berth.pose.position))
    }

    /// Whether the `load` is near its berth, or with none, the `tip` near the fixture of a berthed payload.
    fn is_in_vernier_zone(&self, load: Option<usize>, tip: &Pose, row: &[f64]) -> bool {
        let is_near = |way: Vec3| way.norm() < VERNIER_ZONE;
        match load {
            Some(payload) => self.berthing(payload, row).is_some_and(|own| is_near(own.1)),
            None => self
                .fixtures
                .iter()
                .any(|own| self.latches[own.payload].holds && is_near(own.pose.position - tip.position)),
        }
    }

    fn work_latches(&mut self, row: &mut [f64]) {
        let (controls, h) = (&self.signals.controls, self.step.seconds());
        for (payload, own) in self.trainer.payloads.iter().enumerate() {
            let is_ready = self
                .berthing(payload, row)
                .zip(own.berth.as_ref())
                .is_some_and(|(now, own)| now.0 == own.trunnions.len());
            self.latches[payload].advance(
                row[controls.payload_latches[payload].start] > 0.0,
                is_ready,
                h / PAYLOAD_LATCH_TIME,
            );
            row[self.ports.payloads[payload].latch.start] = self.latches[payload].holds.into();
        }
        let arm = &mut self.arms[self.selected];
        let is_ready = self.trainer.arms[self.selected].figures.is_shuttle_arm && is_cradled(&arm.q);
        arm.cradle.advance(row[controls.arm_latches.start] > 0.0, is_ready, h / ARM_LATCH_TIME);
    }

    fn drive(&mut self, index: usize, wish: Wish, row: &mut [f64]) {
        let (ports, h, is_selected) = (&self.ports.arms[index], self.step.seconds(), index == self.selected);
        let (tip, is_moved) = (self.pose(row, ports.tool), !matches!(wish, Wish::Rest));
        let unbent = self.arms[index].servo.motion().0;
        if is_selected && self.is_pressed(Button::Capture) {
            let distance = |own: &&Fixture| (own.pose.position - tip.position).norm();
            let found = self
                .fixtures
                .iter()
                .filter(|own| own.is_in_envelope(&tip))
                .min_by(|a, b| distance(a).total_cmp(&distance(b)));
            self.arms[index].effector.capture(found, &unbent);
        } else if is_selected && self.is_pressed(Button::Release) {
            self.arms[index].effector.release();
        }
        let (snared, point) = (self.snared(index), self.point_of_resolution());
        let pulled = self.arms[index].effector.advance(snared.as_ref(), [&tip, &unbent], is_moved, h);
        let load = self.held_payload(index);
        let is_shared =
            (0..self.arms.len()).any(|own| own != index && load.is_some() && self.held_payload(own) == load);
        let moves_close = is_moved && self.is_in_vernier_zone(load, &tip, row);
        let arm = &mut self.arms[index];
        let is_fast = arm.cradle.holds || is_shared || load.is_some_and(|own| self.latches[own].holds);
        arm.is_straining = is_fast && is_moved;
        let is_vernier = row[self.signals.controls.vernier.start] > 0.0 || self.mode == Some(Mode::Direct);
        if is_selected {
            self.haste.note(is_moved && arm.effector.is_at_work());
            self.speeding.note(moves_close && !is_vernier);
        }
        let gearing = Gearing { is_loaded: load.is_some(), is_vernier: is_vernier && pulled.is_none() };
        arm.servo.resolve_about(if pulled.is_some() || !is_selected { Pose::identity() } else { point });
        let wish = if is_fast { Wish::Rest } else { pulled.map_or(wish, Wish::Pulled) };
        arm.is_at_hard_stop =
            arm.servo.follow(&self.trainer.arms[index], wish, (gearing, self.items.get(items::HOLDS_LINE) > 0), h);
        arm.servo.command(&ports.commands, row);
        ports.grips.iter().enumerate().for_each(|(payload, own)| row[own.start] = (load == Some(payload)).into());
    }
}

impl Block for Computer {
    fn name(&self) -> &str {
        "the trainer's computer"
    }

    fn ports(&self) -> Ports {
        let TrainerPorts { vehicle, vehicle_velocity, arms, payloads } = &*self.ports;
        let of_arms = arms.iter().flat_map(|own| own.positions.iter().copied().chain(own.tool));
        let of_payloads = payloads.iter().flat_map(|own| own.pose.into_iter().chain([own.velocity]));
        let commands =
            arms.iter().flat_map(|own| own.commands.iter().flat_map(|own| own.all()).chain(own.grips.iter().copied()));
        Ports {
            inputs: of_arms
                .chain(of_payloads)
                .chain(*vehicle)
                .chain([*vehicle_velocity, self.signals.spans[0]])
                .collect(),
            outputs: commands.chain(payloads.iter().map(|own| own.latch)).chain([self.signals.spans[1]]).collect(),
            ..Ports::default()
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn advance(&mut self, _: Time, _: &[f64]) -> Result<(), Stop> {
        self.arms.iter_mut().for_each(|own| own.servo.advance(self.step.seconds()));
        Ok(())
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        self.sense(row);
        if now == Time::ZERO {
            self.take_up_fixtures(row);
        }
        self.work_latches(row);
        self.take_entry(row);
        self.keep_mode(row);
        let wish = self.wish(now, row);
        (0..self.arms.len()).for_each(|own| self.drive(own, if own == self.selected { wish } else { Wish::Rest }, row));
        self.show(row);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
