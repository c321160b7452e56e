//! Resolution, depth first and from the left. Goals and choices are kept on stacks of its own, so a deep search takes no
//! room on the processor's.

mod arithmetic;
mod bindings;
mod builtins;
mod context;
mod control;
mod database;
mod games;
mod tables;
mod text;

use std::sync::Arc;

use robsim_base::{Diagnostic, limits};

use crate::program::{Birth, Clause, Keeper, Probe};
use crate::proof::{Reason, Step};
use crate::{Key, Term};
pub(crate) use arithmetic::UNKNOWN;
pub use arithmetic::evaluate;
use bindings::{Bindings, Mark};
pub(crate) use builtins::{built_in_keys, is_built_in};
pub(crate) use context::{Context, Reading};
pub use context::{Effects, Nowhere, World};
use tables::Tables;

type Outcome = Result<bool, Diagnostic>;

/// What a goal knows of where it stands.
#[derive(Clone, Copy)]
struct Scope {
    /// How many choices a cut leaves.
    cut: u32,
    /// How many tables were under way as the innermost negation began.
    floor: u32,
    /// In the proof, if it is to be shown there.
    depth: Option<u32>,
    birth: Birth,
}

#[derive(Clone)]
enum Work {
    Call(Term, Scope),
    Cut(u32),
    Fail,
    Note(Box<Step>),
    /// Keeps a solution for the `findall` at this choice.
    Collect(usize, Term),
    /// Keeps an answer in this table. Its proof starts at that step.
    Answer(usize, Term, usize),
}

#[derive(Clone)]
struct Frame {
    work: Work,
    next: Option<u32>,
}

/// What to do with a clause whose head fits.
#[derive(Clone)]
enum Use {
    Prove,
    /// Gives its body.
    Read(Term),
    Retract(Term),
}

enum Alternative {
    /// Goes on with the choice's next frame.
    Resume,
    Clauses {
        goal: Term,
        scope: Scope,
        purpose: Use,
        left: Vec<Arc<Clause>>,
    },
    /// The last comes first.
    Terms {
        goal: Term,
        left: Vec<Term>,
    },
    Between {
        goal: Term,
        from: i64,
        to: i64,
    },
    Collected {
        list: Term,
        found: Vec<Term>,
    },
    Evaluated {
        goal: Term,
        scope: Scope,
        table: usize,
    },
    Answers {
        goal: Term,
        scope: Scope,
        table: usize,
        index: usize,
    },
}

struct Choice {
    alternative: Alternative,
    next: Option<u32>,
    mark: Mark,
    frames: usize,
    steps: usize,
}

pub(crate) struct Machine<'c, 'a> {
    context: &'c mut Context<'a>,
    bindings: Bindings,
    frames: Vec<Frame>,
    /// What is to be proved next. With none, there is a solution.
    next: Option<u32>,
    choices: Vec<Choice>,
    tables: Tables,
    proof: Vec<Step>,
    is_proving: bool,
    has_begun: bool,
}

impl<'c, 'a> Machine<'c, 'a> {
    /// It has at least `width` variables.
    pub fn new(context: &'c mut Context<'a>, goal: &Term, width: u32, is_proving: bool) -> Self {
        let (mut bindings, depth) = (Bindings::default(), is_proving.then_some(0));
        bindings.extend(goal.width().max(width));
        let work = Work::Call(goal.clone(), Scope { cut: 0, floor: 0, depth, birth: Birth::Asserted });
        let (frames, (choices, tables, proof)) = (vec![Frame { work, next: None }], Default::default());
        Self { context, bindings, frames, next: Some(0), choices, tables, proof, is_proving, has_begun: false }
    }

    /// Finds the next solution, if there is one.
    pub fn next(&mut self) -> Outcome {
        let mut holds = !std::mem::replace(&mut self.has_begun, true);
        loop {
            if !holds {
                let Some(choice) = self.choices.pop() else { return Ok(false) };
                self.context.spend()?;
                holds = self.retry(choice)?;
                continue;
            }
            let Some(index) = self.next else { return Ok(true) };
            let is_spare = index as usize + 1 == self.frames.len()
                && self.choices.last().is_none_or(|own| own.frames <= index as usize);
            let frame = if is_spare { self.frames.pop() } else { self.frames.get(index as usize).cloned() };
            let Some(Frame { work, next }) = frame else { return Ok(false) };
            self.next = next;
            holds = self.work(work)?;
        }
    }

    /// A term of the goal's variables, as the solution leaves it.
    pub fn value(&mut self, term: &Term) -> Result<Term, Diagnostic> {
        self.bindings.resolve(term, &mut self.context.steps)
    }

    pub fn proof(&mut self) -> Result<Vec<Step>, Diagnostic> {
        self.proof_from(0)
    }

    fn proof_from(&mut self, first: usize) -> Result<Vec<Step>, Diagnostic> {
        let steps: Vec<Step> = self.proof[first..].iter().take(crate::proof::LONGEST + 1).cloned().collect();
        self.context.steps += steps.len() as u64;
        steps.into_iter().map(|own| Ok(Step { goal: self.value(&own.goal)?, ..own })).collect()
    }

    fn unify(&mut self, first: &Term, second: &Term) -> Outcome {
        self.bindings.unify(first, second, &mut self.context.steps)
    }

    /// It comes before all that was to be done.
    fn push(&mut self, work: Work) {
        self.frames.push(Frame { work, next: self.next });
        self.next = Some(self.frames.len() as u32 - 1);
    }

    fn choose(&mut self, alternative: Alternative) {
        let (next, mark, frames, steps) = (self.next, self.bindings.mark(), self.frames.len(), self.proof.len());
        self.choices.push(Choice { alternative, next, mark, frames, steps });
    }

    fn note(&mut self, goal: &Term, scope: Scope, reason: Reason) {
        self.proof.extend(scope.depth.map(|depth| Step { depth, goal: goal.clone(), reason }));
    }

    fn work(&mut self, work: Work) -> Outcome {
        match work {
            Work::Call(goal, scope) => {
                return self.call(&goal, scope).map_err(|fault| {
                    let origin = self.context.program.origin(scope.birth).map(|own| own.location.clone());
                    Diagnostic { location: fault.location.or(origin), ..fault }
                });
            }
            Work::Cut(height) => {
                self.choices.truncate(height as usize);
                return Ok(true);
            }
            Work::Note(step) => {
                self.proof.push(*step);
                return Ok(true);
            }
            Work::Fail => {}
            Work::Collect(choice, template) => {
                let value = self.value(&template)?.canonical();
                if let Alternative::Collected { found, .. } = &mut self.choices[choice].alternative {
                    found.push(value);
                }
            }
            Work::Answer(table, goal, first) => self.keep_answer(table, &goal, first)?,
        }
        Ok(false)
    }

    fn retry(&mut self, choice: Choice) -> Outcome {
        self.bindings.undo(choice.mark);
        self.frames.truncate(choice.frames);
        self.proof.truncate(choice.steps);
        self.next = choice.next;
        match choice.alternative {
            Alternative::Resume => Ok(true),
            Alternative::Clauses { goal, scope, purpose, left } => self.try_clauses(goal, scope, purpose, left),
            Alternative::Terms { goal, left } => self.try_terms(goal, left),
            Alternative::Between { goal, from, to } => self.try_between(goal, from, to),
            Alternative::Collected { list, found } => {
                let items = found.iter().map(|own| self.bindings.fresh(own)).collect();
                self.unify(&list, &Term::list(items).within_limits()?)
            }
            Alternative::Evaluated { goal, scope, table } => self.end_round(goal, scope, table),
            Alternative::Answers { goal, scope, table, index } => self.try_answer(goal, scope, table, index),
        }
    }

    fn call(&mut self, goal: &Term, mut scope: Scope) -> Outcome {
        self.context.spend()?;
        if self.frames.len() + self.bindings.len() + 4 * self.choices.len() + self.proof.len() > limits::LOGIC_CELLS {
            let cause =
                format!("the search has gone beyond the limit of {} open goals and variables", limits::LOGIC_CELLS);
            return Err(Diagnostic::error(cause).remedy("a predicate that calls itself in a circle needs `:- table`"));
        }
        // A cut in a goal that was passed as a value reaches no further than that goal.
        if goal.is_variable() {
            scope.cut = self.choices.len() as u32;
        }
        let goal = self.bindings.get(goal).clone();
        let key = goal.key().ok_or_else(|| match goal.is_variable() {
            true => Diagnostic::error("a goal is a variable with no value").remedy("a name starts with a small letter"),
            false => Diagnostic::error(format!("`{goal}` is a number, not a goal")),
        })?;
        let Some(predicate) = self.context.program.get(key) else { return self.control(&goal, key, scope) };
        match predicate.keeper {
            Keeper::Clauses if predicate.is_tabled => self.call_tabled(goal, scope),
            Keeper::Clauses => self.use_clauses(goal, key, scope, Use::Prove),
            Keeper::Deed => {
                let deed = self.value(&goal)?;
                self.context.effects.deeds.push(deed);
                Ok(true)
            }
            Keeper::Function(_) | Keeper::World => {
                let asked = self.value(&goal)?.canonical();
                let mut answers = self.context.ask_outside(&asked)?;
                self.context
                    .readings
                    .iter_mut()
                    .for_each(|own| _ = own.insert(Reading::Outside(asked.clone(), answers.clone())));
                answers.reverse();
                self.note(&goal, scope, Reason::Outside);
                self.try_terms(goal, answers)
            }
        }
    }

    fn use_clauses(&mut self, goal: Term, key: Key, scope: Scope, purpose: Use) -> Outcome {
        let probe = Probe::of_call(goal.arguments().iter().map(|own| self.bindings.get(own)));
        let predicate = self.context.program.get_mut(key);
        let is_given = predicate.as_ref().is_some_and(|own| own.is_given);
        let mut left = predicate.map(|own| own.candidates(probe)).unwrap_or_default();
        self.context.steps += left.len() as u64 / 16;
        if !is_given {
            self.context.readings.iter_mut().for_each(|own| _ = own.insert(Reading::Stored(key, probe)));
        }
        let may_fit = |(ours, theirs): (&Term, &Term)| {
            let ours = self.bindings.get(ours);
            ours.is_variable()
                || theirs.is_variable()
                || (ours.key() == theirs.key() && (ours.key().is_some() || ours == theirs))
        };
        left.retain(|own| goal.arguments().iter().zip(own.head.arguments()).all(may_fit));
        self.try_clauses(goal, scope, purpose, left)
    }

    fn try_clauses(&mut self, goal: Term, scope: Scope, purpose: Use, mut left: Vec<Arc<Clause>>) -> Outcome {
        let (Some(clause), cut) = (left.pop(), self.choices.len() as u32) else { return Ok(false) };
        if !left.is_empty() {
            self.choose(Alternative::Clauses { goal: goal.clone(), scope, purpose: purpose.clone(), left });
        }
        let first = self.bindings.extend(clause.width);
        if !self.unify(&goal, &clause.head.shifted(first))? {
            return Ok(false);
        }
        let body = clause.body.as_ref().map(|own| own.shifted(first));
        let (Use::Read(wanted) | Use::Retract(wanted)) = &purpose else {
            let inner = match clause.birth {
                Birth::Library => Scope { cut, depth: None, ..scope },
                birth => Scope { cut, depth: scope.depth.map(|own| own + 1), birth, ..scope },
            };
            self.note(&goal, scope, Reason::Clause(clause));
            body.into_iter().for_each(|own| self.push(Work::Call(own, inner)));
            return Ok(true);
        };
        let fits = self.unify(wanted, &body.unwrap_or_else(|| Term::atom("true")))?;
        // What a rule has concluded stays for as long as its support does.
        let is_own = !matches!(clause.birth, Birth::Concluded | Birth::Library);
        Ok(fits && (matches!(purpose, Use::Read(_)) || (is_own && self.context.program.remove(&clause))))
    }

    fn try_terms(&mut self, goal: Term, mut left: Vec<Term>) -> Outcome {
        let Some(term) = left.pop() else { return Ok(false) };
        if !left.is_empty() {
            self.choose(Alternative::Terms { goal: goal.clone(), left });
        }
        let term = self.bindings.fresh(&term);
        self.unify(&goal, &term)
    }

    fn try_between(&mut self, goal: Term, from: i64, to: i64) -> Outcome {
        if from < to {
            self.choose(Alternative::Between { goal: goal.clone(), from: from + 1, to });
        }
        Ok(from <= to && self.unify(&goal, &Term::Int(from))?)
    }
}
