//! What every kind of model file has in common.

use alloc::vec::Vec;

use orni_data::container::FormatError;
use orni_nn::{Activation, Layer, Network};
use serde::{Deserialize, Serialize};

/// The code of each kind of layer is its place here, which must never change. `None` is an LSTM.
const LAYER_CODES: [Option<Activation>; 6] = [
    None,
    Some(Activation::Linear),
    Some(Activation::Tanh),
    Some(Activation::Sigmoid),
    Some(Activation::Relu),
    Some(Activation::Softmax),
];

/// A [`Network`] as files store it.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredNetwork {
    inputs: u32,
    /// Each layer's code and units.
    layers: Vec<[u32; 2]>,
    /// In Keras's order.
    parameters: Vec<f32>,
}

impl From<&Network> for StoredNetwork {
    fn from(network: &Network) -> Self {
        let stored = |layer: Layer| {
            let code = (0..).zip(LAYER_CODES).find(|&(_, kind)| make(kind, layer.units()) == layer);
            [code.map_or(u32::MAX, |(code, _)| code), layer.units() as u32]
        };
        Self {
            inputs: network.inputs() as u32,
            layers: network.layers().into_iter().map(stored).collect(),
            parameters: network.parameters(),
        }
    }
}

fn make(kind: Option<Activation>, units: usize) -> Layer {
    kind.map_or(Layer::lstm(units), |activation| Layer::dense(units, activation))
}

impl StoredNetwork {
    /// The network, which takes over the parameters' memory.
    pub(crate) fn into_network(self) -> Result<Network, FormatError> {
        let layer = |&[code, units]: &[u32; 2]| {
            LAYER_CODES.get(code as usize).map(|&kind| make(kind, units as usize))
        };
        let layers: Option<Vec<Layer>> = self.layers.iter().map(layer).collect();
        let layers =
            layers.ok_or(FormatError::Invalid("its network has an unknown kind of layer"))?;
        Network::from_parameters(self.inputs as usize, &layers, self.parameters)
            .or(Err(FormatError::Invalid("its network's layers and weights do not fit together")))
    }
}

/// Reads the model file at `path` with `parse`, unless it is too large to be one.
#[cfg(feature = "files")]
pub(crate) fn load<T>(
    path: &std::path::Path,
    parse: impl FnOnce(&[u8]) -> Result<T, FormatError>,
) -> Result<T, orni_data::FileError> {
    use orni_data::container::{HEADER_BYTES, MAX_RECORD_BYTES};

    let bytes = orni_data::read_limited(path, (HEADER_BYTES + MAX_RECORD_BYTES) as u64)?;
    parse(&bytes).map_err(|cause| orni_data::FileError::new(path, cause))
}
