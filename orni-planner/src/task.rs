//! A problem in the form that search and refinement work on.

use orni_dynamics::lanes::Motion;
use orni_dynamics::{Limits, Vehicle};

use crate::site::{Point, Terrain};
use crate::{Goal, Problem};

/// The lanes' step, times the fastest rate in the motion: about 40 cm for the reference vehicle.
pub(crate) const STRIDE: f64 = 2.1;

/// A valid [`Problem`] with positions measured from its start, so that where it lies has no effect.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub start: Motion<f64>,
    pub goal: Goal,
    pub wind: [f64; 2],
    /// The vehicle's limits, or narrower ones.
    pub limits: Limits,
    pub terrain: Option<&'a Terrain>,
    pub clearance: f64,
    /// The start in the terrain's coordinates.
    pub origin: Point,
}

impl<'a> Task<'a> {
    pub(crate) fn new(problem: &'a Problem, vehicle: &Vehicle) -> Self {
        let Problem { start, goal, site } = problem;
        // Rounding to `f32` hides the last bits, which do depend on where the problem lies.
        let relative = |offset: f64| f64::from(offset as f32);
        Self {
            start: start.at(0.0, 0.0).into(),
            goal: Goal { x: relative(goal.x - start.x), z: relative(goal.z - start.z), ..*goal },
            wind: site.wind(),
            limits: vehicle.limits,
            terrain: site.terrain(),
            clearance: site.clearance(),
            origin: [start.x, start.z],
        }
    }

    /// The straight distance to the goal (m).
    pub(crate) fn distance(&self) -> f64 {
        libm::hypot(self.goal.x, self.goal.z)
    }

    /// A position in the terrain's coordinates.
    pub(crate) fn on_site(&self, [x, z]: Point) -> Point {
        [x + self.origin[0], z + self.origin[1]]
    }

    /// The speed over the ground (m/s).
    pub(crate) fn ground_speed(&self, motion: &Motion<f64>) -> f64 {
        let (sin, cos) = libm::sincos(motion.path_angle);
        libm::hypot(motion.speed * cos + self.wind[0], motion.speed * sin + self.wind[1])
    }
}
