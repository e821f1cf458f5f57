//! The built-in models, which have sources of guesses and proposers of their own.

use alloc::boxed::Box;

use orni_data::container::{FormatError, Kind};
use orni_dynamics::{Airframe, Model, State};
use orni_trajectory::Scaling;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::attempts::{HybridSettings, Strategy};
use crate::instruments::Instruments;

/// [`FlightModel`](orni_dynamics::FlightModel) or [`AveragedModel`](orni_dynamics::AveragedModel):
/// the bound for code that takes either. It cannot be implemented for another model, which is planned
/// for by [`HybridPlanner::for_model`](crate::HybridPlanner::for_model).
pub trait Ornithopter:
    Model<State: Serialize + DeserializeOwned + From<State>, Maneuver: Serialize + DeserializeOwned>
    + Instruments
    + Guessing<Self::Vehicle>
{
    /// Its vehicle's parameters.
    type Vehicle: Airframe<Model = Self>;

    /// The vehicle.
    fn vehicle(&self) -> &Self::Vehicle;
}

/// How a built-in model with the vehicle `V` is planned for. It is not exported.
pub trait Guessing<V>: Model {
    /// The kind of its proposer's file, and that network's inputs and outputs.
    const PROPOSER: (Kind, usize, usize);

    /// The vehicle as a proposer's file holds it.
    type Stored: Serialize + DeserializeOwned + From<V>;

    fn restore(stored: Self::Stored) -> Result<V, FormatError>;

    /// The vehicle whose proposer is built in, and that file.
    fn built_in() -> (V, &'static [u8]);

    /// Whether a proposer that was `trained` for one vehicle is worth asking about another.
    fn serves(trained: &V, vehicle: &V) -> bool;

    fn strategy(&self, settings: HybridSettings) -> (Scaling<Self>, Box<dyn Strategy<Self>>);
}
