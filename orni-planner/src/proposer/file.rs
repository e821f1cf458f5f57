//! A proposer as bytes.

use alloc::vec::Vec;

use orni_data::container::{FormatError, Kind, StoredVehicle, decode, encode};
use orni_nn::{Activation, Layer, Network, Runner};
use serde::{Deserialize, Serialize};

use super::Proposer;
use super::coding::{INPUTS, OUTPUTS};

/// 10,000 parameters, which leave a microcontroller with 128 KB of RAM room to plan.
pub(super) const LAYERS: [Layer; 4] = [
    Layer::dense(32, Activation::Tanh),
    Layer::lstm(32),
    Layer::dense(32, Activation::Tanh),
    Layer::dense(OUTPUTS, Activation::Linear),
];

#[derive(Serialize, Deserialize)]
struct ProposerFile {
    vehicle: StoredVehicle,
    /// Those of [`LAYERS`], in Keras's order.
    parameters: Vec<f32>,
}

impl Proposer {
    /// The built-in proposer, for the default vehicle.
    pub fn embedded() -> Result<Self, FormatError> {
        Self::from_bytes(include_bytes!("../../models/proposer.orni"))
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let file: ProposerFile = decode(Kind::Proposer, bytes)?;
        let vehicle = *file.vehicle.to_model()?.vehicle();
        let network = Network::from_parameters(INPUTS, &LAYERS, file.parameters)
            .map_err(|_| FormatError::Invalid("the weights are not a proposer's"))?;
        Ok(Self { vehicle, runner: Runner::new(network) })
    }

    /// The bytes of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FormatError> {
        let parameters = self.runner.network().parameters();
        encode(Kind::Proposer, &ProposerFile { vehicle: self.vehicle.into(), parameters })
    }
}

#[cfg(feature = "files")]
mod on_disk {
    use std::path::Path;

    use orni_data::container::{HEADER_BYTES, MAX_RECORD_BYTES};
    use orni_data::{FileError, read_limited, write_atomically};

    impl super::Proposer {
        /// Reads a model file.
        pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
            let bytes = read_limited(path.as_ref(), (HEADER_BYTES + MAX_RECORD_BYTES) as u64)?;
            Self::from_bytes(&bytes).map_err(|cause| FileError::new(path, cause))
        }

        /// Writes a model file. If that fails, any old file is left whole.
        pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
            let bytes = self.to_bytes().map_err(|cause| FileError::new(&path, cause))?;
            write_atomically(path.as_ref(), |file| file.write_all(&bytes))
        }
    }
}
