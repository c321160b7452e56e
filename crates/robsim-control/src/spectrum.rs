//! Eigenvalues and singular values. Golub and Van Loan, *Matrix Computations*, sections 7.5 and 8.6.
//!
//! nalgebra's own iterations can fail to settle, and faer with its 31 crates would add a minute to each first build.

use nalgebra::DVector;

use crate::{Complex, Matrix};

/// Of a square matrix, in no set order. `None` if the iteration does not settle.
pub(crate) fn eigenvalues(matrix: &Matrix) -> Option<Vec<Complex>> {
    if matrix.is_empty() || !matrix.iter().all(|entry| entry.is_finite()) {
        return matrix.is_empty().then(Vec::new);
    }
    let mut h = matrix.clone().hessenberg().unpack_h();
    let (floor, most_sweeps) = (f64::EPSILON * h.amax(), 30 * h.nrows().max(10));
    let (mut values, mut end, mut sweeps) = (Vec::new(), h.nrows(), 0);
    while end > 0 {
        let is_parted =
            |&k: &usize| h[(k, k - 1)].abs() <= f64::EPSILON * (h[(k - 1, k - 1)].abs() + h[(k, k)].abs()).max(floor);
        let first = (1..end).rev().find(is_parted).inspect(|&k| h[(k, k - 1)] = 0.0).unwrap_or(0);
        match end - first {
            1 => values.push(h[(first, first)].into()),
            2 => values.extend(pair(corner(&h, end))),
            _ if sweeps == most_sweeps => return None,
            _ => {
                sweeps += 1;
                sweep(&mut h, first, end, sweeps % 10 == 0);
                continue;
            }
        }
        (end, sweeps) = (first, 0);
    }
    Some(values)
}

/// The 2 × 2 block that ends before `end`, by rows.
fn corner(h: &Matrix, end: usize) -> [f64; 4] {
    [h[(end - 2, end - 2)], h[(end - 2, end - 1)], h[(end - 1, end - 2)], h[(end - 1, end - 1)]]
}

fn pair([a, b, c, d]: [f64; 4]) -> [Complex; 2] {
    let half = 0.5 * (a - d);
    let discriminant = half * half + b * c;
    if discriminant < 0.0 {
        return [1.0, -1.0].map(|sign| Complex::new(d + half, sign * (-discriminant).sqrt()));
    }
    let far = half + discriminant.sqrt().copysign(half);
    [d + far, if far == 0.0 { d } else { d - b * c / far }].map(Complex::from)
}

/// Francis's double step on the block from `first` to `end`. A matrix like a ring of delays would come out of it as it
/// went in, so one that `is_stuck` gets shifts that are not its own.
fn sweep(h: &mut Matrix, first: usize, end: usize, is_stuck: bool) {
    let [mut a, mut b, mut c, mut d] = corner(h, end);
    if is_stuck {
        let size = c.abs() + h[(end - 2, end - 3)].abs();
        [a, b, c, d] = [d + 0.75 * size, -0.4375 * size, size, d + 0.75 * size];
    }
    // In differences, since the poles of a sampled system crowd around one.
    let [top, right, below, next] = corner(h, first + 2);
    let (a, d) = (a - top, d - top);
    let mut bulge = [(a * d - b * c) / below + right, next - top - a - d, h[(first + 2, first + 1)]];
    for k in first..end - 1 {
        let count = (end - k).min(3);
        if k > first {
            bulge = [0, 1, 2].map(|row| if row < count { h[(k + row, k - 1)] } else { 0.0 });
        }
        let scale: f64 = bulge.iter().map(|own| own.abs()).sum();
        if scale == 0.0 {
            continue;
        }
        let [x, y, z] = bulge.map(|own| own / scale);
        let length = (x * x + y * y + z * z).sqrt().copysign(x);
        let (normal, gain) = ([1.0, y / (x + length), z / (x + length)], (x + length) / length);
        if k > first {
            (0..count).for_each(|row| h[(k + row, k - 1)] = if row == 0 { -length * scale } else { 0.0 });
        }
        let (rows, entries) = (h.nrows(), h.as_mut_slice());
        let mut reflect = |start: usize, stride: usize| {
            let along = gain * (0..count).map(|own| normal[own] * entries[start + own * stride]).sum::<f64>();
            (0..count).for_each(|own| entries[start + own * stride] -= along * normal[own]);
        };
        (k..end).for_each(|column| reflect(column * rows + k, 1));
        (first..end.min(k + 4)).for_each(|row| reflect(k * rows + row, rows));
    }
}

/// The squares of the singular values, the greatest first, and the right singular vectors as columns. Jacobi's
/// rotations keep even the least of them accurate.
pub(crate) fn singular_squares(mut matrix: Matrix) -> (DVector<f64>, Matrix) {
    const MOST_SWEEPS: usize = 60;
    let count = matrix.ncols();
    let (mut vectors, tolerance) = (Matrix::identity(count, count), f64::EPSILON * (matrix.nrows() as f64).sqrt());
    for _ in 0..MOST_SWEEPS {
        let mut has_turned = false;
        for (i, j) in (0..count).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let [ii, jj, ij] = [(i, i), (j, j), (i, j)].map(|(a, b)| matrix.column(a).dot(&matrix.column(b)));
            if !(ij.abs() > tolerance * ii.sqrt() * jj.sqrt()) {
                continue;
            }
            let (sin, cos) = (0.5 * (2.0 * ij / (jj - ii)).atan()).sin_cos();
            for own in [&mut matrix, &mut vectors] {
                for row in 0..own.nrows() {
                    let (a, b) = (own[(row, i)], own[(row, j)]);
                    (own[(row, i)], own[(row, j)]) = (cos * a - sin * b, sin * a + cos * b);
                }
            }
            has_turned = true;
        }
        if !has_turned {
            break;
        }
    }
    let mut order: Vec<_> = matrix.column_iter().map(|own| own.norm_squared()).zip(0..).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    (
        DVector::from_fn(count, |index, _| order[index].0),
        Matrix::from_fn(count, count, |row, column| vectors[(row, order[column].1)]),
    )
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use robsim_base::Rng;

    use super::*;

    fn rotation(rng: &mut Rng, size: usize) -> Matrix {
        Matrix::from_fn(size, size, |_, _| rng.between(-1.0, 1.0)).qr().q()
    }

    fn assert_spectrum(matrix: &Matrix, wanted: &[Complex], tolerance: f64) {
        let mut found = eigenvalues(matrix).unwrap();
        assert_eq!(found.len(), wanted.len());
        for own in wanted {
            found.sort_by(|a, b| (b - own).norm().total_cmp(&(a - own).norm()));
            let nearest = found.pop().unwrap();
            assert!((nearest - own).norm() < tolerance, "{nearest} for {own}, of {}", wanted.len());
        }
    }

    #[test]
    fn a_spectrum_is_found_whatever_its_axes_even_if_it_crowds_around_one_or_repeats() {
        let mut rng = Rng::new(0, "spectra");
        for case in 0..300 {
            let (pairs, reals) = (case % 17, 1 + case % 7);
            let (centre, spread) = [(0.0, 3.0), (1.0, 1e-5), (1.0, 0.0)][case % 3];
            let (size, mut wanted) = (2 * pairs + reals, Vec::new());
            let mut blocks = Matrix::zeros(size, size);
            for k in (0..pairs).map(|own| 2 * own) {
                let (re, im) = (centre + spread * rng.between(-1.0, 1.0), spread * rng.between(0.0, 1.0));
                blocks.view_mut((k, k), (2, 2)).copy_from_slice(&[re, 2.0 * im, -0.5 * im, re]);
                wanted.extend([Complex::new(re, im), Complex::new(re, -im)]);
            }
            for k in 2 * pairs..size {
                blocks[(k, k)] = rng.between(-1.0, 1.0);
                wanted.push(blocks[(k, k)].into());
            }
            let axes = rotation(&mut rng, size);
            assert_spectrum(&(&axes * blocks * axes.transpose()), &wanted, 1e-12);
        }
    }

    #[test]
    fn a_ring_of_delays_has_the_roots_of_its_gain() {
        for (size, gain) in (1..60).flat_map(|size| [1.0, 0.3, 0.0].map(|gain: f64| (size, gain))) {
            let mut ring = Matrix::from_fn(size, size, |row, column| f64::from(row == column + 1));
            ring[(0, size - 1)] = gain;
            let root = |k: usize| Complex::new(0.0, TAU * k as f64 / size as f64).exp() * gain.powf(1.0 / size as f64);
            assert_spectrum(&ring, &(0..size).map(root).collect::<Vec<_>>(), 1e-12);
        }
    }

    #[test]
    fn what_is_not_finite_has_no_spectrum() {
        assert!(eigenvalues(&Matrix::from_element(3, 3, f64::NAN)).is_none());
    }

    #[test]
    fn singular_values_are_found_over_twelve_decades_and_at_zero() {
        let mut rng = Rng::new(0, "singular values");
        for size in 2..30 {
            let value = |k: usize| if k + 1 == size { 0.0 } else { 1e-12_f64.powf(k as f64 / size as f64) };
            let wanted = DVector::from_fn(size, |k, _| value(k));
            let matrix = rotation(&mut rng, size) * Matrix::from_diagonal(&wanted) * rotation(&mut rng, size);
            let (squares, vectors) = singular_squares(matrix.clone());
            assert!((squares.map(f64::sqrt) - &wanted).amax() < 1e-14);
            assert!((vectors.transpose() * &vectors - Matrix::identity(size, size)).amax() < 1e-13);
            (0..size).for_each(|k| assert!(((&matrix * vectors.column(k)).norm() - wanted[k]).abs() < 1e-14));
        }
    }
}
