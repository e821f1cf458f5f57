//! What every kind of model file has in common.

use alloc::vec::Vec;
use core::fmt;

use orni_data::container::FormatError;
use orni_math::LANES;
use orni_nn::{Activation, Layer, Network};
use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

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
#[derive(Serialize)]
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

/// The parameters are read into a vector with room for the network's padding. Growing it afterwards
/// would need two copies at once, which a microcontroller cannot spare.
impl<'de> Deserialize<'de> for StoredNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(3, Fields)
    }
}

struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = StoredNetwork;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a network")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<StoredNetwork, A::Error> {
        let short = || A::Error::custom("a field is missing");
        let inputs = fields.next_element()?.ok_or_else(short)?;
        let layers: Vec<[u32; 2]> = fields.next_element()?.ok_or_else(short)?;
        let mut room = Vec::new();
        let length = padded_length(inputs, &layers).min(2 * Network::MAX_PARAMETERS);
        room.try_reserve_exact(length).map_err(A::Error::custom)?;
        let parameters = fields.next_element_seed(Parameters(room))?.ok_or_else(short)?;
        Ok(StoredNetwork { inputs, layers, parameters })
    }
}

/// How many values [`Network::from_parameters`] keeps: each layer's units in whole vectors, and one
/// vector more to align them.
fn padded_length(inputs: u32, layers: &[[u32; 2]]) -> usize {
    let width = |width: u32| (width as usize).min(Network::MAX_WIDTH);
    let (mut inputs, mut length) = (width(inputs), LANES);
    for &[code, units] in layers {
        let units = width(units);
        let is_lstm = LAYER_CODES.get(code as usize) == Some(&None);
        let rows = if is_lstm { 4 * (inputs + units + 1) } else { inputs + 1 };
        (inputs, length) = (units, length.saturating_add(rows * units.next_multiple_of(LANES)));
    }
    length
}

/// Reads a sequence into the vector that it holds.
struct Parameters(Vec<f32>);

impl<'de> DeserializeSeed<'de> for Parameters {
    type Value = Vec<f32>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<f32>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Parameters {
    type Value = Vec<f32>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a network's parameters")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut values: A) -> Result<Vec<f32>, A::Error> {
        while let Some(value) = values.next_element()? {
            self.0.push(value);
        }
        Ok(self.0)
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
