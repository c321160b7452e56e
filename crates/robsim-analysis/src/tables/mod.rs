//! Findings as tables for people. The terminal and the report show the same ones.

mod contact;
mod contents;
mod debrief;
mod digest;
mod drives;
mod federation;
mod fleet;
mod flyer;
mod task;
mod text;

use robsim_base::display::figure;
use robsim_base::units::Kind;
use serde::Serialize;

pub(crate) use contents::{quantity, text};
pub use digest::{Digest, Paste};
pub use drives::shaft_kinds;

#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub title: String,
    /// How to read it. Names in it stand in backticks.
    pub note: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Column {
    pub label: String,
    /// Empty if it has none, or if its cells differ in unit and each shows its own.
    pub unit: String,
    pub is_numeric: bool,
    /// Whether its cells are sentences, with names in backticks.
    pub is_prose: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub cells: Vec<String>,
    /// Whether something in it is beyond a limit.
    pub is_flagged: bool,
}

/// A cell before its column's unit is settled.
#[derive(Clone, Debug)]
pub enum Cell {
    Text(String),
    /// A sentence, with names in backticks.
    Prose(String),
    /// In SI units. `None` shows as a dash.
    Quantity(Option<f64>, Kind),
    /// A length in metres that is too small to show well in those.
    Millimetres(f64),
    /// In this unit, with so many decimals.
    Rounded(Option<f64>, &'static str, usize),
    /// A fraction.
    Percent(Option<f64>),
}

impl Cell {
    fn unit(&self) -> Option<&'static str> {
        match self {
            Self::Quantity(Some(_), kind) => Some(kind.customary().0),
            Self::Millimetres(_) => Some("mm"),
            Self::Rounded(Some(_), unit, _) => Some(unit),
            Self::Percent(Some(_)) => Some("%"),
            _ => None,
        }
    }

    fn number(&self) -> String {
        /// Below this a load or a motion is the rounding of a zero.
        const NOISE: f64 = 1e-10;
        match *self {
            Self::Text(ref text) | Self::Prose(ref text) => text.clone(),
            Self::Quantity(Some(time), Kind::Time) if Self::is_whole_milliseconds(time) => format!("{time:.3}"),
            Self::Quantity(Some(time), Kind::Time) => format!("{time:.6}"),
            Self::Quantity(Some(value), kind) => {
                figure(if value.abs() < NOISE { 0.0 } else { value * kind.customary().1 })
            }
            Self::Millimetres(value) => figure(if value.abs() < NOISE { 0.0 } else { 1e3 * value }),
            Self::Rounded(Some(value), _, decimals) => {
                format!("{:.decimals$}", if value.abs() < NOISE { 0.0 } else { value })
            }
            Self::Percent(Some(fraction)) if fraction >= 100.0 => ">9999".into(),
            // A margin that is just negative must not read as none.
            Self::Percent(Some(fraction)) if fraction.abs() < 0.0095 && fraction.abs() > NOISE => {
                format!("{:.1}", 100.0 * fraction)
            }
            Self::Percent(Some(fraction)) => format!("{:.0}", 100.0 * (fraction + NOISE)),
            _ => "–".into(),
        }
    }

    fn is_whole_milliseconds(time: f64) -> bool {
        (time * 1e3 - (time * 1e3).round()).abs() < 1e-4
    }
}

impl Table {
    /// Each row comes with whether it is flagged. Columns with nothing in them are left out.
    pub fn new(title: String, note: &str, labels: &[&str], rows: Vec<(Vec<Cell>, bool)>) -> Self {
        let mut table = Self { title, note: note.into(), columns: Vec::new(), rows: Vec::new() };
        table.rows = rows.iter().map(|&(_, is_flagged)| Row { cells: Vec::new(), is_flagged }).collect();
        for (index, label) in labels.iter().enumerate() {
            let cells = || rows.iter().map(|(cells, _)| &cells[index]);
            let is_numeric = cells().any(|cell| !matches!(cell, Cell::Text(_) | Cell::Prose(_)));
            let first = cells().find_map(Cell::unit);
            let has_words = |cell: &Cell| matches!(cell, Cell::Text(text) | Cell::Prose(text) if !text.is_empty());
            if first.is_none() && !cells().any(has_words) {
                continue;
            }
            let is_mixed = cells().any(|cell| match cell {
                Cell::Quantity(_, kind) => Some(kind.customary().0) != first,
                Cell::Millimetres(_) => cell.unit() != first,
                _ => false,
            });
            let shared = first.filter(|_| !is_mixed);
            for (row, cell) in table.rows.iter_mut().zip(cells()) {
                let own_unit = cell.unit().filter(|_| shared.is_none()).unwrap_or_default();
                row.cells.push(format!("{} {own_unit}", cell.number()).trim_end().into());
            }
            let (unit, is_prose) =
                (shared.unwrap_or_default().into(), cells().any(|own| matches!(own, Cell::Prose(_))));
            table.columns.push(Column { label: (*label).into(), unit, is_numeric, is_prose });
        }
        table
    }
}
