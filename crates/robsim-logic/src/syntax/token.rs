//! Text becomes tokens.

use std::ops::Range;

use super::{is_in_word, is_symbol};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Name(String),
    /// It is never an operator.
    Quoted(String),
    Variable(String),
    Int(i64),
    Float(f64),
    Mark(char),
    /// The full stop after a clause.
    Stop,
    End,
    /// With what is wrong with it.
    Bad(String),
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub bytes: Range<usize>,
}

pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Tokens<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|own| !is_part(own)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn letter(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|own| self.at += own.len_utf8())
    }

    fn skip(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    pub fn next(&mut self) -> Token {
        loop {
            self.take_while(|own| own.is_whitespace() || own == '\u{feff}');
            let start = self.at;
            if self.skip("%") {
                self.take_while(|own| own != '\n');
            } else if self.skip("/*") {
                let Some(length) = self.rest().find("*/") else {
                    self.at = self.text.len();
                    return Token { kind: Kind::Bad("this comment has no `*/`".into()), bytes: start..start + 2 };
                };
                self.at += length + 2;
            } else {
                return Token { kind: self.kind().unwrap_or_else(Kind::Bad), bytes: start..self.at };
            }
        }
    }

    fn kind(&mut self) -> Result<Kind, String> {
        let Some(first) = self.rest().chars().next() else { return Ok(Kind::End) };
        let is_last = |rest: &str| rest.chars().next().is_none_or(|own| own.is_whitespace() || own == '%');
        Ok(match first {
            '0'..='9' => self.number()?,
            _ if first == '_' || first.is_uppercase() => Kind::Variable(self.take_while(is_in_word).into()),
            _ if first.is_alphabetic() => Kind::Name(self.take_while(is_in_word).into()),
            '.' if is_last(&self.rest()[1..]) && self.skip(".") => Kind::Stop,
            _ if is_symbol(first) => Kind::Name(self.take_while(is_symbol).into()),
            _ => match self.letter().unwrap_or(first) {
                '!' | ';' => Kind::Name(first.into()),
                '(' | ')' | '[' | ']' | '{' | '}' | ',' | '|' => Kind::Mark(first),
                '\'' | '"' => Kind::Quoted(self.quoted(first..=first)?),
                // As a word processor leaves them.
                '‘' => Kind::Quoted(self.quoted('‘'..='’')?),
                '“' => Kind::Quoted(self.quoted('“'..='”')?),
                _ => return Err(format!("`{}` cannot stand outside quotes", first.escape_debug())),
            },
        })
    }

    fn number(&mut self) -> Result<Kind, String> {
        let too_large = |_| "this whole number does not fit in 64 bits".to_owned();
        let is_before = |rest: &str, radix| rest.starts_with(|own: char| own.is_digit(radix));
        for (mark, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
            if self.rest().strip_prefix(mark).is_some_and(|own| is_before(own, radix)) && self.skip(mark) {
                let digits = self.take_while(|own| own.is_digit(radix));
                return i64::from_str_radix(digits, radix).map(Kind::Int).map_err(too_large);
            }
        }
        let (start, mut is_whole) = (self.at, true);
        self.take_while(|own| own.is_ascii_digit());
        while self.rest().strip_prefix('_').is_some_and(|own| is_before(own, 10)) && self.skip("_") {
            self.take_while(|own| own.is_ascii_digit());
        }
        for marks in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
            let mark = marks.iter().find(|mark| self.rest().strip_prefix(**mark).is_some_and(|own| is_before(own, 10)));
            if mark.is_some_and(|own| self.skip(own)) {
                self.take_while(|own| own.is_ascii_digit());
                is_whole = false;
            }
        }
        let digits = self.text[start..self.at].replace('_', "");
        if is_whole {
            return digits.parse().map(Kind::Int).map_err(too_large);
        }
        digits
            .parse()
            .ok()
            .filter(|own: &f64| own.is_finite())
            .map(Kind::Float)
            .ok_or("this number is too large".into())
    }

    fn quoted(&mut self, quotes: std::ops::RangeInclusive<char>) -> Result<String, String> {
        let mut text = String::new();
        loop {
            match self.letter() {
                None | Some('\n') => return Err("this quote is not closed on its line".into()),
                Some(own) if quotes.contains(&own) && !self.skip(own.encode_utf8(&mut [0; 4])) => return Ok(text),
                Some('\\') => match self.letter() {
                    Some('\n') => {}
                    Some('n') => text.push('\n'),
                    Some('t') => text.push('\t'),
                    Some(own @ ('\\' | '\'' | '"' | '`')) => text.push(own),
                    Some('x') => {
                        let code = u32::from_str_radix(self.take_while(|own| own.is_ascii_hexdigit()), 16).ok();
                        text.push(code.and_then(char::from_u32).ok_or("`\\x` needs the code of a character")?);
                        self.skip("\\");
                    }
                    _ => return Err("after `\\` in quotes comes `n`, `t`, `x`, a quote or another `\\`".into()),
                },
                Some(own) => text.push(own),
            }
        }
    }
}
