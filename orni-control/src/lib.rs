//! Flies a plan, wherever it comes from.
//!
//! A [`Pilot`] estimates the state from [`Measurement`]s, steers by a feedback law that it keeps
//! optimising along the plan, and escapes if the plan leads into the site.
//!
//! ```
//! use orni_control::{Guidance, Pilot};
//! use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};
//! use orni_trajectory::{Budget, Goal, Meter, Plan, Problem};
//!
//! let model = FlightModel::new(Vehicle::default())?;
//! let (start, glide) = (State::level(6.0), Maneuver::glide(-0.04, 4.0));
//! let end = model.fly(start, glide)?;
//! let mut plan = Plan::from(vec![glide]);
//! (plan.start, plan.end) = (start, end);
//!
//! let mut pilot = Pilot::new(model.clone(), Problem::new(start, Goal::at(end.x, end.z)), 1.0, 64)?;
//! pilot.observe(0.0, 0.0, start.at(0.0, 0.2).into())?;
//! pilot.follow(&plan, &model, 0.0);
//! pilot.improve(&mut Meter::new(Budget::default()));
//! assert_eq!(pilot.command(0.0).guidance, Guidance::OnTarget);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `plant` adds a simulated vehicle. Without it and `std`, `alloc` is enough.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod command;
mod escape;
mod estimator;
mod flyer;
mod measurement;
mod objective;
mod pilot;
#[cfg(feature = "plant")]
mod plant;
mod predictor;
mod reference;
mod spread;
mod track;
mod wing;

pub use command::{Command, Guidance};
pub use estimator::Estimate;
pub use flyer::{Flyer, Sensed};
pub use measurement::Measurement;
pub use objective::keeps_height;
pub use pilot::{Handover, Pilot};
#[cfg(feature = "plant")]
pub use plant::Plant;
pub use spread::roughness;
