//! The signals of vehicles, of their team and of the score.

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_manipulation::task::Letter;
use robsim_mobility::hierarchy::{NodeSignals, TeamSignals};
use robsim_mobility::score::ScoreSignals;
use robsim_mobility::{JointPorts, Unit, VehicleSignals};
use robsim_model::coordinate_starts;
use robsim_sim::{Shape, Signal};

use super::{BodySignals, Wiring};
use crate::World;
use crate::fleet::{Address, Order};

#[derive(Clone, Debug, Default)]
pub(crate) struct FleetSignals {
    /// Each with its robot.
    pub units: Vec<Unit>,
    pub robots: Vec<usize>,
    /// The private acceleration of each guided base, by robot.
    pub guides: Vec<(usize, Signal)>,
    /// The private motion of each link that sensors can see, and that is no vehicle's.
    pub solids: Vec<(usize, BodySignals)>,
    /// For each vehicle on an outside server: where that says the joints of its head are.
    pub reported_heads: Vec<Signal>,
    pub team: Option<Arc<TeamSignals>>,
    pub score: Option<ScoreSignals>,
    pub letters: Vec<Vec<Letter>>,
}

impl FleetSignals {
    pub fn nodes(&self) -> impl Iterator<Item = &NodeSignals> {
        let of_units = self.units.iter().filter_map(|own| own.signals.hierarchy.as_ref()).flat_map(|own| own.nodes());
        of_units.chain(self.team.as_ref().map(|own| &own.section))
    }

    pub fn unit(&self, robot: usize) -> Option<&Unit> {
        self.robots.binary_search(&robot).ok().map(|own| &self.units[own])
    }

    pub fn node(&self, address: &Address) -> Option<&NodeSignals> {
        match address.robot {
            Some(robot) => self.unit(robot)?.signals.hierarchy.as_ref()?.nodes().find(|own| own.level == address.level),
            None => self.team.as_ref().map(|own| &own.section),
        }
    }

    /// `orders` are those of the task's steps.
    pub fn address(&mut self, orders: &[Order]) {
        let letters = |Order { nodes, command }: &Order| {
            let letter = |own: &Address| {
                self.node(own).map(|node| Letter {
                    address: own.path.clone(),
                    mailbox: node.mailboxes[0],
                    contents: command.encode(),
                    answer: node.answer,
                    reasons: &robsim_mobility::hierarchy::Outcome::REASONS,
                })
            };
            nodes.iter().filter_map(letter).collect()
        };
        self.letters = orders.iter().map(letters).collect();
    }
}

impl Wiring {
    /// Follows the robot's joints.
    pub(super) fn add_vehicle(&mut self, world: &World, robot: usize, base: BodySignals) -> Option<()> {
        let (member, team) = (&world.robots[robot], world.fleet.as_ref().and_then(|own| own.team.as_deref()));
        self.fleet.guides.extend(member.patrol.as_ref().map(|_| (robot, self.table.reserve(6))));
        let (own, name) = (member.wheeled.as_ref()?, &member.arm.name);
        let ports = |link: usize| {
            let (axis, is_ideal) = (self.axis(link)?, world.links[link].joint.drive.controller.is_none());
            let (position, velocity, effort, power) = (axis.position, axis.velocity, axis.effort, axis.power);
            Some(JointPorts {
                position,
                velocity,
                effort,
                power,
                command: axis.command().map(|own| [own.position, own.velocity, own.acceleration])?,
                is_ideal,
            })
        };
        let (joints, base): (Vec<_>, _) =
            (member.arm.links.clone().map(ports).collect(), [base.position, base.quaternion, base.velocity]);
        let signals = VehicleSignals::new(&mut self.table, (name, &own.vehicle, team), base, |link| joints[link])?;
        if world.fleet.as_ref().is_some_and(|own| own.is_outside) {
            let shape = Shape::List(Kind::Angle, signals.head.len().max(1));
            self.fleet.reported_heads.push(self.table.add(format!("{name}/head/reported"), shape));
        }
        self.fleet.guides.extend(signals.guide.map(|own| (robot, own)));
        self.fleet.robots.push(robot);
        self.fleet.units.push(Unit {
            name: name.as_str().into(),
            vehicle: own.vehicle.clone(),
            signals: Arc::new(signals),
            start: own.start,
        });
        Some(())
    }

    /// Follows the signals of teleoperation.
    pub(super) fn add_fleet(&mut self, world: &World) {
        let Some(fleet) = &world.fleet else { return };
        for (robot, rates) in world.teleoperation.iter().flat_map(|own| &own.flyers).zip(&self.remote.flyers) {
            if let Ok(index) = self.fleet.robots.binary_search(robot) {
                Arc::make_mut(&mut self.fleet.units[index].signals).hand = Some(rates[1]);
            }
        }
        self.fleet.team = fleet.team.as_ref().map(|own| Arc::new(TeamSignals::new(&mut self.table, own)));
        self.fleet.score = fleet.floor.as_ref().map(|_| ScoreSignals::new(&mut self.table, fleet.team.is_some()));
        for link in fleet.solids.iter().filter_map(|own| world.link_of_body(own.0)) {
            let [position, quaternion, velocity] = [3, 4, 6].map(|width| self.table.reserve(width));
            self.fleet.solids.push((link, BodySignals { position, quaternion, velocity }));
        }
    }

    /// Those of the robots from `first` on, each from its own place in the row.
    pub fn add_guests(
        &mut self,
        world: &World,
        first: usize,
        places: impl Iterator<Item = usize>,
        world_reactions: bool,
    ) {
        let (starts, mut end) = (coordinate_starts(&world.links), self.width());
        for (robot, place) in (first..).zip(places) {
            let axes = self.axes.len();
            self.table.continue_at(place);
            self.add_robot(world, (robot, &starts), world_reactions);
            self.add_private_of_axes(world, axes);
            end = end.max(self.width());
        }
        self.table.continue_at(end);
    }

    /// The most numbers that a guest of this class has.
    pub fn berth_for(class: &World) -> usize {
        Self::new(class, true, &[]).width()
    }
}
