//! The gains of one loop, from the frequency response of what it drives.

use std::f64::consts::{FRAC_PI_4, TAU};

use robsim_control::{Complex, Response};
use robsim_model::Pid;
use robsim_scenario::Tunable;

#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    /// In rad/s.
    pub bandwidth: f64,
    /// In dB, degrees and seconds.
    pub margins: [f64; 3],
}

impl Goal {
    pub fn raised(self, bandwidth: f64, factor: f64) -> Self {
        Self { bandwidth: self.bandwidth * bandwidth, margins: self.margins.map(|own| own * factor) }
    }
}

/// At one frequency: how the position and the speed that a controller reads answer to its output.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub omega: f64,
    /// 1/z.
    pub back: Complex,
    pub position: Complex,
    pub speed: Complex,
    /// The part of the loop's gain that goes through a law of the whole arm.
    pub rest: Complex,
}

impl Sample {
    /// The part that goes through `pid`.
    pub fn gain(&self, pid: &Pid, period: f64) -> Complex {
        let share = pid.filter.map_or(1.0, |bandwidth| -(-bandwidth * period).exp_m1());
        (pid.kp + pid.ki * period * self.back / (1.0 - self.back)) * self.position
            + pid.kd * share / (1.0 - (1.0 - share) * self.back) * self.speed
    }
}

/// For the goal's bandwidth or, if no gains have its margins there, for one a little above, or the highest below.
pub(super) fn shape(own: &Tunable, plants: &[&[Sample]], goal: Goal) -> Option<Pid> {
    const LOWER: f64 = 0.8;
    let at = |bandwidth: f64| best(own, plants, Goal { bandwidth, ..goal });
    let mut nearest: Option<(f64, Pid)> = None;
    for bandwidth in [0, -1, -2, -4].into_iter().chain(1..20).map(|n| goal.bandwidth * LOWER.powi(n)) {
        match at(bandwidth) {
            Some((score, pid)) if score >= 1.0 => {
                let between = [0.25, 0.5, 0.75].map(|share| bandwidth / LOWER.powf(1.0 - share)).into_iter();
                let higher = between.filter(|&own| own < goal.bandwidth).filter_map(at).find(|own| own.0 >= 1.0);
                return Some(higher.map_or(pid, |own| own.1));
            }
            found => nearest = nearest.into_iter().chain(found).max_by(|a, b| a.0.total_cmp(&b.0)),
        }
    }
    nearest.map(|own| own.1)
}

/// The first gains that meet the goal, in the order of the most integral action, the least noise and the most
/// stiffness. If none do, those that come nearest. They come with their score.
fn best(own: &Tunable, plants: &[&[Sample]], goal: Goal) -> Option<(f64, Pid)> {
    /// Over the bandwidth: the corners of the integral and of the derivative's filter.
    const INTEGRALS: [f64; 4] = [0.1, 0.04, 0.01, 0.0];
    const FILTERS: [Option<f64>; 4] = [Some(5.0), Some(10.0), Some(25.0), None];
    let (omega, mut nearest) = (goal.bandwidth, None::<(f64, Pid)>);
    let leads = || [0.0].into_iter().chain((0..30).map(|n| 0.1 * 1.2f64.powi(n)));
    for (integral, filter) in INTEGRALS.into_iter().flat_map(|own| FILTERS.map(|filter| (own, filter))) {
        for lead in leads() {
            let filter = filter.filter(|_| lead > 0.0).map(|own| rounded(own * omega));
            // With much lead, the slow pole lies at the derivative's corner, and the integral's must stay below that.
            let form =
                Pid { kp: 1.0, ki: integral * omega / (0.5 * lead).max(1.0), kd: lead / omega, filter, ..own.pid };
            let factor = plants.iter().map(|plant| factor(&form, own.period, plant, omega)).fold(0.0, f64::max);
            let [kp, ki, kd] = [form.kp, form.ki, form.kd].map(|own| rounded(own * factor));
            let (pid, to_beat) = (Pid { kp, ki, kd, ..form }, nearest.map_or(0.0, |own| own.0));
            let mut scores = plants.iter().map(|plant| score(&pid, own.period, plant, goal));
            let least = scores.try_fold(f64::INFINITY, |least, own| (own > to_beat).then_some(least.min(own)));
            nearest = least.filter(|_| kp > 0.0 && kp.is_finite()).map(|least| (least, pid)).or(nearest);
            if nearest.is_some_and(|own| own.0 >= 1.0) {
                return nearest;
            }
        }
    }
    nearest
}

/// To three digits, upwards.
fn rounded(value: f64) -> f64 {
    format!("{:.2e}", value * 1.005).parse().unwrap_or(value)
}

/// What `form` must be multiplied by for the closed loop to be no more than 3 dB down at any frequency up to `omega`.
fn factor(form: &Pid, period: f64, plant: &[Sample], omega: f64) -> f64 {
    let level = 10f64.powf(-0.3);
    let needed = |own: &Sample| {
        // |k g + rest|² = level |1 + k g + rest|², which is a quadratic in k.
        let (gain, whole) = (own.gain(form, period), own.rest + 1.0);
        let a = (1.0 - level) * gain.norm_sqr();
        let b = (gain * (own.rest - whole * level).conj()).re;
        (-b + (b * b - a * (own.rest.norm_sqr() - level * whole.norm_sqr())).max(0.0).sqrt()) / a
    };
    let end = plant.partition_point(|own| own.omega < omega).clamp(1, plant.len().max(2) - 1);
    let Some([below, above]) = plant.get(end - 1..=end).map(|own| [&own[0], &own[1]]) else { return f64::NAN };
    let share = (omega / below.omega).ln() / (above.omega / below.omega).ln();
    let at_end = needed(below).powf(1.0 - share) * needed(above).powf(share);
    // A plant with a steady gain of its own falls from less than one, which the score sees.
    plant[..end].iter().filter(|own| own.omega > 0.1 * omega).map(needed).fold(at_end, f64::max)
}

/// The least share of any part of the goal that `pid` attains. It is zero if the loop looks unstable.
fn score(pid: &Pid, period: f64, plant: &[Sample], goal: Goal) -> f64 {
    let response = Response(plant.iter().map(|own| (own.omega, own.gain(pid, period) + own.rest)).collect());
    // Coming down from Nyquist's frequency, a stable servo's 1 + L turns by its integrators alone, which is backwards.
    let turn: f64 = response.0.windows(2).map(|ends| ((ends[0].1 + 1.0) / (ends[1].1 + 1.0)).arg()).sum();
    if turn > FRAC_PI_4 || response.0.last().is_none_or(|own| own.1.re <= -1.0) {
        return 0.0;
    }
    let own = response.rough_margins();
    let found = [own.gain_margin_db, own.phase_margin_deg, own.delay_margin, own.bandwidth.map(|own| own * TAU)];
    let shares = found.into_iter().zip(goal.margins.into_iter().chain([goal.bandwidth]));
    shares.filter_map(|(own, wanted)| Some(own?.abs() / wanted)).fold(f64::INFINITY, f64::min)
}
