//! The default planner.

mod attempts;
pub(crate) mod seeds;

use core::fmt;

use orni_dynamics::{FlightModel, Maneuver, Vehicle};
use serde::{Deserialize, Serialize};

use crate::budget::Meter;
use crate::planner::blame_budget;
use crate::problem::within;
use crate::refine::{Context, Polisher, Shaping};
use crate::scales::Scales;
use crate::search::Tree;
use crate::task::Task;
use crate::{
    Budget, ManeuverSet, Plan, Planner, Problem, ProblemError, Proposer, Route, SetupError, verify,
};
use attempts::Attempts;
use seeds::SKETCH_LENGTH;

/// Only a long flight among obstacles has more, so every plan is given this much room and no more.
const USUAL_MANEUVERS: usize = 96;

/// The sizes of a [`HybridPlanner`]'s memory, all of which it takes at construction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HybridSettings {
    /// The bands of height in its widest search, from 1 to 20,000.
    pub bands: usize,
    /// The most maneuvers that it optimises at once, from 12 to 128. Memory grows with the square.
    pub window: usize,
    /// The most maneuvers in a plan, from `window` to 4,096.
    pub max_maneuvers: usize,
}

impl Default for HybridSettings {
    fn default() -> Self {
        Self { bands: 256, window: 32, max_maneuvers: 768 }
    }
}

impl HybridSettings {
    /// A small search, for a microcontroller.
    pub const SMALL: Self = Self { bands: 8, window: SKETCH_LENGTH, max_maneuvers: 24 };
}

/// The default planner: a network proposes, the physics corrects, and an `f64` flight verifies.
///
/// Where the proposal fails, or the problem is outside what the network knows, search takes over and
/// its result is refined; [`Plan::route`] says which happened. Flights go forward: a goal at or behind
/// the start's x is not found.
///
/// [`plan_into`](Planner::plan_into) allocates nothing when given a plan that it made before. The
/// exception is a plan of over 96 maneuvers, for which [`Plan::with_capacity`] can make room.
///
/// ```
/// use orni_dynamics::{State, Vehicle};
/// use orni_planner::{Goal, HybridPlanner, Problem};
///
/// let mut planner = HybridPlanner::new(Vehicle::default())?;
/// let plan = planner.plan(&Problem::new(State::level(4.3), Goal::at(60.0, -20.0)))?;
/// assert!(plan.is_reached() && plan.miss < 0.05);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct HybridPlanner {
    model: FlightModel,
    scales: Scales,
    set: ManeuverSet,
    settings: HybridSettings,
    proposer: Option<Proposer>,
    space: Workspace,
}

/// What one replan may do.
#[derive(Clone, Copy)]
pub(crate) struct Revision {
    /// See [`ReplanSettings::margin`](crate::ReplanSettings::margin).
    pub margin: f64,
    /// The clearance to steer for, which may be more than the problem requires (m).
    pub clearance: f64,
    /// Whether to take a step towards a better plan, besides correcting this one.
    pub improve: bool,
    pub may_start_afresh: bool,
}

/// Scratch memory. Nothing in it carries over from one call to the next.
struct Workspace {
    settings: HybridSettings,
    classes: usize,
    tree: Tree,
    polisher: Polisher,
    rough: Plan,
    candidate: Plan,
}

impl Workspace {
    fn new(settings: HybridSettings, classes: usize) -> Self {
        Self {
            settings,
            classes,
            tree: Tree::with_capacity(settings.bands, classes, settings.max_maneuvers),
            polisher: Polisher::new(settings.window),
            rough: Plan::with_capacity(settings.max_maneuvers),
            candidate: Plan::with_capacity(settings.max_maneuvers),
        }
    }
}

/// A derived clone would lose the spare capacity.
impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::new(self.settings, self.classes)
    }
}

impl HybridPlanner {
    /// With default settings. The default vehicle gets the built-in proposer; any other is planned
    /// for by search until it is given [its own](Self::with_proposer).
    pub fn new(vehicle: Vehicle) -> Result<Self, SetupError> {
        Self::with_settings(vehicle, HybridSettings::default())
    }

    /// With settings of your own.
    pub fn with_settings(vehicle: Vehicle, settings: HybridSettings) -> Result<Self, SetupError> {
        let built_in = (vehicle == Vehicle::default()).then(Proposer::embedded);
        Self::build(vehicle, built_in, settings)
    }

    /// For the vehicle that `proposer` was trained for. It never loads the built-in one, which
    /// matters where there is no room for two.
    pub fn from_proposer(proposer: Proposer, settings: HybridSettings) -> Result<Self, SetupError> {
        Self::build(*proposer.vehicle(), Some(proposer), settings)
    }

    fn build(
        vehicle: Vehicle,
        proposer: Option<Proposer>,
        settings: HybridSettings,
    ) -> Result<Self, SetupError> {
        let model = FlightModel::new(vehicle)?;
        let count = |field, value, low, high| within(field, value as f64, [low, high], "in all");
        count("bands", settings.bands, 1.0, 20_000.0)?;
        count("window", settings.window, SKETCH_LENGTH as f64, 128.0)?;
        count("max_maneuvers", settings.max_maneuvers, settings.window as f64, 4096.0)?;
        count("bands × max_maneuvers", settings.bands * settings.max_maneuvers, 0.0, 1.6e7)?;
        let scales = Scales::new(&model);
        let set = ManeuverSet::from_scales(&model, &scales);

        let space = Workspace::new(settings, set.controls().len());
        Ok(Self { model, scales, set, settings, proposer, space })
    }

    /// Uses `proposer` for the fast path, if it was trained for this very vehicle. One made for
    /// another is dropped, and the planner searches.
    #[must_use]
    pub fn with_proposer(self, proposer: Proposer) -> Self {
        Self { proposer: (proposer.vehicle() == self.model.vehicle()).then_some(proposer), ..self }
    }

    /// Plans by search and refinement alone.
    #[must_use]
    pub fn without_proposer(self) -> Self {
        Self { proposer: None, ..self }
    }

    /// The proposer in use, if any.
    pub fn proposer(&self) -> Option<&Proposer> {
        self.proposer.as_ref()
    }

    /// The sizes that it was built with.
    pub fn settings(&self) -> HybridSettings {
        self.settings
    }

    /// [`Planner::plan`], without needing the trait in scope.
    pub fn plan(&mut self, problem: &Problem) -> Result<Plan, ProblemError> {
        Planner::plan(self, problem)
    }

    /// Corrects the maneuvers in `plan`, and plans afresh if there are none, or if they are left far
    /// from the goal and that is allowed. Returns whether it did.
    pub(crate) fn replan(
        &mut self,
        problem: &Problem,
        Revision { margin, clearance, improve, may_start_afresh }: Revision,
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<bool, ProblemError> {
        problem.validate(self.model.vehicle())?;
        // A plan cut short would replace a good one.
        let meter = &mut Meter::new(budget).never_cutting();
        let mut attempts = self.attempts(problem, margin, meter, plan);
        (attempts.context.task.clearance, attempts.context.whole_strokes) = (clearance, true);
        let afresh = !attempts.correct(improve) && may_start_afresh;
        if afresh {
            attempts.run();
        }
        blame_budget(plan, meter);
        Ok(afresh)
    }

    pub(crate) fn scales(&self) -> &Scales {
        &self.scales
    }

    /// The flattest glide, for a moment.
    pub(crate) fn safe_glide(&self) -> Maneuver {
        Maneuver::glide(self.scales.tail, self.model.vehicle().limits.min_duration)
    }

    fn attempts<'a, 'b>(
        &'a mut self,
        problem: &'a Problem,
        margin: f64,
        meter: &'a mut Meter<'b>,
        best: &'a mut Plan,
    ) -> Attempts<'a, 'b> {
        let Self { model, scales, set, settings, proposer, space } = self;
        let mut context = Context::new(model, scales, Task::new(problem, model.vehicle()));
        context.caution += 3.0 * margin;
        let shaping = Shaping { evenness: 0.0, reserve: 6.0 * margin };
        Attempts {
            context,
            problem,
            set,
            settings,
            proposer: proposer.as_mut(),
            shaping,
            space,
            meter,
            best,
        }
    }
}

impl fmt::Debug for HybridPlanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HybridPlanner")
            .field("vehicle", self.model.vehicle())
            .field("settings", &self.settings)
            .field("has_proposer", &self.proposer.is_some())
            .finish_non_exhaustive()
    }
}

impl Planner for HybridPlanner {
    fn plan_into(
        &mut self,
        problem: &Problem,
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<(), ProblemError> {
        problem.validate(self.model.vehicle())?;
        let meter = &mut Meter::new(budget);
        plan.maneuvers.clear();
        plan.maneuvers.reserve(self.settings.max_maneuvers.min(USUAL_MANEUVERS));
        plan.route = Route::Given;
        verify(&self.model, problem, plan);
        self.attempts(problem, 0.0, meter, plan).run();
        blame_budget(plan, meter);
        Ok(())
    }

    fn model(&self) -> &FlightModel {
        &self.model
    }
}
