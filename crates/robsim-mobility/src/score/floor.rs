//! The true floor plan: where there is ground that a vehicle can get to.

use robsim_base::Vec3;
use robsim_collision::Caster;

use crate::{Chassis, Grid, Spot};

#[derive(Clone, Debug)]
pub struct Floor {
    pub grid: Grid,
    /// Ground with nothing on it that joins a start, however narrow the way.
    pub is_open: Vec<bool>,
    /// What of that the vehicle's own outline can be over.
    pub is_reachable: Vec<bool>,
}

impl Floor {
    /// `starts` are on the ground.
    pub fn new(grid: Grid, fixed: &Caster, chassis: &Chassis, starts: &[Vec3]) -> Self {
        let (up, rise) = (Vec3::unit(2), chassis.climbs.max(grid.cell * chassis.slope.tan()));
        let (mut heights, mut is_blocked) = (vec![None; grid.count()], vec![false; grid.count()]);
        let mut open: Vec<usize> = starts
            .iter()
            .filter_map(|own| grid.index(Spot::below(*own)).inspect(|&cell| heights[cell] = Some(own.z)))
            .collect();
        let firsts = open.clone();
        while let Some(cell) = open.pop() {
            let Some(height) = heights[cell] else { continue };
            for next in grid.beside(cell) {
                let (from, way) = (
                    grid.center(cell).at_height(height + rise),
                    (grid.center(next) - grid.center(cell)).at_height(0.0),
                );
                // Just above what can be climbed, and at the height of the vehicle's top.
                let top = (chassis.ride + chassis.bounds.upper.z - rise).max(0.0);
                let free = [0.0, 0.5 * top, top]
                    .map(|own| fixed.distance(from + up * own, way * grid.cell.recip(), grid.cell));
                let (free, depth) =
                    (free.into_iter().fold(grid.cell, f64::min), fixed.distance(from + way, -up, 3.0 * rise));
                if free < grid.cell {
                    is_blocked[if free < 0.5 * grid.cell { cell } else { next }] = true;
                } else if heights[next].is_none() && depth < 3.0 * rise {
                    heights[next] = Some(from.z - depth);
                    open.push(next);
                }
            }
        }
        let is_open: Vec<bool> =
            heights.iter().zip(is_blocked).map(|(height, is_blocked)| height.is_some() && !is_blocked).collect();

        let (mut clearances, mut has_room) = (Vec::new(), vec![false; grid.count()]);
        grid.clearances(|own| !is_open[own], &mut clearances);
        let (mut open, radius) = (firsts, chassis.radius() as f32);
        while let Some(cell) = open.pop() {
            if !std::mem::replace(&mut has_room[cell], true) {
                open.extend(
                    grid.beside(cell)
                        .filter(|&own| clearances[own] >= radius.min(clearances[cell] + 1e-3) && is_open[own]),
                );
            }
        }
        grid.clearances(|own| has_room[own], &mut clearances);
        let is_reachable = clearances
            .iter()
            .zip(&is_open)
            .map(|(&away, &is_open)| is_open && away <= radius + 0.5 * grid.cell as f32)
            .collect();
        Self { grid, is_open, is_reachable }
    }
}
