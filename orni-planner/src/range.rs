//! Checking a setting.

use orni_dynamics::OutOfRange;
use orni_trajectory::ProblemError;

/// [`OutOfRange::check`], as a [`ProblemError`].
pub(crate) fn within(
    field: &'static str,
    value: f64,
    range: [f64; 2],
    unit: &'static str,
) -> Result<(), ProblemError> {
    Ok(OutOfRange::check(field, value, range, unit)?)
}
