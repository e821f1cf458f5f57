//! What planners and pilots answer.

use core::ffi::c_char;

use orni::planner::Ornithopter;
use orni::{Command, Guidance, Plan, Status};

use crate::error::{ORNI_MESSAGE_SIZE, message};
use crate::state::{OrniFlight, OrniManeuver, OrniState, OrniVector};

/// The outcome of planning.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrniStatus {
    /// The planner gave up. The plan is the best that it found.
    NotFound = 0,
    /// The budget ran out first. The plan is the best so far.
    OutOfBudget = 1,
    /// The plan ends on the goal, clear of the site and within every limit.
    Reached = 2,
}

/// What happened when a plan was flown through the model.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniPlan {
    /// Whether it does what was asked.
    pub status: OrniStatus,
    /// The number of its maneuvers.
    pub maneuver_count: usize,
    /// Its length (s).
    pub duration: f64,
    /// The energy that it uses (J).
    pub energy: f64,
    /// The distance from its end to the goal (m).
    pub miss: f64,
    /// The state that it ends in.
    pub end: OrniState,
    /// Whether it reaches the goal, or keeps the limits and the clearance and has a `way_on`.
    pub is_safe: bool,
    /// For a safe plan that falls short, a maneuver to follow it. Otherwise its duration is 0.
    pub way_on: OrniManeuver,
    /// Why the goal is not reached, in UTF-8 that ends with a zero; empty if it is.
    pub fault: [c_char; ORNI_MESSAGE_SIZE],
}

/// The planned state and controls at one time.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniSetpoint {
    /// The flight so far.
    pub flight: OrniFlight,
    /// The controls, and for how long they have been held.
    pub held: OrniManeuver,
}

/// What the flight model foresees under a command.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrniGuidance {
    /// There is no plan. The command is an escape, or a plain glide if nothing has been measured.
    SafeGlide = 0,
    /// The flight meets the goal, and keeps the limits and the clearance.
    OnTarget = 1,
    /// It keeps the limits and the clearance, but falls short of the goal.
    Nearest = 2,
    /// It comes inside the clearance or passes a limit, but touches nothing.
    Recovering = 3,
    /// The goal has been met. The command is an escape, so stop the motor once perched.
    Finished = 4,
    /// The latest measurement was unusable or is old, so the last good plan goes on.
    LastGoodPlan = 5,
    /// The way to the goal has been left for an escape. Another attempt may follow.
    Aborting = 6,
    /// The goal has been passed without being met. The command is an escape.
    Missed = 7,
    /// An impact or a tumble is foreseen.
    Emergency = 8,
}

/// The controls to apply now.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniCommand {
    /// Tail deflection (rad); negative raises the nose.
    pub tail: f64,
    /// Flapping frequency (Hz); 0 is a glide.
    pub frequency: f64,
    /// The setpoint of the roll loop (rad), right wing down.
    pub roll: f64,
    /// When this frequency began, with the wing's phase at zero (s).
    pub since: f64,
    /// When it is next due to change (s).
    pub until: f64,
    /// How far it can be trusted.
    pub guidance: OrniGuidance,
    /// Whether the guidance warns that the flight is not going to plan.
    pub is_warning: bool,
}

/// What a pilot believes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniEstimate {
    /// The state at the latest command.
    pub state: OrniState,
    /// The wind there (m/s).
    pub wind: OrniVector,
    /// The true mass over the model's.
    pub mass: f64,
    /// The true parasite drag over the model's.
    pub drag: f64,
}

impl<M: Ornithopter> From<&Plan<M>> for OrniPlan {
    fn from(plan: &Plan<M>) -> Self {
        Self {
            status: match plan.status {
                Status::Reached => OrniStatus::Reached,
                Status::OutOfBudget => OrniStatus::OutOfBudget,
                _ => OrniStatus::NotFound,
            },
            maneuver_count: plan.maneuvers.len(),
            duration: plan.duration(),
            energy: plan.energy,
            miss: plan.miss,
            end: OrniState::of(plan.end),
            is_safe: plan.is_safe(),
            way_on: plan.way_on.map(OrniManeuver::of::<M>).unwrap_or_default(),
            fault: plan.fault.map_or([0; ORNI_MESSAGE_SIZE], |fault| message(&fault)),
        }
    }
}

impl From<Command> for OrniCommand {
    fn from(Command { tail, frequency, roll, since, until, guidance, .. }: Command) -> Self {
        let is_warning = guidance.is_warning();
        let guidance = match guidance {
            Guidance::SafeGlide => OrniGuidance::SafeGlide,
            Guidance::OnTarget => OrniGuidance::OnTarget,
            Guidance::Nearest => OrniGuidance::Nearest,
            Guidance::Recovering => OrniGuidance::Recovering,
            Guidance::Finished => OrniGuidance::Finished,
            Guidance::LastGoodPlan => OrniGuidance::LastGoodPlan,
            Guidance::Aborting => OrniGuidance::Aborting,
            Guidance::Missed => OrniGuidance::Missed,
            _ => OrniGuidance::Emergency,
        };
        Self { tail, frequency, roll, since, until, guidance, is_warning }
    }
}
