//! Goals that make and write text.

use robsim_base::{Diagnostic, limits};

use super::builtins::needs;
use super::{Machine, Outcome, evaluate};
use crate::Term;

/// Knows `~w`, `~a`, `~d`, `~q`, `~p`, `~s`, `~Nf`, `~n` and `~~`.
fn format(goal: &Term, pattern: &str, values: Vec<Term>) -> Result<String, Diagnostic> {
    let (mut letters, mut values, mut text) = (pattern.chars().peekable(), values.into_iter(), String::new());
    let mut value = || values.next().ok_or_else(|| needs(goal, "more values"));
    while let Some(letter) = letters.next() {
        if letter != '~' {
            text.push(letter);
            continue;
        }
        let digits: String = std::iter::from_fn(|| letters.next_if(char::is_ascii_digit)).collect();
        text += &match letters.next() {
            Some('w' | 'a' | 'd' | 's') => value()?.text(),
            Some('q' | 'p') => value()?.to_string(),
            Some('f') => {
                let decimals = digits.parse::<u8>().unwrap_or(6).into();
                format!("{:.decimals$}", evaluate(&value()?)?.as_number().unwrap_or(f64::NAN))
            }
            Some('n') => "\n".into(),
            Some('~') => "~".into(),
            _ => return Err(needs(goal, "one of `w`, `a`, `d`, `q`, `f`, `n` or `~` after each `~`")),
        };
    }
    Ok(text)
}

impl Machine<'_, '_> {
    pub(super) fn text(&mut self, goal: &Term) -> Outcome {
        let written = match goal.parts() {
            ("atom_length", [own, length]) if own.is_ground() => {
                return self.unify(length, &Term::Int(own.text().chars().count() as i64));
            }
            ("atomic_list_concat", [parts, between @ .., whole]) => {
                let between = between.first().map(Term::text).unwrap_or_default();
                let Some(parts) = parts.as_list().filter(|_| parts.is_ground()) else {
                    let whole = whole.as_atom().filter(|_| !between.is_empty());
                    let pieces = whole.ok_or_else(|| needs(goal, "all its parts"))?.split(&between);
                    return self.unify(parts, &Term::list(pieces.map(Term::atom).collect()));
                };
                let mut text = String::new();
                for (index, own) in parts.iter().enumerate() {
                    text.extend([if index > 0 { &between } else { "" }, &own.text()]);
                    if text.len() > limits::ATOM_BYTES {
                        return Err(Diagnostic::error(format!("an atom is limited to {} bytes", limits::ATOM_BYTES)));
                    }
                }
                self.context.steps += 16 + text.len() as u64 / 4;
                return self.unify(whole, &Term::atom(&text));
            }
            ("nl", _) => "\n".into(),
            ("write" | "print", [own]) => own.text(),
            ("writeln", [own]) => own.text() + "\n",
            ("format", [pattern, values @ ..]) => format(
                goal,
                &pattern.text(),
                values.first().and_then(Term::as_list).unwrap_or_else(|| values.to_vec()),
            )?,
            _ => return Err(needs(goal, "an atom")),
        };
        self.context.steps += written.len() as u64 / 4;
        self.context.effects.output += &written;
        Ok(true)
    }
}
