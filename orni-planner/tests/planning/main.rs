//! The planners that end in a verified flight, tested through the public API.

mod hard_cases;
mod hybrid;
mod properties;
#[cfg(all(feature = "train", feature = "files"))]
mod proposer;
mod replanning;
mod support;
