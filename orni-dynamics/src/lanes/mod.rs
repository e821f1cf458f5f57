//! The equations of motion and their RK4, over any [`Real`](orni_math::Real): for writing planners.
//!
//! The published equations use the body velocities `u` and `w`. These are the same equations in
//! airspeed `U`, path angle `γ` and angle of attack `α`, which need no square root or arctangent:
//!
//! ```text
//! ẋ = U cos γ        U̇ = −drag/m − g sin γ           α̇ = q − γ̇
//! ż = U sin γ        γ̇ = (lift/m − g cos γ) / U      q̇ = moment/I
//! ```
//!
//! Lift jumps at each stall angle. In `f64` the jump is exact. In `f32` it is a ramp 1° wide, so
//! that neighbouring lanes differ smoothly and can serve as finite differences.

mod equations;
mod motion;
mod stepper;
mod unsteady;

pub use equations::Equations;
pub use motion::Motion;
pub use stepper::{Controls, Stepper};
