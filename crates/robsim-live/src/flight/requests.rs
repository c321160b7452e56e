//! What a flight does about each thing that it hears.

use std::time::Instant;

use robsim_base::Diagnostic;
use robsim_decide::Heard;
use robsim_sim::Time;

use super::{Flight, Landing};
use crate::guests::Host;
use crate::journal::Input;
use crate::protocol::{Event, Person, Request, answer};

/// Of a question.
const SOLUTIONS: usize = 50;
const SPEEDS: [f64; 2] = [0.01, 100.0];

impl Flight<'_> {
    /// An error ends the program. What a person is refused goes to that person.
    pub(super) fn hear(&mut self, event: Event) -> Result<(), Diagnostic> {
        if !matches!(event, Event::Knocked | Event::Asked(_, Request::Fly(_) | Request::Write { .. })) {
            self.bulletin.refresh();
        }
        match event {
            Event::Knocked => {}
            Event::Came => self.cockpit.people += 1,
            Event::Left(person) => {
                (self.cockpit.people, self.cockpit.deserted) = (self.cockpit.people - 1, Some(Instant::now()));
                self.cockpit
                    .seats
                    .lose(person, &self.simulation)
                    .into_iter()
                    .try_for_each(|own| self.give(own).map(drop))?;
            }
            Event::Edited(Ok(scenario)) => {
                self.cockpit.is_running |= self.verdict.is_some();
                (self.cockpit.fault, self.landing) = (None, Some(Landing::Again(scenario)));
            }
            Event::Edited(Err(fault)) => self.cockpit.fault = Some(fault),
            Event::Asked(person, request) => {
                let heard = if let Request::Say { text } = &request {
                    Some(self.simulation.hear(text, SOLUTIONS))
                } else {
                    None
                };
                let told = match &request {
                    Request::Say { .. } => heard.iter().flatten().map(ToString::to_string).next(),
                    Request::Write { path, .. } => Some(format!("`{path}` is set.")),
                    Request::Do { .. } => Some("It has begun. The task's panel shows how it ends.".into()),
                    Request::Command { node, .. } => Some(format!("`{node}` has the command.")),
                    _ => None,
                };
                let is_heartbeat = matches!(request, Request::Fly(_));
                // Anyone may ask a question, and it is no input.
                let granted = match heard {
                    None | Some(Ok(Heard::Order(..))) => self.grant(person, request)?,
                    Some(other) => other.map(drop),
                };
                let news = match granted {
                    Ok(()) => told.map(|own| answer(&own, false)),
                    Err(_) if is_heartbeat => None,
                    Err(Diagnostic { cause, remedy: None, .. }) => Some(answer(&cause, true)),
                    Err(Diagnostic { cause, remedy: Some(remedy), .. }) => {
                        Some(answer(&format!("{cause}: {remedy}"), true))
                    }
                };
                news.iter().for_each(|own| self.cockpit.server.board().tell(person, own));
            }
        }
        Ok(())
    }

    /// The inner error is a refusal.
    fn grant(&mut self, person: Person, request: Request) -> Result<Result<(), Diagnostic>, Diagnostic> {
        if let Request::Rewind { time } = request
            && self.cockpit.seats.may_control_run(person).is_ok()
        {
            return self.rewind(Time::from_seconds(time));
        }
        let inputs = match self.inputs_for(person, request) {
            Ok(inputs) => inputs,
            Err(refusal) => return Ok(Err(refusal)),
        };
        inputs.into_iter().try_fold(Ok(()), |so_far: Result<(), Diagnostic>, own| Ok(so_far.and(self.give(own)?)))
    }

    fn inputs_for(&mut self, person: Person, request: Request) -> Result<Vec<Input>, Diagnostic> {
        let (cockpit, simulation) = (&mut *self.cockpit, &self.simulation);
        match request {
            Request::Sit { robot } => cockpit.seats.sit(person, robot.as_deref(), simulation),
            Request::Fly(controls) if controls.epoch == cockpit.epoch => {
                Ok(cockpit.seats.fly(person, &controls, simulation))
            }
            Request::Fly(_) | Request::Seen { .. } => Ok(Vec::new()),
            Request::TakeOver { on } => cockpit.seats.switch(person, "takes_over", &[on.into()], simulation),
            Request::Proceed => cockpit.seats.proceed(person, simulation),
            Request::Reference { point } => cockpit.seats.switch(person, "reference", &point, simulation),
            Request::Write { path, values } => {
                cockpit.seats.may_control_run(person)?;
                let (owner, rest) = path.split_once('/').unwrap_or_default();
                cockpit.seats.may_command(person, |own| own == owner)?;
                let control = rest.strip_prefix("controls/").and_then(|own| own.split('/').next());
                if matches!(control, Some("rates" | "joints" | "drive" | "axes")) {
                    let fault = Diagnostic::error(format!(
                        "`{path}` is for the hand controllers, which stop when they are let go"
                    ));
                    return Err(fault);
                }
                Ok(vec![Input::Write(path, values)])
            }
            Request::Do { steps } => cockpit.seats.may_command(person, |_| true).map(|()| vec![Input::Do(steps)]),
            Request::Say { text } => cockpit.seats.may_control_run(person).map(|()| vec![Input::Say(text)]),
            // Anyone may: an operator's hand goes before a vehicle's nodes.
            Request::Command { node, text } => Ok(vec![Input::Command([node, text])]),
            request => {
                cockpit.seats.may_control_run(person).and_then(|()| self.set_clock(&request)).map(|()| Vec::new())
            }
        }
    }

    fn set_clock(&mut self, request: &Request) -> Result<(), Diagnostic> {
        match *request {
            Request::Reset => {
                (self.cockpit.is_running, self.landing) = (false, Some(Landing::Again(self.scenario.clone())))
            }
            Request::Speed { times } => self.cockpit.speed = times.clamp(SPEEDS[0], SPEEDS[1]),
            _ if self.simulation.status().is_err() => {
                return Err(Diagnostic::error("the run has stopped").remedy("rewind it or reset it"));
            }
            Request::Run { on } => (self.cockpit.is_running, self.steps_to_go) = (on, 0),
            Request::Step { count } => {
                (self.cockpit.is_running, self.steps_to_go) = (false, self.steps_to_go.saturating_add(count))
            }
            _ => {}
        }
        self.restart_clock();
        Ok(())
    }
}
