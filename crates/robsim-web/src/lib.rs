//! The report and the plots.

use robsim_analysis::Summary;
use robsim_base::Diagnostic;
use robsim_scenario::Manifest;
use robsim_sim::recording::Recording;

/// One self-contained page. With no recording it has the verdict and the tables alone.
pub fn report(summary: &Summary, _manifest: &Manifest, _recording: Option<&Recording>) -> Result<String, Diagnostic> {
    let text = robsim_analysis::tables::as_text(summary).replace('&', "&amp;").replace('<', "&lt;");
    Ok(format!("<!doctype html><meta charset=\"utf-8\"><pre>{text}</pre>"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Svg,
    Png,
}

#[derive(Clone, Debug)]
pub struct PlotRequest<'a> {
    /// Each with the name that tells it apart in a legend.
    pub recordings: &'a [(String, &'a Recording)],
    /// As `SignalTable::select` takes them.
    pub patterns: &'a [String],
    pub title: Option<&'a str>,
    pub from: Option<f64>,
    pub until: Option<f64>,
    pub format: ImageFormat,
}

/// The bytes of an image file.
pub fn plot(_request: &PlotRequest) -> Result<Vec<u8>, Diagnostic> {
    Err(Diagnostic::error("this build cannot plot"))
}
