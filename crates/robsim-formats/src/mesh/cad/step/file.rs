//! The entities of a STEP file (ISO 10303-21). Values stay text until they are asked for.

use std::collections::BTreeMap;

use robsim_base::{Diagnostic, Location, Source, limits};

use crate::mesh::cad::unhandled;
use crate::mesh::{beyond_limit, damaged};

pub(super) struct File<'a> {
    source: &'a Source,
    text: &'a str,
    entities: BTreeMap<u64, &'a str>,
}

/// An entity, a reference to one, a list or a plain value.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    file: &'a File<'a>,
    pub text: &'a str,
}

/// Blanks comments, and all but letters and digits within strings, without moving any byte.
pub(super) fn tidy(text: &str) -> String {
    let (mut bytes, mut at, mut is_quoted) = (text.as_bytes().to_vec(), 0, false);
    while at < bytes.len() {
        if bytes[at] == b'\'' {
            is_quoted = !is_quoted;
        } else if !is_quoted && bytes[at..].starts_with(b"/*") {
            let end = text[at + 2..].find("*/").map_or(bytes.len(), |length| at + length + 4);
            bytes[at..end].fill(b' ');
        } else if !bytes[at].is_ascii() || (is_quoted && !bytes[at].is_ascii_alphanumeric()) {
            bytes[at] = b'_';
        }
        at += 1;
    }
    String::from_utf8(bytes).unwrap_or_default()
}

/// Cuts `text` after each byte outside brackets that `is_end` accepts.
fn pieces(text: &str, is_end: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut depth = 0i64;
    let all = text.split_inclusive(move |letter| {
        depth += i64::from(letter == '(') - i64::from(letter == ')');
        depth == 0 && is_end(letter)
    });
    all.map(|piece| piece.trim_end_matches(',').trim()).filter(|piece| !piece.is_empty())
}

fn bracketed(text: &str) -> &str {
    text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or("")
}

impl<'a> File<'a> {
    /// `text` is what [`tidy`] made of `source`.
    pub fn new(source: &'a Source, text: &'a str) -> Result<Self, Diagnostic> {
        if !text.contains("END-ISO-10303-21") {
            return Err(damaged("it is cut short, before `END-ISO-10303-21`"));
        }
        if text.bytes().filter(|&byte| byte == b';').count() > limits::MESH_RECORDS {
            return Err(beyond_limit("entities", limits::MESH_RECORDS));
        }
        let entities = text.split(';').filter_map(|statement| {
            let (name, body) = statement.split_once('=')?;
            Some((name.trim().strip_prefix('#')?.parse().ok()?, body.trim()))
        });
        Ok(Self { source, text, entities: entities.collect() })
    }

    pub fn entities(&'a self) -> impl Iterator<Item = Value<'a>> {
        self.entities.values().map(|text| Value { file: self, text })
    }
}

impl<'a> Value<'a> {
    /// Tells entities apart.
    pub fn id(self) -> usize {
        self.text.as_ptr().addr() - self.file.text.as_ptr().addr()
    }

    pub fn location(self) -> Location {
        self.file.source.locate(self.id()..self.id() + self.text.len())
    }

    pub fn fault(self, cause: impl Into<String>) -> Diagnostic {
        damaged(cause).at(&self.location())
    }

    pub fn unhandled(self) -> Diagnostic {
        let kinds: Vec<&str> = self.parts().map(Self::kind).take(8).collect();
        unhandled(format_args!("the STEP entity {:.200}", kinds.join(" + "))).at(&self.location())
    }

    /// Empty for a complex entity, which is several in one.
    pub fn kind(self) -> &'a str {
        self.text.split('(').next().unwrap_or("").trim()
    }

    pub fn parts(self) -> impl Iterator<Item = Self> {
        let is_complex = self.text.starts_with('(');
        let inner = is_complex.then(|| pieces(bracketed(self.text), |letter| letter == ')')).into_iter().flatten();
        inner.chain((!is_complex).then_some(self.text)).map(move |text| Self { text, ..self })
    }

    pub fn part(self, kind: &str) -> Option<Self> {
        self.parts().find(|part| part.kind() == kind)
    }

    /// The members of a list or the attributes of an entity, with references followed.
    pub fn items(self) -> impl Iterator<Item = Result<Self, Diagnostic>> {
        pieces(bracketed(self.text), |letter| letter == ',').map(move |text| {
            let own = Self { text, ..self };
            let Some(number) = text.strip_prefix('#') else { return Ok(own) };
            let found = number.parse().ok().and_then(|number| self.file.entities.get(&number));
            found.map(|&text| Self { text, ..self }).ok_or_else(|| own.fault(format!("there is no entity {text:.20}")))
        })
    }

    pub fn get(self, index: usize) -> Result<Self, Diagnostic> {
        self.items().nth(index).unwrap_or_else(|| Err(self.fault(format!("this needs at least {} values", index + 1))))
    }

    pub fn each<T>(self, mut read: impl FnMut(Self) -> Result<T, Diagnostic>) -> Result<Vec<T>, Diagnostic> {
        let all: Vec<T> =
            self.items().take(limits::MESH_RECORDS + 1).map(|item| read(item?)).collect::<Result<_, _>>()?;
        if all.len() > limits::MESH_RECORDS {
            Err(beyond_limit("values in a list", limits::MESH_RECORDS))
        } else {
            Ok(all)
        }
    }

    /// Bare, or within its type as in `LENGTH_MEASURE(25.4)`.
    pub fn number(self) -> Result<f64, Diagnostic> {
        let text = if self.text.ends_with(')') { bracketed(self.text).trim() } else { self.text };
        (text.parse().ok().filter(|number: &f64| number.abs() <= limits::MAGNITUDE))
            .ok_or_else(|| self.fault(format!("`{text:.40}` is not a number")))
    }

    pub fn is_false(self) -> bool {
        self.text == ".F."
    }

    pub fn is_unset(self) -> bool {
        self.text == "$"
    }
}
