//! One pose on each lane, against everything.

use robsim_base::{Mask, Pose, Real, Vec3};
use robsim_collision::{Ruler, Solid};

use super::cover::{Bead, Obstacle};
use super::{Cluster, Piece, Space};

/// What is made of the gaps that a sweep finds.
pub(super) trait Judge<T: Real> {
    /// Two things are about to be measured: those of entry `motion` among the clusters and then the couples.
    /// It gives the gap from which they are of no interest.
    fn begin(&mut self, motion: usize, is_exempt: bool, bodies: Option<[usize; 2]>) -> T;
    /// A gap below which they are too near for certain.
    fn least(&self) -> T;
    /// A gap below which a mere bound will not do.
    fn doubtful(&self) -> T;
    /// Whether to go on.
    fn hear(&mut self, gap: T, bodies: [usize; 2]) -> bool;
}

pub(super) struct Sweeper<'a, T> {
    pub space: &'a Space,
    pub q: Vec<T>,
    poses: Vec<Pose<T>>,
    balls: Vec<Vec3<T>>,
    beads: Vec<Vec3<T>>,
    /// By cluster: whether its beads are in place.
    is_placed: Vec<bool>,
    ruler: Ruler,
}

#[inline(always)]
fn is_within<T: Real>(squared: T, distance: T) -> T::Mask {
    squared.below(distance * distance)
}

#[inline(always)]
fn squared<T: Real>(a: Vec3<T>, b: Vec3<T>) -> T {
    (a - b).dot(a - b)
}

#[inline(always)]
fn carried<T: Real>(pose: &Pose<T>, point: Vec3) -> Vec3<T> {
    let (Pose { rotation, position }, point) = (pose, Vec3::of(point));
    Vec3::new(
        rotation.x.dot_add(point, position.x),
        rotation.y.dot_add(point, position.y),
        rotation.z.dot_add(point, position.z),
    )
}

#[inline(never)]
fn true_gap(ruler: &mut Ruler, solids: [&Solid; 2], frames: [Pose; 2], own: [&Pose; 2], below: f64) -> f64 {
    let poses = f64::accelerated(
        #[inline(always)]
        || [frames[0] * *own[0], frames[1] * *own[1]],
    );
    ruler.distance([(solids[0], &poses[0]), (solids[1], &poses[1])], below)
}

/// The other side of a pair whose bound is to be made exact.
struct Other<'a> {
    solid: &'a Solid,
    frame: usize,
    pose: &'a Pose,
    padding: f64,
}

impl<'a, T: Real> Sweeper<'a, T> {
    pub fn new(space: &'a Space) -> Self {
        Self {
            space,
            q: vec![T::zero(); space.linkage.joints.len()],
            poses: vec![Pose::identity(); space.linkage.frames.len()],
            balls: vec![Vec3::zero(); space.clusters.len()],
            beads: vec![Vec3::zero(); space.beads.len()],
            is_placed: vec![false; space.clusters.len()],
            ruler: Ruler::default(),
        }
    }

    #[inline(always)]
    fn place_beads(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_placed[index], true) {
            let Cluster { frame, beads, .. } = &self.space.clusters[index];
            let pose = self.poses[*frame];
            for (place, bead) in self.beads[beads.clone()].iter_mut().zip(&self.space.beads[beads.clone()]) {
                *place = carried(&pose, bead.center);
            }
        }
    }

    #[inline(always)]
    fn beads_of(&self, piece: &Piece) -> impl Iterator<Item = (&Vec3<T>, &Bead)> {
        self.beads[piece.beads.clone()].iter().zip(&self.space.beads[piece.beads.clone()])
    }

    /// Whether the judge has let it go through all that is near.
    #[inline(always)]
    pub fn sweep(&mut self, judge: &mut impl Judge<T>) -> bool {
        let space = self.space;
        space.linkage.place(&self.q, &mut self.poses);
        self.is_placed.fill(false);
        for (index, cluster) in space.clusters.iter().enumerate() {
            let ball = carried(&self.poses[cluster.frame], cluster.ball.center);
            self.balls[index] = ball;
            let widest = judge.begin(index, false, None) + T::of(cluster.ball.radius);
            for &(obstacle, is_exempt) in &cluster.near {
                let obstacle = &space.obstacles[obstacle];
                if is_within(obstacle.squared_distance(ball), widest + T::of(obstacle.rounding)).any() {
                    self.place_beads(index);
                    let within = judge.begin(index, is_exempt, Some([cluster.body, obstacle.body]));
                    if !self.against_obstacle(cluster, obstacle, within, judge) {
                        return false;
                    }
                }
            }
        }
        for (index, couple) in space.couples.iter().enumerate() {
            let [a, b] = couple.clusters;
            let within = judge.begin(
                space.clusters.len() + index,
                couple.is_exempt,
                Some([b, a].map(|own| space.clusters[own].body)),
            );
            let radii = T::of(space.clusters[a].ball.radius + space.clusters[b].ball.radius);
            if is_within(squared(self.balls[a], self.balls[b]), within + radii).any() {
                self.place_beads(a);
                if !self.against_cluster([a, b], within, judge) {
                    return false;
                }
            }
        }
        true
    }

    #[inline(always)]
    fn against_obstacle(
        &mut self,
        cluster: &Cluster,
        obstacle: &Obstacle,
        within: T,
        judge: &mut impl Judge<T>,
    ) -> bool {
        let (space, rounding) = (self.space, T::of(obstacle.rounding));
        for piece in &space.pieces[cluster.pieces.clone()] {
            let mut is_near = T::everywhere(false);
            for (&center, bead) in self.beads_of(piece) {
                is_near =
                    is_near | is_within(obstacle.squared_distance(center), within + rounding + T::of(bead.radius));
            }
            if !is_near.any() {
                continue;
            }
            let (mut least, mut most) = (T::of(f64::MAX), T::of(f64::MAX));
            for (&center, bead) in self.beads_of(piece) {
                let distance = obstacle.squared_distance(center).sqrt() - rounding;
                (least, most) =
                    (least.smaller(distance - T::of(bead.radius)), most.smaller(distance - T::of(bead.inner)));
            }
            if !(piece.is_exact && obstacle.is_exact) {
                let other = Other { solid: &obstacle.solid, frame: 0, pose: &obstacle.pose, padding: obstacle.padding };
                let most = if obstacle.is_exact { most } else { T::of(f64::MAX) };
                least = self.made_exact((cluster.frame, piece), &other, [least, most, within], judge);
            }
            if !judge.hear(least, [cluster.body, obstacle.body]) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn against_cluster(&mut self, [a, b]: [usize; 2], within: T, judge: &mut impl Judge<T>) -> bool {
        let (space, ball) = (self.space, self.balls[b]);
        let (first, second) = (&space.clusters[a], &space.clusters[b]);
        for piece in &space.pieces[first.pieces.clone()] {
            let mut is_near = T::everywhere(false);
            for (&center, bead) in self.beads_of(piece) {
                is_near = is_near | is_within(squared(center, ball), within + T::of(bead.radius + second.ball.radius));
            }
            if !is_near.any() {
                continue;
            }
            self.place_beads(b);
            for other in &space.pieces[second.pieces.clone()] {
                let mut is_near = T::everywhere(false);
                for (&center, bead) in self.beads_of(piece) {
                    for (&at, theirs) in self.beads_of(other) {
                        is_near = is_near | is_within(squared(center, at), within + T::of(bead.radius + theirs.radius));
                    }
                }
                if !is_near.any() {
                    continue;
                }
                let (mut least, mut most) = (T::of(f64::MAX), T::of(f64::MAX));
                for (&center, bead) in self.beads_of(piece) {
                    for (&at, theirs) in self.beads_of(other) {
                        let distance = squared(center, at).sqrt();
                        least = least.smaller(distance - T::of(bead.radius + theirs.radius));
                        most = most.smaller(distance - T::of(bead.inner + theirs.inner));
                    }
                }
                if !(piece.is_exact && other.is_exact) {
                    let other =
                        Other { solid: &other.solid, frame: second.frame, pose: &other.x_frame_solid, padding: 0.0 };
                    least = self.made_exact((first.frame, piece), &other, [least, most, within], judge);
                }
                if !judge.hear(least, [second.body, first.body]) {
                    return false;
                }
            }
        }
        true
    }

    /// The gap lies from `least` to `most`. On the lanes where that does not settle it, the solids are asked.
    #[inline(always)]
    fn made_exact(
        &mut self,
        (frame, piece): (usize, &Piece),
        other: &Other,
        [least, most, within]: [T; 3],
        judge: &impl Judge<T>,
    ) -> T {
        if most.below(judge.least()).any() {
            return most;
        }
        let (doubtful, too_near, mut gaps) = (judge.doubtful(), judge.least(), [0.0; 16]);
        for lane in 0..T::LANES {
            gaps[lane] = least.lane(lane);
            if gaps[lane] < doubtful.lane(lane) {
                let frames = [self.poses[frame].lane(lane), self.poses[other.frame].lane(lane)];
                // Below zero, the solids would not tell an overlap from a gap.
                let below = (within.lane(lane) + other.padding).max(1e-9);
                let own = [&piece.x_frame_solid, other.pose];
                gaps[lane] = true_gap(&mut self.ruler, [&piece.solid, other.solid], frames, own, below) - other.padding;
                if gaps[lane] < too_near.lane(lane) || T::LANES == 1 {
                    return T::of(gaps[lane]);
                }
            }
        }
        T::from_lanes(|lane| gaps[lane])
    }
}
