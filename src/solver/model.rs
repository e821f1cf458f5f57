//! A model file of any kind.

use std::path::Path;

use orni_data::container::{HEADER_BYTES, Kind, MAX_RECORD_BYTES};
use orni_data::{FileError, read_limited};
use orni_planner::{LearnedModel, Proposer};

use crate::Vehicle;

/// What a model file holds, for a program that takes whichever its user has.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a program has one")]
#[non_exhaustive]
pub enum Model {
    /// The default planner's network.
    Proposer(Proposer),
    /// A network of one of the thesis's architectures.
    Learned(LearnedModel),
}

impl Model {
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let bytes = read_limited(&path, (HEADER_BYTES + MAX_RECORD_BYTES) as u64)?;
        let model = match Kind::of(&bytes) {
            Ok(Kind::Proposer) => Proposer::from_bytes(&bytes).map(Self::Proposer),
            _ => LearnedModel::from_bytes(&bytes).map(Self::Learned),
        };
        model.map_err(|cause| FileError::new(path, cause))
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
