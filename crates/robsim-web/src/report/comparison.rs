//! The same signals of several runs, drawn over each other.

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_scenario::Manifest;
use robsim_sim::recording::Recording;

use super::figure::{Section, Still};
use crate::chart::Stroke;
use crate::sampling::Trace;

/// `manifest` is that of the first, and says which signals.
pub fn sections(runs: &[(&str, &Recording)], manifest: &Manifest) -> Result<Vec<Section>, Diagnostic> {
    const MOST_JOINTS: usize = 24;
    let joints =
        manifest.robots.iter().flat_map(|robot| robot.joints.iter().map(move |own| (robot, own))).take(MOST_JOINTS);
    let of_joints = |part| {
        joints.clone().map(|(robot, own)| (format!("{}/{}", robot.name, own.name), robot.signal(own, part))).collect()
    };
    let groups: [(&str, Vec<(String, String)>); 3] = [
        ("Checks", manifest.checks.iter().map(|own| (own.name.clone(), own.signal.clone())).collect()),
        ("Positions", of_joints("position")),
        ("Efforts", of_joints("effort")),
    ];
    let (mut curves, mut end) = (Vec::new(), 0.0_f64);
    for (_, recording) in runs {
        let paths = groups.iter().flat_map(|own| &own.1);
        let mut all: Vec<_> =
            paths.map(|own| Some((recording.signals().channel(&own.1).ok()?, Trace::new(200)))).collect();
        recording.replay(|time, row| {
            end = end.max(time.seconds());
            all.iter_mut().flatten().for_each(|(channel, trace)| trace.push(time.seconds(), channel.value(row)));
        })?;
        curves.push(all.into_iter());
    }
    let mut sections = Vec::new();
    for (heading, plots) in &groups {
        let mut figures = Vec::new();
        for (title, _) in plots {
            let found: Vec<_> =
                curves.iter_mut().enumerate().filter_map(|(index, own)| Some((index, own.next()??))).collect();
            let Some((_, (channel, _))) = found.first() else { continue };
            let stroke = |index: usize| Stroke {
                dashes: Stroke::PATTERNS[index % Stroke::PATTERNS.len()],
                ..Stroke::for_curve(index)
            };
            let groups =
                found.iter().map(|(index, own)| (runs[*index].0, stroke(*index), vec![own.1.points()])).collect();
            let across = ("Time", Kind::Time.into(), [0.0, end]);
            figures.push(
                Still { title, remark: String::new(), up: (channel.kind.into(), None), across, groups, marked: None }
                    .draw(190.0)?,
            );
        }
        sections.extend((!figures.is_empty()).then(|| Section {
            title: (*heading).into(),
            note: String::new(),
            figures,
        }));
    }
    Ok(sections)
}
