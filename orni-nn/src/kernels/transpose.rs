//! Transposed copies of weights, which let the backward pass use the same product as the forward.

use core::ops::Range;

use orni_math::{Isa, Kernel, LANES, Real, Single, dispatch};

use super::{Product, Rows};
use crate::buffer::Buffer;
use crate::layout::{Matrix, PANEL, Stage, padded};

/// Some rows of a layer's matrix, transposed, with a bias of zero.
pub(crate) struct Transpose {
    stage: Stage,
    rows: Range<usize>,
    matrix: Matrix,
    values: Buffer,
}

impl Transpose {
    pub fn of(stage: Stage, rows: Range<usize>) -> Self {
        let matrix =
            Matrix { start: 0, rows: stage.matrix.columns + 1, columns: padded(rows.len()) };
        Self { stage, rows, matrix, values: Buffer::zeros(matrix.end()) }
    }

    pub fn update(&mut self, weights: &[f32]) {
        if !self.rows.is_empty() {
            dispatch(Update(self, weights));
        }
    }

    /// `count` rows of the gradient at the layer's sums, times this.
    #[inline(always)]
    pub fn times<'a>(&'a self, deltas: &'a [f32], count: usize) -> Product<'a> {
        let stride = self.stage.matrix.columns;
        let width = stride - (self.stage.stride() - self.stage.layer.units());
        let left = [Rows { values: deltas, stride, width }, Rows::NONE];
        Product::new(&self.values, self.matrix, left, count)
    }
}

struct Update<'a>(&'a mut Transpose, &'a [f32]);

impl Kernel for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self(Transpose { stage, rows, matrix, values }, weights) = self;
        let (zero, width, values) = (isa.f32s(), I::F32s::WIDTH, &mut **values);
        for row in (0..rows.len()).step_by(width) {
            for column in (0..stage.matrix.columns).step_by(width) {
                let (from, to) = (stage.matrix.panel(column / PANEL), matrix.panel(row / PANEL));
                let source = &weights[stage.matrix.position(rows.start + row, column)..];
                let mut square = [zero; LANES];
                for (index, vector) in square[..width].iter_mut().enumerate() {
                    if row + index < rows.len() {
                        *vector = zero.load(&source[index * from.columns..]);
                    }
                }
                let target = &mut values[matrix.position(column, row)..];
                for (index, vector) in transposed(square)[..width].iter().enumerate() {
                    vector.store(&mut target[index * to.columns..]);
                }
            }
        }
    }
}

/// Transposes the first `WIDTH` vectors, by as many perfect shuffles as an index has bits.
#[inline(always)]
fn transposed<R: Single>(mut square: [R; LANES]) -> [R; LANES] {
    for _ in 0..R::WIDTH.ilog2() {
        let before = square;
        for index in 0..R::WIDTH / 2 {
            [square[2 * index], square[2 * index + 1]] =
                before[index].interleave(before[index + R::WIDTH / 2]);
        }
    }
    square
}
