//! Refinement as a step of its own.

use orni_dynamics::{Airframe, FlightModel, Model, Segment, State};
use orni_trajectory::{
    Budget, Effort, Fault, Meter, Overrun, Plan, Problem, ProblemError, Refinement, Route, Scaling,
    SetupError, Shooting, Status, Task, fall_back, verify_within,
};

use crate::attempts::HybridSettings;
use crate::ornithopter::Ornithopter;
use crate::published::follow::follow;
use crate::published::maneuver_set::ManeuverSet;
use crate::published::scales::{Context, Scales};

/// Refines any plan: it adjusts controls and durations until the flight ends on the goal
/// with as little energy as it can find. In the published model, each maneuver stays a glide or a flap.
///
/// ```
/// use orni_dynamics::{Maneuver, State, Vehicle};
/// use orni_planner::{Budget, Goal, Plan, Problem, Refiner};
///
/// let problem = Problem::new(State::level(6.0), Goal::at(50.0, -12.0));
/// let mut plan = Plan::from(vec![Maneuver::glide(-0.03, 1.0); 6]);
/// Refiner::new(Vehicle::default())?.refine(&problem, Budget::default(), &mut plan)?;
/// assert!(plan.is_reached());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Refiner<M: Model = FlightModel> {
    model: M,
    scaling: Scaling<M>,
    refinement: Refinement<M>,
    candidate: Plan<M>,
    /// What following a prediction needs, once it has been asked for.
    following: Option<(Scales, ManeuverSet)>,
}

impl<M: Ornithopter> Refiner<M> {
    /// A refiner for `vehicle`.
    pub fn new(vehicle: impl Airframe<Model = M>) -> Result<Self, SetupError> {
        let model = vehicle.model()?;
        Ok(Self { scaling: model.strategy(HybridSettings::SMALL).0, ..Self::for_model(model) })
    }
}

impl<M: Model> Refiner<M> {
    /// A refiner for a [`Model`] of your own.
    pub fn for_model(model: M) -> Self {
        let (scaling, settings) = (Scaling::of(&model), HybridSettings::default());
        let candidate = Plan::with_capacity(settings.max_maneuvers);
        Self {
            model,
            scaling,
            refinement: Refinement::new(settings.window),
            candidate,
            following: None,
        }
    }

    /// The flight model that it refines with.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// Refines `plan.maneuvers` and verifies the result, which replaces them only if it flies better.
    /// A plan of more than 32 maneuvers is held to its path until its last 32.
    pub fn refine(
        &mut self,
        problem: &Problem<M::State>,
        budget: Budget<'_>,
        plan: &mut Plan<M>,
    ) -> Result<(), ProblemError> {
        problem.validate_for(&self.model)?;
        let meter = &mut Meter::new(budget);
        self.improve(problem, meter, Overrun::Keep, plan);
        if !plan.is_reached() && plan.fault != Some(Fault::Unverified) {
            // The caller's maneuvers are not cut back, so the way on counts only from their end.
            self.candidate.copy_from(plan);
            fall_back(&self.model, problem, meter, None, &mut self.candidate);
            plan.way_on =
                self.candidate.way_on.filter(|_| self.candidate.maneuvers == plan.maneuvers);
        }
        if !plan.is_reached() && meter.is_exhausted() {
            plan.status = Status::OutOfBudget;
        }
        Ok(())
    }

    fn improve(
        &mut self,
        problem: &Problem<M::State>,
        meter: &mut Meter<'_>,
        overrun: Overrun,
        plan: &mut Plan<M>,
    ) {
        let shooting = Shooting::new(&self.scaling, Task::new(&self.model, problem));
        verify_within(&self.model, problem, meter, overrun, plan);
        // The input may depend on where its strokes end, or on having more or fewer of them.
        let strokes = plan
            .maneuvers
            .iter()
            .any(|maneuver| self.model.stroke_frequency(&maneuver.control()).is_some());
        for effort in [Effort::THOROUGH, Effort::EXACT].into_iter().take(1 + usize::from(strokes)) {
            if meter.spend(0) {
                self.candidate.copy_from(plan);
                self.refinement.refine(shooting, problem, effort, meter, &mut self.candidate);
                plan.keep_better(&self.candidate);
            }
        }
    }
}

impl Refiner {
    /// Turns `states` that a network predicted, from the start on, into a flyable `plan`: it picks
    /// the maneuver that best follows each step, and then refines them.
    pub fn follow(
        &mut self,
        problem: &Problem,
        states: &[State],
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<(), ProblemError> {
        problem.validate_for(&self.model)?;
        let (scales, set) = self.following.get_or_insert_with(|| {
            let scales = Scales::new(&self.model);
            (scales, ManeuverSet::from_scales(&self.model, &scales))
        });
        let meter = &mut Meter::new(budget);
        let context =
            Context::new(scales, Shooting::new(&self.scaling, Task::new(&self.model, problem)));
        follow(&context, set, states, meter, &mut plan.maneuvers);
        plan.route = Route::Network;
        self.improve(problem, meter, Overrun::Cut, plan);
        // A wild prediction can lead further from the goal than the start is.
        self.candidate.maneuvers.clear();
        verify_within(&self.model, problem, meter, Overrun::Cut, &mut self.candidate);
        plan.keep_better(&self.candidate);
        fall_back(&self.model, problem, meter, None, plan);
        Ok(())
    }
}

impl<M: Model> core::fmt::Debug for Refiner<M> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Refiner").finish_non_exhaustive()
    }
}
