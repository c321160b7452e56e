//! Where some joints can go without anything touching.
//!
//! Poses are checked side by side on SIMD lanes, with beads that cover the moving shapes. Where beads are too near and
//! are not the very shape, the true solids decide. So the answers are those of the true shapes.

mod cover;
mod edges;
mod sweep;

use std::ops::Range;

use robsim_base::{Pose, Rng};
use robsim_collision::{Collider, Solid};

use crate::{Effector, Linkage, Place, Situation, Workcell, link_poses};
use cover::{Bead, Obstacle, beads};
pub use edges::Probe;
pub(crate) use edges::{Edge, Taper};

/// What a path is to keep from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keep {
    /// From all but the robot itself.
    pub clearance: f64,
    /// The least [`Dexterity::margin`](crate::Dexterity::margin) of each of `tools`.
    pub singularity_margin: f64,
    pub tools: Vec<usize>,
}

/// Other joints on their way: the whole mechanism's `q` at moments that are close together.
#[derive(Clone, Debug)]
pub struct Sweep(pub Vec<Vec<f64>>);

/// Why a pose is not free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Block {
    Bodies([usize; 2]),
    Singularity,
}

/// One solid that moves.
#[derive(Clone, Debug)]
struct Piece {
    beads: Range<usize>,
    is_exact: bool,
    solid: Solid,
    x_frame_solid: Pose,
}

/// The solids of one body that moves.
#[derive(Clone, Debug)]
struct Cluster {
    body: usize,
    frame: usize,
    ball: Bead,
    pieces: Range<usize>,
    beads: Range<usize>,
    /// The obstacles that it can come near, each with whether it is exempt from the clearance.
    near: Vec<(usize, bool)>,
    /// For each joint, the most that a point of it moves for a unit of that joint's motion.
    levers: Vec<f64>,
}

/// Two clusters that can meet.
#[derive(Clone, Debug)]
struct Couple {
    clusters: [usize; 2],
    is_exempt: bool,
    /// Of their motion against each other.
    levers: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Space {
    pub linkage: Linkage,
    pub keep: Keep,
    beads: Vec<Bead>,
    pieces: Vec<Piece>,
    /// The outermost first, since they are the likeliest to hit.
    clusters: Vec<Cluster>,
    obstacles: Vec<Obstacle>,
    couples: Vec<Couple>,
    effectors: Vec<Effector>,
}

impl Space {
    /// An overlap that rounded positions can give.
    pub const TOUCH: f64 = 2e-5;

    /// Of `joints`, with all else as it is in `situation`. What `sweeps` pass through is kept clear of as well.
    pub fn new(cell: &Workcell, situation: &Situation, joints: &[usize], keep: Keep, sweeps: &[Sweep]) -> Self {
        let linkage = Linkage::new(&cell.links, &situation.q, joints);
        let tools = keep.tools.iter().filter(|_| keep.singularity_margin > 0.0);
        let effectors = tools.map(|&tool| Effector::new(linkage.clone(), tool)).collect();
        let (beads, pieces, clusters, obstacles, couples) = Default::default();
        let mut space = Self { linkage, keep, beads, pieces, clusters, obstacles, couples, effectors };
        for colliders in cell.colliders.chunk_by(|a, b| a.body == b.body) {
            let Place { holder, pose } = cell.seat(colliders[0].body, &situation.places);
            match holder.map_or((0, Pose::identity()), |link| space.linkage.seats[link]) {
                (0, x_world_link) => space.add_obstacles(colliders, x_world_link * pose, 0.0),
                (frame, x_frame_link) => space.add_cluster(colliders, frame, x_frame_link * pose),
            }
        }
        sweeps.iter().for_each(|own| space.add_sweep(cell, &situation.places, own));
        space.clusters.sort_by_key(|own| std::cmp::Reverse((own.frame, own.beads.len())));
        space.pair_up(cell, &situation.places);
        space.spare_neighbours(&space.linkage.select(&cell.links, &situation.q));
        space
    }

    fn add_obstacles(&mut self, colliders: &[Collider], x_world_body: Pose, padding: f64) {
        let obstacle = |own: &Collider| Obstacle::new(&own.solid, x_world_body * own.x_body_solid, own.body, padding);
        self.obstacles.extend(colliders.iter().map(obstacle));
    }

    fn add_cluster(&mut self, colliders: &[Collider], frame: usize, x_frame_body: Pose) {
        let (first_piece, first_bead) = (self.pieces.len(), self.beads.len());
        for Collider { solid, x_body_solid, .. } in colliders {
            let (x_frame_solid, first) = (x_frame_body * *x_body_solid, self.beads.len());
            let (own, is_exact) = beads(solid, &x_frame_solid);
            self.beads.extend(own);
            self.pieces.push(Piece { beads: first..self.beads.len(), is_exact, solid: solid.clone(), x_frame_solid });
        }
        let (pieces, beads) = (first_piece..self.pieces.len(), first_bead..self.beads.len());
        let (body, ball) = (colliders[0].body, Bead::around(&self.beads[first_bead..]));
        self.clusters.push(Cluster { body, frame, ball, pieces, beads, near: Vec::new(), levers: Vec::new() });
    }

    /// Each body that moves stands at every moment, swollen by what it moves between them.
    fn add_sweep(&mut self, cell: &Workcell, places: &[Place], Sweep(moments): &Sweep) {
        let poses: Vec<Vec<Pose>> = moments.iter().map(|q| link_poses(&cell.links, q)).collect();
        for colliders in cell.colliders.chunk_by(|a, b| a.body == b.body) {
            let Place { holder: Some(link), pose } = cell.seat(colliders[0].body, places) else { continue };
            let cover: Vec<Bead> =
                colliders.iter().flat_map(|own| beads(&own.solid, &(pose * own.x_body_solid)).0).collect();
            let Bead { center, radius, .. } = Bead::around(&cover);
            for [from, to] in poses.array_windows().map(|own| own.each_ref().map(|all| all[link])) {
                let travel = (from * center - to * center).norm() + radius * from.offset_to(&to).1.norm();
                if travel > 0.0 && self.linkage.seats[link].0 == 0 {
                    [from, to].into_iter().for_each(|own| self.add_obstacles(colliders, own * pose, 0.55 * travel));
                }
            }
        }
    }

    /// Adds to `levers` those of the frames that carry `cluster` and not `other`. It gives how far the cluster can be
    /// from the last of them.
    fn add_levers(&self, cluster: &Cluster, other: usize, levers: &mut [f64]) -> f64 {
        let most = |size: fn(&Bead) -> f64| {
            self.beads[cluster.beads.clone()].iter().map(|own| size(own) + own.radius).fold(0.0, f64::max)
        };
        // From the axis of the frame, and from its origin.
        let (mut lever, mut reach, mut farthest) =
            (most(|own| own.center.x.hypot(own.center.y)), most(|own| own.center.norm()), 0.0);
        for index in
            self.linkage.chain(cluster.frame).take_while(|&own| self.linkage.chain(other).all(|them| them != own))
        {
            let frame = &self.linkage.frames[index];
            levers[frame.coordinate] += frame.multiplier.abs() * if frame.slides { 1.0 } else { lever };
            let ends = self.linkage.ranges[frame.coordinate].map(|own| (frame.multiplier * own + frame.offset).abs());
            // A slide with no ends is taken to stay within this.
            farthest = reach + if frame.slides { ends[0].max(ends[1]).min(100.0 * self.linkage.length) } else { 0.0 };
            let offset = frame.x_parent_joint.position;
            (lever, reach) = (farthest + offset.x.hypot(offset.y), farthest + offset.norm());
        }
        farthest
    }

    fn pair_up(&mut self, cell: &Workcell, places: &[Place]) {
        // What a robot carries is part of its tool to that robot.
        let relation = |bodies: [usize; 2]| {
            let links = bodies.map(|own| cell.seat(own, places).holder);
            match links {
                [Some(a), Some(b)] if cell.owners[a] == cell.owners[b] => {
                    (cell.may_touch)(cell.body_of_link(a), cell.body_of_link(b)).then_some(true)
                }
                _ => (cell.may_touch)(bodies[0], bodies[1]).then_some(false),
            }
        };
        let none = || vec![0.0; self.linkage.joints.len()];
        let (mut clusters, mut couples) = (self.clusters.clone(), Vec::new());
        for (index, cluster) in clusters.iter_mut().enumerate() {
            let mut levers = none();
            let reach = self.add_levers(cluster, 0, &mut levers) + self.keep.clearance + 1e-3;
            let root =
                self.linkage.chain(cluster.frame).last().map(|own| self.linkage.frames[own].x_parent_joint.position);
            let is_near =
                |own: &Obstacle| own.squared_distance(root.unwrap_or_default()) < (reach + own.rounding).powi(2);
            let near = self.obstacles.iter().enumerate().filter(|own| is_near(own.1));
            cluster.near = near.filter_map(|(at, own)| Some((at, relation([cluster.body, own.body])?))).collect();
            cluster.levers = levers;
            for (second, other) in
                self.clusters.iter().enumerate().skip(index + 1).filter(|own| own.1.frame != cluster.frame)
            {
                let Some(is_exempt) = relation([cluster.body, other.body]) else { continue };
                let mut levers = none();
                self.add_levers(cluster, other.frame, &mut levers);
                self.add_levers(other, cluster.frame, &mut levers);
                couples.push(Couple { clusters: [second, index], is_exempt, levers });
            }
        }
        (self.clusters, self.couples) = (clusters, couples);
    }

    /// A link that no motion takes away from an obstacle, such as its own table, cannot keep a clearance from that.
    fn spare_neighbours(&mut self, q: &[f64]) {
        const POSES: usize = 16;
        const TOUCHING: f64 = 1e-4;
        let (mut rng, mut trial, below) = (Rng::new(0, "neighbours"), q.to_vec(), self.keep.clearance + TOUCHING);
        // Each with whether it only ever touches.
        let first = self.probe().gaps(q, below).into_iter().filter(|own| own.0 > -TOUCHING);
        let mut constant: Vec<_> = first.map(|(gap, bodies)| (bodies, gap, gap <= TOUCHING)).collect();
        for _ in 0..POSES {
            if constant.is_empty() {
                return;
            }
            self.linkage.scatter(&mut rng, q, &mut trial);
            let gaps = self.probe().gaps(&trial, 1.25 * below);
            constant.retain_mut(|(bodies, first, rests)| {
                // However great the clearance, a link that can get well away is no neighbour.
                let stays = |gap: f64| gap < 1.25 * *first + 0.1 * self.linkage.length;
                gaps.iter()
                    .find(|own| own.1 == *bodies && stays(own.0))
                    .inspect(|own| *rests &= own.0 > -TOUCHING)
                    .is_some()
            });
        }
        for ([body, other], _, rests) in constant {
            for cluster in self.clusters.iter_mut().filter(|own| own.body == body) {
                cluster.near.retain_mut(|(obstacle, is_exempt)| {
                    let is_it = self.obstacles[*obstacle].body == other;
                    *is_exempt |= is_it;
                    !(is_it && rests)
                });
            }
        }
    }
}
