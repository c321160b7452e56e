//! The vehicle level's model of the world: what it has found of the search area itself, and with that what its team has.

use super::looks::Eye;
use crate::hierarchy::CELL;
use crate::hierarchy::routes::{Mark, Terrain};
use crate::{Grid, Spot, wrapped};

#[derive(Clone)]
pub(super) struct Chart {
    own: Vec<Mark>,
    /// Its own and the team's together, as of the last survey.
    pub terrain: Terrain,
    /// Cells that it has tried to see, and could not.
    is_given_up: Vec<bool>,
}

impl Chart {
    pub fn new(grid: Grid) -> Self {
        Self {
            own: vec![Mark::Unknown; grid.count()],
            terrain: Terrain::new(grid),
            is_given_up: vec![false; grid.count()],
        }
    }

    /// From the probabilities of the mobility level's map, which has so many `cells` along a side.
    pub fn take_map(&mut self, origin: Spot, obstacles: &[f64], cells: usize) {
        let grid = self.terrain.grid;
        // For each column or row of the map: that of the chart.
        let places = |first: f64, own: f64, count: usize| -> Vec<Option<usize>> {
            let place = |index: usize| ((first + (index as f64 + 0.5) * CELL - own) / grid.cell).floor();
            (0..cells).map(place).map(|own| (0.0..count as f64).contains(&own).then_some(own as usize)).collect()
        };
        let (columns, rows) =
            (places(origin.x, grid.origin.x, grid.columns), places(origin.y, grid.origin.y, grid.rows));
        // A cell of the chart may hold several of the map, and is an obstacle if any is.
        for is_second in [false, true] {
            for (line, row) in obstacles.chunks_exact(cells).zip(&rows).filter_map(|own| Some((own.0, (*own.1)?))) {
                for (&chance, column) in line.iter().zip(&columns) {
                    let Some(own) = column.map(|own| &mut self.own[row * grid.columns + own]) else { continue };
                    match is_second {
                        false if Mark::of_chance(chance) == Mark::Free && !own.is_open() => *own = Mark::Free,
                        true if Mark::of_chance(chance) == Mark::Obstacle => *own = Mark::Obstacle,
                        _ => {}
                    }
                }
            }
        }
    }

    pub fn drive_over(&mut self, at: Spot, radius: f64) {
        let reach = radius.max(0.71 * self.terrain.grid.cell);
        self.terrain.grid.around(at, reach, |index, center| {
            _ = (center.distance(at) <= reach).then(|| self.own[index] = Mark::Driven)
        });
    }

    /// Marks what is well within view as searched.
    pub fn look(&mut self, eye: &Eye) {
        let (grid, angle) = (self.terrain.grid, 0.9 * eye.angle);
        let rays = (angle * eye.range / (0.8 * grid.cell)).ceil().max(1.0);
        for share in (0..=rays as usize).map(|own| own as f64 / rays - 0.5) {
            grid.march(eye.pose.at, Spot::towards(eye.pose.heading + share * angle), eye.range, |index, _| {
                let own = &mut self.own[index];
                if *own == Mark::Free || (*own == Mark::Unknown && self.terrain.marks[index].is_open()) {
                    *own = Mark::Searched;
                }
                own.is_open()
            });
        }
    }

    /// Whether what is around `at` would be seen.
    pub fn is_in_view(&self, eye: &Eye, at: Spot) -> bool {
        const BULK: f64 = 0.35;
        let (way, mut is_clear) = (at - eye.pose.at, true);
        if way.norm() > eye.range || wrapped(way.bearing() - eye.pose.heading).abs() > 0.4 * eye.angle {
            return false;
        }
        self.terrain.grid.march(eye.pose.at, way * way.norm().recip(), way.norm() - BULK, |index, _| {
            is_clear = self.own[index].is_open();
            is_clear
        });
        is_clear
    }

    /// What it has itself seen of obstacles holds, since they may have come or gone.
    pub fn survey(&mut self, team: &[f64], risks: &[f64]) {
        for ((mark, &own), team) in
            self.terrain.marks.iter_mut().zip(&self.own).zip(team.iter().map(|&own| Mark::of(own)))
        {
            *mark = if own == Mark::Obstacle {
                own
            } else if team == Mark::Obstacle && own.is_open() {
                Mark::Searched
            } else {
                own.max(team)
            };
        }
        self.terrain.survey(risks);
    }

    fn is_unsearched(&self, cell: usize) -> bool {
        self.terrain.marks[cell] <= Mark::Free && !self.is_given_up[cell]
    }

    /// A sliver in which nobody could lie is not.
    pub fn is_to_search(&self, cell: usize, [lower, upper]: [Spot; 2]) -> bool {
        let grid = self.terrain.grid;
        if !self.is_unsearched(cell) || self.terrain.risks[cell] as f64 >= crate::knowledge::FORBIDDEN {
            return false;
        }
        let (at, is_beside) = (grid.center(cell), |own: usize| grid.beside(own).filter(|&own| self.is_unsearched(own)));
        (lower.x..=upper.x).contains(&at.x)
            && (lower.y..=upper.y).contains(&at.y)
            && is_beside(cell).map(|own| is_beside(own).count()).sum::<usize>() >= 7
    }

    pub fn give_up(&mut self, cell: usize) {
        let grid = self.terrain.grid;
        grid.around(grid.center(cell), 2.0 * grid.cell, |index, _| self.is_given_up[index] = true);
    }

    pub fn publish(&self, numbers: &mut [f64]) {
        numbers.iter_mut().zip(&self.own).for_each(|(number, &own)| *number = (own as u8).into());
    }
}
