//! The rows and cells of CSV, as loggers and spreadsheets save it.

use robsim_base::{Diagnostic, Source, units};

/// The rows that are neither empty nor comments, each with its line. `is_key` knows the heading of the key column.
pub(super) fn rows(
    source: &Source,
    delimiter: u8,
    is_key: fn(&str) -> bool,
) -> impl Iterator<Item = (usize, Vec<String>)> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(source.text().as_bytes());
    reader.into_records().filter_map(move |record| {
        let record = record.ok()?;
        // The reader gives the place where the last record ended, before any empty lines.
        let position = record.position()?;
        let skipped =
            source.text().as_bytes()[position.byte() as usize..].iter().take_while(|byte| **byte == b'\n').count();
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"').trim().to_owned());
        let mut cells: Vec<String> = cells.collect();
        if delimiter == b' ' {
            cells = join_units(cells);
        }
        let is_comment = cells.first().is_some_and(|cell| is_remark(cell) && !is_key(split_unit(cell).0));
        (!is_comment && cells.iter().any(|cell| !cell.is_empty()))
            .then_some((position.line() as usize + skipped, cells))
    })
}

/// The delimiter, line and cells of the first row with the key column and another. Rows above it are titles.
pub(super) fn find_header(source: &Source, is_key: fn(&str) -> bool) -> Option<(u8, usize, Vec<String>)> {
    const TITLE_ROWS: usize = 100;
    let is_header = |cells: &[String]| {
        let names = || cells.iter().filter(|cell| !cell.is_empty());
        names().count() > 1 && names().any(|cell| is_key(split_unit(cell).0))
    };
    [b'\t', b';', b',', b'|', b' '].into_iter().find_map(|delimiter| {
        rows(source, delimiter, is_key)
            .take(TITLE_ROWS)
            .find(|(_, cells)| is_header(cells))
            .map(|(line, cells)| (delimiter, line, cells))
    })
}

/// Between spaces, a unit in brackets belongs to the word before it, and a `#` to the word after it.
fn join_units(words: Vec<String>) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for word in words.into_iter().filter(|word| !word.is_empty()) {
        match cells.last_mut() {
            Some(last) if last == "#" || (word.starts_with(['[', '(']) && !last.ends_with([']', ')'])) => {
                *last += &word
            }
            _ => cells.push(word),
        }
    }
    cells
}

/// A spreadsheet's `#N/A` or `#DIV/0!` is a bad number, and must not take its row away unseen.
fn is_remark(cell: &str) -> bool {
    cell.starts_with('#') && !cell.ends_with(['!', '?']) && cell != "#N/A" && !cell.starts_with("####")
}

/// `elbow [deg]`, `elbow (deg)` and `elbow_deg` give `elbow` and `deg`.
pub(super) fn split_unit(cell: &str) -> (&str, &str) {
    let cell = cell.trim_start_matches(['#', '\'', ' ']);
    let open = if cell.ends_with(']') { cell.rfind('[') } else { cell.rfind('(').filter(|_| cell.ends_with(')')) };
    // With no brackets, only a unit that no joint would be named for counts as one.
    const PLAIN: [&str; 9] = ["s", "sec", "ms", "us", "ns", "deg", "rad", "mm", "°"];
    let suffixed =
        || cell.rsplit_once(['_', ' ', '/']).filter(|(_, unit)| PLAIN.contains(&unit.to_lowercase().as_str()));
    let (name, unit) =
        open.map(|open| (&cell[..open], unbracketed(&cell[open..]))).or_else(suffixed).unwrap_or((cell, ""));
    let name = name.trim_end_matches([' ', '/', ',', '\n']);
    (name.strip_suffix(" in").filter(|_| !unit.is_empty()).unwrap_or(name), unit)
}

pub(super) fn unbracketed(cell: &str) -> &str {
    cell.trim_start_matches(['[', '(']).trim_end_matches([']', ')']).trim()
}

/// A mark before three digits is a decimal mark only in a table that does not use the other one.
#[derive(Default)]
pub(super) struct DecimalMarks {
    /// Of points, and of commas.
    is_used: [bool; 2],
    doubtful: [Option<(String, usize)>; 2],
}

impl DecimalMarks {
    pub(super) fn note(&mut self, cell: &str, line: usize) {
        for (which, mark) in ['.', ','].into_iter().enumerate() {
            let Some((whole, rest)) = cell.split_once(mark) else { continue };
            self.is_used[which] = true;
            if self.doubtful[which].is_none() && rest.len() == 3 && !whole.trim_start_matches('-').starts_with('0') {
                self.doubtful[which] = Some((cell.to_owned(), line));
            }
        }
    }

    pub(super) fn check(self, source: &Source) -> Result<(), Diagnostic> {
        let Some((cell, line)) = self.doubtful.into_iter().flatten().next().filter(|_| self.is_used == [true; 2])
        else {
            return Ok(());
        };
        let fault = Diagnostic::error(format!(
            "`{cell}` could be {} or {}",
            cell.replace(',', "."),
            cell.replace([',', '.'], "")
        ));
        Err(fault
            .at(&source.locate_line(line))
            .remedy("save the table with one decimal mark, and no thousands separators"))
    }
}

pub(super) fn number(cell: &str) -> Result<f64, Diagnostic> {
    if cell.is_empty() {
        return Err(Diagnostic::error("this row has no value").remedy("fill it in, or remove the row"));
    }
    if let Ok(plain) = cell.parse() {
        return units::sound(plain);
    }
    let groups: Vec<&str> = cell.split([' ', '\u{a0}', '\u{202f}']).collect();
    let is_thousands = |group: &&str| group.bytes().take_while(u8::is_ascii_digit).count() == 3;
    let joined = if groups[1..].iter().all(is_thousands) { groups.concat() } else { cell.to_owned() };
    let parsed = joined.replace(',', ".").replace('−', "-").parse();
    units::sound(parsed.map_err(|_| {
        Diagnostic::error(format!("`{cell}` is not a number")).remedy("units go in the header: elbow [deg]")
    })?)
}
