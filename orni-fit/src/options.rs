//! What to fit.

use crate::parameter::Parameter;

/// Which parameters to fit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Fitted as well as those that are [by default](Parameter::is_fitted_by_default).
    pub free: Vec<Parameter>,
    /// Kept at the guess, even if they are in `free`.
    pub fixed: Vec<Parameter>,
}

impl Options {
    /// The most flight in one fit (s).
    pub const MAX_FLIGHT_TIME: f64 = 3600.0;

    pub(crate) fn frees(&self, parameter: Parameter) -> bool {
        (parameter.is_fitted_by_default() || self.free.contains(&parameter))
            && !self.fixed.contains(&parameter)
    }
}
