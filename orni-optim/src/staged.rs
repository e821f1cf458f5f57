//! Sequential quadratic programming for optimal control, in time and memory linear in the stages.
//!
//! Each iteration solves a quadratic programme whose Hessian is a damped diagonal metric, as in
//! Levenberg and Marquardt's method. Its Riccati gains then steer the trial through the true dynamics,
//! so a long horizon does not amplify the error of the linear model.

use alloc::vec::Vec;

use orni_math::Real;

use crate::program::{augmented_penalty, violation};
use crate::riccati::{Constraint, Dimensions, LinearStage, MAX_CONTROLS, Riccati, Row, Weights};
use crate::{SqpOptions, Stop, Summary};

/// The damping stays within these bounds. Past the upper one no step helps.
const DAMPING: [f64; 2] = [0.018, 3e3];
/// It is multiplied by these after a full step, a shortened one, and a failure.
const DAMPING_CHANGES: [f64; 3] = [0.45, 5.0, 8.0];
/// The merit function's penalty is the first of these, plus the second times the largest multiplier.
const PENALTY: (f64, f64) = (0.6, 0.7);
/// The shares of a step that the line search tries.
const SHARES: [f64; 3] = [1.0, 0.4, 0.12];
/// The constraints cannot be met if this many steps in a row each leave this share of the violation.
const STALLED: (usize, f64) = (6, 0.95);
/// Far from feasible, this many are enough, or one step that fails.
const STALLED_FAR: usize = 4;
/// Likewise, the cutoff will not be met if this many steps in a row each leave this share of the cost.
const DOMINATED: (usize, f64) = (3, 0.98);
/// While the cost still counts, a step stalls only with a penalty over this share of its bound.
const PRESSED: f64 = 0.1;
/// The multiplications for one stage in one pass, counted as scalar ones of the same time.
const PASS_WORK: usize = 330;

/// Steps of a stage's controls, given the stage and how far its states are from the nominal's.
pub type Policy<'a> = &'a dyn Fn(usize, &Row) -> [f64; MAX_CONTROLS];

/// An optimal control problem with a nominal trajectory, as [`StagedSqp`] sees it. Its scales and
/// constraints are as a [`Program`](crate::Program)'s, but each constraint belongs to one stage.
pub trait StagedProgram {
    /// The number of stages.
    fn stages(&self) -> usize;
    /// How many of the first constraints are equalities.
    fn equalities(&self) -> usize;
    /// Flies a trial, with the nominal's controls changed by `policy`. Returns false if it is
    /// undefined, or the budget has run out.
    fn roll_out(&mut self, policy: Policy<'_>) -> bool;
    /// Makes the last trial the nominal.
    fn accept(&mut self);
    /// The last trial's cost.
    fn cost(&self) -> f64;
    /// The value of each constraint in the last trial.
    fn constraints(&self) -> &[f64];
    /// Writes a stage of the last trial over `linear`, and shows `row` the index and the gradient of
    /// each of its constraints whose value is above `least`.
    fn linearise(
        &self,
        stage: usize,
        least: f64,
        linear: &mut LinearStage,
        row: &mut dyn FnMut(usize, Row),
    );
    /// Is told of the solver's own work, in multiplications. Returns whether there is budget left.
    fn spend(&mut self, multiplications: usize) -> bool;
}

/// The solver. Only [`new`](Self::new) allocates.
pub struct StagedSqp<D> {
    subproblem: Riccati<D>,
    /// The nominal's constraints, and a multiplier for each.
    values: Vec<f64>,
    multipliers: Vec<f64>,
}

impl<D: Dimensions> StagedSqp<D> {
    /// For up to this many `stages` and `constraints`.
    pub fn new(stages: usize, constraints: usize) -> Self {
        let vector = || Vec::with_capacity(constraints);
        Self {
            subproblem: Riccati::new(stages, constraints),
            values: vector(),
            multipliers: vector(),
        }
    }

    /// Improves the nominal, which must be the program's last trial. Of the `options`, it does not use
    /// the curvature or the longest step.
    pub fn solve(&mut self, program: &mut dyn StagedProgram, options: SqpOptions) -> Summary {
        self.multipliers.clear();
        self.multipliers.resize(program.constraints().len(), 0.0);
        let equalities = program.equalities();
        let (mut damping, mut descents) = (options.initial_damping, options.descents);
        let (mut cost, mut left) = (program.cost(), violation(program.constraints(), equalities));
        let mut summary = Summary { stop: Stop::IterationLimit, iterations: 0, violation: left };
        let (mut converged, mut stalled, mut dominated) = (false, 0, 0);
        self.linearise(program, options.active_slack);
        for _ in 0..options.descents + options.restorations {
            let weight = f64::from(u8::from(descents > 0));
            let softness = left.max(1e-3) / options.max_multiplier;
            let (passes, length) =
                self.subproblem.solve(Weights { cost: weight, metric: damping, softness });
            summary.iterations += 1;
            if !program.spend(passes * self.subproblem.count * PASS_WORK) {
                return Summary { stop: Stop::OutOfBudget, ..summary };
            }
            self.multipliers.fill(0.0);
            self.subproblem
                .constraints
                .iter()
                .for_each(|row| self.multipliers[row.id] = row.pair.multiplier);
            let largest = self.multipliers.iter().fold(0.0, |most, m| Real::max(most, m.abs()));
            let penalty = PENALTY.0 + PENALTY.1 * largest;
            let merit = |cost: f64, values: &[f64]| match descents {
                0 => violation(values, equalities),
                _ => cost + augmented_penalty(values, equalities, &self.multipliers, penalty),
            };
            let before = merit(cost, &self.values);
            let taken = SHARES.into_iter().position(|share| {
                let flown = program.roll_out(&|stage, offset| self.feedback(stage, offset, share));
                flown && merit(program.cost(), program.constraints()) < before
            });
            damping =
                (damping * DAMPING_CHANGES[taken.map_or(2, |index| index.min(1))]).max(DAMPING[0]);
            let (earlier, dearer) = (left, cost);
            if taken.is_some() {
                program.accept();
                (cost, left) = (program.cost(), violation(program.constraints(), equalities));
                self.linearise(program, options.active_slack);
            }
            let settled = descents > 0 && damping * length < options.cost_tolerance * cost;
            descents = if settled { 0 } else { descents.saturating_sub(1) };
            let pressed = descents == 0 || penalty > PRESSED * options.max_multiplier;
            let unmoved = left > options.tolerance.max(STALLED.1 * earlier);
            stalled = if pressed && unmoved { stalled + 1 } else { 0 };
            let is_dear = cost > options.cutoff.max(DOMINATED.1 * dearer);
            dominated = if is_dear { dominated + 1 } else { 0 };
            summary.violation = left;
            converged |= settled;
            let is_lost =
                left > options.far_violation && (taken.is_none() || stalled >= STALLED_FAR);
            if descents == 0 && left <= options.tolerance {
                let stop = if converged { Stop::Converged } else { Stop::Feasible };
                return Summary { stop, ..summary };
            } else if dominated >= DOMINATED.0 {
                return Summary { stop: Stop::Dominated, ..summary };
            } else if stalled >= STALLED.0 || is_lost {
                return Summary { stop: Stop::Infeasible, ..summary };
            } else if damping > DAMPING[1] {
                return Summary { stop: Stop::LineSearchFailed, ..summary };
            }
        }
        Summary { stop: Stop::IterationLimit, ..summary }
    }

    /// Sets gains that hold a flight to the nominal, from the last [`solve`](Self::solve)'s final
    /// linearisation.
    pub fn hold_nominal(&mut self, options: SqpOptions) {
        self.subproblem.solve(Weights {
            cost: 0.0,
            metric: 1.0,
            softness: 1.0 / options.max_multiplier,
        });
    }

    /// The steps of a stage's controls for states that are `offset` from the nominal's, with a `share`
    /// of the last subproblem's own step.
    pub fn feedback(&self, stage: usize, offset: &Row, share: f64) -> [f64; MAX_CONTROLS] {
        self.subproblem.controls(stage, offset, share)
    }

    fn linearise(&mut self, program: &dyn StagedProgram, slack: f64) {
        let Self { subproblem, values, multipliers } = self;
        subproblem.count = program.stages();
        let Riccati { stages, count, constraints, .. } = subproblem;
        stages.resize_with(stages.len().max(*count), Default::default);
        constraints.clear();
        values.clear();
        values.extend_from_slice(program.constraints());
        for (index, stage) in stages[..*count].iter_mut().enumerate() {
            program.linearise(index, -slack, &mut stage.linear, &mut |id, row| {
                if constraints.len() < constraints.capacity() {
                    let equality = id < program.equalities();
                    constraints.push(Constraint::new(
                        id,
                        row,
                        values[id],
                        equality,
                        multipliers[id],
                    ));
                }
            });
            stage.rows_end = constraints.len();
        }
    }
}
