//! One replan: from a measurement to the next plan.

use orni_dynamics::{Flight, State, Violation};

use super::{Guidance, Measurement, Replanner};
use crate::hybrid::Revision;
use crate::range::within;
use crate::{Budget, Fault, Planner, Problem, ProblemError};

/// Corrections use up the margin, and one replan in each such period wins some back (s).
const IMPROVEMENT_PERIOD: f64 = 0.3;
/// With more flight than this left, not every update replans (s).
const FAR_HORIZON: f64 = 20.0;
/// A fresh plan that did not help will not help sooner than this (s).
const FRESH_PLAN_PAUSE: f64 = 1.0;

impl Replanner {
    /// Returns the new guidance, or `None`, with the plan unchanged, if there is no safe plan.
    pub(super) fn revise(
        &mut self,
        time: f64,
        measured: Measurement,
        budget: Budget<'_>,
    ) -> Result<Option<Guidance>, ProblemError> {
        within("time", time, [-1e12, 1e12], "s")?;
        measured.validate()?;
        if self.guidance == Guidance::Finished {
            if !self.is_short_of_goal(measured.state.x) {
                return Ok(Some(Guidance::Finished));
            }
            self.drop_plan();
        }
        let horizon =
            self.plan_start.map_or(f64::INFINITY, |start| start + self.plan.duration() - time);
        let (state, wind) = self.wind.update(time, measured, horizon);
        if self.can_wait(time, horizon, state) {
            return Ok(Some(self.guidance));
        }
        let handover =
            self.schedule.handover(time, &self.plan.maneuvers, &mut self.draft.maneuvers);
        if self.plan_start.is_none() {
            self.draft.maneuvers.clear();
        } else if self.draft.maneuvers.is_empty() {
            // The last maneuver can no longer be changed.
            return Ok(Some(self.guidance));
        }
        self.schedule.subdivide(&mut self.draft.maneuvers);
        self.draft.route = self.plan.route;

        let Some((start, clean)) = self.fly_to_handover(state, wind, [time, handover]) else {
            return Ok(None);
        };
        let problem = Problem::new(start, self.goal).with_site(self.site.clone().with_wind(wind));
        let keeps_clear = self.redraft(problem, time, budget)?;
        if !self.draft.is_clear() || (self.draft.maneuvers.is_empty() && !self.draft.is_reached()) {
            return Ok(None);
        }
        core::mem::swap(&mut self.plan, &mut self.draft);
        self.schedule.restart(handover);
        (self.planned, self.plan_start) = (time, Some(handover));
        Ok(Some(match (clean && keeps_clear, self.plan.is_reached()) {
            (true, true) => Guidance::OnTarget,
            (true, false) => Guidance::Nearest,
            (false, _) => Guidance::Recovering,
        }))
    }

    /// A replan costs in proportion to the flight that is left, and matters less the more is left.
    /// So, far from the goal and from anything to hit, a plan stands for a hundredth of its length.
    fn can_wait(&self, time: f64, horizon: f64, state: State) -> bool {
        let (patience, here) = (0.01 * horizon, [state.x, 0.0, state.z]);
        let reach = 2.0 * patience * state.airspeed();
        self.guidance == Guidance::OnTarget
            && horizon > FAR_HORIZON
            && time < self.planned + patience
            && self.site.nearest(here, reach, &mut ()).is_none()
    }

    /// The state when a new plan can take over, and whether the way there keeps the limits and the
    /// clearance.
    fn fly_to_handover(
        &self,
        state: State,
        wind: [f64; 2],
        [now, handover]: [f64; 2],
    ) -> Option<(State, bool)> {
        let Some(held) = self.schedule.held else { return Some((state, true)) };
        let (mut flight, mut clean) =
            (Flight::new(self.planner.model(), state).with_wind(wind), true);
        let flown =
            flight.resume(held.maneuver.lasting(handover - now), now - held.since, |step| {
                clean &= step.check_limits().is_ok()
                    && self.site.room([0.0; 3], step.chord(), 1.0, &mut ()) >= 0.0;
                Ok::<_, Violation>(())
            });
        flown.ok().map(|()| (flight.state(), clean))
    }

    /// Turns the draft into a verified plan, and returns whether it was held to the full clearance.
    /// If that cannot be kept the plan need only touch nothing, but it is still steered out to the
    /// full clearance, or each replan would give away a little more.
    fn redraft(
        &mut self,
        problem: Problem,
        time: f64,
        budget: Budget<'_>,
    ) -> Result<bool, ProblemError> {
        let period = |time: f64| libm::floor(time / IMPROVEMENT_PERIOD);
        let mut attempt = |problem: &Problem| {
            let revision = Revision {
                margin: self.settings.margin,
                site: &self.site,
                improve: period(time) != period(self.planned),
                may_start_afresh: self.plan_start.is_none() || time >= self.next_fresh_plan,
            };
            let afresh = self.planner.replan(problem, revision, budget, &mut self.draft)?;
            if afresh && !self.draft.is_reached() {
                self.next_fresh_plan = time + FRESH_PLAN_PAUSE;
            }
            Ok(!matches!(self.draft.fault, Some(Fault::Clearance | Fault::NarrowPath))
                && !self.draft.maneuvers.is_empty()
                || self.draft.is_reached())
        };
        match attempt(&problem) {
            Ok(false) | Err(ProblemError::TooClose { point: "start", .. })
                if problem.site.clearance() > 0.0 =>
            {
                let site = problem.site.clone().with_clearance_scale(0.0);
                attempt(&problem.with_site(site)).map(|_| false)
            }
            outcome => outcome.map(|_| true),
        }
    }
}
