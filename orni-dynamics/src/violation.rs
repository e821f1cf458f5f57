//! The limits that a flight can break.

use serde::{Deserialize, Serialize};

/// A limit that a maneuver or its flight breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Violation {
    /// The limits `min_tail` and `max_tail`.
    #[error("the tail deflection is outside the vehicle's range")]
    Tail,
    /// The limits `min_frequency` and `max_frequency`.
    #[error("the flapping frequency is neither 0 nor in the vehicle's range")]
    Frequency,
    /// The limit `min_duration`, and [`MAX_DURATION`](crate::MAX_DURATION).
    #[error("a maneuver is shorter than the vehicle's minimum or longer than an hour")]
    Duration,
    /// The limit `max_pitch`.
    #[error("the pitch passes the vehicle's limit")]
    Pitch,
    /// `u < 0`.
    #[error("the vehicle flies tail first")]
    Backwards,
    /// A limit on airspeed, or the range in which the equations can be integrated.
    #[error("the airspeed leaves the range that the vehicle and its model allow")]
    Airspeed,
    /// The limit `max_roll`.
    #[error("the roll command is outside the vehicle's range")]
    Roll,
    /// The limit `max_attack`.
    #[error("the angle of attack passes the vehicle's limit")]
    Attack,
    /// The limit `max_load`.
    #[error("the load factor passes the vehicle's limit")]
    Load,
    /// The range of a control of your own model.
    #[error("a control is outside its range")]
    Control,
    /// A limit on the motion of your own model.
    #[error("the motion passes one of the model's limits")]
    Motion,
    /// Millions of steps for each second, as from a pitch rate of 1e9 rad/s.
    #[error("the state changes too fast to follow")]
    Abrupt,
}

/// Describes one of a model's [residuals](crate::Model::residuals).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limit {
    /// What reports call it.
    pub name: &'static str,
    /// What it is to pass it.
    pub violation: Violation,
    /// Whether it depends on the controls, and so can be broken the moment that they change.
    pub depends_on_control: bool,
}

impl Limit {
    /// A limit on the motion alone.
    pub const fn new(name: &'static str, violation: Violation) -> Self {
        Self { name, violation, depends_on_control: false }
    }

    /// The same, but it depends on the controls too.
    #[must_use]
    pub const fn depending_on_control(self) -> Self {
        Self { depends_on_control: true, ..self }
    }
}

/// A residual for each radian past a limit on an angle.
pub(crate) const PER_RADIAN: f64 = 10.0;
/// A residual for each m/s past a limit on airspeed.
pub(crate) const PER_SPEED: f64 = 2.0;
