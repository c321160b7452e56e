//! Each command, as calls to the `robsim` crate.

use std::path::{Path, PathBuf};

use robsim::internal::{ImageFormat, Plot};
use robsim::{LiveOptions, LoadOptions, Recording, Result, Run, RunOptions, Scenario, Summary};
use serde_json::json;

use crate::arguments::{Arguments, Command, Format, Input, MarginTerms, ReachTerms, Sources};
use crate::terminal::{self, Progress, Vigil, print, refuse, remark};
use crate::{Status, authoring};

pub fn execute(arguments: &Arguments, host: &crate::Host) -> Result<Status> {
    match &arguments.command {
        Command::Run { input, process: Some(name), .. } => crate::federation::serve_process(input, name),
        Command::Rti { port, host } => crate::federation::serve_rti(host, *port),
        Command::Run { input, out, replay: None, .. } => {
            let scenario = load(input, [])?;
            let out = out.clone().unwrap_or_else(|| {
                let whole = Path::new("robsim-out").join(scenario.name());
                input.joining.federate.iter().fold(whole, |own, name| own.join(name.replace(['/', '\\', '.'], "_")))
            });
            analyse(arguments, "Running", Some(out), |options| scenario.run(options))
        }
        Command::Run { input, out, replay: Some(inputs), .. } => {
            let name = input.file.file_stem().unwrap_or_default().display();
            let out = out.clone().unwrap_or_else(|| Path::new("robsim-out").join(format!("{name}-replay")));
            let work = |options: RunOptions| robsim::replay(&input.file, &load_options(input, []), inputs, options);
            analyse(arguments, "Replaying", Some(out), work)
        }
        Command::Live { input, out, serving, usarsim } => {
            crate::live::serve(input, out.as_deref(), (serving, usarsim), arguments.json)
        }
        Command::Send { node, command, port, host, token } => {
            let options = token.iter().fold(LiveOptions::new().host(host).port(*port), LiveOptions::token);
            robsim::internal::send(&options, node, command).map(|own| remark(own.escape_debug())).map(|()| Status::Done)
        }
        Command::Size { input, out, select } => {
            let scenario = load(input, [select.then(|| "sizing.select=true".into())])?;
            analyse(arguments, "Sizing", out.clone(), |options| scenario.size(options))
        }
        Command::Margins { input, out, terms } => {
            let scenario = load(input, margin_keys(terms))?;
            analyse(arguments, "Sweeping", out.clone(), |options| scenario.margins(options))
        }
        Command::Reach { input, out, terms } => {
            let scenario = load(input, reach_keys(terms))?;
            let out = out.clone().unwrap_or_else(|| Path::new("robsim-out").join(format!("{}-reach", scenario.name())));
            analyse(arguments, "Reaching", Some(out), |options| scenario.reach(options))
        }
        Command::Identify { input, data, fit, out } => {
            let scenario = load(input, [list_key("identify.fit", fit)])?;
            analyse(arguments, "Fitting", out.clone(), |options| scenario.identify(data, options))
        }
        Command::Study(studying) => crate::study::study(arguments, studying, host.dask),
        Command::Plan(planning) => crate::task_plan::plan(planning, arguments.json),
        Command::Ask(asking) => crate::rules::ask(asking, arguments.json),
        Command::Check { input, interactive } => crate::check::check(input, *interactive, arguments.json),
        Command::New(new) => authoring::new(new),
        Command::Convert(converting) => authoring::convert(converting, host),
        Command::List { name } => Ok(list(name.as_deref(), arguments.json)),
        Command::Completion { shell } => {
            print(crate::completion::script(*shell).trim_end());
            Ok(Status::Done)
        }
        Command::Report { recordings, out } => report(recordings, out.as_deref(), arguments.json),
        Command::Export { recording, signals, out } => {
            let recording = open(recording)?;
            match out.as_deref().map(|out| named_or_in(out, &["csv"], "signals.csv")) {
                Some(file) => recording.save_csv(signals, &file).map(|()| wrote(&[file])),
                None => recording.write_csv(signals, &mut std::io::stdout().lock()),
            }
            .map(|()| Status::Done)
        }
        Command::Plot { recording, rest, out, format, title, from, until } => {
            let is_recording = |word: &&String| word.ends_with(".mcap") || Path::new(word).join("run.mcap").is_file();
            let (more, signals): (Vec<&String>, Vec<&String>) = rest.iter().partition(is_recording);
            let recordings = [recording.as_path()]
                .into_iter()
                .chain(more.into_iter().map(Path::new))
                .map(open)
                .collect::<Result<Vec<_>>>()?;
            if let Some(out) = out
                .as_ref()
                .filter(|out| ["pdf", "jpg", "jpeg", "eps", "gif", "tiff"].iter().any(|ending| has_ending(out, ending)))
            {
                return Ok(refuse(format_args!("`{}` cannot be written: plots are SVG or PNG", out.display())));
            }
            let name = if *format == Some(Format::Png) { "plot.png" } else { "plot.svg" };
            let file = named_or_in(out.as_deref().unwrap_or(folder_of(&recordings[0])), &["svg", "png"], name);
            let format = if has_ending(&file, "png") { ImageFormat::Png } else { ImageFormat::Svg };
            let plot = Plot::new(&signals.into_iter().cloned().collect::<Vec<_>>()).title(title.as_deref());
            plot.window(from.as_deref(), until.as_deref()).save(&recordings, format, &file)?;
            wrote(&[file]);
            Ok(Status::Done)
        }
    }
}

pub fn source_options(sources: &Sources) -> LoadOptions {
    let options = sources.package.iter().fold(LoadOptions::new(), LoadOptions::package);
    let options = sources.arg.iter().fold(options, |options, (name, value)| options.arg(name, value));
    let options = sources.catalog.iter().fold(options, LoadOptions::catalog);
    sources.srdf.iter().fold(options, LoadOptions::srdf)
}

/// The assignment of a list of texts to `key`, unless the list is empty.
fn list_key(key: &str, items: &[String]) -> Option<String> {
    (!items.is_empty()).then(|| format!("{key}={}", json!(items.iter().map(|item| item.trim()).collect::<Vec<_>>())))
}

fn margin_keys(terms: &MarginTerms) -> [Option<String>; 8] {
    let key = |name: &str, value: Option<String>| value.map(|value| format!("margins.{name}={value}"));
    [
        list_key("margins.loops", &terms.loops),
        list_key("margins.payloads", &terms.payloads),
        key("workspace", terms.workspace.map(|own| own.to_string())),
        key("gain_margin_db", terms.gain_margin_db.map(|own| own.to_string())),
        key("phase_margin", terms.phase_margin.clone()),
        key("delay_margin", terms.delay_margin.clone()),
        key("bandwidth", terms.bandwidth.clone()),
        key("tune", terms.tune.then(|| "true".into())),
    ]
}

fn reach_keys(terms: &ReachTerms) -> [Option<String>; 4] {
    let part = |text: &str| {
        text.trim().parse::<f64>().map_or_else(|_| json!(text.trim()).to_string(), |own| format!("{own:?}"))
    };
    let target = |text: &String| match text.contains(',') {
        true => format!(
            "{{ position = [{}] }}",
            text.trim_matches(['[', ']', '(', ')', ' ']).split(',').map(part).collect::<Vec<_>>().join(", ")
        ),
        false => json!(text.trim()).to_string(),
    };
    let targets: Vec<String> = terms.targets.iter().map(target).collect();
    [
        terms.robot.as_ref().map(|own| format!("reach.robot={}", json!(own))),
        list_key("reach.joints", &terms.joints),
        (!targets.is_empty()).then(|| format!("reach.targets=[{}]", targets.join(", "))),
        terms.cells.map(|own| format!("reach.cells={own}")),
    ]
}

/// `more` are the assignments that a command's own flags stand for.
pub fn load_options<const N: usize>(input: &Input, more: [Option<String>; N]) -> LoadOptions {
    let axes = input.axes.iter().map(|axes| format!("reaction_axes={axes}"));
    let options = input.set.iter().cloned().chain(axes).fold(source_options(&input.sources), LoadOptions::set);
    let options =
        more.into_iter().flatten().fold(crate::federation::joining(options, &input.joining), LoadOptions::set);
    let options = input.payload.iter().fold(options, LoadOptions::payload);
    let options = input.tool.iter().fold(options, LoadOptions::tool);
    input.acceleration.iter().fold(options, LoadOptions::acceleration)
}

fn load<const N: usize>(input: &Input, more: [Option<String>; N]) -> Result<Scenario> {
    Scenario::load_with(&input.file, &load_options(input, more)).inspect(|scenario| terminal::show(scenario.warnings()))
}

fn open(path: &Path) -> Result<Recording> {
    Recording::open(path).inspect(|recording| terminal::show(recording.warnings()))
}

/// Does `work` with the options that all analyses share, and shows how far it is.
pub fn with_progress<R>(
    arguments: &Arguments,
    verb: &'static str,
    out: Option<PathBuf>,
    work: impl FnOnce(RunOptions) -> Result<R>,
) -> Result<R> {
    let progress = Progress::new(verb);
    let show = |fraction| {
        progress.show(fraction);
        true
    };
    let vigil = Vigil::default();
    let wait = |what: &str| vigil.show(what);
    let options = out.into_iter().fold(RunOptions::new().progress(&show).while_waiting(&wait), RunOptions::out);
    work(arguments.threads.into_iter().map(usize::from).fold(options, RunOptions::threads))
}

pub fn analyse(
    arguments: &Arguments,
    verb: &'static str,
    out: Option<PathBuf>,
    work: impl FnOnce(RunOptions) -> Result<Run>,
) -> Result<Status> {
    let run = with_progress(arguments, verb, out, work)?;
    terminal::show(run.warnings());
    let status = conclude(run.summary(), arguments.json);
    wrote(run.files());
    Ok(status)
}

pub fn conclude(summary: &Summary, as_json: bool) -> Status {
    print_summary(summary, as_json);
    if summary.broke_down() {
        summary.failures().iter().take(1).for_each(|cause| remark(format_args!("error: {}", cause.escape_debug())));
    }
    match summary.passed() {
        true => Status::Done,
        false if summary.broke_down() => Status::BrokeDown,
        false => Status::Failed,
    }
}

fn print_summary(summary: &Summary, as_json: bool) {
    if as_json { print(summary.to_json()) } else { print(summary) }
}

pub fn wrote(files: &[PathBuf]) {
    if !files.is_empty() {
        remark(format_args!(
            "Wrote {}",
            files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(", ")
        ));
    }
}

fn list(name: Option<&str>, as_json: bool) -> Status {
    let all = robsim::bundled();
    match name.map(|name| (name, all.iter().find(|bundled| bundled.name().eq_ignore_ascii_case(name)))) {
        Some((_, Some(bundled))) => print(bundled.text().trim_end()),
        Some((name, None)) => {
            return refuse(format_args!(
                "nothing bundled is named `{}`; `robsim list` shows what is",
                name.escape_debug()
            ));
        }
        None if as_json => {
            let entries = all
                .iter()
                .map(|bundled| json!({"name": bundled.name(), "kind": bundled.kind(), "title": bundled.title()}));
            print(format_args!("{:#}", json!({"format": 1, "bundled": entries.collect::<Vec<_>>()})));
        }
        None => {
            let width = all.iter().map(|bundled| bundled.name().len()).max().unwrap_or(0);
            all.iter().for_each(|bundled| {
                print(format_args!("{:width$}  {:8}  {}", bundled.name(), bundled.kind(), bundled.title()))
            });
        }
    }
    Status::Done
}

fn report(paths: &[PathBuf], out: Option<&Path>, as_json: bool) -> Result<Status> {
    let recordings = paths.iter().map(|own| open(own)).collect::<Result<Vec<_>>>()?;
    let file = match (out, &recordings[..]) {
        (Some(out), _) if has_ending(out, "html") => out.to_owned(),
        (_, [only]) => only.report_path(out.unwrap_or(folder_of(only))),
        _ => out.unwrap_or(Path::new("robsim-out")).join("comparison.html"),
    };
    let summary =
        if let [only] = &recordings[..] { only.write_report(&file) } else { robsim::compare(&recordings, &file) };
    print_summary(&summary?, as_json);
    wrote(&[file]);
    Ok(Status::Done)
}

fn folder_of(recording: &Recording) -> &Path {
    recording.path().parent().unwrap_or(Path::new(""))
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// `out` itself if it has one of the `endings`, and else the file `name` in the folder `out`.
pub fn named_or_in(out: &Path, endings: &[&str], name: &str) -> PathBuf {
    if endings.iter().any(|ending| has_ending(out, ending)) { out.to_owned() } else { out.join(name) }
}
