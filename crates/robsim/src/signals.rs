//! A run's signals, in memory.

use robsim_base::{Diagnostic, limits};
use robsim_sim::{SignalTable, Time};

use crate::Result;
use crate::error::bad;

#[derive(Clone, Debug, Default)]
pub struct Signals {
    table: SignalTable,
    time: Vec<f64>,
    rows: Vec<f64>,
}

impl Signals {
    /// With room for `rows` rows.
    pub(crate) fn new(table: &SignalTable, rows: usize) -> Result<Self> {
        let numbers = numbers(table, rows)?;
        Ok(Self { table: table.clone(), time: Vec::with_capacity(rows), rows: room_for(numbers) })
    }

    /// For one more row.
    pub(crate) fn has_room(&self) -> Result<()> {
        numbers(&self.table, self.time.len() + 1).map(drop)
    }

    pub(crate) fn push(&mut self, time: Time, row: &[f64]) {
        self.time.push(time.seconds());
        self.rows.extend_from_slice(row);
    }

    /// The time of each row.
    pub fn time(&self) -> &[f64] {
        &self.time
    }

    pub fn paths(&self) -> Vec<&str> {
        paths(&self.table)
    }

    /// The values of a signal, or of one part of it such as `arm/tool/position/z`, row after row.
    pub fn get(&self, path: &str) -> Result<Vec<f64>> {
        read(&self.table, path, &self.rows)
    }

    /// How many numbers `path` has in each row.
    pub fn width(&self, path: &str) -> Result<usize> {
        read(&self.table, path, &vec![0.0; self.table.width()]).map(|values| values.len())
    }
}

/// In pages of 4 kB, being given the memory is a large part of a plain run's time.
fn room_for(numbers: usize) -> Vec<f64> {
    #[allow(unused_mut)]
    let mut room = Vec::<f64>::with_capacity(numbers);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let spare = room.spare_capacity_mut();
        let skipped = spare.as_ptr().align_offset(HUGE_PAGE).min(spare.len());
        let pages = &mut spare[skipped..];
        // SAFETY: the memory is the vector's own, and this advice changes none of it. If it is refused, nothing is lost.
        #[allow(unsafe_code)]
        unsafe {
            libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages) / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
    room
}

fn numbers(table: &SignalTable, rows: usize) -> Result<usize> {
    let (numbers, most) = (rows.saturating_mul(table.width()), limits::NUMBERS_IN_MEMORY);
    if numbers > most {
        let cause = format!("this run's signals are {numbers} numbers, and the limit in memory is {most}");
        return Err(bad(Diagnostic::error(cause).remedy("keep fewer rows by setting `recording.period`")));
    }
    Ok(numbers)
}

pub(crate) fn paths(table: &SignalTable) -> Vec<&str> {
    table.iter().map(|info| info.path.as_str()).collect()
}

pub(crate) fn read(table: &SignalTable, path: &str, rows: &[f64]) -> Result<Vec<f64>> {
    let rows = rows.chunks_exact(table.width().max(1));
    if let Some(info) = table.iter().find(|info| info.path == path) {
        return Ok(rows.flat_map(|row| &row[info.signal().range()]).copied().collect());
    }
    let channel = table.channel(path).map_err(|own| bad(own.into()))?;
    Ok(rows.map(|row| channel.value(row)).collect())
}
