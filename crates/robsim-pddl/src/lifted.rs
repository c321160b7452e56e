//! What holds in one state and what one call does to it, straight from the domain's formulas.

use robsim_base::display::count;

use crate::domain::Effect;
use crate::formula::{Binding, value_of};
use crate::{Action, Atom, Condition, Problem, State, Typed};

impl Problem {
    pub fn holds(&self, state: &State, condition: &Condition) -> bool {
        self.holds_under(state, condition, &Binding::new())
    }

    /// The first part of `condition` that fails, with objects for the variables of any `forall` around it.
    pub fn failing(&self, state: &State, condition: &Condition) -> Option<Condition> {
        self.failing_under(state, condition, &Binding::new())
    }

    /// What keeps `call` from being made: the first precondition that fails, such as `(in spare rack1)`.
    pub fn unmet(&self, state: &State, call: &Atom) -> Option<String> {
        let Some((action, binding)) = self.bind(call) else {
            return Some(format!("an action `{}` with {}", call.name, count(call.arguments.len(), "parameter")));
        };
        let fits = |(parameter, name): &(&Typed, &String)| {
            self.objects.get(*name).is_some_and(|object| self.domain.admits(parameter, object))
        };
        if let Some((parameter, name)) = action.parameters.iter().zip(&call.arguments).find(|pair| !fits(pair)) {
            return Some(Typed { name: name.clone(), kinds: parameter.kinds.clone() }.to_string());
        }
        self.failing_under(state, &action.precondition, &binding).map(|part| part.to_string())
    }

    /// What `call` adds and what it deletes in `state`. A fact that it does both to is only added.
    pub fn effects(&self, state: &State, call: &Atom) -> (State, State) {
        let (mut added, mut deleted) = (State::new(), State::new());
        self.each_effect(call, |effect, binding| {
            if effect.conditions.iter().all(|condition| self.holds_under(state, condition, binding)) {
                added.extend(effect.added.iter().map(|atom| atom.bound(binding)));
                deleted.extend(effect.deleted.iter().map(|atom| atom.bound(binding)));
            }
        });
        deleted.retain(|atom| !added.contains(atom));
        (added, deleted)
    }

    /// The facts that the precondition of `call` and the conditions of its effects mention.
    pub fn reads(&self, call: &Atom) -> State {
        let mut atoms = State::new();
        if let Some((action, binding)) = self.bind(call) {
            self.mention(&action.precondition, &binding, &mut atoms);
        }
        self.each_effect(call, |effect, binding| {
            effect.conditions.iter().for_each(|condition| self.mention(condition, binding, &mut atoms));
        });
        atoms
    }

    /// The facts that `call` may add or delete, in whatever state.
    pub fn writes(&self, call: &Atom) -> State {
        let mut atoms = State::new();
        self.each_effect(call, |effect, binding| {
            atoms.extend(effect.added.iter().chain(&effect.deleted).map(|atom| atom.bound(binding)));
        });
        atoms
    }

    fn bind<'a>(&'a self, call: &'a Atom) -> Option<(&'a Action, Binding<'a>)> {
        let action = self.domain.action(&call.name).filter(|own| own.parameters.len() == call.arguments.len())?;
        let pairs = action.parameters.iter().zip(&call.arguments);
        Some((action, pairs.map(|(parameter, object)| (parameter.name.as_str(), object.as_str())).collect()))
    }

    fn each_effect(&self, call: &Atom, mut visit: impl FnMut(&Effect, &Binding)) {
        let Some((action, binding)) = self.bind(call) else { return };
        for effect in &action.effects {
            self.bindings(&effect.variables, binding.clone()).for_each(|own| visit(effect, &own));
        }
    }

    /// Each way to extend `binding` to `variables`.
    fn bindings<'a>(
        &'a self,
        variables: &'a [Typed],
        binding: Binding<'a>,
    ) -> Box<dyn Iterator<Item = Binding<'a>> + 'a> {
        let Some((first, rest)) = variables.split_first() else { return Box::new(std::iter::once(binding)) };
        let objects = self.objects().filter(|object| self.domain.admits(first, object));
        Box::new(objects.flat_map(move |object| {
            self.bindings(rest, [binding.as_slice(), &[(first.name.as_str(), object.name.as_str())]].concat())
        }))
    }

    fn holds_under(&self, state: &State, condition: &Condition, binding: &Binding) -> bool {
        let holds = |part| self.holds_under(state, part, binding);
        match condition {
            Condition::Atom(atom) => state.contains(&atom.bound(binding)),
            Condition::Equal(left, right) => value_of(left, binding) == value_of(right, binding),
            Condition::Not(inner) => !holds(inner),
            Condition::And(parts) => parts.iter().all(holds),
            Condition::Or(parts) => parts.iter().any(holds),
            Condition::Imply(given, then) => !holds(given) || holds(then),
            Condition::Forall(variables, body) => {
                self.bindings(variables, binding.clone()).all(|own| self.holds_under(state, body, &own))
            }
            Condition::Exists(variables, body) => {
                self.bindings(variables, binding.clone()).any(|own| self.holds_under(state, body, &own))
            }
        }
    }

    fn failing_under(&self, state: &State, condition: &Condition, binding: &Binding) -> Option<Condition> {
        match condition {
            Condition::And(parts) => parts.iter().find_map(|part| self.failing_under(state, part, binding)),
            Condition::Forall(variables, body) => {
                self.bindings(variables, binding.clone()).find_map(|own| self.failing_under(state, body, &own))
            }
            _ => (!self.holds_under(state, condition, binding)).then(|| condition.bound(binding)),
        }
    }

    fn mention(&self, condition: &Condition, binding: &Binding, atoms: &mut State) {
        match condition {
            Condition::Atom(atom) => _ = atoms.insert(atom.bound(binding)),
            Condition::Equal(..) => {}
            Condition::Not(inner) => self.mention(inner, binding, atoms),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|own| self.mention(own, binding, atoms))
            }
            Condition::Imply(given, then) => [given, then].iter().for_each(|own| self.mention(own, binding, atoms)),
            Condition::Forall(variables, body) | Condition::Exists(variables, body) => {
                self.bindings(variables, binding.clone()).for_each(|own| self.mention(body, &own, atoms));
            }
        }
    }
}
