//! The handles that hide which flight model they are for.
//!
//! Each holds a trait object, so that a linker keeps only the models whose vehicles a program makes.

mod model;
mod pilot;
mod planner;
mod vehicle;

pub use pilot::OrniPilot;
pub use planner::OrniPlanner;
pub use vehicle::OrniVehicle;
