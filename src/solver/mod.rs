//! Any planner or predictor behind one type, timed, and run over many problems on many threads.
//!
//! ```
//! use std::num::NonZeroUsize;
//!
//! use orni::solver::Solver;
//! use orni::{Goal, HybridPlanner, Problem, ProblemError, State, Vehicle};
//!
//! let solver = Solver::from(HybridPlanner::new(Vehicle::default())?);
//! let problems = (50..60).map(|x| {
//!     Ok((Problem::new(State::level(4.3), Goal::at(f64::from(x), -20.0)), x))
//! });
//! let mut reached = Vec::new();
//! solver.solve_all(NonZeroUsize::new(2).unwrap(), problems, |solution, x| {
//!     reached.extend(solution.is_success().then_some(x));
//!     Ok::<_, ProblemError>(())
//! })?;
//! assert_eq!(reached, Vec::from_iter(50..60));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod in_order;
#[cfg(feature = "files")]
mod model;
mod solution;
mod tally;

use std::num::NonZeroUsize;
use std::time::Duration;

#[cfg(feature = "files")]
pub use model::{AnyModel, Model};
use orni_metrics::timed;
use orni_planner::{ActionPlanner, Predictor};
pub use solution::{Answer, Solution};
pub use tally::Tally;

use crate::{
    Budget, Goal, HybridPlanner, OspaPlanner, Plan, Planner, Problem, ProblemError, Refiner, State,
};

/// A planner or a predictor, with optional refinement and a time limit. Make one with `from`.
#[derive(Clone, Debug)]
pub struct Solver {
    method: Method,
    refiner: Option<Refiner>,
    time_limit: Option<Duration>,
    /// Reused, so that the time is that of a call in a control loop.
    plan: Plan,
}

#[derive(Clone, Debug)]
enum Method {
    Hybrid(Box<HybridPlanner>),
    Ospa(Box<OspaPlanner>),
    Action(Box<ActionPlanner>),
    Predictor(Box<Predictor>),
}

macro_rules! solver_from {
    ($($variant:ident($source:ty)),*) => {$(
        impl From<$source> for Solver {
            fn from(source: $source) -> Self {
                let method = Method::$variant(Box::new(source));
                Self { method, refiner: None, time_limit: None, plan: Plan::default() }
            }
        }
    )*};
}
solver_from!(Hybrid(HybridPlanner), Ospa(OspaPlanner), Action(ActionPlanner), Predictor(Predictor));

impl Solver {
    /// Refines each plan, and turns each prediction into a plan, for the refiner's vehicle.
    #[must_use]
    pub fn with_refiner(self, refiner: Refiner) -> Self {
        Self { refiner: Some(refiner), ..self }
    }

    /// Gives each problem this long, refinement included; see [`Budget::time`].
    #[must_use]
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Works on a fixed glide for at most about a millisecond, so that the next call's time leaves
    /// out the first touch of code and memory. It changes no later plan.
    pub fn warm_up(&mut self) {
        let problem = Problem::new(State::level(4.3), Goal::at(50.0, -15.0));
        // A level start is valid for any vehicle, and the answer is not wanted.
        let _ = self.work(&problem, Budget::time(Duration::from_millis(1)));
    }

    /// Solves one problem, and times the whole call.
    pub fn solve(&mut self, problem: &Problem) -> Result<Solution, ProblemError> {
        let (prediction, planning_time) = timed(|| {
            self.work(problem, self.time_limit.map_or_else(Budget::default, Budget::time))
        });
        let answer = prediction?.unwrap_or_else(|| Answer::Plan(self.plan.clone()));
        Ok(Solution { answer, planning_time })
    }

    /// Solves `problems` on warm copies of this solver, and hands each solution to `receive` in
    /// order, with the label that came with its problem.
    ///
    /// Problems are read as they are needed, so memory does not grow with their number. Without a
    /// time limit the answers do not depend on `threads`. The first error, in the problems' order,
    /// ends the run once every solution before it has been received.
    pub fn solve_all<Label: Send, E: From<ProblemError> + Send>(
        &self,
        threads: NonZeroUsize,
        problems: impl Iterator<Item = Result<(Problem, Label), E>> + Send,
        mut receive: impl FnMut(Solution, Label) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let worker = || {
            let mut solver = self.clone();
            solver.warm_up();
            move |item: Result<(Problem, Label), E>| {
                let (problem, label) = item?;
                Ok((solver.solve(&problem)?, label))
            }
        };
        in_order::map(threads, problems, worker, |solved: Result<_, E>| {
            solved.and_then(|(solution, label)| receive(solution, label))
        })
    }

    /// Returns a prediction, or leaves a plan in `self.plan`.
    fn work(
        &mut self,
        problem: &Problem,
        budget: Budget<'_>,
    ) -> Result<Option<Answer>, ProblemError> {
        let Self { method, refiner, plan, .. } = self;
        let planner: &mut dyn Planner = match method {
            Method::Hybrid(planner) => &mut **planner,
            Method::Ospa(planner) => &mut **planner,
            Method::Action(planner) => &mut **planner,
            Method::Predictor(predictor) => {
                let prediction = predictor.predict(problem)?;
                let Some(refiner) = refiner else {
                    return Ok(Some(Answer::Prediction(prediction)));
                };
                return refiner.follow(problem, &prediction.states, budget, plan).map(|()| None);
            }
        };
        planner.plan_into(problem, budget, plan)?;
        if let Some(refiner) = refiner {
            refiner.refine(problem, budget, plan)?;
        }
        Ok(None)
    }
}
