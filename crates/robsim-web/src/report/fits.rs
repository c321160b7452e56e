//! A measured signal beside the fitted model's, and what is left between them.

use robsim_analysis::identify::Comparison;
use robsim_base::Diagnostic;
use robsim_base::units::Kind;

use super::figure::{Section, Still};
use crate::chart::{Color, Stroke};
use crate::sampling::{Point, Trace};

const HEIGHT: f64 = 210.0;

fn thinned(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut trace = Trace::new(250);
    points.for_each(|(time, value)| trace.push(time, value));
    trace.points()
}

/// The mean of each of a number of stretches, in which noise has died down and a pattern shows.
fn means(points: &[Point]) -> Vec<Point> {
    const STRETCHES: usize = 80;
    let mean = |own: &[Point]| {
        own.iter().fold((0.0, 0.0), |sum, at| (sum.0 + at.0 / own.len() as f64, sum.1 + at.1 / own.len() as f64))
    };
    points.chunks(points.len().div_ceil(STRETCHES).max(1)).map(mean).collect()
}

pub fn section(own: &Comparison) -> Result<Section, Diagnostic> {
    let ends = |points: &[Point]| [points.first(), points.last()].map(|own| own.map_or(0.0, |own| own.0));
    let counted =
        |values: &[f64]| thinned((0..values.len()).filter(|&at| own.counts[at]).map(|at| (own.times[at], values[at])));
    let [measured, modelled] = [counted(&own.measured), counted(&own.modelled)];
    let (residuals, time, faint) =
        (own.residuals(), ("Time", Kind::Time.into(), ends(&measured)), Stroke::thin(Color::AXIS));
    let values = own.modelled.iter().zip(&own.counts).filter(|own| *own.1).map(|own| *own.0);
    let mut by_value: Vec<Point> = values.zip(residuals.iter().map(|own| own.1)).collect();
    by_value.sort_by(|a, b| a.0.total_cmp(&b.0));
    let still = |title, across, groups| Still {
        title,
        remark: String::new(),
        up: (own.kind.into(), None),
        across,
        groups,
        marked: None,
    };
    let left = |points: &[Point]| {
        vec![
            ("mean", Stroke::for_curve(1), vec![means(points)]),
            ("each sample", faint, vec![thinned(points.iter().copied())]),
        ]
    };
    let stills = [
        still(
            "Measured and fitted",
            time,
            vec![("model", Stroke::for_curve(0), vec![modelled]), ("measured", faint, vec![measured])],
        ),
        still("Residual", time, left(&residuals)),
        still("Residual by the model's value", ("Value", own.kind.into(), ends(&by_value)), left(&by_value)),
    ];
    Ok(Section {
        title: own.path.clone(),
        note: String::new(),
        figures: stills.into_iter().map(|own| own.draw(HEIGHT)).collect::<Result<_, _>>()?,
    })
}
