//! The grammar of a quantity: a number, then units joined by products, quotients, powers and brackets.

use super::table::{self, Unit};
use crate::{Diagnostic, nearest};

/// Splits `"-1.5e3 N*m"` into its number and the rest.
pub fn number_and_unit(text: &str) -> Result<(f64, String), Diagnostic> {
    let plain = text.trim().replace(['−', '–'], "-");
    let is_numeric = |c: char| c.is_ascii_digit() || "+-.,eE".contains(c);
    let digits = plain[..plain.find(|c| !is_numeric(c)).unwrap_or(plain.len())].trim_end_matches(['e', 'E']);
    if let Some((whole, fraction)) = digits.split_once(',')
        && fraction.len() == 3
        && !matches!(whole.trim_start_matches(['+', '-']), "" | "0")
    {
        let cause = format!("`{digits}` could be {whole}.{fraction} or {whole}{fraction}");
        return Err(Diagnostic::error(cause).remedy("write it with a decimal point, or with no separator"));
    }
    let number = digits.replace(',', ".").parse().map_err(|_| {
        Diagnostic::error(format!("`{text}` does not start with a number"))
            .remedy("write a number and its unit, such as \"30 deg\" or \"2.5 kg\"")
    })?;
    Ok((number, plain[digits.len()..].trim().to_owned()))
}

pub(super) fn unit(text: &str) -> Result<Unit, Diagnostic> {
    const LONGEST: usize = 100;
    // Catalogues run these together, though the power is of the length alone.
    let joined = [("gcm", "g*cm"), ("gm", "g*m"), ("Nm^", "N*m^"), ("Nm²", "N*m²"), ("Nm2", "N*m2"), ("Nmm", "N*mm")];
    let parted = joined.iter().fold(text.trim().to_owned(), |text, (from, to)| text.replace(from, to));
    let (power, rest) = power_of_ten(&parted).unwrap_or((0, &parted));
    let mut parser = Parser { whole: text, rest };
    if text.len() > LONGEST {
        return Err(parser.fault("is too long"));
    }
    let unit = if parser.rest.is_empty() { Unit::ONE } else { parser.product()? };
    if parser.rest.is_empty() {
        Ok(Unit { scale: unit.scale * 10f64.powi(power), ..unit })
    } else {
        Err(parser.fault("has a bracket too many"))
    }
}

/// Splits the `×10^-4` or `1e-4` with which a catalogue's unit may start.
fn power_of_ten(text: &str) -> Option<(i32, &str)> {
    let text = text.trim_start_matches(['×', 'x', '*', ' ']);
    let (power, rest) = text.strip_prefix("10^").or(text.strip_prefix("1e"))?.split_once([' ', '*'])?;
    Some((power.parse::<i8>().ok()?.into(), rest.trim_start()))
}

struct Parser<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl Parser<'_> {
    fn fault(&self, what: &str) -> Diagnostic {
        Diagnostic::error(format!("the unit `{}` {what}", self.whole))
            .remedy("write units like `N*m`, `m/s^2` or `deg/s`")
    }

    fn eat(&mut self, any_of: &[&str]) -> bool {
        let rest = any_of.iter().find_map(|token| self.rest.strip_prefix(token));
        self.rest = rest.unwrap_or(self.rest).trim_start();
        rest.is_some()
    }

    fn product(&mut self) -> Result<Unit, Diagnostic> {
        let (mut product, mut sign) = (Unit::ONE, 1);
        loop {
            let factor = self.factor()?;
            product = product.times(factor, sign * self.power()?);
            if self.rest.is_empty() || self.rest.starts_with(')') {
                return Ok(product);
            }
            sign = if self.eat(&["/"]) { -1 } else { 1 };
            self.eat(&["*", "·", "⋅", ".", "-", "×"]);
        }
    }

    fn factor(&mut self) -> Result<Unit, Diagnostic> {
        if self.eat(&["("]) {
            let inner = self.product()?;
            return if self.eat(&[")"]) { Ok(inner) } else { Err(self.fault("is incomplete")) };
        }
        if self.eat(&["1"]) {
            return Ok(Unit::ONE);
        }
        let end = self.rest.find(|c: char| !(c.is_alphabetic() || "°%".contains(c))).unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        if name.is_empty() {
            return Err(self.fault(if rest.is_empty() { "is incomplete" } else { "cannot be read" }));
        }
        self.rest = rest;
        table::lookup(name).ok_or_else(|| {
            Diagnostic::error(format!("unknown unit `{name}`")).remedy(match nearest(name, table::names()) {
                // Degrees in German, and hundredths of a right angle in English. Neither is the radian.
                _ if name.to_lowercase().starts_with("grad") => "for degrees write `deg`".into(),
                Some(known) => format!("did you mean `{known}`?"),
                None => "SI and US units are known, such as `mm`, `in`, `kg`, `lb`, `deg`, `rpm` and `N*m`".into(),
            })
        })
    }

    fn power(&mut self) -> Result<i32, Diagnostic> {
        for (raised, power) in [("²", 2), ("³", 3), ("⁻¹", -1), ("⁻²", -2)] {
            if self.rest.starts_with(raised) {
                self.eat(&[raised]);
                return Ok(power);
            }
        }
        let bare = self.rest.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        if !self.eat(&["^", "**"]) && !bare {
            return Ok(1);
        }
        let sign = if self.eat(&["-"]) { -1 } else { 1 };
        let (digits, rest) =
            self.rest.split_at(self.rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        match digits.parse::<i32>() {
            Ok(power @ 1..=6) => Ok(sign * power),
            _ => Err(self.fault("needs a whole power from 1 to 6")),
        }
    }
}
