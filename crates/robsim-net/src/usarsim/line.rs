//! A line: a head word, and groups of the form `{Key value}`.

use std::fmt::{Display, Write};

use robsim_base::Vec3;

#[derive(Clone, Debug)]
pub struct Line {
    /// In capitals.
    pub head: String,
    groups: Vec<(String, String)>,
}

impl Line {
    /// A group that is not closed is dropped.
    pub fn parse(text: &str) -> Self {
        let mut parts = text.split('{');
        let head = parts.next().unwrap_or_default().trim().to_ascii_uppercase();
        let group = |part: &str| {
            let inner = part.split_once('}')?.0.trim();
            let (key, value) = inner.split_once(char::is_whitespace).unwrap_or((inner, ""));
            Some((key.into(), value.trim().into()))
        };
        Self { head, groups: parts.filter_map(group).collect() }
    }

    pub fn groups(&self) -> impl Iterator<Item = (&str, &str)> {
        self.groups.iter().map(|(key, value)| (&**key, &**value))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.groups().find(|own| own.0.eq_ignore_ascii_case(key)).map(|own| own.1)
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.get(key).is_some_and(|own| own.eq_ignore_ascii_case(value))
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        numbers(self.get(key)?).and_then(|own| own.first().copied())
    }

    pub fn vector(&self, key: &str) -> Option<Vec3> {
        numbers(self.get(key)?).filter(|own| own.len() == 3).map(|own| Vec3::from_slice(&own))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key).map(|own| own.eq_ignore_ascii_case("true") || own == "1")
    }

    /// Each group with this key opens one.
    pub fn records(&self, key: &str) -> Vec<Self> {
        let all = self.groups.chunk_by(|_, next| !next.0.eq_ignore_ascii_case(key));
        all.filter(|own| own[0].0.eq_ignore_ascii_case(key))
            .map(|own| Self { head: String::new(), groups: own.into() })
            .collect()
    }
}

/// With commas or spaces between them. `None` if any is no number of a sensible size.
pub fn numbers(text: &str) -> Option<Vec<f64>> {
    let parts = text.split([',', ' ', '\t']).filter(|own| !own.is_empty());
    parts.map(|own| own.parse().ok().filter(|own: &f64| own.abs() < 1e12)).collect()
}

/// Numbers with so many places and commas between them. What rounds to zero has no sign.
pub struct Fixed<'a>(pub &'a [f64], pub usize);

impl Display for Fixed<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (places, scale) = (self.1, 10u64.pow(self.1 as u32));
        for (index, own) in self.0.iter().enumerate() {
            let units = (own.abs() * scale as f64).round() as u64;
            let (comma, sign) = (if index > 0 { "," } else { "" }, if *own < 0.0 && units > 0 { "-" } else { "" });
            write!(out, "{comma}{sign}{}.{:0places$}", units / scale, units % scale)?;
        }
        Ok(())
    }
}

/// Adds one line to a text. It ends that as it is dropped.
pub struct Writer<'a>(&'a mut String);

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut String, head: &str) -> Self {
        out.push_str(head);
        Self(out)
    }

    pub fn text(&mut self, key: &str, value: impl Display) -> &mut Self {
        _ = write!(self.0, " {{{key} {value}}}");
        self
    }

    pub fn number(&mut self, key: &str, value: f64) -> &mut Self {
        self.text(key, Fixed(&[value], 4))
    }

    /// With two places.
    pub fn brief(&mut self, key: &str, value: f64) -> &mut Self {
        self.text(key, Fixed(&[value], 2))
    }

    pub fn vector(&mut self, key: &str, value: Vec3) -> &mut Self {
        self.text(key, Fixed(&value.to_array(), 4))
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.0.push_str("\r\n");
    }
}

pub fn flag(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

/// What can stand in a line, which escapes nothing.
pub fn plain(text: &str) -> String {
    text.chars().take(64).map(|own| if own.is_ascii_graphic() && !"{}".contains(own) { own } else { '_' }).collect()
}

#[cfg(test)]
mod tests {
    use robsim_base::Rng;

    use super::*;

    #[test]
    fn numbers_come_back_as_they_were_written() {
        let mut rng = Rng::new(0, "lines");
        for _ in 0..500 {
            let (value, mut text) = (rng.vector(10f64.powf(rng.clone().between(-6.0, 6.0))), String::new());
            Writer::new(&mut text, "sen").vector("Location", value);
            let line = Line::parse(text.trim_end());
            assert!(
                line.head == "SEN"
                    && (line.vector("LOCATION").unwrap() - value).norm() < 1e-4
                    && !text.contains("-0.0000"),
                "{text}"
            );
        }
    }

    #[test]
    fn keys_that_repeat_open_records() {
        let line = Line::parse("MISPKG {Name a}{Link 1} {Value 0.5} { link  2 }{Value nan} {Order 1} {Link 3");
        let read = |own: &Line| (own.number("Link"), own.number("Value"), own.number("Order"));
        assert_eq!(
            line.records("Link").iter().map(read).collect::<Vec<_>>(),
            [(Some(1.0), Some(0.5), None), (Some(2.0), None, Some(1.0))]
        );
    }
}
