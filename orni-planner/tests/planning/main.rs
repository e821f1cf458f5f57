//! The planners that end in a verified flight, tested through the public API.

#[cfg(feature = "files")]
mod files;
mod hard_cases;
mod hybrid;
#[cfg(all(feature = "train", feature = "files"))]
mod learned;
mod oracle;
mod properties;
#[cfg(all(feature = "train", feature = "files"))]
mod proposer;
mod replanning;
mod support;
mod verification;
