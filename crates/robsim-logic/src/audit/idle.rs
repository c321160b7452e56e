//! Rules that can never fire, and rules that add nothing to the others.

use std::sync::Arc;

use robsim_base::Diagnostic;

use super::cases::suspects;
use super::{Auditor, Verdict, denied, outcomes, stands_alone};
use crate::Term;
use crate::sorts::STAND_INS;
use crate::statement::Statement;

/// Whether it may need more facts of one kind than a situation has.
fn counts(rule: &Statement) -> bool {
    let (asked, mut gathers) = (rule.asked(), false);
    rule.body().walk(&mut |own| {
        gathers |= ["findall", "bagof", "setof", "aggregate_all"].contains(&own.parts().0);
        true
    });
    let tells_apart = asked.iter().any(|own| ["\\=", "\\==", "@<", "@>"].contains(&own.0.as_str()));
    gathers || (tells_apart && asked.iter().any(|key| asked.iter().filter(|&own| own == key).count() > STAND_INS.len()))
}

impl Auditor {
    /// From the last to the first, so that of two rules which say the same, the later is named.
    pub(super) fn find_idle_rules(&mut self) {
        let all: Vec<Statement> = self.rules.iter().map(|own| own.0.clone()).collect();
        let is_judged = |rule: &Statement| {
            stands_alone(rule) && !counts(rule) && !suspects(&all, &[rule.body()]).into_iter().any(counts)
        };
        for (rule, clauses) in self.rules.clone().into_iter().rev().filter(|own| is_judged(&own.0)) {
            let before_cut = rule.body().conjuncts().into_iter().take_while(|own| own.as_atom() != Some("!"));
            let (body, outcomes) = (Term::all_of(before_cut.collect::<Vec<_>>()), Term::all_of(outcomes(&rule)));
            let is_guard = rule.actions.iter().any(|own| denied(own).is_some());
            let fault = match self.search(true, &mut |own| own.first(&body, &body)) {
                Verdict::Never if !is_guard => Diagnostic::warning(format!("{} can never fire", rule.title()))
                    .remedy("its conditions rule each other out, or need a fact that is neither there nor `dynamic`"),
                Verdict::Witness(..) if !is_guard && body == rule.body() => {
                    let whole = self.program.clone();
                    clauses.iter().for_each(|own| _ = self.program.remove(own));
                    let Some(others) = self.what_replaces(&body, &outcomes) else {
                        self.program = whole;
                        continue;
                    };
                    Diagnostic::warning(format!("{} is redundant: whenever it fires, {others} the same", rule.title()))
                }
                _ => continue,
            };
            self.findings.faults.push(rule.place(fault));
        }
    }

    /// As in "... the same", if all that `body` gives of `outcomes` holds without it.
    fn what_replaces(&mut self, body: &Term, outcomes: &Term) -> Option<String> {
        let lacks = Term::all_of([body.clone(), outcomes.clone().negated()]);
        let Verdict::Never = self.search(true, &mut |own| own.first(body, &lacks)) else { return None };
        let (width, first) = (lacks.width(), outcomes.conjuncts().into_iter().next()?);
        for (other, clauses) in self.rules.clone() {
            for clause in clauses.iter().filter(|own| own.head.key() == first.key()) {
                let is_there =
                    self.program.get(clause.key).is_some_and(|own| own.clauses().any(|own| Arc::ptr_eq(own, clause)));
                let gives = Term::all_of([
                    Term::new("=", [first.clone(), clause.head.shifted(width)]),
                    other.body().shifted(width),
                ]);
                let lacks = Term::all_of([body.clone(), gives.negated()]);
                if is_there && matches!(self.search(true, &mut |own| own.first(body, &lacks)), Verdict::Never) {
                    return Some(format!("{} gives", other.title_with_line()));
                }
            }
        }
        Some("other rules or facts give".into())
    }
}
