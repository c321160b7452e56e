//! What an operator says to the executive.

use robsim_base::Diagnostic;
use robsim_logic::english::{Mood, understand};
use robsim_logic::{Term, World};

use super::{Body, Executive};
use crate::{Answer, Kind, answer};

#[derive(Clone, Debug)]
pub enum Order {
    Approve,
    /// The plan goes, and the goals that have had no approved plan, or all if there are none such.
    Reject,
    /// All comes to rest, and the goals go.
    Stop,
    Want(Term),
    Tell(Term),
    Forget(Term),
    Do(Term),
}

pub enum Heard {
    Question(Answer),
    /// Of how things stand.
    Report(String),
    /// With what it is taken to mean.
    Order(Order, String),
}

const OPERATOR: &str = "the operator";
const STATUS: [&str; 7] =
    ["status", "plan", "goals", "what is the plan", "what is the goal", "what are you doing", "show the plan"];
const HELP: &str = "Set a goal: make ..., put ..., I want ...\nAsk: is ...?, which ...?, why ...?, why not ...?, status\n\
    Say what is so: assume ..., forget ...\nHave a sub-task done: do ...\nAnd: approve, reject, stop. Prolog's syntax serves too.";

impl Executive {
    /// It changes nothing. A question gets `most` solutions at most.
    pub fn hear(&self, text: &str, most: usize, world: &dyn World) -> Result<Heard, Diagnostic> {
        let plain = text
            .to_lowercase()
            .split(|own: char| own.is_whitespace() || ".!?".contains(own))
            .filter(|own| !own.is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        let about_plan = |order, echo: &str| match self.awaits_approval() {
            true => Ok(Heard::Order(order, echo.into())),
            false => Err(Diagnostic::error("no plan waits for approval")),
        };
        match plain.trim_end_matches(" the plan").trim_end_matches(" it") {
            _ if STATUS.contains(&&*plain) => return Ok(Heard::Report(self.status())),
            "" | "help" => return Ok(Heard::Report(HELP.into())),
            "approve" | "go ahead" | "yes" => return about_plan(Order::Approve, "The plan is approved."),
            "reject" | "no" => {
                return about_plan(Order::Reject, "The plan is rejected, and its new goals are dropped.");
            }
            "stop" | "cancel" | "abort" => {
                return Ok(Heard::Order(Order::Stop, "All comes to rest, and the goals are dropped.".into()));
            }
            _ => {}
        }
        let (mut engine, model) = (self.engine.clone(), self.charter.model.as_ref());
        let things = model.map(|own| own.things(&mut engine, world)).transpose()?;
        let known: Vec<Term> = things.iter().flat_map(|own| own.terms()).cloned().collect();
        let sentence = understand(text, &engine, &self.charter.tasks.keys(model.map(|own| &own.domain)), &known)?;
        let (goal, text) = (sentence.goal.clone(), sentence.text());
        Ok(match sentence.mood {
            Mood::Ask | Mood::Why => Heard::Question(answer(&mut engine, &sentence, most, world)?),
            Mood::Want => {
                let model =
                    model.ok_or_else(|| Diagnostic::error("the executive has no `domain`, so it takes no goals"))?;
                model
                    .condition(&goal, things.as_ref())
                    .map(|_| Heard::Order(Order::Want(goal), format!("The goal is {text}.")))?
            }
            Mood::Tell => {
                // What the rules could not go on with is refused here, and does not end the run.
                tell(&mut engine, &goal)?;
                engine.settle(world, false, &mut Vec::new())?;
                Heard::Order(Order::Tell(goal), format!("Noted: {text}."))
            }
            Mood::Forget if engine.forget(&goal)? == 0 => {
                return Err(Diagnostic::error(format!("`{text}` is not stored"))
                    .remedy("what a rule concludes stays while its grounds do"));
            }
            Mood::Forget => Heard::Order(Order::Forget(goal), format!("Forgotten: {text}.")),
            Mood::Do => self
                .clone()
                .request(&goal, OPERATOR)
                .map(|()| Heard::Order(Order::Do(goal), format!("Doing {text}.")))?,
        })
    }

    /// It takes effect when the executive next thinks.
    pub fn obey(&mut self, order: Order, (now, echo): (f64, &str), body: &mut dyn Body) -> Result<(), Diagnostic> {
        self.log.now = now;
        self.log.add(Kind::Operator, echo.trim_end_matches('.').replace("The goal is", "The operator wants"));
        match order {
            Order::Approve => {
                self.pursuit.plan.iter_mut().for_each(|own| own.is_approved = true);
                self.pursuit.approved.clone_from(&self.pursuit.goals);
            }
            Order::Reject => {
                let new = &self.pursuit.goals - &self.pursuit.approved;
                let goals = if new.is_empty() { self.pursuit.goals.clone() } else { new };
                goals.iter().try_for_each(|own| self.drop_goal(own))?;
                self.drop_plan();
            }
            Order::Stop => {
                self.pursuit.goals.clone().iter().try_for_each(|own| self.drop_goal(own))?;
                self.stop(body);
            }
            Order::Want(goal) => {
                self.pursuit.dropped.shift_remove(&goal.canonical());
                self.pursuit.reached.shift_remove(&goal.canonical());
                tell(&mut self.engine, &Term::new("goal", [goal]))?;
            }
            Order::Tell(facts) => tell(&mut self.engine, &facts)?,
            Order::Forget(fact) => _ = self.engine.forget(&fact)?,
            Order::Do(action) => self.request(&action, OPERATOR)?,
        }
        Ok(())
    }

    pub fn status(&self) -> String {
        let mut lines: Vec<String> = self.pursuit.goals.iter().map(|own| format!("Goal: {own:#}")).collect();
        lines.extend(self.actions.iter().map(|own| format!("Doing: {:#}", own.errand.term)));
        let steps = self.pursuit.plan.iter().flat_map(|own| &self.log.entries[own.entry].steps);
        lines.extend(steps.filter(|own| own.outcome == "waiting").map(|own| format!("Then: {}", own.action)));
        lines.extend(self.awaits_approval().then(|| "The plan waits for approval.".into()));
        lines.extend(self.abandoned.iter().map(|(goal, why)| format!("Given up: {goal:#}: {why}")));
        if lines.is_empty() { "There is nothing to do.".into() } else { lines.join("\n") }
    }
}

fn tell(engine: &mut robsim_logic::Engine, facts: &Term) -> Result<(), Diagnostic> {
    facts.conjuncts().iter().try_for_each(|own| match own.parts() {
        ("\\+" | "not", [inner]) => engine.forget(inner).map(drop),
        _ if own.key().is_some_and(|key| engine.program.is_outward(key)) => {
            Err(Diagnostic::error(format!("`{own:#}` is sensed or done, so it cannot be assumed")))
        }
        _ => engine.tell(own, Some("the operator has said so")),
    })
}

/// For the operator, who is shown how a question was taken.
impl std::fmt::Display for Heard {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Question(answer) => write!(out, "?- {}.\n{answer}", answer.question),
            Self::Report(text) | Self::Order(_, text) => out.write_str(text),
        }
    }
}
