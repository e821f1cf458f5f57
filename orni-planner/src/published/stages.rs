//! Giving a guess to the stage-wise solver.

use alloc::vec::Vec;

use orni_dynamics::{FlightModel, Maneuver};
use orni_trajectory::{Effort, LongRefinement, Meter};

use super::division::{divide, duration};
use super::flaps::{PROMISING, has_flaps};
use super::scales::{Context, Scales};
use crate::attempts::{self, HybridSettings, Source};

pub(super) type Attempts<'a, 'b> = attempts::Attempts<'a, 'b, FlightModel>;

/// How far past a solid to look for another way round it, in natural lengths.
const DETOURS: [f64; 4] = [0.3, 0.6, 1.0, 1.6];
/// Settings with no more room than this many maneuvers cannot hold a divided plan.
const LEAST_ROOM: usize = 48;
/// A glide keeps near its linear model, so its first step need be damped only this much.
const GLIDE_DAMPING: f64 = 0.022;
/// A glide of fewer natural times than this is refined to the same joules, not to the same share.
const SHORT_GLIDE: f64 = 3.0;
/// A guess that stalls with more violation than this is better left for the next.
const FAR: f64 = 2.0;
/// A microcontroller has no flash to spare for the stage-wise solver, so every use asks this.
const LINKED: bool = !cfg!(target_os = "none");

/// What a guess needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    /// It is near the best plan.
    Brief,
    /// It is rough.
    Thorough,
    /// It depends on where its strokes end.
    Exact,
    /// It may flap in the wrong places.
    PlacingFlaps,
}

/// The stage-wise solver. Settings that leave no room for it make do with the dense one.
pub(super) struct Stages {
    solver: Option<LongRefinement<FlightModel>>,
    room: usize,
    /// Of this call's plans that did not arrive, the one with the least violation, and that violation.
    nearest: (Vec<Maneuver>, f64),
    /// The hash of each arrangement of bursts that has been refined, and its energy (J).
    pub bursts: Vec<(u64, f64)>,
}

impl Stages {
    pub(super) fn new(HybridSettings { max_maneuvers: room, .. }: HybridSettings) -> Self {
        let solver = (room > LEAST_ROOM && LINKED).then(|| LongRefinement::new(room));
        let kept = if solver.is_some() { room } else { 0 };
        let (nearest, bursts) = (Vec::with_capacity(kept), Vec::with_capacity(kept));
        Self { solver, room, nearest: (nearest, f64::INFINITY), bursts }
    }

    /// Makes the nearest miss the `guess` and forgets it. Returns its violation.
    pub(super) fn take_nearest(&mut self, guess: &mut Vec<Maneuver>) -> f64 {
        guess.clone_from(&self.nearest.0);
        self.nearest.0.clear();
        core::mem::replace(&mut self.nearest.1, f64::INFINITY)
    }

    /// Whether a plan may hold this many maneuvers.
    pub(super) fn has_room(&self, maneuvers: usize) -> bool {
        maneuvers <= self.room
    }

    /// As [`Attempts::refine`].
    pub(super) fn refine(
        &mut self,
        attempts: &mut Attempts<'_, '_>,
        context: &Context<'_>,
        source: Source,
        work: Work,
    ) -> bool {
        let Some(solver) = self.solver.as_mut().filter(|_| LINKED) else {
            return match work {
                Work::Brief => attempts.refine(source, Effort::BRISK),
                Work::Thorough => attempts.refine(source, Effort::THOROUGH),
                Work::Exact => attempts.refine(source, Effort::EXACT),
                Work::PlacingFlaps => false,
            };
        };
        let glides = work == Work::Thorough && !has_flaps(&attempts.space.guess);
        let length = duration(&attempts.space.guess) / context.scales.time;
        let (descents, cost_tolerance) = match work {
            Work::Brief => (3, 5e-3),
            Work::Exact => (30, 3e-4),
            Work::Thorough if glides => (30, 7e-5 * (SHORT_GLIDE / length).max(1.0)),
            Work::Thorough | Work::PlacingFlaps => (15, 1e-3),
        };
        let mut effort = Effort {
            descents,
            cost_tolerance,
            recount_strokes: work != Work::Exact,
            place_flaps: work == Work::PlacingFlaps,
            far_violation: FAR,
            shaping: attempts.shaping,
            ..Effort::THOROUGH
        };
        if attempts.is_done() {
            effort.cutoff = PROMISING * attempts.best.energy;
        }
        let (mut shooting, scaling) =
            (context.shooting, Scales::for_glides(*context.shooting.scaling));
        if glides {
            (shooting.scaling, effort.damping) = (&scaling, GLIDE_DAMPING);
        }
        attempts.attempt(source, |ending, problem, meter, plan| {
            divide(context, work, self.room, &mut plan.maneuvers);
            let summary = solver.refine(ending, shooting, problem, &[], effort, meter, plan);
            if !plan.arrives() && summary.violation < self.nearest.1 {
                self.nearest.0.clone_from(&plan.maneuvers);
                self.nearest.1 = summary.violation;
            }
            summary
        })
    }

    /// Whether the last plan was held back by a solid that it could pass on the other side.
    pub(super) fn has_another_way(&self, context: &Context<'_>, meter: &mut Meter<'_>) -> bool {
        let (task, length) = (&context.task, context.scales.length());
        self.solver.iter().flat_map(LongRefinement::tight_spots).any(|(chord, above)| {
            DETOURS.into_iter().any(|lengths| {
                let rise = if above { lengths * length } else { -lengths * length };
                let detour = chord.map(|[x, y, z]| [x, y, z + rise]);
                task.site.room(task.origin, detour, 0.1, meter) > 0.0
            })
        })
    }
}
