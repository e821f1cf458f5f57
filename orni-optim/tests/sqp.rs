//! SQP on a programme with a known solution.

use approx::assert_abs_diff_eq;
use orni_optim::{Program, Sqp, SqpOptions, Stop, gradient_error};

/// The lowest point of the unit circle's arc on which x is at least `least`, from (1, 0).
struct Arc {
    least: f64,
    at: [f64; 2],
    constraints: [f64; 2],
    budget: usize,
}

impl Program for Arc {
    fn variables(&self) -> usize {
        2
    }
    fn equalities(&self) -> usize {
        1
    }
    fn evaluate(&mut self, point: &mut [f64]) -> bool {
        let [x, y] = [1.0 + point[0], point[1]];
        (self.at, self.constraints) = ([x, y], [x * x + y * y - 1.0, self.least - x]);
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }
    fn cost(&self) -> f64 {
        2.0 + self.at[1]
    }
    fn constraints(&self) -> &[f64] {
        &self.constraints
    }
    fn lagrangian_gradient(&self, multipliers: &[f64], gradient: &mut [f64]) {
        let [circle, side] = multipliers.try_into().unwrap_or([0.0; 2]);
        gradient
            .copy_from_slice(&[2.0 * circle * self.at[0] - side, 1.0 + 2.0 * circle * self.at[1]]);
    }
    fn constraint_gradient(&self, index: usize, gradient: &mut [f64]) {
        gradient.copy_from_slice(&[self.at.map(|value| 2.0 * value), [-1.0, 0.0]][index]);
    }
    fn step_bounds(&self, bounds: &mut [[f64; 2]]) {
        bounds.fill([-5.0, 5.0]);
    }
    fn spend(&mut self, _: usize) -> bool {
        self.budget > 0
    }
}

fn solve(least: f64, budget: usize) -> (Arc, Stop) {
    let (mut arc, mut options) =
        (Arc { least, at: [0.0; 2], constraints: [0.0; 2], budget }, SqpOptions::default());
    (options.tolerance, options.cost_tolerance) = (1e-4, 1e-8);
    arc.evaluate(&mut [0.0; 2]);
    let stop = Sqp::new(2, 2, 2).solve(&mut arc, options).stop;
    (arc, stop)
}

#[test]
fn it_finds_the_minimum_with_an_inequality_active_or_not() {
    for (least, expected) in [(-2.0, [0.0, -1.0]), (0.6, [0.6, -0.8])] {
        let (arc, stop) = solve(least, 1000);
        assert_eq!(stop, Stop::Converged);
        assert_abs_diff_eq!(arc.at[..], expected[..], epsilon = 5e-3);
    }
}

#[test]
fn it_says_why_it_stopped_short() {
    assert!(matches!(solve(3.0, 1000).1, Stop::Infeasible | Stop::LineSearchFailed));
    assert_eq!(solve(0.6, 3).1, Stop::OutOfBudget);
}

#[test]
fn the_gradient_check_passes_true_gradients_and_fails_an_undefined_programme() {
    assert!(gradient_error(&mut solve(0.6, 1000).0, &[0.3, -0.2], 1e-4) < 1e-8);
    assert_eq!(gradient_error(&mut solve(0.6, 3).0, &[0.3, -0.2], 1e-4), f64::INFINITY);
}
