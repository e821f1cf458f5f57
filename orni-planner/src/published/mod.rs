//! Sources of guesses for the published model: tree search, sketches and its proposer. OSPA is the
//! same search as a planner of its own.

mod coding;
mod division;
mod flaps;
pub(crate) mod follow;
#[cfg(feature = "train")]
mod lessons;
pub(crate) mod maneuver_set;
pub(crate) mod ospa;
mod proposal;
pub(crate) mod scales;
mod search;
mod seeds;
mod stages;
mod strategy;
