//! The loop that turns a network into a path.

use orni_data::Normaliser;
use orni_dynamics::State;
use orni_nn::Runner;

/// The most steps in a path: 10 km at 1 m a step.
const MAX_STEPS: usize = 10_000;
/// A step that gains less ground than this makes no headway (m/s).
const MIN_HEADWAY: f64 = 0.05;

/// The goal as the networks know it: a position, at rest and level.
pub(super) fn goal_state(x: f64, z: f64) -> State {
    State::default().at(x, z)
}

/// A network, and how it sees states.
#[derive(Clone, Debug)]
pub(super) struct Rollout {
    pub runner: Runner,
    pub normaliser: Normaliser,
    /// The time from one state to the next (s).
    pub time_step: f64,
}

impl Rollout {
    /// Shows the network a state, and has `advance` turn that state and the network's answer into
    /// the next. It stops at the goal's x, when a step makes no headway, or when there is no next.
    pub(super) fn run(
        &mut self,
        start: State,
        goal: State,
        mut advance: impl FnMut(State, &[f32]) -> Option<State>,
    ) {
        self.runner.reset();
        let (mut state, mut behind) = (start, f64::NEG_INFINITY);
        for _ in 0..MAX_STEPS {
            if !(state.x < goal.x && state.x - behind >= MIN_HEADWAY * self.time_step) {
                return;
            }
            let answer = self.runner.step(&self.normaliser.encode(state, goal));
            let Some(next) = advance(state, answer) else { return };
            (behind, state) = (state.x, next);
        }
    }
}
