//! The four recurrent architectures of Pascual Callejo, "Recurrent neural networks for ornithopter
//! trajectory optimization" (2020), which imitate OSPA.
//!
//! Each network sees the scaled distance from a state to the goal, once per time step. They differ
//! only in what they say next: a maneuver, the next distance, or its rate of change.

mod action;
mod architecture;
mod model;
mod predictor;
mod rollout;
#[cfg(feature = "train")]
mod train;

pub use action::ActionPlanner;
pub use architecture::{Architecture, UnknownArchitecture};
pub use model::{LearnedModel, ModelError};
pub use predictor::{Prediction, Predictor};
#[cfg(feature = "train")]
pub use train::{Evaluation, FlownEvaluation, Generator, LearningError, Training, evaluate};
