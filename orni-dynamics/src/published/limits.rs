//! What a flight may not do.

use serde::{Deserialize, Serialize};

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
