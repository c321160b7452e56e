//! `robsim.Rules`.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString, PyTuple};
use robsim::{Answer, Value};

use crate::block::Catcher;
use crate::errors::{InputError, at_least, raise, warn};

/// Facts and rules in Prolog's syntax. Forward rules run after each change, and before each question.
#[pyclass(module = "robsim")]
pub struct Rules(robsim::Rules, Catcher);

fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    let all = |own: &[Value]| own.iter().map(|own| to_python(py, own)).collect::<PyResult<Vec<_>>>();
    match value {
        Value::Int(own) => own.into_bound_py_any(py),
        Value::Float(own) => own.into_bound_py_any(py),
        Value::Atom(own) => own.into_bound_py_any(py),
        Value::List(items) => all(items)?.into_bound_py_any(py),
        Value::Compound(name, arguments) => {
            Ok(PyTuple::new(py, [vec![name.into_bound_py_any(py)?], all(arguments)?].concat())?.into_any())
        }
        _ => Ok(py.None().into_bound(py)),
    }
}

fn from_python(value: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    const DEEPEST: usize = 200;
    let all = || value.try_iter()?.map(|own| from_python(&own?, depth + 1)).collect::<PyResult<Vec<_>>>();
    let fault = || {
        InputError::new_err("a value for rules is None, a number, a text, a list, or a tuple that starts with a name")
    };
    match () {
        () if depth > DEEPEST => Err(fault()),
        () if value.is_none() => Ok(Value::Unknown),
        () if value.is_instance_of::<PyBool>() => Ok(Value::Atom(value.to_string().to_lowercase())),
        () if value.is_instance_of::<PyString>() => Ok(Value::Atom(value.extract()?)),
        () if value.is_instance_of::<PyList>() => all().map(Value::List),
        () if value.is_instance_of::<PyTuple>() => match all()?.split_first() {
            Some((Value::Atom(name), arguments)) => Ok(Value::Compound(name.clone(), arguments.into())),
            _ => Err(fault()),
        },
        () => value.extract().map(Value::Int).or_else(|_| value.extract().map(Value::Float)).map_err(|_| fault()),
    }
}

/// A dict for each.
pub fn solutions<'py>(py: Python<'py>, answer: &Answer) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let one = |values: &Vec<Value>| {
        let dict = PyDict::new(py);
        answer
            .variables()
            .iter()
            .zip(values)
            .try_for_each(|(name, own)| dict.set_item(name, to_python(py, own)?))
            .map(|()| dict)
    };
    answer.solutions().iter().map(one).collect()
}

pub fn most(limit: Option<i64>) -> PyResult<usize> {
    limit.map_or(Ok(usize::MAX), |own| at_least(1, "limit", own))
}

/// True or false is about the arguments as they are. Anything else has a row for each instance.
fn instances(function: &Bound<PyAny>, arguments: &[Value]) -> PyResult<Vec<Vec<Value>>> {
    let py = function.py();
    let given = function
        .call1(PyTuple::new(py, arguments.iter().map(|own| to_python(py, own)).collect::<PyResult<Vec<_>>>()?)?)?;
    let Ok(rows) = given.try_iter() else {
        return Ok(given.is_truthy()?.then(|| arguments.into()).into_iter().collect());
    };
    let row =
        |own: Bound<PyAny>| match arguments.len() == 1 && own.cast::<PyTuple>().ok().is_none_or(|own| own.len() != 1) {
            true => Ok(vec![from_python(&own, 0)?]),
            false => own.try_iter()?.map(|own| from_python(&own?, 0)).collect(),
        };
    rows.map(|own| row(own?)).collect()
}

impl Rules {
    fn of(py: Python<'_>, rules: robsim::Result<robsim::Rules>, budget: Option<i64>) -> PyResult<Self> {
        let (mut rules, catcher) = (rules.map_err(raise)?, Catcher::default());
        warn(py, rules.warnings())?;
        budget
            .map(|own| at_least(1, "budget", own))
            .transpose()?
            .into_iter()
            .for_each(|own| rules.set_budget(own as u64));
        let own = catcher.clone();
        rules.continue_while(move || own.attend(|py| py.check_signals()).is_ok());
        Ok(Self(rules, catcher))
    }

    fn finish<T>(&mut self, py: Python<'_>, result: robsim::Result<T>) -> PyResult<T> {
        write(py, &self.0.take_output())?;
        self.1.raise().and(result.map_err(raise))
    }
}

fn write(py: Python<'_>, text: &str) -> PyResult<()> {
    if text.is_empty() { Ok(()) } else { py.import("sys")?.getattr("stdout")?.call_method1("write", (text,)).map(drop) }
}

#[pymethods]
impl Rules {
    #[new]
    #[pyo3(signature = (text="", *, budget=None))]
    fn new(py: Python<'_>, text: &str, budget: Option<i64>) -> PyResult<Self> {
        Self::of(py, py.detach(|| robsim::Rules::parse(text)), budget)
    }

    #[staticmethod]
    #[pyo3(signature = (file, *, budget=None))]
    fn load(py: Python<'_>, file: PathBuf, budget: Option<i64>) -> PyResult<Self> {
        Self::of(py, py.detach(|| robsim::Rules::load(file)), budget)
    }

    /// Has a function answer for a predicate. It gets the arguments, with None for each that has no value, and returns
    /// true or false, or else a tuple of all the arguments for each instance that holds.
    fn define(&mut self, name: &str, arity: u8, function: Bound<PyAny>) -> PyResult<()> {
        if !function.is_callable() {
            return Err(InputError::new_err("`function` must be a function"));
        }
        let (function, catcher) = (function.unbind(), self.1.clone());
        self.0.define(name, arity, move |own| catcher.attend(|py| instances(function.bind(py), own))).map_err(raise)
    }

    /// Adds a clause, a forward rule, or facts with commas between them, and returns the names of the rules that then fire.
    fn tell(&mut self, py: Python<'_>, clause: &str) -> PyResult<Vec<String>> {
        let result = py.detach(|| self.0.tell(clause));
        self.finish(py, result)
    }

    /// Takes out each fact, clause or forward rule that fits, and returns the names of the rules that then fire.
    fn forget(&mut self, py: Python<'_>, pattern: &str) -> PyResult<Vec<String>> {
        let result = py.detach(|| self.0.forget(pattern));
        self.finish(py, result)
    }

    /// A dict for each solution, with the value of each variable.
    #[pyo3(signature = (goal, *, limit=None))]
    fn query<'py>(&mut self, py: Python<'py>, goal: &str, limit: Option<i64>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let most = most(limit)?;
        let result = py.detach(|| self.0.query(goal, most));
        let answer = self.finish(py, result)?;
        write(py, answer.output()).and_then(|()| solutions(py, &answer))
    }

    /// The answer to a question in plain words or in Prolog's syntax, which may start with "why" or "why not".
    fn ask(&mut self, py: Python<'_>, question: &str) -> PyResult<String> {
        const SOLUTIONS: usize = 100;
        let result = py.detach(|| self.0.ask(question, SOLUTIONS));
        self.finish(py, result).map(|own| own.to_string())
    }
}
