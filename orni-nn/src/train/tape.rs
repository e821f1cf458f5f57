//! The forward pass over whole sequences, and backpropagation through time.
//!
//! Sequences come longest first and are packed step by step: a row for each one's first position,
//! then for each second position, and so on. The sequences still running at a step are thus a
//! prefix of those at the step before, and masking needs no mask.

use core::ops::Range;

use super::record::Record;
use crate::kernels::{Product, Rows, activate, activation_backward, add_weight_gradient};
use crate::layout::{Matrix, Stage};
use crate::{Layer, Network};

/// Records a pass of a network, to take its gradient from.
pub(super) struct Tape {
    records: Vec<Record>,
    inputs: Vec<f32>,
    /// The rows of each step.
    steps: Vec<Range<usize>>,
    /// The position in the data of each row.
    positions: Vec<usize>,
}

impl Tape {
    pub fn new(network: &Network) -> Self {
        let records =
            network.stages.iter().enumerate().map(|(index, &stage)| Record::new(stage, index == 0));
        Self { records: records.collect(), inputs: vec![], steps: vec![], positions: vec![] }
    }

    /// Packs `sequences` of positions, which must come longest first.
    pub fn load<'a>(&mut self, sequences: &[Range<usize>], input: impl Fn(usize) -> &'a [f32]) {
        self.steps.clear();
        self.positions.clear();
        self.inputs.clear();
        for step in 0..sequences.first().map_or(0, Range::len) {
            let first = self.positions.len();
            let running = sequences.iter().take_while(|sequence| step < sequence.len());
            self.positions.extend(running.map(|sequence| sequence.start + step));
            self.steps.push(first..self.positions.len());
        }
        for &position in &self.positions {
            self.inputs.extend_from_slice(input(position));
        }
        for record in &mut self.records {
            record.reserve(self.positions.len());
        }
    }

    /// Runs the loaded sequences, leaving out the activation of the last layer.
    pub fn forward(&mut self, weights: &[f32]) {
        let (count, last) = (self.positions.len(), self.records.len() - 1);
        let mut input = Rows::unpadded(&self.inputs, self.records[0].stage.inputs);
        for (index, record) in self.records.iter_mut().enumerate() {
            let stage = record.stage;
            if let Layer::Dense { units, activation } = stage.layer {
                let sums = &mut record.outputs[..count * stage.stride()];
                Product::new(weights, stage.matrix, [input, Rows::NONE], count).write(sums);
                if index != last {
                    activate(activation, sums, units);
                }
            } else {
                record.forward_in_time(weights, input, &self.steps);
            }
            input = Rows::output_of(&stage, &record.outputs);
        }
    }

    /// Each row's position, its last layer's sums, and zeros to write the gradient at them over.
    pub fn top_rows(&mut self) -> impl Iterator<Item = (usize, &[f32], &mut [f32])> {
        let last = self.records.len() - 1;
        let Record { stage, outputs, deltas, .. } = &mut self.records[last];
        let (units, stride) = (stage.layer.units(), stage.stride());
        deltas[..self.positions.len() * stride].fill(0.0);
        let rows = outputs.chunks_exact(stride).zip(deltas.chunks_exact_mut(stride));
        rows.zip(&self.positions).map(move |((sums, deltas), &position)| {
            (position, &sums[..units], &mut deltas[..units])
        })
    }

    /// Each layer's matrix, with its inputs in the last pass and their number.
    pub fn layer_inputs(&self) -> impl Iterator<Item = (Matrix, Rows<'_>, usize)> {
        let first = Rows::unpadded(&self.inputs, self.records[0].stage.inputs);
        let later =
            self.records.iter().map(|record| Rows::output_of(&record.stage, &record.outputs));
        let layers = self.records.iter().zip(core::iter::once(first).chain(later));
        layers.map(|(record, inputs)| (record.stage.matrix, inputs, self.positions.len()))
    }

    /// Must be called between a change of the weights and the next [`backward`](Self::backward).
    pub fn transpose(&mut self, weights: &[f32]) {
        for record in &mut self.records {
            record.down.update(weights);
            record.back.update(weights);
        }
    }

    /// Adds the gradient of the pass to `gradient`, starting from the one in the top rows.
    pub fn backward(&mut self, gradient: &mut [f32]) {
        let (count, last) = (self.positions.len(), self.records.len() - 1);
        for index in (0..=last).rev() {
            let (lower, upper) = self.records.split_at_mut(index);
            let record = &mut upper[0];
            let Stage { layer, matrix, inputs, .. } = record.stage;
            let len = count * matrix.columns;
            let deltas = if let Layer::Dense { units, activation } = layer {
                if index != last {
                    activation_backward(
                        activation,
                        &record.outputs[..len],
                        &mut record.deltas[..len],
                        units,
                    );
                }
                &record.deltas[..len]
            } else {
                record.backward_in_time(&self.steps, gradient);
                &record.gates[..len]
            };
            let input = match lower.last() {
                Some(below) => Rows::output_of(&below.stage, &below.outputs),
                None => Rows::unpadded(&self.inputs, inputs),
            };
            add_weight_gradient(gradient, matrix, 0, Some(input), deltas);
            add_weight_gradient(gradient, matrix, matrix.rows - 1, None, deltas);
            if let Some(below) = lower.last_mut() {
                record.down.times(deltas, count).write(&mut below.deltas);
            }
        }
    }
}
