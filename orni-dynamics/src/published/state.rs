//! The x and the a of F(x, a).

use serde::{Deserialize, Serialize};

/// Where the vehicle is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// Position forward (m).
    pub x: f64,
    /// Position up (m).
    pub z: f64,
    /// Velocity through the air along the body's forward axis (m/s).
    pub u: f64,
    /// Velocity through the air along the body's down axis (m/s).
    pub w: f64,
    /// Pitch, nose up (rad).
    pub pitch: f64,
    /// Pitch rate (rad/s).
    pub pitch_rate: f64,
}

impl State {
    /// The names of the fields, in the order of [`to_array`](Self::to_array).
    pub const NAMES: [&'static str; 6] = ["x", "z", "u", "w", "pitch", "pitch_rate"];

    /// At the origin, flying level at `speed` m/s.
    pub fn level(speed: f64) -> Self {
        Self { u: speed, ..Self::default() }
    }

    /// The same motion at another position (m).
    #[must_use]
    pub fn at(self, x: f64, z: f64) -> Self {
        Self { x, z, ..self }
    }

    /// From `[x, z, u, w, pitch, pitch_rate]`.
    pub fn from_array([x, z, u, w, pitch, pitch_rate]: [f64; 6]) -> Self {
        Self { x, z, u, w, pitch, pitch_rate }
    }

    /// `[x, z, u, w, pitch, pitch_rate]`.
    pub fn to_array(self) -> [f64; 6] {
        [self.x, self.z, self.u, self.w, self.pitch, self.pitch_rate]
    }

    /// Speed through the air (m/s).
    pub fn airspeed(self) -> f64 {
        libm::hypot(self.u, self.w)
    }

    /// Velocity over the ground, forward and up, in a `wind` given the same way (m/s).
    pub fn ground_velocity(self, wind: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = libm::sincos(self.pitch);
        [self.u * cos + self.w * sin + wind[0], self.u * sin - self.w * cos + wind[1]]
    }

    /// Speed over the ground in a `wind`, forward and up (m/s).
    pub fn ground_speed(self, wind: [f64; 2]) -> f64 {
        let [forward, up] = self.ground_velocity(wind);
        libm::hypot(forward, up)
    }

    /// The same state, but with this `velocity` over the ground in this `wind` (m/s).
    #[must_use]
    pub fn with_ground_velocity(self, velocity: [f64; 2], wind: [f64; 2]) -> Self {
        let (sin, cos) = libm::sincos(self.pitch);
        let (forward, up) = (velocity[0] - wind[0], velocity[1] - wind[1]);
        Self { u: forward * cos + up * sin, w: forward * sin - up * cos, ..self }
    }

    /// Distance in the plane to the point `(x, z)` (m).
    pub fn distance_to(self, x: f64, z: f64) -> f64 {
        libm::hypot(self.x - x, self.z - z)
    }
}

/// Controls held for a time. The wing's phase restarts at zero with each maneuver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Maneuver {
    /// Tail deflection (rad); negative raises the nose.
    pub tail: f64,
    /// Flapping frequency (Hz); 0 is a glide.
    pub frequency: f64,
    /// How long the controls are held (s).
    pub duration: f64,
}

impl Maneuver {
    /// A glide with `tail` (rad) for `duration` (s).
    pub const fn glide(tail: f64, duration: f64) -> Self {
        Self { tail, frequency: 0.0, duration }
    }

    /// Flapping at `frequency` (Hz) with `tail` (rad) for `duration` (s).
    pub const fn flap(tail: f64, frequency: f64, duration: f64) -> Self {
        Self { tail, frequency, duration }
    }

    /// The same controls for another `duration` (s).
    #[must_use]
    pub const fn lasting(self, duration: f64) -> Self {
        Self { duration, ..self }
    }

    /// Whether the wing flaps.
    pub fn is_flapping(self) -> bool {
        self.frequency != 0.0
    }
}
