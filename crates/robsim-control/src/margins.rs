//! A loop's gain over frequency, and the margins at each of its crossovers.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use crate::{Complex, Lifted};

/// A frequency in rad/s, and the loop's gain there.
pub type Point = (f64, Complex);

/// Beyond 80 dB either way, a gain margin means nothing and its phase may be rounding.
const FARTHEST_GAIN: f64 = 1e4;

/// From low frequencies up to Nyquist's, closely enough that no crossover lies unseen between two points.
#[derive(Clone, Debug)]
pub struct Response(pub Vec<Point>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crossover {
    /// In hertz.
    pub frequency: f64,
    /// Where the phase is −180°: the change of gain that puts a pole on the edge there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gain_margin_db: Option<f64>,
    /// Where the gain is one: the lag, and the delay, that do so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase_margin_deg: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay_margin: Option<f64>,
}

/// `None` is unbounded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Margins {
    /// Those nearest to zero, with their signs.
    pub gain_margin_db: Option<f64>,
    pub phase_margin_deg: Option<f64>,
    pub delay_margin: Option<f64>,
    /// In hertz: where L/(1 + L) first falls 3 dB below its value at rest.
    pub bandwidth: Option<f64>,
    /// Of 1/(1 + L).
    pub peak_sensitivity_db: f64,
    pub crossovers: Vec<Crossover>,
}

/// The response of each of the first `loops` loops.
pub fn sweep(system: &Lifted, loops: usize) -> Vec<Response> {
    let top = (0..loops).map(|own| system.nyquist(own)).fold(0.0, f64::max);
    let mut all = vec![Vec::new(); loops];
    for omega in first_frequencies(system, top) {
        let at = system.at(omega);
        for (own, points) in all.iter_mut().enumerate().filter(|(own, _)| omega < system.nyquist(*own)) {
            points.push((omega, system.loop_gain(&at, own)));
        }
    }
    let finish = |(own, mut points): (usize, Vec<Point>)| {
        let gain = |omega: f64| (omega, system.loop_gain(&system.at(omega), own));
        points.push(gain(system.nyquist(own)));
        points.retain(|point| point.1.is_finite());
        let mut fine = points[..points.len().min(1)].to_vec();
        points.windows(2).for_each(|pair| refine(pair[0], pair[1], 0, &gain, &mut fine));
        Response(fine)
    };
    all.into_iter().enumerate().map(finish).collect()
}

/// Evenly in decades, and around each resonance of the closed loop. One of the open loop that matters lies near these.
fn first_frequencies(system: &Lifted, top: f64) -> Vec<f64> {
    const PER_DECADE: f64 = 8.0;
    let poles = || system.poles.iter().filter(|&&pole| !system.is_drift(pole));
    let lowest = poles().map(|pole| pole.norm() / 100.0).fold(top / 1e3, f64::min).max(top / 1e7);
    let mut all: Vec<f64> =
        (0..).map(|n| lowest * 10f64.powf(f64::from(n) / PER_DECADE)).take_while(|&own| own < top).collect();
    for pole in poles().filter(|pole| pole.re.abs() < 0.2 * pole.im) {
        // A pole of a period of several ticks could belong to any of its aliases.
        let aliases = (0..32)
            .flat_map(|n| [f64::from(n) * system.alias() + pole.im, f64::from(n + 1) * system.alias() - pole.im]);
        let width = pole.re.abs().max(1e-7 * pole.im);
        all.extend(
            aliases
                .flat_map(|own| [-2.0, -0.3, 1.0].map(|side| own + side * width))
                .filter(|own| (lowest..top).contains(own)),
        );
    }
    all.sort_by(f64::total_cmp);
    all
}

/// Adds to `points` what follows `from`, up to `to`.
fn refine(from: Point, to: Point, depth: usize, gain: &impl Fn(f64) -> Point, points: &mut Vec<Point>) {
    const DEEPEST: usize = 10;
    let (change, sizes) = ((to.1 / from.1).ln(), [from.1.norm(), to.1.norm()]);
    let matters = sizes.iter().any(|size| (1.0 / FARTHEST_GAIN..FARTHEST_GAIN).contains(size));
    let is_near_one = sizes.iter().any(|size| (0.25..4.0).contains(size));
    if depth < DEEPEST && matters && (change.im.abs() > 0.4 || change.re.abs() > if is_near_one { 0.45 } else { 1.0 }) {
        let middle = gain((from.0 * to.0).sqrt());
        if middle.1.is_finite() {
            refine(from, middle, depth + 1, gain, points);
            return refine(middle, to, depth + 1, gain, points);
        }
    }
    points.push(to);
}

/// Where `measure` passes zero between two points, by false position with the Illinois rule.
fn root(ends: &[Point], measure: &impl Fn(Complex) -> f64, gain: &impl Fn(f64, &[Point]) -> Complex) -> Option<Point> {
    let [mut far, mut near] = [ends[0], ends[1]].map(|(omega, own)| (omega.ln(), measure(own)));
    if !(far.1 * near.1 < 0.0 || (near.1 == 0.0 && far.1 != 0.0)) {
        return None;
    }
    let mut found = ends[1];
    for _ in 0..30 {
        if near.1.abs() < 1e-8 {
            break;
        }
        let place = near.0 - near.1 * (near.0 - far.0) / (near.1 - far.1);
        found = (place.exp(), gain(place.exp(), ends));
        let next = (place, measure(found.1));
        (far, near) = (if next.1 * near.1 < 0.0 { near } else { (far.0, 0.5 * far.1) }, next);
    }
    // The jump at a resonance with no damping is no crossing.
    (near.1.abs() < 1e-3).then_some(found)
}

impl Response {
    /// Each crossover is found on the system itself, of which this is loop `own`.
    pub fn margins(&self, system: &Lifted, own: usize) -> Margins {
        self.margins_by(&|omega, _| system.loop_gain(&system.at(omega), own))
    }

    /// From these points alone.
    pub fn rough_margins(&self) -> Margins {
        self.margins_by(&|omega, ends| {
            ends[0].1 * (ends[1].1 / ends[0].1).powf((omega / ends[0].0).ln() / (ends[1].0 / ends[0].0).ln())
        })
    }

    fn margins_by(&self, gain: &impl Fn(f64, &[Point]) -> Complex) -> Margins {
        let ([first, second, ..], [.., last]) = (&self.0[..], &self.0[..]) else { return Margins::default() };
        let pairs = || self.0.windows(2);
        let unity =
            pairs().filter_map(|ends| root(ends, &|own| own.norm_sqr().ln(), gain)).map(|(omega, own)| Crossover {
                frequency: omega / TAU,
                gain_margin_db: None,
                phase_margin_deg: Some((-own).arg().to_degrees()),
                delay_margin: Some((own.arg() + PI) / omega),
            });
        let is_in_range = |own: &Point| own.1.re < 0.0 && (1.0 / FARTHEST_GAIN..FARTHEST_GAIN).contains(&own.1.norm());
        let is_real = |own: &Point, within: f64| own.1.im.abs() < within * own.1.re.abs();
        // At rest and at Nyquist's frequency the gain is real, and so only touches the axis.
        let at_rest = (is_real(first, 0.05) && (second.1 / first.1 - 1.0).norm() < 0.02).then_some((0.0, first.1));
        let ends = at_rest.into_iter().chain(is_real(last, 1e-6).then_some(*last));
        let between = pairs().filter(|ends| ends.iter().any(is_in_range) && !(ends[1] == *last && is_real(last, 1e-6)));
        let opposed =
            between.filter_map(|ends| root(ends, &|own| own.im / own.norm(), gain)).chain(ends).filter(is_in_range);
        let opposed = opposed.map(|(omega, own)| Crossover {
            frequency: omega / TAU,
            gain_margin_db: Some(-20.0 * own.norm().log10()),
            phase_margin_deg: None,
            delay_margin: None,
        });
        let mut crossovers: Vec<Crossover> = unity.chain(opposed).collect();
        crossovers.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
        let least = |of: fn(&Crossover) -> Option<f64>| {
            crossovers.iter().filter_map(of).min_by(|a, b| a.abs().total_cmp(&b.abs()))
        };
        let closed = |own: Complex| (own / (1.0 + own)).norm_sqr().ln();
        let fallen = |own: Complex| closed(own) - closed(first.1) + 0.3 * std::f64::consts::LN_10;
        let bandwidth =
            pairs().find_map(|ends| root(ends, &fallen, gain)).filter(|_| first.1.norm() > 1.0 / FARTHEST_GAIN);
        Margins {
            gain_margin_db: least(|own| own.gain_margin_db),
            phase_margin_deg: least(|own| own.phase_margin_deg),
            delay_margin: least(|own| own.delay_margin),
            bandwidth: bandwidth.map(|(omega, _)| omega / TAU),
            peak_sensitivity_db: -20.0 * pairs().map(nearest_to_minus_one).fold(f64::INFINITY, f64::min).log10(),
            crossovers,
        }
    }
}

fn nearest_to_minus_one(ends: &[Point]) -> f64 {
    let (from, along) = (ends[0].1 + 1.0, ends[1].1 - ends[0].1);
    let share = if along.norm_sqr() > 0.0 && along.norm_sqr() < 1.0 { (-from / along).re.clamp(0.0, 1.0) } else { 0.0 };
    (from + along * share).norm().max(1e-12)
}
