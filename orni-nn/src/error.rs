//! What can go wrong.

/// Why a network could not be built, run or trained.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A size is zero or past its limit.
    #[error("{what} must be from 1 to {limit}, not {found}")]
    Size {
        /// The quantity.
        what: &'static str,
        /// Its value.
        found: usize,
        /// Its greatest allowed value.
        limit: usize,
    },
    /// Two sizes that must agree do not.
    #[error("{what} must be {expected}, not {found}")]
    Shape {
        /// The quantity.
        what: &'static str,
        /// The value that would fit.
        expected: usize,
        /// Its value.
        found: usize,
    },
    /// A parameter, input or target is NaN or infinite.
    #[error("{0} hold a value that is not finite")]
    NotFinite(&'static str),
    /// A setting is out of range, or does not suit the network.
    #[error("{0}")]
    Setting(&'static str),
    /// The loss grew without bound.
    #[error("training diverged in epoch {epoch}; lower the learning rate or clip the gradient")]
    Diverged {
        /// The epoch, counted from 1.
        epoch: usize,
    },
}

impl Error {
    #[cfg(feature = "train")]
    pub(crate) fn require(holds: bool, reason: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting(reason)) }
    }

    pub(crate) fn check_size(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if (1..=limit).contains(&found) { Ok(()) } else { Err(Self::Size { what, found, limit }) }
    }

    pub(crate) fn check_shape(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Shape { what, expected, found }) }
    }

    pub(crate) fn check_finite<'a>(
        what: &'static str,
        values: impl IntoIterator<Item = &'a f32>,
    ) -> Result<(), Self> {
        // Without an early exit, the loop vectorises.
        let finite = values.into_iter().fold(true, |finite, value| finite & value.is_finite());
        if finite { Ok(()) } else { Err(Self::NotFinite(what)) }
    }
}
