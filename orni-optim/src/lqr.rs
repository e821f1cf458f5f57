//! The Riccati recursion of iterative LQR, for sums of squares and bounded controls.

use crate::dense::{add_scaled, dot};

/// Keeps a control that has no cost and no effect from dividing by zero.
const LEAST_CURVATURE: f64 = 1e-9;

/// The derivatives of one stage with respect to one state or control.
#[derive(Clone, Copy, Debug)]
pub struct LqrColumn<const N: usize, const R: usize> {
    /// Of the next state.
    pub next: [f64; N],
    /// Of the residuals, whose squares are the stage's cost.
    pub residuals: [f64; R],
}

/// The best change to a stage's controls: `step + gain · (change of state)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LqrLaw<const N: usize, const U: usize> {
    /// The change if the state stays as it is.
    pub step: [f64; U],
    /// One row for each control. That of a control on its bound is zero.
    pub gain: [[f64; N]; U],
}

/// The cost to go, as a quadratic in up to `N` states. Give it the stages from last to first.
///
/// ```
/// use orni_optim::{LqrColumn, Riccati};
///
/// // x' = x + u, at a cost of x² + u². The steady gain is the golden ratio's inverse.
/// let state = [LqrColumn { next: [1.0], residuals: [1.0, 0.0] }];
/// let control = [LqrColumn { next: [1.0], residuals: [0.0, 1.0] }];
/// let mut riccati = Riccati::default();
/// let laws = (0..20).map(|_| riccati.stage(&state, &control, &[0.0; 2], [[-9.0, 9.0]], 0.0));
/// assert!((laws.last().unwrap().gain[0][0] + 0.618034).abs() < 1e-6);
/// ```
#[derive(Clone, Debug)]
pub struct Riccati<const N: usize> {
    hessian: [[f64; N]; N],
    gradient: [f64; N],
}

impl<const N: usize> Default for Riccati<N> {
    fn default() -> Self {
        Self { hessian: [[0.0; N]; N], gradient: [0.0; N] }
    }
}

impl<const N: usize> Riccati<N> {
    /// Takes in one stage, and returns its law. The step keeps within `bounds`, and `damping` shortens
    /// it by adding that share to each control's curvature. A final cost is a stage with no controls.
    ///
    /// Panics if there are more than `N` states.
    pub fn stage<const U: usize, const R: usize>(
        &mut self,
        states: &[LqrColumn<N, R>],
        controls: &[LqrColumn<N, R>; U],
        residuals: &[f64; R],
        bounds: [[f64; 2]; U],
        damping: f64,
    ) -> LqrLaw<N, U> {
        let (n, later) = (states.len(), self.clone());
        let slope =
            |a: &LqrColumn<N, R>| dot(&a.next[..n], &later.gradient) + dot(&a.residuals, residuals);
        let weighted = |a: &LqrColumn<N, R>| {
            let mut next = [0.0; N];
            for (row, &scale) in later.hessian[..n].iter().zip(&a.next).filter(|x| *x.1 != 0.0) {
                add_scaled(&mut next[..n], scale, row);
            }
            LqrColumn { next, ..*a }
        };
        let product = |a: &LqrColumn<N, R>, b: &LqrColumn<N, R>| {
            dot(&a.next[..n], &b.next) + dot(&a.residuals, &b.residuals)
        };
        let (mut curvature, mut cross) = ([[0.0; U]; U], [[0.0; N]; U]);
        for (i, control) in controls.iter().enumerate() {
            let control = weighted(control);
            curvature[i] = core::array::from_fn(|j| product(&control, &controls[j]));
            cross[i].iter_mut().zip(states).for_each(|(to, state)| *to = product(&control, state));
        }
        let slopes = core::array::from_fn(|i| slope(&controls[i]));
        let law = bounded_law(curvature, &cross, slopes, bounds, damping);

        // The cost under this law, which holds for a damped or bounded one too.
        let mut left = cross;
        for (i, row) in left.iter_mut().enumerate() {
            (0..U).for_each(|j| add_scaled(row, curvature[i][j], &law.gain[j]));
        }
        for (i, state) in states.iter().enumerate() {
            let by_law = (0..U).map(|u| law.gain[u][i] * slopes[u] + left[u][i] * law.step[u]);
            self.gradient[i] = slope(state) + by_law.sum::<f64>();
            let state = weighted(state);
            for (j, other) in states[..=i].iter().enumerate() {
                let by_law =
                    (0..U).map(|u| law.gain[u][i] * left[u][j] + cross[u][i] * law.gain[u][j]);
                let value = product(&state, other) + by_law.sum::<f64>();
                (self.hessian[i][j], self.hessian[j][i]) = (value, value);
            }
        }
        law
    }
}

/// Solves for the free controls, and holds the one that is furthest outside its bounds, until none is.
fn bounded_law<const N: usize, const U: usize>(
    curvature: [[f64; U]; U],
    cross: &[[f64; N]; U],
    slopes: [f64; U],
    bounds: [[f64; 2]; U],
    damping: f64,
) -> LqrLaw<N, U> {
    let mut held = bounds.map(|[low, high]| (low >= high).then_some(low));
    loop {
        let mut matrix = curvature;
        let mut law = LqrLaw { step: slopes.map(|s| -s), gain: cross.map(|row| row.map(|c| -c)) };
        for i in 0..U {
            matrix[i][i] = matrix[i][i] * (1.0 + damping) + LEAST_CURVATURE;
            if let Some(step) = held[i] {
                (matrix[i], law.step[i], law.gain[i]) = ([0.0; U], step, [0.0; N]);
                matrix[i][i] = 1.0;
            }
        }
        for i in 0..U {
            let (row, step, gain) = (matrix[i], law.step[i], law.gain[i]);
            for (j, other) in matrix.iter_mut().enumerate() {
                let factor = if i == j { 1.0 / row[i] - 1.0 } else { -other[i] / row[i] };
                add_scaled(other, factor, &row);
                add_scaled(&mut law.gain[j], factor, &gain);
                law.step[j] += factor * step;
            }
        }
        let nearest = |i: usize| law.step[i].max(bounds[i][0]).min(bounds[i][1]);
        let excess = |i: usize| (law.step[i] - nearest(i)).abs() / (bounds[i][1] - bounds[i][0]);
        let outside = (0..U).filter(|&i| held[i].is_none() && excess(i) > 0.0);
        match outside.max_by(|&a, &b| excess(a).total_cmp(&excess(b))) {
            Some(i) => held[i] = Some(nearest(i)),
            None => return law,
        }
    }
}
