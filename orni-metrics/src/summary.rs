//! Statistics of a sample.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

/// The mean, spread and percentiles of a sample, in the sample's unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many values there are.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, with divisor `count - 1`; `None` for one value.
    pub std_dev: Option<f64>,
    /// Half the width of the mean's 95% confidence interval, by Student's t; `None` for one value.
    pub ci95: Option<f64>,
    /// The least.
    pub min: f64,
    /// The median.
    pub median: f64,
    /// The 95th [`percentile`].
    pub p95: f64,
    /// The 99th [`percentile`].
    pub p99: f64,
    /// The greatest.
    pub max: f64,
}

impl Summary {
    /// Summarises `values` in linear time, or returns `None` if there are none. A NaN is not
    /// skipped: it makes the mean NaN, and counts as the greatest value.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.into_iter().collect();
        let count = values.len();
        let mean = values.iter().sum::<f64>() / count as f64;
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let std_dev = (count > 1).then(|| libm::sqrt(squares / (count - 1) as f64));
        Some(Self {
            count,
            mean,
            std_dev,
            ci95: std_dev.map(|spread| student_t(count - 1) * spread / libm::sqrt(count as f64)),
            min: percentile(&mut values, 0.0)?,
            median: percentile(&mut values, 50.0)?,
            p95: percentile(&mut values, 95.0)?,
            p99: percentile(&mut values, 99.0)?,
            max: percentile(&mut values, 100.0)?,
        })
    }
}

/// The value that `percent` of `values` lie below, interpolated between neighbours as NumPy does.
/// It reorders `values`, and is `None` if they are empty or `percent` is not from 0 to 100.
pub fn percentile(values: &mut [f64], percent: f64) -> Option<f64> {
    let last = values.len().checked_sub(1).filter(|_| (0.0..=100.0).contains(&percent))?;
    let rank = percent / 100.0 * last as f64;
    let share = rank - libm::floor(rank);
    // `total_cmp` alone would put a NaN whose sign bit is set first.
    let order = |a: &f64, b: &f64| a.is_nan().cmp(&b.is_nan()).then(a.total_cmp(b));
    let (_, &mut below, greater) = values.select_nth_unstable_by(rank as usize, order);
    let above = greater.iter().copied().min_by(order).unwrap_or(below);
    Some(if share == 0.0 || above == below { below } else { (1.0 - share) * below + share * above })
}

/// The root mean squared difference over `(predicted, actual)` pairs; NaN if there are none.
///
/// For a confidence interval, summarise the figures from the folds of a cross-validation:
///
/// ```
/// use orni_metrics::{Summary, rmse};
///
/// let folds = [[(1.0f32, 2.0), (5.0, 4.0)], [(0.0, 3.0), (3.0, 0.0)]];
/// let error = Summary::of(folds.map(rmse)).expect("there are folds");
/// assert_eq!(error.mean, 2.0);
/// assert!(error.ci95.is_some_and(|half_width| (half_width - 12.706).abs() < 1e-3));
/// ```
pub fn rmse<T: Into<f64>>(pairs: impl IntoIterator<Item = (T, T)>) -> f64 {
    let errors = pairs.into_iter().map(|(predicted, actual)| predicted.into() - actual.into());
    let (sum, count) = errors.fold((0.0, 0.0), |(sum, count), e| (sum + e * e, count + 1.0));
    libm::sqrt(sum / count)
}

/// The 97.5th percentile of Student's t with at least one degree of `freedom`, to within 1e-4.
fn student_t(freedom: usize) -> f64 {
    const FEW: [f64; 7] = [12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624];
    // Abramowitz and Stegun 26.7.5, in powers of 1/freedom, at the normal's 97.5th percentile.
    const SERIES: [f64; 5] = [1.959964, 2.372271, 2.822499, 2.555850, 1.589534];
    let series = || SERIES.iter().rev().fold(0.0, |sum, term| sum / freedom as f64 + term);
    FEW.get(freedom - 1).copied().unwrap_or_else(series)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn student_t_matches_the_tables() {
        for (freedom, t) in [(4, 2.7764), (8, 2.3060), (9, 2.2622), (49, 2.0096), (1000, 1.9623)] {
            assert_abs_diff_eq!(student_t(freedom), t, epsilon = 1e-4);
        }
    }

    #[test]
    fn summarises_a_known_sample() {
        let summary = Summary::of([4.0, 1.0, 3.0, 2.0, 5.0]).unwrap();
        assert_eq!((summary.mean, summary.min, summary.median, summary.max), (3.0, 1.0, 3.0, 5.0));
        assert_abs_diff_eq!(summary.p95, 4.8, epsilon = 1e-12);
        assert_abs_diff_eq!(summary.ci95.unwrap(), 1.963243, epsilon = 1e-5);
    }

    #[test]
    fn says_what_it_cannot_know() {
        assert_eq!(Summary::of([]), None);
        assert_eq!(Summary::of([1.0]).unwrap().ci95, None);
        let spoilt = Summary::of([1.0, -f64::NAN, 2.0]).unwrap();
        assert!(spoilt.mean.is_nan() && spoilt.max.is_nan() && spoilt.min == 1.0);
    }

    proptest! {
        #[test]
        fn percentiles_agree_with_sorting(mut values in prop::collection::vec(-1e3..1e3f64, 101), percent in 0..=100usize) {
            let found = percentile(&mut values, percent as f64).unwrap();
            values.sort_by(f64::total_cmp);
            prop_assert!((found - values[percent]).abs() < 1e-9);
        }
    }
}
