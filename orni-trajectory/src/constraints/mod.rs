//! What a flight must satisfy, each written once for search, refinement, verification and simulation.
//!
//! A constraint is a *residual* that must be at most 0, scaled so that 1 matters about as much as a
//! miss of 1 m. Its users differ only in the margin that they keep.
//!
//! | Constraint | Residual |
//! |---|---|
//! | the vehicle's limits | [`Model::residuals`](orni_dynamics::Model::residuals), plus the margin |
//! | speed, pitch and heading on arrival | [`arrival`] |
//! | a waypoint | [`passage`] |
//! | clearance | the margin less [`Site::room`](orni_world::Site::room) |

mod arrival;
mod passage;

pub use arrival::{ARRIVAL_FAULTS, arrival};
pub use passage::passage;

use orni_math::{distance, length};
use orni_world::Point;

use crate::Goal;

/// How far inside each constraint to stay.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Margins {
    /// From the vehicle's limits, in their residuals' scale.
    pub limit: f64,
    /// From the clearance, and from the edge of a waypoint (m).
    pub distance: f64,
    /// From the range of speed on arrival (m/s).
    pub speed: f64,
    /// From the ranges of pitch and heading on arrival (rad).
    pub angle: f64,
}

impl Margins {
    /// None, for judging a flight that has happened.
    pub const NONE: Self = Self { limit: 0.0, distance: 0.0, speed: 0.0, angle: 0.0 };
    /// For error that verification's two flights share, and so cannot measure.
    pub const VERIFICATION: Self = Self { limit: 0.0, distance: 0.003, speed: 0.003, angle: 0.001 };
    /// For the error of `f32` lanes, their long steps, and the arc between their samples.
    pub const LANES: Self = Self { limit: 0.1, distance: 0.03, speed: 0.03, angle: 0.008 };

    /// Each margin multiplied by `factor`.
    #[must_use]
    pub fn times(self, factor: f64) -> Self {
        let Self { limit, distance, speed, angle } = self;
        Self {
            limit: factor * limit,
            distance: factor * distance,
            speed: factor * speed,
            angle: factor * angle,
        }
    }

    /// Narrowed where need be, to leave the middle of each of the goal's ranges to steer for.
    #[must_use]
    pub fn fitted_to(self, goal: &Goal) -> Self {
        let speeds = goal.max_speed.unwrap_or(f64::INFINITY) - goal.min_speed.unwrap_or(0.0);
        let pitches = goal.pitch.map_or(f64::INFINITY, |[low, high]| 0.5 * (high - low));
        let headings = goal.heading_arc().map_or(f64::INFINITY, |(_, half)| half);
        Self {
            speed: self.speed.min(0.5 * speeds),
            angle: self.angle.min(pitches).min(headings),
            ..self
        }
    }

    /// The margin from the clearance to steer for along a `chord` measured from the start (m). The
    /// start and the `goal` may be at the clearance itself, so it fades within a metre of them.
    pub fn clearance_along(&self, [from, to]: [Point; 2], goal: Point) -> f64 {
        self.distance * length(from).min(distance(to, goal) + 0.3).min(1.0)
    }
}
