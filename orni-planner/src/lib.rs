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

mod budget;
#[cfg(feature = "files")]
mod files;
mod hybrid;
mod learned;
mod maneuver_set;
mod ospa;
mod plan;
mod planner;
mod problem;
mod proposer;
mod refine;
mod replan;
mod scales;
mod search;
mod setpoints;
#[cfg(feature = "train")]
mod simulate;
mod site;
mod task;
mod verify;

pub use budget::Budget;
#[cfg(feature = "files")]
pub use files::{
    ProblemRow, ProblemTable, load_scenario, load_vehicle, vehicle_toml, write_setpoints,
};
pub use hybrid::{HybridPlanner, HybridSettings};
pub use learned::{
    ActionPlanner, Architecture, LearnedModel, ModelError, Prediction, Predictor,
    UnknownArchitecture,
};
#[cfg(feature = "train")]
pub use learned::{Evaluation, FlownEvaluation, Generator, LearningError, Training, evaluate};
pub use maneuver_set::ManeuverSet;
pub use ospa::{OspaPlanner, OspaSettings};
pub use plan::{Fault, Plan, Route, Status};
pub use planner::{Planner, SetupError};
pub use problem::{Goal, MAX_DISTANCE, Problem, ProblemError};
pub use proposer::Proposer;
#[cfg(feature = "train")]
pub use proposer::{ProposerProgress, ProposerTraining, TailLoss};
pub use refine::Refiner;
pub use replan::{Command, Guidance, Measurement, ReplanSettings, Replanner};
pub use setpoints::{Setpoint, Setpoints};
#[cfg(feature = "train")]
pub use simulate::{Disturbances, Run, Runs, Simulation, SimulationSettings, simulate};
pub use site::Site;
pub use verify::verify;
