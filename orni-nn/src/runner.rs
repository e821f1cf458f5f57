//! Inference: step by step, or feeding a network its own outputs.

use alloc::vec::Vec;
use core::mem;
use core::ops::ControlFlow;

use crate::buffer::Buffer;
use crate::kernels::{Product, Rows, activate, lstm_forward};
use crate::{Error, Layer, Network};

/// The rollouts that advance together: few enough that their sums stay in the nearest cache.
const ROLLOUTS_AT_ONCE: usize = 24;

/// A network with the state of one sequence. Only [`new`](Self::new) allocates.
#[derive(Clone, Debug)]
pub struct Runner {
    network: Network,
    state: State,
}

impl Runner {
    /// A runner at the start of a sequence.
    pub fn new(network: Network) -> Self {
        Self { state: State::new(&network, 1), network }
    }

    /// The network that it runs.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Forgets the sequence so far.
    pub fn reset(&mut self) {
        self.state.started = false;
    }

    /// Takes the next input of the sequence and returns the network's output.
    ///
    /// # Panics
    ///
    /// If `input` is not [`Network::inputs`] long.
    pub fn step(&mut self, input: &[f32]) -> &[f32] {
        assert_eq!(input.len(), self.network.inputs(), "the input has the wrong width");
        self.state.advance(&self.network, Some(Rows::unpadded(input, input.len())), 1);
        self.output()
    }

    /// Starts a sequence at `first` and feeds each output back as the next input, for at most
    /// `steps` steps. `visit` sees every output, and can end the rollout. Returns the steps taken.
    ///
    /// # Errors
    ///
    /// Unless `first` and the network's output are both as wide as its input.
    ///
    /// ```
    /// use core::ops::ControlFlow;
    /// use orni_nn::{Activation, Layer, Network, Runner};
    ///
    /// let layers = [Layer::dense(1, Activation::Linear)];
    /// let mut halve = Runner::new(Network::from_parameters(1, &layers, vec![0.5, 0.0])?);
    /// let steps = halve.rollout(&[8.0], 100, |output| {
    ///     if output[0] > 1.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    /// })?;
    /// assert_eq!(steps, 3);
    /// # Ok::<(), orni_nn::Error>(())
    /// ```
    pub fn rollout(
        &mut self,
        first: &[f32],
        steps: usize,
        mut visit: impl FnMut(&[f32]) -> ControlFlow<()>,
    ) -> Result<usize, Error> {
        let width = self.network.feedback_width()?;
        Error::check_shape("the width of the input", width, first.len())?;
        self.reset();
        for step in 0..steps {
            self.state.advance(&self.network, (step == 0).then(|| Rows::unpadded(first, width)), 1);
            if visit(self.output()).is_break() {
                return Ok(step + 1);
            }
        }
        Ok(steps)
    }

    #[inline]
    fn output(&self) -> &[f32] {
        self.state.output(&self.network).row(0)
    }
}

impl Network {
    /// Many rollouts of `steps` steps, as by [`Runner::rollout`] but for rounding, and faster.
    ///
    /// `firsts` is `[rollouts][width]` and `outputs` is `[rollouts][steps][width]`, both row-major.
    /// It allocates scratch space once, of a size that depends only on the network.
    ///
    /// # Errors
    ///
    /// Unless the network's output is as wide as its input and the slices have those shapes.
    pub fn rollout_batch(
        &self,
        firsts: &[f32],
        steps: usize,
        outputs: &mut [f32],
    ) -> Result<(), Error> {
        let width = self.feedback_width()?;
        let whole_rows = firsts.len().next_multiple_of(width);
        Error::check_shape("the length of the first inputs", whole_rows, firsts.len())?;
        let expected = firsts.len().saturating_mul(steps);
        Error::check_shape("the length of the outputs", expected, outputs.len())?;
        let mut state = State::new(self, ROLLOUTS_AT_ONCE);
        for (group, firsts) in firsts.chunks(ROLLOUTS_AT_ONCE * width).enumerate() {
            let count = firsts.len() / width;
            state.started = false;
            for step in 0..steps {
                state.advance(self, (step == 0).then(|| Rows::unpadded(firsts, width)), count);
                let output = state.output(self);
                for row in 0..count {
                    let start = ((group * ROLLOUTS_AT_ONCE + row) * steps + step) * width;
                    outputs[start..start + width].copy_from_slice(output.row(row));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn feedback_width(&self) -> Result<usize, Error> {
        Error::check_shape(
            "the output width of a self-feeding network",
            self.inputs(),
            self.outputs(),
        )?;
        Ok(self.inputs())
    }
}

/// The latest step of some sequences: for each layer, a row for each sequence.
#[derive(Clone, Debug)]
struct State {
    sums: Vec<Buffer>,
    cells: Vec<Buffer>,
    outputs: Vec<Buffer>,
    /// Until a step is taken, the recurrent state counts as zero whatever the buffers hold.
    started: bool,
}

impl State {
    fn new(network: &Network, rows: usize) -> Self {
        let stages = || network.stages.iter();
        let outputs: Vec<_> = stages().map(|stage| Buffer::zeros(rows * stage.stride())).collect();
        let sums = stages().map(|stage| Buffer::zeros(rows * stage.matrix.columns)).collect();
        Self { sums, cells: outputs.clone(), outputs, started: false }
    }

    #[inline]
    fn output(&self, network: &Network) -> Rows<'_> {
        Rows::output_of(network.top(), &self.outputs[self.outputs.len() - 1])
    }

    /// One step of `count` sequences. With no `input`, the last output is the input.
    fn advance(&mut self, network: &Network, input: Option<Rows>, count: usize) {
        for (index, stage) in network.stages.iter().enumerate() {
            let below = index.checked_sub(1).unwrap_or(network.stages.len() - 1);
            let input = input
                .filter(|_| index == 0)
                .unwrap_or_else(|| Rows::output_of(&network.stages[below], &self.outputs[below]));
            let recurrent = if self.started && stage.is_recurrent() {
                Rows::output_of(stage, &self.outputs[index])
            } else {
                Rows::NONE
            };
            let sums = &mut self.sums[index][..count * stage.matrix.columns];
            Product::new(&network.weights, stage.matrix, [input, recurrent], count).write(sums);
            match stage.layer {
                Layer::Dense { units, activation } => {
                    activate(activation, sums, units);
                    mem::swap(&mut self.sums[index], &mut self.outputs[index]);
                }
                Layer::Lstm { .. } => {
                    let (cells, outputs) = (&mut self.cells[index], &mut self.outputs[index]);
                    lstm_forward(sums, cells, outputs, stage.stride(), self.started);
                }
            }
        }
        self.started = true;
    }
}
