//! Cutting a guess into the stages that the stage-wise solver works best with.

use alloc::vec::Vec;

use orni_dynamics::Maneuver;

use super::flaps::has_flaps;
use super::scales::Context;
use super::stages::Work;

/// The longest glide to leave whole, in natural times: in a plan without flaps, and in one with them.
const GLIDE_PARTS: [f64; 2] = [0.35, 0.8];
/// It grows by this share of the flight's time: in the open, and where places along the way matter.
const GROWTH: [f64; 2] = [0.04, 0.005];
/// A guess that is near the best plan keeps parts this many times as long.
const BRIEF: f64 = 1.5;
/// The longest flap to leave whole, at the least, in natural times.
const FLAP_PART: f64 = 1.25;
/// How long a flap or a glide is when it is offered to the solver, in natural times.
const SLIVER: f64 = 0.02;
/// A glide's tail moves fastest within so many natural times of its start and of its end.
const ENDS: [f64; 2] = [0.85, 2.0];
/// A part there is halved if it lasts this many of the vehicle's shortest maneuvers.
const HALVABLE: f64 = 1.8;
/// Only the last maneuver may be brief, and a flick of the tail for this many natural times saves energy.
const FLICK: f64 = 0.12;

/// Divides `maneuvers` into no more than `room`, as suits the `work`.
pub(super) fn divide(
    context: &Context<'_>,
    work: Work,
    room: usize,
    maneuvers: &mut Vec<Maneuver>,
) {
    divide_evenly(context, work, room, maneuvers);
    if work != Work::PlacingFlaps {
        divide_ends(context, room, maneuvers);
    }
}

fn divide_ends(context: &Context<'_>, room: usize, maneuvers: &mut Vec<Maneuver>) {
    let (shortest, flick) = (context.limits.min_duration, FLICK * context.scales.time);
    let split = |maneuvers: &mut Vec<Maneuver>, index: usize, last_part: f64| {
        if maneuvers.len() < room {
            maneuvers[index].duration -= last_part;
            maneuvers.insert(index + 1, maneuvers[index].lasting(last_part));
        }
    };
    if !has_flaps(maneuvers) {
        let [first, last] = ENDS.map(|times| times * context.scales.time);
        let (time, mut after) = (duration(maneuvers), 0.0);
        for index in (0..maneuvers.len()).rev() {
            let whole = maneuvers[index].duration;
            if (after < last || time - after - whole < first) && whole > HALVABLE * shortest {
                split(maneuvers, index, 0.5 * whole);
            }
            after += whole;
        }
    }
    if maneuvers.last().is_some_and(|m| !m.is_flapping() && m.duration > shortest + flick) {
        split(maneuvers, maneuvers.len() - 1, flick);
    }
}

pub(super) fn duration(maneuvers: &[Maneuver]) -> f64 {
    maneuvers.iter().map(|maneuver| maneuver.duration).sum()
}

/// For placing flaps, a sliver of a flap comes before each part of a glide, and a sliver of a glide
/// after each part of a flap.
fn divide_evenly(context: &Context<'_>, work: Work, room: usize, maneuvers: &mut Vec<Maneuver>) {
    let (scales, count, flaps) = (context.scales, maneuvers.len(), work == Work::PlacingFlaps);
    let (time, site) = (duration(maneuvers), context.task.site);
    let open = !site.is_obstructed() && site.ground().len() <= 2;
    let usual = GLIDE_PARTS[usize::from(flaps || has_flaps(maneuvers))] * scales.time
        + GROWTH[usize::from(flaps || !open)] * time;
    let (per_part, spare) =
        if flaps { (2, (room / 2).saturating_sub(count)) } else { (1, room.saturating_sub(count)) };
    if spare == 0 {
        return;
    }
    let usual = if work == Work::Brief { BRIEF * usual } else { usual };
    let longest = usual.max(time / spare as f64).max(2.5 * context.limits.min_duration);
    // Each part of a flap starts its strokes afresh.
    let flap_part = if work == Work::Exact { f64::INFINITY } else { FLAP_PART * scales.time };
    let parts = |m: &Maneuver| {
        let longest = if m.is_flapping() { longest.max(flap_part) } else { longest };
        (libm::ceil(m.duration / longest) as usize).max(1)
    };
    let slots = |m: &Maneuver| parts(m) * per_part;
    let sliver = Maneuver::flap(scales.tail_at(0.4), scales.climb.frequency, SLIVER * scales.time);
    // From the end, so that nothing is written over before it is read.
    let mut end = maneuvers.iter().map(slots).sum();
    maneuvers.resize(end, sliver);
    for index in (0..count).rev() {
        let whole = maneuvers[index];
        let (first, part) =
            (end - slots(&whole), whole.lasting(whole.duration / parts(&whole) as f64));
        for (place, slot) in maneuvers[first..end].iter_mut().enumerate() {
            *slot = match (flaps, whole.is_flapping(), place % 2) {
                (true, false, 0) => sliver,
                (true, true, 1) => Maneuver::glide(scales.tail_at(0.7), sliver.duration),
                _ => part,
            };
        }
        end = first;
    }
}
