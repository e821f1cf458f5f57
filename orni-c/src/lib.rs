//! orni for C and C++. `include/orni.h` is generated from this crate, and states the rules that all
//! of its functions share.
//!
//! A pointer that may be null is an `Option` of a reference or a `Box`, and one that is only written
//! to is a `MaybeUninit`. So only arrays, paths and callbacks need `unsafe`.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

#[cfg(target_os = "none")]
mod bare_metal;
mod call;
mod error;
#[cfg(feature = "files")]
mod files;
mod frames;
mod goal;
mod handles;
mod mission;
mod pilot;
mod planner;
mod reports;
mod settings;
mod site;
mod state;
#[cfg(all(test, feature = "files"))]
mod tests;
mod vehicle;

pub use error::{ORNI_MESSAGE_SIZE, OrniCode, OrniError};
#[cfg(feature = "files")]
pub use files::*;
pub use frames::*;
pub use goal::*;
pub use handles::{OrniPilot, OrniPlanner, OrniVehicle};
pub use mission::*;
pub use pilot::*;
pub use planner::*;
pub use reports::*;
pub use settings::*;
pub use site::*;
pub use state::*;
pub use vehicle::*;
