//! Speed, pitch and heading at the goal.

use orni_dynamics::{Model, ModelExt, Wind};
use orni_math::{length, wrap_angle};

use super::Margins;
use crate::{Fault, Goal};

/// A radian at the goal matters as much as this many metres of miss, and 1 m/s as much as one.
const PER_RADIAN: f64 = 5.0;

/// What it is to break each residual of [`arrival`].
pub const ARRIVAL_FAULTS: [Fault; 6] = [
    Fault::ArrivalSpeed,
    Fault::ArrivalSpeed,
    Fault::ArrivalPitch,
    Fault::ArrivalPitch,
    Fault::ArrivalHeading,
    Fault::ArrivalHeading,
];

/// The residuals of a flight that ends in `motion`: below and above the goal's ranges of speed over
/// the ground, pitch and heading. Those that the goal does not limit are negative infinity.
pub fn arrival<M: Model>(
    model: &M,
    goal: &Goal,
    motion: &M::Motion<f64>,
    wind: Wind<'_>,
    margins: &Margins,
) -> [f64; 6] {
    let mut residuals = [f64::NEG_INFINITY; 6];
    if goal.min_speed.or(goal.max_speed).is_some() {
        let speed = length(model.ground_velocity(motion, wind));
        residuals[0] = goal.min_speed.map_or(residuals[0], |least| least + margins.speed - speed);
        residuals[1] = goal.max_speed.map_or(residuals[1], |most| speed + margins.speed - most);
    }
    let outside = |offset: f64, half: f64| {
        [-offset, offset].map(|side| PER_RADIAN * (side + margins.angle - half))
    };
    if let Some([low, high]) = goal.pitch {
        [residuals[2], residuals[3]] =
            outside(model.pitch(motion) - 0.5 * (low + high), 0.5 * (high - low));
    }
    if let Some((middle, half)) =
        goal.heading_arc().filter(|&(_, half)| half < core::f64::consts::PI)
    {
        [residuals[4], residuals[5]] = outside(wrap_angle(model.heading(motion) - middle), half);
    }
    residuals
}
