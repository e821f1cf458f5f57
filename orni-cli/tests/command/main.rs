//! The command, run as a user runs it.

mod averaged;
mod faults;
mod fit;
mod learning;
mod pilot;
mod plan;
mod simulate;
mod support;
mod table;
mod vehicle;
