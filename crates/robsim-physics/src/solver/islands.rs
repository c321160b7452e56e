//! Sorts nodes into islands that no couple joins, each in the order of reverse Cuthill-McKee, which keeps its matrix slim.

use super::Problem;

#[derive(Clone, Debug, Default)]
pub(super) struct Islands {
    nodes: Vec<usize>,
    couples: Vec<usize>,
    /// Where each island ends in those two.
    ends: Vec<[usize; 2]>,
    /// Each node's first entry of `next`, whose entries are the two ends of each couple.
    heads: Vec<usize>,
    next: Vec<usize>,
    visits: Vec<u8>,
    /// The nodes of the couples that all this was found for.
    known: Vec<[Option<usize>; 2]>,
}

const NONE: usize = usize::MAX;

impl Islands {
    pub fn find(&mut self, problem: &Problem) {
        let count = problem.nodes.len();
        let pairs = || problem.couples.iter().map(|own| if own.is_idle { [None; 2] } else { own.nodes });
        if self.heads.len() == count && pairs().eq(self.known.iter().copied()) {
            return;
        }
        [&mut self.nodes, &mut self.couples, &mut self.heads, &mut self.next].into_iter().for_each(Vec::clear);
        self.ends.clear();
        self.visits.clear();
        self.known.clear();
        self.known.extend(pairs());
        self.heads.resize(count, NONE);
        self.visits.resize(count, 0);
        for (end, node) in pairs().flatten().enumerate() {
            self.next.push(node.map_or(NONE, |node| std::mem::replace(&mut self.heads[node], end)));
        }
        for seed in 0..count {
            if self.visits[seed] == 0 {
                // The first search finds a node at the island's far end, to start the second from.
                let first = self.nodes.len();
                self.search(seed, 1);
                let far = self.nodes[self.nodes.len() - 1];
                self.nodes.truncate(first);
                self.search(far, 2);
                self.nodes[first..].reverse();
                self.ends.push([self.nodes.len(), self.couples.len()]);
            }
        }
    }

    fn search(&mut self, seed: usize, visit: u8) {
        let mut open = self.nodes.len();
        self.nodes.push(seed);
        self.visits[seed] = visit;
        while let Some(&node) = self.nodes.get(open) {
            let mut end = self.heads[node];
            while end != NONE {
                let other = self.known[end / 2][1 - end % 2];
                if visit == 2 && (end.is_multiple_of(2) || other.is_none()) {
                    self.couples.push(end / 2);
                }
                if let Some(other) = other.filter(|&other| self.visits[other] < visit) {
                    self.visits[other] = visit;
                    self.nodes.push(other);
                }
                end = self.next[end];
            }
            open += 1;
        }
    }

    /// The nodes and the couples of each.
    pub fn each(&self) -> impl Iterator<Item = (&[usize], &[usize])> {
        let starts = std::iter::once(&[0; 2]).chain(&self.ends);
        starts.zip(&self.ends).map(|(from, to)| (&self.nodes[from[0]..to[0]], &self.couples[from[1]..to[1]]))
    }
}
