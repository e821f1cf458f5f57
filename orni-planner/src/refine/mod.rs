//! Correcting maneuvers through the flight model until they end on the goal, at least energy.
//!
//! `shooting` flies one maneuver with its sensitivities, `course` chains those over a plan, `solver`
//! optimises with them, and `polish` wraps the solver in the steps that need judgement: whole wing
//! strokes, long plans, and agreement with the verifying flight.

mod contacts;
mod course;
mod follow;
mod polish;
mod quadratic;
mod shooting;
mod solver;
mod variables;

use orni_dynamics::{FlightModel, State, Vehicle};

pub(crate) use polish::{Effort, Polisher};
pub(crate) use shooting::Context;
pub(crate) use variables::Shaping;

use crate::budget::Meter;
use crate::planner::blame_budget;
use crate::scales::Scales;
use crate::task::Task;
use crate::{
    Budget, HybridSettings, ManeuverSet, Plan, Problem, ProblemError, Route, SetupError, verify,
};

/// Polishes any plan: it adjusts tails, frequencies and durations until the flight ends on the goal
/// with as little energy as it can find. Each maneuver stays a glide or a flap.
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
pub struct Refiner {
    model: FlightModel,
    scales: Scales,
    set: ManeuverSet,
    polisher: Polisher,
    candidate: Plan,
}

impl Refiner {
    /// A refiner for `vehicle`.
    pub fn new(vehicle: Vehicle) -> Result<Self, SetupError> {
        let (model, settings) = (FlightModel::new(vehicle)?, HybridSettings::default());
        let scales = Scales::new(&model);
        Ok(Self {
            set: ManeuverSet::from_scales(&model, &scales),
            model,
            scales,
            polisher: Polisher::new(settings.window),
            candidate: Plan::with_capacity(settings.max_maneuvers),
        })
    }

    /// Refines `plan.maneuvers` and verifies the result, which replaces them only if it flies better.
    /// A plan of more than 32 maneuvers is held to its path until its last 32.
    pub fn refine(
        &mut self,
        problem: &Problem,
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<(), ProblemError> {
        problem.validate(self.model.vehicle())?;
        self.improve(problem, &mut Meter::new(budget), plan);
        Ok(())
    }

    /// Turns `states` that a network predicted, from the start on, into a flyable `plan`: it picks
    /// the maneuver that best follows each step, and then refines them.
    pub fn follow(
        &mut self,
        problem: &Problem,
        states: &[State],
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<(), ProblemError> {
        problem.validate(self.model.vehicle())?;
        let context =
            Context::new(&self.model, &self.scales, Task::new(problem, self.model.vehicle()));
        let meter = &mut Meter::new(budget);
        follow::follow(&context, &self.set, states, meter, &mut plan.maneuvers);
        plan.route = Route::Network;
        self.improve(problem, meter, plan);
        // A wild prediction can lead further from the goal than the start is.
        self.candidate.maneuvers.clear();
        verify(&self.model, problem, &mut self.candidate);
        plan.keep_better(&self.candidate);
        blame_budget(plan, meter);
        Ok(())
    }

    fn improve(&mut self, problem: &Problem, meter: &mut Meter<'_>, plan: &mut Plan) {
        let context =
            Context::new(&self.model, &self.scales, Task::new(problem, self.model.vehicle()));
        verify(&self.model, problem, plan);
        // The input may depend on where its strokes end, or on having more or fewer of them.
        for effort in
            [Effort::THOROUGH, Effort::EXACT].into_iter().take(1 + usize::from(plan.flaps()))
        {
            if meter.spend(0) {
                self.candidate.copy_from(plan);
                self.polisher.polish(context, problem, effort, meter, &mut self.candidate);
                plan.keep_better(&self.candidate);
            }
        }
        blame_budget(plan, meter);
    }
}

impl core::fmt::Debug for Refiner {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Refiner").field("vehicle", self.model.vehicle()).finish_non_exhaustive()
    }
}
