//! The training loop.

use core::f32::consts::PI;
use core::ops::ControlFlow;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::objective::Objective;
use super::optimiser::Descent;
use crate::{Epoch, Error, Examples, History, Loss, Network, Optimiser, Stop};

/// An epoch has diverged if its loss is this many times the first batch's, or than 1 if that is more.
const DIVERGED: f64 = 1e6;

/// How the learning rate falls from one epoch to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decay {
    /// It stays as it is.
    #[default]
    None,
    /// By a constant factor.
    Exponential {
        /// The share of the rate that is left in the last epoch.
        floor: f32,
    },
    /// Along half a cosine: slowly at first and at last.
    Cosine {
        /// The share of the rate that is left in the last epoch.
        floor: f32,
    },
}

impl Decay {
    /// `progress` runs from 0 to 1.
    fn share(self, progress: f32) -> f32 {
        match self {
            Self::None => 1.0,
            Self::Exponential { floor } => floor.powf(progress),
            Self::Cosine { floor } => floor + (1.0 - floor) * (1.0 + (PI * progress).cos()) / 2.0,
        }
    }
}

/// The settings of a training run, which [`fit`](Self::fit) carries out on one thread.
///
/// ```
/// use orni_nn::{Decay, Optimiser, Trainer};
///
/// let trainer = Trainer::new(Optimiser::adam(3e-3))
///     .batch_size(64)
///     .epochs(200)
///     .decay(Decay::Cosine { floor: 0.01 })
///     .clip(1.0)
///     .patience(20);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Trainer {
    optimiser: Optimiser,
    batch_size: usize,
    epochs: usize,
    decay: Decay,
    clip: Option<f32>,
    patience: Option<usize>,
    pub(super) seed: u64,
}

impl Trainer {
    /// 100 epochs in batches of 32, with seed 0 and no decay, clipping or early stopping.
    pub const fn new(optimiser: Optimiser) -> Self {
        Self {
            optimiser,
            batch_size: 32,
            epochs: 100,
            decay: Decay::None,
            clip: None,
            patience: None,
            seed: 0,
        }
    }

    /// Sets the number of sequences in each update. An epoch's last batch may have fewer.
    pub const fn batch_size(self, batch_size: usize) -> Self {
        Self { batch_size, ..self }
    }

    /// Sets the most passes over the training examples.
    pub const fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Sets how the learning rate falls over the epochs.
    pub const fn decay(self, decay: Decay) -> Self {
        Self { decay, ..self }
    }

    /// Scales each gradient down to this Euclidean norm, over all parameters, if it is longer.
    pub const fn clip(self, norm: f32) -> Self {
        Self { clip: Some(norm), ..self }
    }

    /// Stops after this many epochs in a row without a new best [`loss`](Epoch::loss).
    pub const fn patience(self, epochs: usize) -> Self {
        Self { patience: Some(epochs), ..self }
    }

    /// Seeds the shuffling of the examples before each epoch.
    pub const fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Trains `network` from the weights that it has, and leaves it with those of the best epoch.
    ///
    /// `on_epoch` sees each epoch's losses, and can end the run. The same arguments give the same
    /// weights on one processor.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a set of examples is empty, or the examples, loss and network
    /// do not suit each other. [`Error::Diverged`] if a loss or weight stops being finite or the
    /// loss grows a millionfold; the network then has the best weights from before that.
    pub fn fit(
        &self,
        network: &mut Network,
        loss: &dyn Loss,
        training: &Examples,
        validation: Option<&Examples>,
        mut on_epoch: impl FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<History, Error> {
        self.check()?;
        let mut objective = Objective::new(network, loss, training)?;
        let mut validation =
            validation.map(|examples| Objective::new(network, loss, examples)).transpose()?;
        let mut weights = network.weights.clone();
        let mut descent = Descent::new(self.optimiser, self.clip, weights.len());
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut order = training.sequences().to_vec();
        let mut first_loss = None;
        let (mut epochs, mut best) = (Vec::<Epoch>::new(), 0);
        let stop = loop {
            let number = epochs.len() + 1;
            let decay = self.decay.share(epochs.len() as f32 / (self.epochs - 1).max(1) as f32);
            order.shuffle(&mut rng);
            let mut total = 0.0;
            for batch in order.chunks(self.batch_size) {
                objective.select(batch);
                let loss = descent.step(&mut objective, &mut weights, decay);
                first_loss.get_or_insert(loss);
                total += loss * objective.positions() as f64;
            }
            let epoch = Epoch {
                number,
                training_loss: total / training.positions() as f64,
                validation_loss: validation
                    .as_mut()
                    .map(|examples| examples.evaluate(&weights, None)),
            };
            let limit = DIVERGED * first_loss.map_or(1.0, |loss| loss.abs().max(1.0));
            let bounded = epoch.training_loss.abs() < limit && epoch.loss().is_finite();
            if !bounded || Error::check_finite("the weights", &*weights).is_err() {
                return Err(Error::Diverged { epoch: number });
            }
            if epochs.get(best).is_none_or(|best| epoch.loss() < best.loss()) {
                best = epochs.len();
                network.weights.copy_from_slice(&weights);
            }
            epochs.push(epoch);
            let interrupted = on_epoch(&epoch).is_break();
            if number == self.epochs {
                break Stop::Finished;
            } else if interrupted {
                break Stop::Interrupted;
            } else if self.patience.is_some_and(|patience| number - (best + 1) >= patience) {
                break Stop::NoImprovement;
            }
        };
        Ok(History { best: epochs[best], epochs, stop })
    }

    fn check(&self) -> Result<(), Error> {
        self.optimiser.check()?;
        Error::require(self.batch_size > 0, "the batch size must be at least 1")?;
        Error::require(self.epochs > 0, "there must be at least one epoch")?;
        Error::require(self.patience != Some(0), "the patience must be at least one epoch")?;
        Error::require(
            self.clip.is_none_or(|norm| norm > 0.0),
            "the clipping norm must be positive",
        )?;
        let decays = (0.0..=1.0).contains(&self.decay.share(1.0));
        Error::require(decays, "the floor of the decay must be from 0 to 1")
    }
}
