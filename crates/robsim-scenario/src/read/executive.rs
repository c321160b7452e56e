//! `[executive]`: the rules, the domain and the first goals. `docs/decisions.md` describes it.

use std::path::Path;

use crate::read::{one_or_several, sampling};
use robsim_base::{Diagnostic, Faults, Severity, Source, limits};
use robsim_decide::{Charter, Executive, Model, Tasks, as_predicate};
use robsim_formats::toml_file::{Field, Table};
use robsim_logic::syntax::read_one;
use robsim_logic::{Engine, Key, Nowhere, Term};
use robsim_pddl::Domain;
use robsim_sim::{SignalTable, Time};

use super::{check_name, entry, time};
use crate::simulation::{blank_program, body_of, channels_at, path_text, steps_of};
use crate::{ExecutiveTerms, Scenario, files};

const KEYS: [&str; 9] = ["rules", "domain", "goal", "approval", "signals", "rate", "idle", "timeout", "budget"];
/// Of each round of thinking, in steps: about a tenth of a second.
const USUAL_BUDGET: u64 = limits::LOGIC_STEPS / 10;

/// The paths of the signals that it adds.
pub(super) fn own_signals(top: &Table) -> Vec<String> {
    let entries = entry(top.get("executive"), "signals").filter(Field::is_table).and_then(|own| own.entries());
    entries.into_iter().flatten().map(|own| format!("executive/{}", own.0.key())).collect()
}

/// The text itself, or that of the file which it names.
fn source(field: &Field, folder: &Path, whole: &mut String) -> Option<Source> {
    let text = field.text()?;
    if text.contains(['(', '\n']) || text.trim_end().ends_with('.') || text.trim().is_empty() {
        return Some(field.location().embedded(text));
    }
    let source = field.take(files::open(folder, Path::new(text)))?.0;
    whole.extend(["\n\n# It reads ", text, ", which is:\n", source.text()]);
    Some(source)
}

fn term(field: &Field) -> Option<Term> {
    field.faults().take(read_one(&field.location().embedded(field.text()?))).map(|own| own.term)
}

pub(super) fn read(
    field: &Field,
    (tasks, signals): (&Tasks, &SignalTable),
    (folder, step, is_attended): (&Path, Time, bool),
) -> Option<ExecutiveTerms> {
    let (table, faults, mut program, mut texts) = (field.table(&KEYS)?, field.faults(), blank_program(), String::new());
    let model = faults.unless_any(|| {
        for own in one_or_several(table.get("rules")) {
            source(&own, folder, &mut texts).iter().for_each(|own| program.consult(own, faults));
        }
        let domain = table.read("domain", |own| Domain::read(&source(own, folder, &mut texts)?, faults));
        Some(domain.and_then(|own| faults.take(Model::new(own, &mut program))))
    })?;
    program.link(faults);
    let mut trial = Engine::new(program.clone());
    let mut is_empty = |key: &Key| !trial.holds(&key.pattern(), &Nowhere).unwrap_or(true);
    let lacking = model.iter().flat_map(Model::predicates).filter(|own| own.1 || is_empty(&own.0)).map(|own| own.0);
    program.find_misspellings(&Executive::heeded().chain(lacking).collect::<Vec<_>>(), faults);
    let mut engine = Engine::new(program);
    engine.budget = table.read("budget", Field::whole_number).unwrap_or(USUAL_BUDGET);
    let check_goal = |goal: &Term| match &model {
        Some(own) => own.condition(goal, None).map(drop),
        None => Err(Diagnostic::error("a goal needs a `domain` to be planned in")),
    };
    for own in one_or_several(table.get("goal")) {
        term(&own).map(|goal| {
            own.take(
                check_goal(&goal).and_then(|()| engine.tell(&Term::new("goal", [goal]), Some("the scenario's goal"))),
            )
        });
    }
    for (goal, location) in engine.program.outward_goals(Key::new("goal", 1)) {
        let checked = match goal.parts() {
            (_, [first, ..]) if first.is_variable() => Ok(()),
            ("goal", [own]) => check_goal(own),
            ("do", [own]) => tasks.errand(own, model.as_ref().map(|own| &own.domain)).map(drop),
            ("set", [path, _]) if path.is_ground() => {
                signals.find(&path_text(path)).map(drop).map_err(Diagnostic::from)
            }
            ("signal" | "rate" | "set", [path, _]) => channels_at(path, signals).map(drop),
            _ => Ok(()),
        };
        faults.take(checked.map_err(|own| own.at(&location)));
    }
    let signal = |(own, location): (Field, _)| {
        let (goal, path) = (check_name(&own, location).and_then(|()| term(&own))?, format!("executive/{}", own.key()));
        Some((own.take(signals.find(&path))?.signal(), goal))
    };
    let signals = table.read("signals", Field::entries).unwrap_or_default().into_iter().filter_map(signal).collect();
    let approval = table.get("approval").filter(|own| own.flag() == Some(true));
    let unattended = |own: &Field| {
        let fault = Diagnostic::error("each plan waits for a person's approval").at(own.location());
        fault.remedy("use `robsim live`, or --set executive.approval=false")
    };
    let usual_period = Time::from_seconds(0.05).rounded_up_to(step);
    Some(ExecutiveTerms {
        first: Executive::new(engine, Charter { model, tasks: tasks.clone(), needs_approval: approval.is_some() }),
        period: sampling(&table, step).unwrap_or(usual_period),
        idle: table.read("idle", time).unwrap_or(Time::from_seconds(1.0)),
        timeout: table.read("timeout", time).unwrap_or(Time::from_seconds(3600.0)),
        signals,
        is_attended,
        approval: approval.as_ref().map(unattended),
        texts,
    })
}

/// Looks for each thing whose place the rules ask for.
pub(super) fn find_things(scenario: &Scenario, faults: &Faults) {
    let goals = scenario.executive.iter().flat_map(|own| own.first.engine.program.outward_goals(Key::new("goal", 1)));
    for (goal, location) in goals {
        let things = match goal.parts() {
            ("position", [own, _, _, _]) => vec![own],
            ("separation" | "distance", [first, second, _]) => vec![first, second],
            _ => continue,
        };
        for name in things.into_iter().filter(|own| own.is_ground()).map(path_text) {
            let world = &scenario.world;
            let found = if goal.parts().0 == "distance" {
                world.find_solids(&name).map(drop)
            } else {
                body_of(world, &name).map(drop)
            };
            faults.take(found.map_err(|own| own.at(&location)));
        }
    }
}

/// Reads the steps of each action with the things that there are at the start, until they are sound for some.
pub(super) fn try_actions(scenario: &Scenario, faults: &Faults) {
    let Some((first, model)) =
        scenario.executive.as_ref().and_then(|own| Some((&own.first, own.first.charter().model.as_ref()?)))
    else {
        return;
    };
    let things = model.things(&mut first.engine.clone(), &Nowhere).unwrap_or_default();
    // A `release` may count on what an earlier action has grasped.
    let held: Vec<(usize, usize)> =
        (0..scenario.world.robots.len()).map(|own| (own, scenario.world.body_count() - 1)).collect();
    for (action, calls) in model.samples(&things) {
        let general = Key::new(&as_predicate(&action.name), action.parameters.len()).pattern();
        let errand = |call: &Term| first.charter().tasks.errand(call, Some(&model.domain));
        if faults.take(errand(&general).map_err(|own| own.at(&action.location))).is_none() {
            continue;
        }
        for kind in action.parameters.iter().flat_map(|own| &own.kinds).filter(|_| calls.is_empty()) {
            let is_given = |own: &str| {
                model.domain.is_a(own, kind) && first.engine.program.defines(Key::new(&as_predicate(own), 1))
            };
            if !model.domain.types().any(is_given) && !model.domain.constants().any(|own| own.kinds.contains(kind)) {
                let fault = Diagnostic::warning(format!(
                    "nothing is of the type `{kind}`, so `{}` can never be done",
                    action.name
                ));
                faults
                    .push(fault.at(&action.location).remedy(format!("name each in the rules, as in `{kind}(name).`")));
            }
        }
        let errors = |call: &Term| {
            let own = Faults::default();
            _ = errand(call).map(|errand| scenario.with_errand(&steps_of(&errand), held.clone(), &own));
            own.list().into_iter().filter(|own| own.severity == Severity::Error).collect::<Vec<_>>()
        };
        if let Some(call) = calls.first().filter(|_| calls.iter().all(|own| !errors(own).is_empty())) {
            for fault in errors(call) {
                let location =
                    fault.location.clone().filter(|own| own.file() != "the step").unwrap_or(action.location.clone());
                faults.push(Diagnostic { cause: format!("in `{call}`, {}", fault.cause), ..fault }.at(&location));
            }
        }
    }
}
