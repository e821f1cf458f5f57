//! Theodorsen's F + iG and Garrick's F₁ + iG₁ as polynomials, since Bessel calls do not vectorise.

use core::f64::consts::PI;

use orni_math::{Constant, Real, each, polynomial};

const TERMS: usize = 16;
// The fit is in t = 1/(1 + √k), in which all four functions are nearly straight. This range of t is
// reduced frequencies k from 0.02 to 32; past it the functions keep their end values.
const LOW: f64 = 0.15;
const HIGH: f64 = 0.876;

/// The least reduced frequency that the fit covers.
pub(crate) const MIN_REDUCED_FREQUENCY: f64 = (1.0 / HIGH - 1.0) * (1.0 / HIGH - 1.0);
/// The greatest reduced frequency that the fit covers.
pub(crate) const MAX_REDUCED_FREQUENCY: f64 = (1.0 / LOW - 1.0) * (1.0 / LOW - 1.0);

/// Power series for `[F, G, F₁, G₁]`.
#[derive(Clone, Debug)]
pub(crate) struct Unsteady {
    single: [[f32; TERMS]; 4],
    double: [[f64; TERMS]; 4],
}

impl Unsteady {
    /// Interpolates the exact functions at Chebyshev nodes.
    pub(crate) fn fit() -> Self {
        let nodes: [f64; TERMS] =
            core::array::from_fn(|i| libm::cos(PI * (i as f64 + 0.5) / TERMS as f64));
        let values = nodes.map(|node| {
            let root = 2.0 / (LOW + HIGH + node * (HIGH - LOW)) - 1.0;
            exact(root * root)
        });
        let double: [[f64; TERMS]; 4] = core::array::from_fn(|function| {
            let mut series = values.map(|all| all[function]);
            // Newton's divided differences, then their expansion into powers.
            for order in 1..TERMS {
                for i in (order..TERMS).rev() {
                    series[i] = (series[i] - series[i - 1]) / (nodes[i] - nodes[i - order]);
                }
            }
            for order in (0..TERMS - 1).rev() {
                for i in order..TERMS - 1 {
                    series[i] -= nodes[order] * series[i + 1];
                }
            }
            series
        });
        Self { single: double.map(|series| series.map(|term| term as f32)), double }
    }

    /// `[F, G, F₁, G₁]` at the reduced frequency `stroke_speed / speed`.
    #[inline(always)]
    pub(crate) fn at<R: Real>(&self, stroke_speed: R, speed: R) -> [R; 4] {
        let root = speed.sqrt();
        let t = root / (root + stroke_speed.sqrt());
        let node =
            t.mul_add(t.constant(2.0 / (HIGH - LOW)), t.constant((LOW + HIGH) / (LOW - HIGH)));
        let node = node.max(t.constant(-1.0)).min(t.constant(1.0));
        [
            self.evaluate(0, node),
            self.evaluate(1, node),
            self.evaluate(2, node),
            self.evaluate(3, node),
        ]
    }

    #[inline(always)]
    fn evaluate<R: Real>(&self, function: usize, node: R) -> R {
        let (single, double) = (&self.single[function], &self.double[function]);
        polynomial::<R, TERMS>(
            node,
            &each!(|i| Constant { single: single[i], double: double[i] }.get()),
        )
    }
}

fn exact(k: f64) -> [f64; 4] {
    let (j0, j1, y0, y1) = (libm::j0(k), libm::j1(k), libm::y0(k), libm::y1(k));
    // Both functions divide by H₁ + iH₀, where Hₙ = Jₙ − iYₙ.
    let (real, imaginary) = (j1 + y0, j0 - y1);
    let norm = real * real + imaginary * imaginary;
    let divide =
        |a: f64, b: f64| ((a * real + b * imaginary) / norm, (b * real - a * imaginary) / norm);
    let (f, g) = divide(j1, -y1);
    let (f1, g1) = divide(libm::cos(k) / k, -libm::sin(k) / k);
    [f, g, f1, g1]
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_fit_matches_the_bessel_functions_over_its_whole_range() {
        let fit = Unsteady::fit();
        let mut k = MIN_REDUCED_FREQUENCY;
        while k <= MAX_REDUCED_FREQUENCY {
            for (i, expected) in exact(k).into_iter().enumerate() {
                assert_abs_diff_eq!(fit.at(k, 1.0)[i], expected, epsilon = 2e-6);
                assert_abs_diff_eq!(fit.at(k as f32, 1.0)[i], expected as f32, epsilon = 3e-6);
            }
            k *= 1.01;
        }
    }
}
