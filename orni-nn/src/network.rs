//! A stack of layers with its weights.

use alloc::vec;
use alloc::vec::Vec;
use core::{fmt, mem};

use serde::{Deserialize, Serialize};

use crate::buffer::Buffer;
use crate::layout::Stage;
use crate::{Error, Layer};

/// A stack of layers and their weights. A [`Runner`](crate::Runner) runs it.
///
/// It is stored, by serde or by hand, as its input width, its [`layers`](Self::layers) and its
/// [`parameters`](Self::parameters).
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Network {
    /// Never empty.
    pub(crate) stages: Vec<Stage>,
    pub(crate) weights: Buffer,
}

impl Network {
    /// The most layers in a network.
    pub const MAX_LAYERS: usize = 64;
    /// The most inputs, and the most units in a layer.
    pub const MAX_WIDTH: usize = 4096;
    /// The most parameters in a network (16 MiB of them).
    pub const MAX_PARAMETERS: usize = 1 << 22;

    /// A network with these `parameters`, in Keras's order: layer by layer, as [`Layer`] describes.
    ///
    /// The vector is rearranged in place. Each layer's units are padded to a multiple of 16, so on
    /// a bare-metal target it is reallocated only if a layer needs that padding.
    ///
    /// # Errors
    ///
    /// If a size is zero or past its limit, or the parameters are not finite or of the wrong number.
    ///
    /// ```
    /// use orni_nn::{Activation, Layer, Network, Runner};
    ///
    /// let layers = [Layer::dense(1, Activation::Linear)];
    /// let network = Network::from_parameters(2, &layers, vec![2.0, 3.0, 0.5])?;
    /// assert_eq!(Runner::new(network).step(&[1.0, 10.0]), [32.5]);
    /// # Ok::<(), orni_nn::Error>(())
    /// ```
    pub fn from_parameters(
        inputs: usize,
        layers: &[Layer],
        parameters: Vec<f32>,
    ) -> Result<Self, Error> {
        let stages = stack(inputs, layers)?;
        let top = stages[stages.len() - 1];
        Error::check_shape("the number of parameters", top.parameters().end, parameters.len())?;
        Error::check_finite("the parameters", &parameters)?;
        let mut weights = Buffer::extending(parameters, top.matrix.end());
        scatter(&mut weights, top.parameters().end, |index| {
            stages[stages.partition_point(|stage| stage.parameters().end <= index)].position(index)
        });
        Ok(Self { stages, weights })
    }

    /// The width of the input.
    pub fn inputs(&self) -> usize {
        self.stages[0].inputs
    }

    /// The width of the output.
    pub fn outputs(&self) -> usize {
        self.top().layer.units()
    }

    /// The layers, from input to output.
    pub fn layers(&self) -> Vec<Layer> {
        self.stages.iter().map(|stage| stage.layer).collect()
    }

    /// The number of weights and biases.
    pub fn parameter_count(&self) -> usize {
        self.top().parameters().end
    }

    /// A copy of the weights and biases, as [`from_parameters`](Self::from_parameters) takes them.
    pub fn parameters(&self) -> Vec<f32> {
        self.in_keras_order(&self.weights)
    }

    /// A network that feeds this one's output to `next`.
    ///
    /// # Errors
    ///
    /// If their widths differ where they meet, or together they are past a limit.
    pub fn then(&self, next: &Self) -> Result<Self, Error> {
        Error::check_shape("the input width of the next network", self.outputs(), next.inputs())?;
        let layers = [self.layers(), next.layers()].concat();
        Self::from_parameters(
            self.inputs(),
            &layers,
            [self.parameters(), next.parameters()].concat(),
        )
    }

    /// The first `layers` layers and the rest, as two networks.
    ///
    /// # Errors
    ///
    /// If either would have no layers.
    pub fn split_at(&self, layers: usize) -> Result<(Self, Self), Error> {
        Error::check_size("the number of layers to split off", layers, self.stages.len() - 1)?;
        let (all, mut lower, cut) = (self.layers(), self.parameters(), &self.stages[layers]);
        let upper = lower.split_off(cut.parameters().start);
        Ok((
            Self::from_parameters(self.inputs(), &all[..layers], lower)?,
            Self::from_parameters(cut.inputs, &all[layers..], upper)?,
        ))
    }

    pub(crate) fn top(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    /// `values` are laid out as the weights are.
    pub(crate) fn in_keras_order(&self, values: &[f32]) -> Vec<f32> {
        let mut ordered = Vec::with_capacity(self.parameter_count());
        for stage in &self.stages {
            ordered.extend(stage.parameters().map(|index| values[stage.position(index)]));
        }
        ordered
    }
}

/// Checks the sizes and gives each layer its place.
pub(crate) fn stack(mut inputs: usize, layers: &[Layer]) -> Result<Vec<Stage>, Error> {
    Error::check_size("the number of layers", layers.len(), Network::MAX_LAYERS)?;
    Error::check_size("the number of inputs", inputs, Network::MAX_WIDTH)?;
    let mut stages = Vec::with_capacity(layers.len());
    for &layer in layers {
        Error::check_size("the number of units in a layer", layer.units(), Network::MAX_WIDTH)?;
        let stage = Stage::new(layer, inputs, stages.last());
        let count = stage.parameters().end;
        Error::check_size("the number of parameters", count, Network::MAX_PARAMETERS)?;
        stages.push(stage);
        inputs = layer.units();
    }
    Ok(stages)
}

/// Moves each of the first `count` values to its own `destination`, and leaves zeros behind.
/// Following the chains of displaced values takes one bit for each, not a second copy.
fn scatter(values: &mut [f32], count: usize, destination: impl Fn(usize) -> usize) {
    let mut lifted = vec![0u8; count.div_ceil(8)];
    let mut lift = |index: usize| {
        let waiting = index < count && lifted[index / 8] & 1 << (index % 8) == 0;
        if waiting {
            lifted[index / 8] |= 1 << (index % 8);
        }
        waiting
    };
    for first in 0..count {
        let (mut index, mut carried) = (first, None);
        while lift(index) {
            let value = carried.unwrap_or_else(|| mem::take(&mut values[index]));
            index = destination(index);
            carried = Some(mem::replace(&mut values[index], value));
        }
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Network")
            .field("inputs", &self.inputs())
            .field("layers", &self.layers())
            .finish_non_exhaustive()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Network")]
struct Stored {
    inputs: usize,
    layers: Vec<Layer>,
    parameters: Vec<f32>,
}

impl From<Network> for Stored {
    fn from(network: Network) -> Self {
        Self {
            inputs: network.inputs(),
            layers: network.layers(),
            parameters: network.parameters(),
        }
    }
}

impl TryFrom<Stored> for Network {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::from_parameters(stored.inputs, &stored.layers, stored.parameters)
    }
}
