//! Formatting with `%` and with `str.format`.

use super::evaluate::Arguments;
use super::math::to_whole;
use super::operators::index;
use super::print::{shortest, split_exponent};
use super::value::Value;
use crate::xacro::budget;
use crate::xacro::fault::{Fault, Outcome, brief, fail};

#[derive(Default)]
struct Style {
    fill: Option<char>,
    align: Option<char>,
    /// What stands before a number that is not negative.
    plus: Option<char>,
    width: usize,
    precision: Option<usize>,
    kind: Option<char>,
}

fn take(rest: &mut &str, choices: &str) -> Option<char> {
    let letter = rest.chars().next().filter(|letter| choices.contains(*letter))?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}

fn take_count(rest: &mut &str) -> usize {
    let digits = std::iter::from_fn(|| take(rest, "0123456789")?.to_digit(10));
    digits.fold(0, |count, digit| count.saturating_mul(10).saturating_add(digit as usize))
}

pub fn pad(text: &str, fill: char, align: char, width: usize) -> Outcome<String> {
    let missing = width.saturating_sub(text.chars().count());
    budget::allocate(missing.saturating_mul(8).saturating_add(2 * text.len()))?;
    let before = match align {
        '<' => 0,
        '^' => missing / 2,
        _ => missing,
    };
    let (sign, text) = text.split_at(usize::from(align == '=' && text.starts_with(['+', '-', ' '])));
    let fill = |count| fill.to_string().repeat(count);
    Ok(format!("{sign}{}{text}{}", fill(before), fill(missing - before)))
}

impl Style {
    fn take_sizes(&mut self, rest: &mut &str) {
        self.width = take_count(rest);
        self.precision = take(rest, ".").map(|_| take_count(rest));
    }

    fn apply(&self, value: &Value) -> Outcome<String> {
        budget::work(4)?;
        let sized = |number: i128, digits: String| if number < 0 { format!("-{digits}") } else { digits };
        let number = match (self.kind, value) {
            (Some('d'), _) | (None, Value::Int(_)) => value.int()?.to_string(),
            (Some('x'), _) => sized(value.int()?, format!("{:x}", value.int()?.unsigned_abs())),
            (Some('X'), _) => sized(value.int()?, format!("{:X}", value.int()?.unsigned_abs())),
            (Some('o'), _) => sized(value.int()?, format!("{:o}", value.int()?.unsigned_abs())),
            (Some('b'), _) => sized(value.int()?, format!("{:b}", value.int()?.unsigned_abs())),
            (Some('E' | 'F' | 'G'), _) => self.float(value.float()?)?.to_uppercase(),
            (Some('e' | 'f' | 'g' | '%'), _) | (None, Value::Float(_)) => self.float(value.float()?)?,
            _ => {
                let text: String = value.shown()?.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
                return pad(&text, self.fill.unwrap_or(' '), self.align.unwrap_or('<'), self.width);
            }
        };
        let plus = self.plus.filter(|_| !number.starts_with('-')).map(String::from).unwrap_or_default();
        pad(&(plus + &number), self.fill.unwrap_or(' '), self.align.unwrap_or('>'), self.width)
    }

    fn float(&self, x: f64) -> Outcome<String> {
        const MOST_DIGITS: usize = 1000;
        let digits = self.precision.unwrap_or(6);
        if digits > MOST_DIGITS {
            return fail(format!("a number is shown with more than the limit of {MOST_DIGITS} digits"));
        }
        budget::work(digits + if x.abs() > 1e20 { 300 } else { 0 })?;
        if !x.is_finite() || (self.kind.is_none() && self.precision.is_none()) {
            return Ok(shortest(x));
        }
        Ok(match self.kind {
            Some('f' | 'F') => format!("{x:.digits$}"),
            Some('%') => format!("{:.digits$}%", x * 100.0),
            Some('e' | 'E') => {
                let scientific = format!("{x:.digits$e}");
                let (mantissa, power) = split_exponent(&scientific);
                format!("{mantissa}e{power:+03}")
            }
            kind => {
                let trim = |text: &str| {
                    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
                };
                let decimals = digits.max(1) - 1;
                let scientific = format!("{x:.decimals$e}");
                let (mantissa, power) = split_exponent(&scientific);
                if power < -4 || power > decimals as i32 - i32::from(kind.is_none()) {
                    return Ok(format!("{}e{power:+03}", trim(mantissa)));
                }
                let plain = trim(&format!("{x:.*}", (decimals as i32 - power) as usize));
                if kind.is_none() && !plain.contains('.') { plain + ".0" } else { plain }
            }
        })
    }
}

fn unreadable(template: &str) -> Fault {
    Fault::new(format!("the format `{}` cannot be read", brief(template)))
}

fn mismatch(template: &str) -> Fault {
    Fault::new(format!("the format `{}` does not have one place for each value", brief(template)))
}

pub fn percent(template: &str, given: &Value) -> Outcome<String> {
    budget::scan(4 * template.len())?;
    let mut values = if let Value::Tuple(_) = given { given.items()? } else { vec![given.clone()] }.into_iter();
    let (mut out, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('%') {
        out += before;
        rest = after;
        if take(&mut rest, "%").is_some() {
            out.push('%');
            continue;
        }
        let mut value = match rest.strip_prefix('(').and_then(|named| named.split_once(')')) {
            Some((name, after)) => {
                rest = after;
                index(given, &Value::text(name)?)?
            }
            None => values.next().ok_or_else(|| mismatch(template))?,
        };
        let flags: String = std::iter::from_fn(|| take(&mut rest, "-+ 0")).collect();
        let mut style = Style { plus: ['+', ' '].into_iter().find(|flag| flags.contains(*flag)), ..Style::default() };
        style.take_sizes(&mut rest);
        let mut kind = take(&mut rest, "srdiuxXoeEfFgG").ok_or_else(|| unreadable(template))?;
        match (kind, &value) {
            ('r', _) => (kind, value) = ('s', Value::text(&value.repr()?)?),
            ('d' | 'i' | 'u', Value::Float(x)) => (kind, value) = ('d', to_whole(x.trunc())?),
            ('i' | 'u', _) => kind = 'd',
            _ => {}
        }
        (style.kind, style.fill, style.align) = match () {
            () if flags.contains('-') => (Some(kind), None, Some('<')),
            () if flags.contains('0') && kind != 's' => (Some(kind), Some('0'), Some('=')),
            () => (Some(kind), None, Some('>')),
        };
        out += &style.apply(&value)?;
    }
    if values.next().is_some() && !matches!(given, Value::Dict(_)) {
        return Err(mismatch(template));
    }
    Ok(out + rest)
}

pub fn braces(template: &str, arguments: &Arguments) -> Outcome<String> {
    budget::scan(4 * template.len())?;
    let (mut out, mut rest, mut unnamed) = (String::new(), template, arguments.plain.iter());
    while let Some(at) = rest.find(['{', '}']) {
        out += &rest[..at];
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            out += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let field = rest.strip_prefix('{').and_then(|field| field.split_once('}'));
        let (field, after) = field.ok_or_else(|| unreadable(template))?;
        let (name, spelt) = field.split_once(':').unwrap_or((field, ""));
        let (name, conversion) = name.split_once('!').unwrap_or((name, ""));
        budget::scan(arguments.named.len() * name.len())?;
        let value = match name.parse::<usize>() {
            Ok(place) => arguments.plain.get(place),
            Err(_) if name.is_empty() => unnamed.next(),
            Err(_) => arguments.named.iter().find(|(own, _)| **own == *name).map(|(_, value)| value),
        };
        let value = value.ok_or_else(|| mismatch(template))?;
        let value = match conversion {
            "" => value.clone(),
            "s" => Value::Text(value.shown()?),
            _ => Value::text(&value.repr()?)?,
        };
        out += &brace_style(spelt).ok_or_else(|| unreadable(template))?.apply(&value)?;
        rest = after;
    }
    Ok(out + rest)
}

fn brace_style(mut rest: &str) -> Option<Style> {
    const ALIGNMENTS: &str = "<>^=";
    let mut style = Style::default();
    if rest.chars().nth(1).is_some_and(|second| ALIGNMENTS.contains(second)) {
        style.fill = rest.chars().next();
        rest = &rest[rest.ceil_char_boundary(1)..];
    }
    style.align = take(&mut rest, ALIGNMENTS);
    style.plus = take(&mut rest, "+- ").filter(|sign| *sign != '-');
    if take(&mut rest, "0").is_some() {
        (style.fill, style.align) = (style.fill.or(Some('0')), style.align.or(Some('=')));
    }
    style.take_sizes(&mut rest);
    style.kind = take(&mut rest, "sdxXobeEfFgG%");
    rest.is_empty().then_some(style)
}
