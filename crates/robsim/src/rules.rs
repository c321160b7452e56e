//! Facts and rules in Prolog's syntax, on their own.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use robsim_base::{Diagnostic, Source};
use robsim_logic::english::{Mood, Sentence, understand};
use robsim_logic::syntax::read_one;
use robsim_logic::{Engine, Event, Keeper, Key, Nowhere, Term, World};

use crate::error::{bad, read};
use crate::{Message, Result, RuleFindings, Value};

/// A clone is a complete snapshot. Forward rules run after each change, and before each question.
#[derive(Clone)]
pub struct Rules {
    engine: Engine,
    warnings: Vec<Message>,
    /// What firings have written since that was last taken.
    output: String,
    goes_on: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

struct Watched(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

impl World for Watched {
    fn answers(&self, goal: &Term) -> std::result::Result<Vec<Term>, Diagnostic> {
        Nowhere.answers(goal)
    }

    fn goes_on(&self) -> bool {
        self.0.as_ref().is_none_or(|own| own())
    }
}

/// `Display` gives it for people.
#[derive(Clone, Debug)]
pub struct Answer(pub(crate) robsim_decide::Answer);

impl Rules {
    pub const USUAL_BUDGET: u64 = robsim_base::limits::LOGIC_STEPS;

    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::of(&Source::read(file.as_ref()).map_err(bad)?)
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::of(&Source::decode("the rules", text.as_bytes()))
    }

    /// Whether `file` is named as a file of rules is.
    #[doc(hidden)]
    pub fn recognises(file: impl AsRef<Path>) -> bool {
        let ending = file.as_ref().extension().unwrap_or_default();
        ["pl", "pro", "prolog", "rules"].iter().any(|own| ending.eq_ignore_ascii_case(own))
    }

    fn of(source: &Source) -> Result<Self> {
        let (program, warnings) = read(|faults| {
            let mut program = robsim_scenario::blank_program();
            program.consult(source, faults);
            (!faults.has_errors()).then(|| program.link(faults)).map(|()| program)
        })?;
        Ok(Self { engine: Engine::new(program), warnings, output: String::new(), goes_on: None })
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The steps that one question, or the rules after one change, may take.
    pub fn set_budget(&mut self, steps: u64) {
        self.engine.budget = steps;
    }

    /// `goes_on` is asked now and then in long work, which ends with an error once it returns false.
    pub fn continue_while(&mut self, goes_on: impl Fn() -> bool + Send + Sync + 'static) {
        self.goes_on = Some(Arc::new(goes_on));
    }

    /// Has `function` answer for a predicate. It gets the arguments, and gives them for each instance that holds.
    pub fn define(
        &mut self,
        name: &str,
        arity: u8,
        function: impl Fn(&[Value]) -> std::result::Result<Vec<Vec<Value>>, String> + Send + Sync + 'static,
    ) -> Result<()> {
        let key = Key::new(name, arity.into());
        let answer = move |goal: &Term| {
            let about = |cause: String| Diagnostic::error(format!("the function for `{key}` {cause}"));
            let all = function(&goal.arguments().iter().map(Value::of).collect::<Vec<_>>())
                .map_err(|own| about(format!("has failed: {own}")))?;
            let fact = |own: Vec<Value>| match own.len() == key.1 {
                true => Value::Compound(key.0.to_string(), own).term(0, &mut 0),
                false => Err(about(format!("gives {} values", own.len()))),
            };
            all.into_iter().map(fact).collect()
        };
        self.engine.program.provide(key, Keeper::Function(Arc::new(answer))).map_err(bad)
    }

    /// Adds a clause, a forward rule, or facts with commas between them. It gives the names of the rules that then fire.
    pub fn tell(&mut self, clause: &str) -> Result<Vec<String>> {
        term(clause)?.conjuncts().iter().try_for_each(|own| self.engine.tell(own, Some("given"))).map_err(bad)?;
        self.settle()
    }

    /// Takes out each fact, clause or forward rule that fits. It gives the names of the rules that then fire.
    pub fn forget(&mut self, pattern: &str) -> Result<Vec<String>> {
        self.engine.forget(&term(pattern)?).map_err(bad)?;
        self.settle()
    }

    fn settle(&mut self) -> Result<Vec<String>> {
        let mut events = Vec::new();
        let result = self.engine.settle(&Watched(self.goes_on.clone()), false, &mut events);
        let firings = events.iter().filter_map(|own| if let Event::Fired(own) = own { Some(own) } else { None });
        self.output.extend(firings.clone().map(|own| &*own.effects.output));
        result.map(|()| firings.map(|own| own.rule.to_string()).collect()).map_err(bad)
    }

    /// What the rules that have fired have written, since this was last called.
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.output)
    }

    /// The first `most` solutions of a goal in Prolog's syntax.
    pub fn query(&mut self, goal: &str, most: usize) -> Result<Answer> {
        let read = read_one(&Source::new("the query", goal.trim().trim_start_matches("?-"))).map_err(bad)?;
        self.refresh()?;
        self.answer(&Sentence { mood: Mood::Ask, goal: read.term, names: read.names }, most)
    }

    /// A question in plain words or in Prolog's syntax, which may start with `why` or `why not`.
    pub fn ask(&mut self, question: &str, most: usize) -> Result<Answer> {
        self.refresh()?;
        match understand(question, &self.engine, &[], &[]).map_err(bad)? {
            own if matches!(own.mood, Mood::Ask | Mood::Why) => self.answer(&own, most),
            _ => Err(no_question(question)),
        }
    }

    fn refresh(&mut self) -> Result<()> {
        self.engine.look(&Watched(self.goes_on.clone())).map_err(bad)?;
        self.settle().map(drop)
    }

    fn answer(&mut self, sentence: &Sentence, most: usize) -> Result<Answer> {
        let answer =
            robsim_decide::answer(&mut self.engine, sentence, most, &Watched(self.goes_on.clone())).map_err(bad)?;
        self.settle().map(|_| Answer(answer))
    }

    /// Looks for contradictions, gaps and idle rules, and runs the cases.
    pub fn check(&self) -> Result<RuleFindings> {
        RuleFindings::of(&self.engine)
    }
}

pub(crate) fn no_question(text: &str) -> crate::Error {
    bad(Diagnostic::error(format!("\"{}\" is no question", text.trim())).remedy("start with is, which, why or why not"))
}

fn term(text: &str) -> Result<Term> {
    read_one(&Source::new("the clause", text)).map(|own| own.term).map_err(bad)
}

impl Answer {
    /// As it was understood, in Prolog's syntax.
    pub fn question(&self) -> &str {
        &self.0.question
    }

    pub fn holds(&self) -> bool {
        !self.0.solutions.is_empty()
    }

    /// Those that do not start with `_`.
    pub fn variables(&self) -> &[String] {
        &self.0.names
    }

    /// Each with a value for each of the variables.
    pub fn solutions(&self) -> Vec<Vec<Value>> {
        self.0.solutions.iter().map(|own| own.iter().map(Value::of).collect()).collect()
    }

    /// For `why` and `why not`: the tree of reasons, as text.
    pub fn explanation(&self) -> Option<String> {
        self.0.proof.as_ref().map(ToString::to_string)
    }

    /// What the goal has written.
    pub fn output(&self) -> &str {
        &self.0.output
    }

    pub fn to_json(&self) -> String {
        let value = |own: &Term| match *own {
            Term::Int(own) => serde_json::json!(own),
            Term::Float(own) => serde_json::json!(own),
            _ => own.text().into(),
        };
        let robsim_decide::Answer { question, names, solutions, has_more, proof, output, outlooks } = &self.0;
        let named =
            |all: &Vec<Term>| names.iter().cloned().zip(all.iter().map(value)).collect::<serde_json::Map<_, _>>();
        let whole = serde_json::json!({
            "format": 1, "question": question, "holds": self.holds(), "solutions": solutions.iter().map(named).collect::<Vec<_>>(),
            "has_more": has_more, "proof": proof, "output": output, "trees": outlooks,
        });
        format!("{whole:#}")
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
