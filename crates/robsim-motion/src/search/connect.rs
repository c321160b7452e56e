//! RRT-Connect (Kuffner and LaValle, 2000), with the smaller tree favoured, and with the dynamic domains of Yershova,
//! Jaillet, Siméon and LaValle (2005), which keep samples near to a tree that is hemmed in.
//!
//! Edges are only sampled as they are made, and proved once they lie on a way. A branch whose proof fails is cut off.

use super::Searcher;
use super::tree::Tree;
use crate::Block;

/// Each in parts of the diagonal of the joints' ranges: the longest edge, and the domain of a node that has met something.
const STRIDE: f64 = 0.12;
const DOMAIN: f64 = 0.3;
/// In each radian of an edge, before any proof has failed. Each failure adds to that.
const SAMPLES: f64 = 4.0;

impl Searcher<'_> {
    /// The box that samples come from.
    fn bounds(&self, start: &[f64], goals: &[Vec<f64>]) -> (Vec<f64>, Vec<f64>) {
        let range = |joint: usize| {
            let ends = goals.iter().map(|own| own[joint]).chain([start[joint]]);
            ends.fold((f64::MAX, f64::MIN), |(lower, upper), own| {
                let around = self.space.linkage.finite_range(joint, own);
                (lower.min(own).min(around[0]), upper.max(own).max(around[1]))
            })
        };
        (0..start.len()).map(range).unzip()
    }

    /// A way to any of `goals` that is proved, within `budget` samples.
    pub(super) fn connect(&mut self, start: &[f64], goals: &[Vec<f64>], budget: usize) -> Option<Vec<Vec<f64>>> {
        let (linkage, (lower, upper)) = (&self.space.linkage, self.bounds(start, goals));
        let diagonal = linkage.distance(&lower, &upper);
        let (longest, mut refused) = (STRIDE * diagonal, 0);
        let mut trees = [Tree::new(&linkage.units, &[start.to_vec()]), Tree::new(&linkage.units, goals)];
        let (mut grown, mut sample, mut next, mut density) = (0, start.to_vec(), start.to_vec(), SAMPLES);
        for count in 0..budget {
            if trees[1 - grown].len() < 2 * trees[grown].len() {
                grown = 1 - grown;
            }
            sample.iter_mut().zip(lower.iter().zip(&upper)).for_each(|(own, (&a, &b))| *own = self.rng.between(a, b));
            let (tree, near) = (&trees[grown], trees[grown].nearest(&sample));
            let distance = linkage.distance(tree.pose(near), &sample);
            // With many joints, hardly any sample lies in a domain.
            refused = if distance > tree.domains[near] { (refused + 1) % 24 } else { 0 };
            if refused > 0 {
                continue;
            }
            // Short steps get out of tight spots.
            let [least, most] = if count > 1000 && count % 2 == 0 { [0.01, 0.4] } else { [0.4, 1.0] };
            let stride = longest * if tree.domains[near].is_finite() { self.rng.between(least, most) } else { 1.0 };
            blend(tree.pose(near), &sample, (stride / distance).min(1.0), &mut next);
            if let Err(block) = self.glance(tree.pose(near), &next, density) {
                trees[grown].domains[near] = DOMAIN * diagonal;
                self.blame(block, grown);
                continue;
            }
            let new = trees[grown].add(&next, near);
            sample.copy_from_slice(&next);
            let other = &mut trees[1 - grown];
            let mut node = other.nearest(&sample);
            let mut steps = (linkage.distance(other.pose(node), &sample) / longest).ceil().max(1.0);
            while steps > 0.0 {
                blend(other.pose(node), &sample, steps.recip(), &mut next);
                if self.glance(other.pose(node), &next, density).is_err() {
                    break;
                }
                (node, steps) = (other.add(&next, node), steps - 1.0);
            }
            if steps == 0.0 {
                match self.join(&mut trees, if grown == 0 { [new, node] } else { [node, new] }) {
                    Some(way) => return Some(way),
                    None => density = (1.5 * density).min(256.0),
                }
            }
        }
        self.smaller_tree = usize::from(trees[1].len() < trees[0].len());
        None
    }

    /// The way through two nodes that are at one pose, if it can be proved.
    fn join(&mut self, trees: &mut [Tree; 2], ends: [usize; 2]) -> Option<Vec<Vec<f64>>> {
        let ways = [0, 1].map(|own| trees[own].way_to(ends[own]));
        for side in [1, 0] {
            let tree = &mut trees[side];
            for &node in &ways[side] {
                if !tree.is_proved[node] {
                    if let Err(block) = self.prove(tree.pose(tree.parent(node)), tree.pose(node)) {
                        self.blame(block, side);
                        tree.prune(node);
                        return None;
                    }
                    tree.is_proved[node] = true;
                }
            }
        }
        let back = ways[1].iter().rev().skip(1).map(|&own| trees[1].pose(own));
        Some(ways[0].iter().map(|&own| trees[0].pose(own)).chain(back).map(<[f64]>::to_vec).collect())
    }

    /// With `density` samples in each radian. Their count does not depend on the lanes, and so nor does the path.
    pub(super) fn glance(&mut self, from: &[f64], to: &[f64], density: f64) -> Result<(), Block> {
        let count = (self.space.linkage.distance(from, to) * density).ceil().max(1.0) as usize;
        self.probe.sample(from, to, count.next_multiple_of(8))
    }

    /// Most edges that are not free show it at a glance, which costs less than a proof.
    pub(super) fn is_free(&mut self, from: &[f64], to: &[f64]) -> bool {
        self.glance(from, to, 1.0).is_ok() && self.prove(from, to).is_ok()
    }
}

/// `share` of the way.
pub(super) fn blend(from: &[f64], to: &[f64], share: f64, result: &mut [f64]) {
    for (own, (from, to)) in result.iter_mut().zip(from.iter().zip(to)) {
        *own = if share == 1.0 { *to } else { from + share * (to - from) };
    }
}
