//! The error for any number that is out of range.

/// A number is outside its range, or is not a number.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{field} is {value}, but must be from {} to {} {unit}", short(*low), short(*high))]
#[non_exhaustive]
pub struct OutOfRange {
    /// What the number is, such as `wing.area` or `start pitch`.
    pub field: &'static str,
    /// Its value.
    pub value: f64,
    /// The least allowed value.
    pub low: f64,
    /// The greatest allowed value.
    pub high: f64,
    /// Its unit.
    pub unit: &'static str,
}

impl OutOfRange {
    /// Checks that `value` is within `[low, high]`; NaN is not.
    #[inline]
    pub fn check(
        field: &'static str,
        value: f64,
        [low, high]: [f64; 2],
        unit: &'static str,
    ) -> Result<(), Self> {
        if (low..=high).contains(&value) {
            Ok(())
        } else {
            Err(Self { field, value, low, high, unit })
        }
    }
}

/// Rounds a bound such as 60° for a message.
fn short(bound: f64) -> f64 {
    if (0.01..100.0).contains(&bound.abs()) { libm::round(bound * 1e4) / 1e4 } else { bound }
}
