//! Tables and summaries for a terminal.

use std::fmt;

use robsim_base::display::printable;
use robsim_decide::{Decision, Kind};
use unicode_width::UnicodeWidthStr;

use super::{Digest, Table};

const LINE: usize = 100;

/// The verdict comes last, where a terminal leaves the eye.
impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = vec![self.title.clone()];
        parts.extend(self.tables.iter().map(ToString::to_string));
        parts.extend((!self.decisions.is_empty()).then(|| decisions(&self.decisions)));
        let list =
            |items: &[String]| items.iter().map(|item| format!("\n{}", wrapped(item, "  - "))).collect::<String>();
        parts
            .extend(self.paste.as_ref().map(|own| format!("{}\n\n{}", wrapped(&own.heading, ""), own.toml.trim_end())));
        if !self.assumptions.is_empty() {
            parts.push(format!("Assumptions{}", list(&self.assumptions)));
        }
        parts.push(format!("{}{}", self.verdict, list(&self.failures)));
        out.write_str(&printable(&parts.join("\n\n")))
    }
}

/// A long log is shown with few of its firings, and by its beginning and its end.
fn decisions(all: &[Decision]) -> String {
    const SHOWN: usize = 60;
    let is_routine = |own: &Decision| matches!(own.kind, Kind::Rule | Kind::Withdrawal) && own.trees.is_empty();
    let kept: Vec<&Decision> = all.iter().filter(|own| all.len() <= SHOWN || !is_routine(own)).collect();
    let shown = kept.iter().enumerate().filter(|own| own.0 < SHOWN / 2 || own.0 + SHOWN / 2 >= kept.len());
    let mut lines = vec!["Decisions".to_owned()];
    for (_, own) in shown {
        let mark = if matches!(own.kind, Kind::Surprise | Kind::Failure) { '!' } else { ' ' };
        let steps: Vec<&str> = own.steps.iter().filter(|_| own.kind == Kind::Plan).map(|own| &*own.action).collect();
        let steps = if steps.is_empty() { String::new() } else { format!(": {}", steps.join(", ")) };
        lines.push(wrapped(&format!("{}{steps}", own.text), &format!("{mark} {:7.2} s  ", own.time)));
        let proof = own.proof.iter().filter(|_| own.kind == Kind::Remark).map(ToString::to_string).collect::<String>();
        lines.extend(proof.lines().map(|own| format!("{:15}{own}", "")));
    }
    lines.extend((all.len() > SHOWN).then(|| format!("  The report and the JSON summary have all {}.", all.len())));
    lines.join("\n")
}

/// `text` in lines that fit, the first after `lead` and the others under it.
fn wrapped(text: &str, lead: &str) -> String {
    let mut lines = vec![lead.to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() == lead.len() => *line += word,
            Some(line) if line.width() + 1 + word.width() <= LINE => *line += &format!(" {word}"),
            _ => lines.push(format!("{}{word}", " ".repeat(lead.len()))),
        }
    }
    lines.join("\n")
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A label's last word goes on a line of its own, which keeps wide tables within a terminal.
        let halves: Vec<(&str, &str)> =
            self.columns.iter().map(|column| column.label.rsplit_once(' ').unwrap_or(("", &column.label))).collect();
        let mut lines: Vec<(Vec<&str>, bool)> = vec![
            (halves.iter().map(|halves| halves.0).collect(), false),
            (halves.iter().map(|halves| halves.1).collect(), false),
            (self.columns.iter().map(|column| column.unit.as_str()).collect(), false),
        ];
        lines.retain(|(cells, _)| cells.iter().any(|cell| !cell.is_empty()));
        lines.extend(self.rows.iter().map(|row| (row.cells.iter().map(String::as_str).collect(), row.is_flagged)));
        let widths: Vec<usize> = (0..self.columns.len())
            .map(|index| lines.iter().map(|(cells, _)| cells[index].width()).max().unwrap_or(0))
            .collect();
        write!(out, "{}", self.title)?;
        for (cells, is_flagged) in lines {
            let padded = cells.iter().zip(&self.columns).zip(&widths).map(|((cell, column), width)| {
                let padding = " ".repeat(width - cell.width());
                if column.is_numeric { format!("{padding}{cell}") } else { format!("{cell}{padding}") }
            });
            write!(
                out,
                "\n{} {}",
                if is_flagged { "!" } else { " " },
                padded.collect::<Vec<_>>().join("  ").trim_end()
            )?;
        }
        if self.note.is_empty() { Ok(()) } else { write!(out, "\n{}", wrapped(&self.note, "  ")) }
    }
}
