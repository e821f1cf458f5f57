//! The slow loop: improving the law, and choosing between the plan, a new plan and an escape.

use orni_dynamics::ModelExt;
use orni_math::{Vector, length};
use orni_trajectory::{Budget, Fault, Meter, Plan};

use super::{Pilot, objective};
use crate::command::Guidance;
use crate::escape::Escape;
use crate::flyer::Flyer;
use crate::objective::{Aim, dot};
use crate::predictor::{INSTANT, Point};
use crate::reference::{Leg, Stroke};
use crate::spread::{SAFE_LEEWAY, roughness, spread};

/// The iterations for a fresh plan, and for one that is under way.
const FIRST_ITERATIONS: usize = 25;
const ITERATIONS: usize = 2;
/// The law is improved each time that this share of the track has been flown, within these (s).
const PERIOD_SHARE: f64 = 0.04;
const PERIODS: [f64; 2] = [0.02, 0.2];
/// An escape is checked this often (s).
const ESCAPE_PERIOD: f64 = 0.1;
/// An impact further off than this is left to a better plan (s).
const DECISION_TIME: f64 = 2.0;
/// The plan is left for an escape whose impact is slower than this share of its own.
const WORTH_ABORTING: f64 = 0.5;
/// It is also left, if it will pass too near a solid, for an escape with this much more leeway.
const WORTH_AVOIDING: f64 = 1.0;
/// A new plan is wanted when the miss is this share of the way left beyond the tolerance, in the usual
/// gusts. The second is for a glide, which only a new plan can add a flap to.
const DRIFT_SHARES: [f64; 2] = [0.02, 0.008];
/// It is too late for that within this time of the goal (s).
const LAST_REPLAN: f64 = 0.4;
/// A slow arrival leaves the controls with no effect for about this long (s).
const FLARE_TIME: f64 = 0.5;
/// An attempt is given up in its last this many seconds, if it will miss by this many tolerances.
const LAST_CALL: (f64, f64) = (0.6, 2.0);
/// The next is planned from this far past the goal, where the flare has been recovered from (m).
const GO_AROUND_DISTANCE: f64 = 3.0;

/// Where a new plan should begin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Handover<S> {
    /// When the wing is next free to change (s).
    pub time: f64,
    /// The state then, with its airspeed taken in `wind`.
    pub state: S,
    /// The constant wind, beyond the site's, that best stands for the rest of the flight, or for the
    /// way to a solid that it will come too near (m/s).
    pub wind: [f64; 3],
    /// How many waypoints are behind.
    pub waypoints_passed: usize,
    /// The energy used so far, by the model (J).
    pub energy: f64,
    /// Whether the present flight leads inside the clearance, or has been given up for doing so.
    pub is_urgent: bool,
    /// Whether the gusts of its last moments will often spoil even a perfect approach.
    pub is_long_shot: bool,
}

// These stay out of line, so that their frames are not on the stack while a planner runs.
impl<M: Flyer> Pilot<M> {
    /// Where a new plan should begin, if one is wanted: there is none and the goal is still to be
    /// tried for, or the law cannot bring this one to the goal.
    #[inline(never)]
    pub fn handover(&self) -> Option<Handover<M::State>> {
        let (predictor, present) = (&self.estimator.predictor, self.present.as_ref()?);
        let (goal, velocity) = (&self.problem.goal, predictor.velocity(present));
        let way = goal.position().plus(-1.0, present.position());
        let horizon = length(way) / length(velocity).max(1.0);
        let is_urgent = self.forecast.map_or(self.guidance == Guidance::Aborting, |forecast| {
            forecast.impact.is_some() || forecast.squeeze.is_some()
        });
        let is_wanted = match (self.forecast, self.guidance) {
            (Some(forecast), _) => {
                let lacks_thrust = matches!(self.track.aim, Aim::Goal) && self.track.lacks_thrust();
                let share =
                    DRIFT_SHARES[usize::from(lacks_thrust)] * roughness(&predictor.expected);
                let near = goal.tolerance + share * length(way);
                let is_off = !(forecast.miss < near) || !self.reference.plan.arrives();
                (is_off && horizon > LAST_REPLAN) || is_urgent
            }
            (None, Guidance::Finished) => false,
            // A circle soon faces the goal again, which is no reason for another attempt.
            (None, Guidance::Missed) if self.may_turn() => false,
            (None, Guidance::Missed) => dot(way, velocity) > 0.0 && horizon > DECISION_TIME,
            (None, Guidance::Aborting) if self.may_go_around() => {
                length(way) > GO_AROUND_DISTANCE + goal.tolerance
            }
            (None, _) => self.plan_start.is_none(),
        };
        is_wanted.then(|| {
            let wait = self.wing.wait_for_stroke(&predictor.model, self.now);
            let Point { motion, gust, .. } = predictor.fly(present, self.wing.controls, wait);
            // A plan that is to keep off the site must allow for all of the gust until the danger.
            let danger = self.forecast.and_then(|forecast| forecast.impact.or(forecast.squeeze));
            let horizon = danger.map_or(horizon, |[time, _]| time);
            let lifetimes = (horizon / predictor.expected.gust_time).max(1e-6);
            let lasting = gust.map(|speed| -speed * libm::expm1(-lifetimes) / lifetimes);
            Handover {
                time: self.now + wait,
                state: M::state_of(motion.plus(1.0, M::push(&motion, gust.plus(-1.0, lasting)))),
                wind: predictor.drift.plus(1.0, lasting),
                waypoints_passed: self.passed,
                energy: self.energy,
                is_urgent,
                is_long_shot: goal.max_speed.is_some()
                    && spread(&predictor.expected, FLARE_TIME) > goal.tolerance,
            }
        })
    }

    /// Whether a flight at `state` has an escape that touches nothing.
    #[inline(never)]
    pub fn has_way_out(&self, state: M::State) -> bool {
        let (predictor, glide) =
            (&self.estimator.predictor, Escape::glide(&self.estimator.nominal));
        let point = Point::calm(state.into(), glide.controls(&predictor.model, 0.0, None));
        glide.best(predictor, &point, [0.0; 2], &mut Meter::new(Budget::default())).impact.is_none()
    }

    /// Flies a `plan` that was made for `model` from `time` (s), and holds the present command until
    /// then. The next [`improve`](Self::improve) gives it its feedback.
    #[inline(never)]
    pub fn follow(&mut self, plan: &Plan<M>, model: &M, time: f64) {
        let waiting = self.present.filter(|_| time > self.now + INSTANT);
        let (controls, duration, stroke) =
            (self.wing.controls, time - self.now, Stroke::begun::<M>());
        let first = waiting.map(|point| Leg { point, controls, duration, stroke });
        self.leave_plan(Guidance::LastGoodPlan);
        self.reference.restart(plan, model, self.present.map(|point| point.motion));
        self.track.restart(if first.is_some() { self.now } else { time }, first);
        let tolerance = self.problem.goal.tolerance;
        self.track.extend(&mut self.reference, tolerance);
        self.plan_start = Some(time);
    }

    /// Makes the filter ready for the next measurement. If it is due, it then optimises the law from
    /// the present estimate and checks where it leads, or checks the escape. Work that `meter` cuts
    /// short goes on at the next call.
    #[inline(never)]
    pub fn improve(&mut self, meter: &mut Meter<'_>) {
        self.estimator.look_ahead();
        let due = self.present.filter(|_| self.now + INSTANT >= self.next_improvement);
        let Some(present) = due else { return };
        self.wing.until = f64::NEG_INFINITY;
        if self.plan_start.is_some() && !self.track.advance(&self.estimator.predictor, self.now) {
            self.finish();
        }
        if self.plan_start.is_some() {
            self.improve_track(present, meter);
        }
        let impact = self.forecast.and_then(|forecast| {
            let diverges = (!forecast.cost.is_finite()).then_some([0.0, f64::INFINITY]);
            forecast.impact.or(diverges).filter(|&[time, _]| time < DECISION_TIME)
        });
        let is_going_wrong = self.may_go_around()
            && matches!(self.track.aim, Aim::Goal)
            && self.track.end_time() - self.now < LAST_CALL.0
            && self.forecast.is_some_and(|at| at.miss > LAST_CALL.1 * self.problem.goal.tolerance);
        let squeeze = self.forecast.and_then(|forecast| forecast.squeeze);
        let squeeze =
            squeeze.filter(|&[time, leeway]| time < DECISION_TIME && leeway < SAFE_LEEWAY);
        if self.plan_start.is_none() || impact.or(squeeze).is_some() || is_going_wrong {
            let predictor = &self.estimator.predictor;
            let wait = self.wing.wait(&predictor.model, self.now);
            let times = [self.now, self.now + wait];
            // A perched vehicle must not start to flap.
            let may_circle = self.may_turn() && self.guidance != Guidance::Finished;
            let circle = may_circle.then(|| self.escape.circle(predictor, &present, times, meter));
            self.escape = circle
                .flatten()
                .unwrap_or_else(|| self.escape.best(predictor, &present, times, meter));
            let is_better =
                |[_, speed]: [f64; 2]| self.escape.impact.unwrap_or(0.0) < WORTH_ABORTING * speed;
            let is_roomier =
                squeeze.is_some_and(|[_, leeway]| self.escape.leeway > leeway + WORTH_AVOIDING);
            if impact.is_some_and(is_better)
                || ((is_going_wrong || is_roomier) && self.escape.impact.is_none())
            {
                self.leave_plan(Guidance::Aborting);
            }
        }
        let is_behind = M::TURNING_CONTROL.is_none() && present.position()[0] > self.problem.goal.x;
        if is_behind {
            self.give_up();
        }
        if self.plan_start.is_none() {
            self.next_improvement = self.now + ESCAPE_PERIOD;
        }
    }

    /// Ends an abort as a miss, when no further attempt can be made.
    pub fn give_up(&mut self) {
        if self.guidance == Guidance::Aborting {
            self.guidance = Guidance::Missed;
        }
    }

    fn improve_track(&mut self, present: Point<M>, meter: &mut Meter<'_>) {
        let is_spoilt = self.is_spoilt() || self.reference.plan.fault == Some(Fault::Energy);
        let Self { problem, estimator, reference, track, .. } = self;
        track.extend(reference, problem.goal.tolerance);
        let objective =
            objective(problem, estimator, reference, self.margin, track.end_time() - self.now);
        if self.forecast.is_none() {
            track.linearise(&objective, meter);
        }
        let iterations = if self.forecast.is_none() { FIRST_ITERATIONS } else { ITERATIONS };
        let forecast = track.improve(&objective, (present, self.passed), iterations, meter);
        let arrives = match track.aim {
            Aim::Goal => {
                forecast.miss <= problem.goal.tolerance
                    && objective.arrival_excess(&track.end) <= 0.0
            }
            Aim::Plan(_) => reference.plan.arrives() && forecast.miss.is_finite(),
        };
        self.guidance = match forecast {
            _ if forecast.impact.is_some() || !forecast.cost.is_finite() => Guidance::Emergency,
            _ if forecast.is_strained => Guidance::Recovering,
            _ if arrives && !forecast.skips && !is_spoilt => Guidance::OnTarget,
            _ => Guidance::Nearest,
        };
        let period = (PERIOD_SHARE * (track.end_time() - self.now)).clamp(PERIODS[0], PERIODS[1]);
        let wait = if meter.is_exhausted() { 0.0 } else { period };
        (self.forecast, self.next_improvement) = (Some(forecast), self.now + wait);
    }
}
