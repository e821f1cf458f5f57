//! The error for any number that is out of range.

/// A number is outside its range, or is not a number.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{field} is {value}, but must be from {} to {} {unit}", short(*low), short(*high))]
#[non_exhaustive]
pub struct OutOfRange {
    /// What the number is, such as `wing.area` or `start pitch`.
    pub field: &'static str,
    /// Where a file holds it, such as `start.pitch`.
    pub key: &'static str,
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
            Err(Self { field, key: field, value, low, high, unit })
        }
    }

    /// Sets the [`key`](Self::key), which is otherwise the same as the field.
    #[must_use]
    pub fn under(self, key: &'static str) -> Self {
        Self { key, ..self }
    }
}

/// [`OutOfRange::check`] for the key `name` of a file's `table`, which messages call `table name`.
///
/// ```
/// let error = orni_math::check_key!("start", "pitch", 20.0, [-1.0, 1.0], "rad").unwrap_err();
/// assert_eq!((error.field, error.key), ("start pitch", "start.pitch"));
/// ```
#[macro_export]
macro_rules! check_key {
    ($table:literal, $name:literal, $value:expr, $range:expr, $unit:literal) => {
        $crate::OutOfRange::check(concat!($table, " ", $name), $value, $range, $unit)
            .map_err(|error| error.under(concat!($table, ".", $name)))
    };
}

/// Rounds a bound such as 60° for a message.
fn short(bound: f64) -> f64 {
    if (0.01..100.0).contains(&bound.abs()) { libm::round(bound * 1e4) / 1e4 } else { bound }
}
