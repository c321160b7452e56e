//! Maximises every output of a kernel over its cube: random states first, then a compass search from the best.
//!
//! Each state's numbers follow from its index, and ties go to the lower index, so threads change nothing.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use robsim_base::{Rng, parallel};
use robsim_dynamics::Tree;
use robsim_dynamics::batch::{self, RowKernel, Rows};

use super::kernel::Loads;

const STATES: usize = 1_000_000;
/// Joints visited while refining, in all: some ten seconds.
const BUDGET: usize = 300_000_000;
const MOST_STARTS: usize = 8;
const MOST_ROUNDS: usize = 150;

#[derive(Clone, Debug, Default)]
pub(super) struct Best {
    pub value: f64,
    pub x: Vec<f64>,
}

struct Problem<'a> {
    tree: &'a Tree,
    kernel: &'a Loads,
    inputs: usize,
    outputs: usize,
}

/// The best point for each output, and whether the budget sufficed. `None` if `progress` cancelled.
pub(super) fn search(
    tree: &Tree,
    kernel: &Loads,
    rng: &Rng,
    threads: usize,
    progress: &(dyn Fn(f64) -> bool + Sync),
) -> Option<(Vec<Best>, bool)> {
    let problem = Problem { tree, kernel, inputs: 3 * kernel.spans.len(), outputs: kernel.output_width(tree) };
    let (done, cancelled) = (AtomicUsize::new(0), AtomicBool::new(false));
    let goes_on = |first_half: bool, pieces: usize| {
        let fraction = 0.5 * (done.fetch_add(1, Ordering::Relaxed) as f64 / pieces as f64 + f64::from(!first_half));
        let stops = cancelled.load(Ordering::Relaxed) || !progress(fraction);
        !cancelled.fetch_or(stops, Ordering::Relaxed) && !stops
    };

    // The best of each block competes, which keeps an output's starting points apart.
    let block = (100_000 / problem.outputs).clamp(32, 2000);
    let leaders = Mutex::new(vec![Vec::<(f64, usize)>::new(); problem.outputs]);
    parallel::for_each(threads, (0..STATES).step_by(block), Vec::new, |points, first| {
        if !goes_on(true, STATES.div_ceil(block)) {
            return;
        }
        points.clear();
        (first..STATES.min(first + block)).for_each(|index| problem.draw(rng, index, points));
        let mut best = vec![(-1.0, first); problem.outputs];
        for (row, values) in problem.evaluate(points).chunks(problem.outputs).enumerate() {
            best.iter_mut()
                .zip(values)
                .filter(|(best, value)| **value > best.0)
                .for_each(|(best, &value)| *best = (value, first + row));
        }
        for (leaders, best) in leaders.lock().unwrap_or_else(PoisonError::into_inner).iter_mut().zip(best) {
            leaders.insert(leaders.partition_point(|other| (other.0, best.1) > (best.0, other.1)), best);
            leaders.truncate(MOST_STARTS);
        }
    });

    done.store(0, Ordering::Relaxed);
    let (mut results, leaders) =
        (vec![(Best::default(), true); problem.outputs], leaders.into_inner().unwrap_or_else(PoisonError::into_inner));
    parallel::for_each(
        threads,
        results.iter_mut().zip(leaders).enumerate(),
        || (),
        |(), (output, ((best, is_settled), leaders))| {
            let mut budget = BUDGET / (problem.outputs * kernel.joints.len());
            for (rank, (value, index)) in
                leaders.into_iter().enumerate().take(if goes_on(false, problem.outputs) { MOST_STARTS } else { 0 })
            {
                let mut start = Best { value, x: Vec::new() };
                problem.draw(rng, index, &mut start.x);
                let settled = problem.refine(output, &mut start, &mut budget);
                *is_settled &= settled || rank > 0;
                if rank == 0 || start.value > best.value * (1.0 + 1e-9) {
                    *best = start;
                }
            }
        },
    );
    let is_settled = results.iter().all(|(_, is_settled)| *is_settled);
    (!cancelled.into_inner()).then(|| (results.into_iter().map(|(best, _)| best).collect(), is_settled))
}

impl Problem<'_> {
    /// Loads are convex in acceleration, so their peaks are at its limits. They mostly are at those of speed too.
    fn draw(&self, rng: &Rng, index: usize, points: &mut Vec<f64>) {
        let mut rng = rng.branch(index as u64);
        for _ in 0..self.inputs / 3 {
            let (position, speed) = (rng.between(-1.0, 1.0), rng.between(-3.0, 3.0).clamp(-1.0, 1.0));
            points.extend([position, speed, if rng.bits() & 1 == 0 { -1.0 } else { 1.0 }]);
        }
    }

    fn evaluate(&self, points: &[f64]) -> Vec<f64> {
        batch::run(
            self.tree,
            self.kernel,
            &[Rows { values: points, width: self.inputs }],
            points.len() / self.inputs,
            1,
        )
        .0
    }

    /// Climbs from `best`, and returns false if the `budget` of states ran out first.
    ///
    /// A round tries each input a stride up, a stride down and mirrored, and then all that helped together.
    fn refine(&self, output: usize, best: &mut Best, budget: &mut usize) -> bool {
        let (mut stride, mut active): (f64, Vec<usize>) = (0.25, (0..self.inputs).collect());
        let values_of =
            |points: &[f64]| self.evaluate(points).into_iter().skip(output).step_by(self.outputs).collect::<Vec<f64>>();
        for round in 0..MOST_ROUNDS {
            let Some(left) = budget.checked_sub(3 * active.len() + 4) else { return false };
            *budget = left;
            let moves = |x: f64| [(x + stride).min(1.0), (x - stride).max(-1.0), -x];
            let mut points = best.x.repeat(3 * active.len());
            for (rows, &input) in points.chunks_mut(3 * self.inputs).zip(&active) {
                rows.chunks_mut(self.inputs).zip(moves(best.x[input])).for_each(|(row, x)| row[input] = x);
            }
            let mut values = values_of(&points);
            let enough = best.value * (1.0 + 1e-12) + 1e-13;
            let mut together = best.x.clone();
            for (tried, &input) in values.chunks(3).zip(&active) {
                let helpful = tried.iter().zip(moves(best.x[input])).filter(|(value, _)| **value > enough);
                together[input] = helpful.max_by(|a, b| a.0.total_cmp(b.0)).map_or(best.x[input], |(_, x)| x);
            }
            if round == 0 {
                // An input of another branch of the tree changes nothing at all.
                let mut matters = values.chunks(3).map(|tried| tried.iter().any(|&value| value != best.value));
                active.retain(|_| matters.next() == Some(true));
            }
            let along = [1.0, 0.5, 0.25, 2.0].into_iter().flat_map(|share| {
                best.x.iter().zip(&together).map(move |(from, to)| (from + share * (to - from)).clamp(-1.0, 1.0))
            });
            let combined: Vec<f64> = along.collect();
            values.extend(values_of(&combined));
            points.extend(combined);
            match values
                .iter()
                .zip(points.chunks(self.inputs))
                .filter(|(value, _)| **value > enough)
                .max_by(|a, b| a.0.total_cmp(b.0))
            {
                Some((&value, x)) => *best = Best { value, x: x.to_vec() },
                None => stride *= 0.3,
            }
            if stride < 2e-5 || active.is_empty() {
                break;
            }
        }
        true
    }
}
