//! An airframe as data.

use serde::{Deserialize, Serialize};

use crate::{Limits, Maneuver, OutOfRange};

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

/// The power law `idle + flapping · frequency³` (W).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Power {
    /// Power in a glide (W).
    pub idle: f64,
    /// Extra power per cubed frequency (W/Hz³).
    pub flapping: f64,
}

/// Why a [`Vehicle`] cannot be modelled.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VehicleError {
    /// A parameter is outside the range that the model supports.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// The pitching motion is so fast that no flight could be integrated in useful time.
    #[error(
        "pitch settles within {0:.4} m of flight, but the model needs at least 0.005 m; \
         check pitch_inertia (kg·m²), mass (kg) and the arms (m)"
    )]
    TooStiff(f64),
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

impl Power {
    /// The power at a flapping `frequency` in Hz (W).
    pub fn at(self, frequency: f64) -> f64 {
        self.idle + self.flapping * frequency * frequency * frequency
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

    /// The ranges are wide enough for any ornithopter, and catch grams, millimetres and degrees.
    pub(crate) fn validate(&self) -> Result<(), VehicleError> {
        let Self { wing, tail, power, limits, .. } = self;
        let ranges = [
            ("mass", self.mass, 0.001, 50.0, "kg"),
            ("pitch_inertia", self.pitch_inertia, 1e-8, 50.0, "kg·m²"),
            ("body_drag", self.body_drag, 0.0, 1.0, "(no unit)"),
            ("heave_amplitude", self.heave_amplitude, 0.0, 2.0, "m"),
            ("downwash", self.downwash, 0.0, 1.0, "(no unit)"),
            ("air_density", self.air_density, 0.01, 10.0, "kg/m³"),
            ("gravity", self.gravity, 1.0, 30.0, "m/s²"),
            ("wing.area", wing.area, 1e-4, 20.0, "m²"),
            ("wing.span", wing.span, 0.01, 20.0, "m"),
            ("wing.forward_arm", wing.forward_arm, -5.0, 5.0, "m"),
            ("wing.upward_arm", wing.upward_arm, -5.0, 5.0, "m"),
            ("wing.drag", wing.drag, 0.0, 1.0, "(no unit)"),
            ("wing.stall_angle", wing.stall_angle, 0.01, 1.0, "rad"),
            ("tail.area", tail.area, 1e-5, 20.0, "m²"),
            ("tail.span", tail.span, 0.001, 20.0, "m"),
            ("tail.forward_arm", tail.forward_arm, -10.0, -0.001, "m"),
            ("tail.upward_arm", tail.upward_arm, -5.0, 5.0, "m"),
            ("tail.drag", tail.drag, 0.0, 1.0, "(no unit)"),
            ("tail.stall_angle", tail.stall_angle, 0.01, 1.0, "rad"),
            ("power.idle", power.idle, 0.001, 1e4, "W"),
            ("power.flapping", power.flapping, 0.0, 1e4, "W/Hz³"),
            ("limits.min_tail", limits.min_tail, -1.0, 1.0, "rad"),
            ("limits.max_tail", limits.max_tail, limits.min_tail, 1.0, "rad"),
            ("limits.min_frequency", limits.min_frequency, 0.5, 50.0, "Hz"),
            ("limits.max_frequency", limits.max_frequency, limits.min_frequency, 50.0, "Hz"),
            ("limits.min_duration", limits.min_duration, 0.01, 10.0, "s"),
            ("limits.max_pitch", limits.max_pitch, 0.1, 1.5, "rad"),
            ("limits.min_flapping_speed", limits.min_flapping_speed, 0.1, 50.0, "m/s"),
        ];
        for (field, value, low, high, unit) in ranges {
            OutOfRange::check(field, value, [low, high], unit)?;
        }
        Ok(())
    }
}
