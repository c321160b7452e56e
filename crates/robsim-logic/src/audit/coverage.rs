//! The situations in which a predicate that should take one of some values takes none.

use indexmap::IndexSet;
use robsim_base::Diagnostic;

use super::situations::Situation;
use super::{Auditor, Verdict, when};
use crate::machine::UNKNOWN;
use crate::sorts::STAND_INS;
use crate::{Key, Program, Term};

#[derive(Clone, Debug)]
pub struct Gap {
    /// The goal that has no answer, whose last argument is a variable.
    goal: Term,
    situation: Situation,
    values: Vec<Term>,
    is_forward: bool,
    /// Whether the file may end in a rule set that can be switched off.
    has_sets: bool,
}

impl Gap {
    pub fn question(&self) -> String {
        format!(
            "`{}` {}",
            self.situation.describe(&self.goal.filled(&[Term::atom("?")])).0.replace("(?)", "?"),
            when(&self.situation)
        )
    }

    pub fn values(&self) -> Vec<String> {
        self.values.iter().map(Term::text).collect()
    }

    /// The text that gives this one of its values in this situation.
    pub fn rule(&self, value: usize) -> Option<String> {
        let (head, conditions) = self.situation.describe(&self.goal.filled(self.values.get(value..=value)?));
        let is_bound = !STAND_INS.iter().any(|own| self.goal.to_string().contains(own));
        Some(match conditions.join(", ") {
            all if all.is_empty() => format!("{head}."),
            all if self.is_forward && is_bound && self.has_sets => format!(":- rule_set(main).\n{all} ==> {head}."),
            all if self.is_forward && is_bound => format!("{all} ==> {head}."),
            all => format!("{head} :- {all}."),
        })
    }
}

impl Auditor {
    pub(super) fn find_gaps(&mut self, original: &Program) {
        /// For each predicate.
        const SHOWN: usize = 8;
        let has_sets = self.rules.iter().any(|own| !own.0.switches.is_empty());
        for (&key, (values, location)) in &original.choices {
            let makers =
                self.rules.iter().map(|own| &own.0).filter(|own| own.heads.iter().any(|own| own.key() == Some(key)));
            let makers: Vec<_> = makers.cloned().collect();
            for (rule, head) in makers.iter().flat_map(|rule| rule.heads.iter().map(move |own| (rule, own))) {
                let value = head
                    .arguments()
                    .last()
                    .filter(|own| head.key() == Some(key) && own.is_ground() && !values.contains(own));
                let fault = |own: &Term| {
                    Diagnostic::warning(format!("`{own}` is none of the values that `one_of` gives `{key}`"))
                };
                self.findings.faults.extend(value.map(|own| rule.place(fault(own))));
            }
            let (is_forward, mut gaps) = (makers.iter().any(|own| own.is_forward()), Vec::new());
            for goal in if makers.is_empty() { IndexSet::new() } else { self.subjects(key, &makers) } {
                self.explore(false, &mut |context, oracle| {
                    if gaps.len() <= SHOWN && !context.holds(&goal)? {
                        gaps.push(Gap {
                            goal: goal.clone(),
                            situation: oracle.situation(),
                            values: values.clone(),
                            is_forward,
                            has_sets,
                        });
                    }
                    Ok(gaps.len() <= SHOWN)
                });
            }
            for (index, gap) in gaps.iter().enumerate() {
                let cause = if index < SHOWN {
                    format!("no rule gives {}", gap.question())
                } else {
                    format!("`{key}` has more gaps than these")
                };
                self.findings.faults.push(
                    Diagnostic::warning(cause)
                        .at(location)
                        .remedy("`robsim check --interactive` asks, and writes the rules"),
                );
            }
            self.findings.gaps.extend(gaps);
        }
    }

    /// The goals that ought to have an answer: those that have one in some situation.
    fn subjects(&mut self, key: Key, makers: &[crate::statement::Statement]) -> IndexSet<Term> {
        const MOST: usize = 50;
        let subject = |own: &Term| {
            Term::with_name(key.0, own.arguments()[..key.1 - 1].iter().cloned().chain([Term::Variable(0)]))
        };
        let is_known =
            |own: &Term| own.arguments()[..key.1 - 1].iter().all(Term::is_ground) && !own.to_string().contains(UNKNOWN);
        let mut all = IndexSet::new();
        for (rule, head) in makers
            .iter()
            .flat_map(|rule| rule.heads.iter().map(move |own| (rule, own)))
            .filter(|own| own.1.key() == Some(key))
        {
            if is_known(head) {
                all.insert(subject(head));
                continue;
            }
            // Inputs are first tried as true, so the first situation in which a rule fires has most of its subjects.
            let found = self.search(false, &mut |own| {
                Ok(Some(own.solutions(head, &rule.body(), MOST)?).filter(|own| !own.is_empty()).map(Term::list))
            });
            if let Verdict::Witness(_, found) = found {
                all.extend(found.spine().0.into_iter().filter(|own| is_known(own)).map(subject));
            }
        }
        all
    }
}
