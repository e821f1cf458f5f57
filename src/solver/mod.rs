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
mod method;
#[cfg(feature = "files")]
mod model;
mod solution;
mod tally;

use std::num::NonZeroUsize;
use std::time::Duration;

use method::Method;
#[cfg(feature = "files")]
pub use model::{AnyModel, Model};
use orni_metrics::timed;
use orni_planner::{ActionPlanner, Attempt, Ornithopter, Peaks, Prediction, Predictor, Reading};
pub use solution::{Answer, Solution};
pub use tally::Tally;

use crate::{
    Budget, FlightModel, Goal, HybridPlanner, OspaPlanner, Plan, Problem, ProblemError, Refiner,
    State,
};

/// A planner or a predictor, with optional refinement and a time limit. Make one with `from`.
/// Only a [`HybridPlanner`] takes an averaged vehicle.
#[derive(Clone, Debug)]
pub struct Solver<M: Ornithopter = FlightModel> {
    method: Box<dyn Method<M>>,
    refiner: Option<Refiner<M>>,
    time_limit: Option<Duration>,
    /// Reused, so that the time is that of a call in a control loop.
    plan: Plan<M>,
}

impl<M: Ornithopter> From<HybridPlanner<M>> for Solver<M> {
    fn from(planner: HybridPlanner<M>) -> Self {
        Self::new(planner)
    }
}

macro_rules! solver_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Solver {
            fn from(source: $source) -> Self {
                Self::new(source)
            }
        }
    )*};
}
solver_from!(OspaPlanner, ActionPlanner, Predictor);

impl<M: Ornithopter> Solver<M> {
    fn new(method: impl Method<M> + 'static) -> Self {
        Self { method: Box::new(method), refiner: None, time_limit: None, plan: Plan::default() }
    }

    /// Refines each plan, and turns each prediction into a plan, for the refiner's vehicle.
    #[must_use]
    pub fn with_refiner(self, refiner: Refiner<M>) -> Self {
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
        let problem = Problem::new(State::level(4.3).into(), Goal::at(50.0, -15.0));
        // A vehicle that cannot fly at this speed only stays cold.
        let _ = self.work(&problem, Budget::time(Duration::from_millis(1)));
    }

    /// Solves one problem, and times the whole planning call. The peaks are found after that.
    pub fn solve(&mut self, problem: &Problem<M::State>) -> Result<Solution<M>, ProblemError> {
        self.solve_watching(problem, drop)
    }

    /// As [`solve`](Self::solve), and shows `visit` the readings that the peaks are found from.
    pub fn solve_watching(
        &mut self,
        problem: &Problem<M::State>,
        visit: impl FnMut(Reading),
    ) -> Result<Solution<M>, ProblemError> {
        let mut solution = self.answer(problem)?;
        if let Answer::Plan(plan) = &solution.answer {
            let model = self.refiner.as_ref().map(Refiner::model).or(self.method.flight_model());
            solution.peaks = model.map(|model| Peaks::watching(model, problem, plan, visit));
        }
        Ok(solution)
    }

    fn answer(&mut self, problem: &Problem<M::State>) -> Result<Solution<M>, ProblemError> {
        self.solve_within(problem, self.time_limit.map_or_else(Budget::default, Budget::time))
    }

    /// As [`solve`](Self::solve), with a `budget` in place of the time limit, and without peaks.
    pub fn solve_within(
        &mut self,
        problem: &Problem<M::State>,
        budget: Budget<'_>,
    ) -> Result<Solution<M>, ProblemError> {
        let (prediction, planning_time) = timed(|| self.work(problem, budget));
        let answer =
            prediction?.map_or_else(|| Answer::Plan(self.plan.clone()), Answer::Prediction);
        Ok(Solution { answer, peaks: None, planning_time })
    }

    /// What the last [`solve`](Self::solve) tried. Only a [`HybridPlanner`] keeps that record.
    pub fn attempts(&self) -> &[Attempt] {
        self.method.log()
    }

    /// Solves `problems` on warm copies of this solver, and hands each solution to `receive` in
    /// order, with the label that came with its problem. Peaks are left out: they take as long as a short plan.
    ///
    /// Problems are read as they are needed, so memory does not grow with their number. Without a
    /// time limit the answers do not depend on `threads`. The first error, in the problems' order,
    /// ends the run once every solution before it has been received.
    pub fn solve_all<Label: Send, E: From<ProblemError> + Send>(
        &self,
        threads: NonZeroUsize,
        problems: impl Iterator<Item = Result<(Problem<M::State>, Label), E>> + Send,
        mut receive: impl FnMut(Solution<M>, Label) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let worker = || {
            let mut solver = self.clone();
            solver.warm_up();
            move |item: Result<(Problem<M::State>, Label), E>| {
                let (problem, label) = item?;
                Ok((solver.answer(&problem)?, label))
            }
        };
        in_order::map(threads, problems, worker, |solved: Result<_, E>| {
            solved.and_then(|(solution, label)| receive(solution, label))
        })
    }

    /// Returns a prediction, or leaves a plan in `self.plan`.
    fn work(
        &mut self,
        problem: &Problem<M::State>,
        budget: Budget<'_>,
    ) -> Result<Option<Prediction>, ProblemError> {
        self.method.work(problem, self.refiner.as_mut(), budget, &mut self.plan)
    }
}
