//! A small dense quadratic programme, by Goldfarb and Idnani's dual active-set method.
//!
//! It minimises `gᵀp + ½pᵀW⁻¹p` with `low ≤ p ≤ high` and each row's `value + normal·p` at most (or
//! equal to) `softness` times its multiplier. The softness makes every instance feasible. `W` is given,
//! so only the Cholesky factor of the active constraints' `N W Nᵀ` is kept, packed by rows.

use alloc::vec;
use alloc::vec::Vec;

use orni_math::Real;

use crate::dense::{add_scaled, dot};

/// An excess under this is rounding.
const SATISFIED: f64 = 1e-8;

#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// The caller's name for it.
    pub id: usize,
    pub value: f64,
    pub equality: bool,
    /// Set by [`Quadratic::solve`].
    pub multiplier: f64,
}

/// `sign` times a row or a variable is bounded above.
#[derive(Clone, Copy)]
struct Constraint {
    is_row: bool,
    index: usize,
    sign: f64,
    multiplier: f64,
}

#[derive(Clone)]
pub(crate) struct Quadratic {
    size: usize,
    /// W, `size` × `size`.
    inverse_hessian: Vec<f64>,
    pub gradient: Vec<f64>,
    pub bounds: Vec<[f64; 2]>,
    pub rows: Vec<Row>,
    /// Each row's gradient, `size` long, and the same times W.
    normals: Vec<f64>,
    scaled_normals: Vec<f64>,
    /// The solution p, and the W⁻¹p that goes with it.
    pub step: Vec<f64>,
    pub hessian_step: Vec<f64>,
    active: Vec<Constraint>,
    factor: Vec<f64>,
    /// Scratch, one entry per active constraint.
    forward: Vec<f64>,
    release: Vec<f64>,
}

fn packed(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Quadratic {
    pub(crate) fn new(variables: usize, rows: usize) -> Self {
        let most_active = variables + 4;
        Self {
            size: 0,
            inverse_hessian: Vec::with_capacity(variables * variables),
            gradient: Vec::with_capacity(variables),
            bounds: Vec::with_capacity(variables),
            rows: Vec::with_capacity(rows),
            normals: vec![0.0; rows * variables],
            scaled_normals: vec![0.0; rows * variables],
            step: Vec::with_capacity(variables),
            hessian_step: Vec::with_capacity(variables),
            active: Vec::with_capacity(most_active),
            factor: vec![0.0; packed(most_active)],
            forward: vec![0.0; most_active],
            release: vec![0.0; most_active],
        }
    }

    /// Sets the number of variables, and the Hessian to `curvature` times the identity.
    pub(crate) fn restart(&mut self, size: usize, curvature: f64) {
        self.size = size;
        self.inverse_hessian.clear();
        self.inverse_hessian.resize(size * size, 0.0);
        self.inverse_hessian.iter_mut().step_by(size + 1).for_each(|w| *w = 1.0 / curvature);
        for vector in [&mut self.gradient, &mut self.step, &mut self.hessian_step] {
            vector.resize(size, 0.0);
        }
        self.bounds.resize(size, [0.0; 2]);
    }

    /// Adds a row and returns its normal to be filled, within the capacity given to [`Self::new`].
    pub(crate) fn add_row(&mut self, id: usize, value: f64, equality: bool) -> &mut [f64] {
        self.rows.push(Row { id, value, equality, multiplier: 0.0 });
        &mut self.normals[(self.rows.len() - 1) * self.size..][..self.size]
    }

    pub(crate) fn normal(&self, row: usize) -> &[f64] {
        &self.normals[row * self.size..][..self.size]
    }

    /// The BFGS update for a move of `share` times the step, over which the Lagrangian's gradient
    /// changed by `change`. Powell's damping keeps W positive definite. It overwrites `hessian_step`.
    pub(crate) fn update_bfgs(&mut self, share: f64, change: &mut [f64]) {
        let Self { size, inverse_hessian, step, hessian_step, .. } = self;
        let (expected, seen) = (share * dot(step, hessian_step), dot(step, change));
        if !(expected > 1e-14 && seen.is_finite()) {
            return;
        }
        if seen < 0.2 * expected {
            let damping = 0.8 * expected / (expected - seen);
            change.iter_mut().for_each(|change| *change *= damping);
            add_scaled(change, (1.0 - damping) * share, hessian_step);
        }
        let (seen, mapped) = (dot(step, change), hessian_step);
        for (mapped, line) in mapped.iter_mut().zip(inverse_hessian.chunks_exact(*size)) {
            *mapped = dot(line, change) / seen;
        }
        let along = (share + dot(change, mapped)) / seen;
        for (i, line) in inverse_hessian.chunks_exact_mut(*size).enumerate() {
            add_scaled(line, along * step[i] - mapped[i], step);
            add_scaled(line, -step[i], mapped);
        }
    }

    /// Sets the step, its product with the Hessian, and the rows' multipliers. Returns the multiplications done, roughly.
    pub(crate) fn solve(&mut self, softness: f64) -> usize {
        let size = self.size;
        for (i, line) in self.inverse_hessian.chunks_exact(size).enumerate() {
            self.step[i] = -dot(line, &self.gradient);
            for row in 0..self.rows.len() {
                self.scaled_normals[row * size + i] = dot(line, &self.normals[row * size..]);
            }
        }
        self.active.clear();
        let mut work = size * size * (4 + self.rows.len());
        for _ in 0..3 * (size + self.rows.len()) {
            let Some((constraint, excess)) = self.most_violated() else { break };
            if self.active.len() == self.forward.len() {
                break;
            }
            self.activate(constraint, excess, softness);
            work += (size + self.active.len()) * (self.active.len() + self.rows.len());
        }
        self.hessian_step
            .iter_mut()
            .zip(&self.gradient)
            .for_each(|(hessian_step, gradient)| *hessian_step = -gradient);
        for &Constraint { is_row, index, sign, multiplier } in &self.active {
            if is_row {
                self.rows[index].multiplier = sign * multiplier;
                add_scaled(
                    &mut self.hessian_step,
                    -sign * multiplier,
                    &self.normals[index * size..],
                );
            } else {
                self.hessian_step[index] -= sign * multiplier;
            }
        }
        work
    }

    fn most_violated(&self) -> Option<(Constraint, f64)> {
        let inactive =
            |is_row, index| !self.active.iter().any(|c| (c.is_row, c.index) == (is_row, index));
        let (mut worst, mut found) = (SATISFIED, None);
        for (index, row) in self.rows.iter().enumerate().filter(|&(index, _)| inactive(true, index))
        {
            let excess = row.value + dot(self.normal(index), &self.step);
            let constraint =
                Constraint { is_row: true, index, sign: excess.signum(), multiplier: 0.0 };
            if row.equality {
                return Some((constraint, excess.abs()));
            } else if excess > worst {
                (worst, found) = (excess, Some(constraint));
            }
        }
        for (index, (step, [low, high])) in self.step.iter().zip(&self.bounds).enumerate() {
            let (excess, sign) = if step > high { (step - high, 1.0) } else { (low - step, -1.0) };
            if excess > worst && inactive(false, index) {
                (worst, found) =
                    (excess, Some(Constraint { is_row: false, index, sign, multiplier: 0.0 }));
            }
        }
        Some((found?, worst))
    }

    /// Raises the constraint's multiplier until it is met, releasing any whose own falls to zero.
    fn activate(&mut self, mut new: Constraint, mut excess: f64, softness: f64) {
        loop {
            let Self { size, inverse_hessian, normals, scaled_normals, active, factor, .. } = self;
            let (size, count) = (*size, active.len());
            let scaled = |c: &Constraint| {
                &(if c.is_row { &*scaled_normals } else { &*inverse_hessian })[c.index * size..]
                    [..size]
            };
            let coupling = |c: &Constraint| {
                let along = scaled(&new);
                c.sign
                    * new.sign
                    * if c.is_row { dot(along, &normals[c.index * size..]) } else { along[c.index] }
            };
            let (forward, release) = (&mut self.forward[..count], &mut self.release[..count]);
            for (i, constraint) in active.iter().enumerate() {
                let line = &factor[packed(i)..];
                forward[i] = (coupling(constraint) - dot(&forward[..i], line)) / line[i];
            }
            release.copy_from_slice(forward);
            for i in (0..count).rev() {
                let (line, (earlier, this)) = (&factor[packed(i)..], release.split_at_mut(i));
                this[0] /= line[i];
                add_scaled(earlier, -this[0], line);
            }
            let alone = coupling(&new) + if new.is_row { softness } else { 0.0 };
            let pivot = (alone - dot(forward, forward)).max(1e-13 * alone);
            let (mut raise, mut released) = (excess / pivot, None);
            for (i, (c, &rate)) in active.iter().zip(release.iter()).enumerate() {
                if !(c.is_row && self.rows[c.index].equality)
                    && rate > 0.0
                    && c.multiplier < raise * rate
                {
                    (raise, released) = (c.multiplier / rate, Some(i));
                }
            }
            add_scaled(&mut self.step, -raise * new.sign, scaled(&new));
            for (c, &rate) in active.iter_mut().zip(release.iter()) {
                add_scaled(&mut self.step, raise * rate * c.sign, scaled(c));
                c.multiplier -= raise * rate;
            }
            (new.multiplier, excess) = (new.multiplier + raise, excess - raise * pivot);
            let Some(released) = released else {
                factor[packed(count)..][..count].copy_from_slice(forward);
                factor[packed(count) + count] = Real::sqrt(pivot);
                return active.push(new);
            };
            self.deactivate(released);
        }
    }

    /// Deletes a row of the factor, and rotates those below it back into a triangle.
    fn deactivate(&mut self, index: usize) {
        let (count, factor) = (self.active.len(), &mut self.factor);
        for pivot in index + 1..count {
            let (a, b) = (factor[packed(pivot) + pivot - 1], factor[packed(pivot) + pivot]);
            let length = Real::sqrt(a * a + b * b);
            let (cos, sin) = (a / length, b / length);
            for at in (pivot..count).map(|row| packed(row) + pivot) {
                let (a, b) = (factor[at - 1], factor[at]);
                (factor[at - 1], factor[at]) = (cos * a + sin * b, cos * b - sin * a);
            }
            factor.copy_within(packed(pivot)..packed(pivot) + pivot, packed(pivot - 1));
        }
        self.active.remove(index);
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn solutions_meet_the_optimality_conditions() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (size, softness) = (9, 1e-3);
        let mut qp = Quadratic::new(size, 4);
        qp.restart(size, 0.5);
        for _ in 0..40 {
            qp.gradient.fill_with(|| random.random_range(-1.0..1.0));
            qp.bounds.fill([-0.5, 0.7]);
            qp.rows.clear();
            for id in 0..4 {
                let value = random.random_range(-1.0..1.0);
                qp.add_row(id, value, id == 0).fill_with(|| random.random_range(-1.0..1.0));
            }
            qp.solve(softness);
            let mut residual = qp.gradient.clone();
            add_scaled(&mut residual, 1.0, &qp.hessian_step);
            for (index, row) in qp.rows.iter().enumerate() {
                let excess =
                    row.value + dot(qp.normal(index), &qp.step) - softness * row.multiplier;
                assert!(excess < 1e-6 && (row.equality || row.multiplier >= 0.0));
                assert_abs_diff_eq!(excess * row.multiplier, 0.0, epsilon = 1e-5);
                add_scaled(&mut residual, row.multiplier, qp.normal(index));
            }
            for (i, (&step, &residual)) in qp.step.iter().zip(&residual).enumerate() {
                assert_abs_diff_eq!(
                    step,
                    dot(&qp.hessian_step, &qp.inverse_hessian[i * size..]),
                    epsilon = 1e-6
                );
                assert_abs_diff_eq!(step, (step - residual).clamp(-0.5, 0.7), epsilon = 1e-6);
            }
            let mut change: Vec<_> =
                qp.step.iter().zip(1..).map(|(p, i)| p * f64::from(i)).collect();
            qp.update_bfgs(1.0, &mut change);
        }
    }
}
