//! Turns rows of numbers into lanes, and back. Both ways also tell whether all numbers are finite.

use std::mem::MaybeUninit;
use std::ops::Range;

use robsim_base::{Mask, Real};

use super::Rows;

#[inline(always)]
fn are_finite<T: Real>([first, second]: [T; 2]) -> T::Mask {
    // Infinity times zero is no number.
    (first * T::zero()).at_most(second * T::zero())
}

/// Where each two columns start. Of an odd number, the last but one goes twice.
#[inline(always)]
fn pair_starts(width: usize) -> impl Iterator<Item = usize> {
    (0..width.div_ceil(2)).map(move |own| (2 * own).min(width - 2))
}

/// Puts each `T::LANES` of `rows` side by side. Spare lanes repeat the last row.
#[inline(always)]
pub(super) fn gather<T: Real>(inputs: &[Rows], rows: Range<usize>, input_width: usize, columns: &mut [T]) -> bool {
    let (mut offset, mut is_finite) = (0, T::everywhere(true));
    for input in inputs {
        let (Rows { values, width }, mut whole) = (*input, 0);
        if values.len() != width && width >= 2 {
            whole = rows.len() / T::LANES;
            let blocks = values[rows.start * width..].chunks_exact(T::LANES * width).take(whole);
            for (block, group) in blocks.zip(columns.chunks_exact_mut(input_width)) {
                let own = &mut group[offset..][..width];
                for column in pair_starts(width) {
                    let pair = T::from_pairs(
                        #[inline(always)]
                        |lane| {
                            let own = &block[lane * width..][..width];
                            [own[column], own[column + 1]]
                        },
                    );
                    (own[column], own[column + 1], is_finite) = (pair[0], pair[1], is_finite & are_finite(pair));
                }
            }
        }
        for group in whole..rows.len().div_ceil(T::LANES) {
            for column in 0..width {
                let own = T::from_lanes(
                    #[inline(always)]
                    |lane| input.row((rows.start + group * T::LANES + lane).min(rows.end - 1))[column],
                );
                (columns[group * input_width + offset + column], is_finite) = (own, is_finite & are_finite([own; 2]));
            }
        }
        offset += width;
    }
    !(!is_finite).any()
}

#[inline(always)]
pub(super) fn scatter<T: Real>(results: &[T], width: usize, output: &mut [MaybeUninit<f64>]) -> bool {
    let mut is_finite = T::everywhere(true);
    for (rows, columns) in output.chunks_mut(T::LANES * width).zip(results.chunks_exact(width)) {
        if rows.len() == T::LANES * width && width >= 2 {
            for column in pair_starts(width) {
                let pair = [columns[column], columns[column + 1]];
                is_finite = is_finite & are_finite(pair);
                T::to_pairs(
                    pair,
                    #[inline(always)]
                    |lane, [first, second]| {
                        let own = &mut rows[lane * width..][..width];
                        (own[column], own[column + 1]) = (MaybeUninit::new(first), MaybeUninit::new(second));
                    },
                );
            }
            continue;
        }
        for (column, own) in columns.iter().enumerate() {
            is_finite = is_finite & are_finite([*own; 2]);
            for (lane, row) in rows.chunks_exact_mut(width).enumerate() {
                row[column].write(own.lane(lane));
            }
        }
    }
    !(!is_finite).any()
}
