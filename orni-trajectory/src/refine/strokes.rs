//! From flaps with averaged strokes to flaps that can be flown.

use alloc::vec::Vec;

use orni_dynamics::{Model, Segment};

/// Rounding starts as if this much of a stroke were owed, since too much flapping is easier to correct
/// than too little.
const LEAN: f64 = 0.28;
/// A flap that no flap follows does most for its energy if it stops this far through a stroke, after
/// either of the stroke's two peaks of thrust.
const LAST_PARTS: [f64; 2] = [0.42, 0.91];
/// It stops at the later if its strokes, with those owed, are this far past a whole number. Past the
/// second figure it begins another stroke.
const LAST_ROUNDING: [f64; 2] = [0.31, 0.61];
/// Slivers that come to less than this many strokes are not needed at all.
const NEEDLESS: f64 = 0.05;
/// The strokes of a flap that the solver has shrunk as far as it can.
const VANISHED: f64 = 0.02;

pub(super) fn has_strokes<M: Model>(model: &M, maneuvers: &[M::Maneuver]) -> bool {
    maneuvers.iter().any(|maneuver| model.stroke_frequency(&maneuver.control()).is_some())
}

/// Ends each flap where its averaged and true flights agree.
pub(super) fn round_strokes<M: Model>(model: &M, maneuvers: &mut [M::Maneuver]) {
    let mut owed = LEAN;
    for index in 0..maneuvers.len() {
        let maneuver = maneuvers[index];
        let Some(frequency) = model.stroke_frequency(&maneuver.control()) else { continue };
        let last =
            maneuvers.get(index + 1).is_none_or(|m| model.stroke_frequency(&m.control()).is_none());
        let strokes = maneuver.duration() * frequency + owed;
        let whole = libm::round(strokes).max(1.0);
        let flown = if last { last_strokes(strokes) } else { whole };
        (maneuvers[index], owed) =
            (maneuver.with_duration(flown / frequency), (strokes - whole).max(-0.5));
    }
}

/// Where a flap that no flap follows stops, for these averaged `strokes`.
fn last_strokes(strokes: f64) -> f64 {
    let before = libm::floor(strokes - LAST_ROUNDING[1]).max(0.0);
    before + LAST_PARTS[usize::from(strokes - before > 1.0 + LAST_ROUNDING[0])]
}

/// Drops each flap of under `least` strokes, though not the longest if any is needed, and each glide
/// that has shrunk to under half of the minimum.
pub(super) fn drop_slivers<M: Model>(model: &M, least: f64, maneuvers: &mut Vec<M::Maneuver>) {
    let strokes = |m: &M::Maneuver| model.stroke_frequency(&m.control()).map(|f| f * m.duration());
    let all = maneuvers.iter().filter_map(strokes);
    let (longest, sum) =
        all.fold((0.0, 0.0), |(most, sum), one: f64| (one.max(most), sum + one - VANISHED));
    let least = if sum > NEEDLESS { least.min(longest) } else { least };
    let brief = 0.5 * model.min_duration();
    maneuvers.retain(|m| strokes(m).map_or(m.duration() >= brief, |strokes| strokes >= least));
}
