//! A trained network with all that it needs to run.

use alloc::vec::Vec;

use orni_data::Normaliser;
use orni_data::container::{self, FormatError, Kind, StoredVehicle};
use orni_dynamics::{MAX_DURATION, Vehicle, VehicleError};
use orni_nn::Network;
use serde::{Deserialize, Serialize};

use crate::stored::StoredNetwork;
use crate::{Architecture, ManeuverSet};

/// The shortest time step (s).
pub(super) const MIN_TIME_STEP: f64 = 0.001;

/// A trained network of one [`Architecture`], with its normaliser, maneuver set and vehicle. Its
/// serde form is the bytes of its file.
///
/// ```
/// use orni_planner::{Architecture, LearnedModel};
///
/// let model = LearnedModel::embedded(Architecture::Decoder);
/// assert_eq!(LearnedModel::from_bytes(&model.to_bytes())?, model);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct LearnedModel {
    pub(super) architecture: Architecture,
    /// Six inputs, and an output for each maneuver or for each component of the state.
    pub(super) network: Network,
    pub(super) normaliser: Normaliser,
    pub(super) maneuvers: ManeuverSet,
    /// One that can be modelled.
    pub(super) vehicle: Vehicle,
    pub(super) time_step: f64,
}

/// Why a [`LearnedModel`] cannot be put to a use.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A model that predicts states was given to a planner.
    #[error("a {0} model predicts states, but a planner needs an action model")]
    PredictsStates(Architecture),
    /// An action model was given to a predictor.
    #[error("an action model chooses maneuvers, and cannot predict states")]
    ChoosesManeuvers,
    /// The vehicle cannot be modelled.
    #[error(transparent)]
    Vehicle(#[from] VehicleError),
}

#[derive(Serialize, Deserialize)]
struct StoredModel {
    vehicle: StoredVehicle,
    time_step: f64,
    scales: [f64; 6],
    /// Tail and frequency.
    maneuvers: Vec<(f64, f64)>,
    network: StoredNetwork,
}

impl LearnedModel {
    /// The model that ships in the library: for the default vehicle, and goals 15 to 110 m ahead
    /// and up to 55 m below. Sequence to sequence shares the decoder's weights.
    pub fn embedded(architecture: Architecture) -> Self {
        let bytes: &[u8] = match architecture {
            Architecture::Action => include_bytes!("../../models/action.orni"),
            Architecture::Integrator => include_bytes!("../../models/integrator.orni"),
            Architecture::Seq2seq | Architecture::Decoder => {
                include_bytes!("../../models/decoder.orni")
            }
        };
        Self { architecture, ..Self::from_bytes(bytes).expect("the embedded models are valid") }
    }

    /// Reads a model file's bytes, keeping one copy of the weights.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let found = Kind::of(bytes)?;
        let architecture = Architecture::ALL.into_iter().find(|known| known.kind() == found);
        let architecture = architecture.ok_or(FormatError::NoArchitecture(found))?;
        let stored: StoredModel = container::decode(found, bytes)?;
        let model = Self {
            architecture,
            network: stored.network.into_network()?,
            normaliser: stored.scales.into(),
            maneuvers: ManeuverSet::new(stored.maneuvers)
                .or(Err(FormatError::Invalid("its maneuver set is out of range")))?,
            vehicle: stored.vehicle.to_vehicle()?,
            time_step: stored.time_step,
        };
        let outputs = output_width(architecture, &model.maneuvers);
        if (model.network.inputs(), model.network.outputs()) != (6, outputs) {
            Err(FormatError::Invalid("its network does not suit its architecture"))
        } else if !(MIN_TIME_STEP..=MAX_DURATION).contains(&model.time_step) {
            Err(FormatError::Invalid("its time step is out of range"))
        } else {
            Ok(model)
        }
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = StoredModel {
            vehicle: self.vehicle.into(),
            time_step: self.time_step,
            scales: self.normaliser.scales(),
            maneuvers: self.maneuvers.controls().to_vec(),
            network: (&self.network).into(),
        };
        container::encode(self.architecture.kind(), &stored).expect("any network fits a record")
    }

    /// Reads a model file.
    #[cfg(feature = "files")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, orni_data::FileError> {
        crate::stored::load(path.as_ref(), Self::from_bytes)
    }

    /// Writes a model file, [atomically](orni_data::write_atomically).
    #[cfg(feature = "files")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), orni_data::FileError> {
        orni_data::write_atomically(path, |file| file.write_all(&self.to_bytes()))
    }

    /// What the network says at each step.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// The network.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// How states become the network's inputs.
    pub fn normaliser(&self) -> &Normaliser {
        &self.normaliser
    }

    /// The maneuvers of the flights that it learned from, which are an action network's classes.
    pub fn maneuver_set(&self) -> &ManeuverSet {
        &self.maneuvers
    }

    /// The vehicle whose flights it learned from.
    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// The time from one state to the next (s).
    pub fn time_step(&self) -> f64 {
        self.time_step
    }
}

pub(super) fn output_width(architecture: Architecture, maneuvers: &ManeuverSet) -> usize {
    if architecture == Architecture::Action { maneuvers.controls().len() } else { 6 }
}

impl TryFrom<Vec<u8>> for LearnedModel {
    type Error = FormatError;

    fn try_from(bytes: Vec<u8>) -> Result<Self, FormatError> {
        Self::from_bytes(&bytes)
    }
}

impl From<LearnedModel> for Vec<u8> {
    fn from(model: LearnedModel) -> Self {
        model.to_bytes()
    }
}
