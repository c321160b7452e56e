//! The range of an axis, and its ticks.

use robsim_base::display::brief;
use robsim_base::units::Kind;

use super::Bound;
use crate::sampling::NOISE;

/// What an axis is labelled in.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub symbol: &'static str,
    /// How many of it make one of the values.
    pub scale: f64,
    /// Whether the values are powers of ten.
    pub is_logarithmic: bool,
}

impl Unit {
    pub const DECADES_OF_HERTZ: Self = Self { symbol: "Hz", scale: 1.0, is_logarithmic: true };

    pub const fn plain(symbol: &'static str) -> Self {
        Self { symbol, scale: 1.0, is_logarithmic: false }
    }
}

impl From<Kind> for Unit {
    fn from(kind: Kind) -> Self {
        Self { scale: kind.customary().1, ..Self::plain(kind.customary().0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
}

impl Axis {
    /// A single moment gets a second after it.
    pub fn for_time([from, until]: [f64; 2]) -> Self {
        Self { low: from, high: if until > from { until } else { from + 1.0 } }
    }

    /// Holds all `values`, and those `bounds` that are near enough not to flatten them. All are SI.
    pub fn for_values(values: impl Iterator<Item = f64> + Clone, bounds: &[Bound]) -> Self {
        const PADDING: f64 = 0.08;
        let [low, high] = [f64::min, f64::max].map(|pick| values.clone().reduce(pick).unwrap_or(0.0));
        let size = low.abs().max(high.abs());
        let is_flat = high - low <= NOISE + 1e-7 * size;
        let room = if size <= NOISE { 1.0 } else { 0.1 * size };
        let own = if is_flat { Self { low: low - room, high: high + room } } else { Self { low, high } };
        let mut bounds = bounds.to_vec();
        bounds.sort_by(|a, b| own.including(a.value).span().total_cmp(&own.including(b.value).span()));
        let whole = bounds.into_iter().fold(own, |axis, bound| {
            let wider = axis.including(bound.value);
            if is_flat || bound.least_curve_share * wider.span() <= own.span() { wider } else { axis }
        });
        Self { low: whole.low - PADDING * whole.span(), high: whole.high + PADDING * whole.span() }
    }

    fn including(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }

    fn span(self) -> f64 {
        self.high - self.low
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Where `value` lies, from 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        ((value - self.low) / self.span()).clamp(0.0, 1.0)
    }

    /// Values that are round in `unit`, with their labels. There are `most` gaps or fewer.
    pub fn ticks(self, Unit { scale, is_logarithmic, .. }: Unit, most: usize) -> Vec<(f64, String)> {
        if is_logarithmic {
            let powers = (self.low.ceil() as i32..=self.high.floor() as i32)
                .step_by((self.span() as usize).div_ceil(most).max(1));
            return powers.map(|own| (f64::from(own), brief(10f64.powi(own)).replace('-', "−"))).collect();
        }
        let (low, high) = (self.low * scale, self.high * scale);
        let least_step = (high - low) / most as f64;
        let power = least_step.log10().floor() as i32;
        let (digit, power) = [(1.0, power), (2.0, power), (5.0, power)]
            .into_iter()
            .find(|&(digit, power)| digit * 10f64.powi(power) >= least_step)
            .unwrap_or((1.0, power.saturating_add(1)));
        let step = digit * 10f64.powi(power);
        let size = low.abs().max(high.abs());
        let label = |value: f64| match value {
            0.0 => "0".into(),
            _ if (1e-3..1e6).contains(&size) => format!("{value:.*}", power.clamp(-15, 0).unsigned_abs() as usize),
            _ => format!("{value:.*e}", (value.abs().log10() + 1e-9 - f64::from(power)).clamp(0.0, 15.0) as usize),
        };
        let first = (low / step - 1e-9).ceil();
        let values = (0..=most).map(|index| (first + index as f64) * step).filter(|&value| value <= high + 1e-9 * step);
        values.map(|value| (value / scale, label(value).replace('-', "−"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(values: [f64; 2], bounds: &[f64]) -> Axis {
        Axis::for_values(values.into_iter(), &bounds.iter().copied().map(Bound::limit).collect::<Vec<_>>())
    }

    #[test]
    fn rounding_noise_is_a_flat_line() {
        for [low, high] in [[-1e-15, 3e-15], [50.0, 50.0 + 1e-13]] {
            let axis = axis([low, high], &[]);
            assert!(axis.share(high) - axis.share(low) < 1e-6, "{axis:?}");
        }
    }

    #[test]
    fn a_near_limit_is_shown_and_a_far_one_is_not() {
        let axis = axis([40.0, 55.0], &[-60.0, 60.0]);
        assert!(axis.contains(60.0) && !axis.contains(-60.0));
    }

    #[test]
    fn two_limits_do_not_flatten_what_each_alone_would_not() {
        let axis = axis([-20.0, 30.0], &[-100.0, 100.0]);
        assert!(axis.contains(100.0) && !axis.contains(-100.0));
    }

    #[test]
    fn ticks_are_round_in_the_unit_shown() {
        let labels = |low, high, scale| {
            Axis { low, high }
                .ticks(Unit { scale, ..Unit::plain("") }, 5)
                .into_iter()
                .map(|(_, label)| label)
                .collect::<Vec<_>>()
        };
        assert_eq!(labels(-1.0, 2.0, 1f64.to_degrees()), ["−50", "0", "50", "100"]);
        assert_eq!(labels(0.0, 0.7, 1.0), ["0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(0.0, 1.6e-6, 1.0), ["0", "5e−7", "1.0e−6", "1.5e−6"]);
    }
}
