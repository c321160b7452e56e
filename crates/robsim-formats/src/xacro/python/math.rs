//! Python's `math`.

use std::f64::consts::{E, PI, TAU};

use super::evaluate::Arguments;
use super::operators::{binary, whole};
use super::value::Value;
use crate::xacro::budget;
use crate::xacro::fault::{Outcome, fail};

pub const FUNCTIONS: &[&str] = &[
    "sin",
    "cos",
    "tan",
    "sqrt",
    "radians",
    "degrees",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "comb",
    "copysign",
    "cosh",
    "dist",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "factorial",
    "floor",
    "fmod",
    "frexp",
    "fsum",
    "gamma",
    "gcd",
    "hypot",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "isqrt",
    "lcm",
    "ldexp",
    "lgamma",
    "log",
    "log10",
    "log1p",
    "log2",
    "modf",
    "nextafter",
    "perm",
    "pow",
    "prod",
    "remainder",
    "sinh",
    "tanh",
    "trunc",
    "ulp",
];

pub fn constant(name: &str) -> Option<f64> {
    let all = [("pi", PI), ("e", E), ("tau", TAU), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    all.into_iter().find(|(own, _)| *own == name).map(|(_, value)| value)
}

/// A float that has no fraction, as a whole number.
pub fn to_whole(number: f64) -> Outcome<Value> {
    whole((number.abs() < i128::MAX as f64).then_some(number as i128))
}

pub fn call(name: &str, mut arguments: Arguments) -> Outcome<Value> {
    let mut tolerance = |key, usual| arguments.take(key).map_or(Ok(usual), |value| value.float());
    let (relative, absolute) = (tolerance("rel_tol", 1e-9)?, tolerance("abs_tol", 0.0)?);
    let floats = |values: &[Value]| values.iter().map(Value::float).collect::<Outcome<Vec<f64>>>();
    let plain = arguments.only_plain(name)?;
    match (name, plain) {
        ("floor" | "ceil" | "trunc", [Value::Int(number)]) => Ok(Value::Int(*number)),
        ("floor", [x]) => to_whole(x.float()?.floor()),
        ("ceil", [x]) => to_whole(x.float()?.ceil()),
        ("trunc", [x]) => to_whole(x.float()?.trunc()),
        ("isnan", [x]) => Ok(Value::Bool(x.float()?.is_nan())),
        ("isinf", [x]) => Ok(Value::Bool(x.float()?.is_infinite())),
        ("isfinite", [x]) => Ok(Value::Bool(x.float()?.is_finite())),
        ("isclose", [a, b]) => {
            let (a, b) = (a.float()?, b.float()?);
            let is_near = (a - b).abs() <= (relative * a.abs().max(b.abs())).max(absolute);
            Ok(Value::Bool(a == b || (is_near && (a - b).is_finite())))
        }
        ("modf", [x]) => Value::tuple(vec![Value::Float(x.float()?.fract()), Value::Float(x.float()?.trunc())]),
        ("frexp", [x]) => {
            let (fraction, power) = libm::frexp(x.float()?);
            Value::tuple(vec![Value::Float(fraction), Value::Int(power.into())])
        }
        ("prod", [all]) => all.items()?.iter().try_fold(Value::Int(1), |product, item| binary("*", &product, item)),
        ("fsum", [all]) => Ok(Value::Float(compensated_sum(&floats(&all.items()?)?))),
        ("dist", [a, b]) if a.items()?.len() == b.items()?.len() => {
            let (a, b) = (floats(&a.items()?)?, floats(&b.items()?)?);
            Ok(Value::Float(a.iter().zip(b).map(|(a, b)| a - b).fold(0.0, f64::hypot)))
        }
        ("gcd" | "lcm" | "isqrt" | "factorial" | "perm" | "comb", _) => {
            let numbers = plain.iter().map(Value::int).collect::<Outcome<Vec<_>>>()?;
            budget::work(16 * numbers.len())?;
            on_ints(name, &numbers).map_or_else(|| fail(format!("`{name}` has no value for these numbers")), whole)
        }
        _ => {
            let numbers = floats(plain)?;
            let Some(result) = on_floats(name, &numbers) else { return arguments.misfit(name) };
            if !result.is_finite() && numbers.iter().all(|number| number.is_finite()) {
                return fail(format!("`{name}` has no value at {}", plain[0].repr()?));
            }
            Ok(Value::Float(result))
        }
    }
}

fn compensated_sum(numbers: &[f64]) -> f64 {
    let (sum, lost) = numbers.iter().fold((0.0, 0.0), |(sum, lost): (f64, f64), &next| {
        let (large, small) = if sum.abs() >= next.abs() { (sum, next) } else { (next, sum) };
        (large + small, lost + (large - (large + small) + small))
    });
    if sum.is_finite() { sum + lost } else { sum }
}

/// The inner `None` is an overflow.
fn on_ints(name: &str, numbers: &[i128]) -> Option<Option<i128>> {
    fn gcd(a: i128, b: i128) -> i128 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let mut sizes = numbers.iter().map(|number| number.checked_abs());
    Some(match (name, numbers) {
        ("gcd", _) => sizes.try_fold(0, |a, b| Some(gcd(a, b?))),
        ("lcm", _) => sizes.try_fold(1, |a, b| (a / gcd(a, b?).max(1)).checked_mul(b?)),
        _ if numbers.iter().any(|number| *number < 0) => return None,
        ("isqrt", &[n]) => Some(n.isqrt()),
        ("factorial" | "perm", &[n]) => (1..=n).try_fold(1, i128::checked_mul),
        ("perm" | "comb", &[n, k]) if k > n => Some(0),
        ("perm", &[n, k]) => (0..k).map(|i| n - i).try_fold(1, i128::checked_mul),
        ("comb", &[n, k]) => (0..k.min(n - k)).try_fold(1, |ways, i| Some((n - i).checked_mul(ways)? / (i + 1))),
        _ => return None,
    })
}

fn on_floats(name: &str, numbers: &[f64]) -> Option<f64> {
    Some(match (name, numbers) {
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        ("asinh", [x]) => libm::asinh(*x),
        ("acosh", [x]) => libm::acosh(*x),
        ("atanh", [x]) => libm::atanh(*x),
        ("sqrt", [x]) => x.sqrt(),
        ("cbrt", [x]) => x.cbrt(),
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("expm1", [x]) => x.exp_m1(),
        ("log", [x]) => x.ln(),
        ("log", [x, base]) => x.ln() / base.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("log1p", [x]) => x.ln_1p(),
        ("pow", [x, power]) => x.powf(*power),
        ("fabs", [x]) => x.abs(),
        ("radians", [x]) => x * (PI / 180.0),
        ("degrees", [x]) => x * (180.0 / PI),
        ("copysign", [x, sign]) => x.copysign(*sign),
        ("fmod", [x, y]) => x % y,
        ("remainder", [x, y]) => libm::remainder(*x, *y),
        ("hypot", all) => all.iter().copied().fold(0.0, f64::hypot),
        ("erf", [x]) => libm::erf(*x),
        ("erfc", [x]) => libm::erfc(*x),
        ("gamma", [x]) => libm::tgamma(*x),
        ("lgamma", [x]) => libm::lgamma(*x),
        ("ldexp", [x, power]) => libm::ldexp(*x, *power as i32),
        ("nextafter", [x, towards]) => libm::nextafter(*x, *towards),
        ("ulp", [x]) => x.abs().next_up() - x.abs(),
        _ => return None,
    })
}
