//! The network that proposes the default planner's maneuvers.

mod coding;
mod file;
#[cfg(feature = "train")]
mod lessons;
#[cfg(feature = "train")]
mod loss;
#[cfg(feature = "train")]
mod training;

use alloc::vec::Vec;

use orni_dynamics::{Maneuver, Vehicle};
use orni_nn::Runner;

#[cfg(feature = "train")]
pub use loss::TailLoss;
#[cfg(feature = "train")]
pub use training::{ProposerProgress, ProposerTraining};

use crate::budget::Meter;
use crate::hybrid::seeds::sketch_length;
use crate::refine::{Context, Polisher};
use coding::{DISTANCES, FLAP, Juncture, OUTPUTS, SPEEDS, sigmoid};

/// A network step takes as long as this many steps on lanes.
const STEP_WORK: usize = 10;

/// An LSTM that proposes continuous maneuvers for one vehicle; the fast path of a
/// [`HybridPlanner`](crate::HybridPlanner).
///
/// The default vehicle's is built in. `ProposerTraining` (feature `train`) makes one for any other.
#[derive(Clone, Debug)]
pub struct Proposer {
    vehicle: Vehicle,
    runner: Runner,
}

impl Proposer {
    /// The vehicle that it was trained for. A planner for any other does not use it.
    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// The chance that the flight must flap, or `None` if the problem is unlike those trained on.
    pub(crate) fn flap_chance(&mut self, context: &Context<'_>) -> Option<f32> {
        let Context { scales, task, .. } = context;
        let within = |[low, high]: [f64; 2], value| (low..=high).contains(&value);
        let known = within(DISTANCES, task.goal.x / scales.length())
            && within(SPEEDS, task.start.speed / scales.speed)
            && within([-1.3, 0.5], task.goal.z / task.goal.x);
        known.then(|| self.ask(context))
    }

    fn ask(&mut self, context: &Context<'_>) -> f32 {
        let start = Juncture {
            motion: context.task.start,
            left: sketch_length(context),
            flap_ahead: false,
        };
        self.runner.reset();
        sigmoid(self.runner.step(&start.inputs(context, true))[FLAP])
    }

    /// Writes a plan that glides, or that flaps once, and has `polisher` scout each maneuver but the
    /// last to choose the next.
    pub(crate) fn propose(
        &mut self,
        context: &Context<'_>,
        flap: bool,
        polisher: &mut Polisher,
        meter: &mut Meter<'_>,
        maneuvers: &mut Vec<Maneuver>,
    ) {
        self.ask(context);
        let (context, count) = (&Context { averaged: true, ..*context }, sketch_length(context));
        let mut at = Juncture { motion: context.task.start, left: count, flap_ahead: flap };
        maneuvers.clear();
        while meter.spend(STEP_WORK) {
            let mut outputs = [0.0; OUTPUTS];
            outputs.copy_from_slice(self.runner.step(&at.inputs(context, false)));
            let flap_now = at.flap_ahead && (outputs[FLAP] > 0.0 || at.left == 1);
            let maneuver =
                context.task.limits.clamp(at.maneuver(context, outputs, flap_now), at.left == 1);
            maneuvers.push(maneuver);
            let scout = || polisher.scout(context, count - at.left, maneuver, meter);
            let Some(motion) = (at.left > 1).then(scout).flatten() else {
                break;
            };
            at = Juncture { motion, left: at.left - 1, flap_ahead: at.flap_ahead && !flap_now };
        }
    }
}
