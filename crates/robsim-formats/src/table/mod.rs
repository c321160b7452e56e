//! Tables of numbers over time, from CSV as loggers and spreadsheets save it.

mod cells;
pub(crate) mod records;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Location, Source};

use cells::{DecimalMarks, find_header, number, rows, split_unit, unbracketed};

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
        let read = kind.reader(&self.unit).map_err(|fault| in_column(fault).at(&self.location))?;
        Ok(self.values.as_ref().map_err(|fault| in_column(fault.clone()))?.iter().copied().map(read).collect())
    }
}

pub struct TimeTable {
    /// In seconds, strictly rising.
    pub times: Vec<f64>,
    /// All but that of time.
    pub columns: Vec<Column>,
}

pub fn read(source: &Source) -> Result<TimeTable, Diagnostic> {
    let (delimiter, header_line, header) = find_header(source, is_time).ok_or_else(|| {
        let fault = Diagnostic::error("this table has no header with a `time` column").at(&source.locate_line(1));
        fault.remedy("start it with a row such as: time [s],shoulder [deg],elbow [deg]")
    })?;
    let location = source.locate_line(header_line);
    let column = |cell: &String| {
        let (name, unit) = split_unit(cell);
        Column { name: name.into(), unit: unit.into(), location: location.clone(), values: Ok(Vec::new()) }
    };
    let mut columns: Vec<Column> = header.iter().map(column).collect();
    let time = columns.iter().position(|column| is_time(&column.name)).unwrap_or(0);
    let (mut lines, mut marks) = (Vec::new(), DecimalMarks::default());
    for (line, cells) in rows(source, delimiter, is_time).skip_while(|(line, _)| *line <= header_line) {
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

fn is_time(name: &str) -> bool {
    ["time", "t", "timestamp"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Rows of numbers with no header. Any lines of words above them are passed over.
pub(crate) fn grid(source: &Source) -> Result<Vec<Vec<f64>>, Diagnostic> {
    let last = source.text().lines().rfind(|line| line.contains(|own: char| own.is_ascii_digit())).unwrap_or_default();
    let delimiter = [b';', b'\t', b',', b'|'].into_iter().find(|own| last.as_bytes().contains(own)).unwrap_or(b' ');
    let filled = cells::rows(source, delimiter, |_| false).map(|(line, mut cells)| {
        cells.retain(|cell| delimiter != b' ' || !cell.is_empty());
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        (line, cells)
    });
    let rows =
        filled.filter(|own| !own.1.is_empty()).skip_while(|own| own.1.iter().all(|cell| cells::number(cell).is_err()));
    let numbers = |(line, cells): (usize, Vec<String>)| {
        cells.iter().map(|cell| cells::number(cell).map_err(|fault| fault.at(&source.locate_line(line)))).collect()
    };
    rows.map(numbers).collect()
}
