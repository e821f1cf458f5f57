//! The files that users write, and the setpoints that they get back.

mod document;
mod problem_table;
mod scenario;
mod setpoints;
mod vehicle;

pub use problem_table::{ProblemRow, ProblemTable};
pub use scenario::load_scenario;
pub use setpoints::{setpoint_columns, setpoint_row, write_setpoints};
pub use vehicle::{AnyVehicle, load_airframe, load_vehicle, vehicle_toml};
