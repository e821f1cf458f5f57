//! Maneuvers that roughly follow predicted states.

use alloc::vec::Vec;

use orni_dynamics::published::Motion;
use orni_dynamics::{Maneuver, State};

use super::maneuver_set::ManeuverSet;
use super::scales::Context;
use orni_trajectory::Meter;

/// Flapping must follow this much better than gliding to be chosen (m).
const FLAP_HANDICAP: f64 = 2.5;
/// A step is judged by where its velocity leads this long afterwards, which damps the chase (s).
const LOOK_AHEAD: f64 = 0.4;

pub(crate) fn follow(
    context: &Context<'_>,
    set: &ManeuverSet,
    states: &[State],
    meter: &mut Meter<'_>,
    maneuvers: &mut Vec<Maneuver>,
) {
    let (task, scales) = (&context.task, context.scales);
    let heading_for = |motion: Motion<f64>| {
        let ((sin, cos), reach) =
            (libm::sincos(motion.path_angle), LOOK_AHEAD * scales.time * motion.speed);
        [motion.x + reach * cos, motion.z + reach * sin]
    };
    maneuvers.clear();
    let mut motion = task.start;
    for state in states.iter().skip(1) {
        let target = Motion::from(state.at(state.x - task.origin[0], state.z - task.origin[2]));
        let (length, aim) =
            (libm::hypot(target.x - motion.x, target.z - motion.z), heading_for(target));
        let speed = (0.5 * (motion.speed + target.speed)).max(0.3 * scales.speed);
        let duration = (length / speed).min(20.0 * scales.time).max(context.limits.min_duration);
        let options = set.controls().iter().filter_map(|&(tail, frequency)| {
            let maneuver = Maneuver { tail, frequency, duration };
            let end = context.shooting.fly(motion, maneuver, meter)?;
            let [x, z] = heading_for(end);
            let handicap = if maneuver.is_flapping() { FLAP_HANDICAP } else { 0.0 };
            Some((libm::hypot(x - aim[0], z - aim[1]) + handicap, maneuver, end))
        });
        let Some((_, maneuver, end)) = options.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        maneuvers.push(maneuver);
        motion = end;
    }
}
