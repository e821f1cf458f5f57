//! The LSTM cell and its derivative.
//!
//! A row of `gates` is four blocks of `stride` values: input, forget, candidate and output. They
//! arrive as sums and are left as activations, which training keeps as its tape.

use orni_math::{Isa, Kernel, Real, Single, dispatch, tanh};

/// The cell: activates `gates`, updates `cell` and returns the output.
#[inline(always)]
fn cell<R: Single>(gates: &mut [R; 4], cell: &mut R) -> R {
    let [input, forget, candidate, output] = *gates;
    *gates = [gate(input), gate(forget), tanh(candidate), gate(output)];
    let [input, forget, candidate, output] = *gates;
    *cell = input.mul_add(candidate, forget * *cell);
    output * tanh(*cell)
}

/// The sigmoid by way of tanh, which is quicker. A gate needs only absolute accuracy.
#[inline(always)]
fn gate<R: Single>(sum: R) -> R {
    let half = sum.splat(0.5);
    tanh(sum * half).mul_add(half, half)
}

#[inline(always)]
fn load_gates<R: Single>(zero: R, row: &[f32], stride: usize, unit: usize) -> [R; 4] {
    let mut gates = [zero; 4];
    for (index, gate) in gates.iter_mut().enumerate() {
        *gate = zero.load(&row[index * stride + unit..]);
    }
    gates
}

#[inline(always)]
fn store_gates<R: Single>(gates: [R; 4], row: &mut [f32], stride: usize, unit: usize) {
    for (index, gate) in gates.iter().enumerate() {
        gate.store(&mut row[index * stride + unit..]);
    }
}

/// One step for each row of `gates`. Unless `started`, the cells count as zero.
#[inline]
pub(crate) fn lstm_forward(
    gates: &mut [f32],
    cells: &mut [f32],
    outputs: &mut [f32],
    stride: usize,
    started: bool,
) {
    dispatch(Forward { gates, cells, outputs, stride, started });
}

struct Forward<'a> {
    gates: &'a mut [f32],
    cells: &'a mut [f32],
    outputs: &'a mut [f32],
    stride: usize,
    started: bool,
}

impl Kernel for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (zero, stride) = (isa.f32s(), self.stride);
        for (index, row) in self.gates.chunks_mut(4 * stride).enumerate() {
            for unit in (0..stride).step_by(I::F32s::WIDTH) {
                let at = index * stride + unit;
                let mut gates = load_gates(zero, row, stride, unit);
                let mut state = if self.started { zero.load(&self.cells[at..]) } else { zero };
                cell(&mut gates, &mut state).store(&mut self.outputs[at..]);
                state.store(&mut self.cells[at..]);
                store_gates(gates, row, stride, unit);
            }
        }
    }
}

/// One step back in time for each row of `gates`, which it leaves as the gradient at their sums.
#[cfg(feature = "train")]
pub(crate) struct LstmBackward<'a> {
    pub gates: &'a mut [f32],
    pub cells: &'a [f32],
    /// `None` at the first step.
    pub previous_cells: Option<&'a [f32]>,
    pub output_deltas: &'a [f32],
    /// The gradient at this step's cells from later steps, replaced by that at the previous step's.
    pub cell_deltas: &'a mut [f32],
    pub stride: usize,
}

#[cfg(feature = "train")]
impl Kernel for LstmBackward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        use super::slope;
        use crate::Activation::{Sigmoid, Tanh};

        let (zero, stride) = (isa.f32s(), self.stride);
        for (index, row) in self.gates.chunks_mut(4 * stride).enumerate() {
            for unit in (0..stride).step_by(I::F32s::WIDTH) {
                let at = index * stride + unit;
                let [input, forget, candidate, output] = load_gates(zero, row, stride, unit);
                let previous = match self.previous_cells {
                    Some(cells) => zero.load(&cells[at..]),
                    None => zero,
                };
                let squashed = tanh(zero.load(&self.cells[at..]));
                let output_delta = zero.load(&self.output_deltas[at..]);
                let cell_delta = (output_delta * output)
                    .mul_add(slope(Tanh, squashed), zero.load(&self.cell_deltas[at..]));
                (cell_delta * forget).store(&mut self.cell_deltas[at..]);
                let deltas = [
                    cell_delta * (candidate * slope(Sigmoid, input)),
                    cell_delta * (previous * slope(Sigmoid, forget)),
                    cell_delta * (input * slope(Tanh, candidate)),
                    output_delta * (squashed * slope(Sigmoid, output)),
                ];
                store_gates(deltas, row, stride, unit);
            }
        }
    }
}
