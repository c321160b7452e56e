//! Tables with one named thing a row.

use robsim_base::{Diagnostic, Location, Source};

use super::cells::{DecimalMarks, find_header, number, rows, split_unit, unbracketed};

pub(crate) struct Records {
    pub header: Location,
    /// The headings, as keys are spelt.
    pub keys: Vec<String>,
    /// The cells that are filled, each with its key. A number has its column's unit.
    pub rows: Vec<(Location, Vec<(String, String)>)>,
}

fn is_name(heading: &str) -> bool {
    heading.eq_ignore_ascii_case("name")
}

/// `aliases` gives the keys for which other headings stand.
pub(crate) fn read(source: &Source, aliases: &[(&str, &str)]) -> Result<Records, Diagnostic> {
    const EMPTY: [&str; 7] = ["", "-", "–", "—", "n/a", "na", "null"];
    let (delimiter, header_line, header) = find_header(source, is_name).ok_or_else(|| {
        let fault = Diagnostic::error("this table has no header with a `name` column").at(&source.locate_line(1));
        fault.remedy("start it with a row such as: name,resistance [ohm],mass [g]")
    })?;
    let key = |heading: &String| {
        split_unit(heading)
            .0
            .to_lowercase()
            .split([' ', '-', '_', '.', '\n', '\u{a0}'])
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_")
    };
    let keys: Vec<String> = header
        .iter()
        .map(key)
        .map(|key| aliases.iter().find(|own| own.0 == key).map_or(key, |own| own.1.into()))
        .collect();
    let mut units: Vec<String> =
        header.iter().map(|heading| split_unit(heading).1.trim_matches('-').to_owned()).collect();
    let name = keys.iter().position(|key| is_name(key)).unwrap_or(0);
    let (mut all, mut marks) = (Vec::new(), DecimalMarks::default());
    // Semicolons part the cells where commas are the decimal marks.
    let (mut is_continental, mut has_points) = (delimiter == b';', false);
    for (line, cells) in
        rows(source, delimiter, is_name).filter(|(line, cells)| *line > header_line && *cells != header)
    {
        let is_filled = |cell: &str| !EMPTY.contains(&cell.to_lowercase().as_str());
        if cells.iter().skip(keys.len()).any(|cell| !cell.is_empty()) {
            let fault =
                Diagnostic::error(format!("this row has {} cells, but the header has {}", cells.len(), keys.len()));
            return Err(fault
                .at(&source.locate_line(line))
                .remedy("with decimal commas, separate the cells by semicolons"));
        }
        if all.is_empty()
            && cells.get(name).is_none_or(|own| !is_filled(own))
            && cells.iter().all(|cell| number(cell).is_err())
        {
            units
                .iter_mut()
                .zip(&cells)
                .filter(|(_, cell)| is_filled(cell))
                .for_each(|(unit, cell)| *unit = unbracketed(cell).into());
            continue;
        }
        // A sub-heading, or a spreadsheet's sum.
        let is_sum =
            cells.get(name).is_some_and(|own| ["total", "totals", "sum"].contains(&own.to_lowercase().as_str()));
        if is_sum
            || cells.iter().filter(|cell| is_filled(cell)).count() == 1
                && number(&cells[0]).is_err()
                && is_filled(&cells[0])
        {
            continue;
        }
        let filled = keys.iter().zip(&units).zip(&cells).filter(|((key, _), cell)| !key.is_empty() && is_filled(cell));
        let value = |((key, unit), cell): ((&String, &String), &String)| match number(cell) {
            Ok(value) if !is_name(key) && key != "source" => {
                marks.note(cell, line);
                has_points |= cell.contains('.');
                is_continental &=
                    cell.split_once('.').is_none_or(|(whole, rest)| rest.len() == 3 && !whole.starts_with('0'));
                (key.clone(), format!("{value} {unit}"))
            }
            _ => (key.clone(), cell.clone()),
        };
        all.push((source.locate_line(line), filled.map(value).collect()));
    }
    if is_continental && has_points {
        marks.note("0,0", header_line);
    }
    marks.check(source)?;
    if all.is_empty() {
        return Err(Diagnostic::error("this table has no rows below its header").at(&source.locate_line(header_line)));
    }
    Ok(Records {
        header: source.locate_line(header_line),
        keys: keys.into_iter().filter(|key| !key.is_empty()).collect(),
        rows: all,
    })
}
