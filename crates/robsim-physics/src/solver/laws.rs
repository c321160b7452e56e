//! The force of each kind of constraint, and its slope, at a velocity.

use robsim_base::Vec3;

/// Linear, then angular, in world axes about a couple's origin.
pub(crate) type Six = [f64; 6];
/// By rows.
pub(crate) type Block = [Six; 6];

#[inline(always)]
pub(crate) fn dot(a: &Six, b: &Six) -> f64 {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2])) + a[3].mul_add(b[3], a[4].mul_add(b[4], a[5] * b[5]))
}

#[inline(always)]
pub(crate) fn add_scaled(sum: &mut Six, term: &Six, factor: f64) {
    for axis in 0..6 {
        sum[axis] = term[axis].mul_add(factor, sum[axis]);
    }
}

/// Adds the rows of `block`, each times its weight.
#[inline(always)]
pub(crate) fn add_rows(sum: &mut Six, block: &Block, weights: &Six) {
    for row in 0..6 {
        add_scaled(sum, &block[row], weights[row]);
    }
}

/// A force along one direction, which falls with the velocity along it as far as its bounds let it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub direction: Six,
    /// The force at no velocity.
    pub push: f64,
    pub slope: f64,
    pub least: f64,
    pub most: f64,
}

impl Row {
    pub fn spring(direction: Six, push: f64, slope: f64) -> Self {
        Self { direction, push, slope, least: f64::NEG_INFINITY, most: f64::INFINITY }
    }

    /// The force, and its slope.
    #[inline(always)]
    pub fn at(&self, velocity: &Six) -> (f64, f64) {
        let force = self.push - self.slope * dot(&self.direction, velocity);
        (force.max(self.least).min(self.most), if self.least < force && force < self.most { self.slope } else { 0.0 })
    }
}

/// A spring and damper that only push, and beside them the same in series with friction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Point {
    pub arm: Vec3,
    pub normal: Vec3,
    /// The normal force at no velocity, which is negative across a gap.
    pub push: f64,
    pub slope: f64,
    pub friction: f64,
    /// The most that friction gives.
    pub bound: f64,
    /// What that lacked when it was last renewed, and by how much it then changed.
    pub renewal: [f64; 2],
    /// What the spring beside it bears already.
    pub shear: Vec3,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    pub pressure: f64,
    pub traction: Vec3,
    /// The share of what sticking would take that friction gives.
    pub share: f64,
}

impl Point {
    #[inline(always)]
    pub fn velocity(&self, velocity: &Six) -> Vec3 {
        Vec3::from_slice(&velocity[3..]).cross_add(self.arm, Vec3::from_slice(velocity))
    }

    #[inline(always)]
    pub fn wrench(&self, force: Vec3) -> Six {
        let torque = self.arm.cross(force);
        [force.x, force.y, force.z, torque.x, torque.y, torque.z]
    }

    #[inline(always)]
    pub fn force(&self, outcome: &Outcome) -> Vec3 {
        self.normal.mul_add(outcome.pressure, outcome.traction)
    }

    #[inline(always)]
    pub fn pressure(&self, parting: f64) -> f64 {
        (-parting).mul_add(self.slope, self.push).max(0.0)
    }

    #[inline(always)]
    pub fn at(&self, velocity: Vec3) -> Outcome {
        let parting = velocity.dot(self.normal);
        let sticking = self.normal.mul_add(-parting, velocity).mul_add(-self.slope, self.shear);
        let squared = sticking.dot(sticking);
        let share = match squared < self.bound * self.bound {
            true => 1.0,
            false if self.bound > 0.0 => self.bound / squared.sqrt(),
            false => 0.0,
        };
        Outcome { pressure: self.pressure(parting), traction: sticking * share, share }
    }

    /// Moves the bound towards what its pressure gives. Friction changes the load on its own point, so that whole steps
    /// would creep or swing to and fro: this takes the secant's.
    #[inline(always)]
    pub(super) fn renew_bound(&mut self) {
        let (wanted, [lacked, change]) = (self.friction * self.outcome.pressure, self.renewal);
        let lack = wanted - self.bound;
        let share = if (lacked - lack) * change > 0.0 { (change / (lacked - lack)).clamp(0.3, 4.0) } else { 1.0 };
        let bound = if wanted > 0.0 { share.mul_add(lack, self.bound).max(0.1 * wanted) } else { 0.0 };
        (self.renewal, self.bound) = ([lack, bound - self.bound], bound);
    }

    /// By how much the force falls with a `change` of the velocity. Friction that slides only turns.
    #[inline(always)]
    pub fn fall(&self, outcome: &Outcome, change: Vec3) -> Vec3 {
        let along = self.normal * self.normal.dot(change);
        let mut across = change - along;
        if 0.0 < outcome.share && outcome.share < 1.0 {
            across = outcome.traction.mul_add(-outcome.traction.dot(across) / (self.bound * self.bound), across);
        }
        across.mul_add(outcome.share, if outcome.pressure > 0.0 { along } else { Vec3::zero() }) * self.slope
    }

    /// Adds the slope of its wrench against its couple's velocity.
    #[inline(always)]
    pub(super) fn add_slope(&self, matrix: &mut Block) {
        if self.outcome.pressure == 0.0 && self.outcome.share == 0.0 {
            return;
        }
        // That of `fall`, as a matrix: the same each way, but for the normal and the way that it slides.
        let Outcome { pressure, traction, share } = self.outcome;
        let (each_way, is_sliding) = (self.slope * share, 0.0 < share && share < 1.0);
        let normal = self.normal * (if pressure > 0.0 { self.slope } else { 0.0 } - each_way);
        let sliding = traction * if is_sliding { -each_way / (self.bound * self.bound) } else { 0.0 };
        let mut rows = [[0.0; 6]; 3];
        for axis in 0..3 {
            let mut row = sliding.mul_add(traction.to_array()[axis], normal * self.normal.to_array()[axis]).to_array();
            row[axis] += each_way;
            rows[axis] = self.wrench(row.into());
            add_scaled(&mut matrix[axis], &rows[axis], 1.0);
        }
        let arm = self.arm.to_array();
        for (axis, next, last) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            add_scaled(&mut matrix[3 + axis], &rows[last], arm[next]);
            add_scaled(&mut matrix[3 + axis], &rows[next], -arm[last]);
        }
    }
}
