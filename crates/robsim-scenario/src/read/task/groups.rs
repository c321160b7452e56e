//! Steps that hold others: sequences, `parallel`, `repeat`, sub-tasks, and what is done on failure.

use robsim_base::{Diagnostic, limits, position_of, suggest};
use robsim_decide::SubTask;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::remote::Mode;
use robsim_manipulation::task::{Action, Kind, Move, Recovery, Step, Way, robots_of};

use super::Reader;
use super::steering::MODES;
use super::steps::VERBS;
use crate::read::{robots, time};

/// That every step takes.
pub(super) const COMMON: [&str; 6] = ["do", "name", "robot", "mode", "timeout", "on_failure"];

#[derive(Clone)]
pub(super) struct Subtask<'a> {
    name: &'a str,
    /// Each with its default, if it has one.
    parameters: Vec<(&'a str, Option<Field<'a>>)>,
    steps: Option<Field<'a>>,
}

impl Subtask<'_> {
    pub(super) fn outline(&self) -> SubTask {
        let (needed, parameters) =
            (self.parameters.iter().filter(|own| own.1.is_none()).count(), self.parameters.iter());
        SubTask { name: self.name.into(), parameters: parameters.map(|own| own.0.into()).collect(), needed }
    }
}

pub(super) fn subtasks<'a>(top: &Table<'a>) -> Vec<Subtask<'a>> {
    let read = |(field, location): (Field<'a>, _)| {
        let (name, table) = (field.key(), field.table(&["parameters", "defaults", "steps"])?);
        if VERBS.iter().any(|own| own.0.eq_ignore_ascii_case(name)) {
            return field.faults().refuse(
                Diagnostic::error(format!("`{name}` is a step already, so it cannot name a sub-task")).at(location),
            );
        }
        let needed = table.items("parameters").into_iter().filter_map(|own| Some((own, own.text()?, None)));
        let defaults = table
            .read("defaults", Field::entries)
            .unwrap_or_default()
            .into_iter()
            .map(|(own, _)| (own, own.key(), Some(own)));
        let mut parameters: Vec<(&str, Option<Field>)> = Vec::new();
        for (field, name, default) in needed.chain(defaults) {
            let is_word =
                name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            if !is_word || COMMON.iter().any(|own| own.eq_ignore_ascii_case(name) && name != "robot") {
                let remedy = "use letters, digits and `_`, and no key that every step has but `robot`";
                field.note(Diagnostic::error(format!("`{name}` cannot name a parameter")).remedy(remedy));
            }
            parameters.retain(|own| own.0 != name);
            parameters.push((name, default));
        }
        Some(Subtask { name, parameters, steps: table.require("steps", "[{ do = \"wait\", time = \"1 s\" }]") })
    };
    let entries = |field: &Field<'a>| match field.is_list() {
        true => field
            .refuse(Diagnostic::error("`tasks` holds sub-tasks by their names").remedy("for a step, write [[task]]")),
        false => field.entries(),
    };
    top.read("tasks", entries).unwrap_or_default().into_iter().filter_map(read).collect()
}

fn count(field: &Field) -> Option<usize> {
    let too_many = || Diagnostic::error(format!("a task is limited to {} steps", limits::TASK_STEPS));
    field
        .take(usize::try_from(field.whole_number()?).ok().filter(|&own| own <= limits::TASK_STEPS).ok_or_else(too_many))
}

impl<'a> Reader<'a, '_> {
    /// It gives the step's number.
    pub(super) fn add(&mut self, step: Step, subject: Field<'a>) -> Option<usize> {
        let rounds = if let Kind::Repeat { times, .. } = step.kind { times } else { 1 };
        let within: usize = step.parts().map(|own| self.found.subjects[own].1).sum();
        let most = within.max(1).saturating_mul(rounds).saturating_mul(1 + step.recovery.map_or(0, |own| own.retries));
        if most > limits::TASK_STEPS {
            return subject.refuse(Diagnostic::error(format!(
                "a task is limited to {} steps, with every round and retry",
                limits::TASK_STEPS
            )));
        }
        self.found.steps.push(step);
        self.found.subjects.push((subject, most));
        Some(self.found.steps.len() - 1)
    }

    /// One step, or a list of them one after another.
    pub(super) fn steps(&mut self, field: &Field<'a>) -> Option<usize> {
        if !field.is_list() {
            return self.step(field);
        }
        let all: Vec<Option<usize>> =
            self.within(field, |reader| Some(field.list()?.iter().map(|own| reader.step(own)).collect()))?;
        self.add(Step::group(Kind::Sequence(all.into_iter().collect::<Option<_>>()?)), *field)
    }

    fn within<T>(&mut self, field: &Field, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= limits::TASK_NESTING {
            return field.refuse(Diagnostic::error(format!(
                "steps are within each other more than {} deep",
                limits::TASK_NESTING
            )));
        }
        self.depth += 1;
        let found = read(self);
        self.depth -= 1;
        found
    }

    pub(super) fn step(&mut self, field: &Field<'a>) -> Option<usize> {
        let entries = field.entries().filter(|_| !field.faults().is_full())?;
        let tag = entries.iter().map(|own| own.0).find(|own| own.key().eq_ignore_ascii_case("do"));
        let names = || self.subtasks.iter().map(|own| own.name);
        let called = tag
            .filter(Field::is_text)
            .and_then(|own| position_of(own.text()?, names()))
            .map(|own| self.subtasks[own].clone());
        let (verb, table) = match (&called, tag.filter(|own| own.is_text() && !VERBS.iter().any(|verb| own.is(verb.0))))
        {
            (Some(subtask), _) => {
                ("", field.table_with(&COMMON, &subtask.parameters.iter().map(|own| own.0).collect::<Vec<_>>())?)
            }
            (None, Some(unknown)) => {
                let (text, verbs) = (unknown.text()?, VERBS.iter().map(|own| own.0));
                return unknown.refuse(
                    Diagnostic::error(format!("`do` cannot be `{text}`")).remedy(suggest(text, verbs.chain(names()))),
                );
            }
            (None, None) => field
                .tagged("do", &VERBS)
                .and_then(|(verb, keys)| Some((verb, field.table(&[&COMMON, keys].concat())?)))?,
        };
        let robot = table.get("robot").map_or(Some(self.robot), |own| robots::named(&own, self.world).map(Some))?;
        let (outer, name) =
            ((std::mem::replace(&mut self.robot, robot), self.prefix.clone()), table.read("name", Field::text));
        let mode = table.read("mode", |own| own.choice(&MODES)).unwrap_or(self.mode);
        let outer_mode = std::mem::replace(&mut self.mode, mode);
        self.is_unsure |= table.get("on_failure").is_some();
        let group = called.as_ref().map(|own| own.name).or(["parallel", "repeat"].contains(&verb).then_some(verb));
        let whole_name = |usual: &str| format!("{}{}", outer.1, name.unwrap_or(usual));
        let read = match group {
            None => {
                let read = self.act(verb, &table);
                read.and_then(|(step, subject)| {
                    Some((self.in_mode(Step { name: whole_name(&step.name), ..step }, subject)?, subject))
                })
            }
            Some(word) => {
                let whole_name = whole_name(&super::steps::phrase(word, ""));
                self.prefix =
                    if name.is_some() || called.is_some() { format!("{whole_name}: ") } else { outer.1.clone() };
                let step = self.within(field, |reader| reader.group(verb, &table, called));
                let named = |own: Step| {
                    if name.is_none() && !own.name.is_empty() { own } else { Step { name: whole_name, ..own } }
                };
                step.map(|own| (named(own), *field))
            }
        };
        self.prefix = outer.1;
        let (timeout, recovery) = (
            table.read("timeout", time),
            table.read("on_failure", |own| self.within(own, |reader| reader.recovery(own))),
        );
        (self.robot, self.mode) = (outer.0, outer_mode);
        let (step, subject) = read?;
        self.add(Step { verb, timeout: timeout.or(step.timeout), recovery, ..step }, subject)
    }

    fn group(&mut self, verb: &str, table: &Table<'a>, called: Option<Subtask<'a>>) -> Option<Step> {
        if let Some(subtask) = called {
            return self.call(&subtask, table).map(|own| Step::group(Kind::Sequence(vec![own])));
        }
        let steps = table.require("steps", "[{ do = \"wait\", time = \"1 s\" }]")?;
        if verb == "parallel" {
            return self.parallel(&steps);
        }
        let (times, gripping) = (table.require("times", "3").and_then(|own| count(&own)), self.gripping.clone());
        let (body, until) = (self.steps(&steps)?, table.read("until", |own| self.until(own, None)));
        if self.gripping != gripping && !self.is_unsure && times? > 1 {
            table.whole().note(Diagnostic::error(
                "a round must end holding what it began with, or the next would grasp or release twice",
            ));
        }
        Some(Step { until, ..Step::group(Kind::Repeat { body, times: times? }) })
    }

    fn call(&mut self, subtask: &Subtask<'a>, table: &Table<'a>) -> Option<usize> {
        let (field, steps) = (table.whole(), subtask.steps?);
        if self.calls.contains(&subtask.name) {
            return field.refuse(
                Diagnostic::error(format!("the sub-task `{}` calls itself", subtask.name)).remedy("use `repeat`"),
            );
        }
        let given = field.entries()?;
        let argument = |&(name, default): &(&'a str, Option<Field<'a>>)| {
            let own = given.iter().map(|own| own.0).find(|own| own.key().eq_ignore_ascii_case(name)).or(default);
            Some((
                name,
                own.or_else(|| {
                    field.refuse(Diagnostic::error(format!("`{}` needs its parameter `{name}`", subtask.name)))
                })?,
            ))
        };
        let arguments: Vec<_> =
            subtask.parameters.iter().map(argument).collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        self.expanded = self.expanded.saturating_add(steps.size_with(&arguments));
        if self.expanded > limits::TASK_VALUES {
            return field.refuse(Diagnostic::error(format!(
                "the sub-tasks expand to more than the limit of {} values",
                limits::TASK_VALUES
            )));
        }
        let expanded = steps.faults().unless_any(|| Some(steps.with_arguments(&arguments)))?;
        self.calls.push(subtask.name);
        let read = self.steps(&self.expansions.alloc(expanded).named("steps", field.faults()));
        self.calls.pop();
        read
    }

    fn parallel(&mut self, field: &Field<'a>) -> Option<Step> {
        let branches: Vec<Option<usize>> = field.list()?.iter().map(|own| self.steps(own)).collect();
        let (branches, mut busy) = (branches.into_iter().collect::<Option<Vec<usize>>>()?, Vec::new());
        for &branch in &branches {
            let own = robots_of(&self.found.steps, branch);
            if let Some(&robot) = own.iter().find(|own| busy.contains(*own)) {
                let fault =
                    Diagnostic::error(format!("`{}` is in two branches at once", self.world.robots[robot].arm.name));
                return self.found.subjects[branch]
                    .0
                    .refuse(fault.remedy("steps that come one after another go in a list of their own: [[a, b], c]"));
            }
            busy.extend(own);
        }
        Some(self.as_one_move(&branches).unwrap_or(Step::group(Kind::Parallel(branches))))
    }

    /// Branches that are each one plain planned move are planned together.
    fn as_one_move(&self, branches: &[usize]) -> Option<Step> {
        let planned = |&own: &usize| {
            let step = &self.found.steps[own];
            let is_plain = step.mode == Mode::Automatic
                && step.until.is_none()
                && step.timeout.is_none()
                && step.recovery.is_none();
            step.action().filter(|own| own.is_planned() && is_plain)?.as_move()
        };
        let moves: Vec<&Move> =
            branches.iter().map(planned).collect::<Option<_>>().filter(|own: &Vec<_>| own.len() > 1)?;
        let mut whole = Move { legs: moves.iter().flat_map(|own| own.legs.clone()).collect(), ..moves[0].clone() };
        for own in &moves {
            let (Way::Planned(all), Way::Planned(theirs)) = (&mut whole.way, own.way) else { return None };
            (all.clearance, all.budget) = (all.clearance.max(theirs.clearance), all.budget.max(theirs.budget));
            all.singularity_margin = all.singularity_margin.max(theirs.singularity_margin);
            whole.pace = whole.pace.joined(&own.pace)?;
        }
        let name = |(&step, own): (&usize, &&Move)| {
            format!("{} ({})", self.found.steps[step].name, self.world.robots[own.legs[0].0].arm.name)
        };
        let name = branches.iter().zip(&moves).map(name).collect::<Vec<_>>().join(" with ");
        Some(Step { name, ..Step::group(Kind::Act(Box::new(Action::Move(whole)))) })
    }

    fn recovery(&mut self, field: &Field<'a>) -> Option<Recovery> {
        let goes_on = |field: &Field| field.choice(&[("stop", false), ("continue", true)]);
        if field.is_text() {
            return goes_on(field)?.then_some(Recovery { steps: None, retries: 0, goes_on: true });
        }
        let table = field.table(&["steps", "retries", "then"])?;
        let (retries, goes_on) =
            (table.read("retries", count).unwrap_or(0), table.read("then", goes_on).unwrap_or(false));
        Some(Recovery { steps: table.read("steps", |own| self.steps(own)), retries, goes_on })
    }
}
