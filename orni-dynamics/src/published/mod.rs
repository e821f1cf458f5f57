//! The model of Rodríguez, Díaz-Báñez, Sanchez-Laulhe, Capitán and Ollero, "Kinodynamic Planning for
//! an Energy-Efficient Autonomous Ornithopter" (arXiv 2010.12273).
//!
//! The paper uses the body velocities `u` and `w`. These are the same equations in airspeed `U`,
//! path angle `γ` and angle of attack `α`, which need no square root or arctangent:
//!
//! ```text
//! ẋ = U cos γ        U̇ = −drag/m − g sin γ           α̇ = q − γ̇
//! ż = U sin γ        γ̇ = (lift/m − g cos γ) / U      q̇ = moment/I
//! ```
//!
//! Lift jumps at each stall angle. In `f64` the jump is exact. In `f32` it is a ramp 1° wide, so
//! that neighbouring lanes differ smoothly and can serve as finite differences.

mod equations;
mod limits;
mod model;
mod motion;
mod state;
mod thrust_work;
mod trim;
mod unsteady;
mod vehicle;

pub use limits::Limits;
pub use model::FlightModel;
pub use motion::{Controls, Motion};
pub use state::{Maneuver, State};
pub use trim::SteadyGlide;
pub use vehicle::{Surface, Vehicle};
