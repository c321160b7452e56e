//! `look_ahead(State, Depth, Choice, Value)`, over a game that the program describes.

use robsim_base::{Diagnostic, limits};

use super::builtins::needs;
use super::{Context, Machine, Outcome, evaluate};
use crate::look_ahead::{Branch, Game, Terms, Turn, look_ahead};
use crate::{Key, Term};

struct Described<'c, 'a>(&'c mut Context<'a>);

fn number(term: &Term) -> Result<f64, Diagnostic> {
    Ok(evaluate(term)?.as_number().unwrap_or_default())
}

impl Game for Described<'_, '_> {
    type State = Term;
    type Label = Term;
    type Error = Diagnostic;

    fn branches(&mut self, state: &Term) -> Result<(Turn, Vec<Branch<Self>>), Diagnostic> {
        for (turn, name, arity) in [(Turn::Best, "choice", 3), (Turn::Worst, "threat", 3), (Turn::Chance, "chance", 4)]
        {
            let key = Key::new(name, arity);
            let goal = key.pattern().filled(std::slice::from_ref(state));
            let found = if self.0.program.get(key).is_some() {
                self.0.solutions(&goal, &goal, usize::MAX)?
            } else {
                Vec::new()
            };
            let branch = |own: &Term| match own.arguments() {
                [_, label, chance @ .., state] if own.is_ground() => Ok(Branch {
                    label: label.clone(),
                    probability: chance.first().map_or(Ok(1.0), number)?,
                    state: state.clone(),
                }),
                _ => Err(needs(own, "a value for each variable")),
            };
            if !found.is_empty() {
                return Ok((turn, found.iter().map(branch).collect::<Result<_, _>>()?));
            }
        }
        Ok((Turn::Best, Vec::new()))
    }

    fn worth(&mut self, state: &Term) -> Result<f64, Diagnostic> {
        let goal = Term::new("worth", [state.clone(), Term::Variable(0)]);
        let value = self.0.first(&Term::Variable(0), &goal)?;
        number(&value.ok_or_else(|| Diagnostic::error(format!("`worth/2` gives no value for the state `{state}`")))?)
    }

    fn name(&self, label: &Term) -> String {
        format!("{label:#}")
    }

    fn fault(fault: Diagnostic) -> Diagnostic {
        fault
    }
}

impl Machine<'_, '_> {
    pub(super) fn look_ahead(&mut self, goal: &Term) -> Outcome {
        const DEEPEST_NESTING: usize = 3;
        let (state, depth, choice, value) = match goal.arguments() {
            &[ref state, Term::Int(depth @ 1..), ref choice, ref value] if state.is_ground() => {
                (state, depth, choice, value)
            }
            _ => {
                return Err(needs(goal, &format!("a whole state, and a depth from 1 to {}", limits::LOOK_AHEAD_DEPTH)));
            }
        };
        if self.context.nesting >= DEEPEST_NESTING {
            return Err(Diagnostic::error(format!(
                "look-aheads are within each other more than {DEEPEST_NESTING} deep"
            )));
        }
        self.context.nesting += 1;
        let terms = Terms { depth: Some(depth as usize), prunes: true, budget: u64::MAX };
        let found = look_ahead(&mut Described(self.context), state, terms);
        self.context.nesting -= 1;
        let (Some(best), mut outlook) = found? else { return Ok(false) };
        let worth = Term::Float(outlook.tree.value);
        outlook.tree.label = format!("{state:#}");
        if self.context.nesting == 0 && self.context.effects.outlooks.len() < 16 {
            self.context.effects.outlooks.push(outlook);
        }
        Ok(self.unify(choice, &best)? && self.unify(value, &worth)?)
    }
}
