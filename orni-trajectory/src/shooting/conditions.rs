//! What maneuvers are flown under.

use orni_dynamics::Model;
use orni_math::Vector;

use super::Scaling;
use crate::Task;
use crate::constraints::Margins;

/// The lanes' step, in the model's time constants: about 40 cm for the reference vehicle. RK4 is
/// stable up to about 2.6.
pub const STRIDE: f64 = 2.1;

/// What maneuvers are flown under, on lanes.
#[non_exhaustive]
pub struct Shooting<'a, M: Model> {
    /// The problem.
    pub task: Task<'a, M>,
    /// The vehicle's natural sizes.
    pub scaling: &'a Scaling<M>,
    /// How far inside each constraint to stay.
    pub margins: Margins,
    /// Interpolates a flap between whole strokes. Its end otherwise swings with the wing, which
    /// puts a local minimum at every stroke.
    pub averaged: bool,
    /// Lets one flap follow another only after a whole number of strokes.
    pub whole_strokes: bool,
    /// For a site that is only ground: more room to keep than the margins do (m). It fades towards the goal.
    pub spare_height: f64,
    /// Lets any maneuver shrink to nothing. Strokes must then be averaged.
    pub(crate) relaxed: bool,
    /// How far the verifying flight ends from the lanes'.
    pub(crate) bias: M::Motion<f64>,
}

impl<M: Model> Clone for Shooting<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Model> Copy for Shooting<'_, M> {}

impl<'a, M: Model> Shooting<'a, M> {
    /// With exact strokes and the usual margins.
    pub fn new(scaling: &'a Scaling<M>, task: Task<'a, M>) -> Self {
        Self {
            task,
            scaling,
            margins: Margins::LANES,
            averaged: false,
            whole_strokes: false,
            spare_height: 0.0,
            relaxed: false,
            bias: Vector::filled(0.0),
        }
    }

    /// The same, with [averaged](Self::averaged) strokes.
    #[must_use]
    pub fn averaging(self) -> Self {
        Self { averaged: true, ..self }
    }
}
