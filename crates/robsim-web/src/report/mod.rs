//! `report.html`: fills the template with a summary, the set-up and, given a recording, the plots and the replay.

mod catalog;
mod duty;
mod figure;
mod replay;
mod setup;
#[cfg(test)]
mod tests;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use robsim_analysis::Summary;
use robsim_analysis::summary::Analysis;
use robsim_analysis::tables::{Table, tables};
use robsim_base::Diagnostic;
use robsim_scenario::Manifest;
use robsim_sim::recording::Recording;
use serde::Serialize;

use replay::Replay;
use setup::Setup;

/// Empty in a build without Node.
const CLIENT: &str = include_str!(concat!(env!("OUT_DIR"), "/client.js"));

/// The ending `.html` is what turns on escaping.
const TEMPLATES: [(&str, &str); 5] = [
    ("report.html", include_str!("../../templates/report.html")),
    ("parts.html", include_str!("../../templates/parts.html")),
    ("replay.html", include_str!("../../templates/replay.html")),
    ("report.css", include_str!("../../templates/report.css")),
    ("replay.css", include_str!("../../templates/replay.css")),
];

#[derive(Serialize)]
struct Page<'a> {
    title: &'a str,
    analysis: &'static str,
    passed: bool,
    has_reservations: bool,
    verdict: String,
    failures: &'a [String],
    assumptions: &'a [String],
    warnings: &'a [String],
    tables: Vec<Table>,
    /// Its heading, and its lines of TOML.
    selection: Option<(String, &'a str)>,
    has_recording: bool,
    replay: Option<Replay>,
    setup: Setup<'a>,
    version: &'static str,
    client: &'a str,
}

/// One self-contained page. With no recording it has the verdict, the tables and the set-up alone.
pub fn report(summary: &Summary, manifest: &Manifest, recording: Option<&Recording>) -> Result<String, Diagnostic> {
    page(summary, manifest, recording, CLIENT)
}

fn page(
    summary: &Summary,
    manifest: &Manifest,
    recording: Option<&Recording>,
    client: &str,
) -> Result<String, Diagnostic> {
    let replay = recording.map(|recording| Replay::new(summary, manifest, recording, !client.is_empty()));
    let page = Page {
        title: &summary.title,
        analysis: match summary.analysis {
            Analysis::Run => "Simulation within the actuators' limits",
            Analysis::Size => "Sizing for the task as commanded, whatever it takes",
            Analysis::WorstCase => "Sizing for the worst case within the limits",
        },
        passed: summary.passed,
        has_reservations: summary.has_reservations(),
        verdict: summary.verdict(),
        failures: &summary.failures,
        assumptions: &summary.assumptions,
        warnings: &summary.warnings,
        tables: tables(summary),
        selection: summary.selection.as_ref().map(|own| (own.heading(), own.toml.as_str())),
        has_recording: recording.is_some(),
        replay: replay.transpose()?.flatten(),
        setup: Setup::new(summary, manifest),
        version: env!("CARGO_PKG_VERSION"),
        client,
    };
    render(&page).map_err(|error| Diagnostic::error(format!("cannot write the report: {error}")))
}

fn render(page: &Page) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    TEMPLATES.into_iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
    environment.get_template("report.html")?.render(Serde(page))
}
