//! The mean loss over a batch, as a function of the weights.

use core::cmp::Reverse;
use core::ops::Range;

use super::preconditioner::Preconditioner;
use super::tape::Tape;
use crate::kernels::add_scaled;
use crate::{Activation, Error, Examples, Layer, Loss, Network};

/// A batch goes through the tape in groups of about this many positions, so that the tape stays in
/// the cache and its memory does not grow with the batch.
pub(super) const GROUP_POSITIONS: usize = 288;
/// A group is a multiple of this many sequences, which fills the tiles of a product.
const GROUP_MULTIPLE: usize = 6;

pub(super) struct Objective<'a> {
    tape: Tape,
    loss: &'a dyn Loss,
    activation: Activation,
    examples: &'a Examples,
    /// Longest first.
    batch: Vec<Range<usize>>,
}

impl Network {
    /// The activation that the tape leaves out.
    pub(super) fn output_activation(&self) -> Activation {
        match self.top().layer {
            Layer::Dense { activation, .. } => activation,
            Layer::Lstm { .. } => Activation::Linear,
        }
    }
}

impl<'a> Objective<'a> {
    /// The batch starts as all of `examples`.
    pub fn new(
        network: &Network,
        loss: &'a dyn Loss,
        examples: &'a Examples,
    ) -> Result<Self, Error> {
        Error::require(!examples.is_empty(), "there are no examples")?;
        let ((inputs, targets), activation) = (examples.widths(), network.output_activation());
        Error::check_shape("the width of the inputs", network.inputs(), inputs)?;
        loss.check(activation, network.outputs(), targets)?;
        (0..examples.positions())
            .try_for_each(|position| loss.check_target(examples.target(position)))?;
        let mut objective =
            Self { tape: Tape::new(network), loss, activation, examples, batch: vec![] };
        objective.select(examples.sequences());
        Ok(objective)
    }

    pub fn select(&mut self, sequences: &[Range<usize>]) {
        self.batch.clear();
        self.batch.extend_from_slice(sequences);
        self.batch.sort_by_key(|sequence| Reverse(sequence.len()));
    }

    /// The number of positions in the batch.
    pub fn positions(&self) -> usize {
        self.batch.iter().map(Range::len).sum()
    }

    /// One for each layer, from the last group of positions that was evaluated.
    pub fn preconditioners(&self) -> Vec<Preconditioner> {
        let layers = self.tape.layer_inputs();
        layers
            .map(|(matrix, inputs, count)| Preconditioner::measure(matrix, inputs, count))
            .collect()
    }

    /// Returns the mean loss, and writes its gradient if asked to.
    pub fn evaluate(&mut self, weights: &[f32], mut gradient: Option<&mut [f32]>) -> f64 {
        if let Some(gradient) = &mut gradient {
            gradient.fill(0.0);
            self.tape.transpose(weights);
        }
        let mut total = 0.0;
        let mut rest = &self.batch[..];
        while let Some(longest) = rest.first() {
            let size = GROUP_POSITIONS.div_ceil(longest.len()).next_multiple_of(GROUP_MULTIPLE);
            // Groups of like size, so that the last is a fair sample too.
            let size =
                rest.len().div_ceil(rest.len().div_ceil(size)).next_multiple_of(GROUP_MULTIPLE);
            let group;
            (group, rest) = rest.split_at(size.min(rest.len()));
            self.tape.load(group, |position| self.examples.input(position));
            self.tape.forward(weights);
            for (position, sums, deltas) in self.tape.top_rows() {
                let target = self.examples.target(position);
                total += f64::from(self.loss.evaluate(self.activation, sums, target, deltas));
            }
            if let Some(gradient) = &mut gradient {
                self.tape.backward(gradient);
            }
        }
        let share = 1.0 / self.positions() as f64;
        if let Some(gradient) = gradient {
            add_scaled(share as f32, gradient, 0.0, weights);
        }
        total * share
    }
}
