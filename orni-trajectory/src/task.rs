//! A problem in the form that search and refinement work on.

use orni_dynamics::{Model, ModelExt, Wind};
use orni_math::{Vector, each, length};
use orni_world::{Point, Site};

use crate::{Goal, Problem, Waypoint};

/// How far beyond the clearance a goal that lies inside it is moved, if its tolerance allows (m).
const GOAL_ROOM: f64 = 0.06;

/// A valid [`Problem`] with positions measured from its start, so that where it lies has no effect.
#[non_exhaustive]
pub struct Task<'a, M: Model> {
    /// The flight model.
    pub model: &'a M,
    /// The start, which is at the origin unless the task is for the rest of a plan.
    pub start: M::Motion<f64>,
    /// The goal to steer for. One that is too near a solid has been moved out within its tolerance.
    pub goal: Goal,
    /// The waypoints, in the site's coordinates; see [`waypoint`](Self::waypoint).
    pub waypoints: &'a [Waypoint],
    /// The wind.
    pub wind: Wind<'a>,
    /// The solids, in their own coordinates.
    pub site: &'a Site,
    /// The problem's start in the site's coordinates.
    pub origin: Point,
    /// Whether the flight keeps to the vertical plane along x.
    pub planar: bool,
}

impl<M: Model> Clone for Task<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Model> Copy for Task<'_, M> {}

impl<'a, M: Model> Task<'a, M> {
    /// The task of a problem that is valid for `model`.
    pub fn new(model: &'a M, problem: &'a Problem<M::State>) -> Self {
        let Problem { goal, site, waypoints, .. } = problem;
        let start = M::motion_of(problem.start);
        let origin = M::position(&start);
        let crosswind =
            site.wind_by_height().iter().any(|row| row[2] != 0.0) || site.wind_vector()[1] != 0.0;
        let in_plane = goal.y.is_none() && goal.x > origin[0] && waypoints.is_empty();
        let planar = M::AXES == 2 || (in_plane && !crosswind && model.is_in_plane(&start));
        let mut task = Self {
            model,
            start: M::moved_to(&start, [0.0; 3]),
            goal: *goal,
            waypoints,
            wind: problem.wind().measured_from(origin[2]),
            site,
            origin,
            planar,
        };
        let mut target = goal.position();
        if let Some(contact) = site.nearest(target, 0.01, &mut ()) {
            let shift = (GOAL_ROOM - contact.room()).min(0.5 * (goal.tolerance - contact.room()));
            (target, task.goal.tolerance) =
                (target.plus(shift, contact.normal), goal.tolerance - shift);
        }
        task.aim_at(task.relative(target));
        task
    }

    /// Moves the goal to `[x, y, z]`, measured from the problem's start (m).
    pub fn aim_at(&mut self, [x, y, z]: Point) {
        (self.goal.x, self.goal.y, self.goal.z) = (x, (!self.planar).then_some(y), z);
    }

    /// A point of the site, measured from the problem's start. Rounding to `f32` hides the last
    /// bits, which do depend on where the problem lies.
    fn relative(&self, point: Point) -> Point {
        each!(|i| f64::from((point[i] - self.origin[i]) as f32))
    }

    /// The waypoint at `index`, measured from the problem's start.
    pub fn waypoint(&self, index: usize) -> Option<Waypoint> {
        self.waypoints
            .get(index)
            .map(|at| Waypoint::new(self.relative(at.position()), at.tolerance))
    }

    /// The straight distance from the problem's start to the goal (m).
    pub fn distance(&self) -> f64 {
        length(self.goal.position())
    }

    /// The speed over the ground (m/s).
    pub fn ground_speed(&self, motion: &M::Motion<f64>) -> f64 {
        length(self.model.ground_velocity(motion, self.wind))
    }

    /// The range of the controls in the mode of `control`. A planar flight does not turn.
    pub fn control_range(&self, control: &M::Control<f64>) -> [M::Control<f64>; 2] {
        let range = self.model.control_range(self.model.mode(control));
        match M::TURNING_CONTROL {
            Some(index) if self.planar => range.map(|end| end.with(index, 0.0)),
            _ => range,
        }
    }
}
