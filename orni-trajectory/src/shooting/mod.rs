//! One maneuver and all its sensitivities, from one flight on sixteen lanes.
//!
//! Lane 0 flies the maneuver, and the others fly it with one input raised or lowered. Chaining these
//! per-maneuver derivatives gives any gradient, so a pass over a plan costs one flight however many
//! variables it has.

mod conditions;
mod contacts;
mod differences;
mod kernel;
mod scaling;
mod stage;

pub use conditions::{STRIDE, Shooting};
pub use scaling::Scaling;
pub(crate) use stage::{Gradient, Linear, Stage};
