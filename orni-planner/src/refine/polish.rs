//! From rough maneuvers to a verified plan.

use alloc::vec::Vec;

use orni_dynamics::lanes::Motion;
use orni_dynamics::{Flight, Maneuver, Violation};

use super::solver::Solver;
use super::variables::SHORTEST;
use super::{Context, Shaping};
use crate::budget::Meter;
use crate::verify::verify_within;
use crate::{Fault, Goal, Plan, Problem};

/// The violation to get under, unless the tolerance asks for less (m).
const AIM: f64 = 0.015;
/// A verified flight further than this from what the lanes expect is not corrected (m).
const CORRECTABLE: f64 = 0.1;

/// A violation that the swing within a stroke cannot make up (m).
const HOPELESS: f64 = 1.0;

/// How hard to work on a plan.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// Iterations spent on lowering the energy.
    pub descents: usize,
    /// Whether to settle the number of wing strokes first.
    pub recount_strokes: bool,
    pub shaping: Shaping,
    /// The first maneuvers, which have just been [scouted](Polisher::scout) and need no new flight.
    pub scouted: usize,
}

impl Effort {
    /// For a plan that is nearly the best already.
    pub(crate) const TOUCH: Self = Self { descents: 0, ..Self::EXACT };
    pub(crate) const BRISK: Self = Self { descents: 20, ..Self::THOROUGH };
    pub(crate) const EXACT: Self = Self { recount_strokes: false, ..Self::THOROUGH };
    pub(crate) const THOROUGH: Self = Self {
        descents: 60,
        recount_strokes: true,
        scouted: 0,
        shaping: Shaping { evenness: 0.0, reserve: 0.0 },
    };
}

#[derive(Clone)]
pub(crate) struct Polisher {
    solver: Solver,
}

impl Polisher {
    /// Optimises up to `window` maneuvers at once.
    pub(crate) fn new(window: usize) -> Self {
        Self { solver: Solver::new(window) }
    }

    /// Flies the maneuver at `index` of a plan that is being written, and returns where it ends.
    pub(crate) fn scout(
        &mut self,
        context: &Context<'_>,
        index: usize,
        maneuver: Maneuver,
        meter: &mut Meter<'_>,
    ) -> Option<Motion<f64>> {
        self.solver.course.replace(context, index, maneuver, meter)
    }

    /// Refines `plan.maneuvers` in place, for better or worse, and verifies them.
    pub(crate) fn polish(
        &mut self,
        mut context: Context<'_>,
        problem: &Problem,
        effort: Effort,
        meter: &mut Meter<'_>,
        plan: &mut Plan,
    ) {
        let first = self.hold_to_path(&mut context, &mut plan.maneuvers, meter);
        let mut violation = self.optimise(&context, &mut plan.maneuvers, first, effort, meter);
        verify_within(context.model, problem, meter, plan);
        // The lanes are coarser than the verifying flight, but their error hardly moves with a small
        // change of plan, so it can be measured and aimed off.
        for _ in 0..3 {
            if plan.is_reached() || !(violation <= CORRECTABLE) || !meter.spend(0) {
                break;
            }
            let [x, z] = context.task.origin;
            let end = Motion::from(plan.end.at(plan.end.x - x, plan.end.z - z));
            // Rounded, since the last bits of the end depend on where the problem lies.
            let gap = |verified: f64, lanes: f64| libm::round((verified - lanes) * 1e4) / 1e4;
            context.bias = end.zip(self.solver.course.end(&context), gap);
            if plan.fault != Some(Fault::Miss) {
                context.caution *= 2.0;
            }
            let (window, aim) = (&mut plan.maneuvers[first..], 0.5 * aim(&context));
            violation = self.solver.solve(&context, window, Effort::TOUCH, aim, meter);
            verify_within(context.model, problem, meter, plan);
        }
    }

    /// Optimises the maneuvers from `first` on lanes alone, and returns the violation that is left.
    fn optimise(
        &mut self,
        context: &Context<'_>,
        maneuvers: &mut Vec<Maneuver>,
        first: usize,
        mut effort: Effort,
        meter: &mut Meter<'_>,
    ) -> f64 {
        if effort.recount_strokes && maneuvers[first..].iter().any(|m| m.is_flapping()) {
            let averaged = Context { averaged: true, ..*context };
            let violation = self.solve(&averaged, &mut maneuvers[first..], effort, meter);
            round_strokes(&mut maneuvers[first..]);
            effort.scouted = 0;
            effort.descents = if violation < HOPELESS { effort.descents.div_ceil(2) } else { 0 };
        }
        loop {
            let violation = self.solve(context, &mut maneuvers[first..], effort, meter);
            // Once the last maneuver has shrunk away, the one before it may be short in its turn.
            let shortest = 1.01 * context.task.limits.min_duration;
            match maneuvers[first..] {
                [.., before, last]
                    if last.duration < 2.0 * SHORTEST
                        && before.duration < shortest
                        && meter.spend(0) =>
                {
                    maneuvers.pop();
                    effort.scouted = 0;
                }
                _ => return violation,
            }
        }
    }

    /// One run of the solver. Returns the violation that is left.
    pub(crate) fn solve(
        &mut self,
        context: &Context<'_>,
        maneuvers: &mut [Maneuver],
        effort: Effort,
        meter: &mut Meter<'_>,
    ) -> f64 {
        let aim = if context.averaged { 2.0 * AIM } else { aim(context) };
        self.solver.solve(context, maneuvers, effort, aim, meter)
    }

    /// Works along a plan that is too long to optimise at once, half a window at a time, so that the
    /// verifying flight keeps to the lanes' path. Returns where the last window starts, and makes
    /// that the context's start.
    fn hold_to_path(
        &mut self,
        context: &mut Context<'_>,
        maneuvers: &mut [Maneuver],
        meter: &mut Meter<'_>,
    ) -> usize {
        let (window, task) = (self.solver.capacity(), context.task);
        let last_window = maneuvers.len().saturating_sub(window);
        let mut flight = Flight::new(context.model, task.start.into()).with_wind(task.wind);
        let (mut first, mut scouted, mut waypoint) = (0, 0, Some(task.start));
        while first < last_window && meter.spend(0) {
            for &maneuver in &maneuvers[scouted..first + window] {
                waypoint = waypoint.and_then(|at| Some(context.shoot(at, maneuver, meter)?.end()));
            }
            scouted = first + window;
            if let Some(Motion { x, z, .. }) = waypoint {
                let mut leg = *context;
                leg.task.goal = Goal::at(x, z);
                let part = &mut maneuvers[first..scouted];
                self.solver.solve(&leg, part, Effort::TOUCH, 2.0 * AIM, meter);
                part[window - 1] = task.limits.clamp(part[window - 1], false);
            }
            let next = last_window.min(first + window / 2);
            for &maneuver in &maneuvers[first..next] {
                // A flight that fails here fails again in verification, which reports it.
                let _ = flight
                    .fly(maneuver, |_| meter.spend(1).then_some(()).ok_or(Violation::Duration));
            }
            (first, context.task.start) = (next, flight.state().into());
        }
        last_window
    }
}

fn aim(context: &Context<'_>) -> f64 {
    AIM.min(0.3 * context.task.goal.tolerance)
}

/// Makes each flap a whole number of strokes, where averaged and true flights agree. It leans towards
/// more flapping, since too much is easier to correct than too little.
fn round_strokes(maneuvers: &mut [Maneuver]) {
    let mut owed = 0.25;
    for flap in maneuvers.iter_mut().filter(|maneuver| maneuver.is_flapping()) {
        let strokes = flap.duration * flap.frequency + owed;
        let whole = libm::round(strokes).max(1.0);
        (flap.duration, owed) = (whole / flap.frequency, (strokes - whole).max(-0.5));
    }
}
