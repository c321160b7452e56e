//! Tables of numbers over time, from CSV as loggers and spreadsheets save it.

use robsim_base::units::{self, Kind};
use robsim_base::{Diagnostic, Location, Source};

pub struct Column {
    pub name: String,
    /// Empty if the header gives none.
    pub unit: String,
    /// The header's line.
    pub location: Location,
    /// For a column that holds something other than numbers, the first such place.
    values: Result<Vec<f64>, Diagnostic>,
}

impl Column {
    /// The values in SI units.
    pub fn quantities(&self, kind: Kind) -> Result<Vec<f64>, Diagnostic> {
        let in_column =
            |fault: Diagnostic| Diagnostic { cause: format!("column `{}`: {}", self.name, fault.cause), ..fault };
        let scale = if self.unit.is_empty() { Ok(1.0) } else { kind.scale_of(&self.unit) };
        let scale = scale.map_err(|fault| in_column(fault).at(&self.location))?;
        Ok(self.values.as_ref().map_err(|fault| in_column(fault.clone()))?.iter().map(|value| value * scale).collect())
    }
}

pub struct TimeTable {
    /// In seconds, strictly rising.
    pub times: Vec<f64>,
    /// All but that of time.
    pub columns: Vec<Column>,
}

pub fn read(source: &Source) -> Result<TimeTable, Diagnostic> {
    let (delimiter, header_line, header) = find_header(source)?;
    let location = source.locate_line(header_line);
    let column = |cell: &String| {
        let (name, unit) = split_unit(cell);
        Column { name: name.into(), unit: unit.into(), location: location.clone(), values: Ok(Vec::new()) }
    };
    let mut columns: Vec<Column> = header.iter().map(column).collect();
    let time = columns.iter().position(|column| is_time(&column.name)).unwrap_or(0);
    let (mut lines, mut marks) = (Vec::new(), DecimalMarks::default());
    for (line, cells) in rows(source, delimiter).skip_while(|(line, _)| *line <= header_line) {
        let cell = |index: usize| cells.get(index).map_or("", String::as_str);
        if lines.is_empty() && cells != header && cells.iter().all(|cell| number(cell).is_err()) {
            take_units(&mut columns, &cells).map_err(|fault| fault.at(&source.locate_line(line)))?;
        } else if cells != header {
            if cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
                let fault = Diagnostic::error(format!(
                    "this row has {} cells, but the header has {}",
                    cells.len(),
                    columns.len()
                ));
                return Err(fault
                    .at(&source.locate_line(line))
                    .remedy("with decimal commas, separate the cells by semicolons"));
            }
            for (index, column) in columns.iter_mut().enumerate() {
                let Ok(values) = &mut column.values else { continue };
                match number(cell(index)).inspect(|_| marks.note(cell(index), line)) {
                    Ok(value) => values.push(value),
                    Err(fault) => column.values = Err(fault.at(&source.locate_line(line))),
                }
            }
            lines.push(line);
        }
    }
    marks.check(source)?;
    let mut clock = columns.remove(time);
    // No time is in megaseconds or siemens.
    clock.unit = clock.unit.to_lowercase();
    let times = clock.quantities(Kind::Time)?;
    if times.len() < 2 {
        return Err(Diagnostic::error("a trajectory needs at least two rows of numbers below its header").at(&location));
    }
    if let Some(row) = (1..times.len()).find(|&row| times[row] - times[row - 1] < 1e-9) {
        let cause = format!("time must rise from row to row, but goes from {} s to {} s", times[row - 1], times[row]);
        return Err(Diagnostic::error(cause)
            .at(&source.locate_line(lines[row]))
            .remedy("sort the rows, and remove repeated ones"));
    }
    columns.retain(|column| !column.name.is_empty() || column.values.is_ok());
    let hint = unit_in_prose(source, lines[0]).filter(|_| columns.iter().all(|column| column.unit.is_empty()));
    for column in &mut columns {
        if column.name.is_empty() {
            column.name = "(no heading)".into();
        } else if let Some((word, line)) = &hint {
            let fault = Diagnostic::error(format!("it has no unit, but this line speaks of `{word}`"))
                .at(&source.locate_line(*line));
            column.values = Err(fault.remedy("put each unit into its heading: elbow [deg]"));
        }
    }
    Ok(TimeTable { times, columns })
}

/// From a row of units below the header.
fn take_units(columns: &mut [Column], cells: &[String]) -> Result<(), Diagnostic> {
    let mut last = "";
    for (index, column) in columns.iter_mut().enumerate() {
        let cell = cells.get(index).map_or("", |cell| unbracketed(cell));
        let unit = cell.trim_matches('-');
        if !unit.is_empty() && !column.unit.is_empty() && !unit.eq_ignore_ascii_case(&column.unit) {
            return Err(Diagnostic::error(format!(
                "column `{}` is in `{}` by its heading, but in `{unit}` by this row",
                column.name, column.unit
            )));
        }
        if cell.is_empty()
            && column.unit.is_empty()
            && !column.name.is_empty()
            && NOT_SI.contains(&last.to_lowercase().as_str())
        {
            let fault = Diagnostic::error(format!(
                "column `{}` has no unit here, and may or may not share `{last}`",
                column.name
            ));
            return Err(fault.remedy("give each column its own unit"));
        }
        if !unit.is_empty() {
            (column.unit, last) = (unit.into(), unit);
        }
    }
    Ok(())
}

/// Units that a title or a comment may name for the whole table.
const NOT_SI: [&str; 7] = ["deg", "degree", "degrees", "°", "mm", "millimetres", "millimeters"];

/// Such a unit above line `end`, and its line.
fn unit_in_prose(source: &Source, end: usize) -> Option<(String, usize)> {
    source.text().lines().take(end - 1).enumerate().find_map(|(index, line)| {
        let mut words = line.split(|c: char| !c.is_alphabetic() && c != '°').map(str::to_lowercase);
        Some((words.find(|word| NOT_SI.contains(&word.as_str()))?, index + 1))
    })
}

/// The rows that are neither empty nor comments, each with its line.
fn rows(source: &Source, delimiter: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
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
        let is_comment = cells.first().is_some_and(|cell| is_remark(cell) && !is_time(split_unit(cell).0));
        (!is_comment && cells.iter().any(|cell| !cell.is_empty()))
            .then_some((position.line() as usize + skipped, cells))
    })
}

/// The first row with a time column and another, under the first delimiter that gives one. Rows above it are titles.
fn find_header(source: &Source) -> Result<(u8, usize, Vec<String>), Diagnostic> {
    const TITLE_ROWS: usize = 100;
    let is_header = |cells: &[String]| {
        let names = || cells.iter().filter(|cell| !cell.is_empty());
        names().count() > 1 && names().any(|cell| is_time(split_unit(cell).0))
    };
    let found = [b'\t', b';', b',', b'|', b' '].into_iter().find_map(|delimiter| {
        rows(source, delimiter)
            .take(TITLE_ROWS)
            .find(|(_, cells)| is_header(cells))
            .map(|(line, cells)| (delimiter, line, cells))
    });
    found.ok_or_else(|| {
        let fault = Diagnostic::error("this table has no header with a `time` column").at(&source.locate_line(1));
        fault.remedy("start it with a row such as: time [s],shoulder [deg],elbow [deg]")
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

fn is_time(name: &str) -> bool {
    ["time", "t", "timestamp"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// `elbow [deg]`, `elbow (deg)` and `elbow_deg` give `elbow` and `deg`.
fn split_unit(cell: &str) -> (&str, &str) {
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

fn unbracketed(cell: &str) -> &str {
    cell.trim_start_matches(['[', '(']).trim_end_matches([']', ')']).trim()
}

/// A mark before three digits is a decimal mark only in a table that does not use the other one.
#[derive(Default)]
struct DecimalMarks {
    /// Of points, and of commas.
    is_used: [bool; 2],
    doubtful: [Option<(String, usize)>; 2],
}

impl DecimalMarks {
    fn note(&mut self, cell: &str, line: usize) {
        for (which, mark) in ['.', ','].into_iter().enumerate() {
            let Some((whole, rest)) = cell.split_once(mark) else { continue };
            self.is_used[which] = true;
            if self.doubtful[which].is_none() && rest.len() == 3 && !whole.trim_start_matches('-').starts_with('0') {
                self.doubtful[which] = Some((cell.to_owned(), line));
            }
        }
    }

    fn check(self, source: &Source) -> Result<(), Diagnostic> {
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

fn number(cell: &str) -> Result<f64, Diagnostic> {
    if cell.is_empty() {
        return Err(Diagnostic::error("this row has no value").remedy("fill it in, or remove the row"));
    }
    let parsed = cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse());
    units::sound(parsed.map_err(|_| {
        Diagnostic::error(format!("`{cell}` is not a number")).remedy("units go in the header: elbow [deg]")
    })?)
}
