//! A flight as a list of integration steps, each with its commands and what was measured.

use std::array::from_fn;

use orni_dynamics::{AveragedModel, AveragedState, Model};

use super::smooth::Motion;
use crate::log::{Channel, Log, Pose};
use crate::rotation::{Vector, difference, length};

/// The longest step (s), and the fewest steps in a wing stroke.
const MAX_STEP: f64 = 0.02;
const STEPS_PER_STROKE: f64 = 6.0;
/// A gap that is this share longer than a step, as from jitter in the stamps, still takes just one.
const SLACK: f64 = 0.25;
/// The shortest step (s), which bounds the work for a second of flight.
const MIN_STEP: f64 = 5e-4;
/// How long before a flight its commands are replayed, to bring the actuators to their state (s).
const LEAD_IN: f64 = 0.5;

/// A stretch of time over which the commands are taken as constant.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// Its length (s).
    pub(crate) duration: f64,
    /// The mean tail, frequency and roll commands.
    pub(crate) command: [f64; 3],
    /// The pose at its end, if one was logged.
    pub(crate) sighting: Option<Sighting>,
    /// The mean of the power samples nearer its end than any other step's (W).
    pub(crate) power: Option<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub(crate) pose: Pose,
    /// The change in position since the last sighting (m).
    pub(crate) moved: Vector,
    /// The smoothed velocity, which only serves to start the filter (m/s).
    pub(crate) velocity: Vector,
}

/// The steps through `motions`, after a lead-in that ends at the first of them.
pub(super) fn steps(log: &Log, motions: &[Motion], model: &AveragedModel) -> Vec<Step> {
    let guess = model.vehicle();
    let mut last = motions[0];
    last.pose.time -= LEAD_IN;
    let mut steps = Vec::new();
    for (index, motion) in motions.iter().enumerate() {
        let gap = motion.pose.time - last.pose.time;
        let count = (gap / longest_step(model, length(motion.velocity)) - SLACK).ceil().max(1.0);
        let duration = gap / count;
        for part in 0..count as usize {
            let start = last.pose.time + part as f64 * duration;
            let mean = |channel| held_mean(log.channel(channel), start, start + duration);
            // With no command logged, this is the one under which the roll follows the log's.
            let following = || {
                let share = (part as f64 + 0.5) / count;
                let [roll, rate] =
                    from_fn(|i| last.roll[i] + share * (motion.roll[i] - last.roll[i]));
                roll + guess.actuators.roll_lag * rate
            };
            let command = [
                mean(Channel::Tail).unwrap_or(0.0),
                mean(Channel::Frequency).unwrap_or(0.0).max(0.0),
                mean(Channel::Roll).unwrap_or_else(following),
            ];
            let power = sample_mean(log.channel(Channel::Power), start + 0.5 * duration, duration);
            steps.push(Step {
                duration,
                command,
                sighting: None,
                power: power.filter(|_| index > 0),
            });
        }
        let moved = difference(motion.pose.position, last.pose.position);
        if let Some(step) = steps.last_mut() {
            step.sighting = Some(Sighting { pose: motion.pose, moved, velocity: motion.velocity });
        }
        last = *motion;
    }
    steps
}

fn longest_step(model: &AveragedModel, speed: f64) -> f64 {
    // Long after a command, only the airframe's own motion limits the step.
    let (motion, elapsed) = (AveragedState::level(speed).into(), 1.0);
    let fastest = model.time_constant(&motion, &Default::default(), &Default::default(), elapsed);
    let stroke = model.vehicle().limits.max_frequency.recip();
    fastest.min(stroke / STEPS_PER_STROKE).clamp(MIN_STEP, MAX_STEP)
}

/// The mean from `start` to `end` of values that each hold until the next.
pub(super) fn held_mean(samples: &[[f64; 2]], start: f64, end: f64) -> Option<f64> {
    let next = samples.partition_point(|sample| sample[0] <= start);
    let mut value = samples.get(next.saturating_sub(1))?[1];
    let mut mean = value;
    for &[time, new] in samples[next..].iter().take_while(|sample| sample[0] < end) {
        mean += (new - value) * (end - time) / (end - start);
        value = new;
    }
    Some(mean)
}

fn sample_mean(samples: &[[f64; 2]], start: f64, duration: f64) -> Option<f64> {
    let [first, end] =
        [start, start + duration].map(|time| samples.partition_point(|s| s[0] < time));
    let sum: f64 = samples[first..end].iter().map(|sample| sample[1]).sum();
    (first < end).then(|| sum / (end - first) as f64)
}
