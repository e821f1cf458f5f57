//! Small LSTM and dense networks, written from scratch on vector lanes.
//!
//! A [`Network`] is a stack of [`Layer`]s with their weights, and a [`Runner`] steps through one
//! without allocating. Both work without `std`. The feature `train` adds `Trainer`, which fits a
//! network to `Examples` by backpropagation through time. Layers, losses and optimisers follow
//! Keras's definitions, so weights can move between the two. An LSTM's gates are sigmoids, as Keras's
//! have been since 2.3; weights trained with its earlier `hard_sigmoid` do not match.
//!
//! ```
//! # #[cfg(feature = "train")] {
//! use std::ops::ControlFlow;
//!
//! use ndarray::array;
//! use orni_nn::{Activation, Examples, Layer, MeanSquaredError, Network, Optimiser, Runner, Trainer};
//!
//! // Learn to repeat the previous input.
//! let mut examples = Examples::new(1, 1);
//! for (a, b) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
//!     examples.push(array![[a], [b], [0.0]].view(), array![[0.0], [a], [b]].view())?;
//! }
//! let layers = [Layer::lstm(8), Layer::dense(1, Activation::Linear)];
//! let mut network = Network::random(1, &layers, 7)?;
//! let trainer = Trainer::new(Optimiser::adam(0.02)).epochs(300);
//! let loss = MeanSquaredError::default();
//! trainer.fit(&mut network, &loss, &examples, None, |_| ControlFlow::Continue(()))?;
//!
//! let mut runner = Runner::new(network);
//! runner.step(&[1.0]);
//! assert!((runner.step(&[-1.0])[0] - 1.0).abs() < 0.1);
//! # }
//! # Ok::<(), orni_nn::Error>(())
//! ```
//!
//! Arithmetic is in `f32`. Results repeat exactly on one processor, and differ by rounding between
//! instruction sets.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod buffer;
mod error;
mod kernels;
mod layer;
mod layout;
mod network;
mod program;
mod rollouts;
mod runner;
#[cfg(feature = "train")]
mod train;

pub use error::Error;
pub use layer::{Activation, Layer};
pub use network::Network;
pub use runner::Runner;
#[cfg(feature = "train")]
pub use train::{
    Autoencoder, BinaryCrossEntropy, CrossEntropy, Decay, Epoch, Examples, History, KlDivergence,
    Loss, MeanSquaredError, Optimiser, Stop, Trainer,
};
