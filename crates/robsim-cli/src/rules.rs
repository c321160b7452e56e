//! `ask`, and the questions that `check --interactive` puts to an expert.

use std::io::{BufRead, IsTerminal, Write, stderr, stdin};
use std::path::Path;

use robsim::internal::printable;
use robsim::{Answer, LoadOptions, Result, Rules, Scenario, Simulation};

use crate::Status;
use crate::arguments::Asking;
use crate::terminal::{self, print, refuse, remark};

enum Subject {
    Rules(Box<Rules>),
    Run(Box<Simulation>),
}

impl Subject {
    fn ask(&mut self, question: &str, most: usize) -> Result<Answer> {
        match self {
            Self::Rules(own) => {
                own.ask(question, most).inspect(|_| own.take_output().lines().for_each(|own| remark(printable(own))))
            }
            Self::Run(own) => own.ask(question, most),
        }
    }
}

fn next_line(prompt: &str) -> Option<String> {
    _ = write!(stderr(), "{prompt}");
    Some(stdin().lock().lines().next()?.ok()?.trim_start_matches('\u{feff}').trim().into())
}

pub fn ask(asking: &Asking, as_json: bool) -> Result<Status> {
    let mut subject = if Rules::recognises(&asking.file) {
        if asking.at.is_some() || !asking.set.is_empty() {
            return Ok(refuse("--at and --set are for a scenario, and this is a file of rules"));
        }
        let mut rules = Rules::load(&asking.file)?;
        // What nothing defines may be given.
        terminal::show(if asking.given.is_empty() { rules.warnings() } else { &[] });
        rules.set_budget(asking.budget.unwrap_or(Rules::USUAL_BUDGET));
        let given: Vec<String> =
            asking.given.iter().map(|own| format!("({})", own.trim().trim_end_matches('.'))).collect();
        (!given.is_empty()).then(|| rules.tell(&given.join(", "))).transpose()?;
        Subject::Rules(rules.into())
    } else {
        let budget = asking.budget.map(|own| format!("executive.budget={own}"));
        let scenario = Scenario::load_with(
            &asking.file,
            &asking.set.iter().cloned().chain(budget).fold(LoadOptions::new(), LoadOptions::set),
        )?;
        terminal::show(scenario.warnings());
        let mut simulation = Simulation::new(&scenario)?;
        // This also refuses a scenario with no rules, before it is run.
        simulation.ask("true", 1)?;
        asking.given.iter().try_for_each(|own| simulation.say(&format!("assume {own}")).map(drop))?;
        if let Err(stop) = simulation.run_to(asking.at.as_deref()) {
            if stop.kind() == robsim::ErrorKind::Input {
                return Err(stop);
            }
            remark(format_args!("The run has stopped: {}", printable(&stop.to_string())));
        }
        remark(format_args!("At {} s:", simulation.time()));
        Subject::Run(simulation.into())
    };
    let mut answer = |question: &str| {
        let answer = subject.ask(question, asking.limit.into())?;
        remark(format_args!("?- {}.", printable(answer.question())));
        if as_json {
            print(answer.to_json())
        } else {
            print(&answer)
        }
        Ok(if answer.holds() || answer.explanation().is_some() { Status::Done } else { Status::Failed })
    };
    if !asking.question.is_empty() {
        return answer(&asking.question.join(" "));
    }
    while let Some(line) = next_line(if stdin().is_terminal() { "? " } else { "" })
        .filter(|own| !["halt.", "quit", "exit"].contains(&&**own))
    {
        if let Some(error) = (!line.is_empty()).then(|| answer(&line).err()).flatten() {
            terminal::show(robsim::Error::messages(&error));
        }
    }
    Ok(Status::Done)
}

/// Each answer is saved at once, and the rules are then looked over again.
pub fn interview(file: &Path) -> Result<()> {
    let mut skipped = Vec::new();
    while let Some(gap) = Rules::load(file)?.check()?.gaps().into_iter().find(|own| !skipped.contains(&own.question()))
    {
        let values = gap.values();
        let menu: Vec<String> = values.iter().zip(1..).map(|(own, number)| format!("{number} {own}")).collect();
        remark(printable(&format!("\nNo rule gives {}.\n  {}", gap.question(), menu.join(", "))));
        let value = loop {
            let Some(line) = next_line("Which is it? Enter skips, and q ends: ") else { return Ok(()) };
            let named = values.iter().position(|own| own.eq_ignore_ascii_case(line.trim_end_matches('.')));
            match named.or_else(|| line.parse::<usize>().ok()?.checked_sub(1).filter(|&own| own < values.len())) {
                None if line.eq_ignore_ascii_case("q") => return Ok(()),
                None if !line.is_empty() => remark("  Give one of these, or its number."),
                value => break value,
            }
        };
        value
            .map(|own| gap.close(file, own))
            .transpose()?
            .iter()
            .for_each(|own| remark(format_args!("  Added: {}", printable(own))));
        skipped.push(gap.question());
    }
    Ok(())
}
