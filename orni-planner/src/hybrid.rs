//! The default planner.

use alloc::boxed::Box;
use core::fmt;

use orni_control::keeps_height;
use orni_dynamics::{Airframe, FlightModel, Model};
use orni_trajectory::constraints::Margins;
use orni_trajectory::{
    Budget, Effort, Meter, Overrun, Plan, Problem, ProblemError, Route, Scaling, SetupError,
    Shaping, Shooting, Status, Task, fall_back, verify_within,
};
use orni_world::Site;

use crate::attempts::{Attempt, Attempts, General, HybridSettings, Source, Strategy, Workspace};
use crate::ornithopter::Ornithopter;
use crate::planner::Planner;
use crate::proposer::NeuralProposer;

/// Only a long flight has more, so every plan is given this much room and no more.
const USUAL_MANEUVERS: usize = 96;
/// The room beyond the clearance that a plan for the loop keeps for the usual gusts (m).
const GUST_ROOM: f64 = 0.18;
/// Over bare ground it also keeps this much height (m), or this share of the start's if that is less.
const SPARE_HEIGHT: (f64, f64) = (1.5, 0.8);
/// A guess is carried from one replan to the next while each brings its miss down to this share.
const HEADWAY: f64 = 0.9;

/// The default planner: a network proposes, the physics corrects, and an `f64` flight verifies.
///
/// Where the proposal fails, or the problem is outside what the network knows, search takes over and
/// its result is refined; [`Plan::route`] says which happened, and [`attempts`](Self::attempts) all
/// that was tried. The published model only flies forward: a goal behind its start is not found.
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
pub struct HybridPlanner<M: Model = FlightModel> {
    model: M,
    scaling: Scaling<M>,
    strategy: Box<dyn Strategy<M>>,
    proposer: Option<NeuralProposer<M>>,
    space: Workspace<M>,
}

/// What one replan may do.
#[derive(Clone, Copy)]
pub(crate) struct Revision<'a> {
    /// See [`ReplanSettings::margin`](crate::ReplanSettings::margin).
    pub margin: f64,
    /// The site to steer by, whose clearance may be more than the problem requires.
    pub site: &'a Site,
}

/// How far a replan had got when its budget ran out. The default is a fresh start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Progress {
    /// The sources that have had their turn.
    turns: usize,
    /// The last one's guess is refined further if it now misses by less than this (m).
    bar: f64,
}

impl Revision<'_> {
    /// What a plan keeps with this `margin`.
    pub fn margins(margin: f64) -> Margins {
        let mut margins = Margins::LANES.times(1.0 + 3.0 * margin);
        margins.distance += GUST_ROOM * margin;
        margins
    }

    /// The height to keep beyond the margins (m).
    fn spare_height<M: Model>(&self, task: &Task<'_, M>) -> f64 {
        if !keeps_height::<M>(self.site, &task.goal) {
            return 0.0;
        }
        let (most, share) = (SPARE_HEIGHT.0 * self.margin, SPARE_HEIGHT.1);
        let ground = self.site.nearest(task.origin, most / share, &mut ());
        ground.map_or(most, |ground| share * ground.room())
    }
}

impl<M: Ornithopter> HybridPlanner<M> {
    /// With default settings. The default vehicle, and the bird or one near it, get a built-in
    /// proposer; any other is planned for by search until it is given [its own](Self::with_proposer).
    pub fn new(vehicle: impl Airframe<Model = M>) -> Result<Self, SetupError> {
        Self::with_settings(vehicle, HybridSettings::default())
    }

    /// With settings of your own.
    pub fn with_settings(
        vehicle: impl Airframe<Model = M>,
        settings: HybridSettings,
    ) -> Result<Self, SetupError> {
        let model = vehicle.model()?;
        let built_in = M::serves(&M::built_in().0, model.vehicle()).then(NeuralProposer::embedded);
        Self::build(model, built_in, settings)
    }

    /// For the vehicle that `proposer` was trained for. It never loads the built-in one, which
    /// matters where there is no room for two.
    pub fn from_proposer(
        proposer: NeuralProposer<M>,
        settings: HybridSettings,
    ) -> Result<Self, SetupError> {
        Self::build(proposer.vehicle().model()?, Some(proposer), settings)
    }

    fn build(
        model: M,
        proposer: Option<NeuralProposer<M>>,
        settings: HybridSettings,
    ) -> Result<Self, SetupError> {
        settings.validate()?;
        let (scaling, strategy) = model.strategy(settings);
        Ok(Self { model, scaling, strategy, proposer, space: Workspace::new(settings) })
    }

    /// Uses `proposer` for the fast path if it [serves](NeuralProposer::serves) this vehicle. If not,
    /// it is dropped, and the planner searches.
    #[must_use]
    pub fn with_proposer(self, proposer: NeuralProposer<M>) -> Self {
        Self { proposer: proposer.serves(self.model.vehicle()).then_some(proposer), ..self }
    }
}

impl<M: Model> HybridPlanner<M> {
    /// For a [`Model`] of your own. It refines the model's [first guess](Model::first_guess), and
    /// then a few even sketches if that fails.
    pub fn for_model(model: M, settings: HybridSettings) -> Result<Self, SetupError> {
        settings.validate()?;
        crate::range::within("min_duration", model.min_duration(), [0.005, 100.0], "s")?;
        let (scaling, space) = (Scaling::of(&model), Workspace::new(settings));
        Ok(Self { model, scaling, strategy: Box::new(General), proposer: None, space })
    }

    /// Plans by search and refinement alone.
    #[must_use]
    pub fn without_proposer(self) -> Self {
        Self { proposer: None, ..self }
    }

    /// The proposer in use, if any.
    pub fn proposer(&self) -> Option<&NeuralProposer<M>> {
        self.proposer.as_ref()
    }

    /// The sizes that it was built with.
    pub fn settings(&self) -> HybridSettings {
        self.space.settings
    }

    /// What the last call tried, in order: its first 64 attempts, or 12 with the small settings.
    pub fn attempts(&self) -> &[Attempt] {
        &self.space.log
    }

    /// [`Planner::plan`], without needing the trait in scope.
    pub fn plan(&mut self, problem: &Problem<M::State>) -> Result<Plan<M>, ProblemError> {
        Planner::plan(self, problem)
    }

    /// Exchanges its model for one so like it that the same guesses serve.
    pub(crate) fn swap_model(&mut self, model: &mut M) {
        core::mem::swap(&mut self.model, model);
    }

    /// Corrects the maneuvers in `plan`, and plans afresh if there are none or that fails. It goes on
    /// from `progress`, which it sets if the budget runs out first.
    pub(crate) fn replan(
        &mut self,
        problem: &Problem<M::State>,
        revision: Revision<'_>,
        progress: &mut Progress,
        meter: &mut Meter<'_>,
        plan: &mut Plan<M>,
    ) -> Result<(), ProblemError> {
        problem.validate_for(&self.model)?;
        let source = Source { name: "the last plan", route: plan.route };
        let (Progress { turns: tried, bar }, Workspace { guess, candidate, .. }) =
            (*progress, &mut self.space);
        let (carried, is_gaining) = (candidate.miss, candidate.miss < bar);
        guess.clone_from(if tried == 0 { &plan.maneuvers } else { &candidate.maneuvers });
        let (strategy, mut attempts) = self.begin(problem, meter, plan);
        let shooting = &mut attempts.shooting;
        (shooting.task.site, shooting.whole_strokes) = (revision.site, true);
        shooting.margins = Revision::margins(revision.margin);
        shooting.spare_height = revision.spare_height(&shooting.task);
        attempts.shaping.reserve = 6.0 * revision.margin;
        attempts.tried = tried;
        if !attempts.space.guess.is_empty() && (tried == 0 || is_gaining) {
            attempts.refine(source, Effort::BRISK);
        }
        if !attempts.is_done() && attempts.meter.spend(0) {
            strategy.run(&mut attempts);
        }
        *progress = match attempts.turns {
            _ if attempts.best.arrives() || !attempts.meter.is_exhausted() => Progress::default(),
            turns if turns > tried => Progress { turns, bar: f64::INFINITY },
            _ => Progress { turns: tried, bar: bar.min(HEADWAY * carried) },
        };
        if !plan.is_reached() && meter.is_exhausted() {
            plan.status = Status::OutOfBudget;
        }
        Ok(())
    }

    /// Makes a `plan` that falls short as safe as it can be, and gives it its true cause.
    pub(crate) fn fall_back(
        &self,
        problem: &Problem<M::State>,
        meter: &mut Meter<'_>,
        plan: &mut Plan<M>,
    ) {
        if !plan.is_reached() {
            let cause = self.strategy.diagnose(&Task::new(&self.model, problem));
            fall_back(&self.model, problem, meter, cause, plan);
        }
    }

    /// Starts a call, with the empty plan as the best so far.
    fn begin<'a, 'b>(
        &'a mut self,
        problem: &'a Problem<M::State>,
        meter: &'a mut Meter<'b>,
        best: &'a mut Plan<M>,
    ) -> (&'a mut dyn Strategy<M>, Attempts<'a, 'b, M>) {
        let Self { model, scaling, strategy, proposer, space } = self;
        space.log.clear();
        best.maneuvers.clear();
        best.maneuvers.reserve(space.settings.max_maneuvers.min(USUAL_MANEUVERS));
        best.route = Route::Given;
        verify_within(model, problem, meter, Overrun::Cut, best);
        let (shooting, network) = (
            Shooting::new(scaling, Task::new(model, problem)),
            proposer.as_mut().map(NeuralProposer::network),
        );
        (
            &mut **strategy,
            Attempts {
                shooting,
                problem,
                network,
                shaping: Shaping::NONE,
                space,
                meter,
                best,
                shortfall: 0.0,
                turns: 0,
                tried: 0,
            },
        )
    }
}

impl<M: Model> Clone for HybridPlanner<M> {
    fn clone(&self) -> Self {
        Self {
            model: self.model.clone(),
            scaling: self.scaling,
            strategy: self.strategy.fresh(),
            proposer: self.proposer.clone(),
            space: Workspace::new(self.space.settings),
        }
    }
}

impl<M: Model> fmt::Debug for HybridPlanner<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HybridPlanner")
            .field("settings", &self.space.settings)
            .field("has_proposer", &self.proposer.is_some())
            .finish_non_exhaustive()
    }
}

impl<M: Model> Planner<M> for HybridPlanner<M> {
    fn plan_into(
        &mut self,
        problem: &Problem<M::State>,
        budget: Budget<'_>,
        plan: &mut Plan<M>,
    ) -> Result<(), ProblemError> {
        let meter = &mut Meter::new(budget);
        problem.validate_for(&self.model)?;
        let (strategy, mut attempts) = self.begin(problem, meter, plan);
        if !attempts.best.arrives() && attempts.meter.spend(0) {
            strategy.run(&mut attempts);
        }
        self.fall_back(problem, meter, plan);
        Ok(())
    }

    fn model(&self) -> &M {
        &self.model
    }
}
