//! Points, poses and grids on the ground.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

use robsim_base::units::Kind;
use robsim_base::{Pose, Vec3, rectangles};
use robsim_sim::Shape;
use serde::{Deserialize, Serialize};

/// The same direction, from −π to π.
pub fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { angle - TAU * (angle / TAU).round() }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
}

impl Spot {
    pub const SHAPE: Shape = Shape::Named(&[("x", Kind::Length), ("y", Kind::Length)]);

    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn from_slice(values: &[f64]) -> Self {
        Self::new(values[0], values[1])
    }

    pub fn below(point: Vec3) -> Self {
        Self::new(point.x, point.y)
    }

    pub fn towards(bearing: f64) -> Self {
        let (y, x) = bearing.sin_cos();
        Self { x, y }
    }

    pub fn at_height(self, z: f64) -> Vec3 {
        Vec3::new(self.x, self.y, z)
    }

    pub fn to_array(self) -> [f64; 2] {
        [self.x, self.y]
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn distance(self, other: Self) -> f64 {
        (self - other).norm()
    }

    pub fn bearing(self) -> f64 {
        self.y.atan2(self.x)
    }

    pub fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// By the angle of the unit vector `turn`.
    pub fn turned(self, turn: Self) -> Self {
        self * turn.x + self.left() * turn.y
    }

    /// The nearest point of the straight line between two others.
    pub fn nearest_between(self, from: Self, to: Self) -> Self {
        let way = to - from;
        from + way * ((self - from).dot(way) / way.dot(way).max(1e-30)).clamp(0.0, 1.0)
    }
}

impl Add for Spot {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Spot {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Spot {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// A place and a heading, which is anticlockwise from x.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stance {
    pub at: Spot,
    pub heading: f64,
}

impl Stance {
    pub const SHAPE: Shape = Shape::Named(&[("x", Kind::Length), ("y", Kind::Length), ("heading", Kind::Angle)]);

    pub fn from_slice(values: &[f64]) -> Self {
        Self { at: Spot::from_slice(values), heading: values[2] }
    }

    pub fn below(pose: &Pose) -> Self {
        Self { at: Spot::below(pose.position), heading: pose.rotation.y.x.atan2(pose.rotation.x.x) }
    }

    pub fn to_array(self) -> [f64; 3] {
        [self.at.x, self.at.y, self.heading]
    }

    /// A point of its own frame, in the outer one.
    pub fn carry(self, own: Spot) -> Spot {
        self.at + own.turned(Spot::towards(self.heading))
    }

    pub fn then(self, inner: Self) -> Self {
        Self { at: self.carry(inner.at), heading: wrapped(self.heading + inner.heading) }
    }

    pub fn inverse(self) -> Self {
        Self { at: (self.at * -1.0).turned(Spot::towards(-self.heading)), heading: -self.heading }
    }

    /// After it has gone so far forward and left in its own axes, while it turned evenly by `turn`.
    pub fn after(self, path: Spot, turn: f64) -> Self {
        let chord = if turn.abs() < 1e-9 { 1.0 } else { (0.5 * turn).sin() / (0.5 * turn) };
        Self {
            at: self.at + (path * chord).turned(Spot::towards(self.heading + 0.5 * turn)),
            heading: wrapped(self.heading + turn),
        }
    }
}

/// Square cells, row by row from the south-west corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub origin: Spot,
    pub cell: f64,
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    /// Its lines are multiples of `cell`, which is a multiple of `finest` that keeps it within `most` cells.
    pub fn over([lower, upper]: [Spot; 2], finest: f64, most: usize) -> Self {
        let size = upper - lower;
        let least = ((size.x * size.y / most as f64).sqrt()).max(size.x.max(size.y) * 4.0 / most as f64);
        let cell = finest * (least / finest).ceil().max(1.0);
        let origin = Spot::new((lower.x / cell + 1e-9).floor(), (lower.y / cell + 1e-9).floor()) * cell;
        let [columns, rows] = (upper - origin).to_array().map(|own| (own / cell - 1e-9).ceil().max(1.0) as usize);
        Self { origin, cell, columns, rows }
    }

    pub fn count(&self) -> usize {
        self.columns * self.rows
    }

    pub fn corners(&self) -> [Spot; 2] {
        [self.origin, self.origin + Spot::new(self.columns as f64, self.rows as f64) * self.cell]
    }

    pub fn index(&self, at: Spot) -> Option<usize> {
        let Spot { x, y } = (at - self.origin) * self.cell.recip();
        let (column, row) = (x as usize, y as usize);
        (x >= 0.0 && y >= 0.0 && column < self.columns && row < self.rows).then(|| row * self.columns + column)
    }

    pub fn center(&self, index: usize) -> Spot {
        self.origin + Spot::new((index % self.columns) as f64 + 0.5, (index / self.columns) as f64 + 0.5) * self.cell
    }

    /// The cells that share a side with this one.
    pub fn beside(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let (column, row) = (index % self.columns, index / self.columns);
        let sides = [
            (column > 0, -1),
            (column + 1 < self.columns, 1),
            (row > 0, -(self.columns as isize)),
            (row + 1 < self.rows, self.columns as isize),
        ];
        sides.into_iter().filter(|own| own.0).map(move |own| index.wrapping_add_signed(own.1))
    }

    /// Shows `visit` the cells that meet the square within `reach` of `at`, each with its centre.
    pub fn around(&self, at: Spot, reach: f64, mut visit: impl FnMut(usize, Spot)) {
        let span = |middle: f64, count: usize| {
            let [first, last] = [middle - reach, middle + reach].map(|own| (own / self.cell).floor());
            first as usize..((last + 1.0) as usize).min(count)
        };
        for row in span(at.y - self.origin.y, self.rows) {
            for column in span(at.x - self.origin.x, self.columns) {
                visit(
                    row * self.columns + column,
                    self.origin + Spot::new(column as f64 + 0.5, row as f64 + 0.5) * self.cell,
                );
            }
        }
    }

    /// Shows `visit` each cell along a ray, with the distance at which it is entered, for as long as that says true.
    /// It goes from side to side, and never through a corner.
    pub fn march(&self, from: Spot, direction: Spot, length: f64, mut visit: impl FnMut(usize, f64) -> bool) {
        let Some(mut index) = self.index(from) else { return };
        let (offset, mut distance) = (from - self.origin, 0.0);
        // The distance to the next line and between two, the change of the index, and the cells that are left.
        let axis = |offset: f64, rate: f64, [place, count, stride]: [usize; 3]| match rate > 0.0 {
            true => {
                (((place + 1) as f64 * self.cell - offset) / rate, self.cell / rate, stride as isize, count - 1 - place)
            }
            false if rate == 0.0 => (f64::INFINITY, 0.0, 0, 0),
            false => ((place as f64 * self.cell - offset) / rate, -self.cell / rate, -(stride as isize), place),
        };
        let mut across = axis(offset.x, direction.x, [index % self.columns, self.columns, 1]);
        let mut up = axis(offset.y, direction.y, [index / self.columns, self.rows, self.columns]);
        while distance < length && visit(index, distance) {
            let (next, between, stride, left) = if across.0 < up.0 { &mut across } else { &mut up };
            if *left == 0 {
                return;
            }
            (distance, index) = (*next, index.wrapping_add_signed(*stride));
            (*next, *left) = (*next + *between, *left - 1);
        }
    }

    /// Fills `distances` with how far the centre of each cell is from that of the nearest that `is_solid`, within 8 %.
    pub fn clearances(&self, is_solid: impl Fn(usize) -> bool, distances: &mut Vec<f32>) {
        const FAR: f32 = 1e6;
        let (side, width) = (self.cell as f32, self.columns);
        distances.clear();
        distances.extend((0..self.count()).map(|own| if is_solid(own) { 0.0 } else { FAR }));
        for is_back in [false, true] {
            for step in 0..self.rows {
                let row = if is_back { self.rows - 1 - step } else { step };
                let (before, rest) = distances.split_at_mut(row * width);
                let (own, after) = rest.split_at_mut(width);
                let last = if is_back { after.get(..width) } else { before.rchunks(width).next() };
                if let Some(last) = last {
                    let corner = side * std::f32::consts::SQRT_2;
                    own.iter_mut().zip(last).for_each(|(own, last)| *own = own.min(last + side));
                    own[1..].iter_mut().zip(last).for_each(|(own, last)| *own = own.min(last + corner));
                    own.iter_mut().zip(&last[1..]).for_each(|(own, last)| *own = own.min(last + corner));
                }
                let along = |last: f32, own: &mut f32| {
                    *own = if last + side < *own { last + side } else { *own };
                    *own
                };
                _ = if is_back { own.iter_mut().rev().fold(FAR, along) } else { own.iter_mut().fold(FAR, along) };
            }
        }
    }

    /// Rectangles that together are the cells that are `wanted`, each as its lower and its upper corner.
    pub fn rectangles(&self, wanted: impl Fn(usize) -> bool) -> Vec<[Spot; 2]> {
        let corner = |column: usize, row: usize| self.origin + Spot::new(column as f64, row as f64) * self.cell;
        rectangles((0..self.count()).map(wanted).collect(), self.columns)
            .map(|[left, right, low, high]| [corner(left, low), corner(right, high)])
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use robsim_base::Rng;

    use super::*;

    #[test]
    fn a_march_meets_every_cell_that_its_ray_is_in() {
        let (grid, mut rng) =
            (Grid::over([Spot::new(-1.03, 2.0), Spot::new(2.0, 4.5)], 0.1, 10_000), Rng::new(0, "march"));
        for _ in 0..300 {
            let (from, direction) =
                (Spot::new(rng.between(-1.0, 2.0), rng.between(2.0, 4.5)), Spot::towards(rng.between(-PI, PI)));
            let mut met = Vec::new();
            grid.march(from, direction, 1.5, |index, _| {
                met.push(index);
                true
            });
            let mut points = (0..500).filter_map(|own| grid.index(from + direction * (0.003 * f64::from(own))));
            assert!(
                points.all(|own| met.contains(&own))
                    && met.windows(2).all(|own| grid.beside(own[0]).any(|next| next == own[1]))
            );
        }
    }

    #[test]
    fn clearances_are_near_the_true_distances_and_rectangles_cover_their_cells() {
        let (grid, solid) =
            (Grid::over([Spot::default(), Spot::new(3.0, 2.0)], 0.1, 10_000), [45, 46, 75, 76, 77, 500]);
        let mut distances = Vec::new();
        grid.clearances(|own| solid.contains(&own), &mut distances);
        for (index, &found) in distances.iter().enumerate() {
            let exact = solid.iter().map(|&own| grid.center(own).distance(grid.center(index))).fold(f64::MAX, f64::min);
            assert!((exact - 1e-5..=1.083 * exact + 1e-5).contains(&f64::from(found)));
        }
        let areas: Vec<f64> = grid
            .rectangles(|own| solid.contains(&own))
            .iter()
            .map(|&[a, b]| (100.0 * (b - a).x * (b - a).y).round())
            .collect();
        assert_eq!(areas, [4.0, 1.0, 1.0]);
    }
}
