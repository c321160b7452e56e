//! How well one vehicle follows its arcs and knows its place, and whether it is stuck.

use robsim_sim::{Block, Ports, Signal, Stop, Time};

use crate::hierarchy::{Command, Course, Level, NodeSignals, State};
use crate::{Spot, Unit, every, periodic};

#[derive(Clone)]
pub struct Observer {
    name: String,
    period: Time,
    position: Signal,
    /// Where it takes itself to be.
    belief: Signal,
    /// How often that is written.
    belief_period: Time,
    nodes: Vec<NodeSignals>,
    scores: [Signal; 4],
    /// The arcs that it was last given from outside, with their number.
    course: (f64, Option<Course>),
    /// When it last moved or had nothing to do, and where it then was.
    rest: (Time, Spot),
}

impl Observer {
    pub fn new(unit: &Unit, step: Time) -> Option<Self> {
        let signals = unit.signals.hierarchy.as_ref()?;
        Some(Self {
            name: format!("the observer of `{}`", unit.name),
            period: every(0.02, step),
            position: unit.signals.pose[0],
            belief: signals.mobility.as_ref().map_or(signals.primitive.pose, |own| own.pose),
            belief_period: signals.mobility.as_ref().map_or(Level::Primitive, |_| Level::Mobility).period(step),
            nodes: signals.nodes().cloned().collect(),
            scores: signals.scores,
            course: (0.0, None),
            rest: (Time::ZERO, Spot::default()),
        })
    }
}

impl Block for Observer {
    periodic!();

    fn ports(&self) -> Ports {
        let inputs = self
            .nodes
            .iter()
            .map(|own| own.status)
            .chain([self.position, self.belief, self.nodes[0].command])
            .collect();
        Ports { inputs, outputs: self.scores.into(), ..Ports::default() }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        /// A vehicle that has work and stays within this is stuck.
        const ROOM: f64 = 0.3;
        let (at, command) = (Spot::from_slice(&row[self.position.range()]), &row[self.nodes[0].command.range()]);
        if command[0] != self.course.0 {
            let own = (command[0] < 0.0).then(|| Command::decode(Level::Primitive, command));
            self.course = (command[0], if let Some(Command::Course(course)) = own { Some(course) } else { None });
        }
        let is_busy = |own: &NodeSignals| {
            [State::Executing, State::Straying].iter().any(|&state| row[own.status.start + 1] == state as u8 as f64)
        };
        if at.distance(self.rest.1) > ROOM || !self.nodes.iter().any(is_busy) {
            self.rest = (now, at);
        }
        let [deviation, tolerance] = self
            .course
            .1
            .as_ref()
            .filter(|_| is_busy(&self.nodes[0]))
            .and_then(|own| own.deviation(at))
            .unwrap_or_default();
        let is_fresh = now.0.is_multiple_of(self.belief_period.0);
        let all = [
            deviation,
            tolerance,
            if is_fresh { at.distance(Spot::from_slice(&row[self.belief.range()])) } else { row[self.scores[2].start] },
            (now - self.rest.0).seconds(),
        ];
        self.scores.iter().zip(all).for_each(|(signal, value)| row[signal.start] = value);
        Ok(())
    }
}
