//! An inequality, as a primal-dual interior-point method sees it.

use orni_math::Real;

/// A slack or a multiplier keeps at least this share of itself in one step.
const KEPT: f64 = 0.03;
/// An inequality with less slack than this starts with the multiplier of one that has this much.
const FIRST_SLACK: f64 = 0.3;
/// A step that takes a slack or a multiplier further below 0 than this has not converged.
const OVERSHOOT: (f64, f64) = (1e-3, 1e-2);

/// The slack and the multiplier of an inequality in each lane, both above 0.
#[derive(Clone, Copy)]
pub(crate) struct Pair<R> {
    pub slack: R,
    pub multiplier: R,
}

impl<R: Real<Scalar = f64>> Pair<R> {
    /// For a `value` that must be at most 0, with a first guess of its `multiplier`.
    #[inline(always)]
    pub(crate) fn new(value: R, multiplier: R, barrier: f64) -> Self {
        let barrier = value.splat(barrier);
        let multiplier = multiplier.max(barrier / (-value).max(value.splat(FIRST_SLACK)));
        Self { slack: (-value).max(barrier / multiplier), multiplier }
    }

    #[inline(always)]
    pub(crate) fn load<const N: usize>(like: R, [slacks, multipliers]: &[[f64; N]; 2]) -> Self {
        Self { slack: like.load(slacks), multiplier: like.load(multipliers) }
    }

    #[inline(always)]
    pub(crate) fn store<const N: usize>(self, [slacks, multipliers]: &mut [[f64; N]; 2]) {
        self.slack.store(slacks);
        self.multiplier.store(multipliers);
    }

    /// The Newton step's multiplier is the first of these times the sum of the second and the value.
    #[inline(always)]
    pub(crate) fn weight_and_shift(&self, barrier: f64, softness: f64) -> (R, R) {
        let Self { slack, multiplier } = *self;
        (
            multiplier / multiplier.mul_add(slack.splat(softness), slack),
            slack + slack.splat(barrier) / multiplier,
        )
    }

    /// Takes the step that gives the constraint `value`, and returns whether it had to be cut.
    #[inline(always)]
    pub(crate) fn update(&mut self, value: R, barrier: f64, softness: f64) -> R::Mask {
        let ((weight, shift), kept) = (self.weight_and_shift(barrier, softness), value.splat(KEPT));
        let multiplier = weight * (value + shift);
        let slack = multiplier.mul_add(value.splat(softness), -value);
        *self = Self {
            slack: slack.max(kept * self.slack),
            multiplier: multiplier.max(kept * self.multiplier),
        };
        slack.below(value.splat(-OVERSHOOT.0)) | multiplier.below(value.splat(-OVERSHOOT.1))
    }
}
