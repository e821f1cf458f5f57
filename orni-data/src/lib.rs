//! Data sets of flights: their schema, preprocessing, splits and files.
//!
//! ```
//! use orni_data::{Dataset, Normaliser};
//! use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};
//!
//! let model = FlightModel::new(Vehicle::default())?;
//! let (start, glide) = (State::level(6.0), Maneuver::glide(-0.05, 1.0));
//! let end = model.fly(start, glide)?;
//!
//! let mut dataset = Dataset::new(Vehicle::default());
//! dataset.push(State::default().at(end.x, end.z), &[start, end], &[glide])?;
//! assert_eq!(dataset.time_step(), 1.0);
//! assert!(Normaliser::fit(dataset.iter()).scales()[0] > 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`Dataset`], [`Normaliser`] and the [`container`] of stored files, without `std` |
//! | `files` | reading and writing data sets, the OSPA import, tables and atomic writes |
//! | `train` | arrays for training, splits and cross-validation |
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

#[cfg(feature = "train")]
mod batch;
pub mod container;
mod dataset;
#[cfg(feature = "files")]
mod files;
mod normaliser;
#[cfg(feature = "train")]
mod split;

#[cfg(feature = "train")]
pub use batch::PaddedBatch;
pub use dataset::{Dataset, DatasetError, Trajectory};
#[cfg(feature = "files")]
pub use files::{
    FileCause, FileError, OspaImport, Table, abandon_writes, open_limited, read_limited, read_text,
    write_atomically,
};
pub use normaliser::{Normaliser, distance_to_goal};
#[cfg(feature = "train")]
pub use split::{Split, SplitError};
