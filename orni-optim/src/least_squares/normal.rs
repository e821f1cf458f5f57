//! The normal equations of a least-squares problem, gathered one residual at a time.

use alloc::vec;
use alloc::vec::Vec;

use crate::dense::dot;

/// JᵀJ, Jᵀr and ½rᵀr, for residuals r with the Jacobian J. Memory does not grow with the number
/// of residuals.
#[derive(Clone, Debug, PartialEq)]
pub struct NormalEquations {
    /// JᵀJ by rows. Only the lower triangle is kept.
    matrix: Vec<f64>,
    gradient: Vec<f64>,
    cost: f64,
}

impl NormalEquations {
    /// Equations in `size` unknowns, with no residuals yet.
    pub fn new(size: usize) -> Self {
        Self { matrix: vec![0.0; size * size], gradient: vec![0.0; size], cost: 0.0 }
    }

    /// Adds a residual and its derivative by each unknown. Panics if there are too many of those.
    #[inline(always)]
    pub fn add(&mut self, residual: f64, derivatives: &[f64]) {
        let size = self.gradient.len();
        self.cost += 0.5 * residual * residual;
        for (i, &derivative) in derivatives.iter().enumerate() {
            if derivative != 0.0 {
                self.gradient[i] += derivative * residual;
                for (sum, other) in self.matrix[i * size..][..=i].iter_mut().zip(derivatives) {
                    *sum += derivative * other;
                }
            }
        }
    }

    /// Half the sum of the squared residuals.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The cost's derivative by each unknown.
    pub fn gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// (JᵀJ)⁻¹ by rows: the covariance of the unknowns, if the residuals are independent and have
    /// unit variance. `None` if the residuals do not determine them all.
    pub fn covariance(&self) -> Option<Vec<Vec<f64>>> {
        let (factor, size) = (self.cholesky(0.0)?, self.gradient.len());
        let unit = |i| (0..size).map(|j| if i == j { 1.0 } else { 0.0 }).collect();
        Some((0..size).map(|i| substitute(&factor, unit(i))).collect())
    }

    /// The step that minimises the linearised cost plus ½·`damping`·|step|², and the fall in the
    /// linearised cost that it brings.
    pub(super) fn step(&self, damping: f64) -> Option<(Vec<f64>, f64)> {
        let step = substitute(&self.cholesky(damping)?, self.gradient.iter().map(|g| -g).collect());
        let fall = step.iter().zip(&self.gradient).map(|(s, g)| 0.5 * s * (damping * s - g)).sum();
        Some((step, fall))
    }

    /// The lower triangular L, by rows, for which LLᵀ = JᵀJ + `damping`·I.
    fn cholesky(&self, damping: f64) -> Option<Vec<f64>> {
        let (mut factor, size) = (self.matrix.clone(), self.gradient.len());
        for i in 0..size {
            for j in 0..=i {
                let known = dot(&factor[i * size..][..j], &factor[j * size..]);
                let rest = factor[i * size + j] - known;
                factor[i * size + j] = match i == j {
                    true if !(rest + damping > 0.0) => return None,
                    true => libm::sqrt(rest + damping),
                    false => rest / factor[j * size + j],
                };
            }
        }
        Some(factor)
    }
}

/// Solves LLᵀx = `values`.
fn substitute(factor: &[f64], mut values: Vec<f64>) -> Vec<f64> {
    let size = values.len();
    for i in 0..size {
        let known = dot(&factor[i * size..][..i], &values);
        values[i] = (values[i] - known) / factor[i * size + i];
    }
    for i in (0..size).rev() {
        let known: f64 = (i + 1..size).map(|k| factor[k * size + i] * values[k]).sum();
        values[i] = (values[i] - known) / factor[i * size + i];
    }
    values
}
