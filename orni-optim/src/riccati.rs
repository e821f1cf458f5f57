//! A quadratic programme in stages, by an interior-point method on the Riccati recursion.
//!
//! Stage k has states x and controls u, which share one [`Row`] z with a constant 1 in its last
//! place. The next states are F·z, and the first stage's are 0. Each stage has a linear cost, a
//! diagonal Hessian, bounds on its controls, and soft rows: a·z is at most (or equal to) `softness`
//! times its multiplier, so every instance is feasible. One pass takes time linear in the stages.

use alloc::vec::Vec;

use orni_math::{Isa, Kernel, Vector, dispatch};

/// The length of a [`Row`], which holds up to 15 states and controls.
pub const ROW: usize = 16;
/// The most controls in a stage.
pub const MAX_CONTROLS: usize = 4;
/// The place of the constant in a [`Row`].
const ONE: usize = ROW - 1;

/// The barrier starts here, and falls by this factor in each pass to its end.
const BARRIER: (f64, f64, f64) = (0.1, 0.2, 1e-4);
/// The most passes. The last is a fair step even where it has not converged.
const PASSES: usize = 12;
/// A slack or a multiplier keeps at least this share of itself in one pass.
const KEPT: f64 = 0.03;

/// A stage's states, then its controls, then zeros, and a constant in the last place.
pub type Row = [f64; ROW];

/// One stage of a [`StagedProgram`](crate::StagedProgram), linearised.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinearStage {
    /// For each next state, its gradient.
    pub dynamics: [[f32; ROW]; ONE],
    /// The cost's gradient.
    pub gradient: Row,
    /// A diagonal that stands for the Hessian, which the solver scales.
    pub metric: Row,
    /// How far each control may step down and up. Equal bounds fix it.
    pub bounds: [[f64; 2]; MAX_CONTROLS],
}

/// An inequality's slack and multiplier, both above 0.
#[derive(Clone, Copy, Default)]
struct Pair {
    slack: f64,
    multiplier: f64,
}

impl Pair {
    fn new(value: f64, multiplier: f64) -> Self {
        let multiplier = multiplier.max(BARRIER.0 / (-value).max(0.3));
        Self { slack: (-value).max(BARRIER.0 / multiplier), multiplier }
    }

    /// The Newton step's multiplier is the first of these times the sum of the second and the value.
    #[inline(always)]
    fn weight_and_shift(&self, barrier: f64, softness: f64) -> (f64, f64) {
        (
            self.multiplier / (softness * self.multiplier + self.slack),
            self.slack + barrier / self.multiplier,
        )
    }

    /// Takes the step that gives the constraint `value`, and returns whether it had to be cut.
    #[inline(always)]
    fn update(&mut self, value: f64, barrier: f64, softness: f64) -> bool {
        let (weight, shift) = self.weight_and_shift(barrier, softness);
        let multiplier = weight * (value + shift);
        let slack = softness * multiplier - value;
        *self = Self {
            slack: slack.max(KEPT * self.slack),
            multiplier: multiplier.max(KEPT * self.multiplier),
        };
        slack < -1e-3 || multiplier < -1e-2
    }
}

pub(crate) struct Stage {
    pub linear: LinearStage,
    /// Each control's step, as a row to multiply with the states and the constant.
    pub gains: [Row; MAX_CONTROLS],
    bounds: [[Pair; 2]; MAX_CONTROLS],
    /// Where its rows end.
    rows_end: usize,
}

pub(crate) struct Constraint {
    /// The caller's name for it.
    pub id: usize,
    /// Its gradient, with its value in the last place.
    row: Row,
    equality: bool,
    pair: Pair,
}

impl Constraint {
    pub(crate) fn multiplier(&self) -> f64 {
        self.pair.multiplier
    }
}

pub(crate) struct Riccati {
    pub states: usize,
    pub controls: usize,
    pub stages: Vec<Stage>,
    pub constraints: Vec<Constraint>,
}

/// How a programme's terms are weighed.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    pub cost: f64,
    pub metric: f64,
    pub softness: f64,
}

impl Riccati {
    pub(crate) fn new(stages: usize, rows: usize) -> Self {
        Self {
            states: 0,
            controls: 0,
            stages: Vec::with_capacity(stages),
            constraints: Vec::with_capacity(rows),
        }
    }

    /// Adds a row to the stage that is pushed next, if there is room. `multiplier` is a first guess.
    pub(crate) fn push_row(
        &mut self,
        id: usize,
        mut row: Row,
        value: f64,
        equality: bool,
        multiplier: f64,
    ) {
        row[ONE] = value;
        if self.constraints.len() < self.constraints.capacity() {
            self.constraints.push(Constraint {
                id,
                row,
                equality,
                pair: Pair::new(value, multiplier),
            });
        }
    }

    pub(crate) fn push_stage(&mut self, linear: LinearStage) {
        let (gains, bounds) = Default::default();
        self.stages.push(Stage { linear, gains, bounds, rows_end: self.constraints.len() });
    }

    /// Sets the gains and the multipliers. Returns the passes made, and the step's squared length in
    /// the metric.
    pub(crate) fn solve(&mut self, weights: Weights) -> (usize, f64) {
        for stage in &mut self.stages {
            stage.bounds = stage
                .linear
                .bounds
                .map(|[low, high]| [low, -high].map(|value| Pair::new(value, 0.0)));
        }
        for constraint in self.constraints.iter_mut().filter(|constraint| !constraint.equality) {
            constraint.pair = Pair::new(constraint.row[ONE], constraint.pair.multiplier);
        }
        let (mut barrier, mut passes) = (BARRIER.0, 0);
        loop {
            barrier = (barrier * BARRIER.1).max(BARRIER.2);
            let (cut, length) = dispatch(Pass { programme: self, weights, barrier });
            passes += 1;
            if passes == PASSES || (!cut && barrier == BARRIER.2) {
                return (passes, length);
            }
        }
    }
}

#[inline(always)]
pub(crate) fn product(a: &Row, b: &Row) -> f64 {
    let eight: [f64; 8] = orni_math::each!(|i| a[i] * b[i] + a[i + 8] * b[i + 8]);
    let four: [f64; 4] = orni_math::each!(|i| eight[i] + eight[i + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

/// One Newton step of the interior-point method. It is a kernel so that rows fill wide registers.
struct Pass<'a> {
    programme: &'a mut Riccati,
    weights: Weights,
    barrier: f64,
}

impl Kernel for Pass<'_> {
    type Output = (bool, f64);

    #[inline(always)]
    fn run<I: Isa>(mut self, _: I) -> (bool, f64) {
        self.backward();
        self.forward()
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn backward(&mut self) {
        let (Riccati { states, controls, stages, constraints }, weights) =
            (&mut *self.programme, self.weights);
        let (states, size) = ((*states).min(ONE), (*states + *controls).min(ONE));
        // The cost to go: its Hessian, with its gradient in the last column.
        let mut value = [[0.0; ROW]; ONE];
        for index in (0..stages.len()).rev() {
            let first_row = index.checked_sub(1).map_or(0, |before| stages[before].rows_end);
            let stage = &mut stages[index];
            let dynamics: [Row; ONE] =
                orni_math::each!(|i| orni_math::each!(|j| stage.linear.dynamics[i][j].into()));
            let mut carried = [[0.0; ROW]; ONE];
            for (carried, value) in carried.iter_mut().zip(&value).take(states) {
                *carried = combine(
                    [0.0; ROW],
                    &dynamics[..states],
                    #[inline(always)]
                    |j| value[j],
                );
                carried[ONE] = value[ONE];
            }
            for (r, line) in value.iter_mut().enumerate().take(size) {
                *line = combine(
                    [0.0; ROW],
                    &carried[..states],
                    #[inline(always)]
                    |i| dynamics[i][r],
                );
                line[r] += weights.metric * stage.linear.metric[r];
                line[ONE] += weights.cost * stage.linear.gradient[r];
            }
            for Constraint { row, equality, pair, .. } in &constraints[first_row..stage.rows_end] {
                let (weight, shift) = if *equality {
                    (1.0 / weights.softness, 0.0)
                } else {
                    pair.weight_and_shift(self.barrier, weights.softness)
                };
                let shifted = row.with(ONE, row[ONE] + shift);
                for (line, part) in value.iter_mut().zip(row).take(size) {
                    *line = line.plus(weight * part, shifted);
                }
            }
            // Gauss–Jordan elimination of the controls leaves their gains, and the new cost to go.
            for (control, pivot) in (states..size).enumerate() {
                let [low, high] = stage.linear.bounds[control];
                for (pair, (sign, bound)) in
                    stage.bounds[control].iter().zip([(-1.0, low), (1.0, -high)])
                {
                    let (weight, shift) = pair.weight_and_shift(self.barrier, 0.0);
                    value[pivot][pivot] += weight;
                    value[pivot][ONE] += sign * weight * (bound + shift);
                }
                let scale = if low < high { 1.0 / value[pivot][pivot] } else { 0.0 };
                let line = [0.0; ROW].plus(scale, value[pivot]);
                for other in &mut value[..size] {
                    *other = other.plus(-other[pivot], line);
                }
                value[pivot] = line;
            }
            for (gain, line) in stage.gains.iter_mut().zip(&value[states..size]) {
                *gain = orni_math::each!(|j| if j < states || j == ONE { -line[j] } else { 0.0 });
            }
        }
    }

    /// Returns whether any slack or multiplier had to be cut, and the step's squared length.
    #[inline(always)]
    fn forward(&mut self) -> (bool, f64) {
        let (Riccati { states, controls, stages, constraints }, softness) =
            (&mut *self.programme, self.weights.softness);
        let (mut step, mut first_row, mut cut, mut length) = ([0.0; ROW], 0, false, 0.0);
        for stage in stages {
            step[ONE] = 1.0;
            let moves: [f64; MAX_CONTROLS] = orni_math::each!(|i| product(&stage.gains[i], &step));
            for control in 0..*controls {
                let ([low, high], moved) = (stage.linear.bounds[control], moves[control]);
                step[*states + control] = moved;
                if low < high {
                    cut |= stage.bounds[control][0].update(low - moved, self.barrier, 0.0);
                    cut |= stage.bounds[control][1].update(moved - high, self.barrier, 0.0);
                }
            }
            for Constraint { row, equality, pair, .. } in
                &mut constraints[first_row..stage.rows_end]
            {
                match *equality {
                    true => pair.multiplier = product(row, &step) / softness,
                    false => cut |= pair.update(product(row, &step), self.barrier, softness),
                }
            }
            length += product(&stage.linear.metric, &orni_math::each!(|j| step[j] * step[j]));
            let mut next = [0.0; ROW];
            for (next, gradient) in next.iter_mut().zip(&stage.linear.dynamics).take(*states) {
                *next = product(&orni_math::each!(|j| gradient[j].into()), &step);
            }
            (step, first_row) = (next, stage.rows_end);
        }
        (cut, length)
    }
}

/// `sum` plus each of `rows` times its `factor`.
#[inline(always)]
fn combine(mut sum: Row, rows: &[Row], factor: impl Fn(usize) -> f64) -> Row {
    for (index, row) in rows.iter().enumerate() {
        sum = sum.plus(factor(index), *row);
    }
    sum
}
