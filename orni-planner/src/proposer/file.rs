//! A proposer, and its bytes.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::marker::PhantomData;

use orni_data::container::{FormatError, decode, encode};
use orni_dynamics::Model;
use orni_nn::Runner;

use crate::ornithopter::Ornithopter;
use crate::stored::StoredNetwork;

/// An LSTM that proposes continuous maneuvers for one vehicle; the fast path of a
/// [`HybridPlanner`](crate::HybridPlanner). Name it as [`Proposer`](crate::Proposer) or
/// [`AveragedProposer`](crate::AveragedProposer).
///
/// The default vehicle's and the bird's are built in. `ProposerTraining` (feature `train`) makes one
/// for any other.
#[derive(Clone, Debug)]
pub struct NeuralProposer<M: Model> {
    /// The model's vehicle, whose type a model of your own does not have.
    vehicle: Arc<dyn Any + Send + Sync>,
    runner: Runner,
    model: PhantomData<M>,
}

impl<M: Model> NeuralProposer<M> {
    pub(crate) fn network(&mut self) -> &mut Runner {
        &mut self.runner
    }
}

impl<M: Ornithopter> NeuralProposer<M> {
    pub(crate) fn new(vehicle: M::Vehicle, runner: Runner) -> Self {
        Self { vehicle: Arc::new(vehicle), runner, model: PhantomData }
    }

    /// The vehicle that it was trained for.
    pub fn vehicle(&self) -> &M::Vehicle {
        self.vehicle.downcast_ref().expect("`new` stored this type")
    }

    /// Whether a planner for `vehicle` would use it. The published model's serves its own vehicle
    /// alone. An averaged one also serves that vehicle refitted or reloaded, while its mass, areas and
    /// spans stay within a quarter of what they were.
    pub fn serves(&self, vehicle: &M::Vehicle) -> bool {
        M::serves(self.vehicle(), vehicle)
    }

    /// The built-in proposer, for the default vehicle or the bird.
    pub fn embedded() -> Self {
        Self::from_bytes(M::built_in().1).expect("the tests open it")
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let (kind, inputs, outputs) = M::PROPOSER;
        let (vehicle, network): (M::Stored, StoredNetwork) = decode(kind, bytes)?;
        let (vehicle, network) = (M::restore(vehicle)?, network.into_network()?);
        if (network.inputs(), network.outputs()) != (inputs, outputs) {
            return Err(FormatError::Invalid(
                "its network does not have a proposer's inputs and outputs",
            ));
        }
        Ok(Self::new(vehicle, Runner::new(network)))
    }

    /// The bytes of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let file = (M::Stored::from(*self.vehicle()), StoredNetwork::from(self.runner.network()));
        encode(M::PROPOSER.0, &file)
            .expect("a proposer came from a file, or is far smaller than one")
    }

    /// Reads a model file.
    #[cfg(feature = "files")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, orni_data::FileError> {
        crate::stored::load(path.as_ref(), Self::from_bytes)
    }

    /// Writes a model file. If that fails, any old file is left whole.
    #[cfg(feature = "files")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), orni_data::FileError> {
        orni_data::write_atomically(path, |file| file.write_all(&self.to_bytes()))
    }
}
