//! How an action, or a term that a rule wants done, becomes the call of a sub-task.

use robsim_base::display::{count, names};
use robsim_base::{Diagnostic, suggest};
use robsim_logic::{Key, Term};
use robsim_pddl::{Action, Domain};

use crate::model::as_predicate;

#[derive(Clone, Debug)]
pub struct SubTask {
    pub name: String,
    /// The first `needed` have no default.
    pub parameters: Vec<String>,
    pub needed: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Tasks(pub Vec<SubTask>);

/// A sub-task with its arguments.
#[derive(Clone, Debug)]
pub struct Errand {
    /// As the rules spell it.
    pub term: Term,
    pub task: String,
    pub arguments: Vec<(String, Term)>,
}

/// The parameter that says who does a sub-task. Every sub-task takes it.
const ROBOT: &str = "robot";

fn parameters_of(action: &Action) -> Vec<String> {
    action.parameters.iter().map(|own| as_predicate(own.name.trim_start_matches('?'))).collect()
}

impl Tasks {
    fn find(&self, name: &str) -> Result<&SubTask, Diagnostic> {
        self.0.iter().find(|own| as_predicate(&own.name) == as_predicate(name)).ok_or_else(|| {
            let near = robsim_base::nearest(name, self.0.iter().map(|own| &*own.name));
            let remedy = near.map_or(format!("give its steps under [tasks.{name}]"), |own| suggest(name, [own]));
            Diagnostic::error(format!("there is no sub-task `{name}`")).remedy(remedy)
        })
    }

    /// With as few arguments as each takes, and the domain's actions too.
    pub fn keys(&self, domain: Option<&Domain>) -> Vec<Key> {
        let actions = domain.into_iter().flat_map(Domain::actions).map(|own| (&own.name, own.parameters.len()));
        let all = actions.chain(self.0.iter().map(|own| (&own.name, own.needed)));
        all.map(|(name, arity)| Key::new(&as_predicate(name), arity)).collect()
    }

    /// The arguments of an action go to the parameters of their names, and those of anything else go in order.
    pub fn errand(&self, term: &Term, domain: Option<&Domain>) -> Result<Errand, Diagnostic> {
        let key = term.key().ok_or_else(|| Diagnostic::error(format!("`{term:#}` is nothing that can be done")))?;
        let task = self.find(&key.0)?;
        let mut actions = domain.into_iter().flat_map(Domain::actions);
        let given = match actions.find(|own| as_predicate(&own.name) == *key.0 && own.parameters.len() == key.1) {
            Some(action) => parameters_of(action),
            None if (task.needed..=task.parameters.len()).contains(&key.1) => task.parameters[..key.1].to_vec(),
            None => {
                let fault =
                    Diagnostic::error(format!("the sub-task `{}` takes {}", task.name, count(task.needed, "argument")));
                return Err(fault.remedy(format!("they are {}", names(&task.parameters))));
            }
        };
        let is_in = |name: &str, all: &[String]| all.iter().any(|own| own.eq_ignore_ascii_case(name));
        if let Some(lacking) = task.parameters[..task.needed].iter().find(|own| !is_in(own, &given)) {
            let cause =
                format!("the sub-task `{}` needs `{lacking}`, but the action has no parameter `?{lacking}`", task.name);
            return Err(Diagnostic::error(cause));
        }
        let arguments = given.into_iter().zip(term.arguments().iter().cloned());
        let arguments = arguments.filter(|own| own.0 == ROBOT || is_in(&own.0, &task.parameters)).collect();
        Ok(Errand { term: term.clone(), task: task.name.clone(), arguments })
    }
}
