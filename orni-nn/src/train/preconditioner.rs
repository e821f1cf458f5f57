//! Makes conjugate gradient act as if each layer's inputs were centred.
//!
//! Inputs that share a large mean, as sigmoid units do, all pull along one direction. The loss is
//! then a narrow valley, down which a few line searches barely advance. Writing a layer's sums as
//! `(x − mean)·W + b` removes the valley; this maps the gradient to those coordinates,
//! and the step back from them.

use crate::kernels::Rows;
use crate::layout::{Matrix, PANEL};

/// The centring of one layer's inputs.
pub(super) struct Preconditioner {
    matrix: Matrix,
    /// For each row of the matrix but the bias. A recurrent state counts as centred.
    means: Vec<f32>,
}

impl Preconditioner {
    pub fn measure(matrix: Matrix, inputs: Rows, count: usize) -> Self {
        let (mut means, share) = (vec![0.0; matrix.rows - 1], 1.0 / count as f32);
        for row in 0..count {
            means.iter_mut().zip(inputs.row(row)).for_each(|(mean, value)| *mean += share * value);
        }
        Self { matrix, means }
    }

    /// Writes the layer's part of `scaled`.
    pub fn apply(&self, gradient: &[f32], scaled: &mut [f32]) {
        for panel in (0..self.matrix.panel_count()).map(|index| self.matrix.panel(index)) {
            let cut = self.means.len() * panel.columns;
            let (kernel, bias) = gradient[panel.values.clone()].split_at(cut);
            let (scaled_kernel, scaled_bias) = scaled[panel.values].split_at_mut(cut);
            let mut shift = [0.0; PANEL];
            let rows = kernel
                .chunks_exact(panel.columns)
                .zip(scaled_kernel.chunks_exact_mut(panel.columns));
            for ((row, scaled_row), mean) in rows.zip(&self.means) {
                for (((scaled, weight), bias), shift) in
                    scaled_row.iter_mut().zip(row).zip(bias).zip(&mut shift)
                {
                    *scaled = weight - mean * bias;
                    *shift += mean * *scaled;
                }
            }
            for ((scaled, bias), shift) in scaled_bias.iter_mut().zip(bias).zip(shift) {
                *scaled = bias - shift;
            }
        }
    }
}
