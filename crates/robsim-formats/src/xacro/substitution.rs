//! `${...}` and `$(...)` within text, and the functions that xacro adds to Python's.

use std::path::Path;
use std::rc::Rc;

use robsim_base::{Diagnostic, Severity};

use super::fault::{Fault, Kind, Outcome, brief};
use super::python::{self, Arguments, Host, Interpreter, Module, Value};
use super::tree::Text;
use super::{Expander, budget, suggest};

/// Where the bracket that is open before `text` closes.
fn closing_parenthesis(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    })
}

fn path_value(path: &Path) -> Outcome<Value> {
    let whole = std::path::absolute(path.join(".")).unwrap_or_else(|_| path.to_owned());
    Value::text(&whole.components().as_path().to_string_lossy())
}

impl Expander<'_> {
    pub(super) fn substituted(&mut self, written: &Text, scope: usize) -> Outcome<Text> {
        Ok(Text { text: self.value(written, scope)?.shown()?, location: written.location.clone() })
    }

    /// Text that is one expression and no more keeps that expression's type.
    pub(super) fn value(&mut self, written: &Text, scope: usize) -> Outcome<Value> {
        budget::work(1 + written.text.len() / 16)?;
        if !written.text.contains('$') {
            return Ok(Value::Text(written.text.clone()));
        }
        let outer = self.here.replace(written.location.clone());
        let value = self.interpolate(&written.text, scope);
        self.here = outer;
        value.map_err(|fault| fault.at(&written.location))
    }

    fn interpolate(&mut self, text: &str, scope: usize) -> Outcome<Value> {
        let _level = budget::descend()?;
        let (mut out, mut rest) = (String::new(), text);
        budget::allocate(text.len())?;
        while let Some(start) = rest.find('$') {
            budget::work(1)?;
            let after = rest[start..].trim_start_matches('$');
            let dollars = rest.len() - start - after.len();
            let opens = after.starts_with(['{', '(']);
            if dollars > 1 || !opens {
                out += &rest[..start + dollars - usize::from(opens)];
                rest = after;
                continue;
            }
            let is_expression = after.starts_with('{');
            let end = if is_expression { after[1..].find('}') } else { closing_parenthesis(&after[1..]) };
            let Some(end) = end else {
                return Err(Fault::new(format!("`${}` is never closed", brief(after)))
                    .remedy("close it, or write `$$` for a plain dollar sign"));
            };
            budget::scan(end)?;
            let inner = &after[1..=end];
            let nested = if inner.contains('$') { Some(self.interpolate(inner, scope)?.shown()?) } else { None };
            let inner = nested.as_deref().unwrap_or(inner);
            let value = if is_expression { self.expression(inner, Some(scope))? } else { self.command(inner)? };
            if end + 3 == text.len() {
                return Ok(value);
            }
            let shown = value.shown()?;
            budget::allocate(2 * shown.len())?;
            out.extend([&rest[..start], &shown]);
            rest = &after[end + 2..];
        }
        Value::text(&(out + rest))
    }

    pub(super) fn expression(&mut self, text: &str, scope: Option<usize>) -> Outcome<Value> {
        budget::scan(text.len())?;
        let parsed = self.expressions.get(text).cloned().map_or_else(
            || {
                let parsed = Rc::new(python::parse(text)?);
                self.expressions.insert(text.into(), parsed.clone());
                Ok(parsed)
            },
            Ok,
        );
        parsed.and_then(|parsed| Interpreter::new(self, scope).evaluate(&parsed)).map_err(|mut fault| {
            if fault.kind == Kind::Plain && fault.diagnostic.remedy.is_none() && fault.diagnostic.location.is_none() {
                fault.diagnostic.remedy = Some(format!("mend `{}`, which is read as Python", brief(text.trim())));
            }
            fault
        })
    }

    fn command(&mut self, text: &str) -> Outcome<Value> {
        if let Some(expression) = text.strip_prefix("eval ") {
            return Ok(Value::Text(self.expression(expression, None)?.shown()?));
        }
        budget::allocate(16 * text.len())?;
        self.run_command(&text.split_whitespace().collect::<Vec<_>>())
    }

    fn run_command(&mut self, words: &[&str]) -> Outcome<Value> {
        match words {
            ["arg", name] => self.argument(name).map(Value::Text),
            ["find" | "find-pkg-share", name] => self.package(name),
            ["cwd"] => budget::work(20).and_then(|()| path_value(Path::new("."))),
            ["dirname"] => budget::work(20).and_then(|()| path_value(self.folder())),
            ["env", name] => match std::env::var(name) {
                Ok(value) => Value::text(&value),
                Err(_) => Err(Fault::new(format!("the environment variable `{}` is not set", brief(name)))
                    .remedy("set it, or write `$(optenv NAME DEFAULT)`")),
            },
            ["optenv", name, default @ ..] => Value::text(&std::env::var(name).unwrap_or_else(|_| default.join(" "))),
            _ => Err(Fault::new(format!("`$({})` cannot be read", brief(&words.join(" ")))).remedy(
                "write `find PACKAGE`, `arg NAME`, `env NAME`, `optenv NAME DEFAULT`, `dirname`, `cwd` or `eval ...`",
            )),
        }
    }

    fn argument(&mut self, name: &str) -> Outcome<Rc<str>> {
        let Some(value) = self.arguments.get(name) else {
            let name = brief(name);
            let fault = Fault::new(format!("the argument `{name}` has no value"));
            let is_declared = self.known_arguments.contains(&name);
            return Err(Fault { kind: if is_declared { Kind::Plain } else { Kind::Undefined }, ..fault }
                .remedy(format!("give it one: --arg {name}=VALUE")));
        };
        if !self.known_arguments.contains(name) {
            self.known_arguments.insert(name.to_owned());
        }
        Ok(value.clone())
    }

    fn package(&mut self, name: &str) -> Outcome<Value> {
        budget::allocate(name.len())?;
        // The first search for a package walks many folders.
        budget::work(if self.packages.insert(name.to_owned()) { 40_000 } else { 10 })?;
        match self.lookup.package(name) {
            Ok(folder) => path_value(&folder),
            Err(fault) if self.is_in_foreign_block => {
                let cause = format!("{}, but here it is only needed by another program", fault.cause);
                self.note(Diagnostic { severity: Severity::Warning, location: self.here.clone(), cause, ..fault })?;
                Value::text(&format!("package://{name}"))
            }
            Err(fault) => Err(fault.into()),
        }
    }

    /// `$(eval)` sees arguments as numbers and truth values where it can.
    fn typed_argument(&mut self, name: &str) -> Outcome<Value> {
        let text = self.argument(name)?;
        budget::scan(text.len())?;
        Ok(match (Value::number(&text), text.to_lowercase().parse()) {
            (Some(number), _) if text.contains('.') || number.as_int().is_some() => number,
            (_, Ok(truth)) => Value::Bool(truth),
            _ => Value::Text(text),
        })
    }
}

impl Host for Expander<'_> {
    fn name(&mut self, scope: Option<usize>, name: &str) -> Outcome<Value> {
        let Some(scope) = scope else {
            let built_in = name.parse().ok().map(Value::Bool).or_else(|| Module::Launch.find(name));
            let global = || python::global(name).filter(|_| !self.arguments.contains_key(name));
            return built_in.or_else(global).map_or_else(|| self.typed_argument(name), Ok);
        };
        if let Some(value) = self.property(scope, name)? {
            return Ok(value);
        }
        let known = self.chain(scope).flat_map(|owner| self.scopes[owner].bindings.keys().map(|name| &**name));
        let (remedy, name) = (suggest(name, known)?, brief(name));
        let remedy = match name.as_str() {
            "true" | "false" => "within `${}` write `True` or `False`".into(),
            _ if self.arguments.contains_key(&name) => format!("an argument is written `$(arg {name})`"),
            _ if remedy.starts_with("did you") => remedy,
            _ => format!("define it above: <xacro:property name=\"{name}\" value=\"...\"/>"),
        };
        Err(Fault::undefined(format!("there is no property `{name}`")).remedy(remedy))
    }

    fn call(&mut self, module: Module, name: &str, mut arguments: Arguments) -> Outcome<Value> {
        if name == "dotify" {
            return Value::dict(python::given_pairs(arguments)?)?.as_yaml();
        }
        if matches!(name, "message" | "warning" | "error" | "fatal" | "print_location") {
            return self.message(name, &arguments.plain);
        }
        let skips_empty =
            arguments.take("skip_empty").or(arguments.plain.get(2).cloned()).is_none_or(|skip| skip.is_true());
        arguments.place(1, "sep");
        match (name, arguments.only_plain(name)?) {
            ("load_yaml", [file]) => self.load_yaml(file.str()?),
            ("abs_filename", [file]) => Value::text(&self.folder().join(file.str()?).to_string_lossy()),
            ("arg", [name]) if module == Module::Launch => self.typed_argument(name.str()?),
            ("tokenize", [text, options @ ..]) => {
                let (text, separators) = (text.str()?, options.first().map_or(Ok(",; "), Value::str)?);
                budget::scan(text.len().saturating_mul(1 + separators.len() / 16))?;
                let parts = text.split(|letter| separators.contains(letter));
                Value::collect(parts.filter(|part| !skips_empty || !part.is_empty()).map(Value::text))
            }
            ("arg" | "find" | "env" | "optenv" | "dirname", given) if given.len() <= 2 => {
                let given = given.iter().map(Value::str).collect::<Outcome<Vec<_>>>()?;
                self.run_command(&[&[name], &given[..]].concat())
            }
            _ => arguments.misfit(name),
        }
    }
}

impl Expander<'_> {
    /// `xacro.warning` and its like. Plain messages are for a terminal, and are not shown.
    fn message(&mut self, kind: &str, parts: &[Value]) -> Outcome<Value> {
        let parts = parts.iter().map(|part| Ok(brief(&part.shown()?))).collect::<Outcome<Vec<_>>>()?;
        budget::allocate(parts.iter().map(String::len).sum())?;
        let cause = format!("the file says: {}", brief(&parts.join(" ")));
        match kind {
            "fatal" => return Err(Fault::new(cause).remedy("check the arguments that it was given")),
            "warning" | "error" => {
                self.note(Diagnostic { location: self.here.clone(), ..Diagnostic::warning(cause) })?
            }
            _ => {}
        }
        Value::text("")
    }
}
