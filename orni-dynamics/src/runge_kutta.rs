//! The classical fourth-order Runge–Kutta step.

use orni_math::{Real, Scalar, Vector, each};

/// The end of one step of RK4 from `start`, and the rates at its last stage.
///
/// `rates(motion, offset)` gives the rates `offset` seconds into the step, and `first` may hold
/// those at its start. `lagged(offset)` gives the last `lags` values exactly. Under
/// [`dispatch`](orni_math::dispatch), both closures need `#[inline(always)]`.
///
/// ```
/// let ([end], _) = orni_dynamics::runge_kutta([1.0], None, 0.1, 0, |_| [0.0], |y, _| [-y[0]]);
/// assert!((end - f64::exp(-0.1)).abs() < 1e-6);
/// ```
#[inline(always)]
pub fn runge_kutta<R: Real, V: Vector<R>>(
    start: V,
    mut first: Option<V>,
    step: R,
    lags: usize,
    lagged: impl Fn(R) -> V,
    mut rates: impl FnMut(&V, R) -> V,
) -> (V, V) {
    let (zero, half) = (step.constant(0.0), step * step.constant(0.5));
    let (sixth, third) = (step * step.constant(1.0 / 6.0), step * step.constant(1.0 / 3.0));
    let (halfway, through) = if lags > 0 { (lagged(half), lagged(step)) } else { (start, start) };
    let (mut end, mut probe, mut offset, mut slope);
    (end, probe, offset) = (start, start, zero);
    let stages = [
        (sixth, half, &halfway),
        (third, half, &halfway),
        (third, step, &through),
        (sixth, zero, &through),
    ];
    macro_rules! stage {
        ($stage:expr) => {{
            let (weight, next, exact) = $stage;
            slope = match first.take() {
                Some(known) => known,
                None => rates(&probe, offset),
            };
            end = end.plus(weight, slope);
            (probe, offset) = (with_lags(start.plus(next, slope), lags, exact), next);
        }};
    }
    // Unrolled, an `f64` flight stays in registers. Sixteen lanes and microcontrollers need the smaller code.
    if R::Scalar::DOUBLE && !cfg!(target_os = "none") {
        stage!(stages[0]);
        stage!(stages[1]);
        stage!(stages[2]);
        stage!(stages[3]);
        let _ = (probe, offset);
    } else {
        slope = start;
        for each in stages {
            stage!(each);
        }
    }
    (with_lags(end, lags, &through), slope)
}

#[inline(always)]
fn with_lags<R: Real, V: Vector<R>>(motion: V, lags: usize, exact: &V) -> V {
    each!(|i| if i + lags < V::LEN { motion.at(i) } else { exact.at(i) })
}
