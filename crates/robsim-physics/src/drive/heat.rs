//! A motor's heat: the winding warms the housing, and the housing the surroundings.

use robsim_base::Real;
use robsim_model::Motor;

#[derive(Clone, Copy, Debug)]
pub struct Thermal<T = f64> {
    winding_resistance: T,
    /// The housing's thermal resistance over the winding's.
    ratio: T,
    time_constants: [T; 2],
    ambient: T,
}

robsim_base::blend!(Thermal { winding_resistance, ratio, time_constants, ambient });

impl<T: Real> Thermal<T> {
    /// `None` if a resistance is not stated. A housing with no time constant is taken to be as quick as the winding.
    pub fn new(motor: &Motor, winding_time_constant: f64, ambient: f64) -> Option<Self> {
        let (winding, housing) = (motor.winding_thermal_resistance?, motor.housing_thermal_resistance?);
        let time_constants = [winding_time_constant, motor.housing_time_constant.unwrap_or(winding_time_constant)];
        let ratio = T::of(housing / winding);
        Some(Self {
            winding_resistance: T::of(winding),
            ratio,
            time_constants: time_constants.map(T::of),
            ambient: T::of(ambient),
        })
    }

    /// The temperatures of the winding and the housing after `h` seconds with `power` in the winding.
    #[inline(always)]
    pub fn after(&self, [winding, housing]: [T; 2], power: T, h: f64) -> [T; 2] {
        let (a, b) = (T::of(h) / self.time_constants[0], T::of(h) / self.time_constants[1]);
        let winding = winding + a * (self.winding_resistance * power + housing - winding) / (T::one() + a);
        let gained = self.ratio * (winding - housing) - (housing - self.ambient);
        [winding, housing + b * gained / (T::one() + b * (self.ratio + T::one()))]
    }
}
