//! The filter's state: the vehicle's motion, and the disturbances that act on it.

use orni_math::LANES;

use crate::flights::Sighting;
use crate::rotation::{Vector, axes, dot};

/// x, y and z, measured from the last sighting so that `f32` is precise enough (m).
pub(crate) const POSITION: usize = 0;
pub(crate) const ROLL: usize = 3;
pub(crate) const PITCH: usize = 4;
pub(crate) const HEADING: usize = 5;
/// The states before this one are those that a pose measures.
pub(crate) const MEASURED: usize = 6;
pub(crate) const U: usize = 6;
pub(crate) const W: usize = 7;
pub(crate) const PITCH_RATE: usize = 8;
/// Along x, y and z (m/s).
pub(crate) const WIND: usize = 9;
/// The stroke's swing in lift and in pitching moment, as accelerations at full frequency. Each is
/// a pair that turns once in a stroke, and the first of the pair is the present value.
pub(crate) const LIFT_RIPPLE: usize = 12;
pub(crate) const MOMENT_RIPPLE: usize = 14;
/// The states before this one are uncertain. The actuators follow from their commands alone.
pub(crate) const ESTIMATED: usize = 16;
pub(crate) const TAIL: usize = 16;
pub(crate) const FREQUENCY: usize = 17;
pub(crate) const STATES: usize = 18;

pub(crate) type State = [f32; STATES];
/// A state in each lane.
pub(crate) type States = [[f32; LANES]; STATES];

/// The estimated states that a sighting suggests, in still air.
pub(crate) fn sighted(sighting: &Sighting) -> [f32; ESTIMATED] {
    let [forward, _, down] = axes(sighting.pose.attitude);
    let mut state = [0.0; ESTIMATED];
    state[ROLL..MEASURED].copy_from_slice(&sighting.pose.attitude);
    (state[U], state[W]) = (dot(forward, sighting.velocity), dot(down, sighting.velocity));
    state.map(|value| value as f32)
}

/// The change in state that a gust of 1 m/s brings: along the heading, across it, and upwards.
/// The ground velocity stays as it was, and the nose swings round to keep the sideslip at zero.
pub(super) fn gusts(state: &State) -> [[f64; ESTIMATED]; 3] {
    let attitude: Vector = [ROLL, PITCH, HEADING].map(|i| state[i].into());
    let [forward, right, down] = axes(attitude);
    let level = forward[0].hypot(forward[1]);
    let ahead = [forward[0] / level, forward[1] / level, 0.0];
    let (sin_roll, cos_roll) = (-right[2] / level, -down[2] / level);
    let speed = f64::from(state[U]) + f64::from(state[W]) * cos_roll * forward[2] / level;
    [ahead, [-ahead[1], ahead[0], 0.0], [0.0, 0.0, 1.0]].map(|gust| {
        let (mut change, yaw) = ([0.0; ESTIMATED], -dot(right, gust) / speed);
        change[WIND..][..3].copy_from_slice(&gust);
        (change[U], change[W]) = (-dot(forward, gust), -dot(down, gust));
        (change[PITCH], change[HEADING]) = (-yaw * sin_roll, -yaw * cos_roll / level);
        change
    })
}
