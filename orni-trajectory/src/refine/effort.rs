//! How hard to work on a plan.

use orni_optim::SqpOptions;

use super::Shaping;

/// How hard to work on a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    /// Iterations spent on lowering the energy.
    pub descents: usize,
    /// A step that promises less than this share of the energy is not worth another.
    pub cost_tolerance: f64,
    /// Whether to settle the number of wing strokes first, with strokes averaged.
    pub recount_strokes: bool,
    /// Whether the stage-wise solver first lets every flap grow or vanish, to find where flaps do most.
    pub place_flaps: bool,
    /// Whether the stage-wise solver's plan is tracked from the outset, with wider margins, and not
    /// only once it has failed. A flight of minutes needs that.
    pub tracked: bool,
    /// The stage-wise solver's [first damping](SqpOptions::initial_damping).
    pub damping: f64,
    /// That solver gives up on a plan whose energy stays above this (J).
    pub cutoff: f64,
    /// Its [far violation](SqpOptions::far_violation).
    pub far_violation: f64,
    /// Preferences besides energy.
    pub shaping: Shaping,
}

impl Effort {
    /// Only closes the miss, for a plan that is nearly the best already.
    pub const TOUCH: Self = Self { descents: 0, ..Self::EXACT };
    /// For a plan that is near the best.
    pub const BRISK: Self = Self { descents: 20, ..Self::THOROUGH };
    /// For a plan that depends on where its strokes end.
    pub const EXACT: Self = Self { recount_strokes: false, ..Self::THOROUGH };
    /// For a rough guess.
    pub const THOROUGH: Self = Self {
        descents: 60,
        cost_tolerance: 5e-5,
        recount_strokes: true,
        place_flaps: false,
        tracked: false,
        damping: SqpOptions::DEFAULT.initial_damping,
        cutoff: f64::INFINITY,
        far_violation: f64::INFINITY,
        shaping: Shaping::NONE,
    };
}
