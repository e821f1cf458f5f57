//! What the sensors say.

use core::f64::consts::{FRAC_PI_2, PI};

use orni_dynamics::{MAX_AIRSPEED, OutOfRange, State};
use orni_trajectory::Disturbances;
use orni_world::MAX_COORDINATE;
use serde::{Deserialize, Serialize};

use crate::flyer::Flyer;

/// What the sensors say. A state converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement<S = State> {
    /// The state, whose `u` and `w` are relative to the air. An averaged vehicle's `tail` and
    /// `frequency` are estimated, and only the first measurement's are read, as a guess.
    pub state: S,
    /// Velocity over the ground, forward and up (m/s). With it, gusts are felt at once.
    pub ground_velocity: Option<[f64; 2]>,
    /// The same to the left (m/s).
    #[serde(default)]
    pub leftward_velocity: Option<f64>,
}

impl<S> Measurement<S> {
    /// A state with the velocity over the ground, forward and up (m/s).
    pub fn new(state: S, ground_velocity: [f64; 2]) -> Self {
        Self { state, ground_velocity: Some(ground_velocity), leftward_velocity: None }
    }

    /// A state with the velocity over the ground as `[x, y, z]` (m/s).
    pub fn in_space(state: S, [x, y, z]: [f64; 3]) -> Self {
        Self { state, ground_velocity: Some([x, z]), leftward_velocity: Some(y) }
    }

    pub(crate) fn ground(&self) -> [Option<f64>; 3] {
        let along = |axis: usize| self.ground_velocity.map(|velocity| velocity[axis]);
        [along(0), self.leftward_velocity, along(1)]
    }

    /// Keeps wild values out of the estimate, which would hold them for long.
    pub(crate) fn validate<M: Flyer<State = S>>(&self) -> Result<(), OutOfRange> {
        let ([x, y, z, u, w, pitch, rate, roll, heading], ground) =
            (M::sensed(&self.state), self.ground().map(Option::unwrap_or_default));
        let fields = [
            ("measured x", x, MAX_COORDINATE, "m"),
            ("measured y", y, MAX_COORDINATE, "m"),
            ("measured z", z, MAX_COORDINATE, "m"),
            ("measured u", u, MAX_AIRSPEED, "m/s"),
            ("measured w", w, MAX_AIRSPEED, "m/s"),
            ("measured pitch", pitch, FRAC_PI_2, "rad"),
            ("measured pitch_rate", rate, 30.0, "rad/s"),
            ("measured roll", roll, PI, "rad"),
            ("measured heading", heading, 1e6, "rad"),
            ("measured forward ground velocity", ground[0], MAX_AIRSPEED, "m/s"),
            ("measured leftward ground velocity", ground[1], MAX_AIRSPEED, "m/s"),
            ("measured upward ground velocity", ground[2], MAX_AIRSPEED, "m/s"),
        ];
        fields.into_iter().try_for_each(|(field, value, most, unit)| {
            OutOfRange::check(field, value, [-most, most], unit)
        })?;
        let covered = [orni_dynamics::MIN_AIRSPEED, MAX_AIRSPEED];
        OutOfRange::check(
            "measured airspeed",
            f64::from(libm::sqrtf((u * u + w * w) as f32)),
            covered,
            "m/s",
        )
    }
}

/// The noise on what is [`Sensed`](crate::Sensed), and then on the velocity over the ground.
pub(crate) fn deviations(of: &Disturbances) -> [f64; 12] {
    let (place, speed, angle) = (of.position_noise, of.velocity_noise, of.pitch_noise);
    let rate = of.pitch_rate_noise;
    [place, place, place, speed, speed, angle, rate, angle, angle, speed, speed, speed]
}

impl<S> From<S> for Measurement<S> {
    fn from(state: S) -> Self {
        Self { state, ground_velocity: None, leftward_velocity: None }
    }
}
