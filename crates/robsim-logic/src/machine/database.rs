//! Goals that read and change the program.

use super::builtins::needs;
use super::{Machine, Outcome, Scope, Use, Work};
use crate::Term;
use crate::program::{Birth, RULE};

impl Machine<'_, '_> {
    pub(super) fn database(&mut self, goal: &Term, scope: Scope) -> Outcome {
        let (name, [subject, more @ ..]) = goal.parts() else { return Ok(false) };
        if name.starts_with("assert") {
            self.context.steps += 8;
            return self.context.program.add(&subject.canonical(), Birth::Asserted, name == "assertz").map(|_| true);
        }
        let (head, body) = match (subject.parts(), more) {
            (_, [body]) => (subject.clone(), body.clone()),
            ((":-", [head, body]), _) => (head.clone(), body.clone()),
            (("@" | "==>", [_, _]), _) => (self.rule_pattern(subject), Term::atom("true")),
            _ if name == "retractall" => (subject.clone(), self.bindings.fresh(&Term::Variable(0))),
            _ => (subject.clone(), Term::atom("true")),
        };
        let key = head.key().ok_or_else(|| needs(goal, "the head of a clause"))?;
        if name == "retractall" {
            if self.context.program.get(key).is_none() {
                self.context.program.declare(key)?;
            }
            let each = Term::all_of([Term::new("retract", [Term::new(":-", [head, body])]), Term::atom("fail")]);
            self.push(Work::Call(each.negated(), Scope { depth: None, ..scope }));
            return Ok(true);
        }
        self.use_clauses(head, key, scope, if name == "clause" { Use::Read(body) } else { Use::Retract(body) })
    }

    /// What `Name @ Conditions ==> Conclusions` is stored as, in any set and at any priority.
    fn rule_pattern(&mut self, rule: &Term) -> Term {
        let mut parts = self.bindings.fresh(&RULE.pattern()).arguments().to_vec();
        let mut rest = rule;
        if let ("@", [name, inner]) = rule.parts() {
            (parts[0], rest) = (name.clone(), inner);
        }
        if let ("==>", [conditions, conclusions]) = rest.parts() {
            (parts[3], parts[4]) = (conditions.clone(), conclusions.clone());
        }
        Term::with_name(RULE.0, parts)
    }
}
