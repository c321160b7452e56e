//! Reads the figures of any part from its own description of them.

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_model::{Allowed, Figure, Figures, JointKind};

use crate::toml_file::{Field, Table};

/// `others`, and then the keys of the figures.
pub fn keys<F: Figures>(others: &[&'static str]) -> Vec<&'static str> {
    others.iter().copied().chain(F::FIGURES.iter().map(|figure| figure.key)).collect()
}

/// Changes the figures that `table` gives. `"none"` removes one.
pub fn read<F: Figures>(table: &Table, joint: JointKind, part: &mut F) {
    for (figure, value) in F::FIGURES.iter().zip(part.values_mut()) {
        if let Some(field) = table.get(figure.key) {
            *value = if field.is("none") { None } else { one(&field, figure, joint).or(*value) };
        }
    }
}

fn one(field: &Field, figure: &Figure, joint: JointKind) -> Option<f64> {
    let (kind, key) = (figure.kinds[usize::from(joint == JointKind::Prismatic)], figure.key);
    let as_ratio = Some(field)
        .filter(|field| key == "ratio" && field.is_text())
        .and_then(|field| field.text()?.strip_suffix(":1").or(field.text()?.strip_prefix("1:")));
    let value = match (figure.allowed, as_ratio) {
        (_, Some(text)) => field.take(kind.parse(text)),
        (Allowed::Positive | Allowed::Efficiency, _) => field.positive(kind),
        (Allowed::NonNegative | Allowed::Fraction, _) => field.non_negative(kind),
        (Allowed::NonZero | Allowed::Any, _) => field.quantity(kind),
    }?;
    match figure.allowed {
        Allowed::NonZero if value == 0.0 => field.refuse(Diagnostic::error(format!("`{key}` cannot be zero"))),
        Allowed::Efficiency | Allowed::Fraction if value > 1.0 => {
            field.refuse(Diagnostic::error(format!("`{key}` cannot be above 1")).remedy("write 0.8, or \"80 %\""))
        }
        _ if value != 0.0 && value.abs() < 1e-15 => {
            field.refuse(Diagnostic::error(format!("`{key}` is too small for any real part")))
        }
        _ => Some(value).inspect(|&value| {
            warn_of_bare(field, kind, value);
            let least = [
                ("efficiency", 0.02),
                ("pitch_diameter", 2e-3),
                ("dynamic_rating", 50.0),
                ("static_rating", 50.0),
                ("mass", 2e-3),
            ];
            if least.iter().any(|&(own, least)| own == key && value < least) {
                let fault = Diagnostic::warning(format!("{} is very little for `{key}`", kind.show(value)));
                field.note(fault.remedy("check its unit"));
            }
        }),
    }
}

/// The unit of a catalogue that a bare `value` may have been copied from.
pub(crate) fn likely_unit(kind: Kind, value: f64) -> Option<&'static str> {
    Some(match kind {
        Kind::ShaftSpeed if value >= 1500.0 => "rpm",
        Kind::Life if value <= 2e5 => "h",
        Kind::Inertia if value >= 5.0 => "g*cm^2",
        Kind::Inductance if value >= 0.2 => "mH",
        Kind::TorqueConstant if value >= 20.0 => "mNm/A",
        Kind::Mass if value >= 100.0 => "g",
        Kind::Temperature if value >= 300.0 => "K",
        _ => return None,
    })
}

pub fn warn_of_bare(field: &Field, kind: Kind, value: f64) {
    if let Some(meant) = likely_unit(kind, value).filter(|_| field.is_bare()) {
        let fault = Diagnostic::warning(format!("a bare {value} for `{}` is in {}", field.key(), kind.symbol()));
        field.note(fault.remedy(format!("give it its unit, which may be {meant}")));
    }
}
