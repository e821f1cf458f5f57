//! Making a proposer for a vehicle.

use core::ops::ControlFlow;

use ndarray::ArrayView2;
use orni_dynamics::{FlightModel, Vehicle};
use orni_nn::{Activation, Decay, Epoch, Examples, Layer, Network, Optimiser, Runner, Trainer};
use rayon::prelude::*;

use super::Proposer;
use super::coding::{INPUTS, OUTPUTS};
use super::lessons::{Lesson, Teacher};
use super::loss::{ProposerLoss, TailLoss};
use crate::problem::within;
use crate::scales::Scales;
use crate::{LearningError, SetupError};

/// 10,000 parameters, which leave a microcontroller with 128 KB of RAM room to plan.
const LAYERS: [Layer; 4] = [
    Layer::dense(32, Activation::Tanh),
    Layer::lstm(32),
    Layer::dense(32, Activation::Tanh),
    Layer::dense(OUTPUTS, Activation::Linear),
];
/// Each round's share of the problems, share of the epochs, and learning rate.
const ROUNDS: [(f64, f64, f32); 3] = [(0.15, 0.3, 6e-3), (0.35, 0.3, 4e-3), (0.5, 0.4, 2e-3)];
/// Problems are solved this many at a time, between reports of progress.
const CHUNK: usize = 512;
const MAX_PROBLEMS: usize = 2_000_000;
const STOPPED: LearningError =
    LearningError::Unsuitable("training was stopped before its first epoch");

/// Generates data for a vehicle and trains its [`Proposer`]. The result depends on the settings and
/// the processor's instruction set, and not on the number of threads.
///
/// It draws problems, optimises a plan for each, and trains on those. Two more rounds start the
/// optimiser from the network's own proposals, and also teach it to recover from its own mistakes.
///
/// ```no_run
/// use std::ops::ControlFlow;
///
/// use orni_dynamics::Vehicle;
/// use orni_planner::{HybridPlanner, ProposerTraining};
///
/// let mut vehicle = Vehicle::default();
/// vehicle.mass *= 1.4;
/// let proposer = ProposerTraining::new(vehicle).fit(|_| ControlFlow::Continue(()))?;
/// let planner = HybridPlanner::new(vehicle)?.with_proposer(proposer);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ProposerTraining {
    vehicle: Vehicle,
    problems: usize,
    epochs: usize,
    tail_loss: TailLoss,
    seed: u64,
}

/// How far [`ProposerTraining::fit`] has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProposerProgress {
    /// The share of the work that is done, roughly, from 0 to 1.
    pub done: f64,
    /// The epoch just finished, numbered across all rounds, or `None` while solving problems.
    pub epoch: Option<Epoch>,
}

impl ProposerTraining {
    /// 40,000 problems and 120 epochs, which take a few minutes.
    pub fn new(vehicle: Vehicle) -> Self {
        Self { vehicle, problems: 40_000, epochs: 120, tail_loss: TailLoss::default(), seed: 0 }
    }

    /// Sets the number of problems to solve, from 100 to 2,000,000. Each takes about 3 KB.
    #[must_use]
    pub fn problems(self, problems: usize) -> Self {
        Self { problems, ..self }
    }

    /// Sets the number of epochs, over all rounds.
    #[must_use]
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Sets the loss on the tail angle.
    #[must_use]
    pub fn tail_loss(self, tail_loss: TailLoss) -> Self {
        Self { tail_loss, ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Does the work. If `progress` breaks, it returns the best proposer so far, or an error if no
    /// epoch has finished yet.
    pub fn fit(
        &self,
        mut progress: impl FnMut(&ProposerProgress) -> ControlFlow<()>,
    ) -> Result<Proposer, LearningError> {
        let model = FlightModel::new(self.vehicle).map_err(SetupError::from)?;
        within("problems", self.problems as f64, [100.0, MAX_PROBLEMS as f64], "in all")?;
        within("epochs", self.epochs as f64, [1.0, 1e6], "in all")?;
        let scales = Scales::new(&model);
        let mut network = Network::random(INPUTS, &LAYERS, self.seed)?;
        let mut sets = [(); 2].map(|()| Examples::new(INPUTS, 2 * OUTPUTS));
        let (mut pupil, mut solved, mut trained) = (None, 0, 0);
        let mut report = |solved: usize, trained: usize, epoch| {
            let done = solved as f64 / self.problems as f64 + trained as f64 / self.epochs as f64;
            progress(&ProposerProgress { done: (0.5 * done).min(1.0), epoch })
        };
        for (round, (problems, epochs, rate)) in (0..).zip(ROUNDS) {
            let end = solved + (problems * self.problems as f64) as usize;
            // The first round's plans start from sketches alone, and agree less with one another.
            if round == 1 {
                sets = [(); 2].map(|()| Examples::new(INPUTS, 2 * OUTPUTS));
            }
            while solved < end {
                let numbers = solved..end.min(solved + CHUNK);
                let lessons: Vec<_> = (numbers.clone().into_par_iter().with_min_len(16))
                    .map_init(
                        || Teacher::new(&model, &scales, pupil.clone()),
                        |teacher, number| teacher.lessons(self.seed, number as u64),
                    )
                    .collect();
                for (number, lessons) in numbers.clone().zip(lessons) {
                    let set = &mut sets[usize::from(number % 32 == 31)];
                    lessons.iter().try_for_each(|lesson| add(set, lesson))?;
                }
                solved = numbers.end;
                if report(solved, trained, None).is_break() {
                    return pupil.ok_or(STOPPED);
                }
            }
            let [training, held_out] = &sets;
            if training.is_empty() {
                return Err(LearningError::Unsuitable(
                    "the vehicle can fly none of the problems drawn",
                ));
            }
            let trainer = Trainer::new(Optimiser::adam(rate))
                .batch_size(64)
                .epochs((epochs * self.epochs as f64).ceil() as usize)
                .decay(Decay::Cosine { floor: 0.01 })
                .clip(1.0)
                .seed(self.seed.wrapping_add(round));
            let (loss, mut flow) = (ProposerLoss(self.tail_loss), ControlFlow::Continue(()));
            trainer.fit(
                &mut network,
                &loss,
                training,
                Some(held_out).filter(|set| !set.is_empty()),
                |epoch| {
                    let mut epoch = *epoch;
                    (trained, epoch.number) = (trained + 1, trained + 1);
                    flow = report(solved, trained, Some(epoch));
                    flow
                },
            )?;
            pupil = Some(Proposer { vehicle: self.vehicle, runner: Runner::new(network.clone()) });
            if flow.is_break() {
                break;
            }
        }
        pupil.ok_or(STOPPED)
    }
}

fn add(set: &mut Examples, Lesson { inputs, targets }: &Lesson) -> Result<(), orni_nn::Error> {
    let (targets, _) = targets.as_flattened().as_flattened().as_chunks::<{ 2 * OUTPUTS }>();
    set.push(ArrayView2::from(&inputs[..]), ArrayView2::from(targets))
}
