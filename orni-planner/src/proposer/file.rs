//! A proposer as bytes.

use alloc::vec::Vec;

use orni_data::container::{FormatError, Kind, StoredVehicle, decode, encode};
use orni_nn::Runner;
use serde::{Deserialize, Serialize};

use super::Proposer;
use super::coding::{INPUTS, OUTPUTS};
use crate::learned::stored::StoredNetwork;

#[derive(Serialize, Deserialize)]
struct ProposerFile {
    vehicle: StoredVehicle,
    network: StoredNetwork,
}

impl Proposer {
    /// The built-in proposer, for the default vehicle.
    pub fn embedded() -> Self {
        Self::from_bytes(include_bytes!("../../models/proposer.orni")).expect("the tests open it")
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let file: ProposerFile = decode(Kind::Proposer, bytes)?;
        let (vehicle, network) =
            (*file.vehicle.to_model()?.vehicle(), file.network.into_network()?);
        if (network.inputs(), network.outputs()) != (INPUTS, OUTPUTS) {
            return Err(FormatError::Invalid(
                "its network does not have a proposer's inputs and outputs",
            ));
        }
        Ok(Self { vehicle, runner: Runner::new(network) })
    }

    /// The bytes of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let file =
            ProposerFile { vehicle: self.vehicle.into(), network: self.runner.network().into() };
        encode(Kind::Proposer, &file)
            .expect("a proposer came from a file, or is far smaller than one")
    }

    /// Reads a model file.
    #[cfg(feature = "files")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, orni_data::FileError> {
        crate::learned::stored::load(path.as_ref(), Self::from_bytes)
    }

    /// Writes a model file. If that fails, any old file is left whole.
    #[cfg(feature = "files")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), orni_data::FileError> {
        orni_data::write_atomically(path, |file| file.write_all(&self.to_bytes()))
    }
}
