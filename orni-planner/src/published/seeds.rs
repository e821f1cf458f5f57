//! Rough plans for refinement to start from, when no network has one.

use alloc::vec::Vec;

use orni_dynamics::Maneuver;

use super::division::duration;
use super::flaps::LONG_BURST;
use super::maneuver_set::ManeuverSet;
use super::scales::Context;
use super::search::{Guide, Sweep};
use crate::attempts::{HybridSettings, SKETCH_LENGTH};

/// One attempt at a plan.
#[derive(Clone, Copy)]
pub(crate) enum Seed {
    /// A tree search with this many levels to the goal, and this share of the planner's bands.
    Tree { flap: bool, levels: f64, share: f64 },
    /// A tree search with steps short enough to thread obstacles, however far the goal is.
    FineTree { flap: bool },
    /// The widest search with flaps, in long steps. A short flight has no room for them.
    CoarseTree,
    /// Even glides at about this tail, from a dive (0) to a stall (1), ending in a flare or not.
    Glides { tail: f64, flare: bool },
    /// Glides that take this many natural times, for a headwind that leaves the distance no guide.
    Lingering { times: f64 },
    /// A glide, then the flapping that the missing height calls for, then a zoom to the goal.
    LateFlap,
    /// The flapping first and in several parts, for a fast start or a climb.
    EarlyFlap,
    /// Flapping all the way, at this tail and this share of the range of frequency.
    Flaps { tail: f64, vigour: f64 },
    /// Bursts of flapping all the way, at this tail and for this share of a glide's time.
    Bursts { tail: f64, share: f64 },
}

/// The share of the bands that a quick search has.
const NARROW: f64 = 0.125;
/// The levels of the coarse search.
const COARSE: f64 = 9.0;

/// The first gliding attempts, which are all that most sites need.
pub(super) const FIRST_GLIDES: [Seed; 5] = [
    Seed::Tree { flap: false, levels: 12.0, share: NARROW },
    Seed::Lingering { times: 3.0 },
    Seed::Lingering { times: 4.0 },
    Seed::Lingering { times: 6.0 },
    Seed::Lingering { times: 10.0 },
];

/// The plainest sketch.
pub(super) const EVEN_GLIDES: Seed = Seed::Glides { tail: 0.5, flare: true };

/// The other gliding attempts, cheapest first.
pub(super) const GLIDING: [Seed; 6] = [
    EVEN_GLIDES,
    Seed::Tree { flap: false, levels: 18.0, share: 0.5 },
    Seed::Glides { tail: 0.8, flare: true },
    Seed::Glides { tail: 0.15, flare: false },
    Seed::Tree { flap: false, levels: 26.0, share: 1.0 },
    Seed::FineTree { flap: false },
];

/// Flapping attempts.
pub(super) const FLAPPING: [Seed; 11] = [
    Seed::LateFlap,
    Seed::EarlyFlap,
    Seed::Tree { flap: true, levels: 14.0, share: NARROW },
    Seed::Tree { flap: true, levels: 20.0, share: 0.5 },
    Seed::Flaps { tail: 0.35, vigour: 0.5 },
    Seed::FineTree { flap: true },
    Seed::Flaps { tail: 0.1, vigour: 0.2 },
    Seed::Flaps { tail: 0.6, vigour: 0.9 },
    Seed::Tree { flap: true, levels: 27.0, share: 1.0 },
    Seed::CoarseTree,
    Seed::Flaps { tail: 0.0, vigour: 0.9 },
];

/// Attempts for a slow flight with no height to dive from, where fresh strokes lift more than steady
/// flapping does.
pub(super) const BURSTS: [Seed; 2] =
    [Seed::Bursts { tail: 0.8, share: 0.85 }, Seed::Bursts { tail: 0.4, share: 0.8 }];
/// The most bursts in a sketch. A longer flight has time to gain speed instead.
const MOST_BURSTS: usize = 28;
/// Their share of the range of frequency, where no glide need come between them.
const BURST_VIGOUR: f64 = 0.4;

/// The height to spare for a glide to the goal (m), and about how long the flight takes (s).
pub(crate) fn outlook(Context { scales, task, wind, .. }: &Context<'_>) -> (f64, f64) {
    let spare = scales.spare_height(task.start.speed, [task.goal.x, task.goal.z], *wind);
    (spare, scales.flight_time(task.distance(), spare, *wind))
}

/// Whether the start has nearly the energy that the flattest glide would lose.
pub(crate) fn could_glide(context: &Context<'_>) -> bool {
    let Context { scales, task, wind, .. } = context;
    let doubt = 0.1 * scales.sink * task.goal.x + wind[0].abs() * scales.time;
    outlook(context).0 + doubt + task.goal.tolerance > 0.0
}

/// The maneuvers in a sketch or a proposal: fewer on a short flight, so that none need be shorter
/// than the minimum.
pub(crate) fn sketch_length(context: &Context<'_>) -> usize {
    let fitting = shortest_time(context) / (1.15 * context.limits.min_duration);
    (fitting as usize).clamp(2, SKETCH_LENGTH)
}

/// [`outlook`]'s time, or less if the start is fast (s).
fn shortest_time(context: &Context<'_>) -> f64 {
    let task = &context.task;
    outlook(context).1.min(task.distance() / task.ground_speed(&task.start))
}

impl Seed {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Tree { flap: false, .. } => "search of glides",
            Self::Tree { flap: true, .. } | Self::CoarseTree => "search with flaps",
            Self::FineTree { .. } => "fine search",
            Self::Glides { .. } => "even glides",
            Self::Lingering { .. } => "lingering glides",
            Self::LateFlap => "late flap",
            Self::EarlyFlap => "early flaps",
            Self::Flaps { .. } => "flaps all the way",
            Self::Bursts { .. } => "bursts all the way",
        }
    }

    /// The search to run, if this seed is a search that could find something new.
    pub(super) fn sweep<'a>(
        self,
        context: &Context<'a>,
        set: &'a ManeuverSet,
        settings: &HybridSettings,
    ) -> Option<Sweep<'a>> {
        let (scales, task, time) = (context.scales, &context.task, outlook(context).1);
        let shortest = 1.3 * context.limits.min_duration;
        let step = |levels: f64| time / (levels * (settings.window as f64 / 32.0).min(1.0));
        let (flap, step, share) = match self {
            // In empty air, a flight too short for more levels gains nothing from more bands.
            Self::Tree { levels, share, .. }
                if share > NARROW && task.site.is_empty() && step(levels) < shortest =>
            {
                return None;
            }
            Self::Tree { flap, levels, share } => (flap, step(levels), share),
            Self::CoarseTree if step(COARSE) > shortest => (true, step(COARSE), 1.0),
            Self::FineTree { flap } if !task.site.is_empty() && time > 20.0 * scales.time => {
                (flap, (0.75 * scales.time).max(1.5 * time / settings.max_maneuvers as f64), 0.5)
            }
            _ => return None,
        };
        let wide = !task.site.is_empty() && share > NARROW;
        Some(Sweep {
            set,
            may_flap: flap,
            time_step: step.max(shortest),
            bands: ((settings.bands as f64 * share) as usize).max(settings.bands.min(8)),
            corridor: if wide {
                f64::INFINITY
            } else {
                3.0 * scales.length() + 0.05 * task.distance()
            },
            max_levels: settings.max_maneuvers.min(4 + (3.0 * time / step) as usize),
            guide: Guide::Foresighted { scales, miss_price: 1.2 * scales.height_price },
        })
    }

    /// Writes the seed's maneuvers, if it is not a search.
    pub(crate) fn sketch(self, context: &Context<'_>, maneuvers: &mut Vec<Maneuver>) {
        let (scales, limits, (spare, time)) = (context.scales, context.limits, outlook(context));
        let count = sketch_length(context);
        let glide = |tail: f64, duration: f64| Maneuver::glide(scales.tail_at(tail), duration);
        let frequency_at = |vigour: f64| {
            limits.min_frequency + vigour * (limits.max_frequency - limits.min_frequency)
        };
        maneuvers.clear();
        match self {
            Self::Tree { .. } | Self::FineTree { .. } | Self::CoarseTree => {}
            Self::Glides { tail, flare } => {
                // A steeper path needs less of the tail that was chosen for a flat one.
                let steepness = (spare / (scales.sink * context.task.distance())).max(0.0);
                let (cruise, each) = (tail / (1.0 + 0.5 * steepness), time / count as f64);
                let flaring = |index: usize| flare && index + count / 6 >= count;
                maneuvers
                    .extend((0..count).map(|i| glide(if flaring(i) { 0.9 } else { cruise }, each)));
            }
            Self::Lingering { times } => {
                if context.wind[0] < -0.5 * scales.speed && times * scales.time > time {
                    let each = times * scales.time / SKETCH_LENGTH as f64;
                    maneuvers.resize(SKETCH_LENGTH, glide(0.6, each));
                }
            }
            Self::LateFlap | Self::EarlyFlap => {
                let wanted = scales.climb.duration * (0.3 - spare).max(0.2);
                // What does not fit in the time must come from flapping harder.
                let (flapping, zoom) =
                    (wanted.min(0.58 * time), (1.2 * scales.time).min(0.25 * time));
                let frequency =
                    scales.climb.frequency * libm::pow(wanted / flapping, 0.33).min(1.6);
                let flap = Maneuver::flap(scales.tail_at(0.33), frequency, flapping);
                let gliding =
                    (time - 1.65 * flapping - zoom).max((0.25 * time).min(2.5 * scales.time));
                let (zooms, glides) = (count / 4, count - count / 4 - 1);
                if matches!(self, Self::LateFlap) {
                    maneuvers.resize(glides, glide(0.55, gliding / glides as f64));
                    maneuvers.push(flap);
                } else {
                    // Flapping does most at speed, which a slow start must first dive for.
                    let dive = if context.task.start.speed < 1.2 * scales.speed {
                        gliding.min(1.5 * scales.time)
                    } else {
                        0.0
                    };
                    let flaps =
                        ((flapping * frequency / 3.0) as usize).clamp(1, glides.clamp(1, 4));
                    let after = (((gliding - dive) / scales.time) as usize)
                        .min(glides.saturating_sub(flaps));
                    maneuvers.extend((dive > 0.0).then_some(glide(0.45, dive)));
                    maneuvers.extend((0..flaps).map(|_| flap.lasting(flapping / flaps as f64)));
                    maneuvers
                        .extend((0..after).map(|_| glide(0.7, (gliding - dive) / after as f64)));
                }
                maneuvers.extend((0..zooms).map(|_| glide(0.9, zoom / zooms as f64)));
            }
            Self::Flaps { tail, vigour } => {
                let flap = Maneuver::flap(
                    scales.tail_at(tail),
                    frequency_at(vigour),
                    0.8 * time / count as f64,
                );
                maneuvers.resize(count, flap);
            }
            Self::Bursts { tail, share } => {
                // A wing that keeps its phase starts a fresh stroke only after a glide.
                let (rests, least) = (context.shooting.whole_strokes, limits.min_duration);
                let frequency = frequency_at(if rests { 1.0 } else { BURST_VIGOUR });
                let each = (LONG_BURST.0 / frequency).max(least);
                let cycle =
                    [Maneuver::flap(scales.tail_at(tail), frequency, each), glide(tail, least)];
                let cycle = &cycle[..1 + usize::from(rests)];
                let count = libm::round(share * time / duration(cycle)) as usize;
                if count <= MOST_BURSTS.min(maneuvers.capacity() / cycle.len()) {
                    (0..count).for_each(|_| maneuvers.extend_from_slice(cycle));
                }
            }
        }
    }
}
