//! Inference: step by step, or feeding a network its own outputs.

use core::ops::ControlFlow;

use crate::program::Program;
use crate::{Error, Network};

/// A network with the state of one sequence. Only [`new`](Self::new) allocates.
#[derive(Clone, Debug)]
pub struct Runner {
    network: Network,
    program: Program,
}

impl Runner {
    /// A runner at the start of a sequence.
    pub fn new(network: Network) -> Self {
        // Choosing the instruction set reads the environment once, which can allocate.
        orni_math::instruction_set();
        Self { program: Program::new(&network), network }
    }

    /// The network that it runs.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Forgets the sequence so far.
    pub fn reset(&mut self) {
        self.program.started = false;
    }

    /// Takes the next input of the sequence and returns the network's output.
    ///
    /// # Panics
    ///
    /// If `input` is not [`Network::inputs`] long.
    pub fn step(&mut self, input: &[f32]) -> &[f32] {
        assert_eq!(input.len(), self.network.inputs(), "the input has the wrong width");
        self.program.step(&self.network, Some(input))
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
            if visit(self.program.step(&self.network, (step == 0).then_some(first))).is_break() {
                return Ok(step + 1);
            }
        }
        Ok(steps)
    }
}

impl Network {
    #[inline]
    pub(crate) fn feedback_width(&self) -> Result<usize, Error> {
        Error::check_shape(
            "the output width of a self-feeding network",
            self.inputs(),
            self.outputs(),
        )?;
        Ok(self.inputs())
    }
}
