//! Replanning in a control loop.

mod command;
mod schedule;
mod wind;

use orni_dynamics::{Flight, Maneuver, State, Violation};
use serde::{Deserialize, Serialize};

pub use command::{Command, Guidance, Measurement};
use schedule::Schedule;
use wind::WindEstimate;

use crate::hybrid::Revision;
use crate::problem::within;
use crate::{Budget, Goal, HybridPlanner, Plan, Planner, Problem, ProblemError, Site};

/// Corrections use up the margin, and one replan in each such period wins some back (s).
const IMPROVEMENT_PERIOD: f64 = 0.3;
/// With more flight than this left, not every update replans (s).
const FAR_HORIZON: f64 = 20.0;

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
pub struct Replanner {
    planner: HybridPlanner,
    settings: ReplanSettings,
    goal: Goal,
    site: Site,
    wind: WindEstimate,
    schedule: Schedule,
    guidance: Guidance,
    plan: Plan,
    draft: Plan,
    /// When the plan was made (s).
    planned: f64,
    /// When the plan ends, and the earliest time to plan afresh again (s).
    arrival: Option<f64>,
    next_fresh_plan: f64,
}

impl Replanner {
    /// With default settings. The first update makes the first plan.
    pub fn new(planner: HybridPlanner, goal: Goal, site: Site) -> Result<Self, ProblemError> {
        Self::with_settings(planner, goal, site, ReplanSettings::default())
    }

    /// With settings of your own.
    pub fn with_settings(
        planner: HybridPlanner,
        goal: Goal,
        site: Site,
        settings: ReplanSettings,
    ) -> Result<Self, ProblemError> {
        within("margin", settings.margin, [0.0, 5.0], "(no unit)")?;
        within("gust_time", settings.gust_time, [0.001, 3600.0], "s")?;
        Problem::new(State::default(), goal).with_site(site.clone()).validate_destination()?;
        let capacity = planner.settings().max_maneuvers;
        Ok(Self {
            wind: WindEstimate::new(site.wind(), settings.gust_time),
            schedule: Schedule::new(planner.model().vehicle().limits.min_duration),
            guidance: Guidance::SafeGlide,
            plan: Plan::with_capacity(capacity),
            draft: Plan::with_capacity(capacity),
            planned: f64::NEG_INFINITY,
            arrival: None,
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
        if self.guidance != Guidance::Finished
            && self.replan(time, measured.into(), budget).is_none()
        {
            self.guidance =
                if self.arrival.is_some() { Guidance::LastGoodPlan } else { Guidance::SafeGlide };
        }
        self.command(time)
    }

    /// The command at `time` (s) without replanning: for a fast inner loop, between updates.
    pub fn command(&mut self, time: f64) -> Command {
        let (glide, maneuvers) = (self.planner.safe_glide(), &self.plan.maneuvers);
        let held = match self.schedule.held {
            _ if time.is_finite() => self.schedule.advance(time, maneuvers, glide),
            Some(held) => held,
            None => schedule::Held { maneuver: glide, since: 0.0, until: 0.0 },
        };
        if self.arrival.is_some() && self.schedule.is_past(maneuvers) {
            self.guidance = Guidance::Finished;
        }
        let Maneuver { tail, frequency, .. } = held.maneuver;
        Command { tail, frequency, since: held.since, until: held.until, guidance: self.guidance }
    }

    /// The plan being flown. It starts where the maneuver under way at its update was to end.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Gives the planner back, for another flight.
    pub fn into_planner(self) -> HybridPlanner {
        self.planner
    }

    /// A replan costs in proportion to the flight that is left, and matters less the more is left.
    /// So, far from the goal and from anything to hit, a plan stands for a hundredth of its length.
    fn can_wait(&self, time: f64, horizon: f64, state: State) -> bool {
        let (patience, here) = (0.01 * horizon, [state.x, state.z]);
        let reach = self.site.clearance() + 2.0 * patience * state.airspeed();
        self.guidance == Guidance::OnTarget
            && horizon > FAR_HORIZON
            && time < self.planned + patience
            && self.site.terrain().is_none_or(|solid| solid.distance(here, here, reach) >= reach)
    }

    /// Returns `None`, with the plan unchanged, if there is no safe plan from this measurement.
    fn replan(&mut self, time: f64, measured: Measurement, budget: Budget<'_>) -> Option<()> {
        if !(time.is_finite() && measured.is_plausible()) {
            return None;
        }
        let horizon = self.arrival.map_or(f64::INFINITY, |arrival| arrival - time);
        let (state, wind) = self.wind.update(time, measured, horizon);
        if self.can_wait(time, horizon, state) {
            return Some(());
        }
        let handover =
            self.schedule.handover(time, &self.plan.maneuvers, &mut self.draft.maneuvers);
        if self.arrival.is_none() {
            self.draft.maneuvers.clear();
        } else if self.draft.maneuvers.is_empty() {
            // The last maneuver can no longer be changed.
            return Some(());
        }

        self.schedule.subdivide(&mut self.draft.maneuvers);

        let mut flight = Flight::new(self.planner.model(), state).with_wind(wind);
        if let Some(held) = self.schedule.held {
            let left = held.maneuver.lasting(handover - time);
            flight.resume(left, time - held.since, |_| Ok::<_, Violation>(())).ok()?;
        }
        let start = flight.state();
        let site = self.site.clone().with_wind(wind).allowing([start.x, start.z]);
        let problem = Problem::new(start, self.goal).with_site(site);
        let period = |time: f64| libm::floor(time / IMPROVEMENT_PERIOD);
        let revision = Revision {
            margin: self.settings.margin,
            improve: period(time) != period(self.planned),
            may_start_afresh: self.arrival.is_none() || time >= self.next_fresh_plan,
        };
        self.draft.route = self.plan.route;
        if self.planner.replan(&problem, revision, budget, &mut self.draft).ok()? {
            // If that did not help, it will not help a moment later.
            self.next_fresh_plan = time + if self.draft.is_reached() { 0.0 } else { 1.0 };
        }
        let useful = self.draft.is_reached() || !self.draft.maneuvers.is_empty();
        (useful && self.draft.is_safe()).then_some(())?;
        core::mem::swap(&mut self.plan, &mut self.draft);
        self.schedule.restart(handover);
        self.planned = time;
        self.arrival = Some(handover + self.plan.duration());
        self.guidance = if self.plan.is_reached() { Guidance::OnTarget } else { Guidance::Nearest };
        Some(())
    }
}
