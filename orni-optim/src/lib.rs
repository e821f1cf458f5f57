//! Small optimisers that know nothing of flight. Each takes its memory at construction, has named
//! options, and returns a summary that says why it stopped.
//!
//! | To | Use |
//! |---|---|
//! | minimise a cost under constraints, in up to a few hundred variables | [`Sqp`] on a [`Program`] |
//! | find a feedback law along a trajectory | [`Riccati`] |
//! | solve an optimal control problem of thousands of stages | [`StagedSqp`] on a [`StagedProgram`] |
//! | fit a few dozen unknowns to any number of residuals | [`least_squares`], which allocates as it goes |
//! | test a program's derivatives | [`gradient_error`] |
#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod barrier;
mod dense;
pub mod least_squares;
mod lqr;
mod program;
mod quadratic;
mod riccati;
mod sqp;
mod staged;
mod summary;

pub use lqr::{LqrColumn, LqrLaw, Riccati};
pub use program::{Program, gradient_error};
pub use riccati::{Dimensions, LinearStage, MAX_CONTROLS, MAX_STATES, ROW, Row};
pub use sqp::{Sqp, SqpOptions};
pub use staged::{Policy, StagedProgram, StagedSqp};
pub use summary::{Stop, Summary};
