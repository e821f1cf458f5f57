//! Many rollouts at once.

use alloc::vec::Vec;
use core::mem;

use orni_math::dispatch;

use crate::buffer::Buffer;
use crate::kernels::{LstmStep, Product, Rows, activate};
use crate::{Error, Layer, Network};

/// The rollouts that advance together: few enough that their sums stay in the nearest cache.
const GROUP: usize = 48;

impl Network {
    /// Many rollouts of `steps` steps, as by [`Runner::rollout`](crate::Runner::rollout) but for
    /// rounding, and faster.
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
        let mut group = Group::new(self);
        for (index, firsts) in firsts.chunks(GROUP * width).enumerate() {
            let count = firsts.len() / width;
            for step in 0..steps {
                let output =
                    group.advance(self, (step == 0).then(|| Rows::unpadded(firsts, width)), count);
                for row in 0..count {
                    let start = ((index * GROUP + row) * steps + step) * width;
                    outputs[start..start + width].copy_from_slice(output.row(row));
                }
            }
        }
        Ok(())
    }
}

/// The latest step of some rollouts: for each layer, a row for each rollout.
struct Group {
    sums: Vec<Buffer>,
    cells: Vec<Buffer>,
    outputs: Vec<Buffer>,
}

impl Group {
    fn new(network: &Network) -> Self {
        let stages = || network.stages.iter();
        let outputs: Vec<_> = stages().map(|stage| Buffer::zeros(GROUP * stage.stride())).collect();
        let sums = stages().map(|stage| Buffer::zeros(GROUP * stage.matrix.columns)).collect();
        Self { sums, cells: outputs.clone(), outputs }
    }

    /// Starts `count` rollouts at `firsts`, or else feeds them their last outputs.
    fn advance(&mut self, network: &Network, firsts: Option<Rows>, count: usize) -> Rows<'_> {
        let (last, started) = (network.stages.len() - 1, firsts.is_none());
        for (index, stage) in network.stages.iter().enumerate() {
            let output_of =
                |index: usize| Rows::output_of(&network.stages[index], &self.outputs[index]);
            let input =
                if index == 0 { firsts.unwrap_or(output_of(last)) } else { output_of(index - 1) };
            let recurrent =
                if started && stage.is_recurrent() { output_of(index) } else { Rows::NONE };
            let sums = &mut self.sums[index][..count * stage.matrix.columns];
            Product::new(&network.weights, stage.matrix, [input, recurrent], count).write(sums);
            if let Layer::Dense { units, activation } = stage.layer {
                activate(activation, sums, units);
                mem::swap(&mut self.sums[index], &mut self.outputs[index]);
            } else {
                let (cells, outputs) = (&mut self.cells[index], &mut self.outputs[index]);
                let (stride, previous) = (stage.stride(), started.then_some(0));
                dispatch(LstmStep { gates: sums, cells, outputs, stride, start: 0, previous });
            }
        }
        Rows::output_of(network.top(), &self.outputs[last])
    }
}
