//! The sizes of the default planner's memory.

use orni_trajectory::ProblemError;
use serde::{Deserialize, Serialize};

use crate::range::within;

/// The maneuvers in a sketch, and in a proposal.
pub(crate) const SKETCH_LENGTH: usize = 12;

/// The sizes of a [`HybridPlanner`](crate::HybridPlanner)'s memory, all of which it takes at construction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HybridSettings {
    /// The bands of height in its widest search, from 1 to 20,000.
    pub bands: usize,
    /// The most maneuvers that it optimises at once, from 12 to 128. Memory grows with the square.
    pub window: usize,
    /// The most maneuvers in a plan, from `window` to 4,096.
    pub max_maneuvers: usize,
}

impl Default for HybridSettings {
    fn default() -> Self {
        Self { bands: 256, window: 32, max_maneuvers: 768 }
    }
}

impl HybridSettings {
    /// A small search, for a microcontroller.
    pub const SMALL: Self = Self { bands: 8, window: SKETCH_LENGTH, max_maneuvers: 24 };

    pub(crate) fn validate(&self) -> Result<(), ProblemError> {
        let count = |field, value, low, high| within(field, value as f64, [low, high], "in all");
        count("bands", self.bands, 1.0, 20_000.0)?;
        count("window", self.window, SKETCH_LENGTH as f64, 128.0)?;
        count("max_maneuvers", self.max_maneuvers, self.window as f64, 4096.0)?;
        count("bands × max_maneuvers", self.bands * self.max_maneuvers, 0.0, 1.6e7)
    }
}
