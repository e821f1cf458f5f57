//! A model file of any kind.

use std::path::Path;

use orni_data::container::{FormatError, HEADER_BYTES, Kind, MAX_RECORD_BYTES};
use orni_data::{FileError, read_limited};
use orni_planner::{AnyVehicle, AveragedProposer, LearnedModel, Proposer};

use crate::Vehicle;

/// What a model file holds, for a vehicle of the published model.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a program has one")]
#[non_exhaustive]
pub enum Model {
    /// The default planner's network.
    Proposer(Proposer),
    /// A network of one of the thesis's architectures.
    Learned(LearnedModel),
}

/// What a model file holds, for a vehicle of either flight model.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a program has one")]
pub enum AnyModel {
    /// A network for a vehicle of the published model.
    Published(Model),
    /// The proposer of an averaged vehicle.
    Averaged(AveragedProposer),
}

impl AnyModel {
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let bytes = read_limited(&path, (HEADER_BYTES + MAX_RECORD_BYTES) as u64)?;
        Self::from_bytes(&bytes).map_err(|cause| FileError::new(path, cause))
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        match Kind::of(bytes) {
            Ok(Kind::AveragedProposer) => AveragedProposer::from_bytes(bytes).map(Self::Averaged),
            Ok(Kind::Proposer) => {
                Proposer::from_bytes(bytes).map(Model::Proposer).map(Self::Published)
            }
            _ => LearnedModel::from_bytes(bytes).map(Model::Learned).map(Self::Published),
        }
    }

    /// The vehicle that it learned from.
    pub fn vehicle(&self) -> AnyVehicle {
        match self {
            Self::Published(model) => AnyVehicle::Published(*model.vehicle()),
            Self::Averaged(proposer) => AnyVehicle::Averaged(*proposer.vehicle()),
        }
    }
}

impl Model {
    /// As [`AnyModel::load`], for a file that must be for the published model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        match AnyModel::load(&path)? {
            AnyModel::Published(model) => Ok(model),
            AnyModel::Averaged(_) => {
                let cause = "this is an averaged vehicle's proposer, where a network of the \
                             published model is needed";
                Err(FileError::new(path, cause.to_owned()))
            }
        }
    }

    /// `proposer`, or the name of its architecture.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proposer(_) => "proposer",
            Self::Learned(model) => model.architecture().name(),
        }
    }

    /// The vehicle that it learned from.
    pub fn vehicle(&self) -> &Vehicle {
        match self {
            Self::Proposer(proposer) => proposer.vehicle(),
            Self::Learned(model) => model.vehicle(),
        }
    }
}
