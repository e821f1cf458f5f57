//! The LSTM cell and its derivative.
//!
//! A row of gates is four blocks of `stride` values: input, forget, candidate and output. They
//! arrive as sums and are left as activations, which training keeps as its tape.

use orni_math::{Isa, Kernel, LANES, Single, quick_sigmoid, tanh};

/// The cell: activates `gates`, updates `state` and returns the output.
#[inline(always)]
fn cell<R: Single>(gates: &mut [R; 4], state: &mut R) -> R {
    let [input, forget, candidate, output] = *gates;
    *gates = [quick_sigmoid(input), quick_sigmoid(forget), tanh(candidate), quick_sigmoid(output)];
    let [input, forget, candidate, output] = *gates;
    *state = input.mul_add(candidate, forget * *state);
    output * tanh(*state)
}

/// Turns `gates` into the gradient at their sums, and `state_delta` from the gradient at this
/// step's state, by way of later steps, into that at the previous step's.
#[cfg(feature = "train")]
#[inline(always)]
fn cell_backward<R: Single>(
    gates: &mut [R; 4],
    [previous, state]: [R; 2],
    output_delta: R,
    state_delta: &mut R,
) {
    use super::slope;
    use crate::Activation::{Sigmoid, Tanh};

    let [input, forget, candidate, output] = *gates;
    let squashed = tanh(state);
    let delta = output_delta.mul_add(output * slope(Tanh, squashed), *state_delta);
    *state_delta = delta * forget;
    *gates = [
        delta * (candidate * slope(Sigmoid, input)),
        delta * (previous * slope(Sigmoid, forget)),
        delta * (input * slope(Tanh, candidate)),
        output_delta * (squashed * slope(Sigmoid, output)),
    ];
}

/// One step of some sequences, in buffers with a row of `stride` values for each position.
pub(crate) struct LstmStep<'a> {
    /// This step's rows alone.
    pub gates: &'a mut [f32],
    pub cells: &'a mut [f32],
    pub outputs: &'a mut [f32],
    pub stride: usize,
    /// Where this step's rows start.
    pub start: usize,
    /// Where the previous step's start, which may be the same place. `None` at the first step.
    pub previous: Option<usize>,
}

impl Kernel for LstmStep<'_> {
    type Output = ();

    /// The step forward.
    #[inline(always)]
    fn run<I: Isa>(mut self, isa: I) {
        let mut row = 0;
        while 4 * row < self.gates.len() {
            self.forward_row(isa.f32s(), row);
            row += self.stride;
        }
    }
}

impl LstmStep<'_> {
    /// The step forward of the sequence whose values start `row` after the step's.
    #[inline(always)]
    pub fn forward_row<R: Single>(&mut self, zero: R, row: usize) {
        let (at, blocks) = (self.start + row, self.stride / LANES);
        let mut gates = Gates::new(&mut self.gates[4 * row..], blocks);
        let outputs = blocks_at(self.outputs, at, blocks);
        let cells = self.cells.as_chunks_mut::<LANES>().0;
        for block in 0..blocks {
            for lane in (0..LANES).step_by(R::WIDTH) {
                let mut values = gates.load(zero, block, lane);
                let mut state = match self.previous {
                    Some(previous) => zero.load(&cells[(previous + row) / LANES + block][lane..]),
                    None => zero,
                };
                cell(&mut values, &mut state).store(&mut outputs[block][lane..]);
                state.store(&mut cells[at / LANES + block][lane..]);
                gates.store(values, block, lane);
            }
        }
    }

    /// `deltas` is the gradient at the outputs. `scratch` carries the gradient at the cells in the
    /// first step's rows, and each later row receives the output that came before it.
    #[cfg(feature = "train")]
    #[inline(always)]
    pub fn backward<R: Single>(self, zero: R, deltas: &[f32], scratch: &mut [f32]) {
        let [cells, outputs, deltas] =
            [&*self.cells, &*self.outputs, deltas].map(|values| values.as_chunks::<LANES>().0);
        let (scratch, blocks) = (scratch.as_chunks_mut::<LANES>().0, self.stride / LANES);
        let mut row = 0;
        while 4 * row < self.gates.len() {
            let mut gates = Gates::new(&mut self.gates[4 * row..], blocks);
            for block in 0..blocks {
                let offset = row / LANES + block;
                let at = self.start / LANES + offset;
                for lane in (0..LANES).step_by(R::WIDTH) {
                    let mut states = [zero, zero.load(&cells[at][lane..])];
                    if let Some(previous) = self.previous {
                        let before = previous / LANES + offset;
                        states[0] = zero.load(&cells[before][lane..]);
                        zero.load(&outputs[before][lane..]).store(&mut scratch[at][lane..]);
                    }
                    let mut values = gates.load(zero, block, lane);
                    let mut state_delta = zero.load(&scratch[offset][lane..]);
                    cell_backward(
                        &mut values,
                        states,
                        zero.load(&deltas[at][lane..]),
                        &mut state_delta,
                    );
                    state_delta.store(&mut scratch[offset][lane..]);
                    gates.store(values, block, lane);
                }
            }
            row += self.stride;
        }
    }
}

#[inline(always)]
fn blocks_at(values: &mut [f32], start: usize, count: usize) -> &mut [[f32; LANES]] {
    &mut values[start..].as_chunks_mut().0[..count]
}

/// One row of gates.
struct Gates<'a>([&'a mut [[f32; LANES]]; 4]);

impl<'a> Gates<'a> {
    #[inline(always)]
    fn new(row: &'a mut [f32], blocks: usize) -> Self {
        let (input, rest) = blocks_at(row, 0, 4 * blocks).split_at_mut(blocks);
        let (forget, rest) = rest.split_at_mut(blocks);
        let (candidate, output) = rest.split_at_mut(blocks);
        Self([input, forget, candidate, output])
    }

    #[inline(always)]
    fn load<R: Single>(&self, zero: R, block: usize, lane: usize) -> [R; 4] {
        let mut values = [zero; 4];
        for (value, gate) in values.iter_mut().zip(&self.0) {
            *value = zero.load(&gate[block][lane..]);
        }
        values
    }

    #[inline(always)]
    fn store<R: Single>(&mut self, values: [R; 4], block: usize, lane: usize) {
        for (value, gate) in values.iter().zip(&mut self.0) {
            value.store(&mut gate[block][lane..]);
        }
    }
}
