//! An airframe as data.

use serde::{Deserialize, Serialize};

use super::{Limits, Maneuver};
use crate::airframe::{check_ranges, check_shared_parameters};
use crate::{OutOfRange, Power};

/// An ornithopter. The default is the 367 g vehicle of the OSPA paper.
///
/// To describe another, change the fields of the default; [`FlightModel::new`](crate::FlightModel::new)
/// checks them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Vehicle {
    /// Mass (kg).
    pub mass: f64,
    /// Moment of inertia in pitch (kg·m²).
    pub pitch_inertia: f64,
    /// Parasite drag coefficient of the body, on the wing's area.
    pub body_drag: f64,
    /// Amplitude of the wing's heave while flapping (m).
    pub heave_amplitude: f64,
    /// The share of the wing's angle of attack that the tail loses in a glide.
    pub downwash: f64,
    /// Air density (kg/m³).
    pub air_density: f64,
    /// Gravity (m/s²).
    pub gravity: f64,
    /// The wing.
    pub wing: Surface,
    /// The tail.
    pub tail: Surface,
    /// The power drawn.
    pub power: Power,
    /// What a plan may ask of the vehicle.
    pub limits: Limits,
}

/// A lifting surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Surface {
    /// Area (m²).
    pub area: f64,
    /// Span (m).
    pub span: f64,
    /// How far its aerodynamic centre is ahead of the centre of mass (m).
    pub forward_arm: f64,
    /// How far its aerodynamic centre is above the centre of mass (m).
    pub upward_arm: f64,
    /// Parasite drag coefficient.
    pub drag: f64,
    /// The angle of attack past which lift stops growing (rad).
    pub stall_angle: f64,
}

impl Default for Vehicle {
    fn default() -> Self {
        Self {
            mass: 0.367,
            pitch_inertia: 0.008,
            body_drag: 0.0051,
            heave_amplitude: 0.4 * libm::sin(10f64.to_radians()),
            downwash: 0.2,
            air_density: 1.225,
            gravity: 9.8,
            wing: Surface {
                area: 0.324,
                span: 1.2,
                forward_arm: 0.029137,
                upward_arm: 0.055814,
                drag: 0.018,
                stall_angle: 10f64.to_radians(),
            },
            tail: Surface {
                area: 0.09,
                span: 0.46,
                forward_arm: -0.450863,
                upward_arm: -0.009186,
                drag: 0.021,
                stall_angle: 25f64.to_radians(),
            },
            power: Power { idle: 5.0, flapping: 2.5 },
            limits: Limits::default(),
        }
    }
}

impl Surface {
    pub(crate) fn aspect_ratio(&self) -> f64 {
        self.span * self.span / self.area
    }
}

impl Vehicle {
    /// The energy that a maneuver uses (J).
    pub fn energy(&self, maneuver: Maneuver) -> f64 {
        self.power.at(maneuver.frequency) * maneuver.duration
    }

    /// Checks that each parameter is in its range. [`FlightModel::new`](crate::FlightModel::new)
    /// also checks how they fit together.
    pub fn check_ranges(&self) -> Result<(), OutOfRange> {
        let limits = self.limits;
        check_shared_parameters!(self)?;
        check_ranges(&[
            ("heave_amplitude", self.heave_amplitude, 0.0, 2.0, "m"),
            ("limits.min_frequency", limits.min_frequency, 0.5, 50.0, "Hz"),
            ("limits.max_frequency", limits.max_frequency, limits.min_frequency, 50.0, "Hz"),
            ("limits.min_flapping_speed", limits.min_flapping_speed, 0.1, 50.0, "m/s"),
        ])
    }
}
