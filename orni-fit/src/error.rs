//! Why a fit fails.

use orni_dynamics::VehicleError;

use crate::log::Channel;
use crate::options::Options;

/// Why there is no [`Fit`](crate::Fit).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// No log holds a flight. Each has a line here that says why.
    #[error("{}", if .0.is_empty() { "there are no logs".to_owned() } else { .0.join("\n") })]
    NoFlight(Vec<String>),
    /// See [`Options::MAX_FLIGHT_TIME`].
    #[error("the logs hold over {} s of flight; fit a part of them", Options::MAX_FLIGHT_TIME)]
    TooLong,
    /// A command in flight is far beyond what any vehicle like the guess could follow.
    #[error("{log}: {channel} reaches {value:.1}, which cannot be in {}; give its unit in the header, or a scale in a mapping file", if *.channel == Channel::Frequency { "Hz" } else { "radians" })]
    Command {
        /// The log's name.
        log: String,
        /// Which command.
        channel: Channel,
        /// Its value.
        value: f64,
    },
    /// The guess is not a valid vehicle.
    #[error("the guess is not valid: {0}")]
    Guess(VehicleError),
    /// The model cannot be flown along the logs.
    #[error("the model cannot follow the logs; check their units and axes, and the guess")]
    Diverged,
    /// The caller of [`fit_until`](crate::fit_until) stopped it.
    #[error("the fit was stopped")]
    Stopped,
    /// The best fit is not a valid vehicle.
    #[error(
        "the best fit is not a valid vehicle: {0}; check the logs' units and signs, or fix that parameter"
    )]
    Implausible(VehicleError),
}
