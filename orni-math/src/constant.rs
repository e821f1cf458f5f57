//! A model's parameter, ready for either precision.

use crate::{Real, Scalar};

/// A number kept as both `f32` and `f64`, so that a formula over any [`Real`] pays for no conversion.
///
/// ```
/// let gravity = orni_math::Constant::from(9.81);
/// assert_eq!((gravity.like(0.0f32), gravity.like(0.0f64)), (9.81, 9.81));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Constant {
    /// Its value in `f32`.
    pub single: f32,
    /// Its value in `f64`.
    pub double: f64,
}

impl From<f64> for Constant {
    fn from(value: f64) -> Self {
        Self { single: value as f32, double: value }
    }
}

impl Constant {
    /// Its value in the precision `S`.
    #[inline(always)]
    pub fn get<S: Scalar>(&self) -> S {
        S::from_f64(if S::DOUBLE { self.double } else { self.single.into() })
    }

    /// Its value in every lane of the type of `other`.
    #[inline(always)]
    pub fn like<R: Real>(&self, other: R) -> R {
        other.splat(self.get())
    }
}
