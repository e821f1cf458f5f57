//! Nonlinear least squares by the Levenberg–Marquardt method.
//!
//! Each iteration linearises the residuals r at x, with the Jacobian J, and tries the step
//! −(JᵀJ + λI)⁻¹Jᵀr. The damping λ rises until the cost ½rᵀr falls, and drops after each success.
//! It acts alike on every unknown, so scale them all to be of order 1.
//!
//! ```
//! use orni_optim::least_squares::{NormalEquations, Options, Residuals, Stop, minimise};
//!
//! /// Rosenbrock's valley.
//! struct Valley;
//!
//! impl Residuals for Valley {
//!     fn linearise(&mut self, x: &[f64], equations: &mut NormalEquations) {
//!         equations.add(10.0 * (x[1] - x[0] * x[0]), &[-20.0 * x[0], 10.0]);
//!         equations.add(1.0 - x[0], &[-1.0, 0.0]);
//!     }
//! }
//!
//! let mut x = [-1.2, 1.0];
//! assert_eq!(minimise(&mut Valley, &mut x, &Options::default()).stop, Stop::Converged);
//! assert!((x[0] - 1.0).abs() < 1e-5 && (x[1] - 1.0).abs() < 1e-5);
//! ```

mod normal;

use alloc::vec::Vec;

pub use normal::NormalEquations;

/// A sum of squares to minimise.
pub trait Residuals {
    /// Adds every residual at `x`, with its derivatives, to `equations`.
    fn linearise(&mut self, x: &[f64], equations: &mut NormalEquations);

    /// Half the sum of the squared residuals at `x`, or NaN where they do not exist. Override it
    /// if it is cheaper without the derivatives.
    fn cost(&mut self, x: &[f64]) -> f64 {
        let mut equations = NormalEquations::new(x.len());
        self.linearise(x, &mut equations);
        equations.cost()
    }
}

/// When [`minimise`] stops, and how boldly it steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The most times to linearise.
    pub max_iterations: usize,
    /// It has converged once an undamped step promises to lower the cost by less than this. With
    /// residuals of unit variance, 0.5 is a step of one standard deviation.
    pub cost_tolerance: f64,
    /// The damping of the first step, and the least of any. It keeps the equations solvable when
    /// some unknown has no effect.
    pub min_damping: f64,
    /// What the damping is multiplied by after a failed step, and divided by after a good one.
    pub damping_factor: f64,
    /// Steps that change any unknown by more than this are damped without being tried.
    pub max_step: f64,
    /// How many steps in a row may fail to lower the cost.
    pub max_failures: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_iterations: 100,
            cost_tolerance: 1e-12,
            min_damping: 1e-9,
            damping_factor: 10.0,
            max_step: f64::INFINITY,
            max_failures: 30,
        }
    }
}

/// Why [`minimise`] stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// See [`Options::cost_tolerance`].
    Converged,
    /// See [`Options::max_iterations`].
    IterationLimit,
    /// See [`Options::max_failures`]. The derivatives are wrong, or rounding hides the fall.
    NoProgress,
    /// A residual or a derivative is infinite or NaN.
    NotFinite,
}

/// What [`minimise`] did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Why it stopped.
    pub stop: Stop,
    /// How many times it linearised.
    pub iterations: usize,
    /// The cost at the start.
    pub initial_cost: f64,
    /// The cost at the end.
    pub cost: f64,
    /// The last linearisation. At the iteration limit, that is one step before the end.
    pub equations: NormalEquations,
}

/// Moves `x` to a local minimum. Its cost never rises.
pub fn minimise(residuals: &mut impl Residuals, x: &mut [f64], options: &Options) -> Summary {
    let mut summary = Summary {
        stop: Stop::IterationLimit,
        iterations: 0,
        initial_cost: f64::NAN,
        cost: f64::NAN,
        equations: NormalEquations::new(x.len()),
    };
    let mut damping = options.min_damping;
    while summary.iterations < options.max_iterations {
        summary.equations = NormalEquations::new(x.len());
        residuals.linearise(x, &mut summary.equations);
        summary.cost = summary.equations.cost();
        if summary.iterations == 0 {
            summary.initial_cost = summary.cost;
        }
        summary.iterations += 1;
        match descend(residuals, x, &summary.equations, &mut damping, options) {
            Ok(cost) => summary.cost = cost,
            Err(stop) => return Summary { stop, ..summary },
        }
    }
    summary
}

/// Takes one step that lowers the cost, and returns the new cost.
fn descend(
    residuals: &mut impl Residuals,
    x: &mut [f64],
    equations: &NormalEquations,
    damping: &mut f64,
    options: &Options,
) -> Result<f64, Stop> {
    if !(equations.cost().is_finite() && equations.gradient().iter().all(|g| g.is_finite())) {
        return Err(Stop::NotFinite);
    }
    if equations.step(options.min_damping).is_some_and(|(_, fall)| fall < options.cost_tolerance) {
        return Err(Stop::Converged);
    }
    let mut failures = 0;
    // A damping that cannot grow would repeat one step for ever.
    let can_grow = *damping > 0.0 && options.damping_factor > 1.0;
    while failures <= options.max_failures && damping.is_finite() {
        let is_short = |step: &Vec<f64>| step.iter().all(|part| part.abs() <= options.max_step);
        if let Some(step) = equations.step(*damping).map(|(step, _)| step).filter(is_short) {
            let trial: Vec<f64> = x.iter().zip(&step).map(|(x, step)| x + step).collect();
            let cost = residuals.cost(&trial);
            if cost < equations.cost() {
                x.copy_from_slice(&trial);
                *damping = (*damping / options.damping_factor).max(options.min_damping);
                return Ok(cost);
            }
            failures += 1;
            // Damping well below the curvature along the step would only give the same step again.
            let slope: f64 = step.iter().zip(equations.gradient()).map(|(s, g)| -s * g).sum();
            let curvature = slope / step.iter().map(|s| s * s).sum::<f64>();
            *damping = damping.max(curvature / options.damping_factor);
        } else if !can_grow {
            break;
        }
        *damping *= options.damping_factor;
    }
    Err(Stop::NoProgress)
}

#[cfg(test)]
mod tests {
    use super::*;

    impl<F: FnMut(&[f64], &mut NormalEquations)> Residuals for F {
        fn linearise(&mut self, x: &[f64], equations: &mut NormalEquations) {
            self(x, equations);
        }
    }

    fn run(
        mut f: impl FnMut(&[f64], &mut NormalEquations),
        x: &mut [f64],
        options: Options,
    ) -> Summary {
        minimise(&mut f, x, &options)
    }

    #[test]
    fn a_line_gets_the_textbook_estimate_and_covariance() {
        let line = |x: &[f64], equations: &mut NormalEquations| {
            for [t, y] in [[0.0, 1.0], [1.0, 2.0], [2.0, 5.0]] {
                equations.add(x[0] + x[1] * t - y, &[1.0, t]);
            }
        };
        let mut x = [0.0; 2];
        let summary = run(line, &mut x, Options::default());
        assert_eq!(
            (summary.stop, summary.iterations, summary.initial_cost),
            (Stop::Converged, 2, 15.0)
        );
        let found = [x.to_vec(), summary.equations.covariance().unwrap().concat()].concat();
        for (found, expected) in found.iter().zip([2.0 / 3.0, 2.0, 5.0 / 6.0, -0.5, -0.5, 0.5]) {
            assert!((found - expected).abs() < 1e-8, "{found} is not {expected}");
        }
    }

    #[test]
    fn it_steps_back_from_nan_and_leaves_an_idle_unknown_alone() {
        let mut x = [10.0, 7.0];
        let summary =
            run(|x, e| e.add(libm::log(x[0]), &[1.0 / x[0], 0.0]), &mut x, Options::default());
        assert_eq!(
            (summary.stop, x[1], summary.equations.covariance()),
            (Stop::Converged, 7.0, None)
        );
        assert!((x[0] - 1.0).abs() < 1e-5);
    }

    #[test]
    fn it_says_why_it_stopped() {
        let usual = Options::default();
        assert_eq!(run(|_, e| e.add(f64::NAN, &[1.0]), &mut [0.0], usual).stop, Stop::NotFinite);
        assert_eq!(run(|x, e| e.add(x[0], &[-1.0]), &mut [1.0], usual).stop, Stop::NoProgress);
        let (mut x, short) = ([9.0], Options { max_iterations: 2, max_step: 1.0, ..usual });
        assert_eq!(run(|x, e| e.add(x[0], &[1.0]), &mut x, short).stop, Stop::IterationLimit);
        assert!((7.0..9.0).contains(&x[0]));
    }
}
