//! Where each parameter lives in a network's one flat buffer.
//!
//! A layer is one matrix: the kernel's rows, then the recurrent kernel's, then the bias. Its columns
//! are padded with zeros to whole blocks of [`LANES`], gate by gate, and cut into panels of up to
//! [`PANEL`] columns. Each panel is stored row by row, so a product reads memory in order.
//!
//! Activations are rows too, one for each position, padded in the same way. Products never read
//! the padding as an input, and its gradient is zero, so padded weights stay zero in training.

use core::ops::Range;

use orni_math::LANES;

use crate::Layer;

/// The columns whose sums a product holds in registers at once.
pub(crate) const PANEL: usize = 4 * LANES;

pub(crate) const fn padded(width: usize) -> usize {
    width.next_multiple_of(LANES)
}

/// The place of a matrix in a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Matrix {
    pub start: usize,
    /// With the bias, which is the last.
    pub rows: usize,
    /// A multiple of [`LANES`].
    pub columns: usize,
}

/// Up to [`PANEL`] adjacent columns of a matrix.
pub(crate) struct Panel {
    pub first_column: usize,
    pub columns: usize,
    pub values: Range<usize>,
}

impl Matrix {
    pub fn end(self) -> usize {
        self.start + self.rows * self.columns
    }

    #[inline(always)]
    pub fn panel_count(self) -> usize {
        self.columns.div_ceil(PANEL)
    }

    #[inline(always)]
    pub fn panel(self, index: usize) -> Panel {
        let first_column = index * PANEL;
        let columns = PANEL.min(self.columns - first_column);
        let start = self.start + first_column * self.rows;
        Panel { first_column, columns, values: start..start + columns * self.rows }
    }

    #[inline(always)]
    pub fn position(self, row: usize, column: usize) -> usize {
        let panel = self.panel(column / PANEL);
        panel.values.start + row * panel.columns + column % PANEL
    }
}

/// A layer in its place in a network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stage {
    pub layer: Layer,
    pub inputs: usize,
    pub matrix: Matrix,
    /// The index of the layer's first parameter in Keras's order.
    first_parameter: usize,
}

impl Stage {
    pub fn new(layer: Layer, inputs: usize, below: Option<&Self>) -> Self {
        let (gates, recurrent_rows) = match layer {
            Layer::Dense { .. } => (1, 0),
            Layer::Lstm { units } => (4, units),
        };
        let matrix = Matrix {
            start: below.map_or(0, |below| below.matrix.end()),
            rows: inputs + recurrent_rows + 1,
            columns: gates * padded(layer.units()),
        };
        let first_parameter = below.map_or(0, |below| below.parameters().end);
        Self { layer, inputs, matrix, first_parameter }
    }

    /// The distance between rows of the layer's output.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        padded(self.layer.units())
    }

    pub fn is_recurrent(&self) -> bool {
        matches!(self.layer, Layer::Lstm { .. })
    }

    fn unpadded_columns(&self) -> usize {
        self.layer.units() * if self.is_recurrent() { 4 } else { 1 }
    }

    /// The indices of the layer's parameters in Keras's order.
    pub fn parameters(&self) -> Range<usize> {
        self.first_parameter..self.first_parameter + self.matrix.rows * self.unpadded_columns()
    }

    /// Where one of [`parameters`](Self::parameters) is stored.
    pub fn position(&self, parameter: usize) -> usize {
        let (index, columns) = (parameter - self.first_parameter, self.unpadded_columns());
        let (column, units) = (index % columns, self.layer.units());
        self.matrix.position(index / columns, column / units * self.stride() + column % units)
    }
}
