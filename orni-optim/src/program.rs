//! A nonlinear programme, as a solver sees it.

use alloc::vec;

/// Minimise a cost over bounded variables, with some constraints equal to 0 and the rest at most 0.
///
/// Scale the variables so that a step of 1 is a modest change, and the constraints so that they
/// compare with one another. Every query is about the point last evaluated.
pub trait Program {
    /// The number of variables.
    fn variables(&self) -> usize;
    /// How many of the first constraints are equalities.
    fn equalities(&self) -> usize;
    /// Moves to `point`, which it may first bring within its bounds. Returns false if the programme
    /// is undefined there, or the budget has run out.
    fn evaluate(&mut self, point: &mut [f64]) -> bool;
    /// The cost.
    fn cost(&self) -> f64;
    /// The value of each constraint.
    fn constraints(&self) -> &[f64];
    /// Writes the gradient of the cost, plus each constraint times its entry in `multipliers`, which
    /// may be empty.
    fn lagrangian_gradient(&self, multipliers: &[f64], gradient: &mut [f64]);
    /// Writes the gradient of the constraint at `index`.
    fn constraint_gradient(&self, index: usize, gradient: &mut [f64]);
    /// Writes how far each variable may step down and up.
    fn step_bounds(&self, bounds: &mut [[f64; 2]]);

    /// Is told of the solver's own work, in multiplications. Returns whether there is budget left.
    fn spend(&mut self, multiplications: usize) -> bool {
        let _ = multiplications;
        true
    }

    /// The Euclidean length of the vector of all violations.
    fn violation(&self) -> f64 {
        violation(self.constraints(), self.equalities())
    }
}

/// The length of the violations of constraints whose first `equalities` must be 0.
pub(crate) fn violation(values: &[f64], equalities: usize) -> f64 {
    let (equalities, inequalities) = values.split_at(equalities);
    let excesses =
        equalities.iter().copied().chain(inequalities.iter().map(|value| value.max(0.0)));
    orni_math::Real::sqrt(excesses.map(|excess| excess * excess).sum::<f64>())
}

/// The constraints' part of the augmented Lagrangian, less a term in the multipliers alone.
pub(crate) fn augmented_penalty(
    values: &[f64],
    equalities: usize,
    multipliers: &[f64],
    penalty: f64,
) -> f64 {
    let term = |(index, (value, multiplier)): (usize, (&f64, &f64))| {
        let shifted = multiplier + penalty * value;
        if index < equalities || shifted > 0.0 { shifted * shifted } else { 0.0 }
    };
    values.iter().zip(multipliers).enumerate().map(term).sum::<f64>() / (2.0 * penalty)
}

/// The worst disagreement at `point` between a programme's gradients and central differences over
/// `nudge`, as a share of each gradient's length or of 1 if that is more. It is infinite if the
/// programme is undefined nearby. Constraints of negative infinity are left out.
pub fn gradient_error(program: &mut dyn Program, point: &[f64], nudge: f64) -> f64 {
    let mut values_at = |variable: usize, step: f64| {
        let mut point = point.to_vec();
        point[variable] += step;
        program.evaluate(&mut point).then(|| [program.constraints(), &[program.cost()]].concat())
    };
    let pairs = (0..point.len())
        .map(|variable| values_at(variable, nudge).zip(values_at(variable, -nudge)));
    let Some(pairs) = pairs.collect::<Option<vec::Vec<_>>>() else { return f64::INFINITY };
    program.evaluate(&mut point.to_vec());
    let (mut gradient, mut worst) = (vec![0.0; point.len()], 0.0f64);
    for index in 0..=program.constraints().len() {
        match program.constraints().get(index) {
            Some(&f64::NEG_INFINITY) => continue,
            Some(_) => program.constraint_gradient(index, &mut gradient),
            None => program.lagrangian_gradient(&[], &mut gradient),
        }
        let length = orni_math::Real::sqrt(crate::dense::dot(&gradient, &gradient)).max(1.0);
        for (slope, (up, down)) in gradient.iter().zip(&pairs) {
            let error = (slope - (up[index] - down[index]) / (2.0 * nudge)).abs() / length;
            worst = if error.is_nan() { f64::INFINITY } else { worst.max(error) };
        }
    }
    worst
}
