//! What to plan.

use alloc::vec::Vec;

use orni_dynamics::{Airframe, MAX_AIRSPEED, Model, ModelExt, OutOfRange, State, Wind};
use orni_math::{Vector, check_key, distance};
use orni_world::{Point, Site};
use serde::{Deserialize, Serialize};

use crate::goal::ANYWHERE;
use crate::{Disturbances, Goal, MAX_DISTANCE, ProblemError, Waypoint};

/// No flight can be verified nearer to the clearance than just under a centimetre (m).
const LEAST_ROOM: f64 = 0.009;
/// The most waypoints in a problem.
pub const MAX_WAYPOINTS: usize = 200;

/// A start, a goal and the site around them. `S` is the model's state. Its serde form is the
/// scenario file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Problem<S = State> {
    /// The state at time zero.
    pub start: S,
    /// Where the flight must end.
    pub goal: Goal,
    /// Wind and solids.
    #[serde(default)]
    pub site: Site,
    /// Up to 200 places to pass on the way, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waypoints: Vec<Waypoint>,
    /// What the flight should expect, if that is stated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disturbances: Option<Disturbances>,
}

impl<S> Problem<S> {
    /// A flight in still air and empty space.
    pub fn new(start: S, goal: Goal) -> Self {
        Self { start, goal, site: Site::default(), waypoints: Vec::new(), disturbances: None }
    }

    /// Sets the site.
    #[must_use]
    pub fn with_site(self, site: Site) -> Self {
        Self { site, ..self }
    }

    /// Sets the waypoints.
    #[must_use]
    pub fn with_waypoints(self, waypoints: Vec<Waypoint>) -> Self {
        Self { waypoints, ..self }
    }

    /// States the disturbances.
    #[must_use]
    pub fn with_disturbances(self, disturbances: Disturbances) -> Self {
        Self { disturbances: Some(disturbances), ..self }
    }

    /// All of the site's wind.
    pub fn wind(&self) -> Wind<'_> {
        Wind::from(self.site.wind_vector()).by_height(self.site.wind_by_height())
    }

    /// Checks that the problem makes sense for `vehicle`. Every planner does this first.
    pub fn validate<V: Airframe<Model: Model<State = S>>>(
        &self,
        vehicle: &V,
    ) -> Result<(), ProblemError>
    where
        S: Copy,
    {
        self.validate_for(&vehicle.model()?)
    }

    /// As [`validate`](Self::validate), for a model that has been built already.
    pub fn validate_for<M: Model<State = S>>(&self, model: &M) -> Result<(), ProblemError>
    where
        S: Copy,
    {
        let motion: M::Motion<f64> = M::motion_of(self.start);
        let start @ [x, y, z] = M::position(&motion);
        check_key!("start", "x", x, ANYWHERE, "m")?;
        check_key!("start", "y", y, ANYWHERE, "m")?;
        check_key!("start", "z", z, ANYWHERE, "m")?;
        model.check_start(&self.start)?;
        motion
            .values()
            .try_for_each(|value| check_key!("start", "value", value, ANYWHERE, "in SI units"))?;
        let residuals = model.residuals(&motion, &model.control_range(0)[0]);
        let is_broken = |(i, past): (usize, f64)| !(past <= 1e-6 || M::limit(i).depends_on_control);
        if let Some(index) = residuals.values().enumerate().position(is_broken) {
            return Err(ProblemError::Start(M::limit(index).violation));
        }
        self.validate_destination::<M>()?;
        let stops = self.waypoints.iter().map(Waypoint::position).chain([self.goal.position()]);
        let (way, _) = stops.fold((0.0, start), |(way, from), to| (way + distance(from, to), to));
        OutOfRange::check("distance to the goal", way, [0.0, MAX_DISTANCE], "m")
            .map_err(|error| error.under("goal"))?;
        self.check_point("start", start, 0.0)
    }

    /// Checks all that does not depend on the start.
    pub fn validate_destination<M: Model>(&self) -> Result<(), ProblemError> {
        let Self { goal, site, waypoints, .. } = self;
        goal.validate()?;
        let rows = site.wind_by_height().iter().flat_map(|row| &row[1..]);
        for &speed in site.wind_vector().iter().chain(rows) {
            OutOfRange::check("wind", speed, [-MAX_AIRSPEED, MAX_AIRSPEED], "m/s")
                .map_err(|error| error.under("site.wind"))?;
        }
        let planar = M::AXES == 2;
        let unsupported = [
            ("goal.y", planar && goal.y.is_some_and(|y| y != 0.0)),
            ("goal.heading", planar && goal.heading.is_some()),
            ("waypoints", planar && !waypoints.is_empty()),
            ("site.wind", planar && site.wind_vector()[1] != 0.0),
            ("site.wind_by_height", !M::FEELS_SHEAR && !site.wind_by_height().is_empty()),
        ];
        if let Some((key, _)) = unsupported.into_iter().find(|&(_, given)| given) {
            return Err(ProblemError::NeedsAveraged(key));
        }
        OutOfRange::check(
            "the number of waypoints",
            waypoints.len() as f64,
            [0.0, MAX_WAYPOINTS as f64],
            "in all",
        )
        .map_err(|error| error.under("waypoints"))?;
        for waypoint in waypoints {
            waypoint.validate()?;
            self.check_point("waypoint", waypoint.position(), waypoint.tolerance)?;
        }
        self.disturbances.iter().try_for_each(Disturbances::validate)?;
        self.check_point("goal", goal.position(), goal.tolerance)
    }

    /// Checks that somewhere within `slack` of `point` may be flown through.
    fn check_point(
        &self,
        name: &'static str,
        point: Point,
        slack: f64,
    ) -> Result<(), ProblemError> {
        match self.site.nearest(point, LEAST_ROOM, &mut ()) {
            Some(contact) if contact.room() + slack >= LEAST_ROOM => Ok(()),
            Some(contact) if contact.distance < 0.0 => Err(ProblemError::Buried(name)),
            Some(contact) => Err(ProblemError::TooClose {
                point: name,
                distance: contact.distance,
                clearance: contact.clearance,
            }),
            None => Ok(()),
        }
    }
}
