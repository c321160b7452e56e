//! `robsim plan`.

use robsim::{ErrorKind, Result, TaskPlanOptions, TaskProblem};
use serde_json::json;

use crate::Status;
use crate::arguments::Planning;
use crate::terminal::{self, Waiting, print};

pub fn plan(planning: &Planning, as_json: bool) -> Result<Status> {
    let problem = TaskProblem::load(&planning.domain, &planning.problem)?;
    terminal::show(problem.warnings());
    let waiting = Waiting::new("Planning");
    let goes_on = || {
        waiting.show();
        true
    };
    let options =
        TaskPlanOptions::new().optimal(planning.optimal).budget(planning.budget.get()).continue_while(&goes_on);
    let result = problem.plan(&options);
    if as_json {
        let outcome = match result.as_ref().map_err(robsim::Error::kind) {
            Ok(_) => "plan",
            Err(ErrorKind::NoSolution) => "no_plan",
            Err(_) => "out_of_budget",
        };
        let plan = result.as_ref().ok();
        let summary = json!({
            "format": 1,
            "passed": plan.is_some(),
            "outcome": outcome,
            "actions": plan.map(|own| own.actions()),
            "cost": plan.map(|own| own.cost()),
            "states": plan.map(|own| own.states()),
            "cause": result.as_ref().err().and_then(|error| error.messages().first()).map(|own| own.cause()),
        });
        print(format_args!("{summary:#}"));
    } else {
        result.iter().for_each(print);
    }
    Ok(result.inspect_err(|error| terminal::show(error.messages())).map_or(Status::Failed, |_| Status::Done))
}
