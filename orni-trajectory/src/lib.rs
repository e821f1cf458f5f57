//! From a guess to a verified plan, for any [`Model`](orni_dynamics::Model).
//!
//! A [`Problem`] says what to fly. [`Shooting`] flies maneuvers on lanes with their sensitivities,
//! [`Refinement`] optimises them, and [`verify`] alone decides whether the [`Plan`] is
//! [`Status::Reached`]. All of them, and any search or simulation, share the [`constraints`].
//!
//! ```
//! use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};
//! use orni_trajectory::{
//!     Budget, Effort, Goal, Meter, Plan, Problem, Refinement, Scaling, Shooting, Task,
//! };
//!
//! let model = FlightModel::new(Vehicle::default())?;
//! let problem = Problem::new(State::level(6.0), Goal::at(50.0, -12.0));
//! let scaling = Scaling::of(&model);
//! let shooting = Shooting::new(&scaling, Task::new(&model, &problem));
//! let mut plan = Plan::from(vec![Maneuver::glide(-0.03, 1.0); 6]);
//! let meter = &mut Meter::new(Budget::default());
//! Refinement::new(12).refine(shooting, &problem, Effort::THOROUGH, meter, &mut plan);
//! assert!(plan.is_reached());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod budget;
pub mod constraints;
mod disturbances;
mod error;
mod goal;
mod plan;
mod problem;
mod refine;
mod setpoints;
mod shooting;
mod task;
mod verify;

pub use budget::{Budget, Meter};
pub use disturbances::Disturbances;
pub use error::{ProblemError, SetupError};
pub use goal::{Goal, MAX_DISTANCE, Waypoint};
pub use plan::{Fault, Plan, Route, Status};
pub use problem::Problem;
pub use refine::{Effort, LongRefinement, Refinement, Shaping};
pub use setpoints::{Setpoint, Setpoints};
pub use shooting::{STRIDE, Scaling, Shooting};
pub use task::Task;
pub use verify::{Overrun, fall_back, verify, verify_policy, verify_within};
