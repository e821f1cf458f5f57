//! The stroke-averaged model, for real airframes.
//!
//! The wing and the tail are lifting-line surfaces that blend into flat plates past the stall (Beard
//! and McLain, *Small Unmanned Aircraft*). Thrust falls with the advance ratio, turns are
//! coordinated, and the tail, the motor and the roll loop lag behind their commands. The manual's
//! page on flight models has the equations.
//!
//! ```
//! use orni_dynamics::{AveragedManeuver, AveragedModel, AveragedState, AveragedVehicle, Flight};
//!
//! let bird = AveragedModel::new(AveragedVehicle::bird())?;
//! let mut flight = Flight::new(&bird, AveragedState::level(5.0));
//! flight.fly(AveragedManeuver::new(-0.08, 3.8, 2.0).with_roll(-0.3), |step| step.check_limits())?;
//! assert!(flight.state().y > 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod equations;
mod model;
mod state;
mod trim;
mod vehicle;

pub use equations::Equations;
pub use model::AveragedModel;
pub use state::{AveragedManeuver, AveragedState, Commands, Motion};
pub use trim::{Performance, Trim};
pub use vehicle::{Actuators, AveragedVehicle, Envelope, Flapping, Surface};
