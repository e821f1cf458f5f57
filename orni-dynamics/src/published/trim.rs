//! Steady gliding, from which planners take a vehicle's scales.

use serde::{Deserialize, Serialize};

use super::{Controls, FlightModel, Motion};

/// A glide at constant velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SteadyGlide {
    /// The tail deflection that holds it (rad). It may be outside the vehicle's limits.
    pub tail: f64,
    /// Angle of attack (rad).
    pub attack: f64,
    /// Airspeed (m/s).
    pub speed: f64,
    /// Angle of the path above the horizon (rad); negative.
    pub path_angle: f64,
}

impl FlightModel {
    /// The steady glide at an angle of `attack` (rad), if some tail deflection balances it.
    pub fn steady_glide(&self, attack: f64) -> Option<SteadyGlide> {
        let rates = |tail| {
            let motion = Motion { speed: 1.0, attack, ..Motion::default() };
            self.equations.rates(motion, &Controls { tail, frequency: 0.0 }, None)
        };
        // The tail pitches the nose down more as it deflects, up to its stall.
        let stall = self.vehicle().tail.stall_angle;
        let (mut nose_up, mut nose_down) = (-attack - stall, -attack + stall);
        if !(rates(nose_up).pitch_rate > 0.0 && rates(nose_down).pitch_rate < 0.0) {
            return None;
        }
        for _ in 0..32 {
            let middle = 0.5 * (nose_up + nose_down);
            *(if rates(middle).pitch_rate > 0.0 { &mut nose_up } else { &mut nose_down }) = middle;
        }
        // Level at 1 m/s, the rates are the aerodynamic accelerations per squared speed, and gravity.
        let (gravity, unit) = (self.vehicle().gravity, rates(nose_up));
        let (lift, drag) = (unit.path_angle + gravity, -unit.speed);
        Some(SteadyGlide {
            tail: nose_up,
            attack,
            speed: libm::sqrt(gravity / libm::hypot(lift, drag)),
            path_angle: -libm::atan2(drag, lift),
        })
    }
}
