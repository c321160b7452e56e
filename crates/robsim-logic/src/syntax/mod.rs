//! Prolog's text, in and out. The operators are the standard ones, with those of forward rules as CHR has them.

mod parse;
mod token;
mod write;

pub use parse::{Read, read_all, read_one};
pub use write::Named;

/// The priority of an operator, and the most that its left and right operands may have.
fn infix(name: &str) -> Option<[u16; 3]> {
    let (priority, left, right) = match name {
        ":-" | "-->" | "@" | "=>" => (1200, 1, 1),
        "pragma" => (1190, 1, 1),
        "==>" => (1180, 1, 1),
        ";" | "|" => (1100, 1, 0),
        "->" | "*->" => (1050, 1, 0),
        "," => (1000, 1, 0),
        "=" | "\\=" | "==" | "\\==" | "@<" | "@>" | "@=<" | "@>=" | "=.." | "is" | "=:=" | "=\\=" | "<" | ">"
        | "=<" | ">=" => (700, 1, 1),
        "+" | "-" | "/\\" | "\\/" | "xor" => (500, 0, 1),
        "*" | "/" | "//" | "mod" | "rem" | "div" | "<<" | ">>" => (400, 0, 1),
        "**" => (200, 1, 1),
        "^" | ":" => (200, 1, 0),
        _ => return None,
    };
    Some([priority, priority - left, priority - right])
}

/// The priority of an operator, and the most that its operand may have.
fn prefix(name: &str) -> Option<[u16; 2]> {
    match name {
        ":-" | "?-" => Some([1200, 1199]),
        "dynamic" | "discontiguous" | "table" | "initialization" | "multifile" => Some([1150, 1149]),
        "\\+" | "tnot" => Some([900, 900]),
        "-" | "+" | "\\" => Some([200, 200]),
        _ => None,
    }
}

fn is_symbol(letter: char) -> bool {
    "+-*/\\^<>=~:.?@#&$".contains(letter)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
