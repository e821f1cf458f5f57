//! Asking the network.

use alloc::vec::Vec;

use orni_dynamics::{FlightModel, Maneuver};
use orni_nn::Runner;
use orni_trajectory::{Meter, Refinement};

use super::coding::{DISTANCES, FLAP, Juncture, OUTPUTS, SLOPES, SPEEDS};
use super::scales::Context;
use super::seeds::sketch_length;
use crate::proposer::{STEP_WORK, sigmoid};

/// The chance that the flight must flap, or `None` if the problem is unlike those trained on.
pub(super) fn flap_chance(network: &mut Runner, context: &Context<'_>) -> Option<f32> {
    let Context { scales, task, .. } = context;
    let within = |[low, high]: [f64; 2], value| (low..=high).contains(&value);
    let known = within(DISTANCES, task.goal.x / scales.length())
        && within(SPEEDS, task.start.speed / scales.speed)
        && within(SLOPES, task.goal.z / task.goal.x);
    known.then(|| ask(network, context))
}

fn ask(network: &mut Runner, context: &Context<'_>) -> f32 {
    let start =
        Juncture { motion: context.task.start, left: sketch_length(context), flap_ahead: false };
    network.reset();
    sigmoid(network.step(&start.inputs(context, true))[FLAP])
}

/// Writes a plan that glides, or that flaps once. The network sees where each maneuver leads before
/// it chooses the next.
pub(super) fn propose(
    network: &mut Runner,
    context: &Context<'_>,
    mut flap_ahead: bool,
    refinement: &mut Refinement<FlightModel>,
    meter: &mut Meter<'_>,
    maneuvers: &mut Vec<Maneuver>,
) {
    ask(network, context);
    let count = sketch_length(context);
    refinement.roll_out(
        &context.shooting.averaging(),
        count,
        meter,
        maneuvers,
        |index, &motion, meter| {
            let (at, mut outputs) =
                (Juncture { motion, left: count - index, flap_ahead }, [0.0; OUTPUTS]);
            meter.spend(STEP_WORK).then_some(())?;
            outputs.copy_from_slice(network.step(&at.inputs(context, false)));
            let flap = flap_ahead && (outputs[FLAP] > 0.0 || at.left == 1);
            flap_ahead &= !flap;
            Some(at.maneuver(context, outputs, flap))
        },
    );
}
