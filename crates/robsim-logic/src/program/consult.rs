//! Reads a file's clauses and directives into a program.

use std::sync::Arc;

use robsim_base::{Diagnostic, Faults, Location, Source, slip_for, suggest};

use super::{Birth, Origin, Program, RULE};
use crate::machine::is_built_in;
use crate::statement::{Call, calls};
use crate::syntax::{Read, read_all};
use crate::{Key, Term};

const DIRECTIVES: [&str; 4] = ["dynamic", "table", "rule_set", "one_of"];

/// `Name @ Conditions ==> Conclusions pragma priority(N)`, of which the name and the priority may be left out.
pub(crate) fn rule_as_fact(term: &Term, set: &Term) -> Result<Term, Diagnostic> {
    let (name, rest) =
        if let ("@", [name, rest]) = term.parts() { (name.clone(), rest) } else { (Term::atom(""), term) };
    let (priority, rest) = match rest.parts() {
        ("pragma", [rest, own]) => match own.parts() {
            ("priority", [own @ Term::Int(_)]) => (own.clone(), rest),
            _ => return Err(Diagnostic::error("the only pragma is `priority(N)`, with a whole number")),
        },
        _ => (Term::Int(0), rest),
    };
    let ("==>", [conditions, conclusions]) = rest.parts() else {
        return Err(Diagnostic::error("this rule has no `==>`").remedy("write `name @ conditions ==> conclusions.`"));
    };
    Ok(Term::with_name(RULE.0, [name, set.clone(), priority, conditions.clone(), conclusions.clone()]))
}

/// Of `a/1, b/2` or `[a/1, b/2]`.
fn keys(term: &Term) -> Result<Vec<Key>, Diagnostic> {
    let key = |own: Term| match own.parts() {
        ("/", &[Term::Atom(name), Term::Int(arity @ 0..=255)]) => Ok(Key(name, arity as usize)),
        _ => Err(Diagnostic::error(format!("`{own:#}` names no predicate")).remedy("write it as in `path/2`")),
    };
    term.as_list().unwrap_or_else(|| term.conjuncts()).into_iter().map(key).collect()
}

impl Program {
    pub fn consult(&mut self, source: &Source, faults: &Faults) {
        let mut set = Term::atom("main");
        for read in read_all(source, faults) {
            let location = read.location.clone();
            let done = match read.term.parts() {
                (":-" | "?-", [directive]) => self.direct(directive, &location, &mut set),
                ("-->", [_, _]) => Err(Diagnostic::error("grammar rules are not supported")),
                ("=>" | "->", [_, _]) => Err(Diagnostic::error("the arrow of a forward rule is `==>`")),
                _ => self.write(read, &set, faults),
            };
            faults.take(done.map_err(|own| own.at(&location)));
        }
    }

    fn write(&mut self, Read { term, names, location }: Read, set: &Term, faults: &Faults) -> Result<(), Diagnostic> {
        let is_rule = matches!(term.parts(), ("@" | "pragma" | "==>", [_, _]));
        let (term, mut uses) = (if is_rule { rule_as_fact(&term, set)? } else { term }, vec![0; names.len()]);
        term.map_variables(&mut |own| {
            uses[own as usize] += 1;
            Term::Variable(own)
        });
        for (name, _) in names.iter().zip(uses).filter(|(name, uses)| *uses == 1 && !name.starts_with('_')) {
            let fault = Diagnostic::warning(format!("the variable `{name}` stands only once in this clause"));
            faults.push(fault.at(&location).remedy("write `_` for any value. A name starts with a small letter"));
        }
        self.origins.push(Arc::new(Origin { location, names }));
        self.add(&term, Birth::Written(self.origins.len() as u32 - 1), true).map(drop)
    }

    fn direct(&mut self, directive: &Term, location: &Location, set: &mut Term) -> Result<(), Diagnostic> {
        match directive.parts() {
            ("dynamic", [all]) => keys(all)?.into_iter().try_for_each(|own| self.declare(own))?,
            ("table", [all]) => {
                keys(all)?.into_iter().try_for_each(|own| self.own(own).map(|own| own.is_tabled = true))?
            }
            ("rule_set", [name @ Term::Atom(_)]) => *set = name.clone(),
            ("rule_set", [name @ Term::Atom(_), Term::Atom(start)]) if *start == "on" || *start == "off" => {
                *set = name.clone();
                self.dormant.extend((*start == "off").then(|| name.clone()));
            }
            ("rule_set", _) => return Err(Diagnostic::error("write `rule_set(name)` or `rule_set(name, off)`")),
            ("one_of", arguments) => {
                let fault = || Diagnostic::error("write it as in `one_of(light/1, [red, green])`");
                let [key, values] = arguments else { return Err(fault()) };
                let values = values.as_list().filter(|own| !own.is_empty() && values.is_ground()).ok_or_else(fault)?;
                let key = keys(key)?.pop().filter(|own| own.1 > 0).ok_or_else(fault)?;
                self.own(key)?;
                self.choices.insert(key, (values, location.clone()));
            }
            // These change nothing here, and let a file serve other Prologs too.
            ("discontiguous" | "multifile", [_]) => {}
            ("use_module", [own]) if own.parts().0 == "library" => {}
            (name, _) => {
                let fault = Diagnostic::error(format!("the directive `{directive:#}` is not supported"));
                return Err(fault.remedy(suggest(name, DIRECTIVES)));
            }
        }
        Ok(())
    }

    /// Warns of what rules give and nothing asks for, if its name is nearly one of `meant`.
    pub fn find_misspellings(&self, meant: &[Key], faults: &Faults) {
        let asked: Vec<Key> = self.statements().flat_map(|own| own.asked()).collect();
        for statement in self.statements() {
            for key in
                statement.heads.iter().filter_map(Term::key).filter(|own| !asked.contains(own) && !meant.contains(own))
            {
                let alike: Vec<&str> = meant.iter().filter(|own| own.1 == key.1).map(|own| own.0.as_str()).collect();
                if let Some(near) = slip_for(&key.0, &alike) {
                    let fault = Diagnostic::warning(format!("no rule asks for `{key}`"));
                    faults.push(statement.place(fault.remedy(format!("did you mean `{near}`?"))));
                }
            }
        }
    }

    /// Comes when all files are read. What rules assert becomes dynamic, and what nothing defines gets a warning.
    pub fn link(&mut self, faults: &Faults) {
        let (mut changed, mut called) = (Vec::new(), Vec::new());
        for statement in self.statements() {
            let givers = Term::all_of(statement.conditions.iter().chain(&statement.actions).cloned()).variables();
            let is_loose = |head: &&Term| head.variables().iter().any(|own| !givers.contains(own));
            if let Some(head) = statement.heads.iter().find(is_loose).filter(|_| statement.is_forward()) {
                let cause =
                    format!("{} concludes `{}`, with a variable in it", statement.title(), statement.show(head));
                let remedy =
                    "give it its value in a condition, or write a clause with `:-`, whose head may have variables";
                faults.push(statement.place(Diagnostic::error(cause).remedy(remedy)));
            }
            for goal in statement.conditions.iter().chain(&statement.actions) {
                calls(goal, &mut |own, call| match call {
                    Call::Asks => called.extend(own.key().map(|own| (own, statement.clone()))),
                    Call::Asserts | Call::Retracts => changed.extend(own.key()),
                });
            }
        }
        for key in changed {
            if self.get(key).is_none_or(|own| !own.is_given) && key != *RULE {
                _ = self.declare(key);
            }
        }
        for (key, statement) in called {
            if self.get(key).is_none() && !is_built_in(key) {
                let ending = if statement.is_forward() { "so it never holds" } else { "so to ask for it is an error" };
                let fault = Diagnostic::warning(format!("nothing defines `{key}`, {ending}"));
                faults.push(statement.place(fault.remedy(self.remedy_for(key))));
                if statement.is_forward() {
                    _ = self.declare(key);
                }
            }
        }
    }
}
