//! Tabling. A call that meets itself takes the answers that are known so far, and the first call of such a circle is
//! repeated until a round adds nothing.

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use rustc_hash::FxBuildHasher;

use super::{Alternative, Machine, Outcome, Scope, Use, Work};
use crate::Term;
use crate::proof::Step;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// It is to be worked out, in this round of the circle that it is in.
    #[default]
    Due,
    /// It needs nothing that is lower than this among the tables under way.
    Open(usize),
    Complete,
}

#[derive(Default)]
struct Table {
    /// Each with its first proof.
    answers: IndexMap<Term, Vec<Step>, FxBuildHasher>,
    state: State,
}

struct Round {
    table: usize,
    /// The lowest of the tables under way that it has used.
    lowest: usize,
    /// How many answers all tables had as it began.
    answers: usize,
}

#[derive(Default)]
pub(super) struct Tables {
    all: IndexMap<Term, Table, FxBuildHasher>,
    /// The tables that are being worked out, and those that have been and wait for their circle to complete.
    under_way: Vec<usize>,
    /// Of those being worked out, each with its place in `under_way`.
    rounds: Vec<(usize, Round)>,
    answers: usize,
}

impl Tables {
    pub fn under_way(&self) -> u32 {
        self.under_way.len() as u32
    }

    fn depend_on(&mut self, place: usize) {
        self.rounds.last_mut().into_iter().for_each(|own| own.1.lowest = own.1.lowest.min(place));
    }
}

impl Machine<'_, '_> {
    pub(super) fn call_tabled(&mut self, goal: Term, scope: Scope) -> Outcome {
        let variant = self.value(&goal)?.canonical();
        self.context.steps += 4;
        let entry = self.tables.all.entry(variant);
        let table = entry.index();
        match entry.or_default().state {
            State::Due => self.begin_round(goal, scope, table),
            _ => self.consume(goal, scope, table),
        }
    }

    fn consume(&mut self, goal: Term, scope: Scope, table: usize) -> Outcome {
        if let State::Open(place) = self.tables.all[table].state {
            if place < scope.floor as usize {
                let fault = Diagnostic::error(format!("`{:#}` depends on its own negation", self.value(&goal)?));
                return Err(
                    fault.remedy("a circle of tabled predicates must not pass through `\\+`, `->` or `findall`")
                );
            }
            self.tables.depend_on(place);
        }
        self.try_answer(goal, scope, table, 0)
    }

    fn begin_round(&mut self, goal: Term, scope: Scope, table: usize) -> Outcome {
        let (tables, Some(key)) = (&mut self.tables, goal.key()) else { return Ok(false) };
        let place = tables.under_way.len();
        tables.all[table].state = State::Open(place);
        tables.under_way.push(table);
        tables.rounds.push((place, Round { table, lowest: usize::MAX, answers: tables.answers }));
        self.choose(Alternative::Evaluated { goal: goal.clone(), scope, table });
        self.push(Work::Answer(table, goal.clone(), self.proof.len()));
        self.use_clauses(goal, key, Scope { depth: self.is_proving.then_some(0), ..scope }, Use::Prove)
    }

    pub(super) fn keep_answer(&mut self, table: usize, goal: &Term, first: usize) -> Result<(), Diagnostic> {
        let answer = self.value(goal)?.canonical();
        if !self.tables.all[table].answers.contains_key(&answer) {
            let proof = self.proof_from(first)?;
            self.tables.all[table].answers.insert(answer, proof);
            self.tables.answers += 1;
        }
        Ok(())
    }

    pub(super) fn end_round(&mut self, goal: Term, scope: Scope, table: usize) -> Outcome {
        let tables = &mut self.tables;
        let Some((place, round)) = tables.rounds.pop() else { return Ok(false) };
        if round.lowest < place {
            tables.all[round.table].state = State::Open(round.lowest);
            return self.consume(goal, scope, table);
        }
        let has_grown = round.lowest == place && tables.answers > round.answers;
        for own in tables.under_way.drain(place..) {
            tables.all[own].state = if has_grown { State::Due } else { State::Complete };
        }
        if has_grown { self.begin_round(goal, scope, table) } else { self.consume(goal, scope, table) }
    }

    pub(super) fn try_answer(&mut self, goal: Term, scope: Scope, table: usize, index: usize) -> Outcome {
        let Some((answer, proof)) = self.tables.all[table].answers.get_index(index) else { return Ok(false) };
        let (answer, proof) = (answer.clone(), if scope.depth.is_some() { proof.clone() } else { Vec::new() });
        self.choose(Alternative::Answers { goal: goal.clone(), scope, table, index: index + 1 });
        for step in proof {
            let goal = self.bindings.fresh(&step.goal.canonical());
            self.proof.push(Step { depth: step.depth + scope.depth.unwrap_or(0), goal, ..step });
        }
        let answer = self.bindings.fresh(&answer);
        self.unify(&goal, &answer)
    }
}
