//! A quadratic programme in stages, by an interior-point method on the Riccati recursion.
//!
//! Stage k has states x and controls u, which share one [`Row`] z with a constant 1 in its last
//! place. The next states are F·z, and the first stage's are 0. Each stage has a linear cost, a
//! diagonal Hessian, bounds on its controls, and soft rows: a·z is at most (or equal to) `softness`
//! times its multiplier, so every instance is feasible. One pass takes time linear in the stages.

use alloc::vec::Vec;
use core::marker::PhantomData;

use orni_math::{Isa, Kernel, Mask, Real, Vector, dispatch, each};

use crate::barrier::Pair;

/// The length of a [`Row`], which holds up to 15 states and controls.
pub const ROW: usize = 16;
/// The most states in a stage.
pub const MAX_STATES: usize = 12;
/// The most controls in a stage.
pub const MAX_CONTROLS: usize = 4;
/// The place of the constant in a [`Row`].
const ONE: usize = ROW - 1;

/// The most passes. The last is a fair step even where it has not converged.
const PASSES: usize = 12;
/// The barrier's weight at first, the share of it that each pass keeps, and its last.
const BARRIER: (f64, f64, f64) = (0.01, 0.04, 1e-5);

/// A stage's states, then its controls, then zeros, and a constant in the last place.
pub type Row = [f64; ROW];

/// The rows of the identity.
static UNIT: [Row; ROW] = {
    let (mut rows, mut i) = ([[0.0; ROW]; ROW], 0);
    while i < ROW {
        rows[i][i] = 1.0;
        i += 1;
    }
    rows
};

/// The size of every stage, which is known when compiling so that a stage stays in registers.
pub trait Dimensions {
    /// Up to [`MAX_STATES`].
    const STATES: usize;
    /// Up to [`MAX_CONTROLS`], and 15 with the states.
    const CONTROLS: usize;
}

/// One stage of a [`StagedProgram`](crate::StagedProgram), linearised.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct LinearStage {
    /// For each next state, its gradient.
    pub dynamics: [Row; MAX_STATES],
    /// The cost's gradient.
    pub gradient: Row,
    /// A diagonal that stands for the rest of the Hessian, which the solver scales.
    pub metric: Row,
    /// The part of the cost's Hessian that is known, for each control.
    pub curvature: [f64; MAX_CONTROLS],
    /// How far each control may step down and up. Equal bounds fix it.
    pub bounds: [[f64; 2]; MAX_CONTROLS],
}

#[derive(Clone, Default)]
#[repr(C)]
pub(crate) struct Stage {
    pub linear: LinearStage,
    /// Each control's step, as a row to multiply with the states, the controls before it and the constant.
    gains: [Row; MAX_CONTROLS],
    /// The slacks and the multipliers of the controls' bounds, in their order.
    bounds: [[f64; 2 * MAX_CONTROLS]; 2],
    /// Where its rows end.
    pub rows_end: usize,
}

pub(crate) struct Constraint {
    /// The caller's name for it.
    pub id: usize,
    /// Its gradient, with its value in the last place.
    row: Row,
    equality: bool,
    pub pair: Pair<f64>,
}

impl Constraint {
    /// `multiplier` is a first guess.
    pub(crate) fn new(id: usize, row: Row, value: f64, equality: bool, multiplier: f64) -> Self {
        Self { id, row: row.with(ONE, value), equality, pair: Pair { slack: 1.0, multiplier } }
    }
}

pub(crate) struct Riccati<D> {
    /// The first `count` are the programme's. The rest are kept to be written over.
    pub stages: Vec<Stage>,
    pub count: usize,
    pub constraints: Vec<Constraint>,
    dimensions: PhantomData<fn() -> D>,
}

/// How a programme's terms are weighed.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    pub cost: f64,
    pub metric: f64,
    pub softness: f64,
}

impl<D: Dimensions> Riccati<D> {
    pub(crate) fn new(stages: usize, rows: usize) -> Self {
        const { assert!(D::STATES <= MAX_STATES && D::CONTROLS <= MAX_CONTROLS) };
        const { assert!(D::STATES + D::CONTROLS < ROW) };
        let (stages, constraints) = (Vec::with_capacity(stages), Vec::with_capacity(rows));
        Self { stages, count: 0, constraints, dimensions: PhantomData }
    }

    /// Sets the gains and the multipliers. Returns the passes made, and the step's squared length in
    /// the metric.
    pub(crate) fn solve(&mut self, weights: Weights) -> (usize, f64) {
        dispatch(Solve(self, weights))
    }

    /// The steps of a stage's controls at its `states`, with a `share` of the solution's own step.
    pub(crate) fn controls(&self, stage: usize, states: &Row, share: f64) -> [f64; MAX_CONTROLS] {
        let mut step = states.with(ONE, share);
        Self::steer(&self.stages[stage], &mut step);
        each!(|i| if i < D::CONTROLS { step[D::STATES + i] } else { 0.0 })
    }

    #[inline(always)]
    fn steer(stage: &Stage, step: &mut Row) {
        for control in 0..D::CONTROLS {
            step[D::STATES + control] = product(&stage.gains[control], step, D::STATES + control);
        }
    }
}

/// Over the first `count` places and the constant's.
#[inline(always)]
fn product(a: &Row, b: &Row, count: usize) -> f64 {
    // Two sums, since one would wait for each addition in turn.
    let mut sums = [0.0, a[ONE] * b[ONE]];
    for i in 0..count {
        sums[i % 2] += a[i] * b[i];
    }
    sums[0] + sums[1]
}

/// A [`Row`] in registers.
#[derive(Clone, Copy)]
struct Line<V>([V; 2]);

impl<V: Real<Scalar = f64>> Line<V> {
    #[inline(always)]
    fn load(like: V, row: &Row) -> Self {
        Self([like.load(&row[..ROW / 2]), like.load(&row[ROW / 2..])])
    }

    #[inline(always)]
    fn store(self, row: &mut Row) {
        self.0[0].store(&mut row[..ROW / 2]);
        self.0[1].store(&mut row[ROW / 2..]);
    }

    #[inline(always)]
    fn plus(self, scale: f64, other: Self) -> Self {
        Self(self.0.plus(self.0[0].splat(scale), other.0))
    }

    /// With `value` added at `place`.
    #[inline(always)]
    fn raised(mut self, place: usize, value: f64) -> Self {
        let (half, like) = (place / (ROW / 2), self.0[0]);
        self.0[half] =
            Self::load(like, &UNIT[place]).0[half].mul_add(like.splat(value), self.0[half]);
        self
    }
}

struct Solve<'a, D>(&'a mut Riccati<D>, Weights);

impl<D: Dimensions> Kernel for Solve<'_, D> {
    type Output = (usize, f64);

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> (usize, f64) {
        let (Self(programme, weights), zero) = (self, isa.f64x8());
        let (mut barrier, mut passes) = (BARRIER.0, 0);
        for stage in &mut programme.stages[..programme.count] {
            let values = zero.load(stage.linear.bounds.as_flattened()) * -zero.load(&SIDES);
            Pair::new(values, zero, barrier).store(&mut stage.bounds);
        }
        for Constraint { row, equality, pair, .. } in &mut programme.constraints {
            if !*equality {
                *pair = Pair::new(row[ONE], pair.multiplier, barrier);
            }
        }
        loop {
            barrier = (barrier * BARRIER.1).max(BARRIER.2);
            programme.backward(zero, weights, barrier);
            let (cut, length) = programme.forward(zero, weights.softness, barrier);
            passes += 1;
            if passes == PASSES || (!cut && barrier == BARRIER.2) {
                return (passes, length);
            }
        }
    }
}

/// The sign of a control in each of its bounds.
const SIDES: [f64; 2 * MAX_CONTROLS] = [-1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0];

/// One Newton step of the interior-point method.
impl<D: Dimensions> Riccati<D> {
    #[inline(always)]
    fn backward<V: Real<Scalar = f64>>(&mut self, zero: V, weights: Weights, barrier: f64) {
        let (size, nothing) = (D::STATES + D::CONTROLS, Line([zero; 2]));
        // The cost to go: its Hessian, with its gradient in the last column.
        let mut value = [[0.0; ROW]; MAX_STATES];
        for index in (0..self.count).rev() {
            let first_row = index.checked_sub(1).map_or(0, |before| self.stages[before].rows_end);
            let Stage { linear, gains, bounds, rows_end } = &mut self.stages[index];
            let carried: [Line<V>; MAX_STATES] = each!(|i| {
                let mut sum = nothing.raised(ONE, value[i][ONE]);
                for j in 0..if i < D::STATES { D::STATES } else { 0 } {
                    sum = sum.plus(value[i][j], Line::load(zero, &linear.dynamics[j]));
                }
                sum
            });
            let mut lines: [Line<V>; ROW] = each!(|r| {
                let mut sum = nothing
                    .raised(r, weights.metric * linear.metric[r])
                    .raised(ONE, weights.cost * linear.gradient[r]);
                for i in 0..if r < size { D::STATES } else { 0 } {
                    sum = sum.plus(linear.dynamics[i][r], carried[i]);
                }
                sum
            });
            for Constraint { row, equality, pair, .. } in &self.constraints[first_row..*rows_end] {
                let (weight, shift) = match equality {
                    true => (1.0 / weights.softness, 0.0),
                    false => pair.weight_and_shift(barrier, weights.softness),
                };
                let weighted = nothing.plus(weight, Line::load(zero, row).raised(ONE, shift));
                lines = each!(|r| if r < size { lines[r].plus(row[r], weighted) } else { nothing });
            }
            let (weight, shift) = Pair::load(zero, bounds).weight_and_shift(barrier, 0.0);
            let pull = shift * zero.load(&SIDES) - zero.load(linear.bounds.as_flattened());
            let [mut stiffness, mut force] = [[0.0; 2 * MAX_CONTROLS]; 2];
            weight.store(&mut stiffness);
            (weight * pull).store(&mut force);
            // Eliminating the controls, the last first, leaves their gains and the new cost to go.
            let _: [(); MAX_CONTROLS] = each!(|order| {
                let Some(control) = D::CONTROLS.checked_sub(order + 1) else { return };
                let (pivot, [low, high]) = (D::STATES + control, linear.bounds[control]);
                if !(low < high) {
                    return nothing.store(&mut gains[control]);
                }
                let both = |values: &[f64]| values[2 * control] + values[2 * control + 1];
                let (line, mut row) = (lines[pivot].raised(ONE, both(&force)), [0.0; ROW]);
                line.store(&mut row);
                let own = both(&stiffness) + weights.cost * linear.curvature[control];
                let gain = nothing.plus(-1.0 / (row[pivot] + own), line);
                gain.store(&mut gains[control]);
                lines = each!(|r| if r < pivot { lines[r].plus(row[r], gain) } else { nothing });
            });
            let _: [(); MAX_STATES] = each!(|i| if i < D::STATES {
                lines[i].store(&mut value[i]);
            });
        }
    }

    /// Returns whether any slack or multiplier had to be cut, and the step's squared length.
    #[inline(always)]
    fn forward<V: Real<Scalar = f64>>(&mut self, zero: V, soft: f64, barrier: f64) -> (bool, f64) {
        let (mut step, size) = (UNIT[ONE], D::STATES + D::CONTROLS);
        let (mut first_row, mut cut, mut length) = (0, false, 0.0);
        for stage in &mut self.stages[..self.count] {
            Self::steer(stage, &mut step);
            let Stage { linear, bounds, rows_end, .. } = stage;
            let moves: [f64; 2 * MAX_CONTROLS] =
                each!(|i| if i / 2 < D::CONTROLS { step[D::STATES + i / 2] } else { 0.0 });
            let past = zero.load(&moves) - zero.load(linear.bounds.as_flattened());
            let mut pairs = Pair::load(zero, bounds);
            let cuts = pairs.update(past * zero.load(&SIDES), barrier, 0.0).bits();
            pairs.store(bounds);
            for (control, [low, high]) in linear.bounds.iter().enumerate().take(D::CONTROLS) {
                cut |= low < high && cuts >> (2 * control) & 0b11 != 0;
            }
            for Constraint { row, equality, pair, .. } in
                &mut self.constraints[first_row..*rows_end]
            {
                let value = product(row, &step, size);
                match equality {
                    true => pair.multiplier = value / soft,
                    false => cut |= pair.update(value, barrier, soft),
                }
            }
            length += product(&linear.metric, &each!(|i| step[i] * step[i]), size);
            step = each!(|i| match i < D::STATES {
                true => product(&linear.dynamics[i.min(MAX_STATES - 1)], &step, size),
                false => UNIT[ONE][i],
            });
            first_row = *rows_end;
        }
        (cut, length)
    }
}
