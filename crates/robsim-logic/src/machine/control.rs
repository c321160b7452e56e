//! Goals that are made of goals.

use robsim_base::Diagnostic;

use super::{Alternative, Machine, Outcome, Scope, Work};
use crate::proof::{Reason, Step};
use crate::{Key, Term};

impl Machine<'_, '_> {
    pub(super) fn control(&mut self, goal: &Term, key: Key, scope: Scope) -> Outcome {
        let (height, [yes, no]) = (self.choices.len() as u32, ["true", "fail"].map(|own| move || Term::atom(own)));
        match goal.parts() {
            (",", [first, second]) => {
                self.push(Work::Call(second.clone(), scope));
                self.push(Work::Call(first.clone(), scope));
            }
            ("true", []) => {}
            ("fail" | "false", []) => return Ok(false),
            ("!", []) => self.push(Work::Cut(scope.cut)),
            (";", [first, second]) => match self.bindings.get(first).clone().parts() {
                ("->", [condition, then]) => self.branch([condition, then, second], scope),
                _ => {
                    self.otherwise(second, scope);
                    self.push(Work::Call(first.clone(), scope));
                }
            },
            ("->", [condition, then]) => self.branch([condition, then, &no()], scope),
            ("once", [inner]) => self.branch([inner, &yes(), &no()], scope),
            ("ignore", [inner]) => self.branch([inner, &yes(), &yes()], scope),
            ("\\+" | "not" | "tnot", [inner]) => {
                self.note(goal, scope, Reason::Absent);
                self.refute(inner.clone(), scope);
            }
            ("forall", [condition, then]) => {
                self.note(goal, scope, Reason::Test);
                self.refute(Term::all_of([condition.clone(), then.clone().negated()]), scope);
            }
            ("findall", [template, inner, list]) => {
                self.note(goal, scope, Reason::Test);
                self.choose(Alternative::Collected { list: list.clone(), found: Vec::new() });
                self.push(Work::Collect(height as usize, template.clone()));
                self.push(Work::Call(inner.clone(), Scope { depth: None, ..self.sealed(scope) }));
            }
            ("^", [_, inner]) => self.push(Work::Call(inner.clone(), scope)),
            ("call", [inner, more @ ..]) => {
                let inner = self.bindings.get(inner);
                let whole = inner.key().map(|own| Term::with_name(own.0, [inner.arguments(), more].concat()));
                self.push(Work::Call(whole.unwrap_or_else(|| inner.clone()), Scope { cut: height, ..scope }));
            }
            _ if super::is_built_in(key) => {
                self.note(goal, scope, Reason::Test);
                return self.built_in(goal, scope);
            }
            _ => {
                let remedy = self.context.program.remedy_for(key);
                return Err(Diagnostic::error(format!("nothing defines `{key}`")).remedy(remedy));
            }
        }
        Ok(true)
    }

    /// For a goal whose want of a solution counts, so that it must not use a table that is still growing.
    fn sealed(&self, scope: Scope) -> Scope {
        Scope { cut: self.choices.len() as u32, floor: self.tables.under_way(), ..scope }
    }

    /// Leaves a choice that goes on with `goal`.
    fn otherwise(&mut self, goal: &Term, scope: Scope) {
        let next = self.next;
        self.push(Work::Call(goal.clone(), scope));
        self.choose(Alternative::Resume);
        self.next = next;
    }

    fn branch(&mut self, [condition, then, otherwise]: [&Term; 3], scope: Scope) {
        let (height, next) = (self.choices.len() as u32, self.next);
        self.push(Work::Call(otherwise.clone(), scope));
        if let Some(depth) = scope.depth {
            self.push(Work::Note(Box::new(Step { depth, goal: condition.clone().negated(), reason: Reason::Absent })));
        }
        self.choose(Alternative::Resume);
        self.next = next;
        self.push(Work::Call(then.clone(), scope));
        self.push(Work::Cut(height));
        self.push(Work::Call(condition.clone(), self.sealed(scope)));
    }

    fn refute(&mut self, goal: Term, scope: Scope) {
        let height = self.choices.len() as u32;
        self.choose(Alternative::Resume);
        self.push(Work::Fail);
        self.push(Work::Cut(height));
        self.push(Work::Call(goal, Scope { depth: None, ..self.sealed(scope) }));
    }
}
