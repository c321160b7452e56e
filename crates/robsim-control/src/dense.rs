//! Small dense algebra over [`Real`], for blocks. Matrices are slices, row by row. Nothing here allocates or branches.

use robsim_base::Real;

pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::zero(), |sum, (&a, &b)| sum + a * b)
}

/// `result` = `matrix` × `vector`.
pub fn multiply<T: Real>(matrix: &[T], vector: &[T], result: &mut [T]) {
    let width = vector.len();
    result.iter_mut().enumerate().for_each(|(row, entry)| *entry = dot(&matrix[row * width..][..width], vector));
}

/// `result` += `matrix`ᵀ × `vector`.
pub fn add_transposed<T: Real>(matrix: &[T], vector: &[T], result: &mut [T]) {
    for (row, &factor) in matrix.chunks_exact(result.len().max(1)).zip(vector) {
        result.iter_mut().zip(row).for_each(|(sum, &entry)| *sum += entry * factor);
    }
}

/// Replaces a positive definite matrix of `size` rows by L D Lᵀ: L below the diagonal, and 1/D on it.
pub fn factor<T: Real>(matrix: &mut [T], size: usize) {
    for pivot in 0..size {
        let inverse = T::one() / matrix[pivot * (size + 1)];
        matrix[pivot * (size + 1)] = inverse;
        for row in (pivot + 1..size).rev() {
            let share = matrix[row * size + pivot] * inverse;
            for column in pivot + 1..=row {
                let taken = share * matrix[column * size + pivot];
                matrix[row * size + column] -= taken;
            }
            matrix[row * size + pivot] = share;
        }
    }
}

/// Divides `vector` by a matrix that [`factor`] has been through.
pub fn solve<T: Real>(factors: &[T], vector: &mut [T]) {
    let size = vector.len();
    for row in 0..size {
        let known = dot(&factors[row * size..][..row], vector);
        vector[row] -= known;
    }
    for row in (0..size).rev() {
        let known = (row + 1..size).fold(T::zero(), |sum, later| sum + factors[later * size + row] * vector[later]);
        vector[row] = vector[row] * factors[row * (size + 1)] - known;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solving_undoes_multiplying() {
        let matrix = [9.0, 2.0, -1.0, 0.5, 2.0, 5.0, 1.0, -2.0, -1.0, 1.0, 4.0, 0.3, 0.5, -2.0, 0.3, 7.0];
        let (vector, mut product, mut factors) = ([1.0, -2.0, 3.0, 0.5], [0.0; 4], matrix);
        multiply(&matrix, &vector, &mut product);
        factor(&mut factors, 4);
        solve(&factors, &mut product);
        assert!(product.iter().zip(vector).all(|(own, other): (&f64, f64)| (own - other).abs() < 1e-14));
    }
}
