//! Help in writing rules: finds those that contradict, are redundant or can never fire, the situations that none covers,
//! and the rule at fault in a case that comes out wrong.
//!
//! Forward rules are turned into tabled clauses, and all that may vary into inputs: what is read from outside, and
//! dynamic facts. Each question is then put to that program in every situation that it can tell apart.

mod cases;
mod contradictions;
mod coverage;
mod idle;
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
