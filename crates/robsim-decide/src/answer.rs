//! What a question is answered with.

use std::fmt;

use robsim_base::Diagnostic;
use robsim_logic::english::{Mood, Sentence};
use robsim_logic::look_ahead::Outlook;
use robsim_logic::{Engine, Proof, Term, World};

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The question as it was understood.
    pub question: String,
    /// Of the variables that do not start with `_`.
    pub names: Vec<String>,
    /// Each with a value for each name.
    pub solutions: Vec<Vec<Term>>,
    /// Whether there are more than were asked for.
    pub has_more: bool,
    pub proof: Option<Proof>,
    /// What it has written.
    pub output: String,
    pub outlooks: Vec<Outlook>,
}

/// With the first `most` solutions.
pub fn answer(engine: &mut Engine, sentence: &Sentence, most: usize, world: &dyn World) -> Result<Answer, Diagnostic> {
    let shown: Vec<usize> = (0..sentence.names.len()).filter(|&own| !sentence.names[own].starts_with('_')).collect();
    let proof = (sentence.mood == Mood::Why).then(|| engine.explain(&sentence.goal, world)).transpose()?;
    let most = if shown.is_empty() { 1 } else { most };
    let mut found = engine.answers(&sentence.goal, most.saturating_add(usize::from(!shown.is_empty())), world)?;
    let has_more = found.values.len() > most;
    found.values.truncate(most);
    Ok(Answer {
        question: sentence.text(),
        names: shown.iter().map(|&own| sentence.names[own].clone()).collect(),
        solutions: found.values.iter().map(|all| shown.iter().map(|&own| all[own].clone()).collect()).collect(),
        has_more,
        proof,
        output: found.effects.output,
        outlooks: found.effects.outlooks,
    })
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<String> = self.output.lines().map(Into::into).collect();
        match (&self.proof, self.solutions.is_empty()) {
            (Some(proof), is_false) => {
                lines.push(format!("It {}:\n{proof}", if is_false { "does not hold" } else { "holds" }))
            }
            (None, true) => lines.push("No.".into()),
            (None, false) if self.names.is_empty() => lines.push("Yes.".into()),
            (None, false) => {
                let line = |values: &Vec<Term>| {
                    self.names
                        .iter()
                        .zip(values)
                        .map(|(name, value)| format!("{name} = {value}"))
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                lines.extend(self.solutions.iter().map(line));
                lines.extend(self.has_more.then(|| format!("These are the first {}.", self.solutions.len())));
            }
        }
        out.write_str(&robsim_base::display::printable(&lines.join("\n")))
    }
}
