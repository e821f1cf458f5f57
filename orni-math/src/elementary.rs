//! Polynomials, sine, cosine and decay over any [`Real`].

use crate::{Mask, Real, Scalar};

/// `Σ coefficients[i]·xⁱ` by Estrin's scheme, whose latency grows with `log N` and not `N`.
///
/// `N` is from 1 to 16.
#[inline(always)]
pub fn polynomial<R: Real, const N: usize>(x: R, coefficients: &[R::Scalar; N]) -> R {
    const { assert!(N >= 1 && N <= 16) };
    // Adds `high`, if it has any terms, to `low`. The conditions fold away at compile time.
    macro_rules! join {
        ($low:expr, $high_starts_at:expr, $high:expr, $power:expr) => {
            if $high_starts_at < N { $high.mul_add($power, $low) } else { $low }
        };
    }
    macro_rules! two {
        ($i:expr) => {
            join!(x.splat(coefficients[$i % N]), $i + 1, x.splat(coefficients[($i + 1) % N]), x)
        };
    }
    let x2 = x * x;
    let x4 = x2 * x2;
    macro_rules! eight {
        ($i:expr) => {
            join!(
                join!(two!($i), $i + 2, two!($i + 2), x2),
                $i + 4,
                join!(two!($i + 4), $i + 6, two!($i + 6), x2),
                x4
            )
        };
    }
    join!(eight!(0), 8, eight!(8), x4 * x4)
}

// Chebyshev interpolants of sin(x)/x and cos(x), in powers of x², over |x| ≤ π.
const SINE_F32: [f64; 6] = [
    0.9999999370777358,
    -0.1666662073313615,
    0.008332788468806916,
    -0.00019817545051422297,
    2.7087317655524043e-06,
    -2.069411010213876e-08,
];
const COSINE_F32: [f64; 6] = [
    0.9999991998413438,
    -0.49999415816713466,
    0.04165973316165389,
    -0.0013858663490020644,
    2.4201479340302904e-05,
    -2.1967044652900134e-07,
];
const SINE_F64: [f64; 9] = [
    0.9999999999999483,
    -0.1666666666658339,
    0.008333333331092662,
    -0.0001984126960840533,
    2.755730707934519e-06,
    -2.505175197001543e-08,
    1.6052884474292474e-10,
    -7.584852059869846e-13,
    2.467894082984281e-15,
];
const COSINE_F64: [f64; 9] = [
    0.999999999999057,
    -0.49999999998453326,
    0.04166666662485039,
    -0.001388888845324422,
    2.4801564543363563e-05,
    -2.755665040606298e-07,
    2.0865183142162675e-09,
    -1.1353463816115466e-11,
    4.131106379259126e-14,
];

// The same over |x| ≤ 0.7, where most of a flight is. Only `f64`, which flies one flight at a time, gains by the branch.
const SMALL_SINE: [f64; 5] = [
    0.9999999999986281,
    -0.16666666652669535,
    0.008333331047547231,
    -0.00019839962794536656,
    2.7251983430894062e-06,
];
const SMALL_COSINE: [f64; 6] = [
    0.999999999999985,
    -0.49999999999789485,
    0.04166666661718298,
    -0.0013888884602124144,
    2.47999034284009e-05,
    -2.7251781206157724e-07,
];

/// The sine and cosine of an angle **within ±π** rad, to 2e-6 in `f32` and 2e-12 in `f64`.
///
/// In `f32` there is no range reduction, which would double the latency of a flight model; see
/// [`wrap_angle`]. In `f64` it may be any angle.
#[inline(always)]
pub fn sin_cos<R: Real>(angle: R) -> (R, R) {
    let square = angle * angle;
    if R::Scalar::DOUBLE && !(!square.below(square.constant(0.49))).any() {
        (angle * series(square, &SMALL_SINE), series(square, &SMALL_COSINE))
    } else if R::Scalar::DOUBLE {
        let angle =
            if square.constant(9.87).below(square).any() { wrap_angle(angle) } else { angle };
        let square = angle * angle;
        (angle * series(square, &SINE_F64), series(square, &COSINE_F64))
    } else {
        (angle * series(square, &SINE_F32), series(square, &COSINE_F32))
    }
}

/// The same direction as `angle`, within ±π (rad).
#[inline(always)]
pub fn wrap_angle<R: Real>(angle: R) -> R {
    use core::f64::consts::TAU;
    (angle * angle.constant(1.0 / TAU)).nearest().mul_add(angle.constant(-TAU), angle)
}

/// e⁻ˣ for `x` ≥ 0, to an absolute 2e-6 in `f32` and 1e-10 in `f64`.
#[inline(always)]
pub fn decay<R: Real>(x: R) -> R {
    // A Taylor series of a root of the result, which is then squared back.
    const TAYLOR: [f64; 9] = [
        1.0,
        -1.0,
        0.5,
        -1.0 / 6.0,
        1.0 / 24.0,
        -1.0 / 120.0,
        1.0 / 720.0,
        -1.0 / 5040.0,
        1.0 / 40320.0,
    ];
    let one = x.constant(1.0);
    let mut root = if R::Scalar::DOUBLE {
        let root = series(one.min(x * x.constant(1.0 / 32.0)), &TAYLOR);
        root * root
    } else {
        let [terms @ .., _, _, _] = TAYLOR;
        series(one.min(x * x.constant(1.0 / 16.0)), &terms)
    };
    for _ in 0..4 {
        root = root * root;
    }
    root
}

#[inline(always)]
fn series<R: Real, const N: usize>(x: R, coefficients: &[f64; N]) -> R {
    let mut rounded = [R::Scalar::default(); N];
    for (rounded, &exact) in rounded.iter_mut().zip(coefficients) {
        *rounded = R::Scalar::from_f64(exact);
    }
    polynomial(x, &rounded)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::{Isa, Kernel, dispatch};

    struct OnLanes(f32);

    impl Kernel for OnLanes {
        type Output = (f32, f32);
        #[inline(always)]
        fn run<I: Isa>(self, isa: I) -> (f32, f32) {
            let (sine, cosine) = sin_cos(isa.f32x16().splat(self.0));
            (sine.lane(0), cosine.lane(15))
        }
    }

    #[test]
    fn sine_and_cosine_keep_their_stated_accuracy() {
        for i in -1000..=1000 {
            let angle = f64::from(i) * core::f64::consts::PI / 1000.0;
            assert_abs_diff_eq!(sin_cos(angle).0, angle.sin(), epsilon = 2e-12);
            assert_abs_diff_eq!(sin_cos(angle).1, angle.cos(), epsilon = 2e-12);
            let (sine, cosine) = dispatch(OnLanes(angle as f32));
            assert_abs_diff_eq!(sine, angle.sin() as f32, epsilon = 2e-6);
            assert_abs_diff_eq!(cosine, angle.cos() as f32, epsilon = 2e-6);
        }
    }

    #[test]
    fn a_lone_double_may_be_any_angle() {
        for angle in [-40.0f64, -3.2, 3.15, 7.0, 1000.0] {
            assert_abs_diff_eq!(sin_cos(angle).0, angle.sin(), epsilon = 1e-11);
            assert_abs_diff_eq!(sin_cos(angle).1, angle.cos(), epsilon = 1e-11);
        }
    }

    #[test]
    fn decay_keeps_its_stated_accuracy() {
        for x in (0..5000).map(|i| f64::from(i) / 100.0) {
            assert_abs_diff_eq!(decay(x), (-x).exp(), epsilon = 1e-10);
            assert_abs_diff_eq!(decay(x as f32), (-x).exp() as f32, epsilon = 2e-6);
        }
    }

    #[test]
    fn polynomials_use_every_term() {
        assert_eq!(polynomial(2.0, &[1.0; 1]), 1.0);
        assert_eq!(polynomial(2.0, &[1.0; 7]), 127.0);
        assert_eq!(polynomial(2.0, &[1.0; 13]), 8191.0);
        assert_eq!(polynomial(2.0, &[1.0; 16]), 65535.0);
    }
}
