//! What a solver returns.

use orni_planner::{Ornithopter, Peaks, Prediction};
use serde::{Serialize, Serializer};

use crate::{FlightModel, Plan};

/// An answer and the time that it took. Serialised, it is a line of `orni plan --json`, which for a
/// plan can be read back as a [`Plan`].
#[derive(Clone, Debug, Serialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct Solution<M: Ornithopter = FlightModel> {
    /// The plan or prediction.
    #[serde(flatten)]
    pub answer: Answer<M>,
    /// How hard a plan works the vehicle, unless it is one of a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peaks: Option<Peaks>,
    /// The whole call, its final check included (s).
    pub planning_time: f64,
}

/// Maneuvers that have been flown, or states that have only been predicted.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged, bound = "")]
pub enum Answer<M: Ornithopter = FlightModel> {
    /// A verified plan, whatever its status.
    Plan(Plan<M>),
    /// States that no vehicle need be able to fly.
    Prediction(#[serde(serialize_with = "as_predicted")] Prediction),
}

impl<M: Ornithopter> PartialEq for Solution<M> {
    fn eq(&self, other: &Self) -> bool {
        (&self.answer, &self.peaks, self.planning_time)
            == (&other.answer, &other.peaks, other.planning_time)
    }
}

impl<M: Ornithopter> PartialEq for Answer<M> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plan(a), Self::Plan(b)) => a == b,
            (Self::Prediction(a), Self::Prediction(b)) => a == b,
            _ => false,
        }
    }
}

impl<M: Ornithopter> Solution<M> {
    /// Whether it is a plan that reaches its goal, or a prediction.
    pub fn is_success(&self) -> bool {
        self.plan().is_none_or(Plan::is_reached)
    }

    /// The plan, unless it is a prediction.
    pub fn plan(&self) -> Option<&Plan<M>> {
        match &self.answer {
            Answer::Plan(plan) => Some(plan),
            Answer::Prediction(_) => None,
        }
    }

    /// The distance from its last state to the goal (m).
    pub fn miss(&self) -> f64 {
        match &self.answer {
            Answer::Plan(plan) => plan.miss,
            Answer::Prediction(prediction) => prediction.miss,
        }
    }
}

fn as_predicted<S: Serializer>(prediction: &Prediction, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Predicted {
        status: &'static str,
        states: Vec<[f64; 6]>,
        miss: f64,
        time_step: f64,
        duration: f64,
    }
    let &Prediction { miss, time_step, duration, .. } = prediction;
    let states = prediction.states.iter().map(|state| state.to_array()).collect();
    Predicted { status: "predicted", states, miss, time_step, duration }.serialize(serializer)
}
