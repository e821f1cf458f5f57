//! Fitting a network to examples.

mod autoencoder;
mod conjugate_gradient;
mod evaluate;
mod examples;
mod history;
mod initialise;
mod loss;
mod objective;
mod optimiser;
mod preconditioner;
mod record;
mod tape;
mod trainer;

pub use autoencoder::Autoencoder;
pub use examples::Examples;
pub use history::{Epoch, History, Stop};
pub use loss::{BinaryCrossEntropy, CrossEntropy, KlDivergence, Loss, MeanSquaredError};
pub use optimiser::Optimiser;
pub use trainer::{Decay, Trainer};
