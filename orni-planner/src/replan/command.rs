//! What goes into a control loop's update, and what comes out.

use orni_dynamics::{MAX_AIRSPEED, State};
use serde::{Deserialize, Serialize};

use crate::ProblemError;
use crate::range::within;
use orni_world::MAX_COORDINATE;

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
    pub fn new(state: State, ground_velocity: [f64; 2]) -> Self {
        Self { state, ground_velocity: Some(ground_velocity) }
    }

    /// Keeps wild values out of the estimate of the wind, which would hold them for long.
    pub(super) fn validate(&self) -> Result<(), ProblemError> {
        let State { x, z, u, w, pitch, pitch_rate } = self.state;
        let [forward, up] = self.ground_velocity.unwrap_or_default();
        let fields = [
            ("measured x", x, MAX_COORDINATE, "m"),
            ("measured z", z, MAX_COORDINATE, "m"),
            ("measured u", u, MAX_AIRSPEED, "m/s"),
            ("measured w", w, MAX_AIRSPEED, "m/s"),
            ("measured pitch", pitch, core::f64::consts::FRAC_PI_2, "rad"),
            ("measured pitch_rate", pitch_rate, 30.0, "rad/s"),
            ("measured forward ground velocity", forward, MAX_AIRSPEED, "m/s"),
            ("measured upward ground velocity", up, MAX_AIRSPEED, "m/s"),
        ];
        fields
            .into_iter()
            .try_for_each(|(field, value, most, unit)| within(field, value, [-most, most], unit))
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
    /// The flight cannot help coming inside the clearance or passing a limit. The plan steers out,
    /// and was verified to touch nothing.
    Recovering,
    /// The latest measurement was unusable or gave no safe plan, so the last good plan goes on.
    LastGoodPlan,
    /// There is no plan. This is the flattest glide, which knows nothing of the site.
    SafeGlide,
    /// The plan has been flown to the goal, and the command is that same glide.
    Finished,
}
