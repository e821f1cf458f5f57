//! The architectures that predict states.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use orni_dynamics::{FlightModel, State};
use orni_metrics::crossing;
use orni_nn::Runner;
use serde::{Deserialize, Serialize};

use super::rollout::{Rollout, goal_state};
use crate::{Architecture, LearnedModel, ModelError, Problem, ProblemError};

/// A step this many times longer than its airspeed allows is a leap, and not a flight. A network
/// leaps when the goal is far outside what it learned.
const LEAP: f64 = 2.5;

/// States that a network expects a flight to pass through. Unlike a [`Plan`](crate::Plan) it has no
/// controls, and nothing says that any vehicle can fly it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The start, and then a state every `time_step`. The last is cut at the goal's x, unless the
    /// network gave out before there.
    pub states: Vec<State>,
    /// The time from one state to the next (s).
    pub time_step: f64,
    /// The time of the last state (s).
    pub duration: f64,
    /// The distance from the last state to the goal (m).
    pub miss: f64,
}

/// Runs a sequence to sequence, decoder or integrator model, for the vehicle that it learned from.
/// The path drifts with the wind, but the network does not see the rest of the site.
///
/// ```
/// use orni_dynamics::State;
/// use orni_planner::{Architecture, Goal, LearnedModel, Predictor, Problem};
///
/// let mut decoder = Predictor::new(LearnedModel::embedded(Architecture::Decoder))?;
/// let prediction = decoder.predict(&Problem::new(State::level(4.257), Goal::at(60.0, -20.0)))?;
/// assert!(prediction.miss < 1.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Predictor {
    rollout: Rollout,
    integrates: bool,
    model: FlightModel,
}

impl Predictor {
    /// A predictor for a model of any architecture but action prediction.
    pub fn new(model: LearnedModel) -> Result<Self, ModelError> {
        let LearnedModel { architecture, network, normaliser, vehicle, time_step, .. } = model;
        if architecture == Architecture::Action {
            return Err(ModelError::ChoosesManeuvers);
        }
        let rollout = Rollout { runner: Runner::new(network), normaliser, time_step };
        Ok(Self {
            rollout,
            integrates: architecture == Architecture::Integrator,
            model: FlightModel::new(vehicle)?,
        })
    }

    /// The whole path from the start alone, with the network fed its own outputs.
    pub fn predict(&mut self, problem: &Problem) -> Result<Prediction, ProblemError> {
        self.follow(problem, &[])
    }

    /// Predicts one step ahead of a flight under way. `measured` holds the states after the start,
    /// one each time step, and state `i` of the result is predicted from those before it. Where
    /// they run out, the network goes on from its own outputs.
    pub fn follow(
        &mut self,
        problem: &Problem,
        measured: &[State],
    ) -> Result<Prediction, ProblemError> {
        problem.validate_for(&self.model)?;
        let Self { rollout, integrates, .. } = self;
        let (normaliser, time_step) = (rollout.normaliser, rollout.time_step);
        let (goal, wind) = (goal_state(problem.goal.x, problem.goal.z), problem.site.wind());
        let mut measured = measured.iter().copied().take_while(|state| state.x < goal.x).fuse();
        let (mut states, mut duration) = (vec![problem.start], 0.0);
        rollout.run(problem.start, goal, |from, answer| {
            let (base, gain) = match integrates {
                true => (normaliser.encode(from, goal), time_step as f32),
                false => ([0.0; 6], 1.0),
            };
            let next = normaliser.decode(from_fn(|i| base[i] + gain * answer[i]), goal);
            let reach = LEAP * time_step * from.airspeed().max(next.airspeed());
            let finite = next.to_array().iter().all(|value| value.is_finite());
            if !(finite && next.distance_to(from.x, from.z) <= reach) {
                return None;
            }
            let next = next.at(next.x + wind[0] * time_step, next.z + wind[1] * time_step);
            let arrival = crossing(&[from, next], goal.x);
            duration += time_step * arrival.map_or(1.0, |end| (end.x - from.x) / (next.x - from.x));
            states.push(arrival.unwrap_or(next));
            arrival.is_none().then(|| measured.next().unwrap_or(next))
        });
        let miss = states[states.len() - 1].distance_to(goal.x, goal.z);
        Ok(Prediction { states, time_step, duration, miss })
    }
}
