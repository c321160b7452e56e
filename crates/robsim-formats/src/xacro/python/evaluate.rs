//! Gives an expression its value.

use std::rc::Rc;

use super::syntax::{Clause, Collection, Expression};
use super::value::{Closure, Module, Value};
use super::{builtins, math, methods, operators};
use crate::xacro::budget;
use crate::xacro::fault::{Outcome, brief, fail};

/// What lies outside an expression.
pub trait Host {
    /// With no scope, the name is one of `$(eval)`.
    fn name(&mut self, scope: Option<usize>, name: &str) -> Outcome<Value>;
    /// A function of [`Module::Xacro`] or [`Module::Launch`].
    fn call(&mut self, module: Module, name: &str, arguments: Arguments) -> Outcome<Value>;
}

#[derive(Default)]
pub struct Arguments {
    pub plain: Vec<Value>,
    pub named: Vec<(Rc<str>, Value)>,
}

impl Arguments {
    pub fn take(&mut self, name: &str) -> Option<Value> {
        self.named.iter().position(|(own, _)| **own == *name).map(|index| self.named.remove(index).1)
    }

    /// Moves a named argument to its place, if that is the next one.
    pub fn place(&mut self, index: usize, name: &str) {
        if self.plain.len() == index {
            let value = self.take(name);
            self.plain.extend(value);
        }
    }

    /// The plain arguments, once every name that `function` knows has been taken.
    pub fn only_plain(&self, function: &str) -> Outcome<&[Value]> {
        match self.named.first() {
            Some((name, _)) => fail(format!("`{function}` takes no `{}` here", brief(name))),
            None => Ok(&self.plain),
        }
    }

    pub fn misfit<T>(&self, function: &str) -> Outcome<T> {
        let types: Vec<&str> = self.plain.iter().take(8).map(Value::type_name).collect();
        fail(format!("`{function}` cannot be called with ({})", types.join(", ")))
    }
}

pub struct Interpreter<'a> {
    host: &'a mut dyn Host,
    scope: Option<usize>,
    /// Those of comprehensions and lambdas, the innermost last.
    locals: Vec<(Rc<str>, Value)>,
}

impl<'a> Interpreter<'a> {
    pub fn new(host: &'a mut dyn Host, scope: Option<usize>) -> Self {
        Self { host, scope, locals: Vec::new() }
    }

    pub fn evaluate(&mut self, expression: &Expression) -> Outcome<Value> {
        let _level = budget::descend()?;
        match expression {
            Expression::Constant(value) => Ok(value.clone()),
            Expression::Name(name) => {
                budget::scan((self.locals.len() + 1) * name.len())?;
                match self.locals.iter().rfind(|(own, _)| own == name) {
                    Some((_, value)) => Ok(value.clone()),
                    None => self.host.name(self.scope, name),
                }
            }
            Expression::Unary(symbol, operand) => operators::unary(symbol, &self.evaluate(operand)?),
            Expression::Binary(symbol @ ("and" | "or"), left, right) => {
                let left = self.evaluate(left)?;
                if left.is_true() == (*symbol == "or") { Ok(left) } else { self.evaluate(right) }
            }
            Expression::Binary(symbol, left, right) => {
                operators::binary(symbol, &self.evaluate(left)?, &self.evaluate(right)?)
            }
            Expression::Comparison(first, chain) => {
                let mut left = self.evaluate(first)?;
                for (symbol, right) in chain {
                    let right = self.evaluate(right)?;
                    if !operators::compare(symbol, &left, &right)? {
                        return Ok(Value::Bool(false));
                    }
                    left = right;
                }
                Ok(Value::Bool(true))
            }
            Expression::Conditional { condition, yes, no } => {
                let chosen = if self.evaluate(condition)?.is_true() { yes } else { no };
                self.evaluate(chosen)
            }
            Expression::Attribute(owner, name) => match self.evaluate(owner)? {
                Value::Namespace(scope) => self.host.name(Some(scope), name),
                Value::Module(module) => builtins::member(module, name),
                owner => methods::attribute(owner, name),
            },
            Expression::Index(whole, index) => operators::index(&self.evaluate(whole)?, &self.evaluate(index)?),
            Expression::Slice(whole, bounds) => {
                let (whole, [start, stop, step]) = (self.evaluate(whole)?, &**bounds);
                operators::slice(&whole, [self.evaluate(start)?, self.evaluate(stop)?, self.evaluate(step)?])
            }
            Expression::Call(function, arguments) => {
                let (function, arguments) = (self.evaluate(function)?, self.arguments(arguments)?);
                self.call(&function, arguments)
            }
            Expression::Collection(kind, items, clauses) => {
                let mut values = Vec::new();
                self.gather(items, clauses, &mut values)?;
                match kind {
                    Collection::List => Value::list(values),
                    Collection::Tuple => Value::tuple(values),
                    Collection::Set => Value::set(values),
                    Collection::Dict => Value::dict(builtins::pairs(&Value::list(values)?)?),
                }
            }
            Expression::Lambda(lambda) => {
                let (names, values) = self.locals.iter().cloned().unzip();
                let values = Value::tuple(values)?;
                Ok(Value::Closure(Rc::new(Closure { lambda: lambda.clone(), scope: self.scope, names, values })))
            }
        }
    }

    fn gather(&mut self, items: &[Expression], clauses: &[Clause], values: &mut Vec<Value>) -> Outcome<()> {
        let _level = budget::descend()?;
        match clauses {
            [] => items.iter().try_for_each(|item| self.spread(item, values)),
            [Clause::If(condition), rest @ ..] => {
                if self.evaluate(condition)?.is_true() {
                    self.gather(items, rest, values)
                } else {
                    Ok(())
                }
            }
            [Clause::For { target, items: all }, rest @ ..] => {
                let outer = self.locals.len();
                self.evaluate(all)?.items()?.into_iter().try_for_each(|value| {
                    self.bind(target, value)?;
                    self.gather(items, rest, values).map(|()| self.locals.truncate(outer))
                })
            }
        }
    }

    fn spread(&mut self, item: &Expression, values: &mut Vec<Value>) -> Outcome<()> {
        match item {
            Expression::Unary("*", several) => values.extend(self.evaluate(several)?.items()?),
            one => values.push(self.evaluate(one)?),
        }
        Ok(())
    }

    fn bind(&mut self, target: &Expression, value: Value) -> Outcome<()> {
        match target {
            Expression::Name(name) => self.locals.push((name.clone(), value)),
            Expression::Collection(_, targets, _) => {
                let parts = value.items()?;
                if parts.len() != targets.len() {
                    return value.is_not(&format!("{} items long", targets.len()));
                }
                targets.iter().zip(parts).try_for_each(|(target, part)| self.bind(target, part))?;
            }
            _ => return fail("`for` must be followed by names"),
        }
        Ok(())
    }

    fn arguments(&mut self, given: &[(Option<Rc<str>>, Expression)]) -> Outcome<Arguments> {
        let mut arguments = Arguments::default();
        for argument in given {
            match argument {
                (Some(name), value) => arguments.named.push((name.clone(), self.evaluate(value)?)),
                (None, Expression::Unary("**", several)) => {
                    for (name, value) in builtins::pairs(&self.evaluate(several)?)? {
                        arguments.named.push((name.shown()?, value));
                    }
                }
                (None, value) => self.spread(value, &mut arguments.plain)?,
            }
        }
        Ok(arguments)
    }

    pub(super) fn apply(&mut self, function: &Value, plain: Vec<Value>) -> Outcome<Value> {
        self.call(function, Arguments { plain, named: Vec::new() })
    }

    fn call(&mut self, function: &Value, mut arguments: Arguments) -> Outcome<Value> {
        let _level = budget::descend()?;
        match function {
            Value::Function(Module::Math, name) => math::call(name, arguments),
            Value::Function(Module::Python, name) => builtins::call(self, name, arguments),
            Value::Function(module, name) => self.host.call(*module, name, arguments),
            Value::Method(method) => match &method.0 {
                // `str.upper` and its like take their owner as an argument.
                Value::Function(..) if !arguments.plain.is_empty() => {
                    let owner = arguments.plain.remove(0);
                    methods::call(self, &owner, &method.1, arguments)
                }
                owner => methods::call(self, owner, &method.1, arguments),
            },
            Value::Closure(closure) => {
                let parameters = &closure.lambda.parameters;
                if arguments.only_plain("lambda")?.len() != parameters.len() {
                    return arguments.misfit("lambda");
                }
                let names = closure.names.iter().chain(parameters).cloned();
                let locals = names.zip(closure.values.items()?.into_iter().chain(arguments.plain)).collect();
                Interpreter { host: self.host, scope: closure.scope, locals }.evaluate(&closure.lambda.body)
            }
            other => other.is_not("a function"),
        }
    }
}
