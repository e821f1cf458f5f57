//! What a planner returns.

use alloc::vec::Vec;

use orni_dynamics::{Maneuver, State, Violation};
use serde::{Deserialize, Serialize};

/// Maneuvers to fly, and what happened when [`verify`](crate::verify) flew them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// Whether the plan does what was asked. Fly it only if this is [`Status::Reached`].
    pub status: Status,
    /// The maneuvers, in order.
    pub maneuvers: Vec<Maneuver>,
    /// The energy that they use (J).
    pub energy: f64,
    /// The distance from the end of the flight to the goal (m).
    pub miss: f64,
    /// How the plan was found.
    pub route: Route,
    /// Why the goal is not reached, if it is not.
    pub fault: Option<Fault>,
    /// The state that the flight starts from.
    pub start: State,
    /// The state that it ends in.
    pub end: State,
    /// The wind that it assumes, forward and up (m/s).
    pub wind: [f64; 2],
}

/// The outcome of planning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Flown in `f64`, the plan ends on the goal, clear of the site and within every limit.
    Reached,
    /// The planner gave up. The plan is the best that it found.
    #[default]
    NotFound,
    /// The budget ran out first. The plan is the best so far.
    OutOfBudget,
}

/// How a plan was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Route {
    /// It comes from maneuvers that the caller gave, or needs none.
    #[default]
    Given,
    /// A network proposed it, and no search was needed.
    Network,
    /// Search found it.
    Search,
}

/// Why a plan does not reach its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// It breaks a limit of the vehicle.
    #[error(transparent)]
    Limit(#[from] Violation),
    /// It comes nearer to the ground or an obstacle than the clearance.
    #[error("the flight does not keep clear of the ground and obstacles")]
    Clearance,
    /// It ends too far from the goal.
    #[error("the flight ends outside the goal's tolerance")]
    Miss,
    /// It ends too fast.
    #[error("the flight arrives too fast")]
    ArrivalSpeed,
    /// It ends at the wrong pitch.
    #[error("the flight arrives outside the goal's range of pitch")]
    ArrivalPitch,
}

impl Plan {
    /// An empty plan with room for `maneuvers`, to pass to
    /// [`Planner::plan_into`](crate::Planner::plan_into).
    pub fn with_capacity(maneuvers: usize) -> Self {
        Vec::with_capacity(maneuvers).into()
    }

    /// Whether the status is [`Status::Reached`].
    pub fn is_reached(&self) -> bool {
        self.status == Status::Reached
    }

    /// Whether any maneuver flaps.
    pub fn flaps(&self) -> bool {
        self.maneuvers.iter().any(|maneuver| maneuver.is_flapping())
    }

    /// Whether the flight was verified to keep within the limits and clear of the site, wherever it ends.
    pub fn is_safe(&self) -> bool {
        self.is_reached()
            || matches!(self.fault, Some(Fault::Miss | Fault::ArrivalSpeed | Fault::ArrivalPitch))
    }

    /// Becomes a copy of `other` if that is better: reached first, then safe, then cheaper if
    /// reached or nearer if not. Both must have been verified.
    pub(crate) fn keep_better(&mut self, other: &Self) {
        let rank = |plan: &Self| {
            (
                !plan.is_reached(),
                !plan.is_safe(),
                if plan.is_reached() { plan.energy } else { plan.miss },
            )
        };
        if rank(other) < rank(self) {
            self.copy_from(other);
        }
    }

    /// `clone_from` without allocating, which the derived one does.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        let mut maneuvers = core::mem::take(&mut self.maneuvers);
        maneuvers.clone_from(&other.maneuvers);
        *self = Self { maneuvers, ..*other };
    }

    /// The length of the flight (s).
    pub fn duration(&self) -> f64 {
        self.maneuvers.iter().fold(0.0, |time, maneuver| time + maneuver.duration)
    }
}

/// A plan that has not been [verified](crate::verify) yet.
impl From<Vec<Maneuver>> for Plan {
    fn from(maneuvers: Vec<Maneuver>) -> Self {
        Self { maneuvers, ..Self::default() }
    }
}

impl core::fmt::Display for Status {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(match self {
            Self::Reached => "reached",
            Self::NotFound => "not found",
            Self::OutOfBudget => "out of budget",
        })
    }
}

impl core::fmt::Display for Route {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(match self {
            Self::Given => "given",
            Self::Network => "network",
            Self::Search => "search",
        })
    }
}
