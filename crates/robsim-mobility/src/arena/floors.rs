//! What makes the floor of a cell hard to cross.

use robsim_base::{Mat3, Pose, Rng, Vec3};
use robsim_model::{Geometry, Shape};

use super::{Level, block};
use crate::Spot;

const WOOD: [f64; 3] = [0.76, 0.62, 0.44];

pub(super) struct Tile {
    pub center: Spot,
    /// Between its walls.
    pub side: f64,
    /// The way through it, if it has a wall on each side of that.
    pub passage: Option<Spot>,
}

impl Tile {
    pub fn furnish(&self, level: Level, rng: &mut Rng) -> Vec<Geometry> {
        let luck = rng.between(0.0, 1.0);
        match (level, self.passage) {
            (Level::Yellow, _) => Vec::new(),
            (_, Some(way)) if luck < 0.7 => self.ramps(way),
            (Level::Orange, _) if luck > 0.88 => self.step_field(0.025, rng),
            (Level::Red, _) if luck > 0.8 => self.step_field(0.07, rng),
            (Level::Red, _) if luck < 0.25 => self.rubble(rng),
            _ => Vec::new(),
        }
    }

    /// Up and down again at 15°.
    fn ramps(&self, way: Spot) -> Vec<Geometry> {
        const THICKNESS: f64 = 0.02;
        let (angle, run) = (15f64.to_radians(), 0.5 * self.side.min(1.2));
        let ramp = |sign: f64| {
            let rotation = Mat3::from_rpy(Vec3::new(0.0, -angle, (way * sign).bearing()));
            let top = (self.center - way * (0.5 * sign * run)).at_height(0.5 * run * angle.tan());
            let position = top - rotation.column(2) * (0.5 * THICKNESS);
            block(Vec3::new(run / angle.cos(), self.side, THICKNESS), Pose { rotation, position }, WOOD)
        };
        [1.0, -1.0].map(ramp).into()
    }

    /// Posts that rise towards the middle. None is more than two `unit`s above its neighbour.
    fn step_field(&self, unit: f64, rng: &mut Rng) -> Vec<Geometry> {
        const POSTS: usize = 6;
        let width = self.side.min(1.2) / POSTS as f64;
        let post = |index: usize| {
            let [column, row] = [index % POSTS, index / POSTS];
            let ring = column.min(POSTS - 1 - column).min(row.min(POSTS - 1 - row));
            let height = unit * (ring + 1 + rng.index(2)) as f64;
            let at = self.center
                + Spot::new(column as f64 + 0.5 - 0.5 * POSTS as f64, row as f64 + 0.5 - 0.5 * POSTS as f64) * width;
            block(
                Vec3::new(width, width, height),
                Pose::at(at.at_height(0.5 * height)),
                WOOD.map(|own| own * rng.between(0.97, 1.03) * (0.8 + 0.1 * ring as f64)),
            )
        };
        (0..POSTS * POSTS).map(post).collect()
    }

    /// Bricks, slabs and pipes, lying as they fell.
    fn rubble(&self, rng: &mut Rng) -> Vec<Geometry> {
        let piece = |index: usize| {
            let spread = 0.5 * self.side - 0.3;
            let at = self.center + Spot::new(rng.between(-spread, spread), rng.between(-spread, spread));
            let (yaw, shade) = (rng.between(0.0, std::f64::consts::PI), rng.between(0.45, 0.65));
            let pose = |height: f64, tilt: Vec3| Pose::from_rpy(at.at_height(height), Vec3 { z: yaw, ..tilt });
            match index % 3 {
                0 => block(Vec3::new(0.22, 0.1, 0.07), pose(0.035, Vec3::zero()), [0.62, 0.3, 0.22]),
                1 => block(Vec3::new(0.45, 0.3, 0.04), pose(0.05, rng.vector(0.25)), [shade; 3]),
                _ => {
                    let pipe = Shape::Cylinder { radius: 0.045, length: 0.5 };
                    Geometry::new(
                        pipe,
                        pose(0.045, Vec3::unit(1) * std::f64::consts::FRAC_PI_2),
                        Some([shade, shade, 0.7, 1.0]),
                    )
                }
            }
        };
        (0..7).map(piece).collect()
    }
}
