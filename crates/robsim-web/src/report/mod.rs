//! `report.html`: fills the template with the findings, their plots and the set-up.

mod catalog;
mod comparison;
mod decisions;
mod duty;
mod envelope;
mod figure;
mod fits;
mod loops;
mod maps;
mod replay;
mod setup;
mod study;
#[cfg(test)]
mod tests;

use robsim_analysis::identify::Comparison;
use robsim_analysis::margins::LoopCurves;
use robsim_analysis::reach::Map;
use robsim_analysis::study::Answers;
use robsim_analysis::{Digest, Summary};
use robsim_base::Diagnostic;
use robsim_scenario::Manifest;
use robsim_sim::recording::Recording;
use serde::Serialize;

use decisions::Decisions;
use figure::Section;
use replay::Replay;
use setup::Setup;

/// Empty in a build without Node.
const CLIENT: &str = include_str!(concat!(env!("OUT_DIR"), "/report.js"));

/// What a report shows beside its verdict, its tables and its set-up.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    None,
    Recording(&'a Summary, &'a Recording),
    Loops(&'a [LoopCurves]),
    Fit(&'a [Comparison]),
    Reach(&'a Map),
    Study(&'a Answers),
    /// Each with its name.
    Runs(&'a [(&'a str, &'a Recording)]),
}

#[derive(Serialize)]
struct Page<'a> {
    #[serde(flatten)]
    digest: &'a Digest,
    has_recording: bool,
    replay: Option<Replay>,
    decisions: Option<Decisions>,
    /// Plots that are not of a recording.
    sections: Vec<Section>,
    /// For the 3D view of an envelope, as JSON that is safe inside a script element.
    envelope: Option<String>,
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
        Evidence::Reach(map) => (None, envelope::sections(map)?),
        Evidence::Study(answers) => (None, study::sections(answers)?),
        Evidence::Runs(all) => (None, comparison::sections(all, manifest)?),
        Evidence::Fit(all) => (None, all.iter().take(MOST_FITS).map(fits::section).collect::<Result<_, _>>()?),
    };
    let page = Page {
        digest,
        has_recording: matches!(evidence, Evidence::Recording(..)),
        replay,
        decisions: if let Evidence::Recording(summary, _) = evidence { Decisions::new(summary) } else { None },
        sections,
        envelope: match evidence {
            Evidence::Reach(map) if !map.points.is_empty() => {
                Some(script_safe(&envelope::ClientData::new(map, manifest))?)
            }
            _ => None,
        },
        setup: Setup::new(manifest, evidence),
        version: env!("CARGO_PKG_VERSION"),
        client,
    };
    crate::pages::render("report.html", &page)
}

/// With no `<` in it, no name can close the element or open a comment.
fn script_safe(data: &impl Serialize) -> Result<String, Diagnostic> {
    let json = serde_json::to_string(data);
    Ok(json.map_err(|error| Diagnostic::error(format!("cannot write the 3D view: {error}")))?.replace('<', "\\u003c"))
}
