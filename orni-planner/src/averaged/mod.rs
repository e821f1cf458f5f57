//! Sources of guesses for the averaged model: its proposer, and routes flown by a simple autopilot.

mod autopilot;
mod dubins;
#[cfg(feature = "train")]
mod lessons;
mod proposal;
mod route;
mod stored;
mod strategy;
mod trims;
