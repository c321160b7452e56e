//! An image of chosen signals from one recording or several.

mod layout;
mod selection;
#[cfg(test)]
mod tests;

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_sim::recording::Recording;

use selection::Series;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Svg,
    Png,
}

#[derive(Clone, Debug)]
pub struct PlotRequest<'a> {
    /// Each with the name that tells it apart in a legend.
    pub recordings: &'a [(String, &'a Recording)],
    /// As `SignalTable::select` takes them. With none, every joint's position, velocity and effort.
    pub patterns: &'a [String],
    pub title: Option<&'a str>,
    pub from: Option<f64>,
    pub until: Option<f64>,
    pub format: ImageFormat,
}

/// The bytes of an image file.
pub fn plot(request: &PlotRequest) -> Result<Vec<u8>, Diagnostic> {
    let mut series = selection::select(request)?;
    let time = read(request, &mut series)?;
    let drawing = layout::draw(request, &series, time);
    match request.format {
        ImageFormat::Svg => drawing.svg(request.title.unwrap_or("Signals against time")).map(String::into_bytes),
        ImageFormat::Png => drawing.png(),
    }
}

/// Fills the traces, and gives the times of the first and last rows in the window.
fn read(request: &PlotRequest, series: &mut [Series]) -> Result<[f64; 2], Diagnostic> {
    let window = request.from.unwrap_or(f64::NEG_INFINITY)..=request.until.unwrap_or(f64::INFINITY);
    let (mut recorded, mut shown) = (None, None);
    let widen = |span: &mut Option<[f64; 2]>, time: f64| {
        *span = Some(span.map_or([time; 2], |[first, last]| [first.min(time), last.max(time)]));
    };
    for (index, (_, recording)) in request.recordings.iter().enumerate() {
        let mut own: Vec<&mut Series> = series.iter_mut().filter(|series| series.recording == index).collect();
        recording.replay(|time, row| {
            let time = time.seconds();
            widen(&mut recorded, time);
            if window.contains(&time) {
                widen(&mut shown, time);
                own.iter_mut().for_each(|series| series.trace.push(time, series.channel.value(row)));
            }
        })?;
    }
    let Some([first, last]) = recorded else {
        return Err(Diagnostic::error("there is nothing to plot: the run was stopped before it recorded a row")
            .remedy("run the scenario again"));
    };
    shown.ok_or_else(|| {
        let ends = [("from", request.from), ("until", request.until)];
        let ends: Vec<_> = ends.iter().filter_map(|(word, end)| Some(format!("{word} {}", seconds((*end)?)))).collect();
        Diagnostic::error(format!("nothing was recorded {}", ends.join(" "))).remedy(format!(
            "choose a start before the end, between {} and {}",
            seconds(first),
            seconds(last)
        ))
    })
}
