//! Making data, and training and judging networks on it.

mod error;
mod evaluation;
mod examples;
mod generator;
mod training;

pub use evaluation::{Evaluation, FlownEvaluation, evaluate};
pub use generator::Generator;
pub use training::Training;

pub use error::LearningError;
