//! A tree of poses, and the search for its nearest one.

use robsim_base::Real;

/// Nodes whose distances are found side by side.
const BATCH: usize = 16;
/// No search finds what is here.
const NOWHERE: f32 = 1e18;

pub(super) struct Tree {
    width: usize,
    poses: Vec<f64>,
    /// A root is its own.
    parents: Vec<usize>,
    /// Of each node: a sample further away than this is not worth a try.
    pub domains: Vec<f64>,
    /// Of each node: whether the edge to its parent is.
    pub is_proved: Vec<bool>,
    /// Batch by batch and then joint by joint, in radians. Single precision serves to find a neighbour.
    spots: Vec<[f32; BATCH]>,
    scales: Vec<f64>,
}

impl Tree {
    pub fn new(units: &[f64], roots: &[Vec<f64>]) -> Self {
        const ROOM: usize = 128;
        let mut tree = Self {
            width: units.len(),
            poses: Vec::with_capacity(ROOM * units.len()),
            parents: Vec::with_capacity(ROOM),
            domains: Vec::with_capacity(ROOM),
            is_proved: Vec::with_capacity(ROOM),
            spots: Vec::with_capacity(ROOM / BATCH * units.len()),
            scales: units.iter().map(|own| own.recip()).collect(),
        };
        roots.iter().enumerate().for_each(|(index, q)| _ = tree.add(q, index));
        tree
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn pose(&self, node: usize) -> &[f64] {
        &self.poses[node * self.width..][..self.width]
    }

    pub fn add(&mut self, q: &[f64], parent: usize) -> usize {
        let node = self.len();
        self.spots.resize((node / BATCH + 1) * self.width, [NOWHERE; BATCH]);
        for ((spots, own), scale) in self.spots[node / BATCH * self.width..].iter_mut().zip(q).zip(&self.scales) {
            spots[node % BATCH] = (own * scale) as f32;
        }
        self.poses.extend_from_slice(q);
        self.parents.push(parent);
        self.domains.push(f64::INFINITY);
        self.is_proved.push(parent == node);
        node
    }

    pub fn nearest(&self, q: &[f64]) -> usize {
        f64::accelerated(
            #[inline(always)]
            || {
                let (mut least, mut batches) = ([f32::MAX; BATCH], [0u32; BATCH]);
                for (batch, all) in (0..).zip(self.spots.chunks_exact(self.width)) {
                    let mut squares = [0.0f32; BATCH];
                    for ((spots, own), scale) in all.iter().zip(q).zip(&self.scales) {
                        let own = (own * scale) as f32;
                        (0..BATCH).for_each(|at| squares[at] += (spots[at] - own) * (spots[at] - own));
                    }
                    for at in 0..BATCH {
                        batches[at] = if squares[at] < least[at] { batch } else { batches[at] };
                        least[at] = if squares[at] < least[at] { squares[at] } else { least[at] };
                    }
                }
                let best = (1..BATCH).fold(0, |best, at| if least[at] < least[best] { at } else { best });
                batches[best] as usize * BATCH + best
            },
        )
    }

    pub fn parent(&self, node: usize) -> usize {
        self.parents[node]
    }

    /// From its root to `node`.
    pub fn way_to(&self, node: usize) -> Vec<usize> {
        let back = std::iter::successors(Some(node), |&own| Some(self.parents[own]).filter(|&parent| parent != own));
        let mut way: Vec<usize> = back.collect();
        way.reverse();
        way
    }

    /// Gives up `node` and all that has grown from it.
    pub fn prune(&mut self, node: usize) {
        let first = |own: usize| (own / BATCH * self.width, own % BATCH);
        for own in node..self.len() {
            let ((batch, lane), (above, across)) = (first(own), first(self.parents[own]));
            if own == node || self.spots[above][across] == NOWHERE {
                self.spots[batch][lane] = NOWHERE;
            }
        }
    }
}
