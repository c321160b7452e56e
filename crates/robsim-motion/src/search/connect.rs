//! RRT-Connect (Kuffner and LaValle, 2000), with the smaller tree favoured, and with the dynamic domains of Yershova,
//! Jaillet, Siméon and LaValle (2005), which keep samples near to a tree that is hemmed in.

use super::Searcher;
use super::tree::Tree;

/// Each in parts of the diagonal of the joints' ranges: the longest edge, and the domain of a node that has met something.
const STRIDE: f64 = 0.1;
const DOMAIN: f64 = 0.3;

impl Searcher<'_> {
    /// The way to any of `goals`, within `budget` samples. Its edges are sampled, and with `proves` they are proved too.
    pub(super) fn connect(
        &mut self,
        start: &[f64],
        goals: &[Vec<f64>],
        budget: usize,
        proves: bool,
    ) -> Option<Vec<Vec<f64>>> {
        let linkage = &self.space.linkage;
        let range = |joint: usize| {
            let ends = goals.iter().map(|own| own[joint]).chain([start[joint]]);
            ends.fold([f64::MAX, f64::MIN], |[lower, upper], own| {
                let around = linkage.finite_range(joint, own);
                [lower.min(own).min(around[0]), upper.max(own).max(around[1])]
            })
        };
        let (lower, upper): (Vec<f64>, Vec<f64>) = (0..start.len()).map(range).map(<(f64, f64)>::from).unzip();
        let diagonal = linkage.distance(&lower, &upper);
        let mut trees = [Tree::new(&linkage.units, &[start.to_vec()]), Tree::new(&linkage.units, goals)];
        let (mut grown, mut sample, mut next) = (0, start.to_vec(), start.to_vec());
        for _ in 0..budget {
            if trees[1 - grown].len() < 2 * trees[grown].len() {
                grown = 1 - grown;
            }
            sample.iter_mut().zip(lower.iter().zip(&upper)).for_each(|(own, (&a, &b))| *own = self.rng.between(a, b));
            let (tree, near) = (&trees[grown], trees[grown].nearest(&sample));
            let distance = linkage.distance(tree.pose(near), &sample);
            if distance > tree.domains[near] {
                continue;
            }
            // Short steps get out of tight spots.
            let stride =
                STRIDE * diagonal * if tree.domains[near].is_finite() { self.rng.between(0.1, 1.0) } else { 1.0 };
            blend(tree.pose(near), &sample, (stride / distance).min(1.0), &mut next);
            if let Err(block) = self.check(tree.pose(near), &next, proves) {
                trees[grown].domains[near] = DOMAIN * diagonal;
                self.blame(block, grown);
                continue;
            }
            let new = trees[grown].add(&next, near);
            sample.copy_from_slice(&next);
            let other = &mut trees[1 - grown];
            let mut node = other.nearest(&sample);
            let mut steps = (linkage.distance(other.pose(node), &sample) / (STRIDE * diagonal)).ceil().max(1.0);
            while steps > 0.0 {
                blend(other.pose(node), &sample, steps.recip(), &mut next);
                if self.check(other.pose(node), &next, proves).is_err() {
                    break;
                }
                (node, steps) = (other.add(&next, node), steps - 1.0);
            }
            if steps == 0.0 {
                let [from, to] = if grown == 0 { [new, node] } else { [node, new] };
                let mut way: Vec<Vec<f64>> = trees[0].way_back(from).collect();
                way.reverse();
                way.extend(trees[1].way_back(to).skip(1));
                return Some(way);
            }
        }
        self.smaller_tree = usize::from(trees[1].len() < trees[0].len());
        None
    }
}

/// `share` of the way.
pub(super) fn blend(from: &[f64], to: &[f64], share: f64, result: &mut [f64]) {
    for (own, (from, to)) in result.iter_mut().zip(from.iter().zip(to)) {
        *own = if share == 1.0 { *to } else { from + share * (to - from) };
    }
}
