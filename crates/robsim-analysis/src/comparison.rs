//! Several runs side by side.

use indexmap::IndexSet;
use robsim_base::display::count;
use robsim_base::units::Kind;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::Travel;

use crate::summary::JointSummary;
use crate::tables::{Cell, Table, quantity, text};
use crate::{Digest, Summary};

/// What a run has of one thing: its name, its value, and whether that is a failure.
type Figure = (String, Option<f64>, Kind, bool);

/// Each run comes with its name. Changes are from the first.
pub fn compare(runs: &[(String, Summary, &Manifest)]) -> Digest {
    let passes = runs.iter().filter(|own| own.1.passed).count();
    let overview = runs.iter().map(|(name, summary, manifest)| {
        let verdict = summary.failures.first().map_or("passed", |own| own);
        (
            vec![
                text(name),
                text(&manifest.name),
                text(&manifest.overrides.join(", ")),
                quantity(summary.duration, Kind::Time),
                Cell::Prose(verdict.into()),
            ],
            !summary.passed,
        )
    });
    let checks = |summary: &Summary| {
        summary.checks.iter().map(|own| (own.name.clone(), own.margin, own.kind(), !own.passed)).collect()
    };
    let tables = [
        Table::new("Runs".into(), "", &["Run", "Scenario", "With", "Duration", "Verdict"], overview.collect()),
        side_by_side("Margins of the checks", runs, checks),
        side_by_side("Peak efforts", runs, |own| joints(own, [Kind::Torque, Kind::Force], |own| own.peak_effort)),
        side_by_side("RMS efforts", runs, |own| joints(own, [Kind::Torque, Kind::Force], |own| own.rms_effort)),
        side_by_side("Peak speeds", runs, |own| {
            joints(own, [Kind::AngularSpeed, Kind::Speed], |own| Some(own.peak_speed))
        }),
        side_by_side("Peak powers", runs, |own| joints(own, [Kind::Power; 2], |own| own.peak_power)),
    ];
    Digest {
        title: runs.iter().map(|own| &*own.0).collect::<Vec<_>>().join(" beside "),
        analysis: "A comparison of runs",
        passed: passes == runs.len(),
        has_reservations: false,
        verdict: match runs.len() - passes {
            0 => format!("Passed: all {} pass.", count(passes, "run")),
            failures => format!("Failed: {failures} of {} did not pass.", count(runs.len(), "run")),
        },
        failures: Vec::new(),
        assumptions: Vec::new(),
        warnings: Vec::new(),
        tables: tables.into_iter().filter(|own| !own.rows.is_empty()).collect(),
        paste: None,
        decisions: Vec::new(),
    }
}

/// `kinds` are those of a hinge and of a slide.
fn joints(summary: &Summary, kinds: [Kind; 2], value: fn(&JointSummary) -> Option<f64>) -> Vec<Figure> {
    let all = summary.robots.iter().flat_map(|(robot, own)| own.joints.iter().map(move |own| (robot, own)));
    all.map(|(robot, (name, own))| {
        (format!("{robot}/{name}"), value(own), kinds[usize::from(own.travel == Travel::Prismatic)], false)
    })
    .collect()
}

fn side_by_side(
    title: &str,
    runs: &[(String, Summary, &Manifest)],
    figures: impl Fn(&Summary) -> Vec<Figure>,
) -> Table {
    let all: Vec<Vec<Figure>> = runs.iter().map(|own| figures(&own.1)).collect();
    let names: IndexSet<&String> = all.iter().flatten().filter(|own| own.1.is_some()).map(|own| &own.0).collect();
    let row = |name: &String| {
        let found: Vec<Option<&Figure>> = all.iter().map(|own| own.iter().find(|own| own.0 == *name)).collect();
        let (mut cells, first) = (vec![text(name)], found[0].and_then(|own| own.1).filter(|own| own.abs() > 1e-9));
        for (index, own) in found.iter().enumerate() {
            let (value, kind) =
                (own.and_then(|own| own.1), found.iter().flatten().next().map_or(Kind::Number, |own| own.2));
            cells.push(quantity(value, kind));
            cells.extend((index > 0).then(|| {
                Cell::Rounded(value.zip(first).map(|(own, first)| 100.0 * (own - first) / first.abs()), "%", 1)
            }));
        }
        (cells, found.iter().flatten().any(|own| own.3))
    };
    let labels: Vec<&str> =
        ["Of", &runs[0].0].into_iter().chain(runs[1..].iter().flat_map(|own| [&own.0, "Change"])).collect();
    Table::new(title.into(), "", &labels, names.into_iter().map(row).collect())
}
