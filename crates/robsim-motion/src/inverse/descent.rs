//! From one guess to a solution, by least squares that is damped by the error that is left.
//! Sugihara, "Solvability-unconcerned inverse kinematics by the Levenberg-Marquardt method" (2011).

use robsim_base::{Pose, Quat, Real, Vec3};

use super::{Inverse, Target};

type Six = [f64; 6];

/// What is left, in metres and radians.
#[derive(Clone, Copy, Debug)]
pub(super) struct Miss {
    pub distance: f64,
    pub angle: f64,
    /// Both together, as a square.
    pub cost: f64,
}

impl Miss {
    pub fn is_none(&self) -> bool {
        self.distance <= 2e-7 && self.angle <= 2e-7
    }
}

/// The turn, in the goal's axes, that brings `tool` to them. Its size is the chord of its angle.
#[inline(always)]
fn turn_to_goal(tool: &Pose, free: &[bool]) -> Vec3 {
    match (free.iter().filter(|&&own| own).count(), free.iter().position(|&own| own)) {
        (3, _) => Vec3::zero(),
        (1, Some(axis)) => {
            let (own, wanted) = (tool.rotation.column(axis), Vec3::unit(axis));
            match 0.5 * (1.0 + own.dot(wanted)) {
                ..1e-12 => Vec3::unit((axis + 1) % 3) * 2.0,
                share => own.cross(wanted) * share.sqrt().recip(),
            }
        }
        _ => Quat::from_matrix(&tool.rotation).vector * -2.0,
    }
}

#[inline(always)]
fn dot(a: &Six, b: &Six) -> f64 {
    (0..6).fold(0.0, |sum, row| a[row].mul_add(b[row], sum))
}

/// (J Jᵀ + damping)⁻¹ `right`, by elimination.
#[inline(always)]
fn solve(columns: &[Six], damping: f64, mut right: Six) -> Six {
    let mut square = [[0.0; 6]; 6];
    for column in columns {
        for (row, entries) in square.iter_mut().enumerate() {
            (0..6).for_each(|other| entries[other] = column[row].mul_add(column[other], entries[other]));
        }
    }
    for row in 0..6 {
        square[row][row] = (square[row][row] + damping).recip();
        for below in row + 1..6 {
            let share = -square[row][below] * square[row][row];
            right[below] = share.mul_add(right[row], right[below]);
            (below..6).for_each(|at| square[below][at] = share.mul_add(square[row][at], square[below][at]));
        }
    }
    for row in (0..6).rev() {
        let left = (row + 1..6).fold(right[row], |left, at| (-square[row][at]).mul_add(right[at], left));
        right[row] = left * square[row][row];
    }
    right
}

impl Inverse {
    /// It leaves the Jacobian in the goal's axes, without the rows that are free.
    #[inline(always)]
    fn error(&mut self, (target, x_goal_world): (&Target, &Pose), q: &[f64]) -> Six {
        let (tool, mut error) = (self.effector.place(x_goal_world, q), [0.0; 6]);
        (tool.position * -self.effector.linkage.length.recip()).write_to(&mut error);
        turn_to_goal(&tool, &target.free[3..]).write_to(&mut error[3..]);
        for row in (0..6).filter(|&row| target.free[row]) {
            error[row] = 0.0;
            self.effector.columns.iter_mut().for_each(|column| column[row] = 0.0);
        }
        error
    }

    /// Moves `q` towards the target, for as long as that gains much.
    pub(super) fn descend(&mut self, target: &Target, q: &mut [f64]) -> Miss {
        f64::accelerated(
            #[inline(always)]
            || self.iterate(target, q),
        )
    }

    #[inline(always)]
    fn iterate(&mut self, target: &Target, q: &mut [f64]) -> Miss {
        const MOST_STEPS: usize = 200;
        const SOLVED: f64 = 1e-20;
        const DAMPING: f64 = 0.1;
        /// A cost that has not fallen to this share in so many steps is in a local minimum.
        const HEADWAY: (f64, usize) = (0.7, 4);
        let (x_goal_world, mut mark) = (target.pose.inverse(), (f64::INFINITY, 0));
        for step in 0.. {
            let error = self.error((target, &x_goal_world), q);
            let cost = dot(&error, &error);
            mark = if cost < HEADWAY.0 * mark.0 { (cost, step) } else { mark };
            if cost < SOLVED || step == MOST_STEPS || step - mark.1 >= HEADWAY.1 * self.patience {
                let distance = Vec3::from_slice(&error).norm() * self.effector.linkage.length;
                return Miss {
                    distance,
                    angle: 2.0 * (0.5 * Vec3::from_slice(&error[3..]).norm()).min(1.0).asin(),
                    cost,
                };
            }
            let (linkage, columns) = (&self.effector.linkage, &mut self.effector.columns);
            let damping = DAMPING * self.patience as f64 * cost + 1e-14;
            let mut pull = solve(columns, damping, error);
            // A joint that would be pushed past its limit drops out, and the others do the work.
            let mut has_dropped = false;
            for (joint, column) in columns.iter_mut().enumerate() {
                let (way, [lower, upper]) = (dot(column, &pull), linkage.ranges[joint]);
                if (q[joint] <= lower && way < 0.0) || (q[joint] >= upper && way > 0.0) {
                    (*column, has_dropped) = ([0.0; 6], true);
                }
            }
            if has_dropped {
                pull = solve(columns, damping, error);
            }
            for (joint, column) in columns.iter().enumerate() {
                let (next, [lower, upper]) =
                    (q[joint] + dot(column, &pull) * linkage.units[joint], linkage.ranges[joint]);
                q[joint] = match (lower..=upper).contains(&next) {
                    true => next,
                    false => linkage.wrapped(joint, next, next).unwrap_or(next.max(lower).min(upper)),
                };
            }
        }
        unreachable!("the last step returns")
    }

    /// The part of the way from the solution `q` to `near` that leaves the tool where it is.
    pub(super) fn idle_way(&mut self, target: &Target, q: &[f64], near: &[f64]) -> Vec<f64> {
        self.error((target, &target.pose.inverse()), q);
        let (linkage, columns) = (&self.effector.linkage, &mut self.effector.columns);
        let mut way: Vec<f64> = (0..q.len()).map(|own| (near[own] - q[own]) / linkage.units[own]).collect();
        loop {
            let moved =
                std::array::from_fn(|row| columns.iter().zip(&way).map(|(column, own)| column[row] * own).sum());
            let pull = solve(columns, 1e-10, moved);
            let idle = |own: usize| (way[own] - dot(&columns[own], &pull)) * linkage.units[own];
            let is_held =
                |&own: &usize| idle(own) != 0.0 && q[own] == linkage.ranges[own][usize::from(idle(own) > 0.0)];
            match (0..q.len()).find(is_held) {
                Some(held) => (columns[held], way[held]) = ([0.0; 6], 0.0),
                None => return (0..q.len()).map(idle).collect(),
            }
        }
    }
}
