//! `robsim study`.

use std::path::Path;

use robsim::{LoadOptions, Result, Study, StudyOptions};
use serde_json::json;

use crate::arguments::{Arguments, Studying};
use crate::commands::{analyse, conclude, load_options, with_progress, wrote};
use crate::terminal::{self, refuse, remark};
use crate::{Dask, Status};

pub fn study(arguments: &Arguments, own: &Studying, dask: Dask) -> Result<Status> {
    let keys = [
        own.cases.map(|own| format!("study.cases={own}")),
        own.method.as_ref().map(|own| format!("study.method={own}")),
    ];
    let earlier = |index: usize| own.vary[..index].iter().any(|other| other.0.trim() == own.vary[index].0.trim());
    if let Some(index) = (0..own.vary.len()).find(|&own| earlier(own)) {
        return Ok(refuse(format_args!("`{}` is varied twice", own.vary[index].0.escape_debug())));
    }
    let varied = own.vary.iter().map(|(key, values)| format!("study.vary.{}={}", json!(key.trim()), factor(values)));
    let study = Study::load(&own.input.file, &varied.fold(load_options(&own.input, keys), LoadOptions::set))?;
    terminal::show(study.warnings());
    let name = study.name().trim_end_matches("-study");
    let out = own.out.clone().unwrap_or_else(|| Path::new("robsim-out").join(format!("{name}-study")));
    if let Some(case) = own.case {
        return analyse(arguments, "Running", Some(out.join(format!("case-{case}"))), |options| {
            study.run_case(case, Some(&out), options)
        });
    }
    let workers = match own.dask.as_deref().map(dask).transpose() {
        Ok(own) => own,
        Err(cause) => return Ok(refuse(cause)),
    };
    let result = with_progress(arguments, "Studying", Some(out), |options| {
        let options = own.merge.iter().fold(StudyOptions::new(options).restart(own.restart), StudyOptions::merge);
        let options = own.shard.into_iter().fold(options, |options, (index, count)| options.shard(index, count));
        study.run(workers.as_deref().into_iter().fold(options, StudyOptions::workers))
    })?;
    let status = result.summary().map_or(Status::Done, |own| conclude(own, arguments.json));
    remark(format_args!("Cases run now: {}", result.new_cases()));
    wrote(result.files());
    Ok(status)
}

/// As TOML. A table or a list is that already.
fn factor(values: &str) -> String {
    match values.split_once("..").filter(|own| !own.1.starts_with(['/', '\\'])) {
        _ if values.trim_start().starts_with(['{', '[']) => values.into(),
        Some((lower, rest)) => {
            let (upper, count) =
                rest.split_once(':').map_or((rest, String::new()), |own| (own.0, format!(", count = {}", item(own.1))));
            format!("{{ between = {}{count} }}", list(&[lower, upper]))
        }
        None => list(&values.split(',').collect::<Vec<_>>()),
    }
}

/// A unit after the last alone is that of all, as in `10,20,30 deg`.
fn list(items: &[&str]) -> String {
    let (last, others) = items.split_last().map_or(("", items), |own| (own.0.trim(), own.1));
    let is_number = |own: &&str| own.trim().parse::<f64>().is_ok();
    let unit = (1..=last.len()).rev().filter_map(|own| last.split_at_checked(own)).find(|own| is_number(&own.0));
    let unit = unit.filter(|_| others.iter().all(is_number)).map_or("", |own| own.1);
    let all = others.iter().map(|own| item(&format!("{}{unit}", own.trim()))).chain([item(last)]);
    format!("[{}]", all.collect::<Vec<_>>().join(", "))
}

fn item(text: &str) -> String {
    match text.trim() {
        own if own.parse::<i64>().is_ok() || own.parse::<bool>().is_ok() => own.into(),
        own => own.parse::<f64>().map_or_else(|_| json!(own.trim_matches('"')).to_string(), |own| format!("{own:?}")),
    }
}
