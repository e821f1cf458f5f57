//! What a planner returns.

use alloc::sync::Arc;
use alloc::vec::Vec;

use orni_dynamics::{FlightModel, Model, ModelExt, Segment, Violation, Wind};
use orni_math::length;
use serde::{Deserialize, Serialize};

/// Maneuvers to fly, and what happened when [`verify`](crate::verify) flew them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "M::State: Serialize, M::Maneuver: Serialize",
    deserialize = "M::State: Deserialize<'de>, M::Maneuver: Deserialize<'de>"
))]
#[non_exhaustive]
pub struct Plan<M: Model = FlightModel> {
    /// Whether the plan does what was asked. Fly it only if this is [`Status::Reached`].
    pub status: Status,
    /// The maneuvers, in order.
    pub maneuvers: Vec<M::Maneuver>,
    /// The energy that they use (J).
    pub energy: f64,
    /// The distance from the end of the flight to the goal (m).
    pub miss: f64,
    /// How the plan was found.
    pub route: Route,
    /// Why the goal is not reached, if it is not.
    pub fault: Option<Fault>,
    /// For a plan that falls short, a maneuver that was verified to keep the limits and the clearance
    /// from its end. It begins once the last maneuver has lasted the vehicle's minimum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub way_on: Option<M::Maneuver>,
    /// The state that the flight starts from.
    pub start: M::State,
    /// The state that it ends in.
    pub end: M::State,
    /// The uniform wind that it assumes, forward and up (m/s).
    pub wind: [f64; 2],
    /// The same to the left (m/s).
    #[serde(default, skip_serializing_if = "is_zero")]
    pub crosswind: f64,
    /// The wind that it assumes in place of those, as rows of `[height, x, y, z]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wind_by_height: Option<Arc<[[f64; 4]]>>,
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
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
    /// Search found it, or a sketch led to it.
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
    /// It comes nearer to a solid than the clearance.
    #[error("the flight does not keep clear of the ground and obstacles")]
    Clearance,
    /// It ends too far from the goal.
    #[error("the flight ends outside the goal's tolerance")]
    Miss,
    /// It ends too fast or too slowly.
    #[error("the flight arrives outside the goal's range of speed")]
    ArrivalSpeed,
    /// It ends at the wrong pitch.
    #[error("the flight arrives outside the goal's range of pitch")]
    ArrivalPitch,
    /// It ends on the wrong heading.
    #[error("the flight arrives outside the goal's range of heading")]
    ArrivalHeading,
    /// It does not pass through every waypoint in order.
    #[error("the flight misses a waypoint")]
    Waypoint,
    /// It does all else, but on more than the goal's `max_energy`.
    #[error("the flight needs more than the goal's max_energy")]
    Energy,
    /// It seems to keep the limits and the clearance, but not with the integration's error to spare.
    #[error(
        "the flight keeps its limits and clearance, but by less than the error of checking them"
    )]
    NarrowPath,
    /// It seems to meet the goal, but not with the integration's error to spare.
    #[error("the flight meets the goal, but by less than the error of checking it")]
    NarrowArrival,
    /// The goal is behind a vehicle that cannot turn.
    #[error(
        "the goal is not ahead of the start, and this model cannot turn; an averaged vehicle can"
    )]
    Behind,
    /// The goal is too high for its distance.
    #[error("the goal is above the steepest climb that the vehicle can make")]
    TooSteep,
    /// No flight that was tried avoids the site. The plan ends at the slowest impact found.
    #[error("no way was found to avoid a collision; the plan ends in the slowest impact found")]
    Impact,
    /// The budget ran out before the maneuvers had been flown to their end.
    #[error("the budget ran out before the flight was checked")]
    Unverified,
}

impl<M: Model> Plan<M> {
    /// An empty plan with room for `maneuvers`, to plan into without allocating.
    pub fn with_capacity(maneuvers: usize) -> Self {
        Vec::with_capacity(maneuvers).into()
    }

    /// Whether the status is [`Status::Reached`].
    pub fn is_reached(&self) -> bool {
        self.status == Status::Reached
    }

    /// Whether it reaches the goal, or would with a larger battery.
    pub fn arrives(&self) -> bool {
        self.is_reached() || self.fault == Some(Fault::Energy)
    }

    /// Whether the flight was verified to keep the limits and the clearance up to its end, whatever
    /// may follow.
    pub fn is_clear(&self) -> bool {
        use Fault::*;
        self.arrives()
            || matches!(
                self.fault,
                Some(
                    Miss | ArrivalSpeed
                        | ArrivalPitch
                        | ArrivalHeading
                        | Waypoint
                        | NarrowArrival
                        | Behind
                        | TooSteep
                )
            )
    }

    /// Whether it reaches the goal, or [is clear](Self::is_clear) and has a [way on](Self::way_on).
    pub fn is_safe(&self) -> bool {
        self.is_reached() || (self.is_clear() && self.way_on.is_some())
    }

    /// Becomes a copy of `other` if that is better: arriving first, then clear, then cheaper if it
    /// arrives or nearer if not. Both must have been verified.
    pub fn keep_better(&mut self, other: &Self) {
        let rank = |plan: &Self| {
            let astray = plan.fault == Some(Fault::Waypoint);
            (
                !plan.arrives(),
                !plan.is_clear(),
                astray,
                if plan.arrives() { plan.energy } else { plan.miss },
            )
        };
        if rank(other) < rank(self) {
            self.copy_from(other);
        }
    }

    /// `clone_from`, but it reuses this plan's memory.
    pub fn copy_from(&mut self, other: &Self) {
        let mut maneuvers = core::mem::take(&mut self.maneuvers);
        maneuvers.clone_from(&other.maneuvers);
        *self = Self { maneuvers, wind_by_height: other.wind_by_height.clone(), ..*other };
    }

    /// The length of the flight (s).
    pub fn duration(&self) -> f64 {
        self.maneuvers.iter().fold(0.0, |time, maneuver| time + maneuver.duration())
    }

    /// All of the wind that it assumes.
    pub fn air(&self) -> Wind<'_> {
        let rows = self.wind_by_height.as_deref().unwrap_or_default();
        Wind::from([self.wind[0], self.crosswind, self.wind[1]]).by_height(rows)
    }

    /// The speed over the ground at its end (m/s).
    pub fn arrival_speed(&self, model: &M) -> f64 {
        length(model.ground_velocity(&self.end.into(), self.air()))
    }
}

impl Plan {
    /// Whether any maneuver flaps.
    pub fn flaps(&self) -> bool {
        self.maneuvers.iter().any(|maneuver| maneuver.is_flapping())
    }
}

impl<M: Model> Default for Plan<M> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<M: Model> PartialEq for Plan<M> {
    fn eq(&self, other: &Self) -> bool {
        let verdict = |plan: &Self| (plan.status, plan.route, plan.fault, plan.energy, plan.miss);
        let flight = |plan: &Self| (plan.start, plan.end, plan.way_on);
        (verdict(self), flight(self), &self.maneuvers, self.air())
            == (verdict(other), flight(other), &other.maneuvers, other.air())
    }
}

/// A plan that has not been [verified](crate::verify) yet.
impl<M: Model> From<Vec<M::Maneuver>> for Plan<M> {
    fn from(maneuvers: Vec<M::Maneuver>) -> Self {
        Self {
            status: Status::default(),
            maneuvers,
            energy: 0.0,
            miss: 0.0,
            route: Route::default(),
            fault: None,
            way_on: None,
            start: M::State::default(),
            end: M::State::default(),
            wind: [0.0; 2],
            crosswind: 0.0,
            wind_by_height: None,
        }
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
