//! The autonomous mobility level: it finds where it is, keeps a map around that, and turns a route into arcs that can be driven.

mod arcs;
mod cloud;
mod map;
mod matching;
mod sweeping;

use robsim_sim::{Block, Ports, Signal, Stop, Time};

use super::commands::Inbox;
use super::signals::{MobilitySignals, PrimitiveSignals};
use super::{Autonomy, Command, Course, HierarchySignals, Leg, Level, MEMBER, Route, State};
use crate::sensors::Sense;
use crate::{Spot, Stance, Unit, periodic, wrapped};
use arcs::{ArcChooser, Around};
use cloud::Cloud;
use map::Map;
use sweeping::Sweeper;

#[derive(Clone)]
pub(super) struct Mobility {
    name: String,
    period: Time,
    unit: Unit,
    autonomy: Autonomy,
    signals: MobilitySignals,
    below: PrimitiveSignals,
    others: Option<Signal>,
    cloud: Cloud,
    map: Map,
    /// The last pose whose scan has fitted the map.
    anchor: Stance,
    inbox: Inbox,
    route: Option<Route>,
    /// The point of the route that it has last passed.
    passed: usize,
    around: Around,
    pilot: ArcChooser,
    sweeper: Sweeper,
    /// Since when it has found no way on.
    blocked: Option<Time>,
    /// When it last got anywhere or did not try to, and its pose then.
    headway: (Time, Stance),
    /// How far it goes to get free, and until when.
    escape: (f64, Time),
}

/// The places and the radii of those other vehicles that are heard from.
pub(super) fn teammates(numbers: &[f64]) -> impl Iterator<Item = (Spot, f64)> + Clone {
    numbers.chunks_exact(MEMBER).filter(|own| own[0] > 0.0).map(|own| (Spot::from_slice(&own[1..]), own[3]))
}

impl Mobility {
    const MAP_PERIOD: Time = Time(300_000_000);
    /// After so long with no way on, it reports failure.
    const PATIENCE: Time = Time(4_000_000_000);

    pub fn new(
        unit: &Unit,
        (autonomy, all, signals): (&Autonomy, &HierarchySignals, &MobilitySignals),
        step: Time,
    ) -> Self {
        let start = Stance::below(&unit.start);
        Self {
            name: super::title(Level::Mobility, Some(unit)),
            period: Level::Mobility.period(step),
            unit: unit.clone(),
            autonomy: autonomy.clone(),
            signals: signals.clone(),
            below: all.primitive.clone(),
            others: all.vehicle.as_ref().map(|own| own.team.others),
            cloud: Cloud::default(),
            map: Map::new(autonomy.map_cells, start.at),
            anchor: start,
            inbox: Inbox::default(),
            route: None,
            passed: 0,
            around: Around::default(),
            pilot: ArcChooser::default(),
            sweeper: Sweeper::default(),
            blocked: None,
            headway: (Time::ZERO, start),
            escape: (0.0, Time::ZERO),
        }
    }

    /// Takes in a new scan, if there is one. It gives what must be laid over the primitive level's pose.
    fn perceive(&mut self, row: &[f64]) -> Stance {
        let (vehicle, others) = (&self.unit.vehicle, teammates(self.others.map_or(&[][..], |own| &row[own.range()])));
        let (Some(signals), Some(device)) = (&self.below.cloud, self.autonomy.scanner.map(|own| &vehicle.devices[own]))
        else {
            return Stance::default();
        };
        let Sense::Scanner { fan, .. } = &device.sense else { return Stance::default() };
        let height = vehicle.chassis.ride + self.unit.mounting(device, row).position.z;
        if !self.cloud.take((signals, row), fan.columns, (&vehicle.chassis, height), others) {
            return Stance::default();
        }
        let is_exact = matches!(vehicle.devices[self.autonomy.pose].sense, Sense::Truth);
        let pose = Stance::from_slice(&row[signals.pose.range()]);
        let adjustment = if is_exact {
            Stance::default()
        } else {
            matching::adjustment(&self.map, &self.cloud, pose, &mut self.anchor)
        };
        self.cloud.shift(adjustment);
        self.map.add(&self.cloud);
        adjustment
    }

    /// The point so far on along the route, and whether that is its end.
    fn carrot(&mut self, at: Spot, ahead: f64) -> Option<(Spot, bool)> {
        let points = &self.route.as_ref()?.points;
        let foot = |index: usize| at.nearest_between(points[index], points[(index + 1).min(points.len() - 1)]);
        while self.passed + 2 < points.len()
            && foot(self.passed + 1).distance(at) <= foot(self.passed).distance(at) + 0.02
            && points[self.passed + 1].distance(at) < ahead
        {
            self.passed += 1;
        }
        let (mut from, mut left) = (points.get(self.passed).map(|_| foot(self.passed))?, ahead);
        for &to in &points[self.passed + 1..] {
            if from.distance(to) > left {
                return Some((from + (to - from) * (left / from.distance(to)), false));
            }
            (from, left) = (to, left - from.distance(to));
        }
        Some((from, true))
    }

    /// Wheels that turn while the scans stay the same have met what the scanner cannot see.
    fn feel(&mut self, now: Time, pose: Stance, row: &[f64]) {
        const STALL: Time = Time(2_000_000_000);
        let Unit { vehicle, signals, .. } = &self.unit;
        let ((velocity, turn), (since, then)) =
            (vehicle.chassis.motion(|own| signals.rolling(vehicle, row, own)), self.headway);
        let is_trying = velocity.norm() > 0.06 || turn.abs() > 0.3;
        if !is_trying || pose.at.distance(then.at) > 0.05 || wrapped(pose.heading - then.heading).abs() > 0.2 {
            self.headway = (now, pose);
        } else if now > since + STALL && now > self.escape.1 {
            let (front, room) = (vehicle.chassis.bounds.upper.x + 0.05, |x| self.around.clearance(Spot::new(x, 0.0)));
            // What it can see explains a halt, and may move.
            let is_unseen = velocity.x > 0.06 && room(0.0) > vehicle.chassis.radius() + 0.02;
            for side in [-0.6, 0.0, 0.6].into_iter().filter(|_| is_unseen) {
                self.map.add_felt(pose.carry(Spot::new(front, side * vehicle.chassis.bounds.upper.y)));
            }
            let way = if is_unseen || room(-0.2) > room(0.2) { -0.3 } else { 0.3 };
            (self.headway, self.escape) = ((now, pose), (way, now + Time(1_200_000_000)));
        }
    }

    /// With no course, the vehicle is to stand.
    fn plan(&mut self, now: Time, pose: Stance, row: &[f64]) -> (Option<Course>, State) {
        const TOLERANCE: f64 = 0.35;
        let vehicle = self.unit.vehicle.clone();
        let (chassis, lookahead) = (&vehicle.chassis, ArcChooser::lookahead(&vehicle.chassis));
        let (carrot, Some(route)) = (self.carrot(pose.at, lookahead), &self.route) else { return (None, State::Idle) };
        let course = |speed: f64, legs: &[[f64; 2]]| Course {
            speed,
            start: pose,
            legs: legs.iter().map(|&[length, turn]| Leg { length, turn, tolerance: TOLERANCE }).collect(),
        };
        let near = route.tolerance.max(if chassis.can_pivot() { 0.03 } else { 0.5 * chassis.radius() });
        let Some((carrot, _)) = carrot.filter(|&(own, is_end)| !is_end || own.distance(pose.at) > near) else {
            self.blocked = None;
            let turn = self
                .sweeper
                .turn_needed(&self.unit, &self.autonomy, route.sweep, pose.heading)
                .filter(|_| chassis.can_pivot());
            return (turn.map(|own| course(0.0, &[[0.0, own]])), State::Done);
        };
        if now < self.escape.1 {
            return (Some(course(0.2, &[[self.escape.0, 0.0]])), State::Executing);
        }
        let others = teammates(self.others.map_or(&[][..], |own| &row[own.range()]));
        self.around.gather((&self.map, &self.cloud), others, pose, lookahead + 2.0 * chassis.radius());
        let choice =
            self.pilot.choose(&self.around, pose.inverse().carry(carrot), (chassis, self.autonomy.margin), pose.at);
        self.blocked = self.blocked.or(Some(now)).filter(|_| choice.is_none());
        let speed = if route.speed > 0.0 { route.speed } else { self.autonomy.speed };
        let has_failed = self.blocked.is_some_and(|since| now > since + Self::PATIENCE);
        (
            choice.map(|own| course(speed.min(own.speed), &own.legs)),
            if has_failed { State::Failed } else { State::Executing },
        )
    }
}

impl Block for Mobility {
    periodic!();

    fn ports(&self) -> Ports {
        let (own, below, vehicle) = (&self.signals, &self.below, &self.unit.signals);
        let cloud = below.cloud.iter().flat_map(|own| [own.time, own.pose, own.viewpoint, own.points]);
        let outputs = [own.node.status, own.orders, own.pose, own.correction, own.map_time, own.map_origin]
            .into_iter()
            .chain(own.layers);
        Ports {
            inputs: cloud
                .chain([below.pose, below.node.status])
                .chain(vehicle.joints().flat_map(|own| [own.position, own.velocity]))
                .collect(),
            glances: self.others.into_iter().chain([own.node.command]).collect(),
            outputs: outputs.chain(vehicle.head_goals.into_iter().flatten()).collect(),
            ..Ports::default()
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let (adjustment, own) = (self.perceive(row), self.signals.clone());
        let [correction, pose] =
            [own.correction, self.below.pose].map(|own| adjustment.then(Stance::from_slice(&row[own.range()])));
        own.correction.write(row, &correction.to_array());
        own.pose.write(row, &pose.to_array());
        if now == Time::ZERO || now >= Time::from_seconds(row[own.map_time.start]) + Self::MAP_PERIOD {
            row[own.map_time.start] = now.seconds();
            self.map.publish(own.map_origin, own.layers, row);
        }

        if let Some(numbers) = self.inbox.fresh(&row[own.node.command.range()]) {
            self.route =
                if let Command::Route(route) = Command::decode(Level::Mobility, numbers) { Some(route) } else { None };
            // The way to the first point is part of the route.
            self.route.iter_mut().filter(|own| !own.points.is_empty()).for_each(|own| own.points.insert(0, pose.at));
            (self.passed, self.blocked) = (0, self.blocked.filter(|_| numbers[0] > 0.0));
        }
        self.feel(now, pose, row);
        let (course, state) = self.plan(now, pose, row);
        if course.is_some() || row[own.orders.start + 1] != 0.0 {
            course.map_or(Command::Stop, Command::Course).give(own.orders, row);
        }
        let sweep = self.route.as_ref().map(|own| own.sweep).unwrap_or_default();
        self.sweeper.steer(&self.unit, &self.autonomy, (sweep, pose.heading), self.period.seconds(), row);
        own.node.status.write(row, &[row[own.node.command.start], state as u8 as f64]);
        Ok(())
    }
}
