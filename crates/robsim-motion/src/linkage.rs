//! Some joints of a mechanism, with all else frozen: the least that searches need in order to place links.

use std::f64::consts::{PI, TAU};

use robsim_base::{Mat3, Pose, Quat, Real, Rng, Turn};
use robsim_model::{JointKind, Limits, Link, coordinate_starts};

/// What turns about its z axis, or slides along it.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub parent: usize,
    pub x_parent_joint: Pose,
    pub slides: bool,
    /// Its position is `multiplier` times that entry of `q`, plus `offset`.
    pub coordinate: usize,
    pub multiplier: f64,
    pub offset: f64,
}

/// Its own `q` has one entry for each of its joints.
#[derive(Clone, Debug)]
pub struct Linkage {
    /// The first stands for the world.
    pub(crate) frames: Vec<Frame>,
    /// By link: its frame, and its pose in that.
    pub(crate) seats: Vec<(usize, Pose)>,
    /// The links that the joints carry.
    pub joints: Vec<usize>,
    /// An end that is not stated is infinite.
    pub ranges: Vec<[f64; 2]>,
    /// Whether a whole turn leaves all as it was.
    wraps: Vec<bool>,
    /// The motion of each joint that counts as a radian.
    pub units: Vec<f64>,
    /// Of its longest chain.
    pub length: f64,
}

/// The pose of `link` in its parent's frame.
#[inline(always)]
fn placement(Link { joint, .. }: &Link, q: &[f64]) -> Pose {
    let position = || joint.mimic.map_or(q[0], |own| own.multiplier * q[0] + own.offset);
    let motion = match joint.kind {
        JointKind::Fixed => return joint.x_parent_joint * joint.x_joint_link,
        JointKind::Revolute => Pose::turned(Quat::from_rotation_vector(joint.axis * position()).to_matrix()),
        JointKind::Prismatic => Pose::at(joint.axis * position()),
        JointKind::Ball => Pose::turned(Quat::from_slice(q).to_matrix()),
        JointKind::Free => Pose::from_slice(q),
    };
    joint.x_parent_joint * motion * joint.x_joint_link
}

/// Of every link, in the world.
pub fn link_poses(links: &[Link], q: &[f64]) -> Vec<Pose> {
    let mut all = Vec::with_capacity(links.len());
    link_poses_into(links, q, &mut all);
    all
}

/// Appends [`link_poses`] to `all`.
pub fn link_poses_into(links: &[Link], q: &[f64], all: &mut Vec<Pose>) {
    let (first, starts) = (all.len(), coordinate_starts(links));
    f64::accelerated(
        #[inline(always)]
        || {
            for (link, start) in links.iter().zip(starts) {
                all.push(link.parent.map_or(Pose::identity(), |own| all[first + own]) * placement(link, &q[start.0..]));
            }
        },
    )
}

impl Linkage {
    /// `joints` are links whose joints have one axis, and `q` is the whole mechanism's.
    pub fn new(links: &[Link], q: &[f64], joints: &[usize]) -> Self {
        f64::accelerated(
            #[inline(always)]
            || Self::build(links, q, joints),
        )
    }

    #[inline(always)]
    fn build(links: &[Link], q: &[f64], joints: &[usize]) -> Self {
        let (starts, x_parent_joint) = (coordinate_starts(links), Pose::identity());
        let world = Frame { parent: 0, x_parent_joint, slides: false, coordinate: 0, multiplier: 0.0, offset: 0.0 };
        let (mut frames, mut seats) = (vec![world], Vec::<(usize, Pose)>::with_capacity(links.len()));
        let (mut wraps, mut spans, mut length) = (vec![true; joints.len()], vec![0.0], 0f64);
        for (index, link @ Link { joint, .. }) in links.iter().enumerate() {
            let (parent, x_frame_parent) = link.parent.map_or((0, Pose::identity()), |own| seats[own]);
            let (source, multiplier, offset) =
                joint.mimic.map_or((index, 1.0, 0.0), |own| (own.source, own.multiplier, own.offset));
            seats.push(match joints.iter().position(|&own| own == source) {
                None => (parent, x_frame_parent * placement(link, &q[starts[index].0..])),
                Some(coordinate) => {
                    let (axes, slides) = (Mat3::with_z_along(joint.axis), joint.kind == JointKind::Prismatic);
                    let x_parent_joint = x_frame_parent * joint.x_parent_joint * Pose::turned(axes);
                    wraps[coordinate] &= !slides && multiplier.fract() == 0.0;
                    spans.push(if parent == 0 { 0.0 } else { spans[parent] + x_parent_joint.position.norm() });
                    frames.push(Frame { parent, x_parent_joint, slides, coordinate, multiplier, offset });
                    (frames.len() - 1, Pose::turned(axes.transpose()) * joint.x_joint_link)
                }
            });
            let (frame, pose) = &seats[index];
            length = if *frame == 0 { length } else { length.max(spans[*frame] + pose.position.norm()) };
        }
        let length = if length > 1e-6 { length } else { 1.0 };
        let range = |&link: &usize| {
            let [lower, upper] = Limits::ends(links[link].joint.limits.position);
            [lower.unwrap_or(f64::NEG_INFINITY), upper.unwrap_or(f64::INFINITY)]
        };
        let unit = |&link: &usize| if links[link].joint.kind == JointKind::Prismatic { length } else { 1.0 };
        let (ranges, units) = (joints.iter().map(range).collect(), joints.iter().map(unit).collect());
        Self { frames, seats, joints: joints.to_vec(), ranges, wraps, units, length }
    }

    /// Fills in the poses of the frames, after that of the world.
    #[inline(always)]
    pub(crate) fn place<T: Real>(&self, q: &[T], poses: &mut [Pose<T>]) {
        for (index, frame) in self.frames.iter().enumerate().skip(1) {
            let position = q[frame.coordinate].mul_add(T::of(frame.multiplier), T::of(frame.offset));
            let fixed = poses[frame.parent] * Pose::of(&frame.x_parent_joint);
            poses[index] = match frame.slides {
                true => Pose { position: fixed.rotation.column(2).mul_add(position, fixed.position), ..fixed },
                false => Pose { rotation: fixed.rotation.turned_about_z(Turn::of(position)), ..fixed },
            };
        }
    }

    /// `frame`, and then those that carry it.
    pub(crate) fn chain(&self, frame: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(frame), |&own| Some(self.frames[own].parent)).take_while(|&own| own != 0)
    }

    /// The range of a joint, with an end that it lacks put half a turn from `around`.
    pub fn finite_range(&self, joint: usize, around: f64) -> [f64; 2] {
        let ([lower, upper], half) = (self.ranges[joint], PI * self.units[joint]);
        [
            if lower.is_finite() { lower } else { around.min(upper) - half },
            if upper.is_finite() { upper } else { around.max(lower) + half },
        ]
    }

    /// Draws each joint evenly from its range.
    pub fn scatter(&self, rng: &mut Rng, around: &[f64], q: &mut [f64]) {
        for (joint, own) in q.iter_mut().enumerate() {
            let [lower, upper] = self.finite_range(joint, around[joint]);
            *own = rng.between(lower, upper);
        }
    }

    /// Of the positions within the limits that are whole turns from `position`, the one nearest to `near`.
    #[inline(always)]
    pub(crate) fn wrapped(&self, joint: usize, position: f64, near: f64) -> Option<f64> {
        let [lower, upper] = self.ranges[joint];
        let turns = |own: f64| (own - position) / TAU;
        let [least, most] = if self.wraps[joint] { [turns(lower).ceil(), turns(upper).floor()] } else { [0.0; 2] };
        Some(position + TAU * turns(near).round().min(most).max(least)).filter(|own| (lower..=upper).contains(own))
    }

    /// In radians.
    #[inline(always)]
    pub fn distance(&self, from: &[f64], to: &[f64]) -> f64 {
        from.iter().zip(to).zip(&self.units).map(|((a, b), unit)| ((a - b) / unit).powi(2)).sum::<f64>().sqrt()
    }

    /// Its own `q`, out of the whole mechanism's.
    pub fn select(&self, links: &[Link], whole: &[f64]) -> Vec<f64> {
        let starts = coordinate_starts(links);
        self.joints.iter().map(|&link| whole[starts[link].0]).collect()
    }

    /// Writes its own `q` into the whole mechanism's.
    pub fn spread(&self, links: &[Link], q: &[f64], whole: &mut [f64]) {
        let starts = coordinate_starts(links);
        self.joints.iter().zip(q).for_each(|(&link, &own)| whole[starts[link].0] = own);
    }
}
