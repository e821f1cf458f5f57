//! Rows of activations times a layer's matrix.

use orni_math::{LANES, Single, dispatch};

use super::tile::{InTiles, Line, Tiled, add_outer_product, line_at, load_line, store_line};
use crate::layout::{Matrix, Stage};

/// Rows of `width` values that start `stride` apart. The last row has its padding too.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub values: &'a [f32],
    pub stride: usize,
    pub width: usize,
}

impl<'a> Rows<'a> {
    /// Any number of rows that hold nothing.
    pub const NONE: Self = Self { values: &[], stride: 0, width: 0 };

    #[inline(always)]
    pub fn unpadded(values: &'a [f32], width: usize) -> Self {
        Self { values, stride: width, width }
    }

    #[inline(always)]
    pub fn output_of(stage: &Stage, values: &'a [f32]) -> Self {
        Self { values, stride: stage.stride(), width: stage.layer.units() }
    }

    #[inline(always)]
    pub fn row(self, index: usize) -> &'a [f32] {
        &self.values[index * self.stride..][..self.width]
    }

    #[cfg(feature = "train")]
    #[inline(always)]
    pub fn skip(self, rows: usize) -> Self {
        Self { values: &self.values[rows * self.stride..], ..self }
    }
}

/// `count` rows of `left[0]` and `left[1]`, side by side, times a matrix, plus its bias.
/// Rows of the matrix that the two do not reach are skipped, as if the inputs there were zero.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    weights: &'a [f32],
    matrix: Matrix,
    left: [Rows<'a>; 2],
    count: usize,
    onto_output: bool,
}

impl<'a> Product<'a> {
    #[inline(always)]
    pub fn new(weights: &'a [f32], matrix: Matrix, left: [Rows<'a>; 2], count: usize) -> Self {
        Self { weights, matrix, left, count, onto_output: false }
    }

    /// Adds to what the output holds, in place of the bias.
    #[cfg(feature = "train")]
    #[inline(always)]
    pub fn onto_output(self) -> Self {
        Self { onto_output: true, ..self }
    }

    /// Writes rows as wide as the matrix.
    #[inline(never)]
    pub fn write(self, output: &mut [f32]) {
        for index in 0..self.matrix.panel_count() {
            let panel = self.matrix.panel(index);
            let (weights, output) =
                (&self.weights[panel.values], &mut output[panel.first_column..]);
            match panel.columns / LANES {
                1 => self.write_panel::<1>(weights, output),
                2 => self.write_panel::<2>(weights, output),
                3 => self.write_panel::<3>(weights, output),
                _ => self.write_panel::<4>(weights, output),
            }
        }
    }

    /// As [`write`](Self::write), from inside a kernel. One row is done in line.
    #[cfg(feature = "train")]
    #[inline(always)]
    pub fn write_within<I: orni_math::Isa>(self, isa: I, output: &mut [f32]) {
        if self.count != 1 {
            return self.write(output);
        }
        let rows = [self.left[0].row(0), self.left[1].row(0)];
        for index in 0..self.matrix.panel_count() {
            let panel = self.matrix.panel(index);
            let (weights, columns) = (&self.weights[panel.values], panel.columns);
            let row_panel = super::RowPanel { weights, columns, onto_output: self.onto_output };
            row_panel.write(isa.f32s(), output, panel.first_column, &super::Left::Apart(rows));
        }
    }

    #[inline(always)]
    fn write_panel<const N: usize>(&self, weights: &[f32], output: &mut [f32]) {
        let lines = weights.as_chunks().0.as_chunks::<N>().0;
        dispatch(InTiles(PanelProduct { product: self, lines, output }));
    }
}

struct PanelProduct<'a, const N: usize> {
    product: &'a Product<'a>,
    lines: &'a [Line<N>],
    /// From the panel's first column on.
    output: &'a mut [f32],
}

impl<const N: usize> Tiled for PanelProduct<'_, N> {
    #[inline(always)]
    fn tiles<R: Single, const M: usize>(&mut self, zero: R, mut first: usize) -> usize {
        while first + M <= self.product.count {
            for lane in (0..LANES).step_by(R::WIDTH) {
                let mut sums = [[zero; N]; M];
                for (row, sums) in sums.iter_mut().enumerate() {
                    *sums = self.start(zero, first + row, lane);
                }
                let mut lines = self.lines;
                for left in &self.product.left {
                    let mut rows = [&[][..]; M];
                    for (row, values) in rows.iter_mut().enumerate() {
                        *values = left.row(first + row);
                    }
                    for (k, line) in (0..left.width).zip(&lines[..left.width]) {
                        let mut factors = [zero; M];
                        for (factor, row) in factors.iter_mut().zip(rows) {
                            *factor = zero.splat(row[k]);
                        }
                        add_outer_product(&mut sums, factors, line, lane);
                    }
                    lines = &lines[left.width..];
                }
                for (row, sums) in sums.into_iter().enumerate() {
                    store_line(sums, self.output_line(first + row), lane);
                }
            }
            first += M;
        }
        first
    }
}

impl<const N: usize> PanelProduct<'_, N> {
    #[inline(always)]
    fn start<R: Single>(&mut self, zero: R, row: usize, lane: usize) -> [R; N] {
        let bias = &self.lines[self.lines.len() - 1];
        load_line(zero, if self.product.onto_output { self.output_line(row) } else { bias }, lane)
    }

    #[inline(always)]
    fn output_line(&mut self, row: usize) -> &mut Line<N> {
        line_at(self.output, row * self.product.matrix.columns)
    }
}
