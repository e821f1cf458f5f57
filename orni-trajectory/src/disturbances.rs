//! What a flight should expect of the air, its sensors and its airframe.

use orni_math::{OutOfRange, check_key};
use serde::{Deserialize, Serialize};

/// How a real or simulated flight differs from the model. Noise is Gaussian, given as a standard deviation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Disturbances {
    /// Gusts on each axis, RMS (m/s); 0.3 by default.
    pub gust: f64,
    /// Their correlation time (s); 1 by default.
    pub gust_time: f64,
    /// Noise on each coordinate of position (m); 0.02 by default.
    pub position_noise: f64,
    /// Noise on each component of air and ground velocity (m/s); 0.05 by default.
    pub velocity_noise: f64,
    /// Noise on pitch (rad); 0.005 by default.
    pub pitch_noise: f64,
    /// Noise on pitch rate (rad/s); 0.02 by default.
    pub pitch_rate_noise: f64,
    /// The tail servo's time constant (s); 0.03 by default.
    pub tail_lag: f64,
    /// The greatest relative error in mass, drawn uniformly for each run; 0.05 by default.
    pub mass_error: f64,
    /// The same for parasite drag; 0.05 by default.
    pub drag_error: f64,
    /// The age of each measurement (s); 0 by default.
    pub latency: f64,
    /// How far an averaged vehicle's lift swings with the stroke at full frequency, in weights; 0 by
    /// default.
    pub ripple: f64,
}

impl Default for Disturbances {
    fn default() -> Self {
        Self {
            gust: 0.3,
            gust_time: 1.0,
            position_noise: 0.02,
            velocity_noise: 0.05,
            pitch_noise: 0.005,
            pitch_rate_noise: 0.02,
            tail_lag: 0.03,
            mass_error: 0.05,
            drag_error: 0.05,
            latency: 0.0,
            ripple: 0.0,
        }
    }
}

impl Disturbances {
    /// Checks that each number is in its range.
    pub fn validate(&self) -> Result<(), OutOfRange> {
        check_key!("disturbances", "gust", self.gust, [0.0, 20.0], "m/s")?;
        check_key!("disturbances", "gust_time", self.gust_time, [0.001, 3600.0], "s")?;
        check_key!("disturbances", "position_noise", self.position_noise, [0.0, 100.0], "m")?;
        check_key!("disturbances", "velocity_noise", self.velocity_noise, [0.0, 20.0], "m/s")?;
        check_key!("disturbances", "pitch_noise", self.pitch_noise, [0.0, 1.0], "rad")?;
        check_key!(
            "disturbances",
            "pitch_rate_noise",
            self.pitch_rate_noise,
            [0.0, 10.0],
            "rad/s"
        )?;
        check_key!("disturbances", "tail_lag", self.tail_lag, [0.0, 10.0], "s")?;
        check_key!("disturbances", "latency", self.latency, [0.0, 1.0], "s")?;
        check_key!("disturbances", "ripple", self.ripple, [0.0, 5.0], "weights")?;
        check_key!(
            "disturbances",
            "mass_error",
            self.mass_error,
            [0.0, 0.9],
            "(a share, not a percentage)"
        )?;
        check_key!(
            "disturbances",
            "drag_error",
            self.drag_error,
            [0.0, 1.0],
            "(a share, not a percentage)"
        )
    }
}
