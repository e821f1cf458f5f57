//! Nonlinear conjugate gradient, after Nocedal and Wright, "Numerical Optimization", chapter 5.
//!
//! Directions follow Polak and Ribière. A line search seeks the zero of the slope by secants, as
//! slopes stay accurate in `f32` long after differences of the loss are lost in rounding.

use crate::kernels::{add_scaled, dot};

/// A line search ends when the slope has shrunk to this share: the strong Wolfe condition.
const SLOPE_SHARE: f64 = 0.2;
/// The rise of the loss, relative to its size, that is put down to rounding.
const ROUNDING: f64 = 1e-6;
const MAX_EVALUATIONS: usize = 20;
/// The most that a step grows by at once.
const MAX_GROWTH: f64 = 10.0;

/// A point on the line.
#[derive(Clone, Copy)]
struct Probe {
    step: f64,
    slope: f64,
}

impl Probe {
    /// Where the slope is zero if it is linear between the two.
    fn secant(self, other: Self) -> f64 {
        self.step - self.slope * (other.step - self.step) / (other.slope - self.slope)
    }
}

pub(super) struct Search<'a, F> {
    /// Returns the loss at some weights, and writes its gradient.
    pub function: F,
    /// Multiplies a gradient by a symmetric positive-definite matrix.
    pub precondition: &'a dyn Fn(&[f32], &mut [f32]),
    pub weights: &'a mut [f32],
    /// At `weights`, as `gradient` is.
    pub loss: f64,
    pub gradient: &'a mut [f32],
    pub direction: &'a mut [f32],
    /// Room for the preconditioned gradient.
    pub scaled: &'a mut [f32],
}

impl<F: FnMut(&[f32], &mut [f32]) -> f64> Search<'_, F> {
    /// `first_step` carries the length of the first, steepest, step from one batch to the next.
    pub fn run(mut self, line_searches: usize, first_step: &mut Option<f64>) {
        let mut last: Option<Probe> = None;
        let mut square = 0.0;
        for _ in 0..line_searches {
            let (last_square, overlap) = (square, dot(self.gradient, self.scaled));
            (self.precondition)(self.gradient, self.scaled);
            square = dot(self.gradient, self.scaled);
            let carry = last.map_or(0.0, |_| ((square - overlap) / last_square).max(0.0));
            add_scaled(carry, self.direction, -1.0, self.scaled);
            let mut slope = f64::from(dot(self.gradient, self.direction));
            if !(slope < 0.0) {
                add_scaled(0.0, self.direction, -1.0, self.scaled);
                slope = -f64::from(square);
            }
            if !(slope < 0.0 && slope.is_finite()) {
                return;
            }
            // Expect the same fall of the loss as along the last line.
            let guess = match last {
                Some(last) => last.step * (last.slope / slope).min(MAX_GROWTH),
                None => first_step.unwrap_or(1.0 / (1.0 - slope)),
            };
            let step = self.search_line(slope, guess);
            if last.is_none() {
                *first_step = step;
            }
            let Some(step) = step else { return };
            last = Some(Probe { step, slope });
        }
    }

    /// Moves to a minimum along the direction and returns the step. On failure it leaves the
    /// weights at the furthest point that was downhill, and the gradient stale.
    fn search_line(&mut self, start_slope: f64, mut step: f64) -> Option<f64> {
        let ceiling = self.loss + ROUNDING * self.loss.abs();
        let mut short = Probe { step: 0.0, slope: start_slope };
        let mut long: Option<Probe> = None;
        let mut at = 0.0;
        for evaluation in 0..MAX_EVALUATIONS {
            add_scaled(1.0, self.weights, (step - at) as f32, self.direction);
            at = step;
            let loss = (self.function)(self.weights, self.gradient);
            let probe = Probe { step, slope: dot(self.gradient, self.direction).into() };
            if loss <= ceiling && probe.slope.abs() <= -SLOPE_SHARE * start_slope {
                self.loss = loss;
                return Some(step);
            }
            let before = short;
            if loss <= ceiling && probe.slope < 0.0 {
                short = probe;
            } else {
                long = Some(probe);
            }
            step = match long {
                Some(long) if long.slope > 0.0 => {
                    // Secants creep where the slope is far from linear, so tend towards bisection.
                    let margin =
                        (0.02 + 0.1 * evaluation as f64).min(0.4) * (long.step - short.step);
                    short.secant(long).max(short.step + margin).min(long.step - margin)
                }
                Some(long) => (short.step + long.step) / 2.0,
                None if probe.slope > before.slope => before.secant(probe).min(MAX_GROWTH * step),
                None => MAX_GROWTH * step,
            };
        }
        add_scaled(1.0, self.weights, (short.step - at) as f32, self.direction);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimise(
        mut function: impl FnMut(&[f32], &mut [f32]) -> f64,
        weights: &mut [f32],
        lines: usize,
    ) {
        let [gradient, direction, scaled] = &mut [(); 3].map(|()| vec![0.0; weights.len()]);
        let loss = function(weights, gradient);
        let precondition = &|gradient: &[f32], scaled: &mut [f32]| scaled.copy_from_slice(gradient);
        Search { function, precondition, weights, loss, gradient, direction, scaled }
            .run(lines, &mut None);
    }

    #[test]
    fn a_stretched_bowl_takes_few_lines() {
        let bowl = |w: &[f32], gradient: &mut [f32]| {
            gradient.copy_from_slice(&[w[0], 30.0 * w[1], 900.0 * w[2]]);
            f64::from(dot(w, gradient)) / 2.0
        };
        let mut weights = [1.0; 3];
        minimise(bowl, &mut weights, 12);
        assert!(weights.iter().all(|weight| weight.abs() < 1e-3), "{weights:?}");
    }

    #[test]
    fn it_follows_rosenbrocks_valley() {
        let valley = |w: &[f32], gradient: &mut [f32]| {
            let (across, along) = (w[1] - w[0] * w[0], 1.0 - w[0]);
            gradient.copy_from_slice(&[-400.0 * across * w[0] - 2.0 * along, 200.0 * across]);
            f64::from(100.0 * across * across + along * along)
        };
        let mut weights = [-1.2, 1.0];
        minimise(valley, &mut weights, 60);
        assert!(weights.iter().all(|weight| (weight - 1.0).abs() < 1e-2), "{weights:?}");
    }
}
