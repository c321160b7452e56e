//! `is` and the comparisons. Whole numbers have 64 bits, and a text such as `"5 deg"` is its value in SI units.

use std::cmp::Ordering;

use robsim_base::units::{self, Kind};
use robsim_base::{Diagnostic, suggest};

use crate::Term;

/// The name of a term that stands for a number which is not known.
pub(crate) const UNKNOWN: &str = "$unknown";

type Named = (&'static str, fn(f64) -> f64);

const OF_FLOATS: [Named; 10] = [
    ("sqrt", f64::sqrt),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("float", |own| own),
];
const ROUNDINGS: [Named; 5] = [
    ("round", f64::round),
    ("integer", f64::round),
    ("truncate", f64::trunc),
    ("floor", f64::floor),
    ("ceiling", f64::ceil),
];

pub(super) fn compare(first: &Term, second: &Term) -> Ordering {
    match (first, second) {
        (Term::Int(a), Term::Int(b)) => a.cmp(b),
        _ => first.as_number().partial_cmp(&second.as_number()).unwrap_or(Ordering::Equal),
    }
}

/// A number, or what is left of the expression if something in it is unknown.
pub fn evaluate(term: &Term) -> Result<Term, Diagnostic> {
    let (name, arguments) = match term {
        Term::Int(_) | Term::Float(_) => return Ok(term.clone()),
        Term::Variable(_) => {
            return Err(Diagnostic::error("a variable in arithmetic has no value yet")
                .remedy("put the condition that gives it one first"));
        }
        Term::Atom(name) => return constant(name).map(Term::Float),
        Term::Compound(_) => term.parts(),
    };
    let value = match arguments {
        _ if name == UNKNOWN => return Ok(term.clone()),
        [only] => match evaluate(only)? {
            only if only.as_number().is_none() => return Ok(Term::new(name, [only])),
            only => unary(name, &only),
        },
        [first, second] if term.as_cell().is_none() => match [evaluate(first)?, evaluate(second)?] {
            both if both.iter().any(|own| own.as_number().is_none()) => return Ok(Term::new(name, both)),
            [first, second] => binary(name, &first, &second),
        },
        _ => None,
    };
    let known = OF_FLOATS.iter().chain(&ROUNDINGS).map(|own| own.0).chain(["abs", "sign", "min", "max", "atan2"]);
    let unknown =
        || Diagnostic::error(format!("`{term:#}` is nothing that can be calculated")).remedy(suggest(name, known));
    value.ok_or_else(unknown)?.filter(|own| own.as_number().is_some_and(f64::is_finite)).ok_or_else(|| {
        Diagnostic::error(format!("`{term:#}` has no value: it divides by zero, overflows, or is undefined for these"))
    })
}

fn constant(name: &str) -> Result<f64, Diagnostic> {
    match (name, name.trim_start_matches(|own: char| own.is_ascii_digit() || "+-. ".contains(own))) {
        ("pi", _) => Ok(std::f64::consts::PI),
        ("e", _) => Ok(std::f64::consts::E),
        ("inf", _) => Ok(f64::MAX),
        (_, unit) if unit.len() == name.len() => Err(Diagnostic::error(format!("`{name}` is not a number"))),
        (_, "°C" | "degC" | "°F" | "degF") => Kind::Temperature.parse(name),
        (_, unit) => units::parse_in(name, name.split_once(' ').map_or(unit, |own| own.1.trim())),
    }
}

/// `None` if there is no such function, and `Some(None)` if it has no value here.
fn unary(name: &str, only: &Term) -> Option<Option<Term>> {
    let (value, find) = (only.as_number()?, |all: &[Named]| all.iter().find(|own| own.0 == name).map(|own| own.1));
    Some(match (name, only, find(&ROUNDINGS)) {
        ("+", ..) | (_, Term::Int(_), Some(_)) => Some(only.clone()),
        ("-", Term::Int(own), _) => own.checked_neg().map(Term::Int),
        ("abs", Term::Int(own), _) => own.checked_abs().map(Term::Int),
        ("sign", Term::Int(own), _) => Some(Term::Int(own.signum())),
        ("-", ..) => Some(Term::Float(-value)),
        ("abs", ..) => Some(Term::Float(value.abs())),
        ("sign", ..) => Some(Term::Float(if value == 0.0 { value } else { value.signum() })),
        (.., Some(round)) => {
            Some(round(value)).filter(|own| own.abs() < i64::MAX as f64).map(|own| Term::Int(own as i64))
        }
        _ => Some(Term::Float(find(&OF_FLOATS)?(value))),
    })
}

fn binary(name: &str, first: &Term, second: &Term) -> Option<Option<Term>> {
    let (x, y) = (first.as_number()?, second.as_number()?);
    let whole = if let (&Term::Int(a), &Term::Int(b)) = (first, second) { Some((a, b)) } else { None };
    let modulo =
        |a: i64, b: i64| a.checked_rem(b).map(|own| if own != 0 && (own < 0) != (b < 0) { own + b } else { own });
    let value = match (name, whole) {
        ("min", _) => return Some(Some(if compare(first, second).is_le() { first } else { second }.clone())),
        ("max", _) => return Some(Some(if compare(first, second).is_ge() { first } else { second }.clone())),
        ("+", Some((a, b))) => a.checked_add(b),
        ("-", Some((a, b))) => a.checked_sub(b),
        ("*", Some((a, b))) => a.checked_mul(b),
        ("/", Some((a, b))) if a.checked_rem(b) == Some(0) => a.checked_div(b),
        ("**" | "^", Some((a, b @ 0..))) => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
        ("//", _) => whole.and_then(|(a, b)| a.checked_div(b)),
        ("rem", _) => whole.and_then(|(a, b)| a.checked_rem(b)),
        ("mod", _) => whole.and_then(|(a, b)| modulo(a, b)),
        ("div", _) => whole.and_then(|(a, b)| a.checked_sub(modulo(a, b)?)?.checked_div(b)),
        ("/\\", _) => whole.map(|(a, b)| a & b),
        ("\\/", _) => whole.map(|(a, b)| a | b),
        ("xor", _) => whole.map(|(a, b)| a ^ b),
        ("<<", _) => whole.and_then(|(a, b)| a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?)),
        (">>", _) => whole.and_then(|(a, b)| a.checked_shr(b.try_into().ok()?)),
        _ => {
            return Some(Some(Term::Float(match name {
                "+" => x + y,
                "-" => x - y,
                "*" => x * y,
                "/" => x / y,
                "**" | "^" => x.powf(y),
                "atan2" | "atan" => x.atan2(y),
                _ => return None,
            })));
        }
    };
    Some(value.map(Term::Int))
}
