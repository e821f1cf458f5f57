//! Judging a model against flights.

use core::ops::ControlFlow;

use orni_data::{Dataset, Trajectory};
use orni_dynamics::State;
use orni_metrics::{Summary, cost, precision, timed, trajectory_error};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::LearningError;
use crate::{
    ActionPlanner, Architecture, Budget, Goal, LearnedModel, Plan, Planner, Predictor, Problem,
    ProblemError, Refiner,
};

/// The flights between reports of progress.
const ROUND: usize = 1000;
/// How many predictions are refined and flown, which takes far longer than making them.
const MAX_FLOWN: usize = 1000;

/// How a model does on the problems of a data set, beside the data set's own flights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The energy of the plans (J). Predicted states have none.
    pub cost: Option<Summary>,
    /// The time to make each path (s).
    pub time: Summary,
    /// The [distance](orni_metrics::precision) from each path's end to its goal (m).
    pub precision: Summary,
    /// The [mean difference](orni_metrics::trajectory_error) in height from the recorded flight (m).
    pub trajectory_error: Summary,
    /// For a model that predicts states, how its paths fly.
    pub flown: Option<FlownEvaluation>,
    /// The energy of the recorded flights (J).
    pub reference_cost: Summary,
    /// The precision of the recorded flights (m).
    pub reference_precision: Summary,
}

/// The plans that [`Refiner::follow`] makes of the predictions for the first 1,000 flights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FlownEvaluation {
    /// How many end within 5 cm of their goal, and within the vehicle's limits.
    pub reached: usize,
    /// The distance from each flight's end to its goal (m).
    pub miss: Summary,
    /// The energy of the plans (J).
    pub cost: Summary,
}

struct Score {
    cost: Option<f64>,
    time: f64,
    precision: f64,
    trajectory_error: f64,
    refined: Option<Box<Plan>>,
}

#[derive(Clone)]
enum Subject {
    Planner { planner: Box<ActionPlanner>, time_step: f64 },
    Predictor { predictor: Box<Predictor>, refiner: Box<Refiner>, follows: bool },
}

/// Gives `model` the start and goal of every flight in `dataset`, on rayon's threads. A sequence to
/// sequence model is also fed the recorded states but the last. `progress` is told how many flights
/// are done, and can stop early with the figures for those.
pub fn evaluate(
    model: &LearnedModel,
    dataset: &Dataset,
    mut progress: impl FnMut(usize) -> ControlFlow<()>,
) -> Result<Evaluation, LearningError> {
    let subject = Subject::new(model, dataset)?;
    let mut scores = Vec::with_capacity(dataset.len());
    let mut flights = dataset.iter().enumerate();
    while scores.len() < dataset.len() {
        let round: Vec<_> = flights.by_ref().take(ROUND).collect();
        let score = |subject: &mut Subject, &(flight, recorded)| {
            subject
                .score(recorded, flight < MAX_FLOWN)
                .map_err(|cause| LearningError::Flight { flight, cause })
        };
        let round: Vec<_> =
            round.par_iter().with_min_len(32).map_init(|| subject.clone(), score).collect();
        for score in round {
            scores.push(score?);
        }
        if progress(scores.len()).is_break() {
            break;
        }
    }
    summarise(&scores, dataset).ok_or(LearningError::Unsuitable("the data set has no flights"))
}

fn summarise(scores: &[Score], dataset: &Dataset) -> Option<Evaluation> {
    let of = |figure: fn(&Score) -> Option<f64>| Summary::of(scores.iter().filter_map(figure));
    let recorded = || dataset.iter().take(scores.len());
    let plans = || scores.iter().filter_map(|score| score.refined.as_deref());
    let reached = plans().filter(|plan| plan.is_reached()).count();
    let flown = Summary::of(plans().map(|plan| plan.miss))
        .zip(Summary::of(plans().map(|plan| plan.energy)))
        .map(|(miss, cost)| FlownEvaluation { reached, miss, cost });
    Some(Evaluation {
        flown,
        cost: of(|score| score.cost),
        time: of(|score| Some(score.time))?,
        precision: of(|score| Some(score.precision))?,
        trajectory_error: of(|score| Some(score.trajectory_error))?,
        reference_cost: Summary::of(recorded().map(|f| cost(dataset.vehicle(), f.maneuvers())))?,
        reference_precision: Summary::of(recorded().map(|flight| flight.miss()))?,
    })
}

impl Subject {
    fn new(model: &LearnedModel, dataset: &Dataset) -> Result<Self, LearningError> {
        let follows = model.architecture == Architecture::Seq2seq;
        if follows
            && !dataset.is_empty()
            && (dataset.time_step() / model.time_step - 1.0).abs() > 0.01
        {
            let reason = "a seq2seq model needs flights with the time step that it learned from";
            return Err(LearningError::Unsuitable(reason));
        }
        Ok(if model.architecture == Architecture::Action {
            let planner = ActionPlanner::with_model(model.clone(), *dataset.vehicle())?;
            Self::Planner { planner: Box::new(planner), time_step: model.time_step }
        } else {
            Self::Predictor {
                predictor: Box::new(Predictor::new(model.clone())?),
                refiner: Box::new(Refiner::new(*dataset.vehicle())?),
                follows,
            }
        })
    }

    fn score(&mut self, recorded: Trajectory<'_>, fly: bool) -> Result<Score, ProblemError> {
        let (goal, states) = (recorded.goal(), recorded.states());
        let problem = Problem::new(recorded.start(), Goal::at(goal.x, goal.z));
        let mut refined = None;
        let (path, cost, time): (Vec<State>, _, _) = match self {
            Self::Planner { planner, time_step } => {
                let (plan, time) = timed(|| planner.plan(&problem));
                let plan = plan?;
                // Sampled as the recorded flights are.
                let path = plan.setpoints(planner.model(), *time_step).map(|point| point.state);
                (path.collect(), Some(plan.energy), time)
            }
            Self::Predictor { predictor, refiner, follows } => {
                let measured = states.get(1..states.len() - 1).filter(|_| *follows);
                let (prediction, time) =
                    timed(|| predictor.follow(&problem, measured.unwrap_or(&[])));
                let path = prediction?.states;
                if fly {
                    let plan = refined.insert(Box::default());
                    refiner.follow(&problem, &path, Budget::default(), plan)?;
                }
                (path, None, time)
            }
        };
        let trajectory_error = trajectory_error(&path, states);
        Ok(Score {
            cost,
            time,
            precision: precision(&path, [goal.x, goal.z]),
            trajectory_error,
            refined,
        })
    }
}
