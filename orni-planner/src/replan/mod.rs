//! A pilot with a planner behind it.

mod revise;

use orni_control::{Command, Estimate, Flyer, Measurement, Pilot};
use orni_dynamics::FlightModel;
use orni_trajectory::Meter;
use orni_trajectory::constraints::Margins;
use serde::{Deserialize, Serialize};

use revise::Reviser;

use crate::hybrid::Revision;
use crate::range::within;
use crate::{
    Budget, Disturbances, Fault, Goal, HybridPlanner, Plan, Planner, Problem, ProblemError,
    SetupError, Site,
};

/// The settings of a [`Replanner`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReplanSettings {
    /// Multiplies the room that is kept for the expected disturbances: travel of the controls, and distance
    /// from the limits and the site. 0 flies on the edge, 1 is the default, and 5 is the most.
    pub margin: f64,
    /// How long a gust lasts (s), unless the problem states its disturbances.
    pub gust_time: f64,
    /// The [work](Budget::work) that one [`Replanner::update`] may spend on a new plan, or may spend
    /// for each 100 m if the goal is further than that. It doubles each time that it is too little.
    pub work: u64,
}

impl Default for ReplanSettings {
    fn default() -> Self {
        Self { margin: 1.0, gust_time: 1.0, work: 400_000 }
    }
}

/// Guides one flight: give it the time and the measured state, and apply the command that it returns.
///
/// It is a [`Pilot`], which steers at every measurement, and a planner that gives the pilot a new
/// plan when feedback is not enough. It never cuts a spell of gliding or flapping below the vehicle's
/// minimum or restarts a wing stroke, and it does not allocate.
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
pub struct Replanner<M: Flyer = FlightModel> {
    pilot: Pilot<M>,
    reviser: Reviser<M>,
    /// Whether the draft is to be flown from the next measurement.
    is_loaded: bool,
    /// The clock at the last measurement that was taken in (s).
    now: f64,
    last_error: Option<ProblemError>,
}

impl<M: Flyer> Replanner<M> {
    /// With default settings and disturbances. The first update makes the first plan.
    pub fn new(planner: HybridPlanner<M>, goal: Goal, site: Site) -> Result<Self, SetupError> {
        Self::with_settings(planner, goal, site, ReplanSettings::default())
    }

    /// With settings of your own.
    pub fn with_settings(
        planner: HybridPlanner<M>,
        goal: Goal,
        site: Site,
        settings: ReplanSettings,
    ) -> Result<Self, SetupError> {
        let problem = Problem::new(M::State::default(), goal).with_site(site);
        Self::for_problem(planner, &problem, settings)
    }

    /// For the goal, site, waypoints and disturbances of `problem`. Its start is not used.
    pub fn for_problem(
        planner: HybridPlanner<M>,
        problem: &Problem<M::State>,
        settings: ReplanSettings,
    ) -> Result<Self, SetupError> {
        within("gust_time", settings.gust_time, [0.001, 3600.0], "s")?;
        let mut usual = Disturbances::default();
        usual.gust_time = settings.gust_time;
        let problem = problem.clone().with_disturbances(problem.disturbances.unwrap_or(usual));
        let (model, capacity) = (planner.model().clone(), planner.settings().max_maneuvers);
        Ok(Self {
            pilot: Pilot::new(model, problem.clone(), settings.margin, capacity)?,
            reviser: Reviser::new(planner, problem, settings),
            is_loaded: false,
            now: f64::NEG_INFINITY,
            last_error: None,
        })
    }

    /// Plans from `start` before the flight, with room for the disturbances and no bound on the work.
    /// If the plan reaches the goal, it is flown from the next measurement. It never restarts a stroke
    /// to do so, and may therefore fall short where [`HybridPlanner::plan`] does not.
    pub fn prepare(&mut self, start: M::State) -> Result<&Plan<M>, ProblemError> {
        self.prepare_within(start, Budget::default())
    }

    /// As [`prepare`](Self::prepare), within a budget.
    pub fn prepare_within(
        &mut self,
        start: M::State,
        budget: Budget<'_>,
    ) -> Result<&Plan<M>, ProblemError> {
        self.reviser.prepare(&self.pilot, start, budget)?;
        self.is_loaded = self.reviser.draft.arrives();
        Ok(&self.reviser.draft)
    }

    /// How far inside each constraint the last new plan was steered. They are narrower if no plan with
    /// full room for the disturbances was found.
    pub fn margins(&self) -> Margins {
        Revision::margins(self.reviser.margin)
    }

    /// Flies `plan`, such as one that a person has reviewed, from the next measurement. It is replaced
    /// only if feedback cannot bring it to the goal.
    pub fn follow(&mut self, plan: &Plan<M>) {
        self.reviser.draft.copy_from(plan);
        self.is_loaded = true;
    }

    /// Takes in a measurement made at `time` (s, on any clock that only goes forward), replans if that
    /// is due, and returns the command to apply now.
    pub fn update(&mut self, time: f64, measured: impl Into<Measurement<M::State>>) -> Command {
        self.observe(time, time, measured);
        self.replan();
        self.command(time)
    }

    /// As [`update`](Self::update), with a budget of your own, such as a deadline.
    pub fn update_within(
        &mut self,
        time: f64,
        measured: impl Into<Measurement<M::State>>,
        budget: Budget<'_>,
    ) -> Command {
        self.observe(time, time, measured);
        self.replan_within(budget);
        self.command(time)
    }

    /// Takes in a measurement made at `time`, when the clock reads `now` (s). With
    /// [`command`](Self::command) this is the fast loop, whose work is small and bounded.
    pub fn observe(&mut self, time: f64, now: f64, measured: impl Into<Measurement<M::State>>) {
        self.last_error = self.pilot.observe(time, now, measured.into()).err();
        if self.last_error.is_none() {
            self.now = now;
            if core::mem::take(&mut self.is_loaded) {
                self.pilot.follow(&self.reviser.draft, self.reviser.planner.model(), now);
            }
        }
    }

    /// The slow loop: readies the filter for the next measurement, improves the feedback law if that is
    /// due, and makes a new plan if one is needed.
    pub fn replan(&mut self) {
        self.replan_within(self.reviser.budget(&self.pilot));
    }

    /// As [`replan`](Self::replan), with a budget of your own. If that runs out while there is no safe
    /// plan to the goal, the next call goes on with the work.
    pub fn replan_within(&mut self, budget: Budget<'_>) {
        if self.last_error.is_some() {
            return;
        }
        let meter = &mut Meter::new(budget);
        self.pilot.improve(meter);
        self.last_error = self.reviser.revise(&mut self.pilot, self.now, meter).err();
    }

    /// The command at `time` (s), without replanning.
    pub fn command(&mut self, time: f64) -> Command {
        self.pilot.command(time)
    }

    /// Changes the goal and the site in flight, as when an obstacle comes into view. The estimate of
    /// the wind carries on. The site is taken in even if the goal is refused, and the old goal stands.
    pub fn retarget(&mut self, goal: Goal, site: Site) -> Result<(), ProblemError> {
        let changed = self.pilot.retarget(goal, site);
        if changed != Ok(false) {
            self.reviser.hurry();
        }
        changed.map(drop)
    }

    /// The plan being flown, and the time at which it starts (s). That is when the wing was free to
    /// change, and so may be a moment ahead.
    pub fn plan(&self) -> Option<(&Plan<M>, f64)> {
        self.pilot.plan()
    }

    /// The state, the wind and the airframe's errors, unless nothing has been measured lately.
    pub fn estimate(&self) -> Option<Estimate<M::State>> {
        self.pilot.estimate()
    }

    /// What was wrong with the last update's time or measurement, or why it could not be planned from.
    pub fn last_error(&self) -> Option<ProblemError> {
        self.last_error
    }

    /// Why the last new plan does not reach the goal, if it does not.
    pub fn last_fault(&self) -> Option<Fault> {
        self.reviser.fault
    }

    /// The flight model that it plans with.
    pub fn model(&self) -> &M {
        self.reviser.planner.model()
    }

    /// Gives the planner back, for another flight.
    pub fn into_planner(self) -> HybridPlanner<M> {
        self.reviser.planner
    }
}
