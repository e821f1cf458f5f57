//! Sequential quadratic programming over a plan's controls.
//!
//! Each iteration flies the plan once, solves a quadratic programme with a BFGS model of the
//! Lagrangian, and backtracks on the augmented Lagrangian. Without the cost, the same iteration is
//! Newton's method for the least change that meets the constraints.

use alloc::vec::Vec;

use orni_dynamics::Maneuver;
use orni_math::Real;

use super::Effort;
use super::course::{ARRIVAL_BOUNDS, Course, EQUALITIES};
use super::quadratic::{Quadratic, add_scaled, dot};
use super::shooting::{Context, PATH_BOUNDS};
use super::variables::{Variables, confine};
use crate::budget::Meter;

/// The Hessian assumed at first, per squared unit step.
const CURVATURE: f64 = 0.03;
/// The most cost that is paid to remove a metre of violation.
const MAX_MULTIPLIER: f64 = 300.0;
/// The longest move of any variable, in unit steps.
const MAX_MOVE: f64 = 3.0;
/// A bound with more room than this is left out of the quadratic programme.
const SLACK: f64 = 1.5;
/// A step that promises less than this share of the cost is not worth another.
const SETTLED: f64 = 5e-5;
/// The multiplications that take as long as one step on lanes.
const MULTIPLICATIONS_PER_STEP: usize = 150;

#[derive(Clone)]
pub(super) struct Solver {
    /// After a run, the flight of the plan that it left.
    pub course: Course,
    variables: Variables,
    programme: Quadratic,
    max_rows: usize,
    /// One per constraint of the course.
    multipliers: Vec<f64>,
    gradient: Vec<f64>,
    change: Vec<f64>,
    before: Vec<Maneuver>,
    best: Vec<Maneuver>,
    /// The longest move that the last line search supports.
    reach: f64,
}

/// One run of the solver on one plan.
struct Run<'a, 'b> {
    context: &'a Context<'a>,
    maneuvers: &'a mut [Maneuver],
    meter: &'a mut Meter<'b>,
}

impl Solver {
    pub(crate) fn new(maneuvers: usize) -> Self {
        let (variables, max_rows) = (3 * maneuvers, ARRIVAL_BOUNDS + maneuvers);
        Self {
            course: Course::with_capacity(maneuvers),
            variables: Variables::with_capacity(maneuvers),
            programme: Quadratic::new(variables, max_rows),
            max_rows,
            multipliers: Vec::with_capacity(ARRIVAL_BOUNDS + PATH_BOUNDS * maneuvers),
            gradient: Vec::with_capacity(variables),
            change: Vec::with_capacity(variables),
            before: Vec::with_capacity(maneuvers),
            best: Vec::with_capacity(maneuvers),
            reach: MAX_MOVE,
        }
    }

    /// The most maneuvers that it can work on.
    pub(crate) fn capacity(&self) -> usize {
        self.max_rows - ARRIVAL_BOUNDS
    }

    /// Spends up to `descents` iterations on lowering the cost, and then a few on bringing the
    /// violation under `aim`. Leaves the best plan seen in `maneuvers`, and returns its violation;
    /// infinite if it cannot be flown.
    pub(crate) fn solve(
        &mut self,
        context: &Context<'_>,
        maneuvers: &mut [Maneuver],
        Effort { descents, shaping, scouted, .. }: Effort,
        aim: f64,
        meter: &mut Meter<'_>,
    ) -> f64 {
        confine(context, maneuvers);
        if maneuvers.is_empty()
            || self.course.fly_from(context, scouted, maneuvers, meter).is_none()
        {
            return f64::INFINITY;
        }
        let size = self.variables.measure(context, shaping, maneuvers);
        self.programme.restart(size, CURVATURE);
        self.gradient.resize(size, 0.0);
        self.change.resize(size, 0.0);
        self.reach = MAX_MOVE;
        let mut run = Run { context, maneuvers, meter };
        let mut best = (f64::INFINITY, f64::INFINITY);
        self.remember(&run, aim, &mut best);

        let (mut settled, mut stuck, mut failures) = (0, 0, 0);
        for _ in 0..descents {
            let before = self.course.violation();
            match self.iterate(&mut run, true) {
                Some(gain) => settled = if gain { 0 } else { settled + 1 },
                None if failures < 3 && !run.meter.is_exhausted() => {
                    failures += 1;
                    let pull = self.multipliers.iter().fold(1.0, |most: f64, m| most.max(m.abs()));
                    self.programme.restart(size, CURVATURE * pull * f64::from(failures * failures));
                }
                None => break,
            }
            self.remember(&run, aim, &mut best);
            let (violation, pull) =
                (self.course.violation(), dot(&self.multipliers, &self.multipliers));
            let straining = pull > 0.25 * MAX_MULTIPLIER * MAX_MULTIPLIER;
            stuck = if straining && violation > aim && violation > 0.98 * before {
                stuck + 1
            } else {
                0
            };
            if settled >= 2 || stuck >= 5 {
                break;
            }
        }
        let mut slow = 0;
        for _ in 0..8 {
            let before = self.course.violation();
            if before <= aim || slow >= 2 || stuck >= 5 || self.iterate(&mut run, false).is_none() {
                break;
            }
            self.remember(&run, aim, &mut best);
            slow += usize::from(self.course.violation() > 0.7 * before);
        }
        if *run.maneuvers != *self.best {
            run.maneuvers.copy_from_slice(&self.best);
            self.course.fly(context, run.maneuvers, run.meter);
        }
        best.0
    }

    /// Keeps the plan if it beats `best`, a violation and a cost.
    fn remember(&mut self, run: &Run<'_, '_>, aim: f64, best: &mut (f64, f64)) {
        let violation = if run.meter.is_exhausted() { f64::MAX } else { self.course.violation() };
        let cost = self.variables.cost(run.context, run.maneuvers, &mut self.gradient);
        if !((violation.max(aim), cost) >= (best.0.max(aim), best.1)) {
            *best = (violation, cost);
            self.best.clear();
            self.best.extend_from_slice(run.maneuvers);
        }
    }

    /// Takes one step, and returns whether it promised a gain worth having. `None` if no step
    /// helped; the plan is then as it was.
    fn iterate(&mut self, run: &mut Run<'_, '_>, with_cost: bool) -> Option<bool> {
        let weight = f64::from(u8::from(with_cost));
        let cost = self.variables.cost(run.context, run.maneuvers, &mut self.programme.gradient);
        self.programme.gradient.iter_mut().for_each(|slope| *slope *= weight);
        let violation = self.course.violation();
        self.linearise(run);
        let work = self.programme.solve(violation.max(1e-3) / MAX_MULTIPLIER);
        run.meter.spend(work / MULTIPLICATIONS_PER_STEP);
        self.multipliers.clear();
        self.multipliers.extend(self.course.values().map(|_| 0.0));
        self.programme.rows.iter().for_each(|row| self.multipliers[row.id] = row.multiplier);

        let promise = dot(&self.programme.step, &self.programme.pull);
        let pull = Real::sqrt(dot(&self.multipliers, &self.multipliers));
        let penalty = pull + 0.2;
        let merit = |solver: &Self, cost: f64| {
            if with_cost { cost + solver.augmented(penalty) } else { solver.course.violation() }
        };
        let before = merit(self, cost);
        let longest =
            self.programme.step.iter().fold(1e-12, |most: f64, step| most.max(step.abs()));
        let mut share = (self.reach / longest).min(1.0);
        self.before.clear();
        self.before.extend_from_slice(run.maneuvers);
        for attempt in 0..4 {
            self.variables.apply(run.context, run.maneuvers, share, &self.programme.step);
            let flown = self.course.fly(run.context, run.maneuvers, run.meter).is_some();
            let after = self.variables.cost(run.context, run.maneuvers, &mut self.change);
            if flown && merit(self, after) < before {
                let supported = if attempt == 0 { 2.0 * self.reach } else { 1.5 * share * longest };
                self.reach = supported.clamp(0.05, MAX_MOVE);
                if with_cost {
                    self.learn(share);
                }
                return Some(promise + pull * (violation - 0.02).max(0.0) > SETTLED * cost);
            }
            run.maneuvers.copy_from_slice(&self.before);
            share *= 0.3;
        }
        self.course.fly(run.context, run.maneuvers, run.meter);
        None
    }

    /// Gives the programme its bounds, and a row for each constraint that is nearly active.
    fn linearise(&mut self, run: &Run<'_, '_>) {
        let Self { course, variables, programme, max_rows, .. } = self;
        variables.bounds(run.context, run.maneuvers, &mut programme.bounds);
        let near = |slack: f64| {
            course
                .values()
                .enumerate()
                .filter(move |&(id, value)| id < EQUALITIES || value > -slack)
        };
        let fitting =
            [SLACK, 0.3, 0.05].into_iter().find(|&slack| near(slack).count() <= *max_rows);
        programme.rows.clear();
        for (id, value) in near(fitting.unwrap_or(0.0)).take(*max_rows) {
            let row = programme.add_row(id, value, id < EQUALITIES);
            row.fill(0.0);
            let alone = |other| f64::from(u8::from(other == id));
            course.differentiate(alone, |index, slopes| variables.add_slopes(row, index, slopes));
        }
    }

    /// The constraints' part of the augmented Lagrangian, less a constant.
    fn augmented(&self, penalty: f64) -> f64 {
        let term = |(id, (value, multiplier)): (usize, (f64, &f64))| {
            let force = multiplier + penalty * value;
            if id < EQUALITIES || force > 0.0 { force * force / (2.0 * penalty) } else { 0.0 }
        };
        self.course.values().zip(&self.multipliers).enumerate().map(term).sum()
    }

    /// Updates the Hessian. `change` holds the cost's new gradient.
    fn learn(&mut self, share: f64) {
        let Self { course, variables, programme, multipliers, change, .. } = self;
        course.differentiate(
            |id| multipliers[id],
            |index, slopes| variables.add_slopes(change, index, slopes),
        );
        add_scaled(change, -1.0, &programme.gradient);
        for (index, row) in programme.rows.iter().enumerate() {
            add_scaled(change, -row.multiplier, programme.slope(index));
        }
        programme.learn(share, change);
    }
}
