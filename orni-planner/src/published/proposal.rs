//! Asking the network.

use alloc::vec::Vec;

use orni_dynamics::published::Motion;
use orni_dynamics::{FlightModel, Maneuver};
use orni_nn::Runner;
use orni_trajectory::{Meter, Refinement};

use super::coding::{DISTANCES, FLAP, Juncture, OUTPUTS, SLOPES, SPEEDS};
use super::scales::Context;
use super::seeds::sketch_length;
use crate::proposer::{STEP_WORK, sigmoid};

/// Against this share of the gliding speed, drift no longer says where the goal lies in the air.
const STRONG_HEADWIND: f64 = 0.9;

/// The chance that the flight must flap, or `None` if the problem is unlike those trained on.
pub(super) fn flap_chance(network: &mut Runner, context: &Context<'_>) -> Option<f32> {
    let Context { scales, task, .. } = context;
    let within = |[low, high]: [f64; 2], value| (low..=high).contains(&value);
    let known = within(DISTANCES, task.goal.x / scales.length())
        && within(SPEEDS, task.start.speed / scales.speed)
        && within(SLOPES, task.goal.z / task.goal.x)
        && context.wind[0] > -STRONG_HEADWIND * scales.speed;
    known.then(|| ask(network, context))
}

fn ask(network: &mut Runner, context: &Context<'_>) -> f32 {
    let start =
        Juncture { motion: context.task.start, left: sketch_length(context), flap_ahead: false };
    network.reset();
    sigmoid(network.step(&start.inputs(context, true))[FLAP])
}

/// The number of maneuvers in a plan that glides, or that flaps once, and the policy that chooses
/// them. The network sees where each maneuver leads before it chooses the next.
pub(super) fn policy<'a>(
    network: &'a mut Runner,
    context: &'a Context<'_>,
    mut flap_ahead: bool,
) -> (usize, impl FnMut(usize, &Motion<f64>, &mut Meter<'_>) -> Option<Maneuver> + 'a) {
    ask(network, context);
    let count = sketch_length(context);
    let choose = move |index: usize, &motion: &Motion<f64>, meter: &mut Meter<'_>| {
        let (at, mut outputs) =
            (Juncture { motion, left: count - index, flap_ahead }, [0.0; OUTPUTS]);
        meter.spend(STEP_WORK).then_some(())?;
        outputs.copy_from_slice(network.step(&at.inputs(context, false)));
        let flap = flap_ahead && (outputs[FLAP] > 0.0 || at.left == 1);
        flap_ahead &= !flap;
        Some(at.maneuver(context, outputs, flap))
    };
    (count, choose)
}

/// Writes the [`policy`]'s plan, flown on lanes for `refinement` to go on from.
pub(super) fn propose(
    network: &mut Runner,
    context: &Context<'_>,
    flap: bool,
    refinement: &mut Refinement<FlightModel>,
    meter: &mut Meter<'_>,
    maneuvers: &mut Vec<Maneuver>,
) {
    let (count, choose) = policy(network, context, flap);
    refinement.roll_out(&context.shooting.averaging(), count, meter, maneuvers, choose);
}
