//! Correcting maneuvers through the flight model until they end on the goal, at least energy.
//!
//! `course` chains the stages of shooting over a plan, `program` poses that to the solver, and
//! `refinement` wraps the solver in the steps that need judgement: whole wing strokes, long plans,
//! and agreement with the verifying flight. `long` poses the same stages to the staged solver.

mod course;
mod effort;
mod long;
mod program;
mod refinement;
mod shaping;
mod staged;
mod strokes;
mod variables;

pub use effort::Effort;
pub use long::LongRefinement;
pub use refinement::Refinement;
pub use shaping::Shaping;
