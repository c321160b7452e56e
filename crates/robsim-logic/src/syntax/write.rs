//! Terms as text that reads back the same. With `{:#}` they are for people: numbers are rounded, and variables are `_`.

use std::fmt::{self, Write};

use super::{infix, is_in_word, is_symbol, prefix};
use crate::Term;

/// A term with the names of its variables.
pub struct Named<'a>(pub &'a Term, pub &'a [String]);

impl fmt::Display for Named<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.term(self.0, 1200, out)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Named(self, &[]).fmt(out)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }
}

fn atom(name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let is_word =
        name.starts_with(|own: char| own.is_alphabetic() && !own.is_uppercase()) && name.chars().all(is_in_word);
    let is_sign = !name.is_empty() && name != "." && !name.starts_with("/*") && name.chars().all(is_symbol);
    if is_word || is_sign || ["[]", "!", ";"].contains(&name) {
        return out.write_str(name);
    }
    out.write_char('\'')?;
    name.chars().try_for_each(|own| match own {
        '\'' | '\\' => write!(out, "\\{own}"),
        '\n' => out.write_str("\\n"),
        _ if own.is_control() => write!(out, "\\x{:x}\\", own as u32),
        _ => out.write_char(own),
    })?;
    out.write_char('\'')
}

impl Named<'_> {
    fn several(&self, terms: &[&Term], out: &mut fmt::Formatter<'_>) -> fmt::Result {
        terms.iter().enumerate().try_for_each(|(index, own)| {
            out.write_str(if index > 0 { ", " } else { "" })?;
            self.term(own, 999, out)
        })
    }

    fn term(&self, term: &Term, most: u16, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, arguments) = term.parts();
        let priority = match arguments {
            [_, _] => infix(name).filter(|_| name != "|").map(|own| own[0]),
            [_] => prefix(name).map(|own| own[0]),
            [] => (infix(name).is_some() || prefix(name).is_some()).then_some(998),
            _ => None,
        };
        if priority.is_some_and(|own| own > most) {
            return out.write_char('(').and_then(|()| self.term(term, 1200, out)).and_then(|()| out.write_char(')'));
        }
        match (term, arguments, infix(name).filter(|_| priority.is_some()), prefix(name)) {
            (&Term::Variable(index), ..) => match self.1.get(index as usize) {
                Some(name) => out.write_str(name),
                None if out.alternate() => out.write_char('_'),
                None => write!(out, "_{index}"),
            },
            (Term::Int(own), ..) => write!(out, "{own}"),
            (Term::Float(own), ..) => {
                let shown = if out.alternate() { format!("{own:.4e}").parse().unwrap_or(*own) } else { *own };
                let text = format!("{shown:?}");
                out.write_str(&if text.contains('.') { text } else { text.replace('e', ".0e") })
            }
            (Term::Atom(_), ..) => atom(name, out),
            _ if term.as_cell().is_some() => {
                let (items, rest) = term.spine();
                out.write_char('[').and_then(|()| self.several(&items, out))?;
                if rest.as_atom() != Some("[]") {
                    out.write_char('|').and_then(|()| self.term(rest, 999, out))?;
                }
                out.write_char(']')
            }
            (_, [left, right], Some([_, before, after]), _) => {
                self.term(left, before, out)?;
                // Signs that touched would read as one.
                let is_plain = right.as_number().map_or(right.parts().0.starts_with(is_in_word), f64::is_sign_positive);
                match name {
                    "," => out.write_str(", "),
                    "/" | ":" | "^" if is_plain || right.is_variable() => out.write_str(name),
                    _ => write!(out, " {name} "),
                }?;
                self.term(right, after, out)
            }
            (_, [only], _, Some([_, after])) => {
                let touches = name == "-" && only.as_atom().is_some_and(|own| own.starts_with(is_in_word));
                write!(out, "{name}{}", if touches { "" } else { " " }).and_then(|()| self.term(only, after, out))
            }
            _ => {
                atom(name, out).and_then(|()| out.write_char('('))?;
                self.several(&arguments.iter().collect::<Vec<_>>(), out).and_then(|()| out.write_char(')'))
            }
        }
    }
}
