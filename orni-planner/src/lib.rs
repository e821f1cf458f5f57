//! Minimum-energy flight planners for ornithopters.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod budget;
mod plan;
mod planner;
mod problem;
mod setpoints;
mod site;
mod verify;

pub use budget::Budget;
pub use plan::{Fault, Plan, Route, Status};
pub use planner::Planner;
pub use problem::{Goal, MAX_DISTANCE, Problem, ProblemError};
pub use setpoints::{Setpoint, Setpoints};
pub use site::Site;
pub use verify::verify;
