//! What all planners have in common.

use orni_dynamics::{FlightModel, Model};
use orni_trajectory::{Budget, Plan, Problem, ProblemError};

/// Turns a [`Problem`] into a [`Plan`].
///
/// A planner owns its working memory and keeps nothing else between calls: on one machine, the same
/// problem and work budget always give the same plan.
pub trait Planner<M: Model = FlightModel>: Send {
    /// Plans within `budget`, and overwrites `plan` while reusing its memory. Running out of budget
    /// is a [`Status`](crate::Status), not an error. After an error `plan` is unchanged.
    fn plan_into(
        &mut self,
        problem: &Problem<M::State>,
        budget: Budget<'_>,
        plan: &mut Plan<M>,
    ) -> Result<(), ProblemError>;

    /// The flight model that it plans with.
    fn model(&self) -> &M;

    /// Plans with no bound on work.
    fn plan(&mut self, problem: &Problem<M::State>) -> Result<Plan<M>, ProblemError> {
        let mut plan = Plan::default();
        self.plan_into(problem, Budget::default(), &mut plan)?;
        Ok(plan)
    }
}
