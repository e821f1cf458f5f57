//! Flight logs, and fitting the stroke-averaged model to them.
//!
//! ```no_run
//! use orni_dynamics::AveragedVehicle;
//! use orni_fit::{Log, Mapping, Options, fit};
//!
//! let log = Log::read("flight-1.csv", &Mapping::default())?;
//! let fitted = fit(&[log], &AveragedVehicle::bird(), &Options::default())?;
//! for estimate in &fitted.estimates {
//!     println!("{} = {} ({:?})", estimate.parameter, estimate.value, estimate.status);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Log`] comes from a log CSV, an OptiTrack Motive export, a PX4 ULog or columns in memory.
//! [`fit()`] finds the flights in it and follows them with a Kalman filter, which also estimates
//! the gusts and the stroke's ripple. It then chooses the vehicle, and the size of each kind of
//! noise, under which the log is most likely.

mod commands;
mod error;
mod estimator;
mod filter;
mod fit;
mod fleet;
mod flights;
mod innovations;
mod log;
mod options;
mod parameter;
mod predict;
mod read;
mod report;
mod rotation;
mod state;
mod unknowns;

pub use error::FitError;
pub use fit::{fit, fit_until};
pub use flights::NoFlight;
pub use log::{Channel, Log, LogError, Pose};
pub use options::Options;
pub use parameter::{Parameter, UnknownParameter};
pub use predict::Prediction;
pub use read::Mapping;
pub use report::{EditError, Estimate, Fit, FlightSpan, HeldOut, Scatter, Status};
