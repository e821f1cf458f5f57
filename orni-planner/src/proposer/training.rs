//! Making a proposer for a vehicle.

use core::ops::ControlFlow;

use ndarray::ArrayView2;
use orni_dynamics::{Airframe, FlightModel};
use orni_nn::{Decay, Epoch, Examples, Network, Optimiser, Runner, Trainer};
use orni_trajectory::SetupError;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::loss::{ProposerLoss, TailLoss};
use super::{Lesson, NeuralProposer, Trainable};
use crate::learned::LearningError;
use crate::range::within;

/// Each round's share of the problems, share of the epochs, and learning rate.
const ROUNDS: [(f64, f64, f32); 3] = [(0.15, 0.3, 6e-3), (0.35, 0.3, 4e-3), (0.5, 0.4, 2e-3)];
/// Problems are solved this many at a time, between reports of progress.
const CHUNK: usize = 512;
const MAX_PROBLEMS: usize = 2_000_000;
const STOPPED: LearningError =
    LearningError::Unsuitable("training was stopped before its first epoch");

/// Generates data for a vehicle and trains its [proposer](NeuralProposer). The result depends on the settings and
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
#[derive(Clone, Debug)]
pub struct ProposerTraining<M: Trainable = FlightModel> {
    vehicle: M::Vehicle,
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

impl<M: Trainable> Copy for ProposerTraining<M> {}

impl<M: Trainable> ProposerTraining<M> {
    /// With as many problems and epochs as take a few minutes.
    pub fn new<V: Airframe<Model = M>>(vehicle: V) -> Self
    where
        M: Trainable<Vehicle = V>,
    {
        let (problems, epochs) = (M::CURRICULUM.problems, M::CURRICULUM.epochs);
        Self { vehicle, problems, epochs, tail_loss: TailLoss::default(), seed: 0 }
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
    ) -> Result<NeuralProposer<M>, LearningError> {
        let model = self.vehicle.model().map_err(SetupError::from)?;
        within("problems", self.problems as f64, [100.0, MAX_PROBLEMS as f64], "in all")?;
        within("epochs", self.epochs as f64, [1.0, 1e6], "in all")?;
        let (teacher, (_, inputs, outputs)) = (model.teacher(), M::PROPOSER);
        let mut network = Network::random(inputs, M::CURRICULUM.layers, self.seed)?;
        let mut sets = [(); 2].map(|()| Examples::new(inputs, 2 * outputs));
        let (mut pupil, mut solved, mut trained) = (None::<NeuralProposer<M>>, 0, 0);
        let mut report = |solved: usize, trained: usize, epoch| {
            let done = solved as f64 / self.problems as f64 + trained as f64 / self.epochs as f64;
            progress(&ProposerProgress { done: (0.5 * done).min(1.0), epoch })
        };
        for (round, (problems, epochs, rate)) in (0..).zip(ROUNDS) {
            let end = solved + (problems * self.problems as f64) as usize;
            // The first round's plans start from sketches alone, and agree less with one another.
            if round == 1 {
                sets = [(); 2].map(|()| Examples::new(inputs, 2 * outputs));
            }
            while solved < end {
                let numbers = solved..end.min(solved + CHUNK);
                let lessons: Vec<_> = (numbers.clone().into_par_iter().with_min_len(16))
                    .map_init(
                        || pupil.clone(),
                        |pupil, number| {
                            let mut random = ChaCha8Rng::seed_from_u64(self.seed);
                            random.set_stream(number as u64);
                            teacher(pupil.as_mut().map(NeuralProposer::network), &mut random)
                        },
                    )
                    .collect();
                for (number, lessons) in numbers.clone().zip(lessons) {
                    let set = &mut sets[usize::from(number % 32 == 31)];
                    lessons.iter().try_for_each(|lesson| add(set, inputs, lesson))?;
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
            let (loss, mut flow) =
                (ProposerLoss(self.tail_loss, M::CURRICULUM.outputs), ControlFlow::Continue(()));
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
            pupil = Some(NeuralProposer::new(self.vehicle, Runner::new(network.clone())));
            if flow.is_break() {
                break;
            }
        }
        pupil.ok_or(STOPPED)
    }
}

fn add(set: &mut Examples, width: usize, lesson: &Lesson) -> Result<(), orni_nn::Error> {
    let steps = lesson.inputs.len() / width;
    let [inputs, targets] = [&lesson.inputs, &lesson.targets].map(|values| {
        ArrayView2::from_shape((steps, values.len() / steps), values)
            .expect("a lesson has whole steps")
    });
    set.push(inputs, targets)
}
