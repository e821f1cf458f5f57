//! One step of one sequence, as a list of operations whose addresses are worked out beforehand.
//!
//! A small network's step is a few hundred vector instructions, and finding each layer's place
//! anew would take as many again.

use alloc::vec::Vec;
use core::ops::Range;

use orni_math::{Isa, Kernel, dispatch};

use crate::buffer::Buffer;
use crate::kernels::{Left, LstmStep, RowPanel, activate};
use crate::layout::padded;
use crate::{Activation, Layer, Network};

/// Offsets are into the program's memory.
#[derive(Clone, Debug)]
enum Operation {
    /// The first layer's `input` is `None`, since it depends on the step.
    Panel {
        weights: Range<usize>,
        columns: usize,
        input: Option<usize>,
        inputs: usize,
        state: usize,
        states: usize,
        sums: usize,
    },
    /// The gates, cells and outputs lie in that order.
    Cell {
        sums: usize,
        stride: usize,
    },
    Activate {
        activation: Activation,
        sums: Range<usize>,
        units: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// The two differ in the order of each layer's panels, and are run in turn. Weights that are
    /// too many for the cache are thus read starting with the part that is still there.
    orders: [Vec<Operation>; 2],
    turned: bool,
    /// The input, and then each layer's values.
    memory: Buffer,
    output: Range<usize>,
    /// Until a step is taken, the recurrent state counts as zero whatever the memory holds.
    pub started: bool,
}

impl Program {
    pub fn new(network: &Network) -> Self {
        let mut orders = [Vec::new(), Vec::new()];
        let (mut input, mut end) = (None, padded(network.inputs()));
        for stage in &network.stages {
            let (sums, stride, units) = (end, stage.stride(), stage.layer.units());
            let (output, last) = match stage.layer {
                Layer::Lstm { .. } => (sums + 5 * stride, Some(Operation::Cell { sums, stride })),
                Layer::Dense { activation: Activation::Linear, .. } => (sums, None),
                Layer::Dense { activation, .. } => (
                    sums,
                    Some(Operation::Activate { activation, sums: sums..sums + stride, units }),
                ),
            };
            let panels = (0..stage.matrix.panel_count()).map(|index| {
                let panel = stage.matrix.panel(index);
                Operation::Panel {
                    weights: panel.values,
                    columns: panel.columns,
                    input,
                    inputs: stage.inputs,
                    state: output,
                    states: if stage.is_recurrent() { units } else { 0 },
                    sums: sums + panel.first_column,
                }
            });
            orders[0].extend(panels.clone().chain(last.clone()));
            orders[1].extend(panels.rev().chain(last));
            (input, end) = (Some(output), output + stride);
        }
        let output = end - network.top().stride();
        let output = output..output + network.outputs();
        Self { orders, turned: false, memory: Buffer::zeros(end), output, started: false }
    }

    /// Takes a step and returns its output. With no `input`, the last output is the input.
    #[inline]
    pub fn step(&mut self, network: &Network, input: Option<&[f32]>) -> &[f32] {
        let memory = &mut *self.memory;
        let mut feed = 0;
        match input {
            Some(input) => memory[..input.len()].copy_from_slice(input),
            // A lone layer would write over its input while reading it.
            None if network.stages.len() == 1 => memory.copy_within(self.output.clone(), 0),
            None => feed = self.output.start,
        }
        let operations = &self.orders[usize::from(self.turned)];
        Step { operations, weights: &network.weights, memory, feed, started: self.started }.take();
        (self.started, self.turned) = (true, !self.turned);
        &memory[self.output.clone()]
    }
}

struct Step<'a> {
    operations: &'a [Operation],
    weights: &'a [f32],
    memory: &'a mut [f32],
    /// Where the first layer's input is.
    feed: usize,
    started: bool,
}

impl Step<'_> {
    /// Keeps the kernel out of callers' crates, which would each compile it again.
    #[inline(never)]
    fn take(&mut self) {
        dispatch(self);
    }
}

impl Kernel for &mut Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        for operation in self.operations {
            match *operation {
                Operation::Panel { ref weights, columns, input, inputs, state, states, sums } => {
                    let input = input.unwrap_or(self.feed);
                    let states = if self.started { states } else { 0 };
                    let panel = RowPanel {
                        weights: &self.weights[weights.clone()],
                        columns,
                        onto_output: false,
                    };
                    let left = Left::InMemory([input..input + inputs, state..state + states]);
                    panel.write(isa.f32s(), self.memory, sums, &left);
                }
                Operation::Cell { sums, stride } => {
                    let (gates, rest) = self.memory[sums..].split_at_mut(4 * stride);
                    let (cells, outputs) = rest.split_at_mut(stride);
                    let previous = self.started.then_some(0);
                    LstmStep { gates, cells, outputs, stride, start: 0, previous }
                        .forward_row(isa.f32s(), 0);
                }
                Operation::Activate { activation, ref sums, units } => {
                    activate(activation, &mut self.memory[sums.clone()], units);
                }
            }
        }
    }
}
