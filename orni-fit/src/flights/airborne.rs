//! Telling free flight from time in the hand or on the floor.

use orni_dynamics::AveragedVehicle;

use super::smooth::Motion;
use crate::rotation::{dot, length, nose};

/// The model's angles are singular with the nose or the wings vertical (rad).
const MAX_TILT: f64 = 1.3;
/// The least cosine between the nose and the path. Beyond 60°, it is tumbling or carried.
const MIN_ALIGNMENT: f64 = 0.5;
/// No wing has a greater force coefficient, even stalled or in unsteady flow.
const MAX_FORCE_COEFFICIENT: f64 = 2.5;
/// How many times the guess's static thrust a vehicle may really have.
const THRUST_MARGIN: f64 = 2.0;
/// An allowance for noise and stroke ripple in the smoothed acceleration (m/s²).
const ACCELERATION_NOISE: f64 = 3.0;
/// Below this speed (m/s), the vehicle is at rest.
const REST_SPEED: f64 = 0.1;
/// Within this height (m) of where it rests, the vehicle may be touching the floor.
const FLOOR_MARGIN: f64 = 0.03;

/// How near a moment comes to free flight. Each passes the tests of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Slow,
    Sideways,
    Handled,
    Flying,
}

/// The height of the floor: the log's lowest, if the vehicle ever rests there.
pub(super) fn floor(motions: &[Motion]) -> Option<f64> {
    let height = |motion: &Motion| motion.pose.position[2];
    let lowest = motions.iter().map(height).reduce(f64::min)?;
    let resting = motions.iter().filter(|motion| length(motion.velocity) < REST_SPEED);
    resting.map(height).reduce(f64::min).filter(|rest| rest - lowest < 2.0 * FLOOR_MARGIN)
}

/// `frequency` is the most that the wings can be beating at (Hz).
pub(super) fn phase(
    motion: &Motion,
    frequency: f64,
    floor: Option<f64>,
    guess: &AveragedVehicle,
) -> Phase {
    let (speed, [roll, pitch, _]) = (length(motion.velocity), motion.pose.attitude);
    if !(speed >= guess.limits.min_airspeed.max(REST_SPEED)) {
        return Phase::Slow;
    }
    let path = motion.velocity.map(|part| part / speed);
    if dot(path, nose(motion.pose.attitude)) < MIN_ALIGNMENT
        || roll.abs().max(pitch.abs()) > MAX_TILT
    {
        return Phase::Sideways;
    }
    // A hand or the floor shows as a force that the air and the wings could not have made.
    let [x, y, z] = motion.acceleration;
    let force = [x, y, z + guess.gravity];
    let thrust = THRUST_MARGIN * guess.flapping.thrust * frequency.powi(2) / guess.mass;
    let pressure =
        0.5 * guess.air_density * (speed.powi(2) + (guess.flapping.wash * frequency).powi(2));
    let air = MAX_FORCE_COEFFICIENT * pressure * (guess.wing.area + guess.tail.area) / guess.mass;
    let is_pushed = dot(force, path) > thrust + ACCELERATION_NOISE;
    let is_held = length(force) > air + thrust + ACCELERATION_NOISE;
    let is_down = floor.is_some_and(|floor| motion.pose.position[2] < floor + FLOOR_MARGIN);
    if is_pushed || is_held || is_down { Phase::Handled } else { Phase::Flying }
}
