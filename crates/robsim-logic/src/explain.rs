//! Why a goal holds, down to facts and readings, and why it does not, down to the conditions that fail.

use robsim_base::Diagnostic;

use crate::forward::{Grounds, Network};
use crate::machine::{Context, Machine};
use crate::program::{Birth, Clause, Keeper};
use crate::proof::{LONGEST, Reason, Step};
use crate::statement::{Call, Statement, calls};
use crate::{Line, Proof, Term};

const READ: &str = "as it is read";

type Done = Result<(), Diagnostic>;

pub(crate) struct Explainer<'c, 'a> {
    context: &'c mut Context<'a>,
    network: &'c Network,
    lines: Vec<Line>,
    /// What has been gone into already.
    explained: Vec<Term>,
}

impl<'c, 'a> Explainer<'c, 'a> {
    pub fn new(context: &'c mut Context<'a>, network: &'c Network) -> Self {
        Self { context, network, lines: Vec::new(), explained: Vec::new() }
    }

    /// The proofs of the first few solutions, or else why there is none.
    pub fn goal(mut self, goal: &Term) -> Result<Proof, Diagnostic> {
        const SOLUTIONS: usize = 5;
        let (mut machine, mut proofs) = (Machine::new(self.context, goal, 0, true), indexmap::IndexMap::new());
        for _ in 0..if goal.is_ground() { 1 } else { SOLUTIONS } {
            if !machine.next()? {
                break;
            }
            proofs.entry(machine.value(goal)?.canonical()).or_insert(machine.proof()?);
        }
        if proofs.is_empty() {
            self.first_failure(&goal.conjuncts(), 0)?;
        }
        proofs.into_values().try_for_each(|own| self.steps(own, 0))?;
        Ok(self.finish())
    }

    pub fn conditions(mut self, rule: &Statement, values: &[Term]) -> Result<Proof, Diagnostic> {
        self.proof_of(&rule.body().filled(values), 0)?;
        Ok(self.finish())
    }

    fn finish(mut self) -> Proof {
        if self.lines.len() > LONGEST {
            self.lines.truncate(LONGEST);
            self.add(self.lines[LONGEST - 1].depth, "…".into(), true, "the rest is left out", None);
        }
        Proof(self.lines)
    }

    fn add(&mut self, depth: usize, text: String, holds: bool, reason: &str, clause: Option<&Clause>) {
        let place = clause.and_then(|own| self.context.program.origin(own.birth)).map(|own| &own.location);
        let place = place.map(|own| format!("{}:{}", own.file(), own.line()));
        self.lines.push(Line { depth, text, holds, reason: reason.into(), place });
    }

    fn proof_of(&mut self, goal: &Term, depth: usize) -> Done {
        let mut machine = Machine::new(self.context, goal, 0, true);
        let steps = if machine.next()? { machine.proof()? } else { Vec::new() };
        self.steps(steps, depth)
    }

    fn steps(&mut self, steps: Vec<Step>, base: usize) -> Done {
        for Step { depth, goal, reason } in steps {
            let (depth, text) = (base + depth as usize, format!("{goal:#}"));
            match reason {
                _ if self.lines.len() > LONGEST => break,
                Reason::Test => self.add(depth, text, true, "", None),
                Reason::Outside => self.add(depth, text, true, READ, None),
                Reason::Absent => self.add(depth, text, true, "nothing shows otherwise", None),
                Reason::Clause(clause) => match (clause.birth, &clause.body) {
                    (Birth::Concluded, _) => self.conclusion(&clause, depth)?,
                    (Birth::Library, _) => self.add(depth, text, true, "", None),
                    (_, Some(_)) => self.add(depth, text, true, "by a rule", Some(&clause)),
                    (Birth::Asserted, None) => match self.network.grounds.get(&clause.order) {
                        Some(Grounds::Told(reason)) => self.add(depth, text, true, reason, None),
                        Some(Grounds::Rule(rule, lines)) => {
                            self.add(
                                depth,
                                text,
                                true,
                                &format!("asserted by {}, when these held", rule.short_title()),
                                Some(&rule.clause),
                            );
                            let past = |own: &Line| Line {
                                depth: depth + 1 + own.depth,
                                reason: own.reason.replace(READ, "as it was read"),
                                ..own.clone()
                            };
                            self.lines.extend(lines.iter().map(past));
                        }
                        None => self.add(depth, text, true, "asserted", None),
                    },
                    (Birth::Written(_), None) => self.add(depth, text, true, "a fact", Some(&clause)),
                },
            }
        }
        Ok(())
    }

    /// By grounds that are older than the conclusion if there are any, since those cannot rest on it.
    fn conclusion(&mut self, fact: &Clause, depth: usize) -> Done {
        const TRIES: usize = 50;
        let (text, mut found) = (format!("{:#}", fact.head), None);
        if self.explained.contains(&fact.head) {
            self.add(depth, text, true, "as above", None);
            return Ok(());
        }
        self.explained.push(fact.head.clone());
        let is_younger = |own: &Step| matches!(&own.reason, Reason::Clause(own) if own.birth == Birth::Concluded && own.order >= fact.order);
        'rules: for (rule, values) in self.network.upholders(&fact.head).take(TRIES) {
            let mut machine = Machine::new(self.context, &rule.body().filled(values), 0, true);
            for _ in 0..TRIES {
                let Some(steps) = machine.next()?.then(|| machine.proof()).transpose()? else { break };
                let is_sound = !steps.iter().any(is_younger);
                found = if is_sound { Some((rule, steps)) } else { found.or(Some((rule, steps))) };
                if is_sound {
                    break 'rules;
                }
            }
        }
        let Some((rule, steps)) = found else {
            self.add(depth, text, true, "concluded when the rules last ran", None);
            return Ok(());
        };
        self.add(depth, text, true, &format!("by {}", rule.short_title()), Some(&rule.clause));
        self.steps(steps, depth + 1)
    }

    /// Shows the conditions that can hold together, and the next, which then fails. It says whether there is one.
    fn first_failure(&mut self, conditions: &[Term], depth: usize) -> Result<bool, Diagnostic> {
        let (all, mut met) = (Term::list(conditions.to_vec()), 0);
        let mut furthest = all.clone();
        while met < conditions.len()
            && let Some(own) = self.context.first(&all, &Term::all_of(conditions[..=met].to_vec()))?
        {
            (furthest, met) = (own, met + 1);
        }
        let furthest = furthest.canonical().as_list().unwrap_or_default();
        let Some(failed) = furthest.get(met) else { return Ok(false) };
        furthest[..met]
            .iter()
            .filter(|own| own.as_atom() != Some("!"))
            .for_each(|own| self.add(depth, format!("{own:#}"), true, "", None));
        self.failure(&failed.canonical(), depth).map(|()| true)
    }

    fn failure(&mut self, goal: &Term, depth: usize) -> Done {
        let (text, predicate) = (format!("{goal:#}"), goal.key().and_then(|own| self.context.program.get(own)));
        let is_outside = predicate.is_some_and(|own| !matches!(own.keeper, Keeper::Clauses));
        match goal.parts() {
            _ if self.lines.len() > LONGEST => {}
            ("\\+" | "not" | "tnot", [inner]) => {
                self.add(depth, text, false, "since this holds", None);
                self.proof_of(inner, depth + 1)?;
            }
            ("forall", [condition, claim]) => {
                self.add(depth, text, false, "", None);
                let exception = Term::all_of([condition.clone(), claim.clone().negated()]);
                if let Some(own) = self.context.first(&Term::all_of([condition.clone(), claim.clone()]), &exception)? {
                    self.first_failure(&own.canonical().conjuncts(), depth + 1)?;
                }
            }
            (";" | "->", [first, second]) => {
                self.add(depth, text, false, "", None);
                let (condition, branches) = match (goal.parts().0, first.parts()) {
                    ("->", _) => (None, vec![Term::all_of([first.clone(), second.clone()])]),
                    (_, ("->", [condition, _])) => (Some(condition), vec![first.clone(), second.clone()]),
                    _ => (None, vec![first.clone(), second.clone()]),
                };
                let is_first_taken = condition.map_or(Ok(false), |own| self.context.holds(own))?;
                for branch in &branches[..if is_first_taken { 1 } else { branches.len() }] {
                    self.first_failure(&branch.conjuncts(), depth + 1)?;
                }
            }
            _ if predicate.is_none_or(|own| own.is_given && !is_outside) => self.add(depth, text, false, "", None),
            _ if self.explained.contains(goal) => self.add(depth, text, false, "as above", None),
            _ => {
                self.explained.push(goal.clone());
                self.want_of(goal, is_outside, depth)?;
            }
        }
        Ok(())
    }

    /// Of a predicate's goal: why no rule gives it, or with no rule, what is so instead.
    fn want_of(&mut self, goal: &Term, is_outside: bool, depth: usize) -> Done {
        /// Beyond this a chain of failures is likelier a runaway than a reason.
        const DEEPEST: usize = 40;
        let (mut rules, width) = (Vec::new(), goal.width());
        for rule in self.context.program.statements().collect::<Vec<_>>() {
            let mut given = rule.heads.clone();
            rule.actions.iter().for_each(|own| {
                calls(own, &mut |own, call| given.extend((call != Call::Retracts).then(|| own.clone())))
            });
            for head in given.iter().filter(|own| own.key() == goal.key()) {
                // That its set is off says less than a condition of its own that fails.
                let body = Term::all_of(rule.conditions.iter().chain(&rule.switches).map(|own| own.shifted(width)));
                let fits = Term::new("=", [goal.clone(), head.shifted(width)]);
                rules.extend(self.context.first(&body, &fits)?.map(|own| (rule.clone(), own)));
            }
        }
        if !rules.is_empty() {
            self.add(depth, format!("{goal:#}"), false, "", None);
        }
        for (rule, body) in rules.iter().filter(|_| depth < DEEPEST) {
            let line = self.lines.len();
            self.add(depth + 1, rule.title(), false, "", Some(&rule.clause));
            if !self.first_failure(&body.canonical().conjuncts(), depth + 2)? {
                let why =
                    if rule.is_forward() { "it has fired already" } else { "an earlier cut keeps it from being tried" };
                self.lines[line].reason = format!("its conditions hold, but {why}");
            }
        }
        if let (true, Some(key)) = (rules.is_empty(), goal.key()) {
            let others = goal.arguments().iter().take(key.1.saturating_sub(1)).cloned();
            let wider = Term::with_name(key.0, others.chain((key.1 > 0).then_some(Term::Variable(width))));
            let instead: Vec<String> =
                self.context.solutions(&wider, &wider, 4)?.iter().map(|own| format!("{own:#}")).collect();
            let why = if is_outside { "it is not so now" } else { "no fact or rule gives it" };
            let reason =
                if instead.is_empty() { why.into() } else { format!("{why}; there is {}", instead.join(", ")) };
            self.add(depth, format!("{goal:#}"), false, &reason, None);
        }
        Ok(())
    }
}
