//! Help in writing rules: finds those that contradict, are redundant or can never fire, the situations that none covers,
//! and the rule at fault in a case that comes out wrong.
//!
//! Forward rules are turned into tabled clauses, and all that may vary into inputs: what is read from outside, and
//! dynamic facts. Each question is then put to that program in every situation that it can tell apart.

mod cases;
mod coverage;
mod situations;

use std::sync::Arc;

use indexmap::IndexMap;
use robsim_base::Diagnostic;

use crate::machine::{Context, is_built_in};
use crate::program::{Birth, Clause, Keeper, RULE};
use crate::sorts::Sorts;
use crate::statement::Statement;
use crate::{Engine, Key, Program, Term};
pub use coverage::Gap;
use situations::{Oracle, Situation};

const INPUT: &str = "$input";
const DOES: &str = "$does";
/// Of one question: the situations, and the steps in each. And the steps of all questions together.
const SITUATIONS: usize = 20_000;
const STEPS: u64 = 200_000;
const ALL_STEPS: u64 = 50_000_000;

#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Contradictions and cases that fail are errors, and the rest are warnings.
    pub faults: Vec<Diagnostic>,
    /// The first few for each predicate. `faults` has them too.
    pub gaps: Vec<Gap>,
    pub facts: usize,
    pub rules: usize,
    pub cases: usize,
}

enum Verdict {
    Witness(Situation, Term),
    /// It holds in no situation.
    Never,
    Open,
}

struct Auditor {
    program: Program,
    /// Each with the clauses that stand for it.
    rules: Vec<(Statement, Vec<Arc<Clause>>)>,
    sorts: Sorts,
    /// Of the inputs that take one of some values.
    choices: IndexMap<Key, Vec<Term>>,
    steps: u64,
    /// Whether a search has been given up for its size.
    is_cut_short: bool,
    findings: Findings,
}

pub fn audit(engine: &Engine) -> Result<Findings, Diagnostic> {
    let mut auditor = Auditor::new(&engine.program)?;
    auditor.find_contradictions();
    auditor.find_gaps(&engine.program);
    auditor.find_idle_rules();
    let mut findings = auditor.findings;
    if auditor.is_cut_short {
        let cause = format!("these rules tell more than {SITUATIONS} situations apart, so not all of them were tried");
        findings.faults.push(Diagnostic::warning(cause));
    }
    let cases = cases::run(engine, &mut findings.faults)?;
    let facts = engine.program.clauses().filter(|own| own.body.is_none() && own.key != *RULE).count() - cases;
    Ok(Findings { facts, rules: auditor.rules.len(), cases, ..findings })
}

fn when(situation: &Situation) -> String {
    match situation.describe(&Term::Int(0)).1 {
        all if all.is_empty() => "as the facts stand".into(),
        all => format!("when `{}`", all.join(", ")),
    }
}

impl Auditor {
    fn new(original: &Program) -> Result<Self, Diagnostic> {
        let (mut program, mut rules, mut choices) = (original.clone(), Vec::new(), IndexMap::new());
        program.provide(Key::new(INPUT, 1), Keeper::World)?;
        program.declare(Key::new(DOES, 1))?;
        original.clauses().filter(|own| own.birth == Birth::Concluded).for_each(|own| _ = program.remove(own));
        let all: Vec<Statement> = original.statements().collect();
        for key in original.keys() {
            let Some(predicate) = original.get(key) else { continue };
            let is_concluded = || all.iter().flat_map(|own| &own.heads).any(|own| own.key() == Some(key));
            let values =
                original.choices.get(&key).filter(|_| predicate.clauses().next().is_none() || predicate.is_dynamic);
            let values = values.filter(|_| !is_concluded());
            if matches!(predicate.keeper, Keeper::World | Keeper::Function(_))
                || predicate.is_dynamic
                || values.is_some()
            {
                predicate.clauses().filter(|own| own.is_plain()).for_each(|own| _ = program.remove(own));
                program.add(
                    &Term::new(":-", [key.pattern(), Term::new(INPUT, [key.pattern()])]),
                    Birth::Asserted,
                    true,
                )?;
                choices.extend(values.map(|own| (key, own.0.clone())));
            }
        }
        for rule in all {
            let mut clauses = vec![rule.clause.clone()];
            if rule.is_forward() {
                let add = |head: &Term| {
                    head.key().map(|own| program.own(own).map(|own| own.is_tabled = true)).transpose()?;
                    program.add(&Term::new(":-", [head.clone(), rule.body()]), rule.clause.birth, true)
                };
                clauses = outcomes(&rule).iter().map(add).collect::<Result<_, _>>()?;
            }
            rules.push((rule, clauses));
        }
        Ok(Self {
            program,
            rules,
            sorts: Sorts::new(original),
            choices,
            steps: 0,
            is_cut_short: false,
            findings: Findings::default(),
        })
    }

    /// Shows `visit` each situation until it returns false, and says whether it has seen them all.
    fn explore(
        &mut self,
        may_lack: bool,
        visit: &mut dyn FnMut(&mut Context, &Oracle) -> Result<bool, Diagnostic>,
    ) -> bool {
        let oracle = Oracle::new(&self.sorts, &self.choices, may_lack);
        for _ in 0..SITUATIONS {
            if self.steps > ALL_STEPS {
                break;
            }
            self.program.changes.clear();
            let mut context = Context::new(&mut self.program, &oracle, STEPS);
            let goes_on = visit(&mut context, &oracle);
            self.steps += context.steps + 20;
            // A question must leave the program as it was.
            for change in std::mem::take(&mut self.program.changes).iter().rev() {
                _ = if change.is_added {
                    self.program.remove(&change.clause)
                } else {
                    self.program.insert(&change.clause).is_ok()
                };
            }
            match goes_on {
                Ok(true) if oracle.advance() => {}
                Ok(goes_on) => return goes_on && !oracle.is_partial(),
                Err(fault) => {
                    let is_new = self.findings.faults.iter().all(|own| own.cause != fault.cause);
                    let fault = Diagnostic { severity: robsim_base::Severity::Warning, ..fault };
                    self.findings.faults.extend((fault.cause.ends_with("its own negation") && is_new).then_some(fault));
                    return false;
                }
            }
        }
        self.is_cut_short |= !may_lack;
        false
    }

    fn search(
        &mut self,
        may_lack: bool,
        find: &mut dyn FnMut(&mut Context) -> Result<Option<Term>, Diagnostic>,
    ) -> Verdict {
        let mut found = None;
        let is_whole = self.explore(may_lack, &mut |context, oracle| {
            found = find(context)?.map(|own| Verdict::Witness(oracle.situation(), own));
            Ok(found.is_none())
        });
        found.unwrap_or(if is_whole { Verdict::Never } else { Verdict::Open })
    }

    /// From the last to the first, so that of two rules which say the same, the later is named.
    fn find_idle_rules(&mut self) {
        for (rule, clauses) in self.rules.clone().into_iter().rev().filter(|own| self::stands_alone(&own.0)) {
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

    fn find_contradictions(&mut self) {
        let rules: Vec<Statement> = self.rules.iter().map(|own| own.0.clone()).filter(stands_alone).collect();
        for (index, rule) in rules.iter().enumerate() {
            for goal in rule.actions.iter().filter_map(denied) {
                let both = Term::all_of([rule.body(), goal.clone()]);
                if let Verdict::Witness(situation, found) = self.search(false, &mut |own| own.first(&goal, &both)) {
                    let what = if found.as_atom() == Some("true") {
                        "is broken".into()
                    } else {
                        format!("denies `{found:#}`, which holds")
                    };
                    let cause = format!("a contradiction: {} {what} {}", rule.title(), when(&situation));
                    self.findings.faults.push(rule.place(Diagnostic::error(cause)));
                }
            }
            for earlier in &rules[..index] {
                self.compare(earlier, rule);
            }
        }
    }

    fn compare(&mut self, earlier: &Statement, later: &Statement) {
        let width = earlier.clause.width;
        let all =
            |own: &Statement, by| own.heads.iter().chain(&own.actions).map(|own| own.shifted(by)).collect::<Vec<_>>();
        for (first, second) in
            all(earlier, 0).iter().flat_map(|first| all(later, width).into_iter().map(move |own| (first, own)))
        {
            let Some((before, after)) = self.clash(first, &second) else { continue };
            let (goal, pair) =
                (Term::all_of([before, earlier.body(), later.body().shifted(width), after]), [first.clone(), second]);
            let pair = Term::new("pair", pair);
            if let Verdict::Witness(situation, found) = self.search(false, &mut |own| own.first(&pair, &goal)) {
                let [first, second] = [0, 1].map(|own| situation.describe(&found.arguments()[own]).0);
                let (ours, theirs, when) = (later.title(), earlier.title_with_line(), when(&situation));
                let cause = format!("a contradiction: {ours} gives `{second}`, and {theirs} gives `{first}`, {when}");
                return self.findings.faults.push(later.place(Diagnostic::error(cause)));
            }
        }
    }

    /// If two conclusions may rule each other out, what must hold for that, before the rules' conditions and after.
    fn clash(&self, first: &Term, second: &Term) -> Option<(Term, Term)> {
        let same = |a: &[Term], b: &[Term]| Term::new("=", [Term::list(a.to_vec()), Term::list(b.to_vec())]);
        let is_pair = |a: &str, b: &str| {
            (a.starts_with("assert") && b.starts_with("retract")) || (a, b) == ("enabled", "disabled")
        };
        let ((ours, a), (theirs, b)) = (first.parts(), second.parts());
        if is_pair(ours, theirs) || is_pair(theirs, ours) {
            // A rule that takes out the very fact that it has matched is moving on, and contradicts nothing.
            let uses = |own: &Term| {
                self.rules.iter().any(|rule| {
                    rule.0.conditions.iter().any(|condition| condition.key() == own.key())
                        && rule.0.actions.iter().any(|action| {
                            action.parts().0.starts_with("retract")
                                && action.arguments().first().and_then(Term::key) == own.key()
                        })
                })
            };
            return (!a.first().is_some_and(uses)).then(|| (same(a, b), Term::atom("true")));
        }
        let key = first.key().filter(|&own| Some(own) == second.key() && self.program.choices.contains_key(&own))?;
        let (last, any) = (key.1 - 1, Term::Variable(first.width().max(second.width()).max(a.len() as u32) + 1000));
        if a.iter().zip(b).take(last).any(|own| own.0.is_ground() && own.1.is_ground() && own.0 != own.1)
            || (a[last].is_ground() && a[last] == b[last])
        {
            return None;
        }
        // A cut may keep the second from ever being an answer.
        let asked = Term::with_name(key.0, a[..last].iter().cloned().chain([any.clone()]));
        let answer =
            |own: &Term| Term::all_of([asked.clone(), Term::new("==", [any.clone(), own.clone()])]).negated().negated();
        Some((
            same(&a[..last], &b[..last]),
            Term::all_of([Term::new("\\==", [a[last].clone(), b[last].clone()]), answer(&a[last]), answer(&b[last])]),
        ))
    }
}

/// What a rule gives, as heads of clauses.
fn outcomes(rule: &Statement) -> Vec<Term> {
    rule.heads.iter().cloned().chain(rule.actions.iter().map(|own| Term::new(DOES, [own.clone()]))).collect()
}

/// What a conclusion says must not hold.
fn denied(action: &Term) -> Option<Term> {
    match action.parts() {
        ("\\+" | "not", [goal]) => Some(goal.clone()),
        ("false" | "fail", []) => Some(Term::atom("true")),
        _ => None,
    }
}

/// Whether its conditions mean the same with no caller to give values: each variable of its head is first met in a
/// predicate's goal.
fn stands_alone(rule: &Statement) -> bool {
    let is_found = |variable: u32| {
        let first = rule.conditions.iter().find(|own| own.variables().contains(&variable));
        first.and_then(Term::key).is_some_and(|own| !is_built_in(own) || own.0 == "=")
    };
    rule.is_forward() || rule.clause.head.variables().into_iter().all(is_found)
}
