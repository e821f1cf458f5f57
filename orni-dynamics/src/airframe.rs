//! What both kinds of ornithopter have in common.

use orni_math::OutOfRange;
use serde::{Deserialize, Serialize};

/// The least airspeed that the models cover (m/s). At rest there is no angle of attack.
pub const MIN_AIRSPEED: f64 = 0.05;
/// The greatest airspeed that the models cover (m/s).
pub const MAX_AIRSPEED: f64 = 100.0;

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

impl Power {
    /// The power at a flapping `frequency` in Hz (W).
    pub fn at(self, frequency: f64) -> f64 {
        self.idle + self.flapping * frequency * frequency * frequency
    }
}

/// A key of a vehicle's file, its value, its least and greatest, and its unit.
pub(crate) type Range = (&'static str, f64, f64, f64, &'static str);

pub(crate) fn check_ranges(ranges: &[Range]) -> Result<(), OutOfRange> {
    ranges.iter().try_for_each(|&(key, value, low, high, unit)| {
        OutOfRange::check(key, value, [low, high], unit)
    })
}

/// Checks the parameters that both kinds of vehicle have. The ranges are wide enough for any
/// ornithopter, and catch grams, millimetres and degrees.
macro_rules! check_shared_parameters {
    ($vehicle:expr) => {{
        let (vehicle, wing, tail, limits) =
            ($vehicle, $vehicle.wing, $vehicle.tail, $vehicle.limits);
        $crate::airframe::check_ranges(&[
            ("mass", vehicle.mass, 0.001, 50.0, "kg"),
            ("pitch_inertia", vehicle.pitch_inertia, 1e-8, 50.0, "kg·m²"),
            ("body_drag", vehicle.body_drag, 0.0, 1.0, "(no unit)"),
            ("downwash", vehicle.downwash, 0.0, 1.0, "(no unit)"),
            ("air_density", vehicle.air_density, 0.01, 10.0, "kg/m³"),
            ("gravity", vehicle.gravity, 1.0, 30.0, "m/s²"),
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
            ("power.idle", vehicle.power.idle, 0.001, 1e4, "W"),
            ("power.flapping", vehicle.power.flapping, 0.0, 1e4, "W/Hz³"),
            ("limits.min_tail", limits.min_tail, -1.0, 1.0, "rad"),
            ("limits.max_tail", limits.max_tail, limits.min_tail, 1.0, "rad"),
            ("limits.min_duration", limits.min_duration, 0.01, 10.0, "s"),
            ("limits.max_pitch", limits.max_pitch, 0.1, 1.5, "rad"),
        ])
    }};
}
pub(crate) use check_shared_parameters;

/// A surface's part in the linear motion of attack and pitch rate.
pub(crate) struct LinearSurface {
    /// ρS/2 times the lift slope (kg/m).
    pub lift: f64,
    pub forward_arm: f64,
}

/// The largest eigenvalue of the linear (α, q) motion per unit airspeed (1/m), with or without the
/// wing's share, which a stall removes.
pub(crate) fn stiffness(mass: f64, inertia: f64, wing: LinearSurface, tail: LinearSurface) -> f64 {
    let radius = |surfaces: &[&LinearSurface]| {
        let moment =
            |order| surfaces.iter().map(|s| s.lift * libm::pow(s.forward_arm, order)).sum::<f64>();
        let (heave, coupling) = (moment(0.0) / mass, 1.0 + moment(1.0) / mass);
        let (weathercock, damping) = (moment(1.0) / inertia, moment(2.0) / inertia);
        let (mean, product) = ((heave + damping) / 2.0, heave * damping - coupling * weathercock);
        let spread = mean * mean - product;
        if spread > 0.0 { mean + libm::sqrt(spread) } else { libm::sqrt(product) }
    };
    radius(&[&wing, &tail]).max(radius(&[&tail]))
}
