//! Flight logs.

mod log;
mod read;
mod rotation;

pub use log::{Channel, Log, LogError, Pose};
pub use read::Mapping;
