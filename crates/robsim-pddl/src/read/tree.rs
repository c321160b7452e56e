//! Words and brackets, each with its place.

use std::ops::Range;

use robsim_base::{Diagnostic, Location, Source, limits};

use super::Read;

pub struct Node<'a> {
    source: &'a Source,
    bytes: Range<usize>,
    pub shape: Shape<'a>,
}

pub enum Shape<'a> {
    /// In lower case.
    Word(String),
    List(Vec<Node<'a>>),
}

/// The forms at the top of a file.
pub fn parse(source: &Source) -> Read<Vec<Node<'_>>> {
    let text = source.text();
    let fault = |at: usize, cause: &str| Diagnostic::error(cause).at(&source.locate(at..at + 1));
    // Where each open list starts, with the items before it in the list around it.
    let mut open: Vec<(usize, Vec<Node>)> = Vec::new();
    let (mut items, mut at) = (Vec::new(), 0);
    // The list in which a section starts, though only `define` holds sections.
    let mut left_open = None;
    while let Some(letter) = text[at..].chars().next() {
        let start = at;
        at += letter.len_utf8();
        match letter {
            ';' => at = text[at..].find('\n').map_or(text.len(), |length| at + length),
            '(' if open.len() == limits::PDDL_NESTING => {
                let cause = format!("brackets are nested deeper than the limit of {}", limits::PDDL_NESTING);
                return Err(fault(start, &cause).remedy("`and` and `or` take any number of parts"));
            }
            '(' => {
                if open.len() > 1 && text[at..].starts_with(':') {
                    left_open = left_open.or(open.last().map(|own| own.0));
                }
                open.push((start, std::mem::take(&mut items)));
            }
            ')' => {
                let Some((first, around)) = open.pop() else {
                    // What follows the definition shows best where it was closed too soon.
                    let early = items.windows(2).find(|pair| pair[0].head() == Some("define"));
                    let Some(pair) = early else {
                        return Err(fault(start, "this `)` closes nothing").remedy("remove it"));
                    };
                    let fault = fault(pair[0].bytes.end - 1, "this `)` ends the definition, though more follows");
                    return Err(fault.remedy("there is a `)` too many, here or above"));
                };
                let shape = Shape::List(std::mem::replace(&mut items, around));
                items.push(Node { source, bytes: first..at, shape });
            }
            _ if is_blank(letter) => {}
            _ => {
                at = text[at..]
                    .find(|own| is_blank(own) || "();?".contains(own))
                    .map_or(text.len(), |length| at + length);
                items.push(Node { source, bytes: start..at, shape: Shape::Word(text[start..at].to_lowercase()) });
            }
        }
    }
    match open.last() {
        Some(last) => {
            let fault = fault(left_open.unwrap_or(last.0), "this `(` is never closed");
            Err(fault.remedy("a `)` is missing at its end, or within it"))
        }
        None => Ok(items),
    }
}

/// Text that was pasted or joined may hold marks with no width.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}')
}

impl<'a> Node<'a> {
    pub fn location(&self) -> Location {
        self.source.locate(self.bytes.clone())
    }

    pub fn fault(&self, cause: impl Into<String>) -> Diagnostic {
        Diagnostic::error(cause).at(&self.location())
    }

    /// For a fault that was found with no place.
    pub fn blame<T>(&self, result: Read<T>) -> Read<T> {
        result.map_err(|fault| fault.at(&self.location()))
    }

    pub fn unsupported(&self, feature: &str) -> Diagnostic {
        let written = self.head().or(self.as_word()).map_or(String::new(), |word| format!(" (`{word}`)"));
        self.fault(format!("{feature}{written} are not supported")).remedy(
            "use STRIPS with types, negation, equality, disjunction, quantifiers, conditional effects and action costs",
        )
    }

    pub fn as_word(&self) -> Option<&str> {
        match &self.shape {
            Shape::Word(word) => Some(word),
            Shape::List(_) => None,
        }
    }

    pub fn word(&self, what: &str) -> Read<&str> {
        self.as_word().ok_or_else(|| self.fault(format!("expected {what}, not a list")).remedy("check the brackets"))
    }

    pub fn list(&self, what: &str) -> Read<&[Node<'a>]> {
        match &self.shape {
            Shape::Word(word) => {
                Err(self.fault(format!("expected {what}, not `{word}`")).remedy("write it in brackets"))
            }
            Shape::List(items) => Ok(items),
        }
    }

    /// The word that a list starts with.
    pub fn head(&self) -> Option<&str> {
        match &self.shape {
            Shape::Word(_) => None,
            Shape::List(items) => items.first()?.as_word(),
        }
    }

    /// What follows the first item of a list.
    pub fn rest(&self) -> &[Node<'a>] {
        match &self.shape {
            Shape::Word(_) => &[],
            Shape::List(items) => items.get(1..).unwrap_or_default(),
        }
    }

    /// The same, where there must be `N`. `form` shows how it is written.
    pub fn parts<const N: usize>(&self, form: &str) -> Read<&[Node<'a>; N]> {
        self.rest().try_into().map_err(|_| {
            let (head, given) = (self.head().unwrap_or_default(), self.rest().len());
            let cause = format!("`{head}` takes {}, not {given}", robsim_base::display::count(N, "part"));
            self.fault(cause).remedy(format!("write `{form}`"))
        })
    }
}
