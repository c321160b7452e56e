//! A maze of square cells, with rooms and loops. No one cell that is blocked cuts off more than one other.

use std::collections::VecDeque;

use robsim_base::Rng;

use crate::Spot;

/// East, north, west and south.
const WAYS: [Spot; 4] = [Spot::new(1.0, 0.0), Spot::new(0.0, 1.0), Spot::new(-1.0, 0.0), Spot::new(0.0, -1.0)];

pub(super) struct Maze {
    pub columns: usize,
    pub rows: usize,
    /// For each cell and way.
    is_open: Vec<[bool; 4]>,
}

impl Maze {
    /// It has two cells each way at least.
    pub fn new([columns, rows]: [usize; 2], rng: &mut Rng) -> Self {
        const CELLS_PER_ROOM: usize = 30;
        let count = columns * rows;
        let mut maze = Self { columns, rows, is_open: vec![[false; 4]; count] };
        let (mut trail, mut is_reached) = (vec![0], vec![false; count]);
        while let Some(&cell) = trail.last() {
            is_reached[cell] = true;
            let ways: Vec<_> = maze.around(cell).filter(|own| !is_reached[own.1]).collect();
            match ways.get(rng.index(ways.len())) {
                Some(&(way, next)) => {
                    maze.open(cell, way);
                    trail.push(next);
                }
                None => _ = trail.pop(),
            }
        }
        let rooms: Vec<usize> =
            (0..count / CELLS_PER_ROOM).map(|_| rng.index(rows - 1) * columns + rng.index(columns - 1)).collect();
        for corner in rooms.into_iter().chain([0]) {
            [(corner, 0), (corner, 1), (corner + 1, 1), (corner + columns, 0)]
                .into_iter()
                .for_each(|(cell, way)| maze.open(cell, way));
        }
        (0..count).for_each(|cell| maze.bypass(cell, rng));
        maze
    }

    /// Each way that leads to another cell, with that cell.
    fn around(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (column, row) = (cell % self.columns, cell / self.columns);
        let all = [
            (column + 1 < self.columns, cell + 1),
            (row + 1 < self.rows, cell + self.columns),
            (column > 0, cell.wrapping_sub(1)),
            (row > 0, cell.wrapping_sub(self.columns)),
        ];
        all.into_iter().enumerate().filter(|own| own.1.0).map(|(way, own)| (way, own.1))
    }

    fn open(&mut self, cell: usize, way: usize) {
        if let Some((_, other)) = self.around(cell).find(|own| own.0 == way) {
            (self.is_open[cell][way], self.is_open[other][(way + 2) % 4]) = (true, true);
        }
    }

    /// The cells that can be reached from `first` without passing `blocked`, the nearest first.
    fn reached(&self, first: usize, blocked: Option<usize>) -> Vec<usize> {
        let (mut open, mut all, mut is_seen) = (VecDeque::from([first]), Vec::new(), vec![false; self.is_open.len()]);
        blocked.into_iter().chain([first]).for_each(|own| is_seen[own] = true);
        while let Some(cell) = open.pop_front() {
            all.push(cell);
            let next = self.around(cell).filter(|own| self.is_open[cell][own.0]).map(|own| own.1);
            open.extend(next.filter(|&own| !std::mem::replace(&mut is_seen[own], true)));
        }
        all
    }

    /// Takes walls away until `blocked` is the only way to no more than single cells.
    fn bypass(&mut self, blocked: usize, rng: &mut Rng) {
        let doors: Vec<usize> =
            self.around(blocked).filter(|own| self.is_open[blocked][own.0]).map(|own| own.1).collect();
        for door in doors {
            let is_alcove = |maze: &Self, own: usize| maze.is_open[own].iter().filter(|own| **own).count() == 1;
            while !is_alcove(self, door) {
                let (part, mut is_within) = (self.reached(door, Some(blocked)), vec![false; self.is_open.len()]);
                part.iter().for_each(|&own| is_within[own] = true);
                let is_cut_off = |own: usize| {
                    !is_within[own]
                        && own != blocked
                        && !(is_alcove(self, own)
                            && self.around(own).any(|next| next.1 == blocked && self.is_open[own][next.0]))
                };
                let walls: Vec<_> = part
                    .iter()
                    .flat_map(|&cell| self.around(cell).map(move |own| (cell, own)))
                    .filter(|own| is_cut_off(own.1.1))
                    .collect();
                let Some(&(cell, (way, _))) = walls.get(rng.index(walls.len())) else { break };
                self.open(cell, way);
            }
        }
    }

    pub fn is_entrance(&self, cell: usize) -> bool {
        cell % self.columns < 2 && cell / self.columns < 2
    }

    /// All cells: those of the entrance hall, with its innermost corner last, and then the nearest.
    pub fn by_distance(&self) -> Vec<usize> {
        let rest = self.reached(0, None).into_iter().filter(|&own| !self.is_entrance(own));
        [self.columns + 1, 1, self.columns, 0].into_iter().chain(rest).collect()
    }

    /// A way out of a cell.
    pub fn way_on(&self, cell: usize) -> Spot {
        WAYS[self.is_open[cell].iter().position(|own| *own).unwrap_or(0)]
    }

    /// The way through a cell that has a wall on each side of that.
    pub fn passage(&self, cell: usize) -> Option<Spot> {
        [[true, false, true, false], [false, true, false, true]]
            .iter()
            .position(|own| *own == self.is_open[cell])
            .map(|own| WAYS[own])
    }

    /// From the middle of a cell to one of its corners in which two walls meet, as ±1 each way.
    pub fn corner(&self, cell: usize, rng: &mut Rng) -> Option<Spot> {
        let corners: Vec<usize> =
            (0..4).filter(|&way| !self.is_open[cell][way] && !self.is_open[cell][(way + 1) % 4]).collect();
        corners.get(rng.index(corners.len())).map(|&way| WAYS[way] + WAYS[(way + 1) % 4])
    }

    /// The two ends of each straight wall, in cells.
    pub fn walls(&self) -> Vec<[Spot; 2]> {
        let mut all = Vec::new();
        for (is_upright, lines, length) in [(false, self.rows, self.columns), (true, self.columns, self.rows)] {
            for line in 0..=lines {
                let spot = |along: usize| {
                    if is_upright { Spot::new(line as f64, along as f64) } else { Spot::new(along as f64, line as f64) }
                };
                let is_open = |along: usize| {
                    line < lines
                        && if is_upright {
                            self.is_open[along * self.columns + line][2]
                        } else {
                            self.is_open[line * self.columns + along][3]
                        }
                };
                let pieces: Vec<usize> = (0..length).filter(|&own| !is_open(own)).collect();
                all.extend(pieces.chunk_by(|a, b| a + 1 == *b).map(|run| [spot(run[0]), spot(run[0] + run.len())]));
            }
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_blocked_cell_cuts_off_more_than_alcoves() {
        for seed in 0..40 {
            let maze = Maze::new([2 + seed as usize % 9, 2 + seed as usize % 7], &mut Rng::new(seed, "maze"));
            let count = maze.is_open.len();
            assert_eq!(maze.reached(0, None).len(), count);
            for blocked in 0..count {
                let parts = maze.around(blocked).map(|own| maze.reached(own.1, Some(blocked)).len());
                assert!(parts.into_iter().all(|own| own == 1 || own + 4 >= count), "seed {seed}, cell {blocked}");
            }
        }
    }
}
