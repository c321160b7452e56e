//! The path of two numbers against each other. What goes over old ground is left out, so a cycle costs no more for
//! being repeated.

use std::collections::HashSet;

use super::Point;

/// From zero to the greatest size, along each axis.
const CELLS: f64 = 100.0;
/// After this many strokes only those into a new cell are kept, which bounds a noisy path.
const MOST_STROKES: usize = 2000;

type Cell = (i32, i32);

#[derive(Clone, Debug, Default)]
pub struct Locus {
    sizes: Point,
    last: Option<(Cell, Point)>,
    cells: HashSet<Cell>,
    strokes: HashSet<[Cell; 2]>,
    pub lines: Vec<Vec<Point>>,
}

impl Locus {
    /// `sizes` are the greatest that the two numbers will have.
    pub fn new(sizes: Point) -> Self {
        Self { sizes, ..Self::default() }
    }

    pub fn push(&mut self, point: Point) {
        let index = |value: f64, size: f64| (CELLS * (value / size).clamp(-1.0, 1.0)).round() as i32;
        let cell = (index(point.0, self.sizes.0), index(point.1, self.sizes.1));
        let Some((last_cell, last)) = self.last else {
            (self.last, self.lines) = (Some((cell, point)), vec![vec![point]]);
            return;
        };
        if cell == last_cell {
            return;
        }
        self.last = Some((cell, point));
        let is_new = self.strokes.len() < MOST_STROKES && self.strokes.insert([last_cell, cell]);
        if self.cells.insert(cell) || is_new {
            match self.lines.last_mut().filter(|line| line.last() == Some(&last)) {
                Some(line) => line.push(point),
                None => self.lines.push(vec![last, point]),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_cycle_is_kept_once_and_whole() {
        let [once, often] = [2, 50].map(|turns| {
            let mut locus = Locus::new((1.0, 1.0));
            (0..5000 * turns)
                .for_each(|n| locus.push((f64::from(n % 5000) * std::f64::consts::TAU / 5000.0).sin_cos()));
            locus.lines.concat()
        });
        assert_eq!(once.len(), often.len());
        assert!(once.iter().any(|point| point.0 > 0.99) && once.iter().any(|point| point.1 < -0.99));
    }
}
