//! The kinds of network.

use core::fmt;
use core::str::FromStr;

use orni_data::container::Kind;
use serde::{Deserialize, Serialize};

/// What a [`LearnedModel`](crate::LearnedModel) says at each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Architecture {
    /// The likelihood of each maneuver of a set. An [`ActionPlanner`](crate::ActionPlanner) runs it.
    Action,
    /// The next state, from measured states; see [`Predictor::follow`](crate::Predictor::follow).
    Seq2seq,
    /// The next state, from its own last one; see [`Predictor::predict`](crate::Predictor::predict).
    Decoder,
    /// As the decoder, but the state's rate of change, which an Euler step integrates.
    Integrator,
}

/// The error of parsing an [`Architecture`] from anything but its [name](Architecture::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the architecture must be action, seq2seq, decoder or integrator")]
#[non_exhaustive]
pub struct UnknownArchitecture;

impl Architecture {
    /// All four, in the thesis's order.
    pub const ALL: [Self; 4] = [Self::Action, Self::Seq2seq, Self::Decoder, Self::Integrator];

    /// `action`, `seq2seq`, `decoder` or `integrator`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Seq2seq => "seq2seq",
            Self::Decoder => "decoder",
            Self::Integrator => "integrator",
        }
    }

    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Action => Kind::Action,
            Self::Seq2seq => Kind::Seq2seq,
            Self::Decoder => Kind::Decoder,
            Self::Integrator => Kind::Integrator,
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Architecture {
    type Err = UnknownArchitecture;

    fn from_str(name: &str) -> Result<Self, UnknownArchitecture> {
        let named = |architecture: &Self| architecture.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(named).ok_or(UnknownArchitecture)
    }
}
