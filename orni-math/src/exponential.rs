//! The exponential and the activation functions made from it, in single precision.

use core::f32::consts::LOG2_E;

use crate::{Single, polynomial};

/// A Chebyshev interpolant of eˣ over |x| ≤ ln(2)/2.
const EXP: [f32; 7] = [1.0, 1.0, 0.5, 0.16666414, 0.04166635, 0.008375229, 0.0013941237];
/// A Chebyshev interpolant of 2·atanh(x)/x, in powers of x², over |x| ≤ 1/3.
const ATANH: [f32; 5] = [2.0, 0.6666632, 0.40024595, 0.27965158, 0.28157778];
/// A minimax fit of tanh(x)/x as a ratio of polynomials in x², over |x| ≤ `TANH_RANGE`.
const TANH_NUMERATOR: [f32; 4] = [1.0, 0.12972929, 0.0030021595, 1.1993572e-5];
const TANH_DENOMINATOR: [f32; 5] = [1.0, 0.46306214, 0.024023674, 0.00024596337, 2.642955e-7];
/// Short enough that rounding never takes the ratio past 1.
const TANH_RANGE: f32 = 7.5;

/// eˣ, to a relative 3e-7. The argument saturates at ±87, so the result is a normal number.
#[inline(always)]
pub fn exp<R: Single>(x: R) -> R {
    // Adding 1.5·2²³ leaves a whole number in the low bits; 127 is the exponent's bias.
    let shift = x.splat(12_582_912.0 + 127.0);
    let x = clamp(x, 87.0);
    let shifted = x.mul_add(x.splat(LOG2_E), shift);
    let power = shifted - shift;
    // ln 2 in two parts, the first short enough that its product is exact.
    let rest = power.mul_add(x.splat(-355.0 / 512.0), x);
    let rest = power.mul_add(x.splat(2.1219444e-4), rest);
    polynomial(rest, &EXP) * shifted.low_bits_as_exponent()
}

/// The hyperbolic tangent, to 1e-6, and never beyond ±1.
#[inline(always)]
pub fn tanh<R: Single>(x: R) -> R {
    scaled_tanh(x, 1.0)
}

/// [`sigmoid`] by way of [`tanh`]: quicker, and from 0 to 1, but only to an absolute 1e-6.
#[inline(always)]
pub fn quick_sigmoid<R: Single>(x: R) -> R {
    scaled_tanh(x, 0.5) + x.splat(0.5)
}

/// `scale·tanh(scale·x)`, with the scale folded into the constants.
#[inline(always)]
fn scaled_tanh<R: Single>(x: R, scale: f32) -> R {
    let x = clamp(x, TANH_RANGE / scale);
    let (square, step) = (x * x, scale * scale);
    x * horner(square, step, step, &TANH_NUMERATOR) / horner(square, step, 1.0, &TANH_DENOMINATOR)
}

/// `factor·Σ coefficients[i]·(step·x)ⁱ`, in fewer operations than [`polynomial`] takes.
#[inline(always)]
fn horner<R: Single, const N: usize>(
    x: R,
    step: f32,
    mut factor: f32,
    coefficients: &[f32; N],
) -> R {
    let mut scaled = *coefficients;
    for coefficient in &mut scaled {
        *coefficient *= factor;
        factor *= step;
    }
    let mut sum = x.splat(scaled[N - 1]);
    for &coefficient in scaled[..N - 1].iter().rev() {
        sum = sum.mul_add(x, x.splat(coefficient));
    }
    sum
}

/// 1 / (1 + e⁻ˣ), to a relative 4e-7.
#[inline(always)]
pub fn sigmoid<R: Single>(x: R) -> R {
    x.splat(1.0) / (x.splat(1.0) + exp(-x))
}

/// [`sigmoid`] and its integral ln(1 + eˣ), from one exponential, each to a relative 1e-6.
#[inline(always)]
pub fn sigmoid_and_softplus<R: Single>(x: R) -> (R, R) {
    let (zero, one) = (x.splat(0.0), x.splat(1.0));
    let small = exp(-x.abs());
    // ln(1 + s) = 2·atanh(s / (2 + s)).
    let ratio = small / (x.splat(2.0) + small);
    let softplus = ratio.mul_add(polynomial(ratio * ratio, &ATANH), zero.max(x));
    (R::select(x.below(zero), small, one) / (one + small), softplus)
}

/// With `x` as the second operand, x86 and scalar code pass a NaN on, as NEON does either way.
#[inline(always)]
fn clamp<R: Single>(x: R, limit: f32) -> R {
    x.splat(limit).min(x.splat(-limit).max(x))
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;
    use crate::{Isa, Kernel, Real, dispatch};

    struct OnLanes(f32);

    #[inline(always)]
    fn all<R: Single>(x: R) -> [f64; 6] {
        let (also_sigmoid, softplus) = sigmoid_and_softplus(x);
        [exp(x), tanh(x), quick_sigmoid(x), sigmoid(x), also_sigmoid, softplus]
            .map(|y| y.lane(0).into())
    }

    impl Kernel for OnLanes {
        type Output = [f64; 6];
        #[inline(always)]
        fn run<I: Isa>(self, isa: I) -> [f64; 6] {
            all(isa.f32s().splat(self.0))
        }
    }

    #[test]
    fn each_function_keeps_its_stated_accuracy() {
        for x in (-80_000..=80_000).map(|i| i as f32 / 1000.0) {
            for [exp, tanh, quick, sigmoid, also_sigmoid, softplus] in
                [all(x), dispatch(OnLanes(x))]
            {
                let x = f64::from(x);
                let exact = 1.0 / (1.0 + (-x).exp());
                assert_relative_eq!(exp, x.exp(), epsilon = 0.0, max_relative = 3e-7);
                assert_abs_diff_eq!(tanh, x.tanh(), epsilon = 1e-6);
                assert_abs_diff_eq!(quick, exact, epsilon = 1e-6);
                assert!(tanh.abs() <= 1.0 && (0.0..=1.0).contains(&quick));
                assert_relative_eq!(sigmoid, exact, epsilon = 0.0, max_relative = 4e-7);
                assert_relative_eq!(also_sigmoid, exact, epsilon = 0.0, max_relative = 1e-6);
                assert_relative_eq!(softplus, x.exp().ln_1p(), epsilon = 0.0, max_relative = 1e-6);
            }
        }
    }

    #[test]
    fn huge_arguments_saturate() {
        for x in [f32::MAX, f32::MIN] {
            assert!(dispatch(OnLanes(x)).iter().all(|y| y.is_finite()));
        }
    }
}
