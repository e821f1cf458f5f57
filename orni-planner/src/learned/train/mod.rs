//! Making data, and training and judging networks on it.

mod evaluation;
mod examples;
mod generator;
mod training;

pub use evaluation::{Evaluation, FlownEvaluation, evaluate};
pub use generator::Generator;
pub use training::Training;

use crate::learning_error::LearningError;
