//! What goes into a control loop's update, and what comes out.

use orni_dynamics::{MAX_AIRSPEED, State};
use serde::{Deserialize, Serialize};

/// What the sensors say. A [`State`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The state, whose `u` and `w` are relative to the air.
    pub state: State,
    /// Velocity over the ground, forward and up (m/s). With it, gusts can be told from steady wind.
    pub ground_velocity: Option<[f64; 2]>,
}

impl Measurement {
    /// A state with the velocity over the ground, forward and up (m/s).
    pub fn with_ground_velocity(state: State, ground_velocity: [f64; 2]) -> Self {
        Self { state, ground_velocity: Some(ground_velocity) }
    }

    /// Whether it can be let into the estimate of the wind, which would keep a wild value for long.
    pub(super) fn is_plausible(&self) -> bool {
        let air = self.state.ground_velocity([0.0; 2]);
        let ground = self.ground_velocity.unwrap_or(air);
        self.state.to_array().iter().all(|value| value.is_finite())
            && air.iter().chain(&ground).all(|speed| speed.abs() <= MAX_AIRSPEED)
    }
}

impl From<State> for Measurement {
    fn from(state: State) -> Self {
        Self { state, ground_velocity: None }
    }
}

/// The controls to apply now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// Tail deflection (rad).
    pub tail: f64,
    /// Flapping frequency (Hz); 0 is a glide.
    pub frequency: f64,
    /// When this command was first given, which is when the wing's phase was zero (s).
    pub since: f64,
    /// When it is next due to change (s). For the best accuracy, ask again exactly then.
    pub until: f64,
    /// How far it can be trusted.
    pub guidance: Guidance,
}

/// Where a [`Command`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Guidance {
    /// A plan that was verified to reach the goal at the last replan.
    OnTarget,
    /// A plan that was verified to be safe at the last replan, but falls short of the goal.
    Nearest,
    /// The latest measurement was unusable or gave no safe plan, so the last good plan goes on.
    LastGoodPlan,
    /// There is no plan. This is the flattest glide, which knows nothing of the site.
    SafeGlide,
    /// The plan has been flown to its end, and the command is that same glide.
    Finished,
}
