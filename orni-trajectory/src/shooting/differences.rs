//! Finite differences across lanes.
//!
//! A maneuver's inputs are its controls, its duration, its motion past the position, and its height
//! if the model feels shear. With n of them, lane 1 + i raises input i. Lane 1 + n + i, if there is
//! one, lowers it, which makes that difference central.

use core::marker::PhantomData;

use orni_dynamics::{Model, Segment};
use orni_math::{LANES, Real, Vector, each};

use super::{Gradient, Linear, Shooting};

/// One value for each lane.
pub(super) type Column = [f32; LANES];

/// A central difference moves a value of the motion by this share of its scale, a control by this
/// share of its step, and a duration by this share of a stroke or of the model's time.
const MOTION_SHARE: f64 = 0.01;
const CONTROL_SHARE: f64 = 0.03;
const DURATION_SHARE: f64 = 0.01;
/// A one-sided difference has a first-order error, and so moves this share as far.
const ONE_SIDED: f64 = 0.25;

pub(super) struct Differences<M> {
    nudges: Column,
    /// 1 over the span of each input's difference, or 0 for an input that is fixed.
    per_span: Column,
    model: PhantomData<M>,
}

impl<M: Model> Differences<M> {
    pub(super) const DURATION: usize = M::Control::<f64>::LEN;
    const HEIGHT: usize = Self::DURATION + 1 + M::Motion::<f64>::LEN - M::AXES;
    const INPUTS: usize = Self::HEIGHT + M::FEELS_SHEAR as usize;

    /// The input that is the motion's value at `index`, unless the flight does not depend on that.
    #[inline(always)]
    pub(super) const fn motion_input(index: usize) -> Option<usize> {
        if index >= M::AXES {
            Some(Self::DURATION + 1 + index - M::AXES)
        } else if M::FEELS_SHEAR && index + 1 == M::AXES {
            Some(Self::HEIGHT)
        } else {
            None
        }
    }

    #[inline(always)]
    pub(super) fn new(
        shooting: &Shooting<'_, M>,
        start: &M::Motion<f64>,
        maneuver: M::Maneuver,
    ) -> Self {
        const { assert!(Self::INPUTS < LANES, "the model has too many values to vary on lanes") };
        let (Shooting { task, scaling, .. }, control) = (shooting, maneuver.control());
        let ([low, high], scale) = (task.control_range(&control), task.model.scale(start));
        let stroke = task.model.stroke_frequency(&control);
        let mut nudges = [0.0; LANES];
        for (i, nudge) in nudges.iter_mut().enumerate().take(Self::DURATION) {
            *nudge = match i {
                _ if low.at(i) == high.at(i) => 0.0,
                // Unless strokes are averaged, the phase at the end must not move far.
                _ if Some(i) == scaling.stroke_control && !shooting.averaged => {
                    DURATION_SHARE / maneuver.duration().max(0.5)
                }
                _ => CONTROL_SHARE * scaling.control_step.at(i),
            };
        }
        let period = stroke.map_or(scaling.time, f64::recip);
        nudges[Self::DURATION] = (DURATION_SHARE * period).min(0.5 * maneuver.duration());
        for index in 0..M::Motion::<f64>::LEN {
            if let Some(input) = Self::motion_input(index) {
                nudges[input] = MOTION_SHARE * scale.at(index);
            }
        }
        let nudges: Column =
            each!(|i| (nudges[i] * if Self::is_central(i) { 1.0 } else { ONE_SIDED }) as f32);
        let per_span = each!(|i| match nudges[i] {
            0.0 => 0.0,
            nudge => (if Self::is_central(i) { 0.5 } else { 1.0 }) / nudge,
        });
        Self { nudges, per_span, model: PhantomData }
    }

    #[inline(always)]
    const fn is_central(input: usize) -> bool {
        1 + Self::INPUTS + input < LANES
    }

    /// `value` in every lane, but nudged in those of `input`.
    #[inline(always)]
    pub(super) fn spread<R: Real<Scalar = f32>>(&self, like: R, input: usize, value: f64) -> R {
        let mut signs = [0.0; LANES];
        signs[1 + input] = 1.0;
        if Self::is_central(input) {
            signs[1 + Self::INPUTS + input] = -1.0;
        }
        like.load(&signs).mul_add(like.splat(self.nudges[input]), like.constant(value))
    }

    /// Lane 0 of `column` plus `offset`, with its gradient. That is 0 along the position.
    #[inline(always)]
    pub(super) fn linear(&self, column: &Column, offset: f64) -> Linear<M> {
        let slope = |input: usize| {
            let lowered = if Self::is_central(input) { 1 + Self::INPUTS + input } else { 0 };
            (column[1 + input] - column[lowered]) * self.per_span[input]
        };
        let gradient = Gradient {
            motion: each!(|i| Self::motion_input(i).map_or(0.0, slope)),
            control: each!(|i| slope(i)),
            duration: slope(Self::DURATION),
        };
        Linear { value: offset + f64::from(column[0]), gradient }
    }
}

#[inline(always)]
pub(super) fn column<R: Real<Scalar = f32>>(lanes: R) -> Column {
    let mut column = [0.0; LANES];
    lanes.store(&mut column);
    column
}
