//! A problem with numbers for its names, and its actions as rules: when these atoms are reached, so are those.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;
use robsim_base::limits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use crate::domain::{Cost, Effect};
use crate::{Action, Atom, Condition, Failure, Problem, Typed};

/// A ground atom: the number of its predicate, function or action, then those of its objects.
pub type Key = Vec<u32>;

#[derive(Clone, Copy)]
pub enum Term {
    /// Its place in a binding.
    Variable(usize),
    Object(u32),
}

#[derive(Clone)]
pub struct Pattern {
    pub predicate: u32,
    pub terms: Vec<Term>,
}

/// The objects that a variable may stand for.
pub struct Range {
    pub objects: Vec<u32>,
    pub has: Vec<bool>,
}

/// A condition whose negations have been moved in to its atoms.
pub enum Formula {
    Literal { pattern: Pattern, is_true: bool },
    Equal { terms: [Term; 2], is_true: bool },
    Junction { is_all: bool, parts: Vec<Formula> },
    Quantified { is_all: bool, variable: usize, range: Rc<Range>, body: Box<Formula> },
}

/// An action with its plain effects, or one of its conditional or universal effects.
pub struct Rule {
    pub action: usize,
    pub is_action: bool,
    /// Of the action's parameters, and then of the effect's variables.
    pub ranges: Vec<Rc<Range>>,
    /// The atoms that must all hold. They are matched by a join.
    pub body: Vec<Pattern>,
    /// What else must hold.
    pub rest: Formula,
    pub added: Vec<Pattern>,
    pub deleted: Vec<Pattern>,
    /// An atom that stands for the action's call, if it has such effects. Its rule adds it, and theirs start from it.
    pub call: Option<Pattern>,
    /// The cost is this and the values of `cost_functions`.
    pub fixed_cost: f64,
    pub cost_functions: Vec<Pattern>,
}

pub struct Program<'a> {
    pub rules: Vec<Rule>,
    /// For each predicate, and then for each action's call: whether it may come to hold or cease to.
    pub is_fluent: Vec<bool>,
    pub start: Vec<Key>,
    pub values: FxHashMap<Key, f64>,
    pub forbidden: FxHashSet<Key>,
    pub goals: Vec<(&'a Condition, Formula)>,
    /// The length that a binding needs.
    pub variable_count: usize,
}

impl Term {
    #[inline]
    pub fn value(self, binding: &[u32]) -> u32 {
        match self {
            Self::Variable(place) => binding[place],
            Self::Object(object) => object,
        }
    }
}

impl Pattern {
    #[inline]
    pub fn key<'a>(&self, binding: &[u32], buffer: &'a mut Key) -> &'a [u32] {
        buffer.clear();
        buffer.push(self.predicate);
        buffer.extend(self.terms.iter().map(|term| term.value(binding)));
        buffer
    }
}

impl<'a> Program<'a> {
    pub fn of(problem: &'a Problem, forbidden: &BTreeSet<Atom>, budget: &mut Budget) -> Result<Self, Failure> {
        let domain = &problem.domain.0;
        let mut compiler = Compiler { problem, budget, ranges: FxHashMap::default(), scope: Vec::new(), deepest: 0 };
        let mut rules = Vec::new();
        for (number, action) in domain.actions.values().enumerate() {
            compiler.budget.action = Some(number);
            for (index, effect) in action.effects.iter().enumerate() {
                if index == 0 || !effect.added.is_empty() || !effect.deleted.is_empty() {
                    rules.push(compiler.rule(number, action, effect, index == 0)?);
                }
            }
        }
        compiler.budget.action = None;
        compiler.scope.clear();
        let goals = problem.goal.conjuncts().into_iter().map(|goal| Ok((goal, compiler.formula(goal, true)?)));
        let goals = goals.collect::<Result<_, _>>()?;
        let changed = domain.predicates.keys().map(|name| domain.changed.contains(name));
        let valued = |(call, &value)| Some((key(problem, &domain.functions, call)?, value));
        Ok(Self {
            rules,
            is_fluent: changed.chain(domain.actions.iter().map(|_| true)).collect(),
            start: problem.state.iter().filter_map(|fact| key(problem, &domain.predicates, fact)).collect(),
            values: problem.values.iter().filter_map(valued).collect(),
            forbidden: forbidden.iter().filter_map(|call| key(problem, &domain.actions, call)).collect(),
            goals,
            variable_count: compiler.deepest,
        })
    }

    /// `None` if a function has no value. Then `buffer` holds its key.
    pub fn cost(&self, rule: &Rule, binding: &[u32], buffer: &mut Key) -> Option<f64> {
        let mut functions = rule.cost_functions.iter();
        functions.try_fold(rule.fixed_cost, |sum, own| Some(sum + self.values.get(own.key(binding, buffer))?))
    }
}

fn key<T>(problem: &Problem, names: &IndexMap<String, T>, atom: &Atom) -> Option<Key> {
    let objects = atom.arguments.iter().map(|name| problem.objects.get_index_of(name));
    [names.get_index_of(&atom.name)].into_iter().chain(objects).map(|number| Some(number? as u32)).collect()
}

struct Compiler<'a, 'b, 'c, 'd> {
    problem: &'a Problem,
    budget: &'b mut Budget<'c, 'd>,
    ranges: FxHashMap<&'a [String], Rc<Range>>,
    scope: Vec<&'a str>,
    deepest: usize,
}

impl<'a> Compiler<'a, '_, '_, '_> {
    /// Brings `variable` into scope.
    fn declare(&mut self, variable: &'a Typed) -> Result<Rc<Range>, Failure> {
        self.scope.push(&variable.name);
        self.deepest = self.deepest.max(self.scope.len());
        if let Some(range) = self.ranges.get(variable.kinds.as_slice()) {
            return Ok(range.clone());
        }
        self.budget.spend(self.problem.objects.len() * variable.kinds.len())?;
        let has: Vec<bool> = self.problem.objects().map(|own| self.problem.domain.admits(variable, own)).collect();
        let range = Rc::new(Range { objects: (0..has.len() as u32).filter(|&own| has[own as usize]).collect(), has });
        self.ranges.insert(&variable.kinds, range.clone());
        Ok(range)
    }

    fn term(&self, name: &str) -> Term {
        match self.scope.iter().rposition(|own| *own == name) {
            Some(place) => Term::Variable(place),
            None => Term::Object(number_of(name, &self.problem.objects)),
        }
    }

    fn pattern<T>(&self, atom: &Atom, names: &IndexMap<String, T>) -> Pattern {
        Pattern {
            predicate: number_of(&atom.name, names),
            terms: atom.arguments.iter().map(|own| self.term(own)).collect(),
        }
    }

    /// Of `condition` if `is_true`, and else of its negation.
    fn formula(&mut self, condition: &'a Condition, is_true: bool) -> Result<Formula, Failure> {
        // A formula takes far more memory than a step of a join does.
        const STEPS_A_PART: usize = 16;
        self.budget.spend(STEPS_A_PART)?;
        let is_all = matches!(condition, Condition::And(_) | Condition::Forall(..)) == is_true;
        Ok(match condition {
            Condition::Atom(atom) => {
                Formula::Literal { pattern: self.pattern(atom, &self.problem.domain.0.predicates), is_true }
            }
            Condition::Equal(left, right) => Formula::Equal { terms: [self.term(left), self.term(right)], is_true },
            Condition::Not(inner) => self.formula(inner, !is_true)?,
            Condition::And(parts) | Condition::Or(parts) => Formula::Junction {
                is_all,
                parts: parts.iter().map(|own| self.formula(own, is_true)).collect::<Result<_, _>>()?,
            },
            Condition::Imply(given, then) => {
                Formula::Junction { is_all, parts: vec![self.formula(given, !is_true)?, self.formula(then, is_true)?] }
            }
            Condition::Forall(variables, body) | Condition::Exists(variables, body) => {
                let outer = self.scope.len();
                let ranges = variables.iter().map(|own| self.declare(own)).collect::<Result<Vec<_>, _>>()?;
                let body = self.formula(body, is_true)?;
                self.scope.truncate(outer);
                ranges.into_iter().enumerate().rfold(body, |body, (index, range)| Formula::Quantified {
                    is_all,
                    variable: outer + index,
                    range,
                    body: body.into(),
                })
            }
        })
    }

    fn rule(
        &mut self,
        number: usize,
        action: &'a Action,
        effect: &'a Effect,
        is_action: bool,
    ) -> Result<Rule, Failure> {
        let domain = &self.problem.domain.0;
        self.scope.clear();
        let variables = action.parameters.iter().chain(&effect.variables);
        let ranges = variables.map(|own| self.declare(own)).collect::<Result<_, _>>()?;
        let call = (action.effects.len() > 1).then(|| Pattern {
            predicate: (domain.predicates.len() + number) as u32,
            terms: (0..action.parameters.len()).map(Term::Variable).collect(),
        });
        let (mut body, mut rest) = (Vec::from_iter(call.clone().filter(|_| !is_action)), Vec::new());
        let conditions = effect.conditions.iter().map(|own| &**own).chain(is_action.then_some(&action.precondition));
        for condition in conditions.flat_map(Condition::conjuncts) {
            match self.formula(condition, true)? {
                // The join recurses once for each atom.
                Formula::Literal { pattern, is_true: true } if body.len() < limits::PDDL_NESTING => body.push(pattern),
                other => rest.push(other),
            }
        }
        let (mut fixed_cost, mut cost_functions) = (if self.problem.has_costs { 0.0 } else { 1.0 }, Vec::new());
        for cost in action.costs.iter().take_while(|_| is_action && self.problem.has_costs) {
            match cost {
                Cost::Number(amount) => fixed_cost += amount,
                Cost::Function(function) => cost_functions.push(self.pattern(function, &domain.functions)),
            }
        }
        let [added, deleted] = [&effect.added, &effect.deleted]
            .map(|atoms| atoms.iter().map(|atom| self.pattern(atom, &domain.predicates)).collect());
        let rest = Formula::Junction { is_all: true, parts: rest };
        Ok(Rule { action: number, is_action, ranges, body, rest, added, deleted, call, fixed_cost, cost_functions })
    }
}

fn number_of<T>(name: &str, names: &IndexMap<String, T>) -> u32 {
    names.get_index_of(name).expect("a problem's names are all declared") as u32
}
