//! `robsim check`.

use robsim::internal::{Catalogue, count};
use robsim::{Message, Result, RuleFindings, Rules, Scenario};
use serde_json::json;

use crate::Status;
use crate::arguments::Input;
use crate::commands::load_options;
use crate::terminal::{self, print, refuse};

/// What a sound file holds, and what there is to say of it.
fn examine(input: &Input) -> Result<(String, Vec<Message>)> {
    let with_rules = |contents: String, warnings: Vec<Message>, findings: Option<RuleFindings>| {
        let parts: Vec<String> = [contents].into_iter().chain(findings.iter().map(ToString::to_string)).collect();
        (
            parts.join("\n\n").trim_start().to_owned(),
            [&warnings[..], findings.as_ref().map_or(&[][..], RuleFindings::messages)].concat(),
        )
    };
    if Rules::recognises(&input.file) {
        let rules = Rules::load(&input.file)?;
        return Ok(with_rules(String::new(), rules.warnings().into(), Some(rules.check()?)));
    } else if Catalogue::recognises(&input.file) {
        return Catalogue::load(&input.file).map(|own| (own.describe(), own.warnings().to_vec()));
    }
    let scenario = Scenario::load_with(&input.file, &load_options(input, []))?;
    scenario.require_fed()?;
    Ok(with_rules(scenario.describe(), [scenario.warnings(), &scenario.foresee()].concat(), scenario.check_rules()?))
}

pub fn check(input: &Input, is_interactive: bool, as_json: bool) -> Result<Status> {
    if is_interactive && !Rules::recognises(&input.file) {
        return Ok(refuse(
            "--interactive adds to a file of rules; keep a scenario's in one that ends in .pl, and name that",
        ));
    } else if is_interactive {
        crate::rules::interview(&input.file)?;
    }
    let result = examine(input);
    let messages = result.as_ref().map_or_else(|error| error.messages(), |(_, messages)| messages);
    let [errors, warnings] =
        [true, false].map(|wanted| messages.iter().filter(|message| message.is_error() == wanted).collect::<Vec<_>>());
    let status = match (&result, errors.is_empty()) {
        (Err(_), _) => Status::BadInput,
        (_, true) => Status::Done,
        (_, false) => Status::Failed,
    };
    terminal::show(messages);
    if as_json {
        let entry = |message: &&Message| json!({"file": message.file(), "line": message.line(), "cause": message.cause(), "remedy": message.remedy()});
        let [errors, warnings] = [errors, warnings].map(|messages| messages.iter().map(entry).collect::<Vec<_>>());
        print(format_args!(
            "{:#}",
            json!({"format": 1, "passed": status == Status::Done, "errors": errors, "warnings": warnings})
        ));
    } else {
        result.iter().for_each(|(contents, _)| print(format_args!("{contents}\n")));
        print(format_args!("{}, {}.", count(errors.len(), "error"), count(warnings.len(), "warning")));
    }
    Ok(status)
}
