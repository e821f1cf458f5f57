//! Sequential quadratic programming for optimal control, in time and memory linear in the stages.
//!
//! Each iteration solves a quadratic programme whose Hessian is a damped diagonal metric, as in
//! Levenberg and Marquardt's method. Its Riccati gains then steer the trial through the true dynamics,
//! so a long horizon does not amplify the error of the linear model.

use alloc::vec::Vec;

use orni_math::Real;

use crate::program::{augmented_penalty, violation};
use crate::riccati::{LinearStage, MAX_CONTROLS, ROW, Riccati, Row, Weights, product};
use crate::{SqpOptions, Stop, Summary};

/// The damping starts here, and stays within these bounds. Past the upper one no step helps.
const DAMPING: (f64, [f64; 2]) = (0.3, [0.05, 3e3]);
/// It is multiplied by these after a full step, a shortened one, and a failure.
const DAMPING_CHANGES: [f64; 3] = [0.6, 2.0, 8.0];
/// The shares of a step that the line search tries.
const SHARES: [f64; 3] = [1.0, 0.4, 0.12];
/// The constraints cannot be met if this many steps in a row each leave this share of the violation.
const STALLED: (usize, f64) = (6, 0.95);
/// The multiplications for one stage in one pass, counted as scalar ones of the same time.
const PASS_WORK: usize = 400;

/// Steps of a stage's controls, given the stage and how far its states are from the nominal's.
pub type Policy<'a> = &'a dyn Fn(usize, &Row) -> [f64; MAX_CONTROLS];

/// An optimal control problem with a nominal trajectory, as [`StagedSqp`] sees it. Its scales and
/// constraints are as a [`Program`](crate::Program)'s, but each constraint belongs to one stage.
pub trait StagedProgram {
    /// The numbers of stages, and of each one's states and controls.
    fn dimensions(&self) -> [usize; 3];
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
    /// Linearises a stage of the last trial, and shows `row` the index and the gradient of each of its
    /// constraints whose value is above `least`.
    fn linearise(&self, stage: usize, least: f64, row: &mut dyn FnMut(usize, Row)) -> LinearStage;
    /// Is told of the solver's own work, in multiplications. Returns whether there is budget left.
    fn spend(&mut self, multiplications: usize) -> bool;
}

/// The solver. Only [`new`](Self::new) allocates.
pub struct StagedSqp {
    subproblem: Riccati,
    /// The nominal's constraints, and a multiplier for each.
    values: Vec<f64>,
    multipliers: Vec<f64>,
}

impl StagedSqp {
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
        let (mut damping, mut descents, mut stalled) = (DAMPING.0, options.descents, 0);
        let (mut cost, mut left) = (program.cost(), violation(program.constraints(), equalities));
        let mut summary = Summary { stop: Stop::IterationLimit, iterations: 0, violation: left };
        let mut converged = false;
        self.linearise(program, options.active_slack);
        for _ in 0..options.descents + options.restorations {
            let weight = f64::from(u8::from(descents > 0));
            let softness = left.max(1e-3) / options.max_multiplier;
            let (passes, length) =
                self.subproblem.solve(Weights { cost: weight, metric: damping, softness });
            summary.iterations += 1;
            if !program.spend(passes * self.subproblem.stages.len() * PASS_WORK) {
                return Summary { stop: Stop::OutOfBudget, ..summary };
            }
            self.multipliers.fill(0.0);
            self.subproblem
                .constraints
                .iter()
                .for_each(|row| self.multipliers[row.id] = row.multiplier());
            let penalty =
                0.2 + self.multipliers.iter().fold(0.0, |most, m| Real::max(most, m.abs()));
            let merit = |cost: f64, values: &[f64]| match descents {
                0 => violation(values, equalities),
                _ => cost + augmented_penalty(values, equalities, &self.multipliers, penalty),
            };
            let before = merit(cost, &self.values);
            let taken = SHARES.into_iter().position(|share| {
                let flown = program.roll_out(&|stage, offset| self.feedback(stage, offset, share));
                flown && merit(program.cost(), program.constraints()) < before
            });
            damping = (damping * DAMPING_CHANGES[taken.map_or(2, |index| index.min(1))])
                .max(DAMPING.1[0]);
            let earlier = left;
            if taken.is_some() {
                program.accept();
                (cost, left) = (program.cost(), violation(program.constraints(), equalities));
                self.linearise(program, options.active_slack);
            }
            let settled = descents > 0
                && taken == Some(0)
                && damping * length < options.cost_tolerance * cost;
            descents = if settled { 0 } else { descents.saturating_sub(1) };
            stalled = if descents == 0 && left > STALLED.1 * earlier { stalled + 1 } else { 0 };
            summary.violation = left;
            converged |= settled;
            if descents == 0 && left <= options.tolerance {
                let stop = if converged { Stop::Converged } else { Stop::Feasible };
                return Summary { stop, ..summary };
            } else if stalled >= STALLED.0 {
                return Summary { stop: Stop::Infeasible, ..summary };
            } else if damping > DAMPING.1[1] {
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
        let mut offset = *offset;
        offset[ROW - 1] = share;
        self.subproblem.stages[stage].gains.map(|gain| product(&gain, &offset))
    }

    fn linearise(&mut self, program: &dyn StagedProgram, slack: f64) {
        let (Self { subproblem, values, multipliers }, [stages, states, controls]) =
            (self, program.dimensions());
        (subproblem.states, subproblem.controls) = (states, controls);
        subproblem.stages.clear();
        subproblem.constraints.clear();
        values.clear();
        values.extend_from_slice(program.constraints());
        for stage in 0..stages {
            let linear = program.linearise(stage, -slack, &mut |id, row| {
                subproblem.push_row(
                    id,
                    row,
                    values[id],
                    id < program.equalities(),
                    multipliers[id],
                );
            });
            subproblem.push_stage(linear);
        }
    }
}
