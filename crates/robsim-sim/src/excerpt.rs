//! The part of a row that is recorded or shown.

use std::collections::HashMap;

use crate::{Signal, SignalTable};

#[derive(Clone, Debug)]
pub struct Excerpt {
    table: SignalTable,
    /// Each stretch of the source's row, in order, with where it starts here.
    spans: Vec<(Signal, usize)>,
    row: Vec<f64>,
}

impl Excerpt {
    /// Of the signals of `wanted` that are recorded. They come from rows of the same table, until it is told otherwise.
    pub fn new(wanted: &SignalTable) -> Self {
        let mut excerpt = Self { table: wanted.packed(), spans: Vec::new(), row: Vec::new() };
        excerpt.follow(wanted);
        excerpt
    }

    pub fn table(&self) -> &SignalTable {
        &self.table
    }

    /// Rows now come from `source`. What that lacks is zero.
    pub fn follow(&mut self, source: &SignalTable) {
        let places: HashMap<&str, Signal> = self.table.iter().map(|own| (own.path.as_str(), own.signal())).collect();
        (self.spans, self.row) = (Vec::new(), vec![0.0; self.table.width()]);
        for (from, path) in source.iter().map(|own| (own.signal(), own.path.as_str())) {
            let Some(to) = places.get(path).filter(|own| own.width == from.width) else { continue };
            match self.spans.last_mut() {
                Some((last, at)) if last.range().end == from.start && *at + last.width == to.start => {
                    last.width += from.width
                }
                _ => self.spans.push((from, to.start)),
            }
        }
    }

    pub fn take<'a>(&'a mut self, row: &'a [f64]) -> &'a [f64] {
        if let [(Signal { start: 0, width }, 0)] = self.spans[..]
            && width == self.row.len()
        {
            return &row[..width];
        }
        self.spans.iter().for_each(|(from, to)| self.row[*to..][..from.width].copy_from_slice(&row[from.range()]));
        &self.row
    }

    /// Where a number of the source's row is here.
    pub fn place(&self, index: usize) -> Option<usize> {
        let (from, to) = self.spans[..self.spans.partition_point(|own| own.0.start <= index)].last()?;
        from.range().contains(&index).then(|| to + index - from.start)
    }
}

#[cfg(test)]
mod tests {
    use robsim_base::units::Kind;

    use super::*;
    use crate::Shape;

    #[test]
    fn it_leaves_out_bulk_and_private_numbers_and_follows_signals_by_path() {
        let (mut table, one) = (SignalTable::default(), Shape::Scalar(Kind::Number));
        table.add("a".into(), one);
        table.add("scan".into(), Shape::Bulk(Kind::Length, 2));
        table.reserve(1);
        table.add("b".into(), one);
        let mut excerpt = Excerpt::new(&table);
        assert_eq!(excerpt.take(&[1.0, 2.0, 3.0, 4.0, 5.0]), [1.0, 5.0]);
        assert_eq!([0, 1, 3, 4].map(|own| excerpt.place(own)), [Some(0), None, None, Some(1)]);

        let mut later = SignalTable::default();
        later.add("b".into(), one);
        excerpt.follow(&later);
        assert_eq!(excerpt.take(&[7.0]), [0.0, 7.0]);
    }
}
