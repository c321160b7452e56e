//! Who flies which robot, and what happens when they fall silent.

use std::time::{Duration, Instant};

use robsim_base::{Diagnostic, suggest};
use robsim_scenario::{Scenario, Simulation};
use robsim_sim::Signal;
use serde_json::Value;

use crate::journal::Input;
use crate::protocol::{Controls, Person};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    /// Nobody has sat here, or the last has got up.
    Nobody,
    Heard(Instant),
    /// With whether the task was stopped for that.
    Lost(bool),
}

struct Seat {
    robot: String,
    operator: Option<Person>,
    presence: Presence,
    /// Of an arm.
    mode: Option<Signal>,
}

#[derive(Default)]
pub struct Seats(Vec<Seat>);

impl Seat {
    fn read<'a>(&self, simulation: &'a Simulation, control: &str) -> Option<(String, &'a [f64])> {
        let path = format!("{}/controls/{control}", self.robot);
        let signal = simulation.scenario().signals().iter().find(|own| own.path == path)?.signal();
        Some((path, &simulation.row()[signal.range()]))
    }

    /// None if the robot has no such control, or that is so already. Missing values are zero.
    fn set(&self, simulation: &Simulation, control: &str, values: &[f64]) -> Option<Input> {
        let (path, now) = self.read(simulation, control)?;
        let values: Vec<f64> = values.iter().copied().chain(std::iter::repeat(0.0)).take(now.len()).collect();
        (values != now).then_some(Input::Write(path, values))
    }

    fn hold(&self, simulation: &Simulation, Controls { axes, rates, joints, .. }: &Controls) -> Vec<Input> {
        let all = [
            ("rates", &rates.map(|own| own.clamp(-1.0, 1.0))[..]),
            ("joints", joints),
            ("drive", joints),
            ("axes", &[(*axes).into()]),
        ];
        all.into_iter().filter_map(|(control, values)| self.set(simulation, control, values)).collect()
    }
}

impl Seats {
    /// How long controls hold with no word from their operator.
    const PATIENCE: Duration = Duration::from_millis(500);

    /// Those who sit keep their robots, if the scenario has them.
    pub fn fit(&mut self, scenario: &Scenario) {
        let seat = |robot: &String| {
            let operator = self.0.iter().find(|own| own.robot == *robot).and_then(|own| own.operator);
            let mode = scenario.signals().find(&format!("{robot}/guidance/mode")).ok().map(|own| own.signal());
            let presence = if operator.is_some() { Presence::Heard(Instant::now()) } else { Presence::Nobody };
            Seat { robot: robot.clone(), operator, presence, mode }
        };
        self.0 = scenario.manifest.teleoperation.iter().flat_map(|own| own.robots()).map(seat).collect();
    }

    pub fn describe(&self) -> Value {
        self.0.iter().filter_map(|own| Some((own.robot.clone(), own.operator?))).collect()
    }

    fn of(&self, person: Person) -> Result<&Seat, Diagnostic> {
        let fault = || Diagnostic::error("you are only watching").remedy("choose a robot to fly");
        self.0.iter().find(|own| own.operator == Some(person)).ok_or_else(fault)
    }

    /// The clock is the operators', and with none, everyone's.
    pub fn may_control_run(&self, person: Person) -> Result<(), Diagnostic> {
        if self.0.iter().all(|own| own.operator.is_none()) { Ok(()) } else { self.of(person).map(drop) }
    }

    /// Refuses if another person flies a robot that `is_meant`.
    pub fn may_command(&self, person: Person, is_meant: impl Fn(&str) -> bool) -> Result<(), Diagnostic> {
        let taken = self.0.iter().find(|own| own.operator.is_some_and(|own| own != person) && is_meant(&own.robot));
        taken.map_or(Ok(()), |own| Err(Diagnostic::error(format!("another person flies `{}`", own.robot))))
    }

    pub fn sit(
        &mut self,
        person: Person,
        robot: Option<&str>,
        simulation: &Simulation,
    ) -> Result<Vec<Input>, Diagnostic> {
        self.may_command(person, |own| Some(own) == robot)?;
        let names = || self.0.iter().map(|own| own.robot.as_str());
        if let Some(robot) = robot.filter(|&robot| !names().any(|own| own == robot)) {
            return Err(Diagnostic::error(format!("there is no `{robot}` to fly")).remedy(suggest(robot, names())));
        }
        let mut inputs = Vec::new();
        for seat in &mut self.0 {
            if Some(&*seat.robot) == robot {
                (seat.operator, seat.presence) = (Some(person), Presence::Heard(Instant::now()));
            } else if seat.operator == Some(person) {
                (seat.operator, seat.presence) = (None, Presence::Nobody);
                inputs.extend(seat.hold(simulation, &Controls::default()));
            }
        }
        Ok(inputs)
    }

    /// The connection has ended.
    pub fn lose(&mut self, person: Person, simulation: &Simulation) -> Vec<Input> {
        let Some(seat) = self.0.iter_mut().find(|own| own.operator == Some(person)) else { return Vec::new() };
        (seat.operator, seat.presence) = (None, Presence::Lost(false));
        seat.hold(simulation, &Controls::default())
    }

    pub fn fly(&mut self, person: Person, controls: &Controls, simulation: &Simulation) -> Vec<Input> {
        let Some(seat) = self.0.iter_mut().find(|own| own.operator == Some(person)) else { return Vec::new() };
        let is_back = std::mem::replace(&mut seat.presence, Presence::Heard(Instant::now())) == Presence::Lost(true);
        let resumed = is_back.then(|| seat.set(simulation, "takes_over", &[0.0])).flatten();
        seat.hold(simulation, controls).into_iter().chain(resumed).collect()
    }

    pub fn switch(
        &self,
        person: Person,
        control: &str,
        values: &[f64],
        simulation: &Simulation,
    ) -> Result<Vec<Input>, Diagnostic> {
        Ok(self.of(person)?.set(simulation, control, values).into_iter().collect())
    }

    pub fn proceed(&self, person: Person, simulation: &Simulation) -> Result<Vec<Input>, Diagnostic> {
        let presses = self.of(person)?.read(simulation, "proceed").map_or(0.0, |own| own.1[0]);
        self.switch(person, "proceed", &[presses + 1.0], simulation)
    }

    /// After a rewind, nobody's hands are where they were.
    pub fn let_go(&self, simulation: &Simulation) -> Vec<Input> {
        self.0.iter().flat_map(|own| own.hold(simulation, &Controls::default())).collect()
    }

    /// Stops each arm whose operator is not heard from. In a shared step a loop moves it too, so the task must wait.
    pub fn guard(&mut self, simulation: &Simulation, wall: Instant) -> Vec<Input> {
        const SHARED: f64 = 1.0;
        let mut inputs = Vec::new();
        for seat in &mut self.0 {
            if matches!(seat.presence, Presence::Heard(last) if wall > last + Self::PATIENCE) {
                seat.presence = Presence::Lost(false);
                inputs.extend(seat.hold(simulation, &Controls::default()));
            }
            if seat.presence == Presence::Lost(false)
                && seat.mode.is_some_and(|own| simulation.row()[own.start] == SHARED)
            {
                seat.presence = Presence::Lost(true);
                inputs.extend(seat.set(simulation, "takes_over", &[1.0]));
            }
        }
        inputs
    }
}
