//! Which curves a request asks for.

use std::collections::HashSet;

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_sim::{Channel, SignalTable};

use super::PlotRequest;
use crate::chart::Stroke;
use crate::sampling::Trace;

/// About one stretch for each pixel across.
const RESOLUTION: usize = 1000;

pub struct Series {
    /// Its place among the request's recordings.
    pub recording: usize,
    pub channel: Channel,
    pub trace: Trace,
}

/// A pattern need not match in every recording, so that different robots can be compared.
pub fn select(request: &PlotRequest) -> Result<Vec<Series>, Diagnostic> {
    let Some((_, first)) = request.recordings.first() else {
        return Err(Diagnostic::error("there is no recording to plot").remedy("give a run.mcap, or its folder"));
    };
    for pattern in request.patterns {
        if request.recordings.iter().all(|(_, recording)| recording.signals().select(pattern).is_err()) {
            first.signals().select(pattern)?;
        }
    }
    let mut series = Vec::new();
    for (index, (name, recording)) in request.recordings.iter().enumerate() {
        let signals = recording.signals();
        let mut channels = match request.patterns {
            [] => joint_channels(signals),
            patterns => patterns.iter().flat_map(|pattern| signals.select(pattern).unwrap_or_default()).collect(),
        };
        if channels.is_empty() {
            let lack = if request.patterns.is_empty() { "no joints" } else { "none of these signals" };
            return Err(Diagnostic::error(format!("`{name}` has {lack} to plot"))
                .remedy("name signals that it has, such as `*/position`"));
        }
        let mut seen = HashSet::new();
        channels.retain(|channel| seen.insert(channel.path.clone()));
        let untraced = |channel| Series { recording: index, channel, trace: Trace::new(RESOLUTION) };
        series.extend(channels.into_iter().map(untraced));
    }
    match by_kind(&series).into_iter().find(|(_, own)| own.len() > Stroke::DISTINCT) {
        Some((kind, crowd)) => Err(too_many(kind, &crowd)),
        None => Ok(series),
    }
}

/// In the order in which the kinds first appear.
pub fn by_kind(series: &[Series]) -> Vec<(Kind, Vec<&Series>)> {
    let mut groups: Vec<(Kind, Vec<&Series>)> = Vec::new();
    for one in series {
        match groups.iter_mut().find(|(kind, _)| *kind == one.channel.kind) {
            Some((_, group)) => group.push(one),
            None => groups.push((one.channel.kind, vec![one])),
        }
    }
    groups
}

fn joint_channels(signals: &SignalTable) -> Vec<Channel> {
    let is_wanted = |path: &str| {
        let is_joint = |own: &str| own.contains("/joints/") && signals.find(&format!("{own}/reaction")).is_ok();
        matches!(path.rsplit_once('/'), Some((owner, "position" | "velocity" | "effort")) if is_joint(owner))
    };
    signals.iter().filter(|info| is_wanted(&info.path)).flat_map(|info| info.channels()).collect()
}

fn too_many(kind: Kind, crowd: &[&Series]) -> Diagnostic {
    let unit = if kind == Kind::Number { "with no unit".into() } else { format!("in {}", kind.customary().0) };
    let cause = format!("{} curves {unit} are too many: a panel can tell {} apart", crowd.len(), Stroke::DISTINCT);
    Diagnostic::error(cause).remedy(format!("name fewer signals, such as `{}`", crowd[0].channel.path))
}
