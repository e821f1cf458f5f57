//! What a solver reports.

use serde::Serialize;

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The constraints are met, and further steps promise too little.
    Converged,
    /// The constraints are met, and the iterations allowed for lowering the cost are used up.
    Feasible,
    /// The constraints are not met, and the violation has stopped falling.
    Infeasible,
    /// The constraints are not met, and the iterations are used up.
    IterationLimit,
    /// The constraints are not met, and no step along the search direction helps.
    LineSearchFailed,
    /// The cost has stopped falling, above the [cutoff](crate::SqpOptions::cutoff).
    Dominated,
    /// The programme is undefined at the starting point.
    Undefined,
    /// The point was taken as it stood.
    NotRun,
    /// The caller's budget ran out.
    OutOfBudget,
}

/// The outcome of one run of a solver.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Why it stopped.
    pub stop: Stop,
    /// The steps that it tried.
    pub iterations: usize,
    /// The [violation](crate::Program::violation) at the point that it left; infinite if undefined.
    pub violation: f64,
}

impl Summary {
    /// A run that stopped before its first step, with no valid point.
    pub const fn unstarted(stop: Stop) -> Self {
        Self { stop, iterations: 0, violation: f64::INFINITY }
    }

    /// This run, with the iterations of an `earlier` one added.
    #[must_use]
    pub fn after(self, earlier: Self) -> Self {
        Self { iterations: self.iterations + earlier.iterations, ..self }
    }
}

impl core::fmt::Display for Stop {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(match self {
            Self::Converged => "converged",
            Self::Feasible => "feasible",
            Self::Infeasible => "infeasible",
            Self::IterationLimit => "iteration limit",
            Self::LineSearchFailed => "line search failed",
            Self::Dominated => "no better",
            Self::Undefined => "undefined at the start",
            Self::NotRun => "not refined",
            Self::OutOfBudget => "out of budget",
        })
    }
}
