//! The planners that end in a verified flight, tested through the public API.

mod averaged;
#[cfg(feature = "train")]
mod escapes;
#[cfg(feature = "files")]
mod files;
mod flights;
#[cfg(feature = "train")]
mod guidance;
mod hard_cases;
mod hybrid;
#[cfg(all(feature = "train", feature = "files"))]
mod learned;
mod missions;
mod oracle;
mod properties;
#[cfg(all(feature = "train", feature = "files"))]
mod proposer;
mod replanning;
#[cfg(feature = "train")]
mod rig;
mod search;
mod support;
mod verification;
