//! Min/max decimation: each stretch of rows keeps its least and its greatest value, so no peak is lost.

use super::NOISE;

/// A time and a value.
pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug)]
struct Stretch {
    low: Point,
    high: Point,
}

impl Stretch {
    fn joined(self, later: Self) -> Self {
        Self {
            low: if later.low.1 < self.low.1 { later.low } else { self.low },
            high: if later.high.1 > self.high.1 { later.high } else { self.high },
        }
    }
}

/// One number over time.
#[derive(Clone, Debug)]
pub struct Trace {
    stretches: Vec<Stretch>,
    most_stretches: usize,
    rows_per_stretch: u64,
    /// How many more rows the last stretch takes.
    room: u64,
    ends: Option<[Point; 2]>,
}

impl Trace {
    /// A long trace ends with between `resolution` and twice as many stretches.
    pub fn new(resolution: usize) -> Self {
        Self { stretches: Vec::new(), most_stretches: 2 * resolution, rows_per_stretch: 1, room: 0, ends: None }
    }

    pub fn push(&mut self, time: f64, value: f64) {
        /// An axis must be able to scale values and take their differences.
        const LARGEST: f64 = 1e300;
        let point = (time, value.clamp(-LARGEST, LARGEST));
        let own = Stretch { low: point, high: point };
        self.ends.get_or_insert([point; 2])[1] = point;
        match self.stretches.last_mut() {
            Some(last) if self.room > 0 => *last = last.joined(own),
            _ => {
                if self.stretches.len() == self.most_stretches {
                    self.stretches = self.stretches.as_chunks().0.iter().map(|[a, b]| a.joined(*b)).collect();
                    self.rows_per_stretch *= 2;
                }
                self.stretches.push(own);
                self.room = self.rows_per_stretch;
            }
        }
        self.room -= 1;
    }

    /// Rows that were pushed, in order of time: the first, the last, and the extremes between.
    pub fn points(&self) -> Vec<Point> {
        let Some([first, last]) = self.ends else { return Vec::new() };
        let in_order = |&Stretch { low, high }| if low.0 <= high.0 { [low, high] } else { [high, low] };
        let mut points: Vec<Point> =
            [first].into_iter().chain(self.stretches.iter().flat_map(in_order)).chain([last]).collect();
        points.dedup();
        points
    }

    /// Whether a plot would show it apart from `other`, which was fed at the same times.
    pub fn differs_from(&self, other: &Self) -> bool {
        const VISIBLE_SHARE: f64 = 1e-3;
        let Some(whole) = self.stretches.iter().copied().reduce(Stretch::joined) else { return false };
        let visible = (VISIBLE_SHARE * (whole.high.1 - whole.low.1)).max(NOISE);
        let gap = |(a, b): (&Stretch, &Stretch)| (a.low.1 - b.low.1).abs().max((a.high.1 - b.high.1).abs());
        self.stretches.iter().zip(&other.stretches).any(|pair| gap(pair) > visible)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace_of(rows: u32, value: impl Fn(u32) -> f64) -> Trace {
        let mut trace = Trace::new(100);
        (0..rows).for_each(|row| trace.push(f64::from(row), value(row)));
        trace
    }

    #[test]
    fn spikes_of_one_row_survive_a_million_rows() {
        let value = |row| match row {
            123_457 => 9.0,
            123_458 => -7.0,
            900_001 => 3.0,
            _ => f64::from(row).sin(),
        };
        let points = trace_of(1_000_000, value).points();
        assert!((200..=402).contains(&points.len()), "{} points", points.len());
        assert!(points.is_sorted_by(|a, b| a.0 < b.0));
        for row in [0, 123_457, 123_458, 900_001, 999_999] {
            assert!(points.contains(&(f64::from(row), value(row))), "row {row} is lost");
        }
    }

    #[test]
    fn a_short_trace_keeps_every_row() {
        for rows in [0, 1, 2, 200] {
            assert_eq!(trace_of(rows, f64::from).points().len(), rows as usize);
        }
    }

    #[test]
    fn only_a_visible_gap_is_a_difference() {
        let ramp = trace_of(1000, f64::from);
        assert!(!ramp.differs_from(&trace_of(1000, |row| f64::from(row) + 0.01)));
        assert!(ramp.differs_from(&trace_of(1000, |row| f64::from(row.min(990)))));
    }
}
