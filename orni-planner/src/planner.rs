//! What all planners have in common.

use orni_dynamics::{FlightModel, VehicleError};

use crate::budget::Meter;
use crate::{Budget, Plan, Problem, ProblemError, Status};

/// Turns a [`Problem`] into a [`Plan`].
///
/// A planner owns its working memory and keeps nothing else between calls: on one machine, the same
/// problem and work budget always give the same plan.
pub trait Planner: Send {
    /// Plans within `budget`, and overwrites `plan` while reusing its memory. Running out of budget
    /// is a [`Status`], not an error. After an error `plan` is unchanged.
    fn plan_into(
        &mut self,
        problem: &Problem,
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<(), ProblemError>;

    /// The flight model that it plans with.
    fn model(&self) -> &FlightModel;

    /// Plans with no bound on work.
    fn plan(&mut self, problem: &Problem) -> Result<Plan, ProblemError> {
        let mut plan = Plan::default();
        self.plan_into(problem, Budget::default(), &mut plan)?;
        Ok(plan)
    }
}

/// Blames the budget for a verified plan that falls short, if the budget ran out.
pub(crate) fn blame_budget(plan: &mut Plan, meter: &Meter<'_>) {
    if !plan.is_reached() && meter.is_exhausted() {
        plan.status = Status::OutOfBudget;
    }
}

/// Why a planner, a replanner or a simulation cannot be set up.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The vehicle cannot be modelled.
    #[error(transparent)]
    Vehicle(#[from] VehicleError),
    /// A setting is out of range, or the goal or problem that was given with it is invalid.
    #[error(transparent)]
    Input(#[from] ProblemError),
}
