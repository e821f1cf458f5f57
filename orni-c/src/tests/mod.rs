//! The C functions, called as C calls them. These are unit tests so that the planners compile once.
#![allow(clippy::undocumented_unsafe_blocks, reason = "every pointer here is null or a local's")]

mod allocation;
mod faults;
mod frames;
mod same_as_rust;
mod support;
