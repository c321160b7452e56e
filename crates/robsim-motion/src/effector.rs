//! A link that a linkage moves: its pose, its Jacobian, and how freely it can move.

use nalgebra::{Matrix6, Vector6};
use robsim_base::{Pose, Real, Vec3};

use crate::Linkage;

/// From the singular values of the Jacobian, with lengths taken over that of the arm.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dexterity {
    /// The least over the greatest.
    pub ratio: f64,
    /// The least.
    pub margin: f64,
}

#[derive(Clone, Debug)]
pub struct Effector {
    pub linkage: Linkage,
    frame: usize,
    x_frame_tool: Pose,
    /// The joints that move it.
    pub(crate) moving: usize,
    /// Scratch, which [`Effector::place`] fills.
    poses: Vec<Pose>,
    pub(crate) columns: Vec<[f64; 6]>,
    rank: Option<usize>,
}

impl Effector {
    pub fn new(linkage: Linkage, tool: usize) -> Self {
        let (frame, x_frame_tool) = linkage.seats[tool];
        let moves = |joint: &usize| linkage.chain(frame).any(|own| linkage.frames[own].coordinate == *joint);
        let (moving, poses) =
            ((0..linkage.joints.len()).filter(moves).count(), vec![Pose::identity(); linkage.frames.len()]);
        Self { frame, x_frame_tool, moving, poses, columns: vec![[0.0; 6]; linkage.joints.len()], rank: None, linkage }
    }

    /// The tool's pose and Jacobian, in a frame in which the world has the pose `world`.
    #[inline(always)]
    pub(crate) fn place(&mut self, world: &Pose, q: &[f64]) -> Pose {
        let Self { linkage, poses, columns, .. } = self;
        poses[0] = *world;
        linkage.place(q, poses);
        let (tool, mut index) = (poses[self.frame] * self.x_frame_tool, self.frame);
        columns.fill([0.0; 6]);
        while index != 0 {
            let (frame, pose) = (&linkage.frames[index], &poses[index]);
            let axis = pose.rotation.column(2) * (frame.multiplier * linkage.units[frame.coordinate]);
            let (linear, angular) =
                if frame.slides { (axis, Vec3::zero()) } else { (axis.cross(tool.position - pose.position), axis) };
            let column = &mut columns[frame.coordinate];
            linear.mul_add(linkage.length.recip(), Vec3::from_slice(column)).write_to(column);
            (angular + Vec3::from_slice(&column[3..])).write_to(&mut column[3..]);
            index = frame.parent;
        }
        tool
    }

    pub fn pose(&mut self, q: &[f64]) -> Pose {
        f64::accelerated(
            #[inline(always)]
            || self.place(&Pose::identity(), q),
        )
    }

    /// The speed of its origin for these rates of the joints.
    pub(crate) fn speed(&mut self, q: &[f64], rates: &[f64]) -> f64 {
        self.pose(q);
        let parts = self.columns.iter().zip(rates).zip(&self.linkage.units);
        let sum = parts.fold(Vec3::zero(), |sum, ((own, rate), unit)| sum + Vec3::from_slice(own) * (rate / unit));
        sum.norm() * self.linkage.length
    }

    /// In falling order, of the first `rows` of the Jacobian.
    fn singular_values(&mut self, q: &[f64], rows: usize) -> [f64; 6] {
        self.pose(q);
        let kept = |own: &[f64; 6]| Vector6::from_fn(|row, _| if row < rows { own[row] } else { 0.0 });
        let square: Matrix6<f64> = self.columns.iter().map(kept).map(|own| own * own.transpose()).sum();
        let mut values: [f64; 6] = square.symmetric_eigenvalues().map(|own| own.max(0.0).sqrt()).into();
        values.sort_by(|a, b| b.total_cmp(a));
        values
    }

    /// Of the first `rows` of the Jacobian, in a pose that is in no way special.
    fn generic_rank(&mut self, rows: usize) -> usize {
        let units = self.linkage.units.iter().zip(2..);
        let q: Vec<f64> = units.map(|(unit, own)| unit * 0.3 * f64::from(own).sqrt()).collect();
        self.singular_values(&q, rows).into_iter().filter(|&own| own > 1e-6).count()
    }

    /// Whether its origin covers a point (0), a curve, a surface or a volume (3).
    pub fn dimension(&mut self) -> usize {
        self.generic_rank(3)
    }

    /// With fewer than six joints, only the position counts.
    fn rows(&self) -> usize {
        if self.moving < 6 { 3 } else { 6 }
    }

    /// How many ways it can move.
    pub fn rank(&mut self) -> usize {
        let rank = self.rank.unwrap_or_else(|| self.generic_rank(self.rows()));
        *self.rank.insert(rank)
    }

    pub fn dexterity(&mut self, q: &[f64]) -> Dexterity {
        let (rank, values) = (self.rank(), self.singular_values(q, self.rows()));
        let margin = values[rank.max(1) - 1];
        Dexterity { ratio: margin / values[0].max(1e-12), margin }
    }
}
