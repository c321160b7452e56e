//! A forward rule or a clause with a body, taken apart, and the calls that a goal may make.

use std::sync::Arc;

use robsim_base::Diagnostic;

use crate::machine::is_built_in;
use crate::program::{Clause, Keeper, Origin, Program, RULE};
use crate::syntax::Named;
use crate::{Key, Term};

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub clause: Arc<Clause>,
    /// What its rule set adds to its conditions.
    pub switches: Vec<Term>,
    pub conditions: Vec<Term>,
    /// What holds for as long as the conditions do.
    pub heads: Vec<Term>,
    /// What is done once, as they come to hold.
    pub actions: Vec<Term>,
    pub priority: i64,
    origin: Option<Arc<Origin>>,
}

impl Statement {
    /// `None` for a fact, and for a forward rule that is malformed.
    pub fn new(clause: &Arc<Clause>, program: &Program) -> Option<Self> {
        let mut own = Self {
            clause: clause.clone(),
            switches: Vec::new(),
            conditions: Vec::new(),
            heads: vec![clause.head.clone()],
            actions: Vec::new(),
            priority: 0,
            origin: program.origin(clause.birth).cloned(),
        };
        if clause.key != *RULE {
            return Some(Self { conditions: clause.body.as_ref()?.conjuncts(), ..own });
        }
        let ([_, set @ Term::Atom(_), Term::Int(priority), conditions, conclusions], None) =
            (clause.head.arguments(), &clause.body)
        else {
            return None;
        };
        own.switches.extend(program.is_dormant(set).then(|| Term::new("enabled", [set.clone()])));
        own.switches.extend((set.as_atom() != Some("main")).then(|| Term::new("disabled", [set.clone()]).negated()));
        let is_fact = |key: Key| {
            let keeper = program.get(key).filter(|own| own.is_given).map(|own| &own.keeper);
            !is_built_in(key) && key.0 != "assert" && !matches!(keeper, Some(Keeper::Deed | Keeper::Function(_)))
        };
        (own.heads, own.actions) = conclusions.conjuncts().into_iter().partition(|own| own.key().is_some_and(is_fact));
        Some(Self { conditions: conditions.conjuncts(), priority: *priority, ..own })
    }

    pub fn is_forward(&self) -> bool {
        self.clause.key == *RULE
    }

    /// All that must hold.
    pub fn body(&self) -> Term {
        Term::all_of(self.switches.iter().chain(&self.conditions).cloned())
    }

    /// A rule's own name, or else what it concludes.
    pub fn name(&self) -> String {
        match self.clause.head.arguments() {
            [name, .., conclusions] if self.is_forward() => match name.as_atom() {
                Some("") => format!("==> {}", self.show(conclusions)),
                _ => name.text(),
            },
            _ => self.show(&self.clause.head),
        }
    }

    /// As in "... can never fire".
    pub fn title(&self) -> String {
        format!("the rule {}`{}`", if self.is_forward() { "" } else { "for " }, self.name())
    }

    /// For where its conclusion is in view.
    pub fn short_title(&self) -> String {
        if self.name().starts_with("==>") { "a rule".into() } else { self.title() }
    }

    /// With its line, where another place is shown.
    pub fn title_with_line(&self) -> String {
        self.title() + &self.origin.as_ref().map(|own| format!(" on line {}", own.location.line())).unwrap_or_default()
    }

    pub fn place(&self, fault: Diagnostic) -> Diagnostic {
        Diagnostic { location: fault.location.or(self.origin.as_ref().map(|own| own.location.clone())), ..fault }
    }

    /// A part of it, with its own names of variables.
    pub fn show(&self, term: &Term) -> String {
        format!("{:#}", Named(term, self.origin.as_ref().map_or(&[], |own| &own.names)))
    }

    /// The keys of all that its conditions may ask for.
    pub fn asked(&self) -> Vec<Key> {
        let mut all = Vec::new();
        calls(&self.body(), &mut |own, _| all.extend(own.key()));
        all
    }

    /// The clause that it would be with `other` in the place of one of its conditions.
    pub fn with_condition(&self, index: usize, other: Term) -> Term {
        let mut kept = self.conditions.clone();
        kept[index] = other;
        let (kept, mut arguments) = (Term::all_of(kept), self.clause.head.arguments().to_vec());
        if !self.is_forward() {
            return Term::new(":-", [self.clause.head.clone(), kept]);
        }
        arguments[3] = kept;
        Term::with_name(RULE.0, arguments)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Call {
    Asks,
    Asserts,
    Retracts,
}

/// Shows each simple goal within `goal`, and each head that it asserts or retracts.
pub(crate) fn calls(goal: &Term, visit: &mut dyn FnMut(&Term, Call)) {
    fn head(clause: &Term) -> Option<&Term> {
        match clause.parts() {
            (":-", [head, _]) => Some(head),
            ("@" | "pragma" | "==>", [_, _]) => None,
            _ => Some(clause),
        }
    }
    match goal.parts() {
        ("," | ";" | "->" | "forall", all @ [_, _])
        | ("\\+" | "not" | "tnot" | "once" | "ignore" | "call", all @ [_]) => {
            all.iter().for_each(|own| calls(own, visit));
        }
        ("findall" | "aggregate_all" | "bagof" | "setof", [_, inner, _]) | ("^", [_, inner]) => calls(inner, visit),
        ("assert" | "asserta" | "assertz", [own]) => head(own).into_iter().for_each(|own| visit(own, Call::Asserts)),
        ("retract" | "retractall", [own]) => head(own).into_iter().for_each(|own| visit(own, Call::Retracts)),
        _ => visit(goal, Call::Asks),
    }
}
