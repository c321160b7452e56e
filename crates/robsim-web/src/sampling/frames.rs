//! Whole rows at even intervals, for the replay.

/// Each frame is a row as it was recorded, so what a reader sees at a frame is a true value.
pub struct Frames {
    kept: Vec<Frame>,
    last: Option<Frame>,
    most: usize,
    stride: u64,
    rows: u64,
    /// Times yet to come at which a frame is wanted, the next one last.
    wanted: Vec<f64>,
}

#[derive(Clone)]
struct Frame {
    row: u64,
    is_wanted: bool,
    time: f64,
    values: Vec<f32>,
}

impl Frames {
    /// Keeps at most `most` evenly spaced rows, the last one, and the first at or after each `wanted` time.
    pub fn new(most: usize, mut wanted: Vec<f64>) -> Self {
        wanted.sort_by(|a, b| b.total_cmp(a));
        Self { kept: Vec::new(), last: None, most, stride: 1, rows: 0, wanted }
    }

    pub fn push(&mut self, time: f64, values: &[f64]) {
        let still_to_come = self.wanted.partition_point(|&wanted| wanted > time);
        let is_wanted = still_to_come < self.wanted.len();
        self.wanted.truncate(still_to_come);
        if self.rows / self.stride >= self.most as u64 {
            // 1, 5, 10, 50, ...: each divides the next, and the frames stay on round times.
            self.stride *= if self.stride == 10u64.pow(self.stride.ilog10()) { 5 } else { 2 };
            self.kept.retain(|frame| frame.is_wanted || frame.row.is_multiple_of(self.stride));
        }
        let mut narrowed = self.last.take().map_or_else(Vec::new, |frame| frame.values);
        narrowed.clear();
        narrowed.extend(values.iter().map(|&value| (value as f32).clamp(f32::MIN, f32::MAX)));
        let frame = Frame { row: self.rows, is_wanted, time, values: narrowed };
        if is_wanted || self.rows.is_multiple_of(self.stride) {
            self.kept.push(frame);
        } else {
            self.last = Some(frame);
        }
        self.rows += 1;
    }

    fn all(&self) -> impl Iterator<Item = &Frame> {
        self.kept.iter().chain(&self.last)
    }

    pub fn times(&self) -> Vec<f64> {
        self.all().map(|frame| frame.time).collect()
    }

    /// One value for each frame, or a single one if it never changes.
    pub fn column(&self, index: usize) -> Vec<f32> {
        /// Far below anything that is shown, and long to write.
        const ROUNDED_ZERO: f32 = 1e-12;
        let values = self.all().map(|frame| frame.values[index]);
        let mut column: Vec<f32> = values.map(|value| if value.abs() < ROUNDED_ZERO { 0.0 } else { value }).collect();
        if column.iter().all(|&value| value == column[0]) {
            column.truncate(1);
        }
        column
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Rows from one evenly spaced frame to the next.
    pub fn stride(&self) -> u64 {
        self.stride
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_even_but_for_the_wanted_and_the_last() {
        let mut frames = Frames::new(10, vec![76.5, 13.0]);
        (0..=333).for_each(|row| frames.push(f64::from(row), &[f64::from(2 * row), 7.0]));
        let times = [0.0, 13.0, 50.0, 77.0, 100.0, 150.0, 200.0, 250.0, 300.0, 333.0];
        assert_eq!(frames.times(), times);
        assert_eq!(frames.column(0), times.map(|time| 2.0 * time as f32));
        assert_eq!(frames.column(1), [7.0]);
    }
}
