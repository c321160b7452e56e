//! The vehicle level: for a mission it plans routes and where the camera looks, and trades time against risk.

mod barriers;
mod chart;
mod leads;
mod looks;

use robsim_base::{Mat3, Pose};
use robsim_sim::{Block, Ports, Stop, Time};

use super::commands::Inbox;
use super::mobility::teammates;
use super::routes::{Flood, Traveller};
use super::signals::{MobilitySignals, PlannerSignals};
use super::{Aim, Autonomy, Command, Level, MEMBER, Mission, Route, State, Sweep};
use crate::sensors::Sense;
use crate::{Grid, Spot, Stance, Unit, periodic};
use barriers::Barriers;
use chart::Chart;
use leads::Leads;
use looks::{Eye, Glances};

#[derive(Clone)]
pub(super) struct Planner {
    name: String,
    period: Time,
    unit: Unit,
    autonomy: Autonomy,
    signals: PlannerSignals,
    below: MobilitySignals,
    /// The times of the last map and of the last look.
    seen: [f64; 2],
    chart: Chart,
    leads: Leads,
    glances: Glances,
    flood: Flood,
    inbox: Inbox,
    /// With when it was given.
    mission: Option<(Mission, Time)>,
    state: State,
    next_plan: Time,
    /// The cell that it is on its way to search.
    target: Option<usize>,
    /// When it last got anywhere or had nothing to do, and where it then was.
    headway: (Time, Spot),
    /// Since when it has found no way to its goal.
    lost: Option<Time>,
    /// When it last had no route.
    standing: Time,
    barriers: Barriers,
}

impl Planner {
    const PLANNING: Time = Time(500_000_000);
    const PATIENCE: Time = Time(6_000_000_000);

    pub fn new(
        unit: &Unit,
        (autonomy, below, signals): (&Autonomy, &MobilitySignals, &PlannerSignals),
        grid: Grid,
        step: Time,
    ) -> Self {
        Self {
            name: super::title(Level::Vehicle, Some(unit)),
            period: Level::Vehicle.period(step),
            unit: unit.clone(),
            autonomy: autonomy.clone(),
            signals: signals.clone(),
            below: below.clone(),
            seen: [-1.0; 2],
            chart: Chart::new(grid),
            leads: Leads::default(),
            glances: Glances::default(),
            flood: Flood::default(),
            inbox: Inbox::default(),
            mission: None,
            state: State::Idle,
            next_plan: Time::ZERO,
            target: None,
            headway: (Time::ZERO, Spot::below(unit.start.position)),
            lost: None,
            standing: Time::ZERO,
            barriers: Barriers::default(),
        }
    }

    /// With its pose in the world.
    fn eye(&self, pose: Stance, row: &[f64]) -> Option<(Eye, Pose)> {
        let device = &self.unit.vehicle.devices[self.autonomy.eye?];
        let base =
            Pose { position: pose.at.at_height(self.unit.start.position.z), rotation: Mat3::about_z(pose.heading) };
        let (placed, (angle, _)) = (base * self.unit.mounting(device, row), device.sense.view()?);
        Some((Eye { pose: Stance::below(&placed), angle, range: self.autonomy.search_range }, placed))
    }

    fn perceive(&mut self, pose: Stance, row: &[f64]) {
        let (below, chassis) = (&self.below, &self.unit.vehicle.chassis);
        if std::mem::replace(&mut self.seen[0], row[below.map_time.start]) != self.seen[0] {
            self.chart.take_map(
                Spot::from_slice(&row[below.map_origin.range()]),
                &row[below.layers[3].range()],
                self.autonomy.map_cells,
            );
        }
        self.chart.drive_over(pose.at, 0.8 * chassis.bounds.upper.y.min(chassis.bounds.upper.x));
        let Some((index, (eye, placed))) = self.autonomy.eye.zip(self.eye(pose, row)) else { return };
        let Some(values) = self.unit.signals.devices[index].fresh(row, &mut self.seen[1]) else { return };
        self.chart.look(&eye);
        if let Sense::Victims { .. } = self.unit.vehicle.devices[index].sense {
            self.leads.weigh(values, &placed, |at| self.chart.is_in_view(&eye, at));
        }
    }

    fn traveller(&self, pose: Stance, caution: f64, dares_unknown: bool) -> Traveller {
        let radius = self.autonomy.room_for(&self.unit.vehicle.chassis);
        Traveller {
            at: pose.at,
            heading: Some(pose.heading),
            radius,
            speed: self.autonomy.speed,
            caution,
            dares_unknown,
        }
    }

    /// The cells of its way, and the time and the risk of that.
    fn way_to(&self, cell: usize, own: &Traveller) -> (Vec<Spot>, [f64; 2]) {
        let (terrain, cells) = (&self.chart.terrain, self.flood.way_to(cell));
        let add = |[time, risk]: [f64; 2], pair: &[usize]| {
            let more = terrain.grid.center(pair[0]).distance(terrain.grid.center(pair[1])) / own.speed;
            [time + more, risk + more * f64::from(terrain.risk(pair[1], own.radius))]
        };
        (cells.iter().map(|&own| terrain.grid.center(own)).collect(), cells.windows(2).fold([0.0; 2], add))
    }

    /// It gives up caution until it will be there in time.
    fn way_to_goal(
        &mut self,
        (mission, given): (Mission, Time),
        now: Time,
        pose: Stance,
    ) -> Option<(Vec<Spot>, [f64; 2])> {
        let (goal, left) = (self.chart.terrain.grid.index(mission.goal)?, mission.within - (now - given).seconds());
        let mut found = None;
        for share in [1.0, 0.3, 0.1, 0.03, 0.0] {
            let own = self.traveller(pose, share * mission.caution, true);
            self.flood.spread(&self.chart.terrain, &own, |cell, _| cell == goal);
            found = self.flood.costs[goal].is_finite().then(|| self.way_to(goal, &own));
            // Bends and starts take some more than the way at full speed.
            if found.as_ref().is_none_or(|own| mission.within <= 0.0 || 1.15 * own.1[0] <= left) {
                break;
            }
        }
        let (mut points, outlook) = found?;
        points
            .last_mut()
            .filter(|own| own.distance(mission.goal) < self.chart.terrain.grid.cell)
            .into_iter()
            .for_each(|own| *own = mission.goal);
        Some((points, outlook))
    }

    /// The nearest cell of its share that is still to be searched and that the camera will not get to from here. With none,
    /// it helps where no other vehicle is going.
    fn choose_target(&mut self, mission: &Mission, own: &Traveller, row: &[f64]) -> Option<usize> {
        const ELBOW_ROOM: f64 = 2.5;
        let (team, chart, glances, grid) = (&self.signals.team, &self.chart, &self.glances, self.chart.terrain.grid);
        let others = row[team.others.range()].chunks_exact(MEMBER).filter(|own| own[0] > 0.0);
        let is_clear = |cell: usize| {
            others.clone().all(|own| Spot::from_slice(&own[4..]).distance(grid.center(cell)) > ELBOW_ROOM)
        };
        let is_open = |cell: usize| chart.is_to_search(cell, mission.area) && !glances.covers(cell);
        let is_own = |cell: usize| mission.aim == Aim::Search || row[team.share.start + cell] > 0.0;
        let (last, mut nearest, mut spare) = (self.target.filter(|&own| is_open(own)), None, None);
        let mut keeps = false;
        self.flood.spread(&chart.terrain, own, |cell, cost| {
            if nearest.is_none() && is_open(cell) {
                nearest = is_own(cell).then_some((cell, cost));
                spare = spare.or_else(|| is_clear(cell).then_some(cell));
            }
            keeps = Some(cell) == last && (is_own(cell) || (nearest.is_none() && is_clear(cell)));
            // It does not turn away from a target for one that is only a little nearer.
            keeps || nearest.is_some_and(|own| last.is_none() || cost > 1.3 * own.1 + 1.5)
        });
        if keeps { last } else { nearest.map(|own| own.0).or(spare) }
    }

    fn search(&mut self, mission: &Mission, now: Time, pose: Stance, row: &[f64]) -> (Vec<Spot>, [f64; 2], Sweep) {
        let (own, grid) = (self.traveller(pose, mission.caution, false), self.chart.terrain.grid);
        let (eye, range) = (self.eye(pose, row).map(|own| own.0), self.unit.pan_range(&self.autonomy));
        let Some(eye) = eye else { return Default::default() };
        let mut sweep =
            self.glances.schedule((&self.chart, mission.area), (&eye, pose.heading, range), self.leads.doubts());
        self.target = self.choose_target(mission, &own, row);
        let (mut points, outlook) = self.target.map(|cell| self.way_to(cell, &own)).unwrap_or_default();
        if let Some(target) = self.target.filter(|_| points.last().is_none_or(|own| own.distance(pose.at) < 0.2)) {
            let bearing = (grid.center(target) - eye.pose.at).bearing();
            (points, sweep) = (Vec::new(), Sweep { from: bearing - 0.3, to: bearing + 0.3, period: 1.0 });
        }
        if now > self.headway.0 + Self::PATIENCE && points.is_empty() {
            // What it has not managed to see from here by now, it will not.
            self.target.iter().copied().chain(self.glances.cells()).for_each(|cell| self.chart.give_up(cell));
            self.headway.0 = now;
        }
        (points, outlook, sweep)
    }

    fn plan(&mut self, (mission, given): (Mission, Time), now: Time, pose: Stance, row: &mut [f64]) -> Route {
        let (team, radius) = (self.signals.team.clone(), self.traveller(pose, 0.0, false).radius);
        self.chart.survey(&row[team.chart.range()], &row[team.risk.range()]);
        let discs = teammates(&row[team.others.range()]).chain(self.barriers.in_force(now).map(|own| (own, 0.1)));
        discs.for_each(|own| self.chart.terrain.add_disc(own, radius));

        let (points, outlook, sweep) = if mission.aim == Aim::GoTo {
            let (points, outlook) = self.way_to_goal((mission, given), now, pose).unwrap_or_default();
            self.lost = self.lost.or(Some(now)).filter(|_| points.is_empty());
            let is_there = points.last().is_some_and(|own| {
                own.distance(pose.at) < if self.unit.vehicle.chassis.can_pivot() { 0.1 } else { 0.6 * radius }
            });
            let has_failed = self.lost.is_some_and(|since| now > since + Self::PATIENCE);
            self.state = if is_there {
                State::Done
            } else if has_failed {
                State::Failed
            } else {
                State::Executing
            };
            self.mission = self.mission.filter(|_| !self.state.is_over());
            (if is_there { Vec::new() } else { points }, outlook, Sweep::default())
        } else {
            let found = self.search(&mission, now, pose, row);
            let has_work = self.target.is_some() || found.2.period > 0.0 || self.barriers.will_try_again(now);
            self.state = if has_work { State::Executing } else { State::Done };
            found
        };

        self.standing = if points.is_empty() { now } else { self.standing };
        let has_failed =
            State::of(&row[self.below.node.status.range()], row[self.signals.orders.start]) == Some(State::Failed);
        if let Some(&ahead) = points.iter().find(|own| own.distance(pose.at) > radius + 0.15).or(points.last())
            && now
                > self.headway.0.max(self.standing)
                    + if has_failed { Time(Self::PATIENCE.0 / 2) } else { Self::PATIENCE }
        {
            self.barriers.add(ahead, now);
            self.target.into_iter().filter(|_| points.len() < 15).for_each(|cell| self.chart.give_up(cell));
            self.headway.0 = now;
        }
        let target = if mission.aim == Aim::GoTo {
            Some(mission.goal)
        } else {
            self.target.map(|own| self.chart.terrain.grid.center(own))
        };
        self.signals.findings.target.write(row, &target.unwrap_or(pose.at).to_array());
        self.signals.outlook.iter().zip(outlook).for_each(|(signal, value)| row[signal.start] = value);
        let mut points: Vec<Spot> = points.into_iter().take(2 * Route::MOST_POINTS).skip(1).rev().step_by(2).collect();
        points.reverse();
        Route { speed: 0.0, tolerance: 0.06, sweep, points }
    }
}

impl Block for Planner {
    periodic!();

    fn ports(&self) -> Ports {
        let (own, below, vehicle) = (&self.signals, &self.below, &self.unit.signals);
        let eye = self.autonomy.eye.into_iter().flat_map(|own| vehicle.devices[own].both());
        let inputs = [below.node.status, below.pose, below.map_time, below.map_origin].into_iter().chain(below.layers);
        Ports {
            inputs: inputs.chain(eye).chain(vehicle.head.iter().map(|own| own.position)).collect(),
            glances: vec![own.node.command, own.team.share, own.team.chart, own.team.risk, own.team.others],
            outputs: [own.node.status, own.orders].into_iter().chain(own.findings.all()).chain(own.outlook).collect(),
            ..Ports::default()
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let (pose, own) = (Stance::from_slice(&row[self.below.pose.range()]), self.signals.clone());
        self.perceive(pose, row);
        if let Some(numbers) = self.inbox.fresh(&row[own.node.command.range()]) {
            self.mission = if let Command::Mission(mission) = Command::decode(Level::Vehicle, numbers) {
                Some((mission, now))
            } else {
                None
            };
            (self.state, self.target, self.lost, self.next_plan) = (State::Idle, None, None, now);
        }
        if self.state != State::Executing || pose.at.distance(self.headway.1) > 0.25 {
            self.headway = (now, pose.at);
        }
        if now >= self.next_plan {
            self.next_plan = now + Self::PLANNING;
            match self.mission {
                Some(mission) => Command::Route(self.plan(mission, now, pose, row)).give(own.orders, row),
                None if row[own.orders.start + 1] != 0.0 => Command::Stop.give(own.orders, row),
                None => own.findings.target.write(row, &pose.at.to_array()),
            }
            self.chart.publish(&mut row[own.findings.chart.range()]);
            row[own.findings.victims_found.start] = self.leads.publish(&mut row[own.findings.victims.range()]) as f64;
        }
        own.node.status.write(row, &[row[own.node.command.start], self.state as u8 as f64]);
        Ok(())
    }
}
