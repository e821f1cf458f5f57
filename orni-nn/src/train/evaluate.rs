//! Running a network on arrays and on examples.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::objective::{GROUP_POSITIONS, Objective};
use super::tape::Tape;
use crate::buffer::Buffer;
use crate::kernels::activate;
use crate::layout::{Stage, padded};
use crate::{Error, Examples, Loss, Network, Runner};

impl Network {
    /// The outputs for one sequence, as arrays of `[time][component]`. Without an LSTM the rows
    /// are independent, so this also predicts a batch.
    ///
    /// # Errors
    ///
    /// If the inputs have the wrong width.
    pub fn predict(&self, inputs: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        let (width, units) = (self.inputs(), self.outputs());
        Error::check_shape("the width of the inputs", width, inputs.ncols())?;
        let inputs = inputs.as_standard_layout();
        let values = inputs.as_slice().expect("the standard layout is contiguous");
        let mut outputs = Array2::zeros((inputs.nrows(), units));
        if self.stages.iter().any(Stage::is_recurrent) {
            let mut runner = Runner::new(self.clone());
            for (input, mut output) in values.chunks(width).zip(outputs.rows_mut()) {
                output.assign(&ArrayView1::from(runner.step(input)));
            }
            return Ok(outputs);
        }
        let (mut tape, mut output) = (Tape::new(self), Buffer::zeros(padded(units)));
        for first in (0..inputs.nrows()).step_by(GROUP_POSITIONS) {
            let rows = first..inputs.nrows().min(first + GROUP_POSITIONS);
            tape.load(&[rows], |row| &values[row * width..][..width]);
            tape.forward(&self.weights);
            for (row, sums, _) in tape.top_rows() {
                output[..units].copy_from_slice(sums);
                activate(self.output_activation(), &mut output, units);
                outputs.row_mut(row).assign(&ArrayView1::from(&output[..units]));
            }
        }
        Ok(outputs)
    }

    /// The mean of `loss` over every position of `examples`.
    ///
    /// # Errors
    ///
    /// If there are no examples, or they, the loss and the network do not suit each other.
    pub fn loss(&self, loss: &dyn Loss, examples: &Examples) -> Result<f64, Error> {
        Ok(Objective::new(self, loss, examples)?.evaluate(&self.weights, None))
    }

    /// The derivative of [`loss`](Self::loss) by each of the [`parameters`](Self::parameters).
    ///
    /// # Errors
    ///
    /// As for [`loss`](Self::loss).
    pub fn gradient(&self, loss: &dyn Loss, examples: &Examples) -> Result<Vec<f32>, Error> {
        let mut gradient = Buffer::zeros(self.weights.len());
        Objective::new(self, loss, examples)?.evaluate(&self.weights, Some(&mut gradient));
        Ok(self.in_keras_order(&gradient))
    }
}
