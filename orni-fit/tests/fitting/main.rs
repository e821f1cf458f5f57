//! Reading logs, and fitting vehicles to them.

mod reading;
mod recordings;
mod recovery;
mod simulation;
