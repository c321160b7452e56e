//! How a command from outside has turned out. A node's word that it is done is held against the truth.

use robsim_sim::Time;

use super::{Aim, Command, State};
use crate::Spot;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Done,
    Replaced,
    Off,
    Strayed,
    Blocked,
    NoWay,
    Unheard,
    Elsewhere,
    Late,
}

impl Outcome {
    /// For each after the first.
    pub const REASONS: [&str; 8] = [
        "was given another command",
        "has no power",
        "has left the tolerance of its arcs, or cannot turn as they do",
        "finds its way blocked",
        "finds no way there that is wide enough",
        "has not heard from any vehicle that can search",
        "takes itself to be there, and is not",
        "has arrived after its deadline",
    ];
}

#[derive(Clone)]
pub(super) struct Errand {
    command: Command,
    given: Time,
    has_strayed: bool,
}

impl Errand {
    pub fn new(command: Command, given: Time) -> Self {
        Self { command, given, has_strayed: false }
    }

    /// `None` while it goes on. `at` is where the vehicle truly is.
    pub fn judge(&mut self, state: Option<State>, at: Option<Spot>, now: Time) -> Option<Outcome> {
        /// How far out its localisation may be at a goal.
        const SLACK: f64 = 1.0;
        if let (Command::Course(course), Some(at)) = (&self.command, at) {
            self.has_strayed |= course.deviation(at).is_some_and(|[deviation, tolerance]| deviation > tolerance);
        }
        let has_failed = state.filter(|own| own.is_over())? == State::Failed;
        let misses = |goal: Spot, room: f64| at.is_some_and(|own| own.distance(goal) > room);
        Some(match &self.command {
            Command::Course(_) if has_failed || self.has_strayed => Outcome::Strayed,
            Command::Course(own)
                if own.placed().last().is_some_and(|(from, leg)| misses(leg.along(from, 1.0).at, leg.tolerance)) =>
            {
                Outcome::Elsewhere
            }
            Command::Route(_) if has_failed => Outcome::Blocked,
            Command::Route(own) if own.points.last().is_some_and(|&goal| misses(goal, own.tolerance + SLACK)) => {
                Outcome::Elsewhere
            }
            Command::Mission(_) if has_failed && at.is_none() => Outcome::Unheard,
            Command::Mission(_) if has_failed => Outcome::NoWay,
            Command::Mission(own) if own.aim == Aim::GoTo && misses(own.goal, SLACK) => Outcome::Elsewhere,
            Command::Mission(own) if own.within > 0.0 && (now - self.given).seconds() > own.within => Outcome::Late,
            _ => Outcome::Done,
        })
    }
}
