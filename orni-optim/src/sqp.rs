//! Sequential quadratic programming.
//!
//! Each iteration solves a quadratic programme with a BFGS model of the Lagrangian, and backtracks
//! on the augmented Lagrangian. A first phase lowers the cost. A second restores feasibility: without
//! the cost, the same iteration is Newton's method for the least change that meets the constraints.

use alloc::vec::Vec;

use orni_math::Real;

use crate::dense::{add_scaled, dot};
use crate::program::augmented_penalty;
use crate::quadratic::Quadratic;
use crate::{Program, Stop, Summary};

/// The settings of one run of [`Sqp`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SqpOptions {
    /// The most iterations spent on lowering the cost. With 0 it only restores feasibility.
    pub descents: usize,
    /// The most iterations spent on feasibility alone. Newton's method needs few, or fails.
    pub restorations: usize,
    /// The violation that counts as feasible.
    pub tolerance: f64,
    /// A step that promises less than this share of the cost is not worth another.
    pub cost_tolerance: f64,
    /// The Hessian assumed at first, per squared unit step. Too small a one is soon corrected, and
    /// too large a one is not.
    pub initial_curvature: f64,
    /// The most cost that is paid to remove a unit of violation. It keeps every subproblem feasible.
    pub max_multiplier: f64,
    /// The longest move of any variable in one step, past which the linear model is not trusted.
    pub max_step: f64,
    /// A constraint with more slack than this is left out of the subproblem, as no step reaches it.
    pub active_slack: f64,
    /// The share of its metric that [`StagedSqp`](crate::StagedSqp) first takes as the Hessian.
    pub initial_damping: f64,
    /// [`StagedSqp`](crate::StagedSqp) gives up if the cost stays above this, as that of a known point.
    pub cutoff: f64,
    /// Above this violation it also gives up sooner when it stalls, for a caller with other guesses.
    pub far_violation: f64,
}

impl SqpOptions {
    /// The default, for constants.
    pub const DEFAULT: Self = Self {
        descents: 60,
        restorations: 8,
        tolerance: 0.015,
        cost_tolerance: 5e-5,
        initial_curvature: 0.03,
        max_multiplier: 300.0,
        max_step: 3.0,
        active_slack: 1.5,
        initial_damping: 0.3,
        cutoff: f64::INFINITY,
        far_violation: f64::INFINITY,
    };
}

impl Default for SqpOptions {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A line search tries this many steps, each this share of the last.
const BACKTRACKS: usize = 4;
const BACKTRACKING: f64 = 0.3;
/// After a failed line search the Hessian starts afresh and stiffer, at most this often.
const RESTARTS: u32 = 3;
/// One small gain may be chance, so convergence takes this many in a row.
const SMALL_GAINS: usize = 2;
/// The constraints cannot be met if, with multipliers over half of their bound, this many steps in a
/// row each leave this share of the violation.
const STALLED_DESCENTS: (usize, f64) = (5, 0.98);
/// The same for restoration, where Newton's method should do far better.
const STALLED_RESTORATIONS: (usize, f64) = (2, 0.7);
/// Added to the merit function's penalty, so that it holds even where the multipliers vanish.
const LEAST_PENALTY: f64 = 0.2;
/// A violation under this promises no gain of its own.
const NEGLIGIBLE_VIOLATION: f64 = 0.02;

/// A dense SQP solver. Only [`new`](Self::new) allocates, in proportion to the square of the variables.
#[derive(Clone)]
pub struct Sqp {
    subproblem: Quadratic,
    max_rows: usize,
    options: SqpOptions,
    /// One for each constraint.
    multipliers: Vec<f64>,
    point: Vec<f64>,
    trial: Vec<f64>,
    best: Vec<f64>,
    /// The violation and the cost at `best`.
    record: (f64, f64),
    gradient_change: Vec<f64>,
    /// The longest move that the last line search supports.
    step_limit: f64,
    iterations: usize,
    /// Whether the programme is evaluated at `point`. Only the budget should ever prevent that.
    evaluated: bool,
}

impl Sqp {
    /// For up to this many `variables` and `constraints`, of which `active` can bind at once.
    pub fn new(variables: usize, constraints: usize, active: usize) -> Self {
        let vector = || Vec::with_capacity(variables);
        Self {
            subproblem: Quadratic::new(variables, active),
            max_rows: active,
            options: SqpOptions::DEFAULT,
            multipliers: Vec::with_capacity(constraints),
            point: vector(),
            trial: vector(),
            best: vector(),
            record: (f64::INFINITY, f64::INFINITY),
            gradient_change: vector(),
            step_limit: 0.0,
            iterations: 0,
            evaluated: false,
        }
    }

    /// Starts from the origin, at which `program` must have been evaluated, and leaves it evaluated
    /// at the best point seen: the cheapest feasible one, or else the least infeasible.
    pub fn solve(&mut self, program: &mut dyn Program, options: SqpOptions) -> Summary {
        for vector in [&mut self.point, &mut self.trial, &mut self.best, &mut self.gradient_change]
        {
            vector.clear();
            vector.resize(program.variables(), 0.0);
        }
        self.subproblem.restart(program.variables(), options.initial_curvature);
        (self.options, self.step_limit, self.iterations) = (options, options.max_step, 0);
        self.evaluated = true;
        self.record = (program.violation(), program.cost());

        let mut stop = self.descend(program);
        // Once the budget is out, the programme may be only partly evaluated.
        if stop != Stop::Infeasible && program.spend(0) {
            stop = self.restore(program).unwrap_or(stop);
        }
        if self.point != self.best || !self.evaluated {
            program.evaluate(&mut self.best);
        }
        let violation = self.record.0;
        let stop = match stop {
            _ if !program.spend(0) => Stop::OutOfBudget,
            Stop::Converged => stop,
            _ if violation <= options.tolerance => Stop::Feasible,
            _ => stop,
        };
        Summary { stop, iterations: self.iterations, violation }
    }

    fn descend(&mut self, program: &mut dyn Program) -> Stop {
        let options = self.options;
        let (mut small_gains, mut stalled, mut restarts) = (0, 0, 0);
        for _ in 0..options.descents {
            let before = program.violation();
            match self.iterate(program, true) {
                Some(worthwhile) => small_gains = if worthwhile { 0 } else { small_gains + 1 },
                None if restarts < RESTARTS && program.spend(0) => {
                    restarts += 1;
                    let largest =
                        self.multipliers.iter().fold(1.0, |most: f64, m| most.max(m.abs()));
                    let curvature =
                        options.initial_curvature * largest * f64::from(restarts * restarts);
                    self.subproblem.restart(program.variables(), curvature);
                }
                None => return Stop::LineSearchFailed,
            }
            let saturated = 2.0 * self.multiplier_norm() > options.max_multiplier;
            let unmoved = program.violation() > options.tolerance.max(STALLED_DESCENTS.1 * before);
            stalled = if saturated && unmoved { stalled + 1 } else { 0 };
            if stalled >= STALLED_DESCENTS.0 {
                return Stop::Infeasible;
            } else if small_gains >= SMALL_GAINS {
                return Stop::Converged;
            }
        }
        Stop::IterationLimit
    }

    /// Returns why it failed, if it did.
    fn restore(&mut self, program: &mut dyn Program) -> Option<Stop> {
        let mut stalled = 0;
        for _ in 0..self.options.restorations {
            let before = program.violation();
            if before <= self.options.tolerance {
                return None;
            } else if stalled >= STALLED_RESTORATIONS.0 {
                return Some(Stop::Infeasible);
            } else if self.iterate(program, false).is_none() {
                return Some(Stop::LineSearchFailed);
            }
            stalled += usize::from(program.violation() > STALLED_RESTORATIONS.1 * before);
        }
        (program.violation() > self.options.tolerance).then_some(Stop::IterationLimit)
    }

    /// Takes one step, and returns whether it promised a gain worth having. `None` if no step
    /// helped; the point is then as it was.
    fn iterate(&mut self, program: &mut dyn Program, with_cost: bool) -> Option<bool> {
        self.iterations += self.evaluated.then_some(1)?;
        let (cost, violation) = (program.cost(), program.violation());
        self.solve_subproblem(program, with_cost, violation);
        let Quadratic { step, hessian_step, .. } = &self.subproblem;
        let (promise, norm) = (dot(step, hessian_step), self.multiplier_norm());
        let longest = step.iter().fold(1e-12, |most: f64, step| most.max(step.abs()));
        let merit = |solver: &Self, program: &dyn Program| {
            if with_cost {
                solver.augmented_lagrangian(program, norm + LEAST_PENALTY)
            } else {
                program.violation()
            }
        };
        let (before, mut share) = (merit(self, program), (self.step_limit / longest).min(1.0));
        for backtrack in 0..BACKTRACKS {
            self.trial.copy_from_slice(&self.point);
            add_scaled(&mut self.trial, share, &self.subproblem.step);
            if program.evaluate(&mut self.trial) && merit(self, program) < before {
                let supported =
                    if backtrack == 0 { 2.0 * self.step_limit } else { 1.5 * share * longest };
                self.step_limit =
                    supported.clamp(self.options.max_step / 60.0, self.options.max_step);
                self.accept_trial(program);
                if with_cost {
                    self.update_hessian(program, share);
                }
                let gain = promise + norm * (violation - NEGLIGIBLE_VIOLATION).max(0.0);
                return Some(gain > self.options.cost_tolerance * cost);
            }
            share *= BACKTRACKING;
        }
        self.evaluated = program.evaluate(&mut self.point);
        None
    }

    fn accept_trial(&mut self, program: &dyn Program) {
        core::mem::swap(&mut self.point, &mut self.trial);
        let (now, tolerance) = ((program.violation(), program.cost()), self.options.tolerance);
        if (now.0.max(tolerance), now.1) < (self.record.0.max(tolerance), self.record.1) {
            self.record = now;
            self.best.copy_from_slice(&self.point);
        }
    }

    /// Linearises the constraints that are nearly active, and sets the step and the multipliers.
    fn solve_subproblem(&mut self, program: &mut dyn Program, with_cost: bool, violation: f64) {
        let Self { subproblem, max_rows, options, multipliers, .. } = self;
        match with_cost {
            true => program.lagrangian_gradient(&[], &mut subproblem.gradient),
            false => subproblem.gradient.fill(0.0),
        }
        program.step_bounds(&mut subproblem.bounds);
        let (values, equalities) = (program.constraints(), program.equalities());
        let near = |slack: f64| {
            values
                .iter()
                .enumerate()
                .filter(move |&(index, &value)| index < equalities || value > -slack)
        };
        let slacks = [1.0, 0.2, 1.0 / 30.0].map(|share| share * options.active_slack);
        let fitting = slacks.into_iter().find(|&slack| near(slack).count() <= *max_rows);
        subproblem.rows.clear();
        for (index, &value) in near(fitting.unwrap_or(0.0)).take(*max_rows) {
            program
                .constraint_gradient(index, subproblem.add_row(index, value, index < equalities));
        }
        multipliers.clear();
        multipliers.resize(values.len(), 0.0);
        program.spend(subproblem.solve(violation.max(1e-3) / options.max_multiplier));
        subproblem.rows.iter().for_each(|row| multipliers[row.id] = row.multiplier);
    }

    fn multiplier_norm(&self) -> f64 {
        Real::sqrt(dot(&self.multipliers, &self.multipliers))
    }

    fn augmented_lagrangian(&self, program: &dyn Program, penalty: f64) -> f64 {
        program.cost()
            + augmented_penalty(
                program.constraints(),
                program.equalities(),
                &self.multipliers,
                penalty,
            )
    }

    fn update_hessian(&mut self, program: &dyn Program, share: f64) {
        let Self { subproblem, multipliers, gradient_change, .. } = self;
        program.lagrangian_gradient(multipliers, gradient_change);
        add_scaled(gradient_change, -1.0, &subproblem.gradient);
        for (index, row) in subproblem.rows.iter().enumerate() {
            add_scaled(gradient_change, -row.multiplier, subproblem.normal(index));
        }
        subproblem.update_bfgs(share, gradient_change);
    }
}
