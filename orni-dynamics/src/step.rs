//! One step of a flight, and the path between its ends.

use orni_math::{Real, Vector, each};

use crate::{FlightModel, Model, ModelExt, Violation};

/// A residual this small is rounding, as from a start that is exactly on a limit.
const ROUNDING: f64 = 1e-12;

/// One integration step of a [`Flight`](crate::Flight).
#[non_exhaustive]
pub struct Step<'a, M: Model = FlightModel> {
    /// The motion before the step.
    pub from: M::Motion<f64>,
    /// The motion after it.
    pub to: M::Motion<f64>,
    /// Its length (s).
    pub duration: f64,
    /// The time since the flight began, at the end of the step (s).
    pub time: f64,
    /// The rates before and after it, with the velocity over the ground.
    pub rates: [M::Motion<f64>; 2],
    /// The controls.
    pub control: M::Control<f64>,
    pub(crate) model: &'a M,
}

impl<M: Model> Clone for Step<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Model> Copy for Step<'_, M> {}

impl<M: Model> core::fmt::Debug for Step<'_, M> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = f.debug_struct("Step");
        fields.field("time", &self.time).field("state", &self.state()).finish_non_exhaustive()
    }
}

impl<M: Model> Step<'_, M> {
    /// The state after the step.
    pub fn state(&self) -> M::State {
        self.to.into()
    }

    /// The motion at a `share` of the step from 0 to 1, by cubic Hermite interpolation.
    #[inline(always)]
    pub fn motion_at(&self, share: f64) -> M::Motion<f64> {
        let (rest, [before, after]) = (1.0 - share, self.rates);
        let (blend, bow) = (share * share * (1.0 + 2.0 * rest), self.duration * share * rest);
        let exact = self.model.lagged(&self.from, &self.control, share * self.duration);
        each!(|i| if i + M::LAGS < M::Motion::<f64>::LEN {
            let along = self.from.at(i) + blend * (self.to.at(i) - self.from.at(i));
            along + bow * (rest * before.at(i) - share * after.at(i))
        } else {
            exact.at(i)
        })
    }

    /// The positions before and after the step, as `[x, y, z]` (m).
    #[inline]
    pub fn chord(&self) -> [[f64; 3]; 2] {
        [M::position(&self.from), M::position(&self.to)]
    }

    /// A bound on how far the path strays from its [chord](Self::chord) (m).
    #[inline]
    pub fn bulge(&self) -> f64 {
        // The cubic leaves the chord by at most a quarter of what either tangent would.
        let [from, to] = self.chord();
        let stray = |rates: &M::Motion<f64>| {
            let velocity = M::position(rates);
            let off: [f64; 3] = each!(|i| velocity[i] * self.duration - (to[i] - from[i]));
            off[0] * off[0] + off[1] * off[1] + off[2] * off[2]
        };
        0.25 * Real::sqrt(Real::max(stray(&self.rates[0]), stray(&self.rates[1])))
    }

    /// The greatest of each [residual](Model::residuals) after the step's first instant, given the
    /// residuals at its ends. A peak between them is that of a parabola through the middle.
    #[inline]
    pub fn peak_residuals(&self, [before, after]: &[M::Residuals<f64>; 2]) -> M::Residuals<f64> {
        let middle = self.model.residuals(&self.motion_at(0.5), &self.control);
        each!(|i| {
            let (before, middle, after) = (before.at(i), middle.at(i), after.at(i));
            let (rise, arch) = (after - before, 2.0 * middle - before - after);
            if rise.abs() < 2.0 * arch { middle + rise * rise / (8.0 * arch) } else { after }
        })
    }

    /// Checks the motion against the model's limits, all through the step.
    #[inline]
    pub fn check_limits(&self) -> Result<(), Violation> {
        let ends = [&self.from, &self.to].map(|motion| self.model.residuals(motion, &self.control));
        let peaks = self.peak_residuals(&ends);
        let broken = |&i: &usize| !(ends[0].at(i) <= ROUNDING && peaks.at(i) <= ROUNDING);
        (0..M::Residuals::<f64>::LEN).find(broken).map_or(Ok(()), |i| Err(M::limit(i).violation))
    }
}
