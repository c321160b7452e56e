//! Newton's method with a line search, on one island. Velocities that are held take no part, until they slip.

use super::envelope::Envelope;
use super::laws::{Block, Six, add_rows, add_scaled, dot};
use super::{Freedom, Grip, Problem, Tile};

/// Of the forces in play: what may be out of balance in the end, and when friction's bounds are brought up to date.
const TOLERANCE: f64 = 1e-6;
const ROUGHLY: f64 = 0.3;
const MOST_STEPS: usize = 200;
/// In which friction's bounds are brought up to date. What they still lack, they make up in the next step.
const MOST_ROUNDS: usize = 8;

pub(super) struct Island<'a> {
    pub problem: &'a mut Problem,
    pub nodes: &'a [usize],
    pub couples: &'a [usize],
    pub envelope: &'a mut Envelope,
    pub vector: &'a mut Vec<Six>,
}

/// The squares of what is out of balance, and of what is in play.
#[derive(Clone, Copy)]
struct Balance {
    error: f64,
    scale: f64,
}

impl Balance {
    #[inline(always)]
    fn is_within(self, tolerance: f64) -> bool {
        self.error <= tolerance * tolerance * self.scale
    }
}

impl Freedom {
    #[inline(always)]
    pub fn bound(&self) -> f64 {
        if self.grip == Grip::AtMost { self.most } else { self.least }
    }

    /// The share of its tile's change that brings it to the wanted velocity, where its bound would change sides.
    #[inline(always)]
    fn room(&self, tile: &Tile, axis: usize) -> f64 {
        let is_closing = if self.grip == Grip::AtMost { tile.change[axis] > 0.0 } else { tile.change[axis] < 0.0 };
        if is_closing && self.least < self.most {
            ((self.wanted - tile.end[axis]) / tile.change[axis]).max(0.0)
        } else {
            f64::INFINITY
        }
    }
}

macro_rules! each_tile {
    ($island:expr, |$own:ident| $work:expr) => {
        for &node in $island.nodes {
            for $own in &mut $island.problem.tiles[$island.problem.nodes[node].tiles.clone()] {
                $work;
            }
        }
    };
}

macro_rules! each_freedom {
    ($island:expr, |$own:ident, $tile:ident, $axis:ident| $work:expr) => {
        for &node in $island.nodes {
            for $own in &mut $island.problem.freedoms[$island.problem.nodes[node].freedoms.clone()] {
                let ($tile, $axis) = (&mut $island.problem.tiles[$own.velocity / 6], $own.velocity % 6);
                $work;
            }
        }
    };
}

impl Island<'_> {
    #[inline(always)]
    pub fn solve(&mut self) -> bool {
        each_freedom!(self, |own, tile, axis| {
            if own.least < own.most && (own.grip == Grip::Held || !own.bound().is_finite()) {
                (own.grip, tile.end[axis]) = (Grip::Held, own.wanted);
            } else if own.grip == Grip::Held {
                own.grip = Grip::AtLeast;
            }
        });
        let (mut round, mut steps, mut is_stalled, mut descent) = (1, 0, false, None);
        loop {
            let balance = self.evaluate();
            if let Some((slope, length)) = descent.take()
                && self.go_back(slope, length)
            {
                continue;
            }
            let is_solved = balance.is_within(TOLERANCE) || is_stalled;
            if steps == MOST_STEPS || !balance.error.is_finite() {
                return false;
            } else if is_solved && self.release(balance.scale) {
                (is_stalled, steps) = (false, steps + 1);
            } else if (is_solved || (steps > 0 && balance.is_within(ROUGHLY)))
                && round < MOST_ROUNDS
                && self.update_bounds()
            {
                (is_stalled, round, steps) = (false, round + 1, 0);
            } else if is_solved {
                return true;
            } else {
                (descent, is_stalled) = self.step();
                steps += 1;
            }
        }
    }

    /// Finds all forces and efforts.
    #[inline(always)]
    fn evaluate(&mut self) -> Balance {
        let Problem { nodes, masses, tiles, freedoms, couples, columns, points, rows } = &mut *self.problem;
        let (mut error, mut scale) = ([0.0; 6], [0.0; 6]);
        for node in self.nodes.iter().map(|&own| &nodes[own]) {
            let (own, masses) = (&mut tiles[node.tiles.clone()], &masses[node.mass..]);
            for column in 0..own.len() {
                let mut inertial = [0.0; 6];
                for (row, other) in own.iter().enumerate() {
                    add_rows(
                        &mut inertial,
                        &masses[row * own.len() + column],
                        &std::array::from_fn(|axis| other.end[axis] - other.start[axis]),
                    );
                }
                let (diagonal, own) = (&masses[column * (own.len() + 1)], &mut own[column]);
                for axis in 0..6 {
                    own.weight[axis] = diagonal[axis][axis].max(1e-20).recip();
                    (own.effort[axis], own.lack[axis]) = (inertial[axis] - own.force[axis], 0.0);
                }
            }
            for own in &freedoms[node.freedoms.clone()] {
                let (tile, axis) = (&mut tiles[own.velocity / 6], own.velocity % 6);
                if own.grip == Grip::Held { tile.weight[axis] = 0.0 } else { tile.lack[axis] = -own.bound() }
            }
            for Tile { effort, force, lack, weight, .. } in &tiles[node.tiles.clone()] {
                for axis in 0..6 {
                    scale[axis] +=
                        ((force[axis] - lack[axis]).powi(2) + (effort[axis] + force[axis]).powi(2)) * weight[axis];
                }
            }
        }
        for &couple in self.couples {
            let couple = &mut couples[couple];
            let (velocity, mut force) = (couple.velocity_from(tiles, columns), [0.0; 6]);
            for point in &mut points[couple.points.clone()] {
                point.outcome = point.at(point.velocity(&velocity));
                add_scaled(&mut force, &point.wrench(point.force(&point.outcome)), 1.0);
            }
            for row in &rows[couple.rows.clone()] {
                add_scaled(&mut force, &row.direction, row.at(&velocity).0);
            }
            for (tile, block) in &columns[couple.columns.clone()] {
                for (effort, column) in tiles[*tile].effort.iter_mut().zip(block) {
                    *effort -= dot(column, &force);
                }
            }
            (couple.velocity, couple.force) = (velocity, force);
        }
        each_tile!(self, |own| for axis in 0..6 {
            own.lack[axis] = if own.weight[axis] > 0.0 { own.lack[axis] + own.effort[axis] } else { 0.0 };
            error[axis] += own.lack[axis] * own.lack[axis] * own.weight[axis];
        });
        Balance { error: error.iter().sum(), scale: scale.iter().sum() }
    }

    /// Lets go of each velocity that takes more to hold than there is.
    #[inline(always)]
    fn release(&mut self, scale: f64) -> bool {
        let mut has_changed = false;
        for node in self.nodes.iter().map(|&own| &self.problem.nodes[own]) {
            for (index, own) in self.problem.freedoms[node.freedoms.clone()].iter_mut().enumerate() {
                let (effort, axis) = (self.problem.tiles[own.velocity / 6].effort[index % 6], index % 6);
                let inertia = self.problem.masses[node.mass + index / 6 * (node.tiles.len() + 1)][axis][axis];
                let excess = (effort - own.most).max(own.least - effort);
                if own.grip == Grip::Held
                    && excess > 1e-12 * effort.abs()
                    && excess * excess > 4.0 * TOLERANCE * TOLERANCE * scale * inertia
                {
                    (own.grip, has_changed) = (if effort > own.most { Grip::AtMost } else { Grip::AtLeast }, true);
                }
            }
        }
        has_changed
    }

    /// If that changes any force enough to solve again, which it says.
    #[inline(always)]
    fn update_bounds(&mut self) -> bool {
        const CLOSE: f64 = 2e-3;
        let mut matters = false;
        for &couple in self.couples {
            let (mut wrong, mut whole) = (0.0, 0.0);
            for point in &self.problem.points[self.problem.couples[couple].points.clone()] {
                let (bound, traction) = (point.friction * point.outcome.pressure, point.outcome.traction);
                if point.outcome.share < 1.0 || traction.dot(traction) > bound * bound {
                    wrong += (bound - traction.norm()).abs();
                }
                whole += bound;
            }
            matters |= wrong > CLOSE * whole;
        }
        for &couple in self.couples.iter().filter(|_| matters) {
            for point in &mut self.problem.points[self.problem.couples[couple].points.clone()] {
                point.renew_bound();
            }
        }
        matters
    }

    /// Takes as much of Newton's step as changes no bound's side, or holds the velocities that it would at once. It
    /// gives the cost's slope at the start and that share, and whether the step is only rounding.
    #[inline(always)]
    fn step(&mut self) -> (Option<(f64, f64)>, bool) {
        const ROUNDING: f64 = 1e-14;
        const AT_ONCE: f64 = 1e-9;
        self.assemble();
        self.envelope.solve(self.vector);
        let (mut length, mut fastest, mut greatest, mut slope) = (1.0_f64, 1e-6_f64, 0.0_f64, 0.0);
        each_tile!(self, |own| {
            own.change = self.vector[own.place];
            slope += dot(&own.change, &own.lack);
            for axis in 0..6 {
                (fastest, greatest) = (fastest.max(own.end[axis].abs()), greatest.max(own.change[axis].abs()));
            }
        });
        each_freedom!(self, |own, tile, axis| length = length.min(own.room(tile, axis)));
        if length <= AT_ONCE {
            each_freedom!(self, |own, tile, axis| if own.room(tile, axis) <= AT_ONCE {
                (own.grip, tile.end[axis]) = (Grip::Held, own.wanted);
            });
            return (None, false);
        }
        each_tile!(self, |own| add_scaled(&mut own.end, &own.change, length));
        (Some((slope, length)), greatest <= ROUNDING * fastest)
    }

    #[inline(always)]
    fn assemble(&mut self) {
        self.vector.clear();
        each_tile!(self, |own| {
            own.place = self.vector.len();
            self.vector.push(own.lack.map(|entry| -entry));
        });
        let (Problem { nodes, masses, tiles, freedoms, couples, columns, points, rows }, matrix) =
            (&*self.problem, &mut *self.envelope);
        matrix.reset(self.vector.len());
        for own in self.nodes.iter().map(|&own| &tiles[nodes[own].tiles.clone()]) {
            own.iter().for_each(|tile| matrix.widen(own[0].place, tile.place));
        }
        for own in self.couples.iter().map(|&own| &columns[couples[own].columns.clone()]) {
            let least = own.iter().fold(usize::MAX, |least, column| least.min(tiles[column.0].place));
            own.iter().for_each(|column| matrix.widen(least, tiles[column.0].place));
        }
        matrix.lay_out();
        for node in self.nodes.iter().map(|&own| &nodes[own]) {
            let (first, count) = (tiles[node.tiles.start].place, node.tiles.len());
            for (row, column) in (0..count).flat_map(|column| (0..=column).map(move |row| (row, column))) {
                *matrix.at(first + row, first + column) = masses[node.mass + row * count + column];
            }
            for (index, _) in freedoms[node.freedoms.clone()].iter().enumerate().filter(|own| own.1.grip == Grip::Held)
            {
                let (own, axis) = (index / 6, index % 6);
                (own..count).for_each(|column| matrix.at(first + own, first + column)[axis] = [0.0; 6]);
                (0..=own).for_each(|row| {
                    matrix.at(first + row, first + own).iter_mut().for_each(|entries| entries[axis] = 0.0)
                });
                matrix.at(first + own, first + own)[axis][axis] = 1.0;
            }
        }
        for couple in self.couples.iter().map(|&own| &couples[own]) {
            let mut slope: Block = [[0.0; 6]; 6];
            for point in &points[couple.points.clone()] {
                point.add_slope(&mut slope);
            }
            for row in &rows[couple.rows.clone()] {
                let own = row.at(&couple.velocity).1;
                for axis in 0..6 {
                    add_scaled(&mut slope[axis], &row.direction, own * row.direction[axis]);
                }
            }
            if slope[0][0] + slope[1][1] + slope[2][2] + slope[3][3] + slope[4][4] + slope[5][5] == 0.0 {
                continue;
            }
            let columns = &columns[couple.columns.clone()];
            for (tile, block) in columns {
                let (column, mut forces) = (&tiles[*tile], [[0.0; 6]; 6]);
                for axis in 0..6 {
                    let turned: Six =
                        std::array::from_fn(|own| if column.weight[own] > 0.0 { block[own][axis] } else { 0.0 });
                    for row in 0..6 {
                        add_scaled(&mut forces[row], &turned, slope[row][axis]);
                    }
                }
                for (other, block) in columns.iter().filter(|own| tiles[own.0].place <= column.place) {
                    let sum = matrix.at(tiles[*other].place, column.place);
                    for row in (0..6).filter(|&row| tiles[*other].weight[row] > 0.0) {
                        add_rows(&mut sum[row], &forces, &block[row]);
                    }
                }
            }
        }
    }

    /// If the last step of this `length` has passed the least cost, goes back to that, and says so. `first` was the
    /// cost's slope at its start.
    #[inline(always)]
    fn go_back(&mut self, first: f64, length: f64) -> bool {
        const CLOSE: f64 = 1e-2;
        let mut last = 0.0;
        each_tile!(self, |own| last += dot(&own.change, &own.lack));
        if !(last > -CLOSE * first) {
            return false;
        }
        let Problem { nodes, masses, tiles, couples, columns, points, rows, .. } = &mut *self.problem;
        let mut inertia = 0.0;
        for node in self.nodes.iter().map(|&own| &nodes[own]) {
            let own = &tiles[node.tiles.clone()];
            for (index, block) in masses[node.mass..][..own.len() * own.len()].iter().enumerate() {
                let mut momentum = [0.0; 6];
                add_rows(&mut momentum, block, &own[index / own.len()].change);
                inertia += dot(&momentum, &own[index % own.len()].change);
            }
        }
        for &couple in self.couples {
            let mut change: Six = [0.0; 6];
            for (tile, block) in &columns[couples[couple].columns.clone()] {
                add_rows(&mut change, block, &tiles[*tile].change);
            }
            couples[couple].change = change;
        }
        let (mut low, mut high, mut at, mut last_move) = (-length, 0.0, -length * last / (last - first), f64::INFINITY);
        for _ in 0..60 {
            let (mut slope, mut bend) = (inertia.mul_add(at, last), inertia);
            for &couple in self.couples {
                let couple = &couples[couple];
                let mut velocity = couple.velocity;
                add_scaled(&mut velocity, &couple.change, at);
                for point in &points[couple.points.clone()] {
                    let (outcome, change) = (point.at(point.velocity(&velocity)), point.velocity(&couple.change));
                    slope -= change.dot(point.force(&outcome) - point.force(&point.outcome));
                    bend += change.dot(point.fall(&outcome, change));
                }
                for row in &rows[couple.rows.clone()] {
                    let ((force, own), change) = (row.at(&velocity), dot(&row.direction, &couple.change));
                    (slope, bend) =
                        (slope - change * (force - row.at(&couple.velocity).0), bend + own * change * change);
                }
            }
            if slope.abs() <= -CLOSE * first {
                break;
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = at;
            let next = at - slope / bend;
            let next = if low < next && next < high && (next - at).abs() < 0.5 * last_move {
                next
            } else {
                0.5 * (low + high)
            };
            (last_move, at) = ((next - at).abs(), next);
        }
        each_tile!(self, |own| add_scaled(&mut own.end, &own.change, at));
        true
    }
}
