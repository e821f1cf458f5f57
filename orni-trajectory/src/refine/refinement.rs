//! From rough maneuvers to a verified plan.

use alloc::vec::Vec;

use orni_dynamics::{Flight, Model, ModelExt, Segment, Violation};
use orni_math::{Vector, each};
use orni_optim::{Sqp, SqpOptions, Stop, Summary};

use super::Effort;
use super::course::Course;
use super::program::{PlanProgram, price};
use super::strokes::{has_strokes, round_strokes};
use super::variables::{SHORTEST, Variables, confine};
use crate::{Fault, Goal, Meter, Overrun, Plan, Problem, Shooting, verify_within};

/// The violation to get under: this much (m), or this share of the goal's tolerance if that is less.
const AIM: (f64, f64) = (0.015, 0.3);
/// A plan that the solver leaves with more violation than this is not worth correcting further (m).
const CORRECTABLE: f64 = 0.1;
/// The most times that the lanes' error is measured and aimed off.
const CORRECTIONS: usize = 3;
/// Where a flap stops within its stroke moves the end by less than this (m). So a larger violation
/// with strokes averaged will remain with exact ones.
const STROKE_SWING: f64 = 1.0;

/// The memory of the optimiser. Only [`new`](Self::new) allocates.
pub struct Refinement<M: Model> {
    window: usize,
    pub(super) course: Course<M>,
    variables: Variables<M>,
    solver: Sqp,
}

/// A derived clone would lose the spare capacity, and there is nothing else to keep.
impl<M: Model> Clone for Refinement<M> {
    fn clone(&self) -> Self {
        Self::new(self.window)
    }
}

impl<M: Model> Refinement<M> {
    /// Optimises up to `window` maneuvers at once, in memory that grows with the square of that.
    pub fn new(window: usize) -> Self {
        let variables = (M::Control::<f64>::LEN + 1) * window;
        Self {
            window,
            course: Course::with_capacity(window),
            variables: Variables::with_capacity(window),
            solver: Sqp::new(
                variables,
                Course::<M>::constraint_count(window),
                M::AXES + 3 + window,
            ),
        }
    }

    /// Writes up to `count` maneuvers, each chosen by `policy` from its place and the motion that the
    /// others lead to. If they are refined next, for the same task, they are not flown again.
    pub fn roll_out(
        &mut self,
        shooting: &Shooting<'_, M>,
        count: usize,
        meter: &mut Meter<'_>,
        maneuvers: &mut Vec<M::Maneuver>,
        mut policy: impl FnMut(usize, &M::Motion<f64>, &mut Meter<'_>) -> Option<M::Maneuver>,
    ) {
        maneuvers.clear();
        self.course.stages.clear();
        self.course.is_rollout = true;
        for index in 0..count.min(self.window) {
            let Some(maneuver) = policy(index, &self.course.end(shooting), meter) else { break };
            maneuvers.push(shooting.task.model.clamp_maneuver(maneuver, index + 1 == count));
            if index + 1 == count || !self.course.extend(shooting, maneuvers[index], meter) {
                break;
            }
        }
    }

    /// Refines `plan.maneuvers` in place, for better or worse, and verifies them against `problem`.
    /// A plan longer than the window is held to its path until its last window.
    pub fn refine(
        &mut self,
        mut shooting: Shooting<'_, M>,
        problem: &Problem<M::State>,
        effort: Effort,
        meter: &mut Meter<'_>,
        plan: &mut Plan<M>,
    ) -> Summary {
        let first = self.hold_to_path(&mut shooting, &mut plan.maneuvers, meter);
        self.finish(shooting, problem, first, effort, meter, plan)
    }

    /// Refines the maneuvers from `first` on, which start from the task's start, and verifies them all.
    pub(super) fn finish(
        &mut self,
        mut shooting: Shooting<'_, M>,
        problem: &Problem<M::State>,
        first: usize,
        effort: Effort,
        meter: &mut Meter<'_>,
        plan: &mut Plan<M>,
    ) -> Summary {
        let model = shooting.task.model;
        let mut summary = self.optimise(&shooting, &mut plan.maneuvers, first, effort, meter);
        verify_within(model, problem, meter, Overrun::Cut, plan);
        // The lanes are coarser than the verifying flight, but their error hardly moves with a small
        // change of plan, so it can be measured and aimed off.
        for _ in 0..CORRECTIONS {
            if plan.arrives() || !(summary.violation <= CORRECTABLE) || !meter.spend(0) {
                break;
            }
            let end = M::motion_of(plan.end);
            let end = M::moved_to(&end, M::position(&end).plus(-1.0, shooting.task.origin));
            // Through a state, so that both have their angles wrapped alike.
            let gap = end.plus(-1.0, M::motion_of(M::state_of(self.course.end(&shooting))));
            // Rounded, since the last bits of the end depend on where the problem lies.
            shooting.bias = each!(|i| libm::round(gap.at(i) * 1e5) / 1e5);
            if plan.fault != Some(Fault::Miss) {
                shooting.margins = shooting.margins.times(2.0);
            }
            let tolerance = 0.5 * aim(&shooting);
            summary = self
                .run(&shooting, &mut plan.maneuvers[first..], Effort::TOUCH, tolerance, meter)
                .after(summary);
            verify_within(model, problem, meter, Overrun::Cut, plan);
        }
        summary
    }

    /// Optimises the maneuvers from `first` on, on lanes alone.
    fn optimise(
        &mut self,
        shooting: &Shooting<'_, M>,
        maneuvers: &mut Vec<M::Maneuver>,
        first: usize,
        mut effort: Effort,
        meter: &mut Meter<'_>,
    ) -> Summary {
        let (model, mut summary) = (shooting.task.model, Summary::unstarted(Stop::Undefined));
        if effort.recount_strokes && has_strokes(model, &maneuvers[first..]) {
            summary = self.solve(&shooting.averaging(), &mut maneuvers[first..], effort, meter);
            round_strokes(model, &mut maneuvers[first..]);
            effort.descents =
                if summary.violation < STROKE_SWING { effort.descents.div_ceil(2) } else { 0 };
        }
        loop {
            summary = self.solve(shooting, &mut maneuvers[first..], effort, meter).after(summary);
            // Once the last maneuver has shrunk away, the one before it may be short in its turn.
            let vanished = |before: M::Maneuver, last: M::Maneuver| {
                last.duration() < 2.0 * SHORTEST && before.duration() < 1.01 * model.min_duration()
            };
            match maneuvers[first..] {
                [.., before, last] if vanished(before, last) && meter.spend(0) => maneuvers.pop(),
                _ => return summary,
            };
        }
    }

    /// One run of the solver on at most a window of `maneuvers`, with no verification.
    pub fn solve(
        &mut self,
        shooting: &Shooting<'_, M>,
        maneuvers: &mut [M::Maneuver],
        effort: Effort,
        meter: &mut Meter<'_>,
    ) -> Summary {
        let tolerance = if shooting.averaged { 2.0 * AIM.0 } else { aim(shooting) };
        self.run(shooting, maneuvers, effort, tolerance, meter)
    }

    fn run(
        &mut self,
        shooting: &Shooting<'_, M>,
        maneuvers: &mut [M::Maneuver],
        effort: Effort,
        tolerance: f64,
        meter: &mut Meter<'_>,
    ) -> Summary {
        let Self { course, variables, solver, .. } = self;
        confine(shooting, maneuvers);
        let kept = course.claim(shooting, maneuvers);
        if maneuvers.is_empty() || !course.fly(shooting, kept, maneuvers, meter) {
            return Summary::unstarted(if meter.is_exhausted() {
                Stop::OutOfBudget
            } else {
                Stop::Undefined
            });
        }
        variables.centre_on(shooting, maneuvers);
        let (price, mut options) = (price(shooting, course), SqpOptions::DEFAULT);
        (options.descents, options.tolerance) = (effort.descents, tolerance);
        options.cost_tolerance = effort.cost_tolerance;
        let shaping = effort.shaping;
        solver.solve(
            &mut PlanProgram { shooting, course, variables, maneuvers, meter, shaping, price },
            options,
        )
    }

    /// Works along a plan that is too long to optimise at once, half a window at a time, so that the
    /// verifying flight keeps to the lanes' path. Returns where the last window starts, and makes
    /// that the task's start.
    fn hold_to_path(
        &mut self,
        shooting: &mut Shooting<'_, M>,
        maneuvers: &mut [M::Maneuver],
        meter: &mut Meter<'_>,
    ) -> usize {
        let (window, task) = (self.window, shooting.task);
        let last_window = maneuvers.len().saturating_sub(window);
        let mut flight = Flight::from_motion(task.model, task.start).with_wind(task.wind);
        let (mut first, mut previewed, mut ahead) = (0, 0, Some(task.start));
        while first < last_window && meter.spend(0) {
            for &maneuver in &maneuvers[previewed..first + window] {
                ahead = ahead.and_then(|motion| shooting.fly(motion, maneuver, meter));
            }
            previewed = first + window;
            if let Some(motion) = ahead {
                let (mut leg, part) = (*shooting, &mut maneuvers[first..previewed]);
                leg.task.goal = Goal::at(0.0, 0.0);
                leg.task.aim_at(M::position(&motion));
                self.run(&leg, part, Effort::TOUCH, 2.0 * AIM.0, meter);
                part[window - 1] = task.model.clamp_maneuver(part[window - 1], false);
            }
            let next = last_window.min(first + window / 2);
            for &maneuver in &maneuvers[first..next] {
                // A flight that fails here fails again in verification, which reports it.
                let _ = flight
                    .fly(maneuver, |_| meter.spend(1).then_some(()).ok_or(Violation::Duration));
            }
            (first, shooting.task.start) = (next, flight.motion());
        }
        last_window
    }
}

pub(super) fn aim<M: Model>(shooting: &Shooting<'_, M>) -> f64 {
    AIM.0.min(AIM.1 * shooting.task.goal.tolerance)
}
