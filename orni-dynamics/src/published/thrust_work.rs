//! The most work that the flapping wing can do, which the power law must pay for.

use core::f64::consts::TAU;

use super::Vehicle;
use super::equations::Equations;

const PHASES: usize = 24;
/// Reduced frequencies from 0.02 to 32, each this many times the last.
const SPACING: f64 = 1.3;
const SPEEDS: usize = 29;

/// The least `power.flapping` (W/Hz³) at which a flap never gains more energy than it draws.
///
/// Only negative drag adds energy, at a rate of −ρSU³·D/2. At a fixed reduced frequency that is a
/// multiple of f³. D is quadratic in the angle of attack, and this takes its least at every phase.
pub(super) fn least_flapping_power(vehicle: &Vehicle, equations: &Equations) -> f64 {
    let strokes: [(f64, f64); PHASES] =
        core::array::from_fn(|i| libm::sincos(TAU * (i as f64 + 0.5) / PHASES as f64));
    let reduced_frequencies =
        core::iter::successors(Some(0.02), |k| Some(k * SPACING)).take(SPEEDS);
    let work = reduced_frequencies.map(|k| {
        let drag = equations.flapping_drag(k);
        let least_drag = |stroke| {
            let [down, level, up] = [-1.0, 0.0, 1.0].map(|attack| drag(attack, stroke));
            level - (up - down) * (up - down) / (8.0 * (up + down - 2.0 * level))
        };
        // Every maneuver starts at phase 0, but may stop at any.
        let (mut sum, mut mean) = (0.0, 0.0f64);
        for (count, stroke) in (1..).zip(strokes) {
            sum += least_drag(stroke);
            mean = mean.min(sum / f64::from(count));
        }
        let speed_per_hertz = equations.stroke_length.double / k;
        -0.5 * vehicle.air_density * vehicle.wing.area * libm::pow(speed_per_hertz, 3.0) * mean
    });
    work.fold(0.0, f64::max) - vehicle.power.idle / libm::pow(vehicle.limits.max_frequency, 3.0)
}
