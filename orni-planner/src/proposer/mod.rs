//! The networks that propose the default planner's maneuvers: their files and their training. What
//! a network sees and says is its model's own business.

mod file;
#[cfg(feature = "train")]
mod lesson;
#[cfg(feature = "train")]
mod loss;
#[cfg(feature = "train")]
mod training;

pub use file::NeuralProposer;
#[cfg(feature = "train")]
pub use lesson::Trainable;
#[cfg(feature = "train")]
pub(crate) use lesson::{Curriculum, Lesson, Output, Teacher, Teaching};
#[cfg(feature = "train")]
pub use loss::TailLoss;
#[cfg(feature = "train")]
pub use training::{ProposerProgress, ProposerTraining};

/// A network's step takes as long as this many steps on lanes.
pub(crate) const STEP_WORK: usize = 10;

/// The share of its range that a bounded output stands for.
pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}
