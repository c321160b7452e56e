//! The mobility level's model of the world: a grid of fixed size that scrolls with the vehicle.

use robsim_sim::Signal;

use super::cloud::{Class, Cloud, Point};
use crate::hierarchy::CELL;
use crate::{Grid, Spot};

/// A piece of surface. A cell has room for two, as a thin wall has two sides.
#[derive(Clone, Copy, Default)]
struct Face {
    at: [f32; 2],
    /// Zero where it is not known.
    normal: [f32; 2],
    weight: f32,
}

#[derive(Clone, Copy)]
struct Cell {
    faces: [Face; 2],
    obstacle: f32,
    elevation: f32,
    /// From the scanner, at the last return.
    range: f32,
    /// A bit for each of the scans up to the last that had a return here, and the number of that.
    hits: u16,
    scan: u16,
    /// Whether the vehicle has run into something here.
    is_felt: bool,
}

const UNKNOWN: Cell = Cell {
    faces: [Face { at: [0.0; 2], normal: [0.0; 2], weight: 0.0 }; 2],
    obstacle: 0.5,
    elevation: 0.0,
    range: 0.0,
    hits: 0,
    scan: 0,
    is_felt: false,
};

#[derive(Clone)]
pub(super) struct Map {
    grid: Grid,
    cells: Vec<Cell>,
    scan: u16,
    /// Faces are kept from here, since they have few digits.
    home: Spot,
}

fn spot([x, y]: [f32; 2]) -> Spot {
    Spot::new(x.into(), y.into())
}

fn pair(own: Spot) -> [f32; 2] {
    [own.x as f32, own.y as f32]
}

impl Cell {
    /// From this probability on it is an obstacle.
    const LIKELY: f32 = crate::hierarchy::routes::LIKELY as f32;

    /// Multiplies the odds of an obstacle.
    fn weigh(&mut self, factor: f32) {
        let more = self.obstacle * factor;
        self.obstacle = if self.is_felt { 0.97 } else { (more / (more + 1.0 - self.obstacle)).clamp(0.1, 0.97) };
    }

    fn hits(&self, scan: u16) -> u16 {
        self.hits.checked_shl(scan.wrapping_sub(self.scan).into()).unwrap_or(0)
    }

    fn add_face(&mut self, at: Spot, normal: Option<Spot>) {
        /// A face that has been seen so often stays where it is, and so the map cannot creep along with the pose.
        const SETTLED: f32 = 24.0;
        let fits = |own: &Face| {
            own.weight == 0.0
                || own.normal == [0.0; 2]
                || normal.is_none_or(|normal| spot(own.normal).dot(normal) > 0.6)
        };
        let Some(face) = self.faces.iter_mut().find(|own| fits(own)) else { return };
        if normal.is_some() && face.normal == [0.0; 2] {
            face.weight = 0.0;
        }
        if face.weight < SETTLED && (normal.is_some() || face.normal == [0.0; 2]) {
            face.weight += 1.0;
            let mix = |old: [f32; 2], new: Spot| spot(old) + (new - spot(old)) * f64::from(face.weight).recip();
            face.at = pair(mix(face.at, at));
            face.normal =
                normal.map(|own| mix(face.normal, own)).map_or(face.normal, |own| pair(own * own.norm().recip()));
        }
    }
}

impl Map {
    pub fn new(cells: usize, center: Spot) -> Self {
        let grid = Grid { origin: Self::origin_for(center, cells), cell: CELL, columns: cells, rows: cells };
        Self { grid, cells: vec![UNKNOWN; cells * cells], scan: 0, home: center }
    }

    fn origin_for(center: Spot, cells: usize) -> Spot {
        let [x, y] = center.to_array().map(|own| (own / CELL - 0.5 * cells as f64).round() * CELL);
        Spot::new(x, y)
    }

    /// What is left behind falls off.
    fn follow(&mut self, center: Spot) {
        let (old, origin) = (self.grid, Self::origin_for(center, self.grid.columns));
        if origin.distance(old.origin) > 0.08 * old.columns as f64 * CELL {
            self.grid.origin = origin;
            self.cells = (0..old.count())
                .map(|own| old.index(self.grid.center(own)).map_or(UNKNOWN, |own| self.cells[own]))
                .collect();
        }
    }

    pub fn add(&mut self, cloud: &Cloud) {
        self.follow(cloud.center);
        self.scan = self.scan.wrapping_add(1);
        cloud.points.iter().filter(|own| own.class != Class::Noise).for_each(|own| self.clear_towards(cloud, own));
        for point in cloud.points.iter().filter(|own| matches!(own.class, Class::Ground | Class::Obstacle)) {
            let Some(cell) = self.grid.index(point.at).map(|own| &mut self.cells[own]) else { continue };
            let (is_first, height) = (cell.scan != self.scan || cell.hits == 0, point.height as f32);
            (cell.hits, cell.scan, cell.range) =
                (cell.hits(self.scan) | 1, self.scan, point.at.distance(Spot::below(cloud.viewpoint)) as f32);
            let has_face = cell.faces[0].weight > 0.0;
            if point.class == Class::Obstacle {
                cell.elevation = if has_face { cell.elevation.max(height) } else { height };
                cell.obstacle = cell.obstacle.max(0.35);
                cell.weigh(if is_first { 3.0 } else { 1.3 });
                cell.add_face(point.at - self.home, point.normal);
            } else if !has_face {
                cell.elevation = height;
                cell.weigh(0.6);
            }
        }
    }

    fn clear_towards(&mut self, cloud: &Cloud, point: &Point) {
        /// Short of a return, and in all with none: fog and black surfaces give none either.
        const SHORT: f64 = 0.06;
        const OPEN: f64 = 5.0;
        /// A beam that climbs more than this may pass over anything.
        const RISE: f64 = 0.35;
        let eye = Spot::below(cloud.viewpoint);
        let (distance, from, cells) = (point.at.distance(eye).max(1e-9), eye - self.home, &mut self.cells);
        let (direction, slope) = ((point.at - eye) * distance.recip(), (point.height - cloud.viewpoint.z) / distance);
        let length = if point.class == Class::Open { distance.min(OPEN) } else { distance - SHORT };
        self.grid.march(eye, direction, length.min(RISE / slope.max(1e-9)), |index, entered| {
            let cell = &mut cells[index];
            if cell.faces[0].weight == 0.0 {
                _ = (cell.obstacle > 0.1).then(|| cell.weigh(0.6));
                return true;
            }
            // A beam that only grazes a wall's cell says nothing against the wall.
            let goes_through = |own: &Face| {
                let (way, normal) = (spot(own.at) - from, spot(own.normal));
                let beyond = if own.normal == [0.0; 2] {
                    length - way.dot(direction)
                } else {
                    (direction * length - way).dot(normal).abs()
                };
                let is_across =
                    own.normal == [0.0; 2] || way.dot(normal) * (direction * length - way).dot(normal) > 0.0;
                own.weight > 0.0 && is_across && beyond > 0.05 && direction.cross(way).abs() < 0.025
            };
            if cell.faces.iter().any(goes_through)
                && cloud.viewpoint.z + slope * entered < f64::from(cell.elevation) + 0.05
            {
                cell.weigh(0.6);
                cell.faces = if cell.obstacle < 0.3 { UNKNOWN.faces } else { cell.faces };
            }
            true
        });
    }

    pub fn add_felt(&mut self, at: Spot) {
        if let Some(cell) = self.grid.index(at).map(|own| &mut self.cells[own]) {
            (cell.is_felt, cell.obstacle) = (true, 0.97);
        }
    }

    /// The point and the normal of the face near `at` that best fits a surface with this normal.
    pub fn nearest_face(&self, at: Spot, normal: Spot, reach: f64) -> Option<(Spot, Spot)> {
        let (mut best, own) = ((reach * reach, None), at - self.home);
        self.grid.around(at, reach, |index, _| {
            for face in self.cells[index].faces.iter().take_while(|own| own.weight > 0.0) {
                let way = spot(face.at) - own;
                if way.dot(way) < best.0 && spot(face.normal).dot(normal) > 0.8 {
                    best = (way.dot(way), Some(face));
                }
            }
        });
        best.1.map(|own| (self.home + spot(own.at), spot(own.normal)))
    }

    pub fn obstacles_near(&self, at: Spot, reach: f64, mut visit: impl FnMut(Spot)) {
        self.grid.around(at, reach, |index, center| match &self.cells[index] {
            own if own.is_felt => visit(center),
            own if own.obstacle > Cell::LIKELY => {
                own.faces.iter().filter(|own| own.weight > 0.0).for_each(|own| visit(self.home + spot(own.at)))
            }
            _ => {}
        });
    }

    pub fn publish(&self, origin: Signal, [elevation, range, hits, obstacle]: [Signal; 4], row: &mut [f64]) {
        origin.write(row, &self.grid.origin.to_array());
        let mut write = |layer: Signal, value: &dyn Fn(&Cell) -> f32| {
            row[layer.range()].iter_mut().zip(&self.cells).for_each(|own| *own.0 = value(own.1).into())
        };
        write(elevation, &|own| own.elevation);
        write(range, &|own| own.range);
        write(hits, &|own| if own.hits == 0 { 0.0 } else { own.hits(self.scan).count_ones() as f32 });
        write(obstacle, &|own| own.obstacle);
    }
}
