//! The crate through its public API.
#![cfg(all(feature = "files", feature = "train"))]

mod dataset;
mod ospa;
mod table;
