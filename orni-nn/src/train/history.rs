//! The record of a training run.

use serde::{Deserialize, Serialize};

/// The losses of one pass over the training examples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// Counted from 1.
    pub number: usize,
    /// The mean over the pass, with each batch's loss taken before its update.
    pub training_loss: f64,
    /// The mean over the validation examples after the pass, if there are any.
    pub validation_loss: Option<f64>,
}

impl Epoch {
    /// The loss that ranks epochs: the validation loss if there is one, or else the training loss.
    pub fn loss(&self) -> f64 {
        self.validation_loss.unwrap_or(self.training_loss)
    }
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// Every epoch ran.
    Finished,
    /// The loss stopped improving for the set [`patience`](crate::Trainer::patience).
    NoImprovement,
    /// The callback asked to stop.
    Interrupted,
}

/// What [`Trainer::fit`](crate::Trainer::fit) did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct History {
    /// Every epoch that ran, in order.
    pub epochs: Vec<Epoch>,
    /// The epoch with the least [`loss`](Epoch::loss), whose weights the network now has.
    pub best: Epoch,
    /// Why training ended.
    pub stop: Stop,
}
