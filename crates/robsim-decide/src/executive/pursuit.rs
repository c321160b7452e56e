//! Goals, and the plan for them: it is watched, and its steps begin as soon as they may.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use robsim_base::Diagnostic;
use robsim_base::display::names;
use robsim_logic::{Key, Term};
use robsim_pddl::{Atom, Condition, Problem, State};

use super::actions::Action;
use super::{Body, Executive};
use crate::model::Things;
use crate::{Kind, Model};

#[derive(Clone)]
pub(super) struct Plan {
    /// Its entry in the log.
    pub entry: usize,
    /// Each with whether it has yet to begin.
    pub steps: Vec<(Atom, bool)>,
    pub is_approved: bool,
}

/// Of a call that has failed.
#[derive(Clone, Default)]
pub(super) struct Setback {
    pub why: String,
    pub count: usize,
    pub may_retry: bool,
}

#[derive(Clone, Default)]
pub(super) struct Pursuit {
    /// Those that are being pursued.
    pub goals: IndexSet<Term>,
    /// Those that the rules still hold, and that have been reached or else dropped.
    pub reached: IndexSet<Term>,
    pub dropped: IndexSet<Term>,
    pub plan: Option<Plan>,
    /// Those that the operator has approved a plan for.
    pub approved: IndexSet<Term>,
    pub failures: IndexMap<Atom, Setback>,
    /// Since the goals were last all reached.
    pub plans: usize,
    /// Whether the plan is no longer what it was for a reason that the log shows already.
    pub is_upset: bool,
    /// With no plan to be had for now: how many actions were under way then.
    pub waits_for: Option<usize>,
}

impl Pursuit {
    /// What was asked for may be a remedy. A plan's own steps earn one more try only, or two arms would hand a part to
    /// and fro for ever.
    pub fn note_success(&mut self, was_asked_for: bool) {
        self.failures.values_mut().for_each(|own| own.may_retry |= was_asked_for || own.count == 1);
    }

    pub fn note_failure(&mut self, call: &Atom, why: String) {
        let count = self.failures.shift_remove(call).unwrap_or_default().count + 1;
        self.failures.insert(call.clone(), Setback { why, count, may_retry: false });
        self.is_upset = true;
    }
}

/// How things stand, for one round of thinking.
pub(super) struct Outlook<'a> {
    pub model: &'a Model,
    pub things: Things,
    /// With the goal of all that is pursued.
    pub problem: Problem,
    /// Now, but for what is sensed of the steps under way: that is as it was when they began.
    pub present: State,
    /// Once those steps are done.
    pub expected: State,
}

impl Outlook<'_> {
    pub fn apply(&self, state: &mut State, call: &Atom) {
        let (added, deleted) = self.problem.effects(state, call);
        state.retain(|own| !deleted.contains(own));
        state.extend(added);
    }

    fn depends(&self, earlier: &Atom, later: &Atom) -> bool {
        let [(reads, writes), (their_reads, their_writes)] =
            [earlier, later].map(|own| (self.problem.reads(own), self.problem.writes(own)));
        !(writes.is_disjoint(&their_reads) && writes.is_disjoint(&their_writes) && reads.is_disjoint(&their_writes))
    }
}

impl Executive {
    pub(super) fn pursue(&mut self, body: &mut dyn Body) -> Result<(), Diagnostic> {
        let charter = self.charter.clone();
        let wanted = self.engine.instances(&Key::new("goal", 1).pattern(), body)?;
        let wanted: IndexSet<Term> = wanted.iter().map(|own| own.arguments()[0].canonical()).collect();
        self.pursuit.reached.retain(|own| wanted.contains(own));
        self.pursuit.dropped.retain(|own| wanted.contains(own));
        for goal in self.pursuit.goals.extract_if(.., |own| !wanted.contains(own)) {
            self.log.add(Kind::Goal, format!("`{goal:#}` is no longer a goal"));
            self.pursuit.is_upset = true;
        }
        let wanted: Vec<Term> = wanted.into_iter().filter(|own| !self.pursuit.dropped.contains(own)).collect();
        let Some(model) = charter.model.as_ref().filter(|_| !wanted.is_empty()) else {
            self.drop_plan();
            return wanted
                .iter()
                .try_for_each(|own| self.abandon(own, "the executive has no `domain` to plan in".into()));
        };
        let Some(outlook) = self.survey(model, &wanted, body)? else { return Ok(()) };
        if self.pursuit.goals.is_empty() {
            self.drop_plan();
            return Ok(());
        }
        self.watch_actions(&outlook, body);
        self.pursuit.waits_for.take_if(|own| *own != self.actions.len());
        if self.has_requests() || self.actions.iter().any(|own| own.is_called_off) || self.pursuit.waits_for.is_some() {
            return Ok(());
        }
        if self.actions.is_empty() && outlook.problem.holds(&outlook.present, outlook.problem.goal()) {
            return self.celebrate();
        }
        if self.engine.holds(&Term::atom("paused"), body)? {
            return Ok(());
        }
        if let Some(flaw) = self.flaw(&outlook) {
            if !self.pursuit.is_upset && self.pursuit.plan.is_some() {
                self.log.add(Kind::Surprise, flaw);
            }
            self.replan(&outlook, body)?;
        }
        self.pursuit.is_upset = false;
        self.begin_steps(&outlook, body)
    }

    /// Takes up the goals that are new, or that held and do no longer. `None` if one has had to be given up.
    fn survey<'a>(
        &mut self,
        model: &'a Model,
        wanted: &[Term],
        body: &mut dyn Body,
    ) -> Result<Option<Outlook<'a>>, Diagnostic> {
        let things = model.things(&mut self.engine, body)?;
        let mut conditions = Vec::new();
        for goal in wanted {
            match model.condition(goal, Some(&things)) {
                Ok(own) => conditions.push(own),
                Err(fault) => return self.abandon(goal, fault.cause).map(|()| None),
            }
        }
        let problem = model.problem(&things, State::new(), BTreeMap::new(), Condition::And(conditions.clone()))?;
        let mut present = model.state(&things, &mut self.engine, body)?;
        let under_way = || self.actions.iter().filter(|own| !own.is_called_off).filter_map(|own| own.planned.as_ref());
        for (call, before) in under_way() {
            for atom in problem.reads(call).into_iter().chain(problem.writes(call)).filter(|own| model.is_sensed(own)) {
                _ = if before.contains(&atom) { present.insert(atom) } else { present.remove(&atom) };
            }
        }
        for (goal, condition) in wanted.iter().zip(&conditions) {
            let is_kept = self.pursuit.reached.contains(goal) && problem.holds(&present, condition);
            if !is_kept && self.pursuit.goals.insert(goal.clone()) {
                self.log.add(Kind::Goal, format!("The goal is `{goal:#}`"));
                self.pursuit.is_upset = true;
            }
        }
        let (mut outlook, mut expected) =
            (Outlook { model, things, problem, expected: State::new(), present: present.clone() }, present);
        under_way().for_each(|own| outlook.apply(&mut expected, &own.0));
        outlook.expected = expected;
        Ok(Some(outlook))
    }

    /// Calls off each step under way whose grounds have turned out to be wrong.
    fn watch_actions(&mut self, outlook: &Outlook, body: &mut dyn Body) {
        for index in 0..self.actions.len() {
            let action = &self.actions[index];
            let call = action.planned.as_ref().filter(|_| !action.is_called_off).map(|own| &own.0);
            if let Some(unmet) = call.and_then(|own| outlook.problem.unmet(&outlook.present, own)) {
                self.log.add(
                    Kind::Surprise,
                    format!("`{:#}` is called off: it needs `{unmet}`, which is not so", action.errand.term),
                );
                self.pursuit.is_upset = true;
                self.call_off(index, body);
            }
        }
    }

    /// Why what is left of the plan would not reach the goal.
    fn flaw(&self, outlook: &Outlook) -> Option<String> {
        let (mut state, steps) = (outlook.expected.clone(), self.pursuit.plan.iter().flat_map(|own| &own.steps));
        for (call, _) in steps.filter(|own| own.1) {
            if let Some(unmet) = outlook.problem.unmet(&state, call) {
                return Some(format!("`{:#}` would need `{unmet}`, which is not so", outlook.things.term(call)));
            }
            outlook.apply(&mut state, call);
        }
        outlook
            .problem
            .failing(&state, outlook.problem.goal())
            .map(|own| format!("The plan would not bring about `{own}`"))
    }

    /// A step waits for each earlier one that touches a fact which it touches, unless both only read it.
    fn begin_steps(&mut self, outlook: &Outlook, body: &mut dyn Body) -> Result<(), Diagnostic> {
        let Some(Plan { entry, steps, is_approved: true }) = self.pursuit.plan.clone() else { return Ok(()) };
        let mut before: Vec<Atom> =
            self.actions.iter().filter_map(|own| Some(own.planned.as_ref()?.0.clone())).collect();
        for (index, (call, _)) in steps.into_iter().enumerate().filter(|own| own.1.1) {
            if !self.pursuit.is_upset && !before.iter().any(|own| outlook.depends(own, &call)) {
                let (errand, planned) =
                    (self.errand(&outlook.things.term(&call))?, Some((call.clone(), outlook.present.clone())));
                let purpose = format!(
                    "it is a step of the plan for {}",
                    names(self.pursuit.goals.iter().map(|own| format!("{own:#}")))
                );
                let action =
                    Action { errand, place: (entry, index), ticket: None, is_called_off: false, purpose, planned };
                let must_wait = self.begin(action, body)?.is_some();
                self.pursuit.plan.iter_mut().for_each(|own| own.steps[index].1 = must_wait);
            }
            before.push(call);
        }
        Ok(())
    }

    /// Its steps under way go on.
    pub(super) fn drop_plan(&mut self) {
        let Some(Plan { entry, steps, .. }) = self.pursuit.plan.take() else { return };
        steps.iter().enumerate().filter(|own| own.1.1).for_each(|own| self.log.mark((entry, own.0), "dropped"));
    }

    /// A goal that is a stored fact is done with. One that a rule upholds is pursued again if it ceases to hold.
    fn celebrate(&mut self) -> Result<(), Diagnostic> {
        self.drop_plan();
        (self.pursuit.failures, self.pursuit.plans) = Default::default();
        for goal in std::mem::take(&mut self.pursuit.goals) {
            self.log.add(Kind::Goal, format!("`{goal:#}` is reached"));
            self.abandoned.shift_remove(&goal);
            self.engine.forget(&Term::new("abandoned", [goal.clone()]))?;
            self.forget_goal(&goal)?;
            self.pursuit.reached.insert(goal);
        }
        Ok(())
    }

    fn forget_goal(&mut self, goal: &Term) -> Result<(), Diagnostic> {
        self.pursuit.approved.shift_remove(goal);
        let fact = Term::new("goal", [goal.clone()]);
        // A goal with a variable would fit others too.
        let others = self.engine.instances(&Key::new("goal", 1).pattern(), &robsim_logic::Nowhere)?;
        let kept = others.iter().filter(|own| !goal.is_ground() && own.canonical() != fact && fact.covers(own));
        self.engine.forget(&fact)?;
        // What a rule has concluded is still there, and must not become a fact for good.
        kept.into_iter().try_for_each(|own| match self.engine.holds(own, &robsim_logic::Nowhere)? {
            true => Ok(()),
            false => self.engine.tell(own, None),
        })
    }

    /// It is not pursued again unless it is raised again.
    pub(super) fn drop_goal(&mut self, goal: &Term) -> Result<(), Diagnostic> {
        self.pursuit.goals.shift_remove(goal);
        self.pursuit.dropped.insert(goal.clone());
        self.pursuit.is_upset = true;
        if self.pursuit.goals.is_empty() {
            self.drop_plan();
            (self.pursuit.failures, self.pursuit.plans) = Default::default();
        }
        self.forget_goal(goal)
    }

    pub(super) fn abandon(&mut self, goal: &Term, why: String) -> Result<(), Diagnostic> {
        self.log.add(Kind::Failure, format!("The goal `{goal:#}` is given up: {why}"));
        self.note(&Term::new("abandoned", [goal.clone()]), &why)?;
        self.abandoned.insert(goal.clone(), why);
        self.drop_goal(goal)
    }
}
