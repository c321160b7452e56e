//! `case(Name, Given, Expected)`: runs each, and finds the rule at fault in one that comes out wrong. Small changes to
//! each rule that bears on it are tried, and the blame goes where one leaves the fewest answers wrong in all cases.

use indexmap::IndexSet;
use robsim_base::{Diagnostic, Location, suggest};

use crate::machine::is_built_in;
use crate::program::{Birth, Keeper};
use crate::statement::Statement;
use crate::{Engine, Event, Key, Nowhere, Term};

struct Case {
    name: Term,
    given: Vec<Term>,
    expected: Vec<Term>,
    location: Option<Location>,
}

/// A rule with another condition in the place of one, or with `None`, no rule at all.
struct Edit<'a>(&'a Statement, Option<(usize, Term)>);

/// It gives how many cases there are.
pub(super) fn run(engine: &Engine, faults: &mut Vec<Diagnostic>) -> Result<usize, Diagnostic> {
    /// Of the cases that fail.
    const BLAMED: usize = 10;
    let items = |own: &Term| own.as_list().unwrap_or_else(|| own.conjuncts());
    let clauses = engine.program.get(Key::new("case", 3)).into_iter().flat_map(|own| own.clauses());
    let read = clauses.filter(|own| own.body.is_none()).map(|own| Case {
        name: own.head.arguments()[0].clone(),
        given: items(&own.head.arguments()[1]),
        expected: items(&own.head.arguments()[2]),
        location: engine.program.origin(own.birth).map(|own| own.location.clone()),
    });
    let (cases, rules): (Vec<Case>, Vec<Statement>) = (read.collect(), engine.program.statements().collect());
    let mut blamed = 0;
    for case in &cases {
        let at_case = |fault: Diagnostic| Diagnostic { location: fault.location.or(case.location.clone()), ..fault };
        let wrong = match case.check(engine).and_then(|()| case.wrong_answers(engine)) {
            Ok(wrong) if wrong.is_empty() => continue,
            Ok(wrong) => wrong,
            Err(fault) => {
                faults.push(at_case(Diagnostic {
                    cause: format!("in the case `{}`, {}", case.name.text(), fault.cause),
                    ..fault
                }));
                continue;
            }
        };
        let words = wrong.iter().map(|own| match own.parts() {
            ("\\+" | "not", [inner]) => format!("`{inner:#}` holds and should not"),
            _ => format!("`{own:#}` should hold and does not"),
        });
        let cause = format!("in the case `{}`, {}", case.name.text(), words.collect::<Vec<_>>().join(", and "));
        blamed += 1;
        faults.push(at_case(match (blamed <= BLAMED).then(|| blame(engine, &rules, &cases, case, &wrong)).flatten() {
            Some((rule, remedy)) => {
                rule.place(Diagnostic::error(format!("{cause}: {} is at fault", rule.title())).remedy(remedy))
            }
            None if blamed > BLAMED => Diagnostic::error(cause),
            None => Diagnostic::error(cause).remedy("no small change to one rule mends it, so a rule may be missing"),
        }));
    }
    Ok(cases.len())
}

impl Case {
    /// A slip in the case is no fault of any rule.
    fn check(&self, engine: &Engine) -> Result<(), Diagnostic> {
        let program = &engine.program;
        for (goal, key) in self.given.iter().chain(&self.expected).filter_map(|own| Some((own, own.key()?))) {
            if !is_built_in(key) && program.get(key).is_none() {
                return Err(Diagnostic::error(format!("no rule speaks of `{key}`")).remedy(program.remedy_for(key)));
            }
            if let (Some((values, _)), Some(last)) = (program.choices.get(&key), goal.arguments().last())
                && last.is_ground()
                && !values.contains(last)
            {
                let values: Vec<String> = values.iter().map(Term::text).collect();
                let fault = Diagnostic::error(format!("`{last:#}` is none of the values of `{key}`"));
                return Err(fault.remedy(suggest(&last.text(), values.iter().map(|own| &**own))));
            }
        }
        Ok(())
    }

    /// The goals that should hold and do not. Another value of a `one_of` is such a goal, under `\+`.
    fn wrong_answers(&self, engine: &Engine) -> Result<Vec<Term>, Diagnostic> {
        const STEPS: u64 = 1_000_000;
        let (mut engine, mut events, mut wrong) = (engine.clone(), Vec::new(), Vec::new());
        engine.budget = engine.budget.min(STEPS);
        let facts = || self.given.iter().filter(|own| !matches!(own.parts(), ("\\+" | "not", [_])));
        for key in facts().filter_map(Term::key) {
            if engine.program.get(key).is_some_and(|own| own.is_dynamic) {
                engine.forget(&key.pattern())?;
            }
        }
        for given in &self.given {
            if let ("\\+" | "not", [inner]) = given.parts() {
                engine.forget(inner).map(drop)
            } else {
                engine.tell(given, None)
            }?;
        }
        engine.settle(&Nowhere, false, &mut events)?;
        // What has been done is asked about as facts are.
        let deeds = engine
            .program
            .keys()
            .filter(|&own| engine.program.get(own).is_some_and(|own| matches!(own.keeper, Keeper::Deed)));
        deeds.collect::<Vec<_>>().into_iter().try_for_each(|own| engine.program.declare(own))?;
        for event in &events {
            let Event::Fired(firing) = event else { continue };
            firing.effects.deeds.iter().try_for_each(|own| engine.tell(own, None))?;
        }
        for goal in self.expected.iter().map(Term::canonical) {
            if let Some(key) = goal.key().filter(|own| goal.is_ground() && engine.program.choices.contains_key(own)) {
                let any =
                    Term::with_name(key.0, goal.arguments()[..key.1 - 1].iter().cloned().chain([Term::Variable(0)]));
                let others: IndexSet<Term> =
                    engine.instances(&any, &Nowhere)?.into_iter().filter(|own| *own != goal).collect();
                wrong.extend(others.into_iter().map(Term::negated));
            }
            wrong.extend((!engine.holds(&goal, &Nowhere)?).then_some(goal));
        }
        Ok(wrong)
    }

    /// An error is worse than any answer.
    fn count_wrong(&self, engine: &Engine) -> usize {
        self.wrong_answers(engine).map_or(usize::MAX >> 32, |own| own.len())
    }

    fn numbers(&self) -> IndexSet<Term> {
        let mut all = IndexSet::new();
        for given in &self.given {
            given.walk(&mut |own| {
                all.extend(own.as_number().map(|_| own.clone()));
                true
            });
        }
        all
    }
}

/// Those that bear on `goals`, the nearest first.
pub(super) fn suspects<'a>(rules: &'a [Statement], goals: &[Term]) -> Vec<&'a Statement> {
    let (mut keys, mut found, mut next) = (IndexSet::new(), IndexSet::new(), 0);
    goals.iter().for_each(|own| crate::statement::calls(own, &mut |own, _| keys.extend(own.key())));
    while let Some(&key) = keys.get_index(next) {
        for (index, rule) in rules.iter().enumerate() {
            let mut gives = false;
            rule.heads
                .iter()
                .chain(&rule.actions)
                .for_each(|own| crate::statement::calls(own, &mut |own, _| gives |= own.key() == Some(key)));
            if gives && found.insert(index) {
                keys.extend(rule.asked());
            }
        }
        next += 1;
    }
    found.into_iter().map(|own| &rules[own]).collect()
}

fn edits<'a>(rule: &'a Statement, numbers: &IndexSet<Term>) -> Vec<Edit<'a>> {
    let mut all = vec![Edit(rule, None)];
    for (index, condition) in rule.conditions.iter().enumerate() {
        let mut others = vec![Term::atom("true")];
        match condition.parts() {
            ("\\+" | "not", [inner]) => others.push(inner.clone()),
            (name @ ("<" | ">" | "=<" | ">="), [left, right]) => {
                others.extend(["<", ">", "=<", ">="].map(|own| Term::new(own, [left.clone(), right.clone()])));
                let alike = if name.contains('<') { ["<", "=<"] } else { [">", ">="] };
                for (name, number) in
                    alike.into_iter().flat_map(|name| numbers.iter().cloned().map(move |own| (name, own)))
                {
                    others.extend(right.is_ground().then(|| Term::new(name, [left.clone(), number.clone()])));
                    others.extend(left.is_ground().then(|| Term::new(name, [number, right.clone()])));
                }
            }
            _ => others.push(condition.clone().negated()),
        }
        all.extend(others.into_iter().filter(|own| own != condition).map(|own| Edit(rule, Some((index, own)))));
    }
    all
}

impl Edit<'_> {
    fn applied(&self, engine: &Engine) -> Option<Engine> {
        let (Self(rule, change), mut engine) = (self, engine.clone());
        engine.program.remove(&rule.clause);
        if let Some((index, other)) = change {
            let changed =
                engine.program.add(&rule.with_condition(*index, other.clone()), Birth::Asserted, true).ok()?;
            // It keeps its place, which cuts depend on.
            engine.program.remove(&changed);
            let (head, body) = (changed.head.clone(), changed.body.clone());
            engine
                .program
                .insert(&crate::program::Clause { head, body, order: rule.clause.order, ..*changed }.into())
                .ok()?;
        }
        Some(engine)
    }

    fn words(&self) -> String {
        match &self.1 {
            None => "without this rule".into(),
            Some((index, other)) if other.as_atom() == Some("true") => {
                format!("without `{}`", self.0.show(&self.0.conditions[*index]))
            }
            Some((index, other)) => {
                format!("with `{}` in the place of `{}`", self.0.show(other), self.0.show(&self.0.conditions[*index]))
            }
        }
    }
}

/// Of equals, the rule that is furthest from the answer is blamed, since the others only pass its fault on.
fn blame<'a>(
    engine: &Engine,
    rules: &'a [Statement],
    cases: &[Case],
    case: &Case,
    wrong: &[Term],
) -> Option<(&'a Statement, String)> {
    const TRIES: usize = 3000;
    let numbers = case.numbers();
    let tried = suspects(rules, wrong).into_iter().flat_map(|own| edits(own, &numbers).into_iter().rev()).take(TRIES);
    let scored = tried.enumerate().filter_map(|(index, edit)| {
        let engine = edit.applied(engine)?;
        let left = case.wrong_answers(&engine).ok()?.len();
        let counts = (left < wrong.len()).then(|| cases.iter().map(|own| own.count_wrong(&engine)))?;
        let counts: Vec<usize> = counts.collect();
        Some((
            (counts.iter().sum::<usize>(), std::cmp::Reverse(index)),
            counts.iter().filter(|&&own| own > 0).count(),
            left,
            edit,
        ))
    });
    let before: usize = cases.iter().map(|own| own.count_wrong(engine)).sum();
    let (_, failing, left, edit) = scored.min_by_key(|own| own.0).filter(|own| own.0.0 < before)?;
    let outcome = match (failing, left) {
        (0, _) => "every case comes out right".into(),
        (_, 0) => format!("this case comes out right, though not {failing} of the others"),
        _ => "less of this case is wrong".into(),
    };
    Some((edit.0, format!("{}, {outcome}", edit.words())))
}
