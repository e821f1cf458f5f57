//! Square matrices of the filter's size, worked on a row at a time.
//!
//! Each function takes `lanes`, any vector of eight `f64`, to say which instructions to use.

use orni_math::{Real, each};

use crate::state::ESTIMATED;

pub(super) type Row = [f64; ESTIMATED];
pub(super) type Matrix = [Row; ESTIMATED];

pub(super) const ZERO: Matrix = [[0.0; ESTIMATED]; ESTIMATED];

/// Eight `f64`, which is half a row.
pub(super) trait Half: Real<Scalar = f64> {}
impl<V: Real<Scalar = f64>> Half for V {}

#[inline(always)]
fn load<V: Half>(lanes: V, row: &Row) -> [V; 2] {
    const { assert!(2 * V::WIDTH == ESTIMATED) };
    [lanes.load(row), lanes.load(&row[V::WIDTH..])]
}

#[inline(always)]
fn store<V: Half>([low, high]: [V; 2]) -> Row {
    let mut row = [0.0; ESTIMATED];
    low.store(&mut row);
    high.store(&mut row[V::WIDTH..]);
    row
}

/// `sum` + `factor` × `row`.
#[inline(always)]
fn plus<V: Half>(sum: [V; 2], factor: f64, row: [V; 2]) -> [V; 2] {
    each!(|i| row[i].mul_add(row[i].splat(factor), sum[i]))
}

#[inline(always)]
pub(super) fn dot<V: Half>(lanes: V, a: &Row, b: &Row) -> f64 {
    let (a, b) = (load(lanes, a), load(lanes, b));
    a[0].mul_add(b[0], a[1] * b[1]).sum()
}

/// `matrix`ᵀ × `vector`.
#[inline(always)]
pub(super) fn combine<V: Half>(lanes: V, matrix: &Matrix, vector: &Row) -> Row {
    let mut sum = [lanes.splat(0.0); 2];
    for (row, &factor) in matrix.iter().zip(vector) {
        sum = plus(sum, factor, load(lanes, row));
    }
    store(sum)
}

/// `matrix` += `factor` × `vector` × `vector`ᵀ.
#[inline(always)]
pub(super) fn add_outer<V: Half>(lanes: V, matrix: &mut Matrix, factor: f64, vector: &Row) {
    let loaded = load(lanes, vector);
    for (row, value) in matrix.iter_mut().zip(vector) {
        *row = store(plus(load(lanes, row), factor * value, loaded));
    }
}

#[inline(never)]
pub(super) fn transpose(matrix: &Matrix) -> Matrix {
    each!(|i| each!(|j| matrix[j][i]))
}

/// `left`ᵀ × `right`.
#[inline(always)]
fn product<V: Half>(lanes: V, left: &Matrix, right: &Matrix) -> Matrix {
    // Four rows at once keep eight sums in flight, which hides the latency of each.
    const ROWS: usize = 4;
    let mut product = ZERO;
    for first in (0..ESTIMATED).step_by(ROWS) {
        let mut sums = [[lanes.splat(0.0); 2]; ROWS];
        for (factors, row) in left.iter().zip(right) {
            let row = load(lanes, row);
            sums = each!(|i| plus(sums[i], factors[first + i], row));
        }
        for i in 0..ROWS {
            product[first + i] = store(sums[i]);
        }
    }
    product
}

/// Replaces the symmetric `inner` with `outer`ᵀ × `inner` × `outer`.
#[inline(always)]
pub(super) fn congruence<V: Half>(lanes: V, inner: &mut Matrix, outer: &Matrix) {
    *inner = product(lanes, outer, &product(lanes, inner, outer));
    symmetrise(inner);
}

/// Rounding leaves a product a little asymmetric, which unstable motion would amplify.
#[inline(never)]
fn symmetrise(matrix: &mut Matrix) {
    for i in 1..ESTIMATED {
        let (above, rest) = matrix.split_at_mut(i);
        rest[0].iter_mut().zip(above).for_each(|(entry, row)| *entry = row[i]);
    }
}
