//! Kernels over many states at once, on SIMD lanes and on threads.

mod kernels;
mod turning;

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};

use robsim_base::{LaneJob, Real, on_lanes, parallel};

pub use kernels::{
    Energy, ForwardDynamics, InverseDynamics, Jacobian, LinkPose, MassMatrix, Momentum, Reactions, Rollout,
};

use crate::{Tree, Workspace};
use turning::{gather, scatter};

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

    /// The same for two groups of states at once, where that is faster. It says whether it has done them.
    #[inline(always)]
    fn run_two<T: Real>(
        &self,
        _: &Tree<T>,
        _: &mut Workspace<T>,
        _: &mut Self::Scratch<T>,
        _inputs: [&mut [T]; 2],
        _outputs: [&mut [T]; 2],
    ) -> bool {
        false
    }
}

/// One of this crate's kernels, behind a plain call. So its code is compiled here, whoever calls it.
pub trait Batch {
    fn width(&self, tree: &Tree) -> usize;
    /// As [`run`].
    fn run_rows(&self, tree: &Tree, inputs: &[Rows], count: usize, threads: usize) -> (Vec<f64>, bool);
}

macro_rules! batches {
    ($($kernel:ty),*) => {$(
        impl Batch for $kernel {
            fn width(&self, tree: &Tree) -> usize {
                self.output_width(tree)
            }

            #[inline(never)]
            fn run_rows(&self, tree: &Tree, inputs: &[Rows], count: usize, threads: usize) -> (Vec<f64>, bool) {
                run(tree, self, inputs, count, threads)
            }
        }
    )*};
}
batches!(Energy, ForwardDynamics, InverseDynamics, Jacobian, LinkPose, MassMatrix, Momentum, Reactions<'_>, Rollout);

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
        let share_rows = SHARE.div_ceil(cost).next_multiple_of(if kernel.cost() > 1 { 1 } else { 2 }) * T::LANES;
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
                        let (count, mut group) = (rows.len().div_ceil(T::LANES), 0);
                        while group < count {
                            let (input, inputs) = columns[group * input_width..].split_at_mut(input_width);
                            let (output, outputs) = results[group * width..].split_at_mut(width);
                            if T::LANES > 1
                                && group + 1 < count
                                && kernel.run_two(
                                    tree,
                                    ws,
                                    scratch,
                                    [input, &mut inputs[..input_width]],
                                    [output, &mut outputs[..width]],
                                )
                            {
                                group += 2;
                            } else {
                                kernel.run(tree, ws, scratch, input, output);
                                group += 1;
                            }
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
