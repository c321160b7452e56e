//! A symmetric matrix of 6 × 6 blocks whose columns are kept from their first block that is not zero, and its Cholesky
//! factor. All work is on whole rows of blocks, which suits the processor.

use robsim_base::Real;

use super::laws::{Block, Six, add_scaled, dot};

#[derive(Clone, Debug, Default)]
pub(super) struct Envelope {
    /// For each column: its first row, and where its diagonal block is.
    columns: Vec<(usize, usize)>,
    blocks: Vec<Block>,
}

/// Takes `left`ᵀ `right` from `sum`.
#[inline(always)]
fn subtract_product(sum: &mut Block, left: &Block, right: &Block) {
    for inner in 0..6 {
        for row in 0..6 {
            add_scaled(&mut sum[row], &right[inner], -left[inner][row]);
        }
    }
}

/// Into its upper factor, with the diagonal inverted. What is below that is left as it was.
#[inline(always)]
fn factor(block: &mut Block, sizes: Six) {
    /// What rounding can leave of a pivot.
    const LEAST: f64 = 1e-15;
    let mut inverses = [0.0; 6];
    for pivot in 0..6 {
        inverses[pivot] = block[pivot][pivot].larger((LEAST * sizes[pivot]).larger(1e-100)).recip();
        for row in pivot + 1..6 {
            let share = -block[pivot][row] * inverses[pivot];
            for column in row..6 {
                block[row][column] = block[pivot][column].mul_add(share, block[row][column]);
            }
        }
    }
    for pivot in 0..6 {
        block[pivot][pivot] = inverses[pivot].sqrt();
        for column in pivot + 1..6 {
            block[pivot][column] *= block[pivot][pivot];
        }
    }
}

impl Envelope {
    /// Only the diagonal, until [`Envelope::widen`].
    #[inline(always)]
    pub fn reset(&mut self, size: usize) {
        self.columns.clear();
        self.columns.extend((0..size).map(|column| (column, 0)));
    }

    #[inline(always)]
    pub fn widen(&mut self, row: usize, column: usize) {
        self.columns[column].0 = self.columns[column].0.min(row);
    }

    /// Makes room for the blocks, all zero.
    #[inline(always)]
    pub fn lay_out(&mut self) {
        let mut count = 0;
        for (column, (first, diagonal)) in self.columns.iter_mut().enumerate() {
            count += column - *first + 1;
            *diagonal = count - 1;
        }
        self.blocks.clear();
        self.blocks.resize(count, [[0.0; 6]; 6]);
    }

    /// On or above the diagonal.
    #[inline(always)]
    pub fn at(&mut self, row: usize, column: usize) -> &mut Block {
        &mut self.blocks[self.columns[column].1 + row - column]
    }

    /// Replaces `vector` by the solution, and the matrix by its factor.
    #[inline(always)]
    pub fn solve(&mut self, vector: &mut [Six]) {
        for (column, &(first, diagonal)) in self.columns.iter().enumerate() {
            let (mut left, sizes) = (vector[column], std::array::from_fn(|own| self.blocks[diagonal][own][own]));
            for row in first..=column {
                let ((other_first, other), mut own) = (self.columns[row], self.blocks[diagonal + row - column]);
                for inner in first.max(other_first)..row {
                    subtract_product(
                        &mut own,
                        &self.blocks[other + inner - row],
                        &self.blocks[diagonal + inner - column],
                    );
                }
                if row == column {
                    factor(&mut own, sizes);
                } else {
                    for (pivot, upper) in self.blocks[other].iter().enumerate() {
                        let solved = own[pivot].map(|entry| entry * upper[pivot]);
                        own[pivot] = solved;
                        for below in pivot + 1..6 {
                            add_scaled(&mut own[below], &solved, -upper[below]);
                        }
                        add_scaled(&mut left, &solved, -vector[row][pivot]);
                    }
                }
                self.blocks[diagonal + row - column] = own;
            }
            for (pivot, upper) in self.blocks[diagonal].iter().enumerate() {
                left[pivot] *= upper[pivot];
                for below in pivot + 1..6 {
                    left[below] = upper[below].mul_add(-left[pivot], left[below]);
                }
            }
            vector[column] = left;
        }
        for (column, &(first, diagonal)) in self.columns.iter().enumerate().rev() {
            let (mut own, upper) = (vector[column], &self.blocks[diagonal]);
            for pivot in (0..6).rev() {
                own[pivot] *= upper[pivot][pivot];
                for above in 0..pivot {
                    own[above] = upper[above][pivot].mul_add(-own[pivot], own[above]);
                }
            }
            vector[column] = own;
            for row in first..column {
                for (entry, weights) in vector[row].iter_mut().zip(&self.blocks[diagonal + row - column]) {
                    *entry -= dot(weights, &own);
                }
            }
        }
    }
}
