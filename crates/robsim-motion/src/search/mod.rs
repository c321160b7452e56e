//! Paths that touch nothing: a search, shortcuts, and a proof along the whole length.

mod connect;
mod shorten;
mod tree;

use robsim_base::display::{brief, count};
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Rng};

use crate::space::{Edge, Taper};
use crate::{Block, Path, Probe, Space, Workcell};

#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// The most samples to try.
    pub budget: usize,
    pub shortcuts: usize,
    /// Of search and shortcuts. The shortest way is kept.
    pub rounds: usize,
    pub seed: u64,
    /// How far the start may be pressed into something.
    pub overlap: f64,
    pub rounds_corners: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { budget: 100_000, shortcuts: 20, rounds: 1, seed: 0, overlap: Space::TOUCH, rounds_corners: false }
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    /// The straight lines between them are free.
    pub waypoints: Vec<Vec<f64>>,
    /// The same with its corners rounded, if that was asked for.
    pub path: Option<Path>,
}

struct Searcher<'a> {
    space: &'a Space,
    probe: Box<dyn Probe + Send + 'a>,
    rng: Rng,
    /// How often each thing has stopped the tree of the start, and that of the goals.
    blocks: Vec<(Block, [usize; 2])>,
    smaller_tree: usize,
    slope: Vec<f64>,
}

impl Space {
    fn searcher(&self, seed: u64) -> Searcher<'_> {
        let (probe, rng) = (self.probe(), Rng::new(seed, ""));
        Searcher { space: self, probe, rng, blocks: Vec::new(), smaller_tree: 0, slope: Vec::new() }
    }

    /// From `start` to one of `goals`, of which the first is preferred.
    pub fn plan(
        &self,
        cell: &Workcell,
        start: &[f64],
        goals: &[Vec<f64>],
        search: Search,
    ) -> Result<Route, Diagnostic> {
        let mut searcher = self.searcher(search.seed);
        searcher.admit(cell, start, ("start", search.overlap))?;
        let (mut admitted, mut refusal) = (Vec::new(), None);
        for goal in goals {
            match searcher.admit(cell, goal, ("goal", Self::TOUCH)) {
                Ok(()) => admitted.push(goal.clone()),
                Err(fault) => refusal = refusal.or(Some(fault)),
            }
        }
        if let Some(fault) = refusal.filter(|_| admitted.is_empty()) {
            return Err(fault);
        }
        let waypoints = searcher.find(start, &admitted, search).ok_or_else(|| searcher.failure(cell, search.budget))?;
        Ok(Route { path: search.rounds_corners.then(|| searcher.round_corners(&waypoints, f64::INFINITY)), waypoints })
    }

    /// The smooth path along `waypoints`, whose lines must be free. It leaves them within `blend` of each corner.
    pub fn smooth(&self, cell: &Workcell, waypoints: &[Vec<f64>], blend: f64) -> Result<Path, Diagnostic> {
        let (mut searcher, mut way) = (self.searcher(0), waypoints.to_vec());
        way.dedup_by(|a, b| self.linkage.distance(a, b) < 1e-9);
        searcher.admit(cell, &way[0], ("start", Self::TOUCH))?;
        searcher.admit(cell, &way[way.len() - 1], ("goal", Self::TOUCH))?;
        for (index, [from, to]) in waypoints.array_windows().enumerate() {
            searcher.prove(from, to).map_err(|block| {
                Diagnostic::error(format!(
                    "between waypoints {index} and {}, {}",
                    index + 1,
                    self.describe(cell, block)
                ))
            })?;
        }
        way.resize(way.len().max(2), way[0].clone());
        Ok(searcher.round_corners(&way, blend))
    }

    fn describe(&self, cell: &Workcell, block: Block) -> String {
        match block {
            Block::Bodies([a, b]) => {
                let verb = if self.keep.clearance > 0.0 { "comes too near to" } else { "meets" };
                format!("`{}` {verb} `{}`", cell.names[a], cell.names[b])
            }
            Block::Singularity => "the arm comes too near to a singularity".into(),
        }
    }
}

impl Searcher<'_> {
    /// An end may be nearer than the clearance, and may touch.
    fn admit(&mut self, cell: &Workcell, q: &[f64], (end, overlap): (&str, f64)) -> Result<(), Diagnostic> {
        let (keep, margin) = (&self.space.keep, self.probe.singularity_margin(q));
        if margin < keep.singularity_margin {
            let [margin, least] = [margin, keep.singularity_margin].map(brief);
            return Err(Diagnostic::error(format!(
                "at the {end} the `singularity_margin` is {margin}, which is less than {least}"
            ))
            .remedy("both ends must keep it: go to or from a singular pose with a move that has no margin"));
        }
        if self.probe.is_clear(q, Space::TOUCH) {
            return Ok(());
        }
        for (gap, bodies) in self.probe.gaps(q, keep.clearance + Space::TOUCH) {
            if gap < -overlap {
                return Err(Diagnostic::error(format!("the {end} is in collision: {}", cell.overlap((gap, bodies)))));
            }
            let spare = if gap > 4e-6 { 0.5 * gap.min(Space::TOUCH) } else { 0.5 * Space::TOUCH };
            self.probe.taper(Taper { q: q.to_vec(), gap: gap - spare, bodies });
        }
        Ok(())
    }

    fn prove(&mut self, from: &[f64], to: &[f64]) -> Result<(), Block> {
        self.slope.clear();
        self.slope.extend(from.iter().zip(to).map(|(from, to)| to - from));
        self.probe.prove(&Edge { from, slope: &self.slope, bend: &[] })
    }

    fn blame(&mut self, block: Block, tree: usize) {
        let index = self.blocks.iter().position(|own| own.0 == block).unwrap_or_else(|| {
            self.blocks.push((block, [0; 2]));
            self.blocks.len() - 1
        });
        self.blocks[index].1[tree] += 1;
    }

    fn find(&mut self, start: &[f64], goals: &[Vec<f64>], search: Search) -> Option<Vec<Vec<f64>>> {
        if self.is_free(start, goals.first()?) {
            return Some(vec![start.to_vec(), goals[0].clone()]);
        }
        let (share, mut best) = (if goals.len() > 1 { search.budget / 10 } else { 0 }, None::<Vec<Vec<f64>>>);
        for round in 0..search.rounds {
            // With a way in hand, a better one is not worth the whole budget.
            let (budget, preferred) =
                if round == 0 { (search.budget - share, share) } else { (search.budget / 10, share * (round % 2)) };
            let way = (preferred > 0).then(|| self.connect(start, &goals[..1], preferred)).flatten();
            let Some(mut way) = way.or_else(|| self.connect(start, goals, budget)) else { break };
            way.dedup();
            self.shorten(&mut way, search.shortcuts);
            best = best.filter(|own| self.length(own) <= self.length(&way)).or(Some(way));
        }
        best
    }

    /// What hemmed in the tree that grew least.
    fn failure(&mut self, cell: &Workcell, budget: usize) -> Diagnostic {
        const NAMED: usize = 4;
        let (tree, clearance) = (self.smaller_tree, self.space.keep.clearance);
        self.blocks.sort_by_key(|own| (std::cmp::Reverse(own.1[tree]), own.0));
        let (mut named, mut seen) = (Vec::new(), Vec::new());
        for &(block, _) in self.blocks.iter().filter(|own| 20 * own.1[tree] >= self.blocks[0].1[tree]) {
            let obstacle = if let Block::Bodies([_, own]) = block { Some(own) } else { None };
            if !seen.contains(&obstacle) && named.len() < NAMED {
                seen.push(obstacle);
                named.push(self.space.describe(cell, block));
            }
        }
        let kept = if clearance > 0.0 {
            format!(" with a clearance of {}", Kind::Length.show(clearance))
        } else {
            String::new()
        };
        let why = if named.is_empty() {
            String::new()
        } else {
            format!(": around the {}, {}", ["start", "goal"][tree], named.join(", and "))
        };
        Diagnostic::error(format!("no path{kept} was found in {}{why}", count(budget, "sample")))
            .remedy("if there is a way, it is narrow: add a pose on it, or raise `budget`")
    }
}
