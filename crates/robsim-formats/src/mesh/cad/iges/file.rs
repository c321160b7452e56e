//! The entities of an IGES 5.3 file, in its usual form of 80 columns.

use robsim_base::{Diagnostic, Location, Source, limits};

use crate::mesh::cad::unhandled;
use crate::mesh::{beyond_limit, damaged};

pub(super) struct File<'a> {
    source: &'a Source,
    /// Each line of the directory, with its number in the file.
    directory: Vec<(usize, &'a str)>,
    parameters: Vec<&'a str>,
    /// Between parameters, and after the last.
    delimiters: [char; 2],
    pub metres: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Entity<'a> {
    file: &'a File<'a>,
    /// Of its first line in the directory, from 0.
    pub index: usize,
}

/// An entity's parameters, counted from 1 as the specification counts them. Text is NaN.
pub(super) struct Numbers<'a>(Entity<'a>, Vec<f64>);

fn number(word: &str) -> Option<f64> {
    if word.trim().is_empty() { Some(0.0) } else { word.trim().replace(['D', 'd'], "E").parse().ok() }
}

/// The fields of the global section, in which `3Ha,b` is a string of three letters.
fn fields(mut text: &str, separator: char) -> Vec<&str> {
    const NEEDED: usize = 16;
    let mut fields = Vec::new();
    while fields.len() < NEEDED {
        let string = text.split_once('H').and_then(|(count, rest)| rest.split_at_checked(count.trim().parse().ok()?));
        let (plain, rest) = string.map_or(text, |(_, rest)| rest).split_once(separator).unwrap_or_default();
        fields.push(string.map_or(plain, |(string, _)| string));
        text = rest;
    }
    fields
}

fn metres(global: &[&str]) -> Option<f64> {
    let units = [("IN", 0.0254), ("MM", 1e-3), ("", f64::NAN), ("FT", 0.3048), ("MI", 1609.344), ("M", 1.0)];
    let more = [("KM", 1e3), ("MIL", 2.54e-5), ("UM", 1e-6), ("CM", 1e-2), ("UIN", 2.54e-8), ("INCH", 0.0254)];
    let mut units = units.into_iter().chain(more);
    let (_, unit) = match number(global[13])? as usize {
        3 => units.find(|(name, _)| name.eq_ignore_ascii_case(global[14]))?,
        flag => units.take(11).nth(flag.saturating_sub(1))?,
    };
    Some(unit / number(global[12]).map(|scale| if scale == 0.0 { 1.0 } else { scale })?).filter(|&size| size > 0.0)
}

impl<'a> File<'a> {
    pub fn new(source: &'a Source) -> Result<Self, Diagnostic> {
        let (mut global, mut directory, mut parameters, mut is_ended) = (String::new(), Vec::new(), Vec::new(), false);
        for (index, line) in source.text().lines().enumerate() {
            let Some((column, section)) = line.char_indices().nth(72) else { continue };
            match section {
                'G' => global.extend(line[..column].chars().map(|letter| if letter.is_ascii() { letter } else { '_' })),
                'D' => directory.push((index + 1, line)),
                'P' => parameters.push(&line[..line.char_indices().nth(64).map_or(0, |(end, _)| end)]),
                'T' => is_ended = true,
                _ => {}
            }
        }
        if !is_ended || directory.len() % 2 == 1 {
            return Err(damaged("it is cut short, before its terminate section"));
        }
        let separator = global.trim_start().strip_prefix("1H").and_then(|rest| rest.chars().next()).unwrap_or(',');
        let global = fields(&global, separator);
        let delimiters = [separator, global[1].trim().chars().next().unwrap_or(';')];
        let metres = metres(&global).ok_or_else(|| damaged("its global section states no known unit and scale"))?;
        Ok(Self { source, directory, parameters, delimiters, metres })
    }

    pub fn entities(&'a self) -> impl Iterator<Item = Entity<'a>> {
        (0..self.directory.len()).step_by(2).map(|index| Entity { file: self, index })
    }
}

impl<'a> Entity<'a> {
    /// One of the 20 fields of its directory entry, counted from 1.
    fn field(self, number: usize) -> i64 {
        let (line, column) = (self.file.directory[self.index + (number - 1) / 10].1, (number - 1) % 10 * 8);
        line.get(column..column + 8).and_then(|text| text.trim().replace(' ', "0").parse().ok()).unwrap_or(0)
    }

    pub fn kind(self) -> i64 {
        self.field(1)
    }

    pub fn form(self) -> i64 {
        self.field(15)
    }

    /// Whether it is geometry in its own right, and not a piece of another entity or an annotation.
    pub fn stands_alone(self) -> bool {
        self.field(9) / 10_000 % 2 == 0 && matches!(self.field(9) / 100 % 100, 0 | 2 | 3)
    }

    pub fn matrix(self) -> Result<Option<Self>, Diagnostic> {
        (self.field(7) != 0).then(|| self.follow(self.field(7) as f64)).transpose()
    }

    pub fn color(self) -> Option<[f64; 4]> {
        let bits = match self.field(13) {
            pointer @ ..0 => {
                let [red, green, blue] = self.follow(-pointer as f64).ok()?.numbers().ok()?.array(1).ok()?;
                return Some([red / 100.0, green / 100.0, blue / 100.0, 1.0]);
            }
            number => [0u8, 1, 2, 4, 3, 5, 6, 7].get((number as usize).checked_sub(1)?).copied()?,
        };
        Some([bits & 1, bits >> 1 & 1, bits >> 2, 1].map(f64::from))
    }

    pub fn location(self) -> Location {
        self.file.source.locate_line(self.file.directory[self.index].0)
    }

    pub fn fault(self, cause: impl Into<String>) -> Diagnostic {
        damaged(cause).at(&self.location())
    }

    pub fn unhandled(self) -> Diagnostic {
        let name = match self.kind() {
            104 => "hyperbola or parabola",
            106 => "copious data",
            108 => "bounded plane",
            112 | 114 => "parametric spline",
            118 => "ruled surface",
            130 | 140 => "offset",
            143 => "bounded surface",
            150..=184 | 430 => "constructive solid",
            186 | 502..=514 => "B-rep solid",
            190..=198 => "analytic surface",
            408 | 412 | 414 | 416 => "subfigure or external file",
            _ => "out of place here",
        };
        unhandled(format_args!("the IGES entity {} ({name})", self.kind())).at(&self.location())
    }

    fn follow(self, pointer: f64) -> Result<Self, Diagnostic> {
        let index =
            (pointer as usize).checked_sub(1).filter(|index| index % 2 == 0 && *index < self.file.directory.len());
        index.map(|index| Self { index, ..self }).ok_or_else(|| self.fault(format!("there is no entity {pointer}")))
    }

    pub fn numbers(self) -> Result<Numbers<'a>, Diagnostic> {
        let rest = usize::try_from(self.field(2) - 1).ok().and_then(|first| self.file.parameters.get(first..));
        let lines = rest.and_then(|rest| rest.get(..self.field(14) as usize));
        let text = lines.ok_or_else(|| self.fault("this entity's parameters are missing"))?.concat();
        let [separator, end] = self.file.delimiters;
        let words = text.split(end).next().unwrap_or("").split(separator).take(limits::MESH_RECORDS + 1);
        let numbers: Vec<f64> = words.map(|word| number(word).unwrap_or(f64::NAN)).collect();
        if numbers.len() > limits::MESH_RECORDS {
            return Err(beyond_limit("values in a list", limits::MESH_RECORDS));
        }
        Ok(Numbers(self, numbers))
    }
}

impl<'a> Numbers<'a> {
    pub fn list(&self, first: usize, count: usize) -> Result<&[f64], Diagnostic> {
        (self.1.get(first..).and_then(|rest| rest.get(..count)))
            .filter(|all| all.iter().all(|number| number.abs() <= limits::MAGNITUDE))
            .ok_or_else(|| self.0.fault("this entity has too few numbers"))
    }

    pub fn array<const N: usize>(&self, first: usize) -> Result<[f64; N], Diagnostic> {
        self.list(first, N).map(|all| std::array::from_fn(|at| all[at]))
    }

    /// Small enough for sums and products not to overflow.
    pub fn count(&self, index: usize) -> Result<usize, Diagnostic> {
        self.array(index).map(|[count]| (count as usize).min(limits::MESH_RECORDS))
    }

    pub fn entity(&self, index: usize) -> Result<Entity<'a>, Diagnostic> {
        self.0.follow(self.list(index, 1)?[0])
    }
}
