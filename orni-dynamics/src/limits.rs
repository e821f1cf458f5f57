//! What a flight may not do.

use serde::{Deserialize, Serialize};

use crate::Maneuver;

/// The least airspeed that the model covers (m/s). At rest there is no angle of attack.
pub const MIN_AIRSPEED: f64 = 0.05;
/// The greatest airspeed that the model covers (m/s).
pub const MAX_AIRSPEED: f64 = 100.0;
/// The longest maneuver (s).
pub const MAX_DURATION: f64 = 3600.0;

/// The limits of a vehicle. Besides these, it never flies tail first: `u ≥ 0`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The most nose-up tail deflection (rad).
    pub min_tail: f64,
    /// The most nose-down tail deflection (rad).
    pub max_tail: f64,
    /// The slowest flapping (Hz).
    pub min_frequency: f64,
    /// The fastest flapping (Hz).
    pub max_frequency: f64,
    /// The shortest maneuver, other than a plan's last (s).
    pub min_duration: f64,
    /// The greatest pitch, up or down (rad).
    pub max_pitch: f64,
    /// The least airspeed while flapping (m/s). Below it the flapping equations can diverge.
    pub min_flapping_speed: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            min_tail: -6f64.to_radians(),
            max_tail: 0.0,
            min_frequency: 4.0,
            max_frequency: 7.0,
            min_duration: 0.2,
            max_pitch: 60f64.to_radians(),
            min_flapping_speed: 1.5,
        }
    }
}

/// A limit that a maneuver or its flight breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Violation {
    /// See [`Limits::min_tail`] and [`Limits::max_tail`].
    #[error("the tail deflection is outside the vehicle's range")]
    Tail,
    /// See [`Limits::min_frequency`] and [`Limits::max_frequency`].
    #[error("the flapping frequency is neither 0 nor in the vehicle's range")]
    Frequency,
    /// See [`Limits::min_duration`] and [`MAX_DURATION`].
    #[error("a maneuver is shorter than the vehicle's minimum or longer than an hour")]
    Duration,
    /// See [`Limits::max_pitch`].
    #[error("the pitch passes the vehicle's limit")]
    Pitch,
    /// `u < 0`.
    #[error("the vehicle flies tail first")]
    Backwards,
    /// See [`Limits::min_flapping_speed`], [`MIN_AIRSPEED`] and [`MAX_AIRSPEED`].
    #[error("the airspeed leaves the range that the model covers")]
    Airspeed,
}

impl Limits {
    /// Checks a maneuver's controls and duration. The `last` of a plan may be as short as it likes.
    pub fn check(&self, maneuver: Maneuver, last: bool) -> Result<(), Violation> {
        let shortest = if last { 0.0 } else { self.min_duration };
        if !(self.min_tail..=self.max_tail).contains(&maneuver.tail) {
            Err(Violation::Tail)
        } else if maneuver.is_flapping()
            && !(self.min_frequency..=self.max_frequency).contains(&maneuver.frequency)
        {
            Err(Violation::Frequency)
        } else if !(shortest..=MAX_DURATION).contains(&maneuver.duration) {
            Err(Violation::Duration)
        } else {
            Ok(())
        }
    }

    /// The nearest maneuver that passes [`check`](Self::check). A glide stays a glide.
    pub fn clamp(&self, maneuver: Maneuver, last: bool) -> Maneuver {
        // `max` then `min`, unlike `f64::clamp`, maps NaN to the lower bound and cannot panic.
        let frequency = maneuver.frequency.max(self.min_frequency).min(self.max_frequency);
        let shortest = if last { 0.0 } else { self.min_duration };
        Maneuver {
            tail: maneuver.tail.max(self.min_tail).min(self.max_tail),
            frequency: if maneuver.is_flapping() { frequency } else { 0.0 },
            duration: maneuver.duration.max(shortest).min(MAX_DURATION),
        }
    }
}
