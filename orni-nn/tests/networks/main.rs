//! Tests of the public API, in one binary to keep builds short.
#![cfg(feature = "train")]

mod inference;
mod keras;
mod properties;
mod training;
