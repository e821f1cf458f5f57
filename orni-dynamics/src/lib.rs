//! Flight models of ornithopters, the [`Model`] trait that they share, and their integrator.
//!
//! | Model | For |
//! |---|---|
//! | [`FlightModel`] | The [`published`] model, which resolves each stroke in the vertical plane |
//! | [`AveragedModel`] | Real airframes: [`averaged`] over the stroke, with actuators, stall and turns |
//!
//! Units are SI and radians; x points forward, y left and z up.
//!
//! ```
//! use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};
//!
//! let model = FlightModel::new(Vehicle::default())?;
//! let glide = Maneuver::glide(-0.05, 2.0);
//! let end = model.fly(State::level(6.0), glide)?;
//! assert!(end.x > 10.0 && end.z < 0.0);
//! assert_eq!(model.vehicle().energy(glide), 10.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Flight`] gives the path in between, with wind. [`Stepper`] runs the same equations on lanes.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

mod adaptive;
mod airframe;
pub mod averaged;
mod error;
mod flight;
mod model;
pub mod published;
mod runge_kutta;
mod segment;
mod step;
mod stepper;
mod violation;
mod wind;

pub use airframe::{MAX_AIRSPEED, MIN_AIRSPEED, Power};
#[doc(inline)]
pub use averaged::{AveragedManeuver, AveragedModel, AveragedState, AveragedVehicle};
pub use error::VehicleError;
pub use flight::{Flight, Steps};
pub use model::{Airframe, MAX_SWITCHES, Model, ModelExt};
pub use orni_math::OutOfRange;
#[doc(inline)]
pub use published::{FlightModel, Limits, Maneuver, State, SteadyGlide, Surface, Vehicle};
pub use runge_kutta::runge_kutta;
pub use segment::{Hold, MAX_DURATION, Segment};
pub use step::Step;
pub use stepper::Stepper;
pub use violation::{Limit, Violation};
pub use wind::{Conditions, Wind};
