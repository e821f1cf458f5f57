//! Replanning in a control loop.

mod command;
mod revise;
mod schedule;
mod wind;

use orni_dynamics::{FlightModel, Maneuver, State};
use serde::{Deserialize, Serialize};

pub use command::{Command, Guidance, Measurement};
use schedule::Schedule;
use wind::WindEstimate;

use crate::range::within;
use crate::{Budget, Goal, HybridPlanner, Plan, Planner, Problem, ProblemError, SetupError, Site};

/// The settings of a [`Replanner`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReplanSettings {
    /// How much energy to give up for room to correct: tail travel, and distance from the limits and
    /// the site. 0 plans on the edge, 1 is the default, and 5 is the most.
    pub margin: f64,
    /// How long a gust lasts (s).
    pub gust_time: f64,
    /// The [work](Budget::work) that one [`Replanner::update`] may do, or may do for each 100 m if
    /// the goal is further than that.
    pub work: u64,
}

impl Default for ReplanSettings {
    fn default() -> Self {
        Self { margin: 1.0, gust_time: 1.0, work: 400_000 }
    }
}

/// Guides one flight: give it the time and the measured state, and apply the command that it returns.
///
/// Each update corrects the rest of the last plan, and plans afresh only if that fails. It never cuts
/// a maneuver below the vehicle's minimum or restarts a wing stroke, and it does not allocate.
///
/// ```
/// use orni_dynamics::{State, Vehicle};
/// use orni_planner::{Goal, Guidance, HybridPlanner, Replanner, Site};
///
/// let planner = HybridPlanner::new(Vehicle::default())?;
/// let mut pilot = Replanner::new(planner, Goal::at(50.0, -10.0), Site::default())?;
/// let command = pilot.update(0.0, State::level(6.0));
/// assert_eq!(command.guidance, Guidance::OnTarget);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Replanner {
    planner: HybridPlanner,
    settings: ReplanSettings,
    /// The flattest glide, for a moment, and the vehicle's natural length (m).
    glide: Maneuver,
    length: f64,
    goal: Goal,
    site: Site,
    wind: WindEstimate,
    schedule: Schedule,
    guidance: Guidance,
    plan: Plan,
    draft: Plan,
    last_error: Option<ProblemError>,
    /// When the plan was made, when it starts, and the earliest time to plan afresh again (s).
    planned: f64,
    plan_start: Option<f64>,
    next_fresh_plan: f64,
}

impl Replanner {
    /// With default settings. The first update makes the first plan.
    pub fn new(planner: HybridPlanner, goal: Goal, site: Site) -> Result<Self, SetupError> {
        Self::with_settings(planner, goal, site, ReplanSettings::default())
    }

    /// With settings of your own.
    pub fn with_settings(
        planner: HybridPlanner,
        goal: Goal,
        site: Site,
        settings: ReplanSettings,
    ) -> Result<Self, SetupError> {
        within("margin", settings.margin, [0.0, 5.0], "(no unit)")?;
        within("gust_time", settings.gust_time, [0.001, 3600.0], "s")?;
        Problem::new(State::default(), goal)
            .with_site(site.clone())
            .validate_destination::<FlightModel>()?;
        let capacity = planner.settings().max_maneuvers;
        let scales = crate::published::scales::Scales::new(planner.model());
        Ok(Self {
            glide: Maneuver::glide(scales.tail, planner.model().vehicle().limits.min_duration),
            length: scales.length(),
            wind: WindEstimate::new(site.wind(), settings.gust_time),
            schedule: Schedule::new(planner.model().vehicle().limits.min_duration),
            guidance: Guidance::SafeGlide,
            plan: Plan::with_capacity(capacity),
            draft: Plan::with_capacity(capacity),
            planned: f64::NEG_INFINITY,
            plan_start: None,
            last_error: None,
            next_fresh_plan: f64::NEG_INFINITY,
            planner,
            settings,
            goal,
            site,
        })
    }

    /// Replans from a measurement taken at `time` (s, on any clock that only goes forward), and
    /// returns the command to apply now.
    pub fn update(&mut self, time: f64, measured: impl Into<Measurement>) -> Command {
        let measured = measured.into();
        let hundreds = (measured.state.distance_to(self.goal.x, self.goal.z) / 100.0).max(1.0);
        self.update_within(
            time,
            measured,
            Budget::work((self.settings.work as f64 * hundreds) as u64),
        )
    }

    /// As [`update`](Self::update), with a budget of your own, such as a deadline.
    pub fn update_within(
        &mut self,
        time: f64,
        measured: impl Into<Measurement>,
        budget: Budget<'_>,
    ) -> Command {
        let revised = self.revise(time, measured.into(), budget);
        let fallback =
            if self.plan_start.is_some() { Guidance::LastGoodPlan } else { Guidance::SafeGlide };
        (self.guidance, self.last_error) =
            (revised.ok().flatten().unwrap_or(fallback), revised.err());
        self.command(time)
    }

    /// The command at `time` (s) without replanning: for a fast inner loop, between updates.
    pub fn command(&mut self, time: f64) -> Command {
        let (glide, maneuvers) = (self.glide, &self.plan.maneuvers);
        let held = match self.schedule.held {
            _ if time.is_finite() => self.schedule.advance(time, maneuvers, glide),
            Some(held) => held,
            None => schedule::Held { maneuver: glide, since: 0.0, until: 0.0 },
        };
        if self.plan_start.is_some() && self.schedule.is_past(maneuvers) {
            self.guidance = Guidance::Finished;
            if self.is_short_of_goal(self.plan.end.x) {
                self.drop_plan();
            }
        }
        let Maneuver { tail, frequency, .. } = held.maneuver;
        Command { tail, frequency, since: held.since, until: held.until, guidance: self.guidance }
    }

    /// Changes the goal and the site in flight, as when an obstacle comes into view. The next update
    /// starts from the present plan, and the estimate of the wind carries on.
    pub fn retarget(&mut self, goal: Goal, site: Site) -> Result<(), ProblemError> {
        Problem::new(State::default(), goal)
            .with_site(site.clone())
            .validate_destination::<FlightModel>()?;
        (self.goal, self.site) = (goal, site);
        (self.planned, self.next_fresh_plan) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        // With nothing left to correct, only a fresh plan can lead there.
        if self.schedule.is_on_last(&self.plan.maneuvers) {
            self.drop_plan();
        }
        Ok(())
    }

    /// The plan being flown, and the time at which it starts (s). That is when the maneuver under way
    /// at its update could end, and so may be a moment ahead.
    pub fn plan(&self) -> Option<(&Plan, f64)> {
        self.plan_start.map(|start| (&self.plan, start))
    }

    /// What was wrong with the last update's time or measurement, if anything.
    pub fn last_error(&self) -> Option<ProblemError> {
        self.last_error
    }

    /// The flight model that it plans with.
    pub fn model(&self) -> &FlightModel {
        self.planner.model()
    }

    /// Gives the planner back, for another flight.
    pub fn into_planner(self) -> HybridPlanner {
        self.planner
    }

    /// Whether there is room between `x` and the goal for another plan.
    fn is_short_of_goal(&self, x: f64) -> bool {
        self.goal.x - x > self.goal.tolerance + 0.5 * self.length
    }

    fn drop_plan(&mut self) {
        self.plan.maneuvers.clear();
        (self.plan_start, self.guidance) = (None, Guidance::SafeGlide);
    }
}
