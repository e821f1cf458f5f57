//! Preferences besides energy.

use orni_dynamics::{Model, Segment};
use orni_math::{Vector, each};

use crate::Scaling;

/// A step across a control's whole useful range costs this share of what an e-fold change in
/// duration does.
const CONTROL_EVENNESS: f64 = 0.1;

/// Preferences besides energy, in units of the [price](Scaling::price).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shaping {
    /// For neighbouring maneuvers of one mode to be alike. It picks one plan among the many of nearly
    /// equal energy, which a network then finds easier to learn.
    pub evenness: f64,
    /// For the controls to stay near the middle of their ranges, so that feedback has room to act.
    pub reserve: f64,
}

impl Shaping {
    /// Energy alone.
    pub const NONE: Self = Self { evenness: 0.0, reserve: 0.0 };

    /// The reserve's second derivative with respect to each of a maneuver's controls.
    pub(super) fn curvature<M: Model>(
        &self,
        scaling: &Scaling<M>,
        duration: f64,
    ) -> M::Control<f64> {
        let (width, weight) = (scaling.useful_range[1], self.rate(scaling, duration).0 * duration);
        each!(|i| 2.0 * weight / (width.at(i) * width.at(i)))
    }

    /// The reserve's weight per second, and the share of it that is left at this `duration`. It counts
    /// for a long maneuver's first seconds only. Over a long flight the reserve that matters is height,
    /// which an even glide keeps best.
    fn rate<M: Model>(&self, scaling: &Scaling<M>, duration: f64) -> (f64, f64) {
        let fading = 1.0 / (1.0 + duration / (2.0 * scaling.time));
        (self.reserve * fading / scaling.time, fading)
    }

    /// The cost of `maneuvers`. `add` gets parts of its derivatives with respect to the controls and
    /// the duration of the maneuver at an index.
    pub(super) fn cost<M: Model>(
        &self,
        model: &M,
        scaling: &Scaling<M>,
        maneuvers: &[M::Maneuver],
        mut add: impl FnMut(usize, &M::Control<f64>, f64),
    ) -> f64 {
        let ([middle, width], mut cost) = (scaling.useful_range, 0.0);
        let squared = |offset: M::Control<f64>| {
            let per_width: M::Control<f64> = each!(|i| offset.at(i) / (width.at(i) * width.at(i)));
            (offset.values().zip(per_width.values()).map(|(a, b)| a * b).sum::<f64>(), per_width)
        };
        for (index, maneuver) in maneuvers.iter().enumerate().filter(|_| self.reserve > 0.0) {
            let (duration, (square, slope)) =
                (maneuver.duration(), squared(maneuver.control().plus(-1.0, middle)));
            let (rate, fading) = self.rate(scaling, duration);
            cost += rate * square * duration;
            add(index, &each!(|i| 2.0 * rate * duration * slope.at(i)), rate * square * fading);
        }
        for (index, pair) in maneuvers.windows(2).enumerate().filter(|_| self.evenness > 0.0) {
            let (a, b) = (pair[0], pair[1]);
            if model.mode(&a.control()) == model.mode(&b.control()) {
                let ((square, slope), growth) = (
                    squared(b.control().plus(-1.0, a.control())),
                    libm::log(b.duration() / a.duration()),
                );
                cost += self.evenness * (CONTROL_EVENNESS * square + growth * growth);
                for (index, sign, duration) in
                    [(index, -2.0, a.duration()), (index + 1, 2.0, b.duration())]
                {
                    let weight = sign * self.evenness;
                    add(
                        index,
                        &each!(|i| weight * CONTROL_EVENNESS * slope.at(i)),
                        weight * growth / duration,
                    );
                }
            }
        }
        cost
    }
}
