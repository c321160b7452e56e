//! The words of an expression.

use std::rc::Rc;

use super::value::Value;
use crate::xacro::fault::{Outcome, brief, fail};

#[derive(Clone)]
pub enum Token {
    Constant(Value),
    Name(Rc<str>),
    /// An operator, a bracket or a keyword.
    Symbol(&'static str),
}

const KEYWORDS: &str = "and or not in is if else for lambda True False None as assert async await break class continue \
    def del elif except finally from global import nonlocal pass raise return try while with yield";
/// The longer ones first.
const SYMBOLS: [&str; 30] = [
    "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "&", "|", "^", "~", "<", ">", "(", ")",
    "[", "]", "{", "}", ",", ":", ".", "=", "@",
];

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn keyword(word: &str) -> Option<&'static str> {
    KEYWORDS.split(' ').find(|known| *known == word)
}

pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_numeric()) && word.chars().all(is_in_name) && keyword(word).is_none()
}

pub fn tokens(text: &str) -> Outcome<Vec<Token>> {
    let (mut rest, mut tokens) = (text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next().filter(|first| *first != '#') {
        let word = &rest[..rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len())];
        let is_quoted = rest[word.len()..].starts_with(['\'', '"']) && matches!(word, "" | "r" | "R" | "u" | "U");
        if rest[word.len()..].starts_with(['\'', '"']) && matches!(word.to_lowercase().as_str(), "f" | "fr" | "rf") {
            return fail("f-strings are not read; join the parts with `+`, or use `%` or `.format`".to_owned());
        }
        let (token, length) = if is_quoted {
            let (text, length) = string(&rest[word.len()..], word.eq_ignore_ascii_case("r"))?;
            (Token::Constant(Value::text(&text)?), word.len() + length)
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit()) {
            number(rest)?
        } else if !word.is_empty() {
            let token = match word {
                "True" | "False" => Token::Constant(Value::Bool(word == "True")),
                "None" => Token::Constant(Value::None),
                _ => keyword(word).map_or_else(|| Token::Name(word.into()), Token::Symbol),
            };
            (token, word.len())
        } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            (Token::Symbol(symbol), symbol.len())
        } else {
            return fail(format!("`{first}` means nothing in an expression"));
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn number(text: &str) -> Outcome<(Token, usize)> {
    let bytes = text.as_bytes();
    let run = |from: usize, radix: u32| {
        from + bytes[from..].iter().take_while(|byte| char::from(**byte).is_digit(radix) || **byte == b'_').count()
    };
    let radix = match bytes {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => 10,
    };
    let (value, end) = if radix == 10 {
        let mut end = run(0, 10);
        if bytes.get(end) == Some(&b'.') {
            end = run(end + 1, 10);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
            end = run(end + 2, 10);
        }
        (Value::number(&text[..end].replace('_', "")), end)
    } else {
        let end = run(2, radix);
        (i128::from_str_radix(&text[2..end].replace('_', ""), radix).ok().map(Value::Int), end)
    };
    match value {
        Some(value) => Ok((Token::Constant(value), end)),
        None => fail(format!("`{}` is not a number", brief(&text[..end]))),
    }
}

/// The string with which `text` starts, and its length there.
fn string(text: &str, is_raw: bool) -> Outcome<(String, usize)> {
    let quote = &text[..if text.starts_with("'''") || text.starts_with("\"\"\"") { 3 } else { 1 }];
    let (mut rest, mut out) = (text[quote.len()..].chars(), String::new());
    while !rest.as_str().starts_with(quote) {
        let Some(letter) = rest.next() else { return fail(format!("a text has no closing {quote}")) };
        match (letter == '\\').then(|| rest.next()).flatten() {
            None => out.push(letter),
            Some(escaped) if is_raw => out.extend(['\\', escaped]),
            Some('n') => out.push('\n'),
            Some('t') => out.push('\t'),
            Some('r') => out.push('\r'),
            Some(escaped @ ('\\' | '\'' | '"')) => out.push(escaped),
            Some(kind @ ('x' | 'u' | 'U')) => {
                let count = [('x', 2), ('u', 4)].iter().find(|(own, _)| *own == kind).map_or(8, |(_, count)| *count);
                let digits: String = rest.by_ref().take(count).collect();
                match u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32) {
                    Some(coded) => out.push(coded),
                    None => return fail(format!("`\\{kind}{digits}` is not a character")),
                }
            }
            Some(other) => out.extend(['\\', other]),
        }
    }
    Ok((out, text.len() - rest.as_str().len() + quote.len()))
}
