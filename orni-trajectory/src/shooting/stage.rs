//! A flown maneuver, linearised.

use orni_dynamics::Model;
use orni_math::{Element, Vector, each};

/// Derivatives with respect to a maneuver's inputs.
pub(crate) struct Gradient<M: Model, T: Element> {
    /// The motion that it starts from.
    pub motion: M::Motion<T>,
    pub control: M::Control<T>,
    pub duration: T,
}

/// A quantity and its gradient.
pub(crate) struct Linear<M: Model> {
    pub value: f64,
    pub gradient: Gradient<M, f32>,
}

/// The closest pass on each side of the path: with the solid below, above, right and left.
pub(crate) const SIDES: usize = 4;

/// One flown maneuver.
pub(crate) struct Stage<M: Model> {
    pub maneuver: M::Maneuver,
    pub end: M::Motion<Linear<M>>,
    pub energy: Linear<M>,
    /// The peak of each limit's residual, with its margin.
    pub limits: M::Residuals<Linear<M>>,
    /// The clearance's residual on each of the [`SIDES`], with its margin.
    pub contacts: [Linear<M>; SIDES],
}

macro_rules! copy {
    ($($name:ident<M $(, $other:ident)?>),*) => {$(
        impl<M: Model $(, $other: Element)?> Clone for $name<M $(, $other)?> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<M: Model $(, $other: Element)?> Copy for $name<M $(, $other)?> {}
    )*};
}
copy!(Gradient<M, T>, Linear<M>, Stage<M>);

impl<M: Model, T: Element + Default> Default for Gradient<M, T> {
    #[inline(always)]
    fn default() -> Self {
        let zero = T::default();
        Self { motion: Vector::filled(zero), control: Vector::filled(zero), duration: zero }
    }
}

impl<M: Model> Gradient<M, f64> {
    /// Adds `weight` times `other`.
    #[inline(always)]
    pub(crate) fn add(&mut self, weight: f64, other: &Gradient<M, f32>) {
        if weight != 0.0 {
            self.motion = self.motion.plus(weight, each!(|i| other.motion.at(i).into()));
            self.control = self.control.plus(weight, each!(|i| other.control.at(i).into()));
            self.duration += weight * f64::from(other.duration);
        }
    }
}

impl<M: Model> Linear<M> {
    /// A quantity that no input moves.
    #[inline(always)]
    pub(crate) fn constant(value: f64) -> Self {
        Self { value, gradient: Gradient::default() }
    }
}

impl<M: Model> Stage<M> {
    /// The constraints along each maneuver. A planar model has nothing to its sides.
    pub(crate) const CONSTRAINTS: usize = M::Residuals::<f64>::LEN + 2 * (M::AXES - 1);

    pub(crate) fn end(&self) -> M::Motion<f64> {
        each!(|i| self.end.at(i).value)
    }

    /// The constraint at `index`, of the [`CONSTRAINTS`](Self::CONSTRAINTS).
    #[inline(always)]
    pub(crate) fn constraint(&self, index: usize) -> Linear<M> {
        match index.checked_sub(M::Residuals::<f64>::LEN) {
            Some(side) => self.contacts[side],
            None => self.limits.at(index),
        }
    }

    /// The gradient of the end's values, each times its entry in `adjoint`.
    #[inline(always)]
    pub(crate) fn pull_back(&self, adjoint: &M::Motion<f64>) -> Gradient<M, f64> {
        let mut gradient = Gradient::default();
        // Built as a vector, so that the loop is unrolled and no value is copied.
        let _: M::Motion<()> = each!(|i| gradient.add(adjoint.at(i), &self.end.at(i).gradient));
        gradient
    }
}
