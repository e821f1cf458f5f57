//! Measures of planned flights, and statistics over many of them.
//!
//! The four measures are those of Pascual Callejo, "Recurrent neural networks for ornithopter
//! trajectory optimization" (2020): [`cost`], time ([`timed`]), [`precision`] and
//! [`trajectory_error`]. A [`Summary`] gives the mean, percentiles and confidence interval of any.
//!
//! ```
//! use orni_dynamics::State;
//! use orni_metrics::{Summary, precision};
//!
//! let at = |x, z| State::level(6.0).at(x, z);
//! let paths = [[at(0.0, 0.0), at(20.0, -4.0)], [at(0.0, 0.0), at(20.0, -8.0)]];
//! let misses = paths.iter().map(|path| precision(path, [10.0, -1.0]));
//! assert_eq!(Summary::of(misses).map(|summary| summary.mean), Some(2.0));
//! ```
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod flight;
mod summary;

#[cfg(feature = "std")]
pub use flight::timed;
pub use flight::{cost, crossing, precision, trajectory_error};
pub use summary::{Summary, percentile, rmse};
