//! A stroke-averaged airframe as data.

use serde::{Deserialize, Serialize};

use crate::airframe::{check_ranges, check_shared_parameters};
use crate::{MAX_AIRSPEED, OutOfRange, Power};

/// An ornithopter of the [averaged](super) model.
///
/// To describe your own, change the fields of a built-in one;
/// [`AveragedModel::new`](super::AveragedModel::new) checks them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AveragedVehicle {
    /// Mass (kg).
    pub mass: f64,
    /// Moment of inertia in pitch (kg·m²).
    pub pitch_inertia: f64,
    /// Parasite drag coefficient of the body, on the wing's area.
    pub body_drag: f64,
    /// The share of the wing's attached angle of attack that the tail loses.
    pub downwash: f64,
    /// Air density (kg/m³).
    pub air_density: f64,
    /// Gravity (m/s²).
    pub gravity: f64,
    /// The wing.
    pub wing: Surface,
    /// The tail.
    pub tail: Surface,
    /// What flapping does.
    pub flapping: Flapping,
    /// How the vehicle follows its commands.
    pub actuators: Actuators,
    /// The power drawn.
    pub power: Power,
    /// What a plan may ask of the vehicle.
    pub limits: Envelope,
}

/// A lifting surface that stalls.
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
    /// The angle at which half of the flow has separated (rad).
    pub stall_angle: f64,
    /// Lift coefficient per radian, in attached flow.
    pub lift_slope: f64,
    /// Its angle to the body's forward axis (rad).
    pub incidence: f64,
}

/// The mean effects of flapping at a frequency f and an airspeed U.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Flapping {
    /// Thrust is `thrust · f · (f − U / advance)` (N/Hz²).
    pub thrust: f64,
    /// The distance per stroke at which thrust vanishes (m).
    pub advance: f64,
    /// The wing meets an extra airspeed of `wash · f` (m).
    pub wash: f64,
    /// The nose-up moment is `moment · f²` (N·m/Hz²).
    pub moment: f64,
}

/// First-order lags behind the commands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Actuators {
    /// The tail servo's time constant (s).
    pub tail_lag: f64,
    /// The tail servo's top speed (rad/s).
    pub tail_rate: f64,
    /// The flapping motor's time constant (s).
    pub motor_lag: f64,
    /// The time constant of the autopilot's roll loop (s).
    pub roll_lag: f64,
}

/// The limits on a vehicle's commands, and on its flight at every instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Envelope {
    /// The most nose-up tail command (rad).
    pub min_tail: f64,
    /// The most nose-down tail command (rad).
    pub max_tail: f64,
    /// The fastest flapping (Hz).
    pub max_frequency: f64,
    /// The greatest roll command, to either side (rad).
    pub max_roll: f64,
    /// The shortest maneuver, other than a plan's last (s).
    pub min_duration: f64,
    /// The greatest pitch, up or down (rad).
    pub max_pitch: f64,
    /// The least horizontal airspeed along the heading (m/s).
    pub min_airspeed: f64,
    /// The greatest airspeed (m/s).
    pub max_airspeed: f64,
    /// The greatest angle of attack, up or down (rad).
    pub max_attack: f64,
    /// The greatest aerodynamic force along the body's down axis, in weights.
    pub max_load: f64,
}

impl AveragedVehicle {
    /// A 700 g perching ornithopter. Its mass, span and speeds follow Zufferey et al. (2022), and the
    /// rest are estimates.
    pub const fn bird() -> Self {
        Self {
            mass: 0.7,
            pitch_inertia: 0.035,
            body_drag: 0.01,
            downwash: 0.2,
            air_density: 1.225,
            gravity: 9.81,
            wing: Surface {
                area: 0.44,
                span: 1.5,
                forward_arm: 0.02,
                upward_arm: 0.04,
                drag: 0.04,
                stall_angle: 0.36,
                lift_slope: 4.4,
                incidence: 0.03,
            },
            tail: Surface {
                area: 0.1,
                span: 0.5,
                forward_arm: -0.55,
                upward_arm: 0.0,
                drag: 0.02,
                stall_angle: 0.5,
                lift_slope: 3.0,
                incidence: 0.0,
            },
            flapping: Flapping { thrust: 0.15, advance: 2.6, wash: 0.8, moment: 0.0 },
            actuators: Actuators {
                tail_lag: 0.03,
                tail_rate: 3.5,
                motor_lag: 0.15,
                roll_lag: 0.25,
            },
            power: Power { idle: 5.0, flapping: 0.9 },
            limits: Envelope {
                min_tail: -0.45,
                max_tail: 0.2,
                max_frequency: 5.5,
                max_roll: 0.6,
                min_duration: 0.1,
                max_pitch: 1.0,
                min_airspeed: 1.5,
                max_airspeed: 12.0,
                max_attack: 0.8,
                max_load: 2.5,
            },
        }
    }

    /// A 28 g flapper. Every figure is an estimate.
    pub const fn sparrow() -> Self {
        Self {
            mass: 0.028,
            pitch_inertia: 0.0001,
            body_drag: 0.02,
            downwash: 0.2,
            air_density: 1.225,
            gravity: 9.81,
            wing: Surface {
                area: 0.03,
                span: 0.33,
                forward_arm: 0.004,
                upward_arm: 0.01,
                drag: 0.07,
                stall_angle: 0.45,
                lift_slope: 3.6,
                incidence: 0.04,
            },
            tail: Surface {
                area: 0.008,
                span: 0.14,
                forward_arm: -0.15,
                upward_arm: 0.0,
                drag: 0.03,
                stall_angle: 0.5,
                lift_slope: 2.8,
                incidence: 0.0,
            },
            flapping: Flapping { thrust: 0.0012, advance: 0.42, wash: 0.16, moment: 0.0 },
            actuators: Actuators {
                tail_lag: 0.02,
                tail_rate: 6.0,
                motor_lag: 0.08,
                roll_lag: 0.12,
            },
            power: Power { idle: 0.4, flapping: 0.0012 },
            limits: Envelope {
                min_tail: -0.5,
                max_tail: 0.2,
                max_frequency: 16.0,
                max_roll: 0.7,
                min_duration: 0.05,
                max_pitch: 1.0,
                min_airspeed: 1.0,
                max_airspeed: 8.0,
                max_attack: 0.8,
                max_load: 2.5,
            },
        }
    }

    /// The built-in vehicle of this name: `bird` or `sparrow`.
    pub fn built_in(name: &str) -> Option<Self> {
        match name {
            "bird" => Some(Self::bird()),
            "sparrow" => Some(Self::sparrow()),
            _ => None,
        }
    }

    /// Checks that each parameter is in its range.
    /// [`AveragedModel::new`](super::AveragedModel::new) also checks how they fit together.
    pub fn check_ranges(&self) -> Result<(), OutOfRange> {
        let Self { wing, tail, flapping, actuators, limits, .. } = self;
        check_shared_parameters!(self)?;
        check_ranges(&[
            ("wing.lift_slope", wing.lift_slope, 0.2, 20.0, "per rad"),
            ("wing.incidence", wing.incidence, -0.7, 0.7, "rad"),
            ("tail.lift_slope", tail.lift_slope, 0.2, 20.0, "per rad"),
            ("tail.incidence", tail.incidence, -0.7, 0.7, "rad"),
            ("flapping.thrust", flapping.thrust, 0.0, 1e3, "N/Hz²"),
            ("flapping.advance", flapping.advance, 0.001, 100.0, "m"),
            ("flapping.wash", flapping.wash, 0.0, 20.0, "m"),
            ("flapping.moment", flapping.moment, -100.0, 100.0, "N·m/Hz²"),
            ("actuators.tail_lag", actuators.tail_lag, 0.001, 5.0, "s"),
            ("actuators.tail_rate", actuators.tail_rate, 0.05, 100.0, "rad/s"),
            ("actuators.motor_lag", actuators.motor_lag, 0.001, 5.0, "s"),
            ("actuators.roll_lag", actuators.roll_lag, 0.001, 5.0, "s"),
            ("limits.max_frequency", limits.max_frequency, 0.0, 100.0, "Hz"),
            ("limits.max_roll", limits.max_roll, 0.0, 1.4, "rad"),
            ("limits.min_airspeed", limits.min_airspeed, 0.1, 50.0, "m/s"),
            ("limits.max_airspeed", limits.max_airspeed, limits.min_airspeed, MAX_AIRSPEED, "m/s"),
            ("limits.max_attack", limits.max_attack, 0.05, 1.5, "rad"),
            ("limits.max_load", limits.max_load, 1.0, 50.0, "weights"),
        ])
    }
}
