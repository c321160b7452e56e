//! Kernels over many states at once, on SIMD lanes and on threads.

mod kernels;

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use robsim_base::{LaneJob, Mask, Real, on_lanes, parallel};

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

impl<'a> Rows<'a> {
    pub fn row(&self, index: usize) -> &'a [f64] {
        if self.values.len() == self.width { self.values } else { &self.values[index * self.width..][..self.width] }
    }
}

/// Runs `kernel` on `count` rows of `inputs`, and gives the rows of its results end to end.
///
/// It also tells whether every number that went in or came out was finite. Neither the number of rows nor that of
/// threads changes a bit of any row's result.
#[allow(unsafe_code)]
pub fn run<K: RowKernel>(tree: &Tree, kernel: &K, inputs: &[Rows], count: usize, threads: usize) -> (Vec<f64>, bool) {
    let width = kernel.output_width(tree);
    // Zeroing it here would pull all of it into this core's cache, and the other threads would have to pull it out.
    let mut output = Vec::with_capacity(count * width);
    let job = Job { tree, kernel, inputs, width, threads, output: &mut output.spare_capacity_mut()[..count * width] };
    let is_finite = match job.output.len() {
        0 => true,
        length if length == width => job.run::<f64>(),
        _ => on_lanes(job),
    };
    // SAFETY: the job divides its whole output into shares, `for_each` visits each or panics, and `scatter` writes
    // every entry of a share.
    unsafe { output.set_len(count * width) };
    (output, is_finite)
}

struct Job<'a, K> {
    tree: &'a Tree,
    kernel: &'a K,
    inputs: &'a [Rows<'a>],
    width: usize,
    threads: usize,
    output: &'a mut [MaybeUninit<f64>],
}

impl<K: RowKernel> LaneJob for Job<'_, K> {
    type Output = bool;

    fn run<T: Real>(self) -> bool {
        /// Bodies visited in one share of the work: about 5 µs, long beside taking it and short beside a whole batch.
        const SHARE: usize = 128;
        /// With fewer shares than this for each thread, waking one costs more than it saves.
        const WORTH_A_THREAD: usize = 8;
        let Self { tree, kernel, inputs, width, output, .. } = self;
        let cost = tree.bodies.len().saturating_mul(kernel.cost().max(1));
        let share_rows = SHARE.div_ceil(cost) * T::LANES;
        let work = (output.len() / width).div_ceil(T::LANES).saturating_mul(cost);
        let threads = self.threads.min(work / (SHARE * WORTH_A_THREAD));
        let finite = AtomicBool::new(true);
        let input_width: usize = inputs.iter().map(|input| input.width).sum();
        let groups = share_rows.min(output.len() / width).div_ceil(T::LANES);
        parallel::for_each(
            threads,
            output.chunks_mut(share_rows * width).enumerate(),
            || {
                let [columns, results] = [input_width, width].map(|width| vec![T::zero(); groups * width]);
                // A shared tree could lie on a cache line with another thread's scratch.
                let tree = Tree::<T>::of(tree);
                (Workspace::new(&tree), kernel.scratch(&tree), tree, columns, results)
            },
            |(ws, scratch, tree, columns, results), (share, output)| {
                let rows = share * share_rows..share * share_rows + output.len() / width;
                // Lanes are written and read one number at a time. Done right beside the kernel, each would stall the
                // processor on its own store, so a whole share is turned round at once.
                let is_finite = T::accelerated(
                    #[inline(always)]
                    || {
                        let is_finite = gather(inputs, rows.clone(), input_width, columns);
                        for (group, results) in
                            results.chunks_mut(width).enumerate().take(rows.len().div_ceil(T::LANES))
                        {
                            kernel.run(tree, ws, scratch, &mut columns[group * input_width..][..input_width], results);
                        }
                        is_finite & scatter(results, width, output)
                    },
                );
                if !is_finite {
                    finite.store(false, Ordering::Relaxed);
                }
            },
        );
        finite.into_inner()
    }
}

/// Puts each `T::LANES` of `rows` side by side, and tells whether all are finite. Spare lanes repeat the last row.
#[inline(always)]
fn gather<T: Real>(inputs: &[Rows], rows: Range<usize>, input_width: usize, columns: &mut [T]) -> bool {
    const MOST_LANES: usize = 16;
    let (mut offset, mut is_finite) = (0, true);
    for &Rows { values, width } in inputs {
        let stride = if values.len() == width { 0 } else { width };
        let values = &values[rows.start * stride..(rows.end - 1) * stride + width];
        is_finite &= all_finite(values);
        for group in 0..rows.len().div_ceil(T::LANES) {
            let mut lanes = [&values[..width]; MOST_LANES];
            for lane in 0..T::LANES {
                lanes[lane] = &values[(group * T::LANES + lane).min(rows.len() - 1) * stride..][..width];
            }
            let own = &mut columns[group * input_width + offset..][..width];
            for column in 0..width {
                own[column] = T::from_lanes(
                    #[inline(always)]
                    |lane| lanes[lane][column],
                );
            }
        }
        offset += width;
    }
    is_finite
}

/// The way back. It too tells whether all are finite.
#[inline(always)]
fn scatter<T: Real>(results: &[T], width: usize, output: &mut [MaybeUninit<f64>]) -> bool {
    let mut is_finite = T::everywhere(true);
    for (group, rows) in output.chunks_mut(T::LANES * width).enumerate() {
        let columns = &results[group * width..][..width];
        for column in columns {
            is_finite = is_finite & column.abs().below(T::of(f64::INFINITY));
        }
        for lane in 0..T::LANES {
            let Some(row) = rows.get_mut(lane * width..(lane + 1) * width) else { break };
            for (entry, column) in row.iter_mut().zip(columns) {
                entry.write(column.lane(lane));
            }
        }
    }
    !(!is_finite).any()
}

/// With no early exit, this vectorises.
#[inline(always)]
fn all_finite(values: &[f64]) -> bool {
    let mut count = 0;
    for value in values {
        count += u64::from(value.abs() < f64::INFINITY);
    }
    count == values.len() as u64
}
