//! Input that cannot be planned.

use orni_dynamics::{OutOfRange, VehicleError, Violation};
use orni_world::SiteError;

/// Why a [`Problem`](crate::Problem) cannot be planned at all. A goal that is merely out of reach
/// is a [`Status`](crate::Status) instead.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemError {
    /// A number is outside its range, or is not a number.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// The start or a waypoint is in a solid, or the goal is deeper in one than its tolerance.
    #[error("the {0} is inside the ground or an obstacle")]
    Buried(&'static str),
    /// A point is inside the clearance, or too near its edge for a flight to be verified.
    #[error(
        "the {point} is {distance:.3} m from the ground or an obstacle, but must be 0.01 m beyond the clearance of {clearance} m"
    )]
    TooClose {
        /// `start`, `goal` or `waypoint`.
        point: &'static str,
        /// Its distance from the nearest surface (m).
        distance: f64,
        /// That solid's clearance (m).
        clearance: f64,
    },
    /// The start already breaks a limit of the model.
    #[error("at the start, {0}")]
    Start(Violation),
    /// The key named needs a flight that leaves the vertical plane, or a wind that varies.
    #[error(
        "{0} needs an averaged vehicle, such as `bird`; this model flies in one plane, in a uniform wind"
    )]
    NeedsAveraged(&'static str),
    /// The site is invalid.
    #[error(transparent)]
    Site(#[from] SiteError),
    /// The vehicle that it was checked for cannot be modelled.
    #[error(transparent)]
    Vehicle(#[from] VehicleError),
}

impl ProblemError {
    /// The key of a scenario file that is to blame, such as `start.pitch`.
    pub fn key(&self) -> &'static str {
        match *self {
            Self::OutOfRange(range) => range.key,
            Self::Buried("waypoint") | Self::TooClose { point: "waypoint", .. } => "waypoints",
            Self::Buried(key) | Self::TooClose { point: key, .. } | Self::NeedsAveraged(key) => key,
            Self::Start(_) | Self::Vehicle(_) => "start",
            Self::Site(_) => "site",
        }
    }
}

/// Why a planner, a replanner or a simulation cannot be set up.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The vehicle cannot be modelled.
    #[error(transparent)]
    Vehicle(#[from] VehicleError),
    /// A setting is out of range, or the goal or problem that was given with it is invalid.
    #[error(transparent)]
    Input(#[from] ProblemError),
}

impl From<OutOfRange> for SetupError {
    fn from(error: OutOfRange) -> Self {
        Self::Input(error.into())
    }
}
