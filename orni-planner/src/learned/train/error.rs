//! Why learning failed.

use orni_trajectory::{ProblemError, SetupError};

use crate::learned::ModelError;

/// Why generation, training or evaluation failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LearningError {
    /// The vehicle or a setting is out of range.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The model cannot be run.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The network could not be built or trained, or its loss diverged.
    #[error(transparent)]
    Network(#[from] orni_nn::Error),
    /// The data set would be too large.
    #[error(transparent)]
    Dataset(#[from] orni_data::DatasetError),
    /// A flight of the data set is not a valid problem.
    #[error("flight {flight}: {cause}")]
    Flight {
        /// Its place in the data set, from 0.
        flight: usize,
        /// What is wrong with it.
        cause: ProblemError,
    },
    /// The data does not suit the job, for the reason given.
    #[error("{0}")]
    Unsuitable(&'static str),
}

impl From<ProblemError> for LearningError {
    fn from(error: ProblemError) -> Self {
        Self::Setup(error.into())
    }
}
