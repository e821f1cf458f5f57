//! States as a network sees them.

use core::array::from_fn;

use orni_dynamics::State;
use serde::{Deserialize, Serialize};

use crate::Trajectory;

/// A component that varies less than this, in its SI unit, counts as constant.
const LEAST_SCALE: f64 = 1e-6;

/// `goal - state`, in the order of [`State::to_array`].
pub fn distance_to_goal(state: State, goal: State) -> [f64; 6] {
    let (state, goal) = (state.to_array(), goal.to_array());
    from_fn(|i| goal[i] - state[i])
}

/// Turns a state into its [distance to the goal](distance_to_goal), with each component divided by
/// its standard deviation. Nothing is centred, so zero still means arrival.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 6]", into = "[f64; 6]")]
pub struct Normaliser {
    /// Finite, and at least `LEAST_SCALE`.
    scales: [f64; 6],
}

impl Normaliser {
    /// Takes the sample standard deviations over every state of `flights` and, for each flight, the
    /// goal itself. Give it the training flights only. A constant component gets a scale of 1.
    pub fn fit<'a>(flights: impl IntoIterator<Item = Trajectory<'a>>) -> Self {
        let (mut count, mut mean, mut squares) = (0.0, [0.0; 6], [0.0; 6]);
        for flight in flights {
            for &state in flight.states().iter().chain([&flight.goal()]) {
                count += 1.0;
                for (i, value) in distance_to_goal(state, flight.goal()).into_iter().enumerate() {
                    let surprise = value - mean[i];
                    mean[i] += surprise / count;
                    squares[i] += surprise * (value - mean[i]);
                }
            }
        }
        squares.map(|sum| libm::sqrt(sum / (count - 1.0))).into()
    }

    /// What each component is divided by, in its SI unit.
    pub fn scales(&self) -> [f64; 6] {
        self.scales
    }

    /// The scaled distance from `state` to `goal`.
    pub fn encode(&self, state: State, goal: State) -> [f32; 6] {
        let distance = distance_to_goal(state, goal);
        from_fn(|i| (distance[i] / self.scales[i]) as f32)
    }

    /// The state that is the scaled `distance` from `goal`.
    pub fn decode(&self, distance: [f32; 6], goal: State) -> State {
        let goal = goal.to_array();
        State::from_array(from_fn(|i| goal[i] - f64::from(distance[i]) * self.scales[i]))
    }
}

/// From the scales. One that is tiny, negative or not finite becomes 1.
impl From<[f64; 6]> for Normaliser {
    fn from(scales: [f64; 6]) -> Self {
        let usable = |scale: f64| scale.is_finite() && scale >= LEAST_SCALE;
        Self { scales: scales.map(|scale| if usable(scale) { scale } else { 1.0 }) }
    }
}

impl From<Normaliser> for [f64; 6] {
    fn from(normaliser: Normaliser) -> Self {
        normaliser.scales
    }
}
