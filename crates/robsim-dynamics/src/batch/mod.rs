//! Kernels over many states at once, on SIMD lanes and on threads.

mod kernels;

use std::sync::atomic::{AtomicBool, Ordering};

use robsim_base::{LaneJob, Real, on_lanes, parallel};

pub use kernels::{
    Energy, ForwardDynamics, InverseDynamics, Jacobian, LinkPose, MassMatrix, Momentum, Reactions, Rollout,
};

use crate::{Tree, Workspace};

/// A calculation that takes one row of numbers to another.
pub trait RowKernel: Sync {
    /// What it needs beyond a [`Workspace`].
    type Scratch<T: Real>;

    fn scratch<T: Real>(&self, tree: &Tree<T>) -> Self::Scratch<T>;
    fn output_width(&self, tree: &Tree) -> usize;

    /// Roughly, in passes over the tree. It decides how finely rows are shared among threads.
    fn cost(&self) -> usize {
        1
    }

    /// `input` holds the row of each input in turn, and may be overwritten. Must be `#[inline(always)]`.
    fn run<T: Real>(
        &self,
        tree: &Tree<T>,
        ws: &mut Workspace<T>,
        scratch: &mut Self::Scratch<T>,
        input: &mut [T],
        output: &mut [T],
    );
}

/// One input: a row of `width` numbers for each state, or a single row that serves them all.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    pub values: &'a [f64],
    pub width: usize,
}

/// Runs `kernel` on each row of `inputs`, filling the rows of `output`.
///
/// Returns whether every number that went in or came out was finite. Neither the number of rows nor that of threads
/// changes a bit of any row's result.
pub fn run<K: RowKernel>(tree: &Tree, kernel: &K, inputs: &[Rows], output: &mut [f64], threads: usize) -> bool {
    let width = kernel.output_width(tree);
    let job = Job { tree, kernel, inputs, width, threads, output };
    match job.output.len() {
        0 => true,
        length if length == width => job.run_on(tree),
        _ => on_lanes(job),
    }
}

struct Job<'a, K> {
    tree: &'a Tree,
    kernel: &'a K,
    inputs: &'a [Rows<'a>],
    width: usize,
    threads: usize,
    output: &'a mut [f64],
}

impl<K: RowKernel> LaneJob for Job<'_, K> {
    type Output = bool;

    fn run<T: Real>(self) -> bool {
        let tree = Tree::<T>::of(self.tree);
        self.run_on(&tree)
    }
}

impl<K: RowKernel> Job<'_, K> {
    fn run_on<T: Real>(self, tree: &Tree<T>) -> bool {
        /// Bodies visited in one share of the work: about 5 µs, long beside taking it and short beside a whole batch.
        const SHARE: usize = 128;
        /// With fewer shares than this for each thread, waking one costs more than it saves.
        const WORTH_A_THREAD: usize = 8;
        let Self { kernel, inputs, width, output, .. } = self;
        let cost = tree.bodies.len().saturating_mul(kernel.cost().max(1));
        let share_rows = SHARE.div_ceil(cost) * T::LANES;
        let work = (output.len() / width).div_ceil(T::LANES).saturating_mul(cost);
        let threads = self.threads.min(work / (SHARE * WORTH_A_THREAD));
        let finite = AtomicBool::new(true);
        let input_width = inputs.iter().map(|input| input.width).sum();
        parallel::for_each(
            threads,
            output.chunks_mut(share_rows * width).enumerate(),
            || (Workspace::new(tree), kernel.scratch(tree), vec![T::zero(); input_width], vec![T::zero(); width]),
            |(ws, scratch, input, result), (share, output)| {
                // Zero times a number is zero unless the number is NaN or infinite.
                let taint = T::accelerated(
                    #[inline(always)]
                    || {
                        let mut taint = T::zero();
                        for (group, output) in output.chunks_mut(T::LANES * width).enumerate() {
                            let first = share * share_rows + group * T::LANES;
                            taint += gather(inputs, first, output.len() / width, input);
                            kernel.run(tree, ws, scratch, input, result);
                            taint += scatter(result, output);
                        }
                        taint
                    },
                );
                if (0..T::LANES).any(|lane| taint.lane(lane).is_nan()) {
                    finite.store(false, Ordering::Relaxed);
                }
            },
        );
        finite.into_inner()
    }
}

/// Puts `count` rows from `first` on side by side. Spare lanes repeat the last row.
#[inline(always)]
fn gather<T: Real>(inputs: &[Rows], first: usize, count: usize, mut columns: &mut [T]) -> T {
    const MOST_LANES: usize = 16;
    let mut taint = T::zero();
    for &Rows { values, width } in inputs {
        let stride = if values.len() == width { 0 } else { width };
        let mut rows = [&values[..width]; MOST_LANES];
        for lane in 0..T::LANES {
            rows[lane] = &values[(first + lane.min(count - 1)) * stride..][..width];
        }
        let (own, rest) = columns.split_at_mut(width);
        for column in 0..width {
            own[column] = T::from_lanes(
                #[inline(always)]
                |lane| rows[lane][column],
            );
            taint += own[column] * T::zero();
        }
        columns = rest;
    }
    taint
}

#[inline(always)]
fn scatter<T: Real>(columns: &[T], rows: &mut [f64]) -> T {
    for (lane, row) in rows.chunks_exact_mut(columns.len()).enumerate().take(T::LANES) {
        for (entry, column) in row.iter_mut().zip(columns) {
            *entry = column.lane(lane);
        }
    }
    let mut taint = T::zero();
    for &column in columns {
        taint += column * T::zero();
    }
    taint
}
