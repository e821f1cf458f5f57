//! Square matrices of the filter's size. Plain loops suffice: under `dispatch`, the compiler
//! vectorises each row.

use std::array::from_fn;

use crate::state::ESTIMATED;

pub(super) type Row = [f64; ESTIMATED];
pub(super) type Matrix = [Row; ESTIMATED];

pub(super) const ZERO: Matrix = [[0.0; ESTIMATED]; ESTIMATED];

/// `sum` += `factor` × `row`.
#[inline(always)]
pub(super) fn add_scaled(sum: &mut Row, factor: f64, row: &Row) {
    for i in 0..ESTIMATED {
        sum[i] += factor * row[i];
    }
}

#[inline(always)]
pub(super) fn dot(a: &Row, b: &Row) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `matrix`ᵀ × `vector`.
#[inline(always)]
pub(super) fn combine(matrix: &Matrix, vector: &Row) -> Row {
    let mut sum = [0.0; ESTIMATED];
    for i in 0..ESTIMATED {
        add_scaled(&mut sum, vector[i], &matrix[i]);
    }
    sum
}

/// `matrix` += `factor` × `vector` × `vector`ᵀ.
#[inline(always)]
pub(super) fn add_outer(matrix: &mut Matrix, factor: f64, vector: &Row) {
    for i in 0..ESTIMATED {
        add_scaled(&mut matrix[i], factor * vector[i], vector);
    }
}

#[inline(always)]
pub(super) fn transpose(matrix: &Matrix) -> Matrix {
    from_fn(|i| from_fn(|j| matrix[j][i]))
}

/// Replaces the symmetric `inner` with `outer`ᵀ × `inner` × `outer`.
#[inline(always)]
pub(super) fn congruence(inner: &mut Matrix, outer: &Matrix) {
    let mut product = ZERO;
    for i in 0..ESTIMATED {
        product[i] = combine(outer, &inner[i]);
    }
    for i in 0..ESTIMATED {
        inner[i] = combine(&product, &from_fn(|k| outer[k][i]));
    }
    // Rounding would leave it a little asymmetric, which unstable motion then amplifies.
    for i in 0..ESTIMATED {
        for j in 0..i {
            inner[i][j] = inner[j][i];
        }
    }
}
