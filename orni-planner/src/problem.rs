//! What to plan.

use core::f64::consts::FRAC_PI_2;

use orni_dynamics::{MAX_AIRSPEED, MIN_AIRSPEED, OutOfRange, State, Vehicle};
use serde::{Deserialize, Serialize};

use crate::Site;

/// The furthest that a goal may be from its start (m).
pub const MAX_DISTANCE: f64 = 10_000.0;
/// The largest coordinate (m), which leaves room for UTM.
pub(crate) const MAX_COORDINATE: f64 = 1e8;

/// Where a flight must end, and how.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Goal {
    /// Position forward (m).
    pub x: f64,
    /// Position up (m).
    pub z: f64,
    /// How far from that position the flight may end (m).
    #[serde(default = "default_tolerance")]
    pub tolerance: f64,
    /// The greatest speed over the ground on arrival (m/s).
    #[serde(default)]
    pub max_speed: Option<f64>,
    /// The least and greatest pitch on arrival (rad).
    #[serde(default)]
    pub pitch: Option<[f64; 2]>,
}

fn default_tolerance() -> f64 {
    Goal::DEFAULT_TOLERANCE
}

impl Goal {
    /// 5 cm.
    pub const DEFAULT_TOLERANCE: f64 = 0.05;

    /// Within 5 cm of `(x, z)`, at any speed and pitch.
    pub fn at(x: f64, z: f64) -> Self {
        Self { x, z, tolerance: Self::DEFAULT_TOLERANCE, max_speed: None, pitch: None }
    }

    /// Sets the tolerance (m).
    #[must_use]
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Limits the speed over the ground on arrival (m/s).
    #[must_use]
    pub fn with_max_speed(self, speed: f64) -> Self {
        Self { max_speed: Some(speed), ..self }
    }

    /// Limits the pitch on arrival (rad).
    #[must_use]
    pub fn with_pitch(self, least: f64, greatest: f64) -> Self {
        Self { pitch: Some([least, greatest]), ..self }
    }
}

/// A start, a goal and the site around them. Its serde form is the scenario file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Problem {
    /// The state at time zero.
    pub start: State,
    /// Where the flight must end.
    pub goal: Goal,
    /// Wind, ground and obstacles.
    #[serde(default)]
    pub site: Site,
}

/// Why a [`Problem`] cannot be planned at all. A goal that is merely out of reach is a
/// [`Status`](crate::Status) instead.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemError {
    /// A number is outside its range, or is not a number.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// The start or the goal is in the ground or an obstacle.
    #[error("the {0} is inside the ground or an obstacle")]
    Buried(&'static str),
    /// The start or the goal is inside the clearance, or too near its edge for a flight to be verified.
    #[error(
        "the {point} is {distance:.3} m from the ground or an obstacle, but must be 0.01 m beyond the clearance of {clearance} m"
    )]
    TooClose {
        /// `start` or `goal`.
        point: &'static str,
        /// Its distance from the nearest surface (m).
        distance: f64,
        /// The site's clearance (m).
        clearance: f64,
    },
    /// The ground's point at this index is behind the one before it.
    #[error("ground point {} is behind the one before it; list the points in order of x", .0 + 1)]
    GroundOutOfOrder(usize),
    /// The obstacle at this index is not a polygon of a supported size.
    #[error("obstacle {} has {corners} corners, but must have from 3 to {}", index + 1, Site::MAX_CORNERS)]
    ObstacleSize {
        /// Its place in the list, from 0.
        index: usize,
        /// Its number of corners.
        corners: usize,
    },
}

/// [`OutOfRange::check`], as a [`ProblemError`].
pub(crate) fn within(
    field: &'static str,
    value: f64,
    range: [f64; 2],
    unit: &'static str,
) -> Result<(), ProblemError> {
    Ok(OutOfRange::check(field, value, range, unit)?)
}

impl Problem {
    /// A flight in still air and empty space.
    pub fn new(start: State, goal: Goal) -> Self {
        Self { start, goal, site: Site::default() }
    }

    /// Sets the site.
    #[must_use]
    pub fn with_site(self, site: Site) -> Self {
        Self { site, ..self }
    }

    /// Checks that the problem makes sense for `vehicle`. Every planner does this first.
    pub fn validate(&self, vehicle: &Vehicle) -> Result<(), ProblemError> {
        let Self { start, goal, site } = self;
        let (anywhere, pitch) = ([-MAX_COORDINATE, MAX_COORDINATE], vehicle.limits.max_pitch);
        within("start x", start.x, anywhere, "m")?;
        within("start z", start.z, anywhere, "m")?;
        within("start u", start.u, [0.0, MAX_AIRSPEED], "m/s")?;
        within("start w", start.w, [-MAX_AIRSPEED, MAX_AIRSPEED], "m/s")?;
        within("start airspeed", start.airspeed(), [MIN_AIRSPEED, MAX_AIRSPEED], "m/s")?;
        within("start pitch", start.pitch, [-pitch, pitch], "rad")?;
        within("start pitch_rate", start.pitch_rate, [-30.0, 30.0], "rad/s")?;
        self.validate_destination()?;
        within(
            "distance to the goal",
            start.distance_to(goal.x, goal.z),
            [0.0, MAX_DISTANCE],
            "m",
        )?;
        site.check_point("start", [start.x, start.z], 0.0)
    }

    /// Checks all that does not depend on the start.
    pub(crate) fn validate_destination(&self) -> Result<(), ProblemError> {
        let Self { goal, site, .. } = self;
        within("goal x", goal.x, [-MAX_COORDINATE, MAX_COORDINATE], "m")?;
        within("goal z", goal.z, [-MAX_COORDINATE, MAX_COORDINATE], "m")?;
        within("goal tolerance", goal.tolerance, [0.001, MAX_DISTANCE], "m")?;
        if let Some(speed) = goal.max_speed {
            within("goal max_speed", speed, [0.0, 2.0 * MAX_AIRSPEED], "m/s")?;
        }
        if let Some([least, greatest]) = goal.pitch {
            within("least goal pitch", least, [-FRAC_PI_2, FRAC_PI_2], "rad")?;
            within("greatest goal pitch", greatest, [least, core::f64::consts::PI], "rad")?;
        }
        for speed in site.wind() {
            within("wind", speed, [-MAX_AIRSPEED, MAX_AIRSPEED], "m/s")?;
        }
        site.check_point("goal", [goal.x, goal.z], goal.tolerance)
    }
}
