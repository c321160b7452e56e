//! When each step of a task began and ended, and how, and how its operator did.

use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_scenario::manifest::{StepInfo, StepOutcome};

use super::{Cell, Table, quantity, text};
use crate::summary::Summary;

/// One step that went well needs no table.
pub(super) fn timeline(Summary { steps, .. }: &Summary) -> Table {
    const SHOWN: usize = 30;
    let has_robots = steps
        .iter()
        .filter_map(|own| own.robot.as_ref())
        .any(|own| steps.iter().any(|other| other.robot.as_ref().is_some_and(|other| other != own)));
    let went_well = |own: &StepInfo| own.outcome == StepOutcome::Done;
    let is_shown = |(index, own): &(usize, &StepInfo)| {
        !went_well(own) || (steps.len() > 1 && (steps.len() <= SHOWN || *index + 1 == steps.len()))
    };
    let shown: Vec<(usize, &StepInfo)> = steps.iter().enumerate().filter(is_shown).collect();
    let rows = shown[shown.len().saturating_sub(SHOWN)..].iter().map(|&(index, own)| {
        let robot = own.robot.as_deref().filter(|_| has_robots).unwrap_or_default();
        let result = match (&own.cause, own.outcome) {
            (Some(cause), StepOutcome::Skipped) => format!("SKIPPED: {cause}"),
            (Some(cause), _) => format!("FAILED: {}", cause.replace('`', "")),
            (_, StepOutcome::Stopped) => "stopped".into(),
            (_, StepOutcome::Unfinished) => "unfinished".into(),
            _ => String::new(),
        };
        let times = [own.start, own.end - own.start].map(|own| quantity(own, Kind::Time));
        (
            [text(&format!("{} {}", index + 1, own.name)), text(robot)]
                .into_iter()
                .chain(times)
                .chain([text(&result)])
                .collect(),
            !went_well(own),
        )
    });
    let note = if steps.len() > SHOWN { "The JSON summary lists every step." } else { "" };
    Table::new("The task".into(), note, &["Step", "Robot", "Start", "Length", "Result"], rows.collect())
}

pub(super) fn teleoperation(summary: &Summary) -> Option<Table> {
    let remote = summary.teleoperation.as_ref()?;
    let rows = remote.robots.iter().map(|(name, own)| {
        let peaks = [
            (own.force, Kind::Force),
            (own.torque, Kind::Torque),
            (own.strain.filter(|own| own.peak > 0.0), Kind::Force),
        ];
        let hardest = quantity((own.collisions > 0).then_some(own.collision_force.peak), Kind::Force);
        let first = [
            text(name),
            quantity((own.control_time * 1e3).round() / 1e3, Kind::Time),
            Cell::Rounded(Some(own.collisions as f64), "", 0),
            hardest,
        ];
        (first.into_iter().chain(peaks.map(|(peak, kind)| quantity(peak.map(|own| own.peak), kind))).collect(), false)
    });
    let [up, down] = [remote.delay_up, remote.delay_down].map(seconds);
    let time = remote.task_time.map_or(String::new(), |own| format!("The task took {}. ", seconds(own)));
    let note = format!(
        "{time}The delay is {up} up and {down} down. A collision is any time that a link begins to touch something."
    );
    let labels = ["Robot", "Hands on", "Collisions", "Hardest", "Peak force", "Peak torque", "Peak strain"];
    Some(Table::new("Teleoperation".into(), &note, &labels, rows.collect()))
}
