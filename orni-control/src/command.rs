//! What a pilot answers.

use serde::{Deserialize, Serialize};

/// The controls to apply now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// Tail deflection (rad).
    pub tail: f64,
    /// Flapping frequency (Hz); 0 is a glide.
    pub frequency: f64,
    /// The setpoint of the roll loop (rad); always 0 for the published model.
    #[serde(default)]
    pub roll: f64,
    /// When this frequency began, with the wing's phase at zero (s). The tail and the roll change
    /// without restarting the stroke.
    pub since: f64,
    /// When it is next due to change (s). For the best accuracy, ask again exactly then.
    pub until: f64,
    /// How far it can be trusted.
    pub guidance: Guidance,
}

/// What the flight model foresees under a [`Command`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Guidance {
    /// The flight meets the goal, and keeps the limits and the clearance.
    OnTarget,
    /// It keeps the limits and the clearance, but falls short of the goal.
    Nearest,
    /// It comes inside the clearance or passes a limit, but touches nothing.
    Recovering,
    /// The latest measurement was unusable or is old, so the last good plan goes on.
    LastGoodPlan,
    /// There is no plan. The command is an escape, or a plain glide if nothing has been measured.
    SafeGlide,
    /// The goal has been met. The command is an escape, in case the flight goes on.
    Finished,
    /// The way to the goal led into or too near the site, or will not meet it, and has been left for an
    /// escape that touches nothing. Another attempt may follow.
    Aborting,
    /// The goal has been passed without being met. The command is an escape.
    Missed,
    /// An impact or a tumble is foreseen.
    Emergency,
}

impl Guidance {
    /// Whether it warns that the flight is not going to plan.
    pub fn is_warning(self) -> bool {
        !matches!(self, Self::OnTarget | Self::Nearest | Self::Recovering | Self::Finished)
    }
}
