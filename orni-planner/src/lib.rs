//! Minimum-energy flight planners for ornithopters.
//!
//! A [`Planner`] turns a [`Problem`] into a [`Plan`], and [`verify`] alone decides whether that
//! plan is [`Status::Reached`]. Units are SI and radians; x points forward and z up.
//!
//! | To | Use |
//! |---|---|
//! | plan a flight | [`HybridPlanner`] |
//! | guide a flight from measurements | [`Replanner`] |
//! | polish maneuvers of your own | [`Refiner`] |
//! | run the published search | [`OspaPlanner`] |
//! | run the networks that imitate it | [`ActionPlanner`], [`Predictor`] |
//!
//! ```
//! use orni_dynamics::{State, Vehicle};
//! use orni_planner::{Goal, HybridPlanner, Problem};
//!
//! let mut planner = HybridPlanner::new(Vehicle::default())?;
//! let plan = planner.plan(&Problem::new(State::level(4.3), Goal::at(60.0, -20.0)))?;
//! assert!(plan.is_reached());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! All are on by default. With none, planning needs only `alloc`.
//!
//! - `std`: the best instruction set is chosen at run time, and a [`Budget`] can be a time.
//! - `files`: problem tables, scenarios, vehicles and models on disk.
//! - `train`: data generation, training and simulation, on all cores.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod attempts;
mod averaged;
#[cfg(feature = "files")]
mod files;
mod hybrid;
mod instruments;
mod learned;
mod ornithopter;
mod peaks;
mod planner;
mod proposer;
mod published;
mod range;
mod refiner;
mod replan;
#[cfg(feature = "train")]
mod simulate;
mod stored;

pub use attempts::{Attempt, HybridSettings, Source};
#[cfg(feature = "files")]
pub use files::{
    AnyVehicle, ProblemRow, ProblemTable, load_airframe, load_scenario, load_vehicle,
    setpoint_columns, setpoint_row, vehicle_toml, write_setpoints,
};
pub use hybrid::HybridPlanner;
pub use instruments::Instruments;
#[cfg(feature = "train")]
pub use learned::LearningError;
pub use learned::{
    ActionPlanner, Architecture, LearnedModel, ModelError, Prediction, Predictor,
    UnknownArchitecture,
};
#[cfg(feature = "train")]
pub use learned::{Evaluation, FlownEvaluation, Generator, Training, evaluate};
#[doc(inline)]
pub use orni_control::{Command, Estimate, Flyer, Guidance, Measurement};
#[doc(inline)]
pub use orni_trajectory::{
    Budget, Disturbances, Fault, Goal, MAX_DISTANCE, Plan, Problem, ProblemError, Route, Setpoint,
    Setpoints, SetupError, Status, Waypoint, verify,
};
#[doc(inline)]
pub use orni_world::{Prism, Rod, Site, SiteError};
pub use ornithopter::Ornithopter;
pub use peaks::{Peaks, Reading};
pub use planner::Planner;
pub use proposer::NeuralProposer;
#[cfg(feature = "train")]
pub use proposer::{ProposerProgress, ProposerTraining, TailLoss, Trainable};
pub use published::maneuver_set::ManeuverSet;
pub use published::ospa::{OspaPlanner, OspaSettings};
pub use refiner::Refiner;
pub use replan::{ReplanSettings, Replanner};
#[cfg(feature = "train")]
pub use simulate::{
    LoopPlan, Odds, Run, Runs, Simulation, SimulationSettings, Spread, plan_loop, simulate,
};

/// The proposer of a published-model vehicle.
pub type Proposer = NeuralProposer<orni_dynamics::FlightModel>;
/// The proposer of an averaged vehicle.
pub type AveragedProposer = NeuralProposer<orni_dynamics::AveragedModel>;
