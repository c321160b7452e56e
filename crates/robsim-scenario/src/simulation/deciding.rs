//! The executive of a simulation. It thinks between steps, since what it begins changes the task and its wiring.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Faults, Pose, Severity};
use robsim_decide::{Body, Errand, Executive, Heard, Mishap, Ticket};
use robsim_formats::toml_file::quoted;
use robsim_logic::{Term, World};
use robsim_manipulation::task::TaskPlayer;
use robsim_sim::{Signal, Stop, Time};

use super::Simulation;
use super::senses::{Recollection, path_text};

/// What `[executive]` says.
#[derive(Debug)]
pub struct ExecutiveTerms {
    /// As it is before time zero.
    pub first: Executive,
    pub(crate) period: Time,
    pub(crate) idle: Time,
    pub(crate) timeout: Time,
    /// Each with the query that gives its value.
    pub(crate) signals: Vec<(Signal, Term)>,
    /// Whether a person is there, who may yet give it something to do.
    pub(crate) is_attended: bool,
    /// Why it cannot run without one.
    pub(crate) approval: Option<Diagnostic>,
    /// Of the files that it names.
    pub(crate) texts: String,
}

#[derive(Clone)]
pub(super) struct Deliberation {
    terms: Arc<ExecutiveTerms>,
    executive: Executive,
    notes: Notes,
    /// When there was last something to do.
    active: Time,
    pub is_over: bool,
}

#[derive(Clone, Default)]
struct Notes {
    senses: Recollection,
    /// The robots that each errand which has had to wait needs.
    needs: HashMap<Term, Vec<String>>,
    tickets: Ticket,
}

impl Deliberation {
    pub fn new(terms: &Arc<ExecutiveTerms>) -> Self {
        Self {
            terms: terms.clone(),
            executive: terms.first.clone(),
            notes: Notes::default(),
            active: Time::ZERO,
            is_over: false,
        }
    }
}

/// A simulation as rules and an executive have it, for one moment.
struct Agent<S> {
    simulation: S,
    notes: RefCell<Notes>,
    poses: OnceCell<Vec<Pose>>,
}

impl<S> Agent<S> {
    fn new(simulation: S, notes: Notes) -> Self {
        Self { simulation, notes: notes.into(), poses: OnceCell::new() }
    }
}

impl<S: std::ops::Deref<Target = Simulation>> World for Agent<S> {
    fn answers(&self, goal: &Term) -> Result<Vec<Term>, Diagnostic> {
        let poses = || &self.poses.get_or_init(|| self.simulation.body_poses().unwrap_or_default())[..];
        self.simulation.sense(goal, &mut self.notes.borrow_mut().senses, poses)
    }
}

/// As TOML that sets `task`.
pub(crate) fn steps_of(Errand { term, task, arguments }: &Errand) -> String {
    fn value(term: &Term) -> String {
        match (term.as_list(), term.as_number()) {
            (Some(items), _) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
            (_, Some(_)) => term.to_string(),
            _ => quoted(&path_text(term)),
        }
    }
    let arguments: String =
        arguments.iter().map(|(name, own)| format!(", {} = {}", quoted(name), value(own))).collect();
    format!("task = [{{ do = {}, name = {}{arguments} }}]", quoted(task), quoted(&format!("{term:#}")))
}

impl Body for Agent<&mut Simulation> {
    fn begin(&mut self, errand: &Errand) -> Result<Option<Ticket>, Diagnostic> {
        let (notes, faults, busy) = (self.notes.get_mut(), Faults::default(), self.simulation.busy());
        let must_wait = |needs: &[String]| needs.iter().any(|own| busy.contains(&own.as_str()));
        if notes.needs.get(&errand.term).is_some_and(|own| must_wait(own)) {
            return Ok(None);
        }
        let first = || faults.list().into_iter().find(|own| own.severity == Severity::Error);
        let scenario = self.simulation.read_errand(&steps_of(errand), &faults);
        let scenario =
            scenario.ok_or_else(|| first().unwrap_or_else(|| Diagnostic::error("its steps cannot be read")))?;
        let needs: Vec<String> =
            scenario.robots_in(scenario.task.steps.len() - 1).into_iter().map(Into::into).collect();
        if must_wait(&needs) {
            notes.needs.insert(errand.term.clone(), needs);
            return Ok(None);
        }
        notes.needs.remove(&errand.term);
        notes.tickets += 1;
        self.simulation.take_up(scenario, Some(notes.tickets)).map(|()| Some(notes.tickets))
    }

    fn call_off(&mut self, ticket: Option<Ticket>) {
        self.simulation.scheduler.block_mut::<TaskPlayer>().into_iter().for_each(|own| own.0.call_off(ticket));
    }

    fn ended(&mut self) -> Vec<(Ticket, Result<(), Mishap>)> {
        let all = self.simulation.scheduler.block_mut::<TaskPlayer>().map(|own| own.0.take_side_outcomes());
        all.into_iter()
            .flatten()
            .map(|(ticket, own)| (ticket, own.map_err(|(verb, cause)| Mishap { verb: verb.into(), cause })))
            .collect()
    }

    fn set(&mut self, path: &Term, values: &[f64]) -> Result<(), Diagnostic> {
        self.simulation.write(&path_text(path), values)
    }
}

fn no_executive() -> Diagnostic {
    Diagnostic::error("this scenario has no rules to speak to").remedy("give it an [executive]")
}

impl Simulation {
    pub fn executive(&self) -> Option<&Executive> {
        self.deliberation.as_ref().map(|own| &own.executive)
    }

    pub(super) fn thinks_at(&self, time: Time) -> bool {
        self.deliberation.as_ref().is_some_and(|own| time.0.is_multiple_of(own.terms.period.0))
    }

    /// Comes after each step.
    pub(super) fn deliberate(&mut self) -> Result<(), Stop> {
        if !self.thinks_at(self.now()) {
            return Ok(());
        }
        let (now, is_open) = (self.now(), self.scenario.manifest.ends_with_task);
        let result = self.with_executive(|Deliberation { terms, executive, active, is_over, .. }, agent| {
            executive.think(now.seconds(), agent)?;
            for (signal, query) in &terms.signals {
                let found = executive.engine.answers(query, 1, agent)?.values.pop();
                let value = found.map_or(0.0, |own| own.iter().rev().find_map(Term::as_number).unwrap_or(1.0));
                _ = agent.simulation.attempt(|own| own.write(*signal, &[value]));
            }
            agent.notes.get_mut().senses.earlier = Some((agent.simulation.row().into(), terms.period.seconds()));
            let is_idle = executive.is_idle() && agent.simulation.has_ended_task();
            *active = if is_idle { *active } else { now + terms.period };
            *is_over = is_idle && now >= *active + terms.idle && !terms.is_attended;
            if is_open && !is_idle && now >= terms.timeout && !terms.is_attended {
                let cause = format!(
                    "the executive is still at work when its `timeout` of {} has passed",
                    seconds(terms.timeout.seconds())
                );
                return Err(Diagnostic::error(cause));
            }
            Ok(())
        });
        let words = |fault: Diagnostic| {
            let place =
                fault.location.map(|own| format!(" (line {} of `{}`)", own.line(), own.file())).unwrap_or_default();
            format!("{}{place}{}", fault.cause, fault.remedy.map(|own| format!("; {own}")).unwrap_or_default())
        };
        self.note_stop(result.map_err(|own| Stop::TaskFailed(words(own))))
    }

    fn with_executive<T>(
        &mut self,
        work: impl FnOnce(&mut Deliberation, &mut Agent<&mut Self>) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut own = self.deliberation.take().ok_or_else(no_executive)?;
        let mut agent = Agent::new(&mut *self, std::mem::take(&mut own.notes));
        let result = work(&mut own, &mut agent);
        own.notes = agent.notes.into_inner();
        self.deliberation = Some(own);
        result
    }

    /// What the executive takes a sentence for, with its answer if it is a question. It changes nothing.
    pub fn hear(&self, text: &str, most: usize) -> Result<Heard, Diagnostic> {
        let own = self.deliberation.as_ref().ok_or_else(no_executive)?;
        own.executive.hear(text, most, &Agent::new(self, own.notes.clone()))
    }

    /// It gives the executive's reply. What is refused changes nothing.
    pub fn say(&mut self, text: &str) -> Result<String, Diagnostic> {
        const SOLUTIONS: usize = 50;
        let now = self.now().seconds();
        match self.hear(text, SOLUTIONS)? {
            Heard::Order(order, echo) => {
                self.with_executive(|own, agent| own.executive.obey(order, (now, &echo), agent)).map(|()| echo)
            }
            heard => Ok(heard.to_string()),
        }
    }
}
