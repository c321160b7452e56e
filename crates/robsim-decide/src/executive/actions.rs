//! Actions, from being asked for until they have ended.

use std::collections::BTreeMap;

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_logic::Term;
use robsim_pddl::{Atom, Condition, State};

use super::{Body, Executive, Mishap, Ticket};
use crate::log::Place;
use crate::{Errand, Kind};

#[derive(Clone)]
pub(super) struct Action {
    pub errand: Errand,
    /// Where the log shows it.
    pub place: Place,
    /// Once it has begun.
    pub ticket: Option<Ticket>,
    pub is_called_off: bool,
    /// What it is done for.
    pub purpose: String,
    /// Of a plan's step: the call, and the state in which it began.
    pub planned: Option<(Atom, State)>,
}

impl Executive {
    /// Of those that rules have asked for, and that have not ended.
    const MOST_REQUESTS: usize = 1000;

    pub(super) fn errand(&self, term: &Term) -> Result<Errand, Diagnostic> {
        self.charter.tasks.errand(term, self.charter.model.as_ref().map(|own| &own.domain))
    }

    pub(super) fn request(&mut self, term: &Term, asker: &str) -> Result<(), Diagnostic> {
        if !term.is_ground() {
            return Err(Diagnostic::error(format!("`{term:#}` cannot be done, since it has a variable")));
        } else if self.actions.len() >= Self::MOST_REQUESTS {
            return Err(Diagnostic::error(format!("more than {} actions wait to be done", Self::MOST_REQUESTS)));
        }
        let errand = self.errand(term)?;
        let entry =
            self.log.add_steps(Kind::Action, format!("`{term:#}` is asked for"), [format!("{term:#}")].into_iter());
        let purpose = format!("{asker} has asked for it");
        self.actions.push(Action {
            errand,
            place: (entry, 0),
            ticket: None,
            is_called_off: false,
            purpose,
            planned: None,
        });
        Ok(())
    }

    pub(super) fn has_requests(&self) -> bool {
        self.actions.iter().any(|own| own.planned.is_none())
    }

    pub(super) fn begin_requests(&mut self, body: &mut dyn Body) -> Result<(), Diagnostic> {
        let (waiting, others): (Vec<_>, _) =
            std::mem::take(&mut self.actions).into_iter().partition(|own| own.ticket.is_none());
        self.actions = others;
        for action in waiting {
            if let Some(action) = self.begin(action, body)? {
                self.actions.push(action);
            }
        }
        Ok(())
    }

    /// It gives the action back if that must wait.
    pub(super) fn begin(&mut self, action: Action, body: &mut dyn Body) -> Result<Option<Action>, Diagnostic> {
        match body.begin(&action.errand) {
            Ok(None) => return Ok(Some(action)),
            Ok(ticket) => {
                self.log.mark(action.place, "unfinished");
                let term = &action.errand.term;
                self.engine.forget(&Term::new("done", [term.clone()]))?;
                self.engine.forget(&Term::new("failed", [term.clone(), Term::Variable(0), Term::Variable(1)]))?;
                self.note(&Term::new("doing", [term.clone()]), &action.purpose)?;
                self.actions.push(Action { ticket, ..action });
            }
            Err(fault) => self.fail(&action, Mishap { verb: "begin".into(), cause: fault.cause })?,
        }
        Ok(None)
    }

    pub(super) fn call_off(&mut self, index: usize, body: &mut dyn Body) {
        match self.actions[index].ticket {
            None => self.log.mark(self.actions.remove(index).place, "dropped"),
            ticket => {
                self.actions[index].is_called_off = true;
                body.call_off(ticket);
            }
        }
    }

    pub(super) fn conclude(
        &mut self,
        ticket: Ticket,
        result: Result<(), Mishap>,
        body: &mut dyn Body,
    ) -> Result<(), Diagnostic> {
        let Some(index) = self.actions.iter().position(|own| own.ticket == Some(ticket)) else { return Ok(()) };
        let action = self.actions.remove(index);
        self.engine.forget(&Term::new("doing", [action.errand.term.clone()]))?;
        let lacking = self.take_effect(&action, result.is_ok(), body)?;
        let result = result.and(lacking);
        match result {
            Ok(()) => {
                self.log.mark(action.place, "done");
                self.pursuit.note_success(action.planned.is_none());
                self.note(&Term::new("done", [action.errand.term]), &action.purpose)
            }
            Err(_) if action.is_called_off => {
                self.log.mark(action.place, "stopped");
                Ok(())
            }
            Err(mishap) => self.fail(&action, mishap),
        }
    }

    fn fail(&mut self, action: &Action, Mishap { verb, cause }: Mishap) -> Result<(), Diagnostic> {
        let term = &action.errand.term;
        self.log.mark(action.place, "failed");
        let text = format!("`{term:#}` has failed: {cause}");
        self.log.add(Kind::Failure, text.clone());
        action.planned.iter().for_each(|own| self.pursuit.note_failure(&own.0, text.clone()));
        self.note(&Term::new("failed", [term.clone(), Term::atom(&verb), Term::atom(&cause)]), &action.purpose)
    }

    /// Believes what an action of the domain is said to do. What can be sensed of that must then be so. One that was
    /// cut short has taken effect if all that can be sensed of it has changed, as when it was only moving away.
    fn take_effect(
        &mut self,
        action: &Action,
        is_whole: bool,
        body: &mut dyn Body,
    ) -> Result<Result<(), Mishap>, Diagnostic> {
        let charter = self.charter.clone();
        let Some(model) = &charter.model else { return Ok(Ok(())) };
        let things = model.things(&mut self.engine, body)?;
        let Some(call) = model.call(&action.errand.term, &things) else { return Ok(Ok(())) };
        let before = action
            .planned
            .as_ref()
            .map_or_else(|| model.state(&things, &mut self.engine, body), |own| Ok(own.1.clone()))?;
        let (added, deleted) =
            model.problem(&things, State::new(), BTreeMap::new(), Condition::ALWAYS)?.effects(&before, &call);
        let how = if is_whole { "was done" } else { "was seen to have taken effect" };
        let reason = format!("believed since `{:#}` {how}, at {}", action.errand.term, seconds(self.log.now));
        let effects = || deleted.iter().map(|own| (own, false)).chain(added.iter().map(|own| (own, true)));
        if !is_whole {
            let changes = effects().filter(|own| model.is_sensed(own.0) && before.contains(own.0) != own.1);
            let seen = changes.map(|own| Ok(self.engine.holds(&things.term(own.0), body)? == own.1));
            let seen = seen.collect::<Result<Vec<bool>, Diagnostic>>()?;
            if action.planned.is_none() || seen.is_empty() || seen.contains(&false) {
                return Ok(Ok(()));
            }
        }
        for (fact, is_added) in effects().filter(|own| !model.is_sensed(own.0)).map(|own| (things.term(own.0), own.1)) {
            if is_added { self.engine.tell(&fact, Some(&reason)) } else { self.engine.forget(&fact).map(drop) }?;
        }
        self.run_rules(body)?;
        for (fact, is_added) in effects().filter(|own| model.is_sensed(own.0)).map(|own| (things.term(own.0), own.1)) {
            if self.engine.holds(&fact, body)? != is_added {
                let cause = format!(
                    "its steps are done, but `{fact:#}` {}",
                    if is_added { "does not hold" } else { "still holds" }
                );
                return Ok(Err(Mishap { verb: "effect".into(), cause }));
            }
        }
        Ok(Ok(()))
    }
}
