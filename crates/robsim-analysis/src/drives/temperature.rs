//! The hottest that a winding gets, once its task has been repeated for long enough.

use robsim_model::Motor;
use robsim_physics::Thermal;

use super::Terms;
use super::verdict::{Known, known};

/// The square of the current through the task, in stretches that are short beside the winding's time constant.
pub(super) struct Heating {
    stretches: Vec<f64>,
    length: f64,
    /// The time so far, if that of the whole is not known. The stretches are then very short, and grow in number.
    open: Option<f64>,
}

impl Heating {
    pub fn new(motor: &Motor, duration: Option<f64>) -> Self {
        let Some(duration) = duration else { return Self { stretches: Vec::new(), length: 1e-4, open: Some(0.0) } };
        let count = motor
            .winding_time_constant
            .filter(|_| duration > 0.0)
            .map_or(1.0, |time| (100.0 * duration / time).clamp(50.0, 5000.0));
        Self {
            stretches: vec![0.0; count as usize],
            length: if duration > 0.0 { duration / count.floor() } else { 1.0 },
            open: None,
        }
    }

    /// `weight` is the time up to `time` that `current` stands for.
    pub fn observe(&mut self, time: f64, weight: f64, current: f64) {
        if self.open.is_some() {
            self.grow(time);
        }
        // A long step is spread over the stretches that it covers.
        let (last, from) = (self.stretches.len() - 1, time - weight);
        for stretch in ((from / self.length) as usize).min(last)..=((time / self.length) as usize).min(last) {
            let start = if stretch == 0 { from } else { from.max(stretch as f64 * self.length) };
            let end = if stretch == last { time } else { time.min((stretch + 1) as f64 * self.length) };
            self.stretches[stretch] += current * current * (end - start) / self.length;
        }
    }

    fn grow(&mut self, time: f64) {
        const MOST: f64 = 20_000.0;
        while time > MOST * self.length {
            self.stretches = self.stretches.chunks(2).map(|pair| 0.5 * pair.iter().sum::<f64>()).collect();
            self.length *= 2.0;
        }
        self.stretches.resize(self.stretches.len().max((time / self.length) as usize + 1), 0.0);
        self.open = Some(time);
    }

    /// The temperature, which is endless if it runs away, and its time in the task if that can be told.
    pub fn hottest(&self, motor: &Motor, terms: Terms) -> (Known, Option<f64>) {
        if let Some(duration) = self.open {
            let mut whole = Self::new(motor, Some(duration));
            for (count, square) in (1..).map(f64::from).zip(&self.stretches) {
                whole.observe(count * self.length, self.length, square.max(0.0).sqrt());
            }
            return whole.hottest(motor, terms);
        }
        let thermal = (|| {
            known(motor.constant(), "motor.torque_constant")?;
            known(motor.resistance, "motor.resistance")?;
            known(motor.winding_thermal_resistance, "motor.winding_thermal_resistance")?;
            Thermal::new(motor, motor.winding_time_constant.unwrap_or(self.length), terms.ambient)
                .ok_or("motor.housing_thermal_resistance")
        })();
        let thermal = match thermal {
            Ok(thermal) => thermal,
            Err(key) => return (Err(key), None),
        };
        let next = |now: [f64; 2], square: f64| {
            thermal.after(now, square * motor.resistance_at(now[0]).unwrap_or(0.0), self.length)
        };
        let (cold, is_timed) = ([terms.ambient; 2], self.stretches.len() > 1);
        let after_task = |start: [f64; 2]| self.stretches.iter().copied().fold(start, next);
        let Some(mut now) =
            (if terms.sizing.repeat || !is_timed { repeating_start(after_task, cold) } else { Some(cold) })
        else {
            return (Ok(f64::INFINITY), None);
        };
        let mut hottest = (now[0], 0.0);
        for (index, &square) in self.stretches.iter().enumerate() {
            now = next(now, square);
            hottest = if now[0] > hottest.0 { (now[0], (index + 1) as f64 * self.length) } else { hottest };
        }
        (Ok(hottest.0), is_timed.then_some((hottest.1 * 1e3).round() / 1e3))
    }
}

/// The temperatures to which the task returns. Resistance is linear in them, and so is where the task leaves them.
/// There are none if each round adds more heat than the last.
fn repeating_start(after_task: impl Fn([f64; 2]) -> [f64; 2], cold: [f64; 2]) -> Option<[f64; 2]> {
    const PROBE: f64 = 1000.0;
    let end = after_task(cold);
    let [[a, c], [b, d]] = [[PROBE, 0.0], [0.0, PROBE]].map(|rise| {
        let warmer = after_task([cold[0] + rise[0], cold[1] + rise[1]]);
        [0, 1].map(|node| (rise[node] - (warmer[node] - end[node])) / PROBE)
    });
    let (determinant, gain) = (a * d - b * c, [end[0] - cold[0], end[1] - cold[1]]);
    (determinant > 0.0 && a > 0.0).then(|| {
        [cold[0] + (d * gain[0] - b * gain[1]) / determinant, cold[1] + (a * gain[1] - c * gain[0]) / determinant]
    })
}
