//! `report.html`: fills the template with the findings, their plots and the set-up.

mod catalog;
mod duty;
mod figure;
mod fits;
mod loops;
mod replay;
mod setup;
#[cfg(test)]
mod tests;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use robsim_analysis::identify::Comparison;
use robsim_analysis::margins::LoopCurves;
use robsim_analysis::{Digest, Summary};
use robsim_base::Diagnostic;
use robsim_scenario::Manifest;
use robsim_sim::recording::Recording;
use serde::Serialize;

use figure::Section;
use replay::Replay;
use setup::Setup;

/// Empty in a build without Node.
const CLIENT: &str = include_str!(concat!(env!("OUT_DIR"), "/client.js"));

/// The ending `.html` is what turns on escaping.
const TEMPLATES: [(&str, &str); 6] = [
    ("report.html", include_str!("../../templates/report.html")),
    ("parts.html", include_str!("../../templates/parts.html")),
    ("replay.html", include_str!("../../templates/replay.html")),
    ("report.css", include_str!("../../templates/report.css")),
    ("plots.css", include_str!("../../templates/plots.css")),
    ("replay.css", include_str!("../../templates/replay.css")),
];

/// What a report shows beside its verdict, its tables and its set-up.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    None,
    Recording(&'a Summary, &'a Recording),
    Loops(&'a [LoopCurves]),
    Fit(&'a [Comparison]),
}

#[derive(Serialize)]
struct Page<'a> {
    #[serde(flatten)]
    digest: &'a Digest,
    has_recording: bool,
    replay: Option<Replay>,
    /// Plots that are not of a recording.
    sections: Vec<Section>,
    setup: Setup<'a>,
    version: &'static str,
    client: &'a str,
}

/// One self-contained page.
pub fn report(digest: &Digest, manifest: &Manifest, evidence: Evidence) -> Result<String, Diagnostic> {
    page(digest, manifest, evidence, CLIENT)
}

fn page(digest: &Digest, manifest: &Manifest, evidence: Evidence, client: &str) -> Result<String, Diagnostic> {
    const MOST_FITS: usize = 24;
    let (replay, sections) = match evidence {
        Evidence::None => (None, Vec::new()),
        Evidence::Recording(summary, own) => (Replay::new(summary, manifest, own, !client.is_empty())?, Vec::new()),
        Evidence::Loops(all) => (None, all.iter().map(loops::section).collect::<Result<_, _>>()?),
        Evidence::Fit(all) => (None, all.iter().take(MOST_FITS).map(fits::section).collect::<Result<_, _>>()?),
    };
    let page = Page {
        digest,
        has_recording: matches!(evidence, Evidence::Recording(..)),
        replay,
        sections,
        setup: Setup::new(manifest, evidence),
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
