//! Test arenas in the manner of NIST's, from a seed.

mod floors;
mod maze;
mod victim;

use robsim_base::{Pose, Rng, Vec3};
use robsim_model::{Geometry, Shape};

use crate::{Spot, Stance};
use maze::Maze;
pub use victim::{PARTS, Victim};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A maze on a level floor.
    Yellow,
    /// With ramps and low step fields.
    Orange,
    /// With full step fields and rubble.
    Red,
}

impl Level {
    pub const NAMES: [(&str, Self); 3] = [("yellow", Self::Yellow), ("orange", Self::Orange), ("red", Self::Red)];
}

#[derive(Clone, Copy, Debug)]
pub struct Design {
    pub level: Level,
    /// Along x and y.
    pub cells: [usize; 2],
    /// From the middle of one wall to that of the next.
    pub corridor: f64,
    pub victims: usize,
}

/// The origin is the middle of its entrance hall, which has two cells each way and is in its south-west corner.
#[derive(Clone, Debug)]
pub struct Arena {
    pub walls: Vec<Geometry>,
    /// Ramps, step fields and rubble.
    pub ground: Vec<Geometry>,
    /// There may be fewer than were asked for, if there is no room.
    pub victims: Vec<Victim>,
    /// The middles of the cells that are empty, those nearest the entrance first.
    pub starts: Vec<Stance>,
    pub area: [Spot; 2],
}

const WALL: [f64; 2] = [0.04, 0.8];

fn block(size: Vec3, pose: Pose, [red, green, blue]: [f64; 3]) -> Geometry {
    Geometry::new(Shape::Box { size }, pose, Some([red, green, blue, 1.0]))
}

impl Arena {
    pub fn new(design: &Design, seed: u64) -> Self {
        let (mut rng, pitch) = (Rng::new(seed, "arena"), design.corridor);
        let maze = Maze::new(design.cells, &mut rng);
        let center =
            |cell: usize| Spot::new((cell % maze.columns) as f64 - 0.5, (cell / maze.columns) as f64 - 0.5) * pitch;
        let first = Spot::new(-pitch, -pitch);
        let color = [[0.9, 0.78, 0.35], [0.92, 0.58, 0.28], [0.8, 0.33, 0.3]][design.level as usize];
        let wall = |[from, to]: [Spot; 2]| {
            let size = (to - from) * pitch + Spot::new(WALL[0], WALL[0]);
            block(
                size.at_height(WALL[1]),
                Pose::at((first + (from + to) * (0.5 * pitch)).at_height(0.5 * WALL[1])),
                color,
            )
        };

        let by_distance = maze.by_distance();
        let mut free: Vec<usize> = by_distance.iter().copied().filter(|&own| !maze.is_entrance(own)).collect();
        (1..free.len()).for_each(|own| free.swap(own, rng.index(own + 1)));
        let (mut victims, mut ground, mut is_empty) = (Vec::<Victim>::new(), Vec::new(), vec![true; by_distance.len()]);
        for &cell in &free {
            let Some(corner) = maze.corner(cell, &mut rng).filter(|_| victims.len() < design.victims) else { continue };
            let at = center(cell) + corner * (0.5 * (pitch - WALL[0]) - Victim::ROOM);
            if victims.iter().all(|own| Spot::below(own.position).distance(at) > 1.5) {
                let pose = Pose::from_rpy(at.at_height(0.0), Vec3::unit(2) * (corner * -1.0).bearing());
                victims.push(Victim::seated(format!("victim{}", victims.len() + 1), &pose));
                is_empty[cell] = false;
            }
        }
        for &cell in &free {
            let tile = floors::Tile { center: center(cell), side: pitch - WALL[0], passage: maze.passage(cell) };
            let shapes = if is_empty[cell] { tile.furnish(design.level, &mut rng) } else { Vec::new() };
            is_empty[cell] &= shapes.is_empty();
            ground.extend(shapes);
        }
        let start = |cell: usize| Stance { at: center(cell), heading: maze.way_on(cell).bearing() };
        Self {
            walls: maze.walls().into_iter().map(wall).collect(),
            ground,
            victims,
            starts: by_distance.into_iter().filter(|&own| is_empty[own]).map(start).collect(),
            area: [first, first + Spot::new(maze.columns as f64, maze.rows as f64) * pitch],
        }
    }
}
