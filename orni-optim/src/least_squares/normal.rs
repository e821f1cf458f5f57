//! The normal equations of a least-squares problem, gathered one residual at a time.

use alloc::vec;
use alloc::vec::Vec;

use orni_math::{Isa, Kernel, Real, dispatch};

use crate::dense::{add_scaled, dot};

/// Rows are padded to a whole number of vectors of this many values.
const WIDTH: usize = 8;

/// JᵀJ, Jᵀr and ½rᵀr, for residuals r with the Jacobian J. Memory does not grow with the number
/// of residuals.
#[derive(Clone, Debug, PartialEq)]
pub struct NormalEquations {
    /// JᵀJ by padded rows. Only the lower triangle is right.
    matrix: Vec<f64>,
    /// Room for one padded row of J.
    row: Vec<f64>,
    gradient: Vec<f64>,
    cost: f64,
}

impl NormalEquations {
    /// Equations in `size` unknowns, with no residuals yet.
    pub fn new(size: usize) -> Self {
        let row = vec![0.0; size.next_multiple_of(WIDTH).max(WIDTH)];
        Self { matrix: vec![0.0; size * row.len()], row, gradient: vec![0.0; size], cost: 0.0 }
    }

    /// Adds a residual and its derivatives. Panics unless there is one for each unknown.
    pub fn add(&mut self, residual: f64, derivatives: &[f64]) {
        self.row[..self.gradient.len()].copy_from_slice(derivatives);
        self.cost += 0.5 * residual * residual;
        add_scaled(&mut self.gradient, residual, derivatives);
        dispatch(AddRow(self));
    }

    /// Half the sum of the squared residuals.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The cost's derivative by each unknown.
    pub fn gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// The linearised cost's second derivative by the unknown at `index`. Panics past the last.
    pub fn curvature(&self, index: usize) -> f64 {
        self.matrix[index * self.row.len() + index]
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
        let (mut factor, size) = (vec![0.0; self.gradient.len().pow(2)], self.gradient.len());
        for i in 0..size {
            for j in 0..=i {
                let known = dot(&factor[i * size..][..j], &factor[j * size..]);
                let rest = self.matrix[i * self.row.len() + j] - known;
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

/// Adds the outer product of `row` with itself to `matrix`.
struct AddRow<'a>(&'a mut NormalEquations);

impl Kernel for AddRow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (lanes, NormalEquations { matrix, row, .. }) = (isa.f64x8(), self.0);
        for (first, part) in (0..).step_by(WIDTH).zip(row.as_chunks::<WIDTH>().0) {
            let part = lanes.load(part);
            for (sums, &factor) in matrix.chunks_exact_mut(row.len()).zip(&*row).skip(first) {
                part.mul_add(lanes.splat(factor), lanes.load(&sums[first..]))
                    .store(&mut sums[first..]);
            }
        }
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
