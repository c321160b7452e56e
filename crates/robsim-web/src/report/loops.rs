//! A loop's Bode, Nyquist, root-locus and step plots.

use std::f64::consts::TAU;

use robsim_analysis::margins::LoopCurves;
use robsim_base::Diagnostic;
use robsim_base::display::brief;
use robsim_base::units::Kind;
use robsim_control::{Complex, Crossover};

use super::figure::{Section, Still};
use crate::chart::{Color, Stroke, Unit};
use crate::sampling::Point;

const HEIGHT: f64 = 250.0;
/// Of the area inside the axes: its width over its height.
const ASPECT: f64 = 1.52;
const GUIDE: Stroke = Stroke { dashes: Stroke::PATTERNS[1], ..Stroke::thin(Color::AXIS) };

pub fn section(own: &LoopCurves) -> Result<Section, Diagnostic> {
    let stills = bode(own).into_iter().chain([nyquist(own), sensitivity(own)]).chain(locus(own)).chain([step(own)]);
    let state = if own.is_stable { "" } else { ", which is unstable" };
    Ok(Section {
        title: own.label.clone(),
        note: format!("Broken at `{}`, in {}{state}.", own.path, own.case),
        figures: stills.map(|own| own.draw(HEIGHT)).collect::<Result<_, _>>()?,
    })
}

fn decade(omega: f64) -> f64 {
    (omega / TAU).log10()
}

fn decibels(gain: Complex) -> f64 {
    20.0 * gain.norm().log10()
}

/// From well below the first crossover of the gain, until the gain has all but gone.
fn frequencies(own: &LoopCurves) -> [f64; 2] {
    let is_in_view = |own: &&(f64, Complex)| decibels(own.1) > -80.0;
    let [first, last] = [own.response.first(), own.response.iter().rfind(is_in_view).or(own.response.last())]
        .map(|own| own.map_or(0.0, |own| decade(own.0)));
    let unity = own.margins.crossovers.iter().find(|own| own.phase_margin_deg.is_some());
    [unity.map_or(first, |own| first.max(own.frequency.log10() - 2.0)), last]
}

/// The stretches of `line` within the ranges, cut at their edges.
fn clipped(line: &[Point], [across, up]: [[f64; 2]; 2]) -> Vec<Vec<Point>> {
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    for &[from, to] in line.array_windows() {
        let shares = |start: f64, end: f64, range: [f64; 2]| {
            let [a, b] = range.map(|edge| (edge - start) / if start == end { 1e-300 } else { end - start });
            (a.min(b), a.max(b))
        };
        let (x, y) = (shares(from.0, to.0, across), shares(from.1, to.1, up));
        let (enters, leaves) = (x.0.max(y.0).max(0.0), x.1.min(y.1).min(1.0));
        let at = |share: f64| {
            if share == 1.0 { to } else { (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)) }
        };
        match pieces.last_mut() {
            _ if enters >= leaves => {}
            Some(last) if last.last() == Some(&at(enters)) => last.push(at(leaves)),
            _ => pieces.push(vec![at(enters), at(leaves)]),
        }
    }
    pieces
}

fn bode(own: &LoopCurves) -> [Still<'static>; 2] {
    let range = frequencies(own);
    let shown = || own.response.iter().filter(|own| (range[0]..=range[1]).contains(&decade(own.0)));
    let gains: Vec<Point> = shown().map(|&(omega, gain)| (decade(omega), decibels(gain))).collect();
    let mut last = -150.0;
    let unwrapped = |&(omega, gain): &(f64, Complex)| {
        last += (gain.arg().to_degrees() - last + 180.0).rem_euclid(360.0) - 180.0;
        (decade(omega), last)
    };
    let phases: Vec<Point> = shown().map(unwrapped).collect();
    let ends = |line: &[Point], guide: f64, [least, most]: [f64; 2]| {
        let [low, high] =
            [f64::min, f64::max].map(|pick| line.iter().map(|own| own.1).fold(guide, pick).clamp(least, most));
        [low - 0.06 * (high - low) - 1.0, high + 0.06 * (high - low) + 1.0]
    };
    let margin = |own: Option<f64>, unit: &str| own.map_or("no bound".into(), |own| format!("{} {unit}", brief(own)));
    let plot = |title,
                unit,
                line: &[Point],
                (guide, up): (f64, [f64; 2]),
                remark,
                of: fn(&Crossover) -> Option<f64>,
                label| {
        let crossovers =
            own.margins.crossovers.iter().filter(|own| of(own).is_some() && own.frequency.log10() >= range[0]);
        let nearest = |own: &Crossover| {
            line.get(line.partition_point(|at| at.0 < own.frequency.log10()).min(line.len().max(1) - 1)).copied()
        };
        let marks = crossovers.filter_map(nearest).flat_map(|(x, y)| {
            // A phase margin is measured to the nearest odd half turn.
            let to = if guide == 0.0 { guide } else { guide + 360.0 * ((y - guide) / 360.0).round() };
            clipped(&[(x, y), (x, to)], [range, up])
        });
        let groups = vec![
            (label, Stroke { width: 2.0, ..Stroke::for_curve(1) }, marks.collect()),
            ("", Stroke::for_curve(0), clipped(line, [range, up])),
            ("", GUIDE, vec![vec![(range[0], guide), (range[1], guide)]]),
        ];
        Still {
            title,
            remark,
            up: (Unit::plain(unit), Some(up)),
            across: ("Frequency", Unit::DECADES_OF_HERTZ, range),
            groups,
            marked: None,
        }
    };
    let [of_gain, of_phase] = [margin(own.margins.gain_margin_db, "dB"), margin(own.margins.phase_margin_deg, "deg")];
    [
        plot(
            "Bode: gain",
            "dB",
            &gains,
            (0.0, ends(&gains, 0.0, [-80.0, 120.0])),
            format!("margin {of_gain}"),
            |own| own.gain_margin_db,
            "gain margins",
        ),
        plot(
            "Bode: phase",
            "deg",
            &phases,
            (-180.0, ends(&phases, -180.0, [-540.0, 540.0])),
            format!("margin {of_phase}"),
            |own| own.phase_margin_deg,
            "phase margins",
        ),
    ]
}

fn sensitivity(own: &LoopCurves) -> Still<'static> {
    let ranges = [frequencies(own), [-40.0, own.margins.peak_sensitivity_db.clamp(3.0, 60.0) + 5.0]];
    let line = |of: fn(Complex) -> Complex| {
        clipped(
            &own.response.iter().map(|&(omega, gain)| (decade(omega), decibels(of(gain)))).collect::<Vec<_>>(),
            ranges,
        )
    };
    Still {
        title: "Closed loop",
        remark: own
            .margins
            .bandwidth
            .filter(|_| own.is_stable)
            .map(|own| format!("bandwidth {} Hz", brief(own)))
            .unwrap_or_default(),
        up: (Unit::plain("dB"), Some(ranges[1])),
        across: ("Frequency", Unit::DECADES_OF_HERTZ, ranges[0]),
        groups: vec![
            ("L/(1 + L)", Stroke::for_curve(0), line(|own| own / (1.0 + own))),
            ("sensitivity", Stroke::for_curve(1), line(|own| 1.0 / (1.0 + own))),
        ],
        marked: None,
    }
}

fn nyquist(own: &LoopCurves) -> Still<'static> {
    let ranges = [[-0.8 - 2.0 * ASPECT, -0.8 + 2.0 * ASPECT], [-2.0, 2.0]];
    let half =
        |sign: f64| clipped(&own.response.iter().map(|own| (own.1.re, sign * own.1.im)).collect::<Vec<_>>(), ranges);
    let circle = (0..=72).map(|own| (f64::from(own) * TAU / 72.0).sin_cos()).collect();
    Still {
        title: "Nyquist",
        remark: "the dot is −1".into(),
        up: (Unit::plain("Imaginary part"), Some(ranges[1])),
        across: ("Real part", Unit::plain(""), ranges[0]),
        groups: vec![
            ("loop gain", Stroke::for_curve(0), half(1.0)),
            ("its mirror image", Stroke::thin(Color::CURVES[6]), half(-1.0)),
            ("", GUIDE, vec![circle]),
        ],
        marked: Some((-1.0, 0.0)),
    }
}

/// Around the crossovers that set the margins.
fn locus(own: &LoopCurves) -> Option<Still<'static>> {
    let margins = &own.margins;
    let counts =
        |at: &&Crossover| at.phase_margin_deg.is_some() || at.gain_margin_db.is_some_and(|own| own.abs() < 40.0);
    let reach = margins.crossovers.iter().filter(counts).map(|own| TAU * own.frequency).fold(0.0, f64::max);
    let first_rise = margins
        .crossovers
        .iter()
        .find(|own| own.gain_margin_db.is_some_and(|own| own > 0.0))
        .map(|own| TAU * own.frequency);
    let unity = margins.crossovers.iter().rfind(|own| own.phase_margin_deg.is_some()).map(|own| TAU * own.frequency);
    let reach = first_rise
        .into_iter()
        .chain(unity)
        .reduce(f64::max)
        .unwrap_or(reach)
        .min(unity.map_or(f64::MAX, |own| 8.0 * own));
    let top = 1.4 * if reach > 0.0 { reach } else { own.poles.first()?.norm().max(1.0) };
    let ranges = [[-1.5 * ASPECT * top, 0.5 * ASPECT * top], [-top, top]];
    let branches = |steps: &[Vec<Complex>]| -> Vec<Vec<Point>> {
        let mut lines: Vec<Vec<Point>> = Vec::new();
        for [before, after] in steps.array_windows() {
            for (from, to) in paired(before, after).into_iter().map(|(from, to)| ((from.re, from.im), (to.re, to.im))) {
                match lines.iter_mut().find(|line| line.last() == Some(&from)) {
                    Some(line) => line.push(to),
                    None => lines.push(vec![from, to]),
                }
            }
        }
        lines.iter().flat_map(|line| clipped(line, ranges)).collect()
    };
    let middle = own.locus.len().checked_sub(1)? / 2;
    let is_in_view = |own: &&Complex| (ranges[0][0]..ranges[0][1]).contains(&own.re) && own.im.abs() < top;
    Some(Still {
        title: "Root locus",
        remark: "from 1/100 to 100 times the gain".into(),
        up: (Unit::plain("Imaginary part (1/s)"), Some(ranges[1])),
        across: ("Real part", Unit::plain("1/s"), ranges[0]),
        groups: vec![
            (
                "the poles as they are",
                Stroke::thin(Color::INK),
                own.poles.iter().filter(is_in_view).map(|own| vec![(own.re, own.im)]).collect(),
            ),
            ("more gain", Stroke::for_curve(1), branches(&own.locus[middle..])),
            ("less gain", Stroke::for_curve(0), branches(&own.locus[..=middle])),
        ],
        marked: None,
    })
}

/// Each pole with where it has gone, the nearest first. One that would have to leap is one that has come into view.
fn paired(before: &[Complex], after: &[Complex]) -> Vec<(Complex, Complex)> {
    let mut pairs: Vec<(usize, usize)> =
        (0..before.len()).flat_map(|from| (0..after.len()).map(move |to| (from, to))).collect();
    let distance = |&(from, to): &(usize, usize)| (before[from] - after[to]).norm();
    pairs.retain(|own| distance(own) < 0.5 * before[own.0].norm().max(after[own.1].norm()));
    pairs.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let mut taken = [vec![false; before.len()], vec![false; after.len()]];
    pairs.retain(|&(from, to)| {
        let is_free = !taken[0][from] && !taken[1][to];
        (taken[0][from], taken[1][to]) = (taken[0][from] || is_free, taken[1][to] || is_free);
        is_free
    });
    pairs.into_iter().map(|(from, to)| (before[from], after[to])).collect()
}

fn step(own: &LoopCurves) -> Still<'static> {
    let end = own.step.last().map_or(1.0, |own| own.0);
    let peak = own
        .step
        .iter()
        .copied()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|peak| own.is_stable && peak.1 > 1.001 && peak.0 < end);
    Still {
        title: "Step",
        remark: peak
            .map(|(time, value)| format!("peak {} at {}", brief(value), Kind::Time.show(time)))
            .unwrap_or_default(),
        up: (Unit::plain("Share of the step"), None),
        across: ("Time", Kind::Time.into(), [0.0, end]),
        groups: vec![
            (
                if own.is_of_joint { "position, when its command steps" } else { "L/(1 + L)" },
                Stroke::for_curve(0),
                vec![own.step.clone()],
            ),
            ("", GUIDE, vec![vec![(0.0, 1.0), (end, 1.0)]]),
        ],
        marked: peak,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_leaves_and_returns_is_cut_at_the_edge() {
        let pieces = clipped(&[(0.0, 0.0), (0.5, 0.0), (0.5, 2.0), (-0.5, 2.0), (-0.5, 0.0)], [[-1.0, 1.0]; 2]);
        assert_eq!(pieces, [vec![(0.0, 0.0), (0.5, 0.0), (0.5, 1.0)], vec![(-0.5, 1.0), (-0.5, 0.0)]]);
    }
}
