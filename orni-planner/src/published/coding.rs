//! What the network sees and what its outputs mean, in the vehicle's own scales.
//!
//! A proposal starts with a question, whose only output is the chance that the flight must flap.
//! Each later step sees the state that the maneuvers so far lead to, and gives the next maneuver.
//! Stored models depend on every number here.

use orni_dynamics::Maneuver;
use orni_dynamics::published::Motion;

use super::scales::Context;
use crate::proposer::sigmoid;

pub(super) const INPUTS: usize = 14;
/// The logits of the tail, of flapping and of the frequency, and the log of the duration.
pub(super) const OUTPUTS: usize = 4;
const TAIL: usize = 0;
pub(super) const FLAP: usize = 1;
pub(super) const FREQUENCY: usize = 2;
const DURATION: usize = 3;
/// A network output of 1 is this much of the log of the duration.
const DURATION_SCALE: f64 = 0.5;

/// The distances and starting airspeeds that the network is trained on, in the vehicle's scales.
pub(super) const DISTANCES: [f64; 2] = [1.4, 75.0];
pub(super) const SPEEDS: [f64; 2] = [0.14, 2.5];
/// The heights of its goals, per metre ahead.
pub(super) const SLOPES: [f64; 2] = [-1.3, 0.5];

/// A point of decision in a flight.
#[derive(Clone, Copy)]
pub(super) struct Juncture {
    pub motion: Motion<f64>,
    /// The maneuvers still to come, at least 1.
    pub left: usize,
    /// Whether one of them is meant to flap.
    pub flap_ahead: bool,
}

impl Juncture {
    /// The way to the goal through the air. The network knows only still air, so the goal is moved
    /// upwind by the drift to come.
    fn way(&self, Context { scales, task, wind, .. }: &Context<'_>) -> [f64; 2] {
        let way = [task.goal.x - self.motion.x, task.goal.z - self.motion.z];
        let spare = scales.spare_height(self.motion.speed, way, *wind);
        let time = scales.flight_time(way[0], spare, *wind);
        [(way[0] - wind[0] * time).max(0.05 * scales.length()), way[1] - wind[1] * time]
    }

    /// The duration that the network's output multiplies (s).
    fn usual_duration(&self, context: &Context<'_>) -> f64 {
        let [ahead, above] = self.way(context);
        libm::hypot(ahead, above)
            / (self.left as f64 * 0.5 * (self.motion.speed + context.scales.speed))
    }

    pub(super) fn inputs(&self, context: &Context<'_>, question: bool) -> [f32; INPUTS] {
        let (scales, motion, [ahead, above]) = (context.scales, self.motion, self.way(context));
        let spare = scales.spare_height(motion.speed, [ahead, above], [0.0; 2]);
        let (bearing, length) = (libm::atan2(above, ahead), scales.length());
        let features = [
            2.0 * (motion.speed / scales.speed - 1.4),
            3.0 * motion.path_angle + 0.5,
            motion.attack / context.task.model.vehicle().wing.stall_angle - 0.5,
            1.5 * motion.pitch_rate * scales.time,
            libm::log(ahead / length) - 1.5,
            4.0 * bearing + 0.6,
            0.7 * libm::asinh(spare / (0.1 * length)) - 1.0,
            2.0 * libm::tanh(spare / (scales.sink * ahead + 0.3 * length)),
            3.0 * (bearing - motion.path_angle),
            (self.left as f64 - 6.5) / 3.5,
            3.0 / self.left as f64 - 1.0,
            1.5 * libm::log(self.usual_duration(context) / scales.time) + 0.5,
            2.0 * f64::from(u8::from(self.flap_ahead)),
            2.0 * f64::from(u8::from(question)),
        ];
        features.map(|feature| (feature as f32).clamp(-5.0, 5.0))
    }

    pub(super) fn maneuver(
        &self,
        context: &Context<'_>,
        outputs: [f32; OUTPUTS],
        flap: bool,
    ) -> Maneuver {
        let between = |[low, high]: [f64; 2], logit| low + (high - low) * f64::from(sigmoid(logit));
        let stretch = libm::exp(DURATION_SCALE * f64::from(outputs[DURATION]));
        let [tails, frequencies] = ranges(context);
        Maneuver {
            tail: between(tails, outputs[TAIL]),
            frequency: if flap { between(frequencies, outputs[FREQUENCY]) } else { 0.0 },
            duration: self.usual_duration(context) * stretch.min(30.0),
        }
    }

    /// The outputs, after their sigmoids, that would give `maneuver`.
    #[cfg(feature = "train")]
    pub(super) fn targets(&self, context: &Context<'_>, maneuver: Maneuver) -> [f32; OUTPUTS] {
        let share = |[low, high]: [f64; 2], value: f64| {
            ((value - low) / (high - low).max(1e-9)).clamp(0.0, 1.0)
        };
        let [tails, frequencies] = ranges(context);
        let targets = [
            share(tails, maneuver.tail),
            f64::from(u8::from(maneuver.is_flapping())),
            share(frequencies, maneuver.frequency),
            (libm::log(maneuver.duration / self.usual_duration(context)) / DURATION_SCALE)
                .max(-5.0),
        ];
        targets.map(|target| target as f32)
    }
}

/// The ranges of the tail and the frequency.
fn ranges(context: &Context<'_>) -> [[f64; 2]; 2] {
    let limits = context.task.model.vehicle().limits;
    [context.scales.wide_tails(&limits), [limits.min_frequency, limits.max_frequency]]
}
