//! The amplifier and the motor's winding: L di/dt = V − R i − k ω, within limits on V and i.
//!
//! Both are advanced by their exponentials, so neither a small inductance nor a wide bandwidth needs a short step.

use robsim_base::{Real, limits};
use robsim_model::{Drive, Motor};

/// A voltage or a current through a part of a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level<T> {
    pub mean: T,
    pub end: T,
}

impl<T: Real> Level<T> {
    #[inline(always)]
    pub fn steady(value: T) -> Self {
        Self { mean: value, end: value }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Flow<T> {
    pub current: Level<T>,
    /// By how much the mean falls for each rad/s of the motor. It is zero where the amplifier sets the current.
    pub droop: T,
}

#[derive(Clone, Debug)]
pub struct Winding<T = f64> {
    /// One where there is no motor to speak of, so that the current is the effort itself.
    pub constant: T,
    cold_resistance: T,
    resistance_slope: T,
    pub inductance: T,
    pub(super) is_inductive: bool,
    /// The share of a change in current that its mean makes.
    mean_share: T,
    pub(super) sets_current: bool,
    /// Whether the current is just what is set, with neither an inductance nor a want of voltage in its way.
    pub(super) is_direct: bool,
    pub(super) gain: T,
    /// What is left of a gap between the amplifier's output and its demand.
    pub(super) lag: Option<Level<T>>,
    voltage_limit: T,
    current_limit: T,
    h: T,
}

robsim_base::blend!(Level { mean, end });
robsim_base::blend!(Winding {
    constant, cold_resistance, resistance_slope, inductance, mean_share, gain, lag, voltage_limit, current_limit, h
} equal { is_inductive, sets_current, is_direct });

impl<T: Real> Winding<T> {
    /// For parts of a step that are `h` long.
    pub fn new(drive: &Drive, h: f64) -> Self {
        let Drive { motor, amplifier, .. } = drive;
        let (resistance, inductance) = (motor.resistance.unwrap_or(0.0), motor.inductance.unwrap_or(0.0));
        let mean_share = match resistance * h / inductance {
            _ if inductance == 0.0 => 1.0,
            x if x < 1e-4 => 0.5 + x / 12.0,
            x => -1.0 / libm::expm1(-x) - 1.0 / x,
        };
        let left = |x: f64| Level { mean: T::of(-libm::expm1(-x) / x), end: T::of(libm::exp(-x)) };
        let limit = |limit: Option<f64>| T::of(limit.unwrap_or(limits::MAGNITUDE));
        let sets_current = amplifier.sets_current || motor.constant().is_none();
        Self {
            constant: T::of(motor.constant().unwrap_or(1.0)),
            cold_resistance: T::of(resistance),
            resistance_slope: T::of(motor.resistance_slope()),
            inductance: T::of(inductance),
            is_inductive: inductance > 0.0,
            mean_share: T::of(mean_share),
            sets_current,
            is_direct: sets_current && inductance == 0.0 && amplifier.voltage_limit.is_none(),
            gain: T::of(amplifier.gain.unwrap_or(1.0)),
            lag: amplifier.bandwidth.map(|bandwidth| left(bandwidth * h)),
            voltage_limit: limit(amplifier.voltage_limit),
            current_limit: limit(amplifier.current_limit),
            h: T::of(h),
        }
    }

    /// The line of a metal's resistance would pass zero near −230 °C.
    #[inline(always)]
    pub fn resistance(&self, temperature: T) -> T {
        self.cold_resistance
            * (T::one() + self.resistance_slope * (temperature - T::of(Motor::COLD))).larger(T::of(0.01))
    }

    /// What the amplifier heads for under `input`.
    #[inline(always)]
    pub(super) fn demand(&self, input: T) -> T {
        (self.gain * input).within(if self.sets_current { self.current_limit } else { self.voltage_limit })
    }

    /// The amplifier's output on its way from `output` to `demand`.
    #[inline(always)]
    pub(super) fn amplified(&self, output: T, demand: T) -> Level<T> {
        match self.lag {
            Some(left) => {
                Level { mean: demand + (output - demand) * left.mean, end: demand + (output - demand) * left.end }
            }
            None => Level::steady(demand),
        }
    }

    /// The current from `start` on, while the amplifier gives `feed` and the motor turns at `speed`.
    #[inline(always)]
    pub(super) fn flow(&self, start: T, feed: Level<T>, resistance: T, speed: T) -> Flow<T> {
        let zero = T::zero();
        if self.is_direct {
            let (mean, end) = (feed.mean.within(self.current_limit), feed.end.within(self.current_limit));
            return Flow { current: Level { mean, end }, droop: zero };
        }
        let admittance = T::one() / (self.inductance / self.h + resistance * self.mean_share).larger(T::of(1e-30));
        let opposed = self.constant * speed + resistance * start;
        let under = |voltage: T| {
            let change = (voltage - opposed) * admittance;
            Level { mean: start + self.mean_share * change, end: start + change }
        };
        let wanted = if self.sets_current { feed } else { under(feed.mean) };
        let (least, most) = (under(-self.voltage_limit), under(self.voltage_limit));
        let allowed = wanted.end.within(self.current_limit);
        let is_set = T::everywhere(self.sets_current) | self.current_limit.below(wanted.end.abs());
        let is_out_of_voltage = most.end.below(allowed) | allowed.below(least.end);
        Flow {
            current: Level {
                mean: wanted.mean.within(self.current_limit).smaller(most.mean).larger(least.mean),
                end: allowed.smaller(most.end).larger(least.end),
            },
            droop: T::select(is_set & !is_out_of_voltage, zero, self.constant * self.mean_share * admittance),
        }
    }

    /// The mean voltage that takes the current from `start` through `flow`.
    #[inline(always)]
    pub(super) fn voltage(&self, start: T, flow: Flow<T>, resistance: T, speed: T) -> T {
        let Level { mean, end } = flow.current;
        (resistance * mean + self.constant * speed + self.inductance * (end - start) / self.h)
            .within(self.voltage_limit)
    }

    /// The heat that `flow` makes. Under a set voltage the current is an exponential, and its spread adds to that.
    #[inline(always)]
    pub(super) fn heat(&self, start: T, flow: Flow<T>, resistance: T) -> T {
        let (mean, change) = (flow.current.mean, flow.current.end - start);
        let spread = (self.mean_share - T::of(0.5)) * self.inductance * change * change;
        resistance * mean * mean * self.h + T::select(T::zero().below(flow.droop), spread, T::zero())
    }

    #[inline(always)]
    pub(super) fn stored_energy(&self, current: T) -> T {
        T::of(0.5) * self.inductance * current * current
    }
}

/// The slope of a current, from its last two steps. The lesser counts, so that a jump in the current has none.
#[inline(always)]
pub fn steady_slope<T: Real>(last: T, now: T) -> T {
    last.smaller(now).larger(T::zero()) + last.larger(now).smaller(T::zero())
}
