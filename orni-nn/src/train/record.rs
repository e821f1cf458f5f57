//! One layer's part of the tape, and an LSTM's passes through time.

use core::ops::Range;

use orni_math::{Isa, Kernel, dispatch};

use crate::buffer::Buffer;
use crate::kernels::{LstmStep, Product, Rows, Transpose, add_weight_gradient};
use crate::layout::Stage;

/// One layer's record of a pass, with a row for each position.
pub(super) struct Record {
    pub stage: Stage,
    pub outputs: Buffer,
    /// The gradient at the outputs. A dense layer turns it into the gradient at its sums.
    pub deltas: Buffer,
    /// The transposed kernel, which carries the gradient down. The first layer needs none.
    pub down: Transpose,
    /// The transposed recurrent kernel, which carries it back in time.
    pub back: Transpose,
    // Only an LSTM uses the rest.
    pub gates: Buffer,
    cells: Buffer,
    scratch: Buffer,
}

impl Record {
    pub fn new(stage: Stage, is_first: bool) -> Self {
        let [outputs, deltas, gates, cells, scratch] = Default::default();
        let down = Transpose::of(stage, 0..if is_first { 0 } else { stage.inputs });
        let back = Transpose::of(stage, stage.inputs..stage.matrix.rows - 1);
        Self { stage, outputs, deltas, down, back, gates, cells, scratch }
    }

    pub fn reserve(&mut self, rows: usize) {
        let len = rows * self.stage.stride();
        if len > self.outputs.len() {
            let len = len.max(self.outputs.len() * 3 / 2);
            (self.outputs, self.deltas) = (Buffer::zeros(len), Buffer::zeros(len));
            if self.stage.is_recurrent() {
                self.gates = Buffer::zeros(4 * len);
                (self.cells, self.scratch) = (Buffer::zeros(len), Buffer::zeros(len));
            }
        }
    }

    /// `steps` holds the rows of each step.
    pub fn forward_in_time(&mut self, weights: &[f32], input: Rows, steps: &[Range<usize>]) {
        dispatch(Forward { record: self, weights, input, steps });
    }

    /// Turns the gates into the gradient at their sums, and adds the recurrent kernel's gradient.
    pub fn backward_in_time(&mut self, steps: &[Range<usize>], gradient: &mut [f32]) {
        let (stage, stride) = (self.stage, self.stage.stride());
        let (first_len, len) = (steps[0].end * stride, steps[steps.len() - 1].end * stride);
        self.scratch[..first_len].fill(0.0);
        dispatch(Backward { record: self, steps });
        let earlier_outputs = Rows::output_of(&stage, &self.scratch[first_len..]);
        let deltas = &self.gates[4 * first_len..4 * len];
        add_weight_gradient(gradient, stage.matrix, stage.inputs, Some(earlier_outputs), deltas);
    }
}

struct Forward<'a> {
    record: &'a mut Record,
    weights: &'a [f32],
    input: Rows<'a>,
    steps: &'a [Range<usize>],
}

impl Kernel for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (stage, stride) = (self.record.stage, self.record.stage.stride());
        let Record { gates, cells, outputs, .. } = self.record;
        let (gates, cells, outputs) = (&mut **gates, &mut **cells, &mut **outputs);
        let mut previous = None;
        for rows in self.steps {
            let start = rows.start * stride;
            let recurrent =
                previous.map_or(Rows::NONE, |at| Rows::output_of(&stage, &outputs[at..]));
            let gates = &mut gates[4 * start..4 * rows.end * stride];
            let left = [self.input.skip(rows.start), recurrent];
            Product::new(self.weights, stage.matrix, left, rows.len()).write_within(isa, gates);
            LstmStep { gates, cells, outputs, stride, start, previous }.run(isa);
            previous = Some(start);
        }
    }
}

struct Backward<'a> {
    record: &'a mut Record,
    steps: &'a [Range<usize>],
}

impl Kernel for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let stride = self.record.stage.stride();
        let Record { gates, cells, outputs, deltas, scratch, back, .. } = self.record;
        let (gates, cells, outputs) = (&mut **gates, &mut **cells, &mut **outputs);
        let (deltas, scratch) = (&mut **deltas, &mut **scratch);
        for (step, rows) in self.steps.iter().enumerate().rev() {
            let start = rows.start * stride;
            let previous = step.checked_sub(1).map(|step| self.steps[step].start * stride);
            let gates = &mut gates[4 * start..4 * rows.end * stride];
            LstmStep { gates, cells, outputs, stride, start, previous }.backward(
                isa.f32s(),
                deltas,
                scratch,
            );
            if let Some(previous) = previous {
                back.times(gates, rows.len())
                    .onto_output()
                    .write_within(isa, &mut deltas[previous..]);
            }
        }
    }
}
