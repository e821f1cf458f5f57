//! The flight model of an ornithopter in the vertical plane: F(x, a), energy and limits.
//!
//! The equations are those of Rodríguez, Díaz-Báñez, Sanchez-Laulhe, Capitán and Ollero,
//! "Kinodynamic Planning for an Energy-Efficient Autonomous Ornithopter" (arXiv 2010.12273).
//! Units are SI and radians; x points forward and z up.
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
//! [`Flight`] gives the path in between, with wind. [`lanes`] runs the same equations on vectors.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

mod flight;
pub mod lanes;
mod limits;
mod model;

mod state;
mod trim;
mod vehicle;

pub use flight::{Flight, Step};
pub use limits::{Limits, MAX_AIRSPEED, MAX_DURATION, MIN_AIRSPEED, Violation};
pub use model::FlightModel;
pub use orni_math::OutOfRange;
pub use state::{Maneuver, State};
pub use trim::SteadyGlide;
pub use vehicle::{Power, Surface, Vehicle, VehicleError};
