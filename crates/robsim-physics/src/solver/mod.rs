//! The velocities at the end of a step, under contact, friction, stops and ties together.
//!
//! Every force falls as the velocity along it rises, so the velocities are where a convex cost is least, and Newton's
//! method finds them. Friction's bound is a normal force that is already known, as in the lagged model of Castro, Han
//! and Masterjohn (2023). So sliding does not lift. That bound is then brought up to date until it holds.

mod envelope;
mod islands;
mod laws;
mod newton;

use std::ops::Range;

use robsim_base::Real;

use envelope::Envelope;
use islands::Islands;
pub(crate) use laws::{Block, Point, Row, Six, add_rows, dot};

/// A loose body or a mechanism: velocities that a mass matrix couples.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub tiles: Range<usize>,
    /// Where its square of blocks starts in [`Problem::masses`].
    pub mass: usize,
    /// Its entries of [`Problem::freedoms`]. A loose body has none.
    pub freedoms: Range<usize>,
}

/// Six velocities of a node. Those that it has no use for have no mass and no force, and stay at rest.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tile {
    pub start: Six,
    /// A guess, and then the answer.
    pub end: Six,
    /// What acts on it whatever its velocity.
    pub force: Six,
    /// What it takes beyond that, and what of this is not given.
    pub effort: Six,
    lack: Six,
    /// The inverse of its inertia over the step, or zero if it is held.
    weight: Six,
    change: Six,
    /// Its column of the matrix.
    place: usize,
}

/// What an actuator or friction does to a freedom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Grip {
    /// It keeps the wanted velocity.
    Held,
    #[default]
    AtLeast,
    AtMost,
}

/// A velocity that an effort from `least` to `most` tries to make the `wanted` one. The tiles' velocities are numbered
/// end to end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Freedom {
    pub velocity: usize,
    pub wanted: f64,
    pub least: f64,
    pub most: f64,
    pub grip: Grip,
}

/// Two bodies that act on each other. Its velocity is the second's less the first's, and its force acts on the second.
#[derive(Clone, Debug, Default)]
pub(crate) struct Couple {
    /// A body that nothing moves has none.
    pub nodes: [Option<usize>; 2],
    pub columns: Range<usize>,
    pub points: Range<usize>,
    pub rows: Range<usize>,
    /// The velocity that it would have if all tiles had none.
    pub bias: Six,
    pub velocity: Six,
    pub force: Six,
    change: Six,
    /// It has no force so far, and is in no island.
    is_idle: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Problem {
    pub nodes: Vec<Node>,
    /// Over the step.
    pub masses: Vec<Block>,
    pub tiles: Vec<Tile>,
    pub freedoms: Vec<Freedom>,
    pub couples: Vec<Couple>,
    /// A tile, and the velocity that a unit of each of its own gives the couple.
    pub columns: Vec<(usize, Block)>,
    pub points: Vec<Point>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Solver {
    islands: Islands,
    envelope: Envelope,
    vector: Vec<Six>,
    /// For each node: whether its island is yet to be solved.
    is_open: Vec<bool>,
}

impl Couple {
    #[inline(always)]
    fn velocity_from(&self, tiles: &[Tile], columns: &[(usize, Block)]) -> Six {
        let mut velocity = self.bias;
        for (tile, block) in &columns[self.columns.clone()] {
            add_rows(&mut velocity, block, &tiles[*tile].end);
        }
        velocity
    }

    /// Finds its velocity from the tiles', and says whether any of its points then presses.
    #[inline(always)]
    fn presses(&mut self, tiles: &[Tile], columns: &[(usize, Block)], points: &[Point]) -> bool {
        self.velocity = self.velocity_from(tiles, columns);
        let mut presses = false;
        for own in &points[self.points.clone()] {
            presses |= own.pressure(own.velocity(&self.velocity).dot(own.normal)) > 0.0;
        }
        presses
    }
}

impl Problem {
    /// Of this many velocities. With `has_freedoms`, each is one.
    pub fn add_node(&mut self, size: usize, has_freedoms: bool) {
        let (first, count, freedom) = (self.tiles.len(), size.div_ceil(6), self.freedoms.len());
        self.freedoms.extend(
            (0..size).filter(|_| has_freedoms).map(|own| Freedom { velocity: 6 * first + own, ..Freedom::default() }),
        );
        self.nodes.push(Node {
            tiles: first..first + count,
            mass: self.masses.len(),
            freedoms: freedom..self.freedoms.len(),
        });
        self.tiles.resize(first + count, Tile::default());
        self.masses.resize(self.masses.len() + count * count, [[0.0; 6]; 6]);
    }

    /// Adds to the couple that is being made what a unit of `velocity` gives it.
    #[inline(always)]
    pub fn add_column(&mut self, velocity: usize, column: Six) {
        let first = self.couples.last().map_or(0, |last| last.columns.end);
        let found = self.columns[first..].iter().rposition(|own| own.0 == velocity / 6).map(|own| first + own);
        let index = found.unwrap_or_else(|| {
            self.columns.push((velocity / 6, [[0.0; 6]; 6]));
            self.columns.len() - 1
        });
        laws::add_scaled(&mut self.columns[index].1[velocity % 6], &column, 1.0);
    }

    /// The nodes stay.
    pub fn clear(&mut self) {
        self.couples.clear();
        self.columns.clear();
        self.points.clear();
        self.rows.clear();
    }

    /// Makes a couple of all columns, points and rows that have been added since the last.
    #[inline(always)]
    pub fn close_couple(&mut self, nodes: [Option<usize>; 2], bias: Six) {
        let from = self.couples.last().map_or([0; 3], |last| [last.columns.end, last.points.end, last.rows.end]);
        let (columns, points, rows) =
            (from[0]..self.columns.len(), from[1]..self.points.len(), from[2]..self.rows.len());
        self.couples.push(Couple { nodes, columns, points, rows, bias, ..Couple::default() });
    }
}

impl Solver {
    /// Says whether every island has converged. The nodes before `first` have no couples, and are passed over.
    ///
    /// Contacts that are only near would join easy islands to hard ones. So they are left out, until an answer closes them.
    pub fn solve(&mut self, problem: &mut Problem, first: usize) -> bool {
        self.is_open.clear();
        self.is_open.extend((0..problem.nodes.len()).map(|node| node >= first));
        f64::accelerated(
            #[inline(always)]
            || {
                let Problem { tiles, couples, columns, points, .. } = &mut *problem;
                for own in couples {
                    let has_borne = points[own.points.clone()].iter().any(|own| own.outcome.pressure > 0.0);
                    own.is_idle = own.rows.is_empty() && !has_borne && !own.presses(tiles, columns, points);
                }
                let mut has_converged = true;
                loop {
                    self.islands.find(problem);
                    for (nodes, couples) in self.islands.each().filter(|own| own.0.iter().any(|&own| self.is_open[own]))
                    {
                        let (envelope, vector) = (&mut self.envelope, &mut self.vector);
                        has_converged &= newton::Island { problem, nodes, couples, envelope, vector }.solve();
                    }
                    self.is_open.fill(false);
                    let Problem { tiles, couples, columns, points, .. } = &mut *problem;
                    for own in couples.iter_mut().filter(|own| own.is_idle) {
                        if own.presses(tiles, columns, points) {
                            own.is_idle = false;
                            own.nodes.iter().flatten().for_each(|&node| self.is_open[node] = true);
                        }
                    }
                    if !self.is_open.contains(&true) {
                        return has_converged;
                    }
                }
            },
        )
    }
}
