//! Changes to a plan's flaps that no continuous optimiser can make.

use alloc::vec::Vec;

use orni_dynamics::Maneuver;

use super::scales::Context;
use super::seeds::EVEN_GLIDES;
use super::stages::{Attempts, Stages, Work};
use crate::attempts::Source;

/// The most rounds of adding flaps to the nearest miss, and of moving the best plan's.
const ADDING_ROUNDS: usize = 3;
const MOVING_ROUNDS: usize = 2;
/// Adding goes on while it leaves less than this share of the violation.
const WORTH_ADDING: f64 = 0.9;
/// Moving and packing go on while it leaves less than this share of the energy.
const WORTH_MOVING: f64 = 0.99;
/// A flap within this many strokes of the minimum duration may not be needed at all. An only flap that
/// has any room to shrink is needed, or it would have shrunk, so the second is for that.
const SHORT_FLAP: [f64; 2] = [0.75, 0.05];
/// The most rounds of shedding such flaps.
const SHEDDING_ROUNDS: usize = 6;
/// The flaps that do most for their energy, as strokes and a tail from a dive (0) to a stall (1). Each
/// stops before the part of a stroke that gives back lift, and a flap's phase starts afresh.
pub(super) const LONG_BURST: (f64, f64) = (1.39, 0.1);
const SHORT_BURST: (f64, f64) = (0.83, 0.4);
/// Beyond this many strokes, one more or less is too small a share to search for.
const MOST_BURST_STROKES: f64 = 16.0;
/// A plan is worth refining, and a number of bursts worth arranging in other ways, while it costs under
/// this many times the best. Fewer bursts are tried until two numbers in a row are not.
pub(super) const PROMISING: f64 = 1.08;

pub(super) fn has_flaps(maneuvers: &[Maneuver]) -> bool {
    maneuvers.iter().any(|maneuver| maneuver.is_flapping())
}

/// The wing's strokes in all.
pub(super) fn strokes(maneuvers: &[Maneuver]) -> f64 {
    maneuvers.iter().map(|maneuver| maneuver.frequency * maneuver.duration).sum()
}

/// Lets the nearest miss flap anywhere, and then what comes of that, until the goal is reached.
/// Returns whether that is what reached it.
pub(super) fn add(
    stages: &mut Stages,
    attempts: &mut Attempts<'_, '_>,
    context: &Context<'_>,
) -> bool {
    let (mut before, was_done) = (f64::INFINITY, attempts.is_done());
    for _ in 0..ADDING_ROUNDS {
        let violation = stages.take_nearest(&mut attempts.space.guess);
        if attempts.is_done() || violation > WORTH_ADDING * before {
            break;
        }
        before = violation;
        if attempts.space.guess.is_empty() {
            EVEN_GLIDES.sketch(context, &mut attempts.space.guess);
        }
        if attempts.takes_turn() {
            stages.refine(attempts, context, Source::search("flaps added"), Work::PlacingFlaps);
        }
    }
    attempts.is_done() && !was_done
}

/// Lowers the energy of a best plan that flaps, by flapping elsewhere.
pub(super) fn relocate(
    stages: &mut Stages,
    attempts: &mut Attempts<'_, '_>,
    context: &Context<'_>,
) {
    for _ in 0..MOVING_ROUNDS {
        let energy = attempts.best.energy;
        attempts.space.guess.clone_from(&attempts.best.maneuvers);
        if !may_improve(attempts) {
            return;
        }
        improve(stages, attempts, context, "flaps moved", Work::PlacingFlaps);
        if attempts.best.energy > WORTH_MOVING * energy {
            break;
        }
    }
}

/// Lowers the energy of a best plan that flaps, by flapping less.
pub(super) fn economise(
    stages: &mut Stages,
    attempts: &mut Attempts<'_, '_>,
    context: &Context<'_>,
) {
    let energy = attempts.best.energy;
    stages.bursts.clear();
    try_bursts(stages, attempts, context);
    match attempts.best.energy < WORTH_MOVING * energy {
        true => try_bursts(stages, attempts, context),
        false => shed(stages, attempts, context),
    }
}

/// Refinement can shrink a flap to its minimum but not remove it, so this tries gliding instead:
/// in place of all the short flaps, and if that fails, of fewer.
pub(super) fn shed(stages: &mut Stages, attempts: &mut Attempts<'_, '_>, context: &Context<'_>) {
    let alone = attempts.best.maneuvers.iter().filter(|m| m.is_flapping()).count() == 1;
    let (shortest, spare) = (context.limits.min_duration, SHORT_FLAP[usize::from(alone)]);
    let is_short = |m: &Maneuver| m.is_flapping() && m.duration < shortest + spare / m.frequency;
    let mut most = usize::MAX;
    for _ in 0..SHEDDING_ROUNDS {
        let guess = &mut attempts.space.guess;
        guess.clone_from(&attempts.best.maneuvers);
        let flaps = guess.iter_mut().filter(|maneuver| is_short(maneuver)).take(most);
        let shed = flaps.map(|flap| flap.frequency = 0.0).count();
        if shed == 0 || !may_improve(attempts) {
            return;
        }
        let cheaper = improve(stages, attempts, context, "short flaps shed", Work::Thorough);
        most = if cheaper { shed } else { shed / 2 };
    }
}

/// Makes the flaps over into ever fewer bursts, of which at most one is short.
fn try_bursts(stages: &mut Stages, attempts: &mut Attempts<'_, '_>, context: &Context<'_>) {
    let (mut most, mut fruitless) = (strokes(&attempts.best.maneuvers) + 0.1, 0);
    while (SHORT_BURST.0..MOST_BURST_STROKES).contains(&most) && fruitless < 2 {
        let long = (most / LONG_BURST.0) as usize;
        let short = long as f64 * LONG_BURST.0 + SHORT_BURST.0 < most;
        let count = long + usize::from(short);
        fruitless += 1;
        for bunched in [false, true].into_iter().take(count) {
            if !(may_improve(attempts) && stages.has_room(attempts.best.maneuvers.len() + count)) {
                return;
            }
            repack(
                context,
                &attempts.best.maneuvers,
                [long, count],
                bunched,
                &mut attempts.space.guess,
            );
            if burst_energy(stages, attempts, context) < PROMISING * attempts.best.energy {
                fruitless = 0;
            }
        }
        most = long as f64 * LONG_BURST.0 + if short { SHORT_BURST.0 } else { 0.0 } - 0.01;
    }
}

/// What the guess refines to (J), or infinity if that does not arrive. Two arrangements often come
/// to the same guess, which is refined only once.
fn burst_energy(
    stages: &mut Stages,
    attempts: &mut Attempts<'_, '_>,
    context: &Context<'_>,
) -> f64 {
    let numbers = attempts.space.guess.iter().flat_map(|m| [m.tail, m.frequency, m.duration]);
    let hash = numbers.fold(0u64, |hash, number| hash.rotate_left(7) ^ number.to_bits());
    if let Some(&(_, energy)) = stages.bursts.iter().find(|tried| tried.0 == hash) {
        return energy;
    }
    improve(stages, attempts, context, "flaps in bursts", Work::Exact);
    let plan = &attempts.space.candidate;
    let energy = if plan.arrives() { plan.energy } else { f64::INFINITY };
    if stages.bursts.len() < stages.bursts.capacity() {
        stages.bursts.push((hash, energy));
    }
    energy
}

/// Writes `plan` with its flaps made over into `count` bursts, of which the first are `long`. They are
/// spread as the flaps were, or `bunched` where the middle stroke was.
fn repack(
    context: &Context<'_>,
    plan: &[Maneuver],
    [long, count]: [usize; 2],
    bunched: bool,
    guess: &mut Vec<Maneuver>,
) {
    let (all, mut flown, mut placed) = (strokes(plan), 0.0, 0);
    guess.clear();
    for &maneuver in plan {
        flown += strokes(&[maneuver]) / all;
        let due =
            libm::round(count as f64 * if bunched { libm::round(flown) } else { flown }) as usize;
        if due == placed && !(bunched && maneuver.is_flapping()) {
            guess.push(Maneuver { frequency: 0.0, ..maneuver });
        }
        for index in placed..due {
            let (strokes, tail) = if index < long { LONG_BURST } else { SHORT_BURST };
            let duration = (strokes / maneuver.frequency).max(context.limits.min_duration);
            guess.push(Maneuver::flap(context.scales.tail_at(tail), maneuver.frequency, duration));
        }
        placed = due;
    }
}

fn may_improve(attempts: &Attempts<'_, '_>) -> bool {
    attempts.best.arrives() && has_flaps(&attempts.best.maneuvers) && !attempts.meter.is_exhausted()
}

/// Refines a guess that was made from the best plan, and returns whether it is cheaper.
fn improve(
    stages: &mut Stages,
    attempts: &mut Attempts<'_, '_>,
    context: &Context<'_>,
    name: &'static str,
    work: Work,
) -> bool {
    let (energy, route) = (attempts.best.energy, attempts.best.route);
    stages.refine(attempts, context, Source { name, route }, work);
    attempts.best.energy < energy
}
