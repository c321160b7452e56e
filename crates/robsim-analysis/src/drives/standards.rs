//! The torque that NASA-STD-5017 and ECSS-E-ST-33-01 ask a motor to have, for what it must give.

use robsim_scenario::manifest::{EcssFactors, Sizing};

/// Under each standard that is asked for. `shares` are the static, inertial, rotor's, friction's and gear's, each in
/// the direction of the motor's torque. No credit is taken for one that helps.
pub(super) fn required(sizing: &Sizing, shares: [f64; 5]) -> [Option<f64>; 2] {
    let [held, inertial, rotor, friction, gear_loss] = shares;
    let [fixed, accelerating, variable] = [held, inertial + rotor, friction + gear_loss].map(|own| own.max(0.0));
    let nasa = |[on_variable, on_fixed, on_accelerating]: [f64; 3]| {
        on_variable * variable + on_fixed * fixed + on_accelerating * accelerating
    };
    let ecss = |EcssFactors { resistance, load, friction, acceleration }| {
        resistance * (load * fixed + friction * variable) + acceleration * accelerating
    };
    [sizing.nasa.map(nasa), sizing.ecss.map(ecss)]
}
