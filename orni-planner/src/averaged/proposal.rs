//! What the network sees, what its outputs mean, and asking it.
//!
//! Each step sees the state that the maneuvers so far lead to and the way to the goal, in the
//! vehicle's own sizes, and gives the next maneuver. A flight that first turns right is mirrored.
//! Stored models depend on every number here, and on [`Trims`].

use alloc::vec::Vec;

use orni_dynamics::averaged::Motion;
use orni_dynamics::{AveragedManeuver, AveragedModel};
use orni_math::{Real, Vector, sin_cos};
use orni_nn::Runner;
use orni_trajectory::{Meter, Refinement, Shooting};

use super::dubins::{Path, Pose};
use super::trims::{Task, Trims};
use crate::attempts::SKETCH_LENGTH;
use crate::proposer::{STEP_WORK, sigmoid};

pub(super) const INPUTS: usize = 20;
/// The logits of the tail, the frequency and the roll, and the log of the duration.
pub(super) const OUTPUTS: usize = 4;
/// A network output of 1 is this much of the log of the duration.
const DURATION_SCALE: f64 = 0.5;
/// The frequency's range starts this share of itself below 0, so that a glide is exactly one.
const GLIDE_BAND: f64 = 0.25;
/// The ways to the goal that the network is trained on, in the vehicle's natural lengths.
pub(super) const WAYS: [f64; 2] = [2.0, 18.0];

/// A task as the network sees it.
pub(super) struct View<'a> {
    task: &'a Task<'a>,
    trims: &'a Trims,
    /// The wind at the start (m/s).
    wind: [f64; 3],
    /// 1, or −1 if the flight is mirrored.
    side: f64,
}

impl<'a> View<'a> {
    pub(super) fn new(task: &'a Task<'a>, trims: &'a Trims) -> Self {
        let view = Self { task, trims, wind: task.wind.at(task.start.z), side: 1.0 };
        Self { side: if view.way(&task.start).1.first_turn() < 0.0 { -1.0 } else { 1.0 }, ..view }
    }

    /// The goal through the air in the heading's axes (m), and a short path to it. The network knows
    /// only still air, so the goal is moved upwind by the drift to come.
    fn way(&self, motion: &Motion<f64>) -> ([f64; 3], Path) {
        let offset = self.task.goal.position().plus(-1.0, [motion.x, motion.y, motion.z]);
        let ([x, y, z], (sin, cos)) = (
            offset.plus(-orni_math::length(offset) / self.trims.cruise.speed, self.wind),
            sin_cos(motion.heading),
        );
        let (ahead, left) = (x * cos + y * sin, self.side * (y * cos - x * sin));
        // A tighter turn than a route's, or a near miss of the goal would look like a whole circle.
        let radius = (0.6 * self.trims.radius).min(0.4 * Real::sqrt(ahead * ahead + left * left));
        ([ahead, left, z], Path::shortest(Pose::default(), [ahead, left], None, radius))
    }

    /// Whether the way to the goal is as long as those that the network was trained on.
    pub(super) fn is_familiar(&self) -> bool {
        let (goal, path) = self.way(&self.task.start);
        let way = self
            .trims
            .way_for(path.length(), goal[2] - self.trims.speed_height(self.task.start.speed));
        self.task.waypoints.is_empty() && (WAYS[0]..=WAYS[1]).contains(&(way / self.trims.length()))
    }

    /// The inputs with `left` maneuvers to come, and the duration that the output multiplies (s).
    pub(super) fn inputs(&self, motion: &Motion<f64>, left: usize) -> ([f32; INPUTS], f64) {
        let (Self { trims, task, side, .. }, ([ahead, aside, above], path)) =
            (self, self.way(motion));
        let (vehicle, length, cruise) = (task.model.vehicle(), trims.length(), trims.cruise);
        let (way, range) =
            (path.length().max(0.05 * length), Real::sqrt(ahead * ahead + aside * aside).max(1e-3));
        let spare = trims.speed_height(motion.speed) - above - trims.sink * way;
        let (slope, path_angle) = (libm::atan(above / way), motion.pitch - motion.attack);
        let usual = Real::sqrt(way * way + above * above)
            / (left as f64 * 0.5 * (motion.speed + cruise.speed));
        let features = [
            3.0 * (motion.speed / cruise.speed - 1.2),
            3.0 * path_angle,
            3.0 * (motion.attack + vehicle.wing.incidence) / vehicle.wing.stall_angle - 1.5,
            1.5 * motion.pitch_rate * trims.time,
            3.0 * side * motion.roll,
            10.0 * (motion.tail - cruise.tail),
            2.0 * motion.frequency / vehicle.limits.max_frequency.max(1e-3) - 1.0,
            libm::log(way / length) - 1.0,
            1.5 * ahead / range - 0.5,
            2.0 * aside / range,
            libm::tanh(8.0 * aside / range),
            0.5 * path.first_turn(),
            4.0 * slope,
            3.0 * (slope - path_angle),
            0.7 * libm::asinh(spare / (0.05 * length)),
            4.0 * spare / (way + length),
            (left as f64 - 6.5) / 3.5,
            3.0 / left as f64 - 1.0,
            1.5 * libm::log(usual / trims.time) + 1.0,
            f64::from(u8::from(task.planar)),
        ];
        (features.map(|feature| (feature as f32).clamp(-5.0, 5.0)), usual)
    }

    /// The values of the tail, the frequency and the roll at shares of 0 and 1.
    fn ranges(&self) -> [[f64; 2]; 3] {
        let limits = self.task.model.vehicle().limits;
        let roll = if self.task.planar { 0.0 } else { self.side * limits.max_roll };
        [
            [limits.min_tail, limits.max_tail],
            [-GLIDE_BAND * limits.max_frequency, limits.max_frequency],
            [-roll, roll],
        ]
    }

    fn maneuver(&self, outputs: &[f32], usual: f64) -> AveragedManeuver {
        let ranges = self.ranges();
        let [tail, frequency, roll] = [0, 1, 2]
            .map(|i| ranges[i][0] + (ranges[i][1] - ranges[i][0]) * f64::from(sigmoid(outputs[i])));
        AveragedManeuver {
            tail,
            frequency,
            roll,
            duration: usual * libm::exp(DURATION_SCALE * f64::from(outputs[3])).min(10.0),
        }
    }

    /// The outputs, after their sigmoids, that would give `maneuver`.
    #[cfg(feature = "train")]
    pub(super) fn targets(&self, maneuver: AveragedManeuver, usual: f64) -> [f32; OUTPUTS] {
        let ([tails, frequencies, rolls], AveragedManeuver { tail, frequency, roll, duration }) =
            (self.ranges(), maneuver);
        let share = |[low, high]: [f64; 2], value: f64| {
            if low == high { 0.5 } else { ((value - low) / (high - low)).clamp(0.0, 1.0) }
        };
        let frequency =
            if frequency < 0.01 * frequencies[1] { 0.0 } else { share(frequencies, frequency) };
        [
            share(tails, tail),
            frequency,
            share(rolls, roll),
            (libm::log(duration / usual) / DURATION_SCALE).max(-5.0),
        ]
        .map(|target| target as f32)
    }

    /// Writes the network's plan. It sees where each maneuver leads before it chooses the next.
    pub(super) fn propose(
        &self,
        network: &mut Runner,
        shooting: &Shooting<'_, AveragedModel>,
        refinement: &mut Refinement<AveragedModel>,
        meter: &mut Meter<'_>,
        maneuvers: &mut Vec<AveragedManeuver>,
    ) {
        network.reset();
        refinement.roll_out(shooting, SKETCH_LENGTH, meter, maneuvers, |index, motion, meter| {
            let (inputs, usual) = self.inputs(motion, SKETCH_LENGTH - index);
            meter.spend(2 * STEP_WORK).then(|| self.maneuver(network.step(&inputs), usual))
        });
    }
}
