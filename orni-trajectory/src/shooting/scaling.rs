//! A model's natural sizes, which make its optimisation well conditioned.

use orni_dynamics::Model;
use orni_math::{Vector, each};

/// The sizes by which refinement measures a plan. [`of`](Self::of) serves any model, and a planner
/// that knows its vehicle can do better.
#[non_exhaustive]
pub struct Scaling<M: Model> {
    /// The time in which a control makes itself felt in the path (s).
    pub time: f64,
    /// A modest change in each control, for a maneuver of that length.
    pub control_step: M::Control<f64>,
    /// The middle and the width of each control's useful range. Smoothing and reserve leave out a
    /// control of infinite width.
    pub useful_range: [M::Control<f64>; 2],
    /// The index of the control that is the [stroke's frequency](Model::stroke_frequency), if any.
    pub stroke_control: Option<usize>,
    /// The energy that counts as a cost of 1 (J), for a plan without strokes and for one with them.
    pub price: [f64; 2],
    /// The price is at least the plan's own mean power over this long (s).
    pub price_time: f64,
    /// Kept from each limit besides the usual margin in the first mode, where a flight near the
    /// limit is too sensitive to correct.
    pub limit_reserve: M::Residuals<f64>,
    /// What holds the stage-wise solver's steps back, in place of a Hessian. The first is for each
    /// part of the motion, per square of its [scale](Model::scale).
    pub motion_stiffness: M::Motion<f64>,
    /// The same for each control, per square of its step.
    pub control_stiffness: M::Control<f64>,
    /// The same for a maneuver's duration.
    pub duration_stiffness: f64,
}

impl<M: Model> Clone for Scaling<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Model> Copy for Scaling<M> {}

impl<M: Model> Scaling<M> {
    /// Sizes that follow from the model's ranges alone.
    pub fn of(model: &M) -> Self {
        let ([low, high], time) = (model.control_range(M::MODES - 1), 5.0 * model.min_duration());
        let width: M::Control<f64> = each!(|i| (high.at(i) - low.at(i)).max(1e-3));
        let middle = low.plus(0.5, width);
        let stroke = model.stroke_frequency(&middle);
        Self {
            time,
            control_step: each!(|i| width.at(i) / 8.0),
            useful_range: [middle, width],
            stroke_control: middle.values().position(|value| Some(value) == stroke),
            price: [1e-9; 2],
            price_time: time,
            limit_reserve: Vector::filled(0.0),
            motion_stiffness: each!(|i| if i < M::AXES { 0.03 } else { 0.5 }),
            control_stiffness: Vector::filled(1.0),
            duration_stiffness: 1.0,
        }
    }
}
