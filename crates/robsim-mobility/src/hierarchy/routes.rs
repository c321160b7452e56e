//! Charts of the search area, and the quickest and safest ways over one. The vehicle level and the section both use them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::knowledge::FORBIDDEN;
use crate::{Grid, Spot};

/// The chance from which a cell counts as an obstacle.
pub(super) const LIKELY: f64 = 0.65;

/// What a chart says of a cell. Where two charts differ, the later in this list holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    #[default]
    Unknown,
    Free,
    Searched,
    Obstacle,
    /// A vehicle has been there.
    Driven,
}

impl Mark {
    pub fn of(number: f64) -> Self {
        [Self::Unknown, Self::Free, Self::Searched, Self::Obstacle, Self::Driven][(number as usize).min(4)]
    }

    /// From the probability of an obstacle.
    pub fn of_chance(chance: f64) -> Self {
        match chance {
            ..0.4 => Self::Free,
            LIKELY.. => Self::Obstacle,
            _ => Self::Unknown,
        }
    }

    pub fn is_open(self) -> bool {
        !matches!(self, Self::Unknown | Self::Obstacle)
    }
}

#[derive(Clone)]
pub(super) struct Terrain {
    pub grid: Grid,
    pub marks: Vec<Mark>,
    pub risks: Vec<f32>,
    clearances: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct Traveller {
    pub at: Spot,
    /// With one, to turn round takes time.
    pub heading: Option<f64>,
    /// With its margin.
    pub radius: f64,
    pub speed: f64,
    pub caution: f64,
    pub dares_unknown: bool,
}

impl Terrain {
    pub fn new(grid: Grid) -> Self {
        Self { grid, marks: vec![Mark::Unknown; grid.count()], risks: vec![0.0; grid.count()], clearances: Vec::new() }
    }

    /// Follows a change of the marks.
    pub fn survey(&mut self, risks: &[f64]) {
        self.risks.iter_mut().zip(risks).for_each(|(own, risk)| *own = *risk as f32);
        self.grid.clearances(|own| self.marks[own] == Mark::Obstacle || risks[own] >= FORBIDDEN, &mut self.clearances);
    }

    /// A round obstacle that is not on the chart, for a vehicle of `radius`.
    pub fn add_disc(&mut self, (at, size): (Spot, f64), radius: f64) {
        self.grid.around(at, size + radius + 0.3, |index, center| {
            self.clearances[index] = self.clearances[index].min((center.distance(at) - size).max(0.01) as f32);
        });
    }

    /// Of being in a cell: what is known of the place, how near it is to things, and that it has not been seen.
    pub fn risk(&self, cell: usize, radius: f64) -> f32 {
        const ROOM: f32 = 0.25;
        let nearness = (1.0 - (self.clearances[cell] - radius as f32) / ROOM).max(0.0);
        self.risks[cell] + nearness * nearness + if self.marks[cell] == Mark::Unknown { 0.3 } else { 0.0 }
    }
}

/// Dijkstra's search. From where a vehicle can be, it goes on a little way into where that can only look.
#[derive(Clone, Default)]
pub(super) struct Flood {
    /// In seconds, with the risk counted in.
    pub costs: Vec<f32>,
    from: Vec<u32>,
    /// How many cells it is from where the vehicle can be.
    beyond: Vec<u8>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Flood {
    /// Shows `reach` each cell with its cost, the cheapest first, until that says true.
    pub fn spread(&mut self, terrain: &Terrain, own: &Traveller, mut reach: impl FnMut(usize, f32) -> bool) {
        const LOOK: f64 = 0.9;
        let (grid, count) = (terrain.grid, terrain.grid.count());
        self.costs.clear();
        self.costs.resize(count, f32::INFINITY);
        self.from.resize(count, 0);
        self.beyond.resize(count, 0);
        self.open.clear();
        let Some(start) = grid.index(own.at) else { return };
        (self.costs[start], self.from[start], self.beyond[start]) = (0.0, start as u32, 0);
        self.open.push(Reverse((0, start as u32)));
        let (pace, furthest, cramped) =
            ((grid.cell / own.speed) as f32, (LOOK / grid.cell).ceil() as u8, terrain.clearances[start]);
        let (ahead, columns, radius) = (own.heading.map(Spot::towards), grid.columns as isize, own.radius as f32);
        while let Some(Reverse((cost, cell))) = self.open.pop() {
            let (cell, cost) = (cell as usize, f32::from_bits(cost));
            if cost > self.costs[cell] {
                continue;
            } else if reach(cell, cost) {
                return;
            }
            let (column, way) = ((cell % grid.columns) as isize, grid.center(cell) - own.at);
            if self.beyond[cell] >= furthest
                || (terrain.marks[cell] == Mark::Unknown && !own.dares_unknown && cell != start)
            {
                continue;
            }
            // A vehicle that has come too near something must be able to get away.
            let is_near = way.dot(way) < 2.0 * own.radius * own.radius;
            let least = if is_near { radius.min(cramped - 0.02) } else { radius };
            for (across, up) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)] {
                let next = cell.wrapping_add_signed(across + up * columns);
                if next >= count || !(0..columns).contains(&(column + across)) || self.costs[next] <= cost {
                    continue;
                }
                let (clearance, is_diagonal) = (terrain.clearances[next], across * up != 0);
                let can_be = clearance >= least && (own.dares_unknown || terrain.marks[next] != Mark::Unknown);
                if clearance == 0.0 || (can_be && self.beyond[cell] > 0) || (!can_be && is_diagonal) {
                    continue;
                }
                let backwards = ahead
                    .filter(|_| is_near)
                    .map_or(0.0, |own| (0.5 - 0.5 * own.dot(Spot::new(across as f64, up as f64))).max(0.0) as f32);
                let weight = if can_be {
                    1.0 + 2.0 * backwards + own.caution as f32 * terrain.risk(next, own.radius)
                } else {
                    1.0
                };
                let total = cost + pace * weight * if is_diagonal { std::f32::consts::SQRT_2 } else { 1.0 };
                if total < self.costs[next] {
                    (self.costs[next], self.from[next], self.beyond[next]) =
                        (total, cell as u32, if can_be { 0 } else { self.beyond[cell] + 1 });
                    self.open.push(Reverse((total.to_bits(), next as u32)));
                }
            }
        }
    }

    /// The cells from the start to as near `cell` as the vehicle can be.
    pub fn way_to(&self, cell: usize) -> Vec<usize> {
        let back = std::iter::successors(Some(cell), |&own| Some(self.from[own] as usize).filter(|&from| from != own));
        let mut cells: Vec<usize> = back.filter(|&own| self.beyond[own] == 0).collect();
        cells.reverse();
        cells
    }
}
