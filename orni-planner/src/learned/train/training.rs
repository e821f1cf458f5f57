//! Fitting a network to flights.

use core::ops::ControlFlow;

use orni_data::{Dataset, Normaliser, Split};
use orni_dynamics::FlightModel;
use orni_nn::{
    Activation, Decay, Epoch, History, Layer, Loss, MeanSquaredError, Network, Optimiser, Trainer,
};
use serde::{Deserialize, Serialize};

use super::LearningError;
use super::examples::{ClassEntropy, Lessons, maneuver_set, time_step};
use crate::learned::model::output_width;
use crate::range::within;
use crate::{Architecture, LearnedModel, SetupError};

/// How to train a [`LearnedModel`]: with Adam, at a rate that falls along half a cosine.
///
/// ```
/// use std::ops::ControlFlow::Continue;
///
/// use orni_dynamics::Vehicle;
/// use orni_planner::{Architecture, Generator, Training};
///
/// let dataset = Generator::new(Vehicle::default()).generate(50, |_| Continue(()))?;
/// let training = Training::new(Architecture::Decoder).units(11).epochs(20);
/// let (model, history) = training.fit(&dataset, |_| Continue(()))?;
/// assert_eq!(model.network().parameter_count(), 864);
/// assert!(history.best.loss() < history.epochs[0].loss());
/// # Ok::<(), orni_planner::LearningError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Training {
    architecture: Architecture,
    layers: Vec<Layer>,
    epochs: usize,
    batch_size: usize,
    learning_rate: f32,
    loss_weights: [f32; 6],
    validation: f64,
    patience: Option<usize>,
    seed: u64,
}

impl Training {
    /// The number of [`epochs`](Self::epochs) unless set.
    pub const DEFAULT_EPOCHS: usize = 100;

    /// One LSTM layer of 48 units, batches of 32, a tenth of the flights for validation, seed 0.
    pub fn new(architecture: Architecture) -> Self {
        Self {
            architecture,
            layers: vec![Layer::lstm(48)],
            epochs: Self::DEFAULT_EPOCHS,
            batch_size: 32,
            learning_rate: 0.01,
            loss_weights: [30.0, 30.0, 1.0, 1.0, 1.0, 1.0],
            validation: 0.1,
            patience: None,
            seed: 0,
        }
    }

    /// Uses one LSTM layer of this width. The thesis's is 11.
    pub fn units(self, units: usize) -> Self {
        self.layers(vec![Layer::lstm(units)])
    }

    /// Sets the hidden layers. The architecture adds its own output layer.
    pub fn layers(self, layers: Vec<Layer>) -> Self {
        Self { layers, ..self }
    }

    /// Sets the most passes over the flights.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Sets the number of flights in each update.
    pub fn batch_size(self, batch_size: usize) -> Self {
        Self { batch_size, ..self }
    }

    /// Sets the learning rate at the start; by default 0.01.
    pub fn learning_rate(self, learning_rate: f32) -> Self {
        Self { learning_rate, ..self }
    }

    /// Sets the weight of each component of a predicted state in the squared error. By default the
    /// position's are 30 and the others' 1. Action prediction has no use for them.
    pub fn loss_weights(self, loss_weights: [f32; 6]) -> Self {
        Self { loss_weights, ..self }
    }

    /// Sets the share of the flights that is kept aside to pick the best epoch. With 0, the
    /// training loss picks it.
    pub fn validation(self, share: f64) -> Self {
        Self { validation: share, ..self }
    }

    /// Stops early after this many epochs in a row without a better loss.
    pub fn patience(self, epochs: usize) -> Self {
        Self { patience: Some(epochs), ..self }
    }

    /// Seeds the split, the first weights and the shuffling.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Trains on one thread, and returns the model of the best epoch. `on_epoch` sees each epoch's
    /// losses, and can stop early with the best model so far. A diverging loss is an error.
    pub fn fit(
        &self,
        dataset: &Dataset,
        on_epoch: impl FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<(LearnedModel, History), LearningError> {
        let (architecture, vehicle) = (self.architecture, *dataset.vehicle());
        FlightModel::new(vehicle).map_err(SetupError::from)?;
        within("the share for validation", self.validation, [0.0, 0.9], "of the flights")?;
        let (time_step, maneuvers) = (time_step(dataset)?, maneuver_set(dataset)?);
        let (activation, loss): (_, &dyn Loss) = match architecture {
            Architecture::Action => (Activation::Softmax, &ClassEntropy),
            _ => (Activation::Linear, &MeanSquaredError::weighted(self.loss_weights.to_vec())),
        };
        let output = Layer::dense(output_width(architecture, &maneuvers), activation);
        let mut network = Network::random(6, &[&self.layers[..], &[output]].concat(), self.seed)?;

        // With a share of 0 or a single flight, there is nothing to split.
        let (training, held_out) = match Split::random(dataset.len(), self.validation, self.seed) {
            Ok(split) => (split.training, split.held_out),
            Err(_) => ((0..dataset.len()).collect(), Vec::new()),
        };
        let [training, held_out] =
            [&training, &held_out].map(|side| side.iter().filter_map(|&index| dataset.get(index)));
        let normaliser = Normaliser::fit(training.clone());
        let lessons = Lessons { architecture, normaliser, maneuvers: &maneuvers, time_step };
        let (training, held_out) = (lessons.examples(training)?, lessons.examples(held_out)?);
        let validation = (!held_out.is_empty()).then_some(&held_out);
        let history = self.trainer().fit(&mut network, loss, &training, validation, on_epoch)?;
        let model =
            LearnedModel { architecture, network, normaliser, maneuvers, vehicle, time_step };
        Ok((model, history))
    }

    fn trainer(&self) -> Trainer {
        let trainer = Trainer::new(Optimiser::adam(self.learning_rate))
            .epochs(self.epochs)
            .batch_size(self.batch_size)
            .decay(Decay::Cosine { floor: 0.01 })
            .clip(1.0)
            .seed(self.seed);
        self.patience.map_or(trainer, |epochs| trainer.patience(epochs))
    }
}
