//! Training and evaluating networks.

use std::num::NonZeroUsize;

use orni::nn::Epoch;
use orni::planner::{NeuralProposer, ProposerTraining, Trainable, Training};
use orni_cli::set;
use pyo3::prelude::*;

use crate::convert::{Object, encode};
use crate::data::Dataset;
use crate::error::OrRaise;
use crate::network::{Kind, Network};
use crate::vehicle::{Either, Vehicle};
use crate::watch::{Progress, on_threads, watch, watch_keeping};

/// A proposer's training has nothing to count, so its progress is in hundredths.
const PERCENT: usize = 100;

/// The network, its epochs, the one that was kept, their drawing, and what interrupted it.
type Trained<'py> = (Network, Object<'py>, Option<usize>, String, Option<Object<'py>>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    epochs: usize,
    seed: u64,
    units: Option<usize>,
    batch_size: Option<usize>,
    learning_rate: Option<f32>,
    patience: Option<usize>,
    validation: Option<f64>,
    loss_weights: Option<[f32; 6]>,
}

#[pyfunction]
pub fn train<'py>(
    architecture: &str,
    dataset: &Dataset,
    settings: Settings,
    listener: &Object<'py>,
) -> PyResult<Trained<'py>> {
    let mut training = Training::new(architecture.parse().or_raise()?);
    training = training.epochs(settings.epochs).seed(settings.seed);
    training = set(training, settings.units, Training::units);
    training = set(training, settings.batch_size, Training::batch_size);
    training = set(training, settings.learning_rate, Training::learning_rate);
    training = set(training, settings.patience, Training::patience);
    training = set(training, settings.validation, Training::validation);
    training = set(training, settings.loss_weights, Training::loss_weights);
    keep_best(listener, |progress| {
        progress.expect(settings.epochs);
        let (model, history) = training.fit(&dataset.0, |_| progress.step()).or_raise()?;
        Ok((Kind::Learned(model), history.epochs, Some(history.best)))
    })
}

#[pyfunction]
pub fn train_proposer<'py>(
    vehicle: &Vehicle,
    problems: Option<usize>,
    epochs: Option<usize>,
    seed: u64,
    threads: Option<NonZeroUsize>,
    listener: &Object<'py>,
) -> PyResult<Trained<'py>> {
    let job = Job { problems, epochs, seed, threads };
    keep_best(listener, |progress| match &vehicle.0 {
        Either::Published(model) => {
            job.run(ProposerTraining::new(*model.vehicle()), Kind::Proposer, progress)
        }
        Either::Averaged(model) => {
            job.run(ProposerTraining::new(*model.vehicle()), Kind::AveragedProposer, progress)
        }
    })
}

type Outcome = (Kind, Vec<Epoch>, Option<Epoch>);

struct Job {
    problems: Option<usize>,
    epochs: Option<usize>,
    seed: u64,
    threads: Option<NonZeroUsize>,
}

impl Job {
    fn run<M: Trainable>(
        &self,
        mut training: ProposerTraining<M>,
        kind: fn(NeuralProposer<M>) -> Kind,
        progress: &Progress,
    ) -> PyResult<Outcome> {
        training = set(training.seed(self.seed), self.problems, ProposerTraining::problems);
        training = set(training, self.epochs, ProposerTraining::epochs);
        progress.expect(PERCENT);
        let mut epochs = Vec::new();
        let proposer = on_threads(self.threads, || {
            training.fit(|report| {
                epochs.extend(report.epoch);
                progress.reach((report.done * PERCENT as f64).round() as usize)
            })
        })?;
        // Each round has other flights, so no epoch's loss is the best of all.
        Ok((kind(proposer), epochs, None))
    }
}

/// Watches a training, and hands back its best network even if it is interrupted.
fn keep_best<'py>(
    listener: &Object<'py>,
    work: impl FnOnce(&Progress) -> PyResult<Outcome> + Send,
) -> PyResult<Trained<'py>> {
    let py = listener.py();
    match watch_keeping(listener, work)? {
        (Err(error), interruption) => Err(interruption.unwrap_or(error)),
        (Ok((kind, epochs, kept)), interruption) => {
            let svg = orni_cli::plot::losses(&epochs, kept).or_raise()?;
            let raised = interruption.map(|error| error.into_value(py).into_bound(py).into_any());
            Ok((Network(kind), encode(py, &epochs)?, kept.map(|kept| kept.number), svg, raised))
        }
    }
}

#[pyfunction]
pub fn evaluate<'py>(
    network: &Network,
    dataset: &Dataset,
    threads: Option<NonZeroUsize>,
    listener: &Object<'py>,
) -> PyResult<Object<'py>> {
    let (model, dataset) = (network.learned()?, &dataset.0);
    let evaluation = watch(listener, |progress| {
        progress.expect(dataset.len());
        on_threads(threads, || orni::planner::evaluate(model, dataset, |done| progress.reach(done)))
    })?;
    encode(listener.py(), &evaluation)
}
