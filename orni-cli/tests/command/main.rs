//! The command, run as a user runs it.

mod faults;
mod fit;
mod learning;
mod plan;
mod simulate;
mod support;
mod table;
