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
        if lines.is_empty() && Kind::Time.scale_of(unbracketed(cell(time))).is_ok() && !cell(time).starts_with('1') {
            columns
                .iter_mut()
                .enumerate()
                .filter(|(_, column)| column.unit.is_empty())
                .for_each(|(index, column)| column.unit = unbracketed(cell(index)).trim_matches('-').into());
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
    let times = columns.remove(time).quantities(Kind::Time)?;
    if times.len() < 2 {
        return Err(Diagnostic::error("a trajectory needs at least two rows of numbers below its header").at(&location));
    }
    if let Some(row) = (1..times.len()).find(|&row| times[row] - times[row - 1] < 1e-9) {
        let cause = format!("time must rise from row to row, but goes from {} s to {} s", times[row - 1], times[row]);
        return Err(Diagnostic::error(cause)
            .at(&source.locate_line(lines[row]))
            .remedy("sort the rows, and remove repeated ones"));
    }
    columns.retain(|column| !column.name.is_empty());
    Ok(TimeTable { times, columns })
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
    (name.trim_end_matches([' ', '/']), unit)
}

fn unbracketed(cell: &str) -> &str {
    cell.trim_start_matches(['[', '(']).trim_end_matches([']', ')']).trim()
}

/// A comma before three digits is a decimal mark only in a table that has no decimal point.
#[derive(Default)]
struct DecimalMarks {
    has_point: bool,
    doubtful: Option<(String, usize)>,
}

impl DecimalMarks {
    fn note(&mut self, cell: &str, line: usize) {
        self.has_point |= cell.contains('.');
        if self.doubtful.is_none()
            && cell
                .split_once(',')
                .is_some_and(|(whole, rest)| rest.len() == 3 && !whole.trim_start_matches('-').starts_with('0'))
        {
            self.doubtful = Some((cell.to_owned(), line));
        }
    }

    fn check(self, source: &Source) -> Result<(), Diagnostic> {
        let Some((cell, line)) = self.doubtful.filter(|_| self.has_point) else { return Ok(()) };
        let fault =
            Diagnostic::error(format!("`{cell}` could be {} or {}", cell.replace(',', "."), cell.replace(',', "")));
        Err(fault.at(&source.locate_line(line)).remedy("save the table with no thousands separators"))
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
