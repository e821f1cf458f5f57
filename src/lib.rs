//! Minimum-energy flight planning for ornithopters, fast enough to replan on board.
//!
//! A network proposes maneuvers, the flight model corrects them, and a flight in `f64` decides
//! whether they reach the goal. Units are SI and radians; x points forward and z up.
//!
//! ```
//! use orni::{Goal, HybridPlanner, Problem, State, Vehicle};
//!
//! let mut planner = HybridPlanner::new(Vehicle::default())?;
//! let plan = planner.plan(&Problem::new(State::level(4.3), Goal::at(60.0, -20.0)))?;
//!
//! assert!(plan.is_reached() && plan.miss < 0.05);
//! for maneuver in &plan.maneuvers {
//!     println!("tail {:.3} rad for {:.2} s", maneuver.tail, maneuver.duration);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The types that most programs need are at the top. Each library is a module, and also a crate of
//! its own:
//!
//! | Module | Job |
//! |---|---|
//! | [`dynamics`] | The vehicle, its flight model, limits and energy |
//! | [`planner`] | Problems, plans, the planners, replanning, simulation and training |
//! | [`trajectory`] | Constraints, shooting, refinement and verification, for any model |
//! | [`control`] | Estimation, feedback along a plan, and escapes |
//! | [`world`] | Solids, distances and wind |
//! | [`optim`] | The optimisers |
//! | `fit` | Flight logs, and fitting a vehicle to them |
//! | [`data`] | Data sets of flights, and their files |
//! | [`metrics`] | Measures of flights, and statistics |
//! | [`nn`] | Dense and LSTM networks |
//! | [`math`] | Vector lanes with run-time dispatch |
//!
//! # Features
//!
//! All are on by default. With none, the flight model, inference and planning need only `alloc`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` | Run-time choice of vector instructions, deadlines, and `solver` for timed batches |
//! | `files` | Scenario, vehicle, table, data set and model files |
//! | `fit` | The module of that name |
//! | `train` | Generation of data, training and evaluation, on all cores |
#![cfg_attr(not(any(feature = "std", test)), no_std)]

#[cfg(any(test, doctest))]
mod manual;
#[cfg(feature = "std")]
pub mod solver;

pub use orni_control as control;
pub use orni_data as data;
pub use orni_dynamics as dynamics;
#[doc(inline)]
pub use orni_dynamics::{
    AveragedManeuver, AveragedModel, AveragedState, AveragedVehicle, FlightModel, Maneuver, Model,
    State, Vehicle,
};
#[cfg(feature = "fit")]
pub use orni_fit as fit;
pub use orni_math as math;
pub use orni_metrics as metrics;
pub use orni_nn as nn;
pub use orni_optim as optim;
pub use orni_planner as planner;
#[doc(inline)]
pub use orni_planner::{
    Budget, Command, Fault, Goal, Guidance, HybridPlanner, HybridSettings, Measurement,
    OspaPlanner, Plan, Planner, Problem, ProblemError, Refiner, ReplanSettings, Replanner, Route,
    SetupError, Site, Status, Waypoint,
};
pub use orni_trajectory as trajectory;
pub use orni_world as world;
