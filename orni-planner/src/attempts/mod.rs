//! One planning call: guesses are refined in turn, and the best result is kept.
//!
//! A [`Strategy`] chooses the guesses. Everything that it does with them goes through [`Attempts`],
//! which is the same for every model.

mod general;
mod log;
mod session;
mod settings;

pub(crate) use general::General;
pub use log::{Attempt, Source};
pub use session::{Attempts, Strategy, Workspace};
pub use settings::HybridSettings;
pub(crate) use settings::SKETCH_LENGTH;
