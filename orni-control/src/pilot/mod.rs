//! The fast loop: from a measurement to a command and its guidance.

mod slow;

use orni_dynamics::OutOfRange;
use orni_math::{Vector, distance, length};
use orni_trajectory::constraints::passage;
use orni_trajectory::{Goal, Plan, Problem, ProblemError};
use orni_world::Site;

pub use slow::Handover;

use crate::command::{Command, Guidance};
use crate::escape::Escape;
use crate::estimator::{Estimate, Estimator};
use crate::flyer::Flyer;
use crate::measurement::Measurement;
use crate::objective::{Aim, Objective, is_passed};
use crate::predictor::{FREQUENCY, INSTANT, Point, Predictor, to_model};
use crate::reference::{Reference, stage_time};
use crate::track::{Forecast, Track};
use crate::wing::Wing;

/// The stages that a track looks ahead, unless plans are held to fewer maneuvers.
const WINDOW: usize = 160;
/// An estimate older than this is not flown on (s).
const STALE: f64 = 2.0;
/// The goal is judged only by an estimate that is at most this old, beyond the latency (s).
const FRESH: f64 = 0.5;
/// A clock that goes back by more than this has been reset (s).
const BACKLASH: f64 = 0.25;
/// Every command looks this far along the velocity for a solid (s).
const LOOKAHEAD: f64 = 0.12;
/// A waypoint is passed at the latest on coming within this share of its radius.
const WAYPOINT_CORE: f64 = 0.4;
/// A touch at up to this speed is a landing (m/s).
const SOFT_TOUCH: f64 = 3.0;

/// Flies the plans that it is given. It allocates only when it is made.
///
/// [`observe`](Self::observe) and [`command`](Self::command) do a fixed amount of work, and are the
/// fast loop. [`improve`](Self::improve) is the slow one. It also makes the filter's gain, which
/// `observe` must do itself if that is 0.25 s old or measurements change their pace.
#[derive(Clone)]
pub struct Pilot<M: Flyer> {
    problem: Problem<M::State>,
    margin: f64,
    estimator: Estimator<M>,
    /// The estimate at `now`, unless it is stale.
    present: Option<Point<M>>,
    now: f64,
    reference: Reference<M>,
    track: Track<M>,
    /// When the plan starts, while it is being flown (s).
    plan_start: Option<f64>,
    /// `None` until the plan has a law.
    forecast: Option<Forecast>,
    /// How many waypoints are behind, and whether any was passed outside its tolerance.
    passed: usize,
    has_skipped: bool,
    /// The energy used since the first measurement (J).
    energy: f64,
    escape: Escape,
    wing: Wing,
    guidance: Guidance,
    /// Whether the last measurement was refused.
    is_blind: bool,
    next_improvement: f64,
}

impl<M: Flyer> Pilot<M> {
    /// For the goal, site, waypoints and disturbances of `problem`; its start is not used. `margin`
    /// multiplies the room that is kept for those disturbances. Plans may have `max_maneuvers`.
    pub fn new(
        model: M,
        problem: Problem<M::State>,
        margin: f64,
        max_maneuvers: usize,
    ) -> Result<Self, ProblemError> {
        OutOfRange::check("margin", margin, [0.0, 5.0], "(no unit)")?;
        problem.validate_destination::<M>()?;
        let escape = Escape::glide(&model);
        let glide = escape.controls(&model, 0.0, None);
        let (site, expected) = (problem.site.clone(), problem.disturbances.unwrap_or_default());
        Ok(Self {
            problem,
            margin,
            reference: Reference::with_capacity(model.clone(), max_maneuvers),
            estimator: Estimator::new(Predictor { model, site, drift: [0.0; 3], expected }, glide),
            present: None,
            now: f64::NEG_INFINITY,
            track: Track::new(max_maneuvers.clamp(8, WINDOW)),
            plan_start: None,
            forecast: None,
            passed: 0,
            has_skipped: false,
            energy: 0.0,
            escape,
            wing: Wing::new(glide),
            guidance: Guidance::SafeGlide,
            is_blind: false,
            next_improvement: f64::NEG_INFINITY,
        })
    }

    /// What it is flying to, and through.
    pub fn problem(&self) -> &Problem<M::State> {
        &self.problem
    }

    /// The plan being flown, and when it starts (s).
    pub fn plan(&self) -> Option<(&Plan<M>, f64)> {
        self.plan_start.map(|start| (&self.reference.plan, start))
    }

    /// What it believes, unless nothing has been measured lately.
    pub fn estimate(&self) -> Option<Estimate<M::State>> {
        self.present.as_ref().map(|point| self.estimator.estimate(point))
    }

    /// Takes in what was measured at `time`, when the clock reads `now` (s).
    ///
    /// An unusable measurement is refused. If the clock has gone back, it drops the plan, takes the
    /// measurement as the first on a new clock, and reports that as an error.
    #[inline(never)]
    pub fn observe(
        &mut self,
        time: f64,
        now: f64,
        measured: Measurement<M::State>,
    ) -> Result<(), ProblemError> {
        (self.is_blind, self.wing.until) = (true, f64::NEG_INFINITY);
        OutOfRange::check("time", time, [-1e12, 1e12], "s")?;
        OutOfRange::check("the measurement's age", now - time, [-INSTANT, STALE], "s")?;
        measured.validate::<M>()?;
        self.is_blind = false;
        let step = now - self.now;
        let clock = OutOfRange::check("the clock's step", step.min(0.0), [-BACKLASH, 0.0], "s");
        if clock.is_err() {
            self.wing.shift(step);
            self.escape = Escape::glide(&self.estimator.nominal);
            self.estimator.restart(step);
            self.now = now;
        } else if self.estimator.time.is_some_and(|last| time - last > STALE) {
            self.estimator.restart(0.0);
        }
        let is_first = self.now == f64::NEG_INFINITY;
        if !self.estimator.observe(time, &measured) && !is_first {
            self.present = None;
            self.leave_plan(Guidance::SafeGlide);
        }
        let elapsed = if is_first { 0.0 } else { step.max(0.0) };
        self.now = self.now.max(now);
        self.move_to(self.estimator.at(self.now), elapsed);
        Ok(clock?)
    }

    fn move_to(&mut self, point: Option<Point<M>>, elapsed: f64) {
        if let Some((from, to)) = self.present.or(point).zip(point.or(self.present)) {
            let control = to_model::<M>(self.wing.controls);
            self.energy +=
                self.estimator.nominal.energy(&from.motion, &to.motion, &control, elapsed);
        }
        let ahead = self.problem.waypoints.get(self.passed);
        if let (Some(from), Some(to), Some(at)) = (self.present, point, ahead) {
            let chord = [from.position(), to.position()];
            let is_inside = distance(at.position(), chord[1]) < WAYPOINT_CORE * at.tolerance;
            let flown = self.estimator.predictor.velocity(&to);
            let onward = [chord[1], chord[1].plus(INSTANT, flown)];
            if is_inside || is_passed(at, onward) {
                self.passed += 1;
                self.has_skipped |= passage(at, chord, 0.0, 0.0).0 > 0.0;
            }
        }
        self.present = point;
    }

    fn leave_plan(&mut self, guidance: Guidance) {
        (self.plan_start, self.forecast, self.guidance) = (None, None, guidance);
        (self.next_improvement, self.wing.until) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
    }

    /// Changes the goal and the site. The site is taken in even if the goal is refused, and the old
    /// goal then stands. Returns whether anything changed.
    pub fn retarget(&mut self, goal: Goal, site: Site) -> Result<bool, ProblemError> {
        if goal == self.problem.goal && site == self.problem.site {
            return Ok(false);
        }
        let check =
            |goal| Problem::new((), goal).with_site(site.clone()).validate_destination::<M>();
        let checked = check(goal);
        let is_walled_in = checked.is_err()
            && matches!(
                check(self.problem.goal),
                Err(ProblemError::Buried(_) | ProblemError::TooClose { .. })
            );
        let is_usable = |speed: &f64| speed.abs() <= orni_dynamics::MAX_AIRSPEED;
        let site = if site.wind_vector().iter().all(is_usable) {
            site
        } else {
            site.with_wind_vector(self.problem.site.wind_vector())
        };
        // The estimate of the whole wind carries on.
        let predictor = &mut self.estimator.predictor;
        let change = site.wind_vector().plus(-1.0, predictor.site.wind_vector());
        if self.present.is_some() {
            predictor.drift = predictor.drift.plus(-1.0, change);
        }
        (predictor.site, self.problem.site) = (site.clone(), site);
        if checked.is_ok() && goal != self.problem.goal {
            self.problem.goal = goal;
            self.leave_plan(Guidance::SafeGlide);
        } else if self.plan_start.is_some() && is_walled_in {
            // Feedback would go on aiming into the solid until it was too late to escape.
            self.leave_plan(Guidance::Aborting);
        } else if self.plan_start.is_some() {
            (self.guidance, self.next_improvement) = (Guidance::LastGoodPlan, f64::NEG_INFINITY);
        }
        checked.map(|()| true)
    }

    /// Whether no flight from here can meet all of the problem.
    fn is_spoilt(&self) -> bool {
        self.has_skipped || self.problem.goal.max_energy.is_some_and(|most| self.energy > most)
    }

    /// A problem in one plane says nothing of what lies beside it.
    fn may_turn(&self) -> bool {
        M::TURNING_CONTROL.is_some() && self.problem.goal.y.is_some()
    }

    /// Only a stated battery bounds the attempts, so without one there is no second.
    fn may_go_around(&self) -> bool {
        self.may_turn() && self.problem.goal.max_energy.is_some() && !self.is_spoilt()
    }

    /// Judges the end of the track by the estimate, with the benefit of the sensors' noise.
    fn finish(&mut self) {
        let objective =
            objective(&self.problem, &self.estimator, &self.reference, self.margin, 0.0);
        let noise = self.estimator.predictor.expected;
        let is_seen =
            self.estimator.time.is_some_and(|time| self.now - time <= noise.latency + FRESH);
        let verdict = self.present.filter(|_| is_seen && matches!(self.track.aim, Aim::Goal)).map(
            |present| {
                let miss = length(objective.approach(&Aim::Goal, &present).2);
                let meets = miss <= self.problem.goal.tolerance + noise.position_noise
                    && objective.arrival_excess(&present) <= noise.velocity_noise
                    && !self.is_spoilt()
                    && self.passed == self.problem.waypoints.len();
                match meets {
                    true => Guidance::Finished,
                    false if self.may_go_around() => Guidance::Aborting,
                    false => Guidance::Missed,
                }
            },
        );
        self.leave_plan(verdict.unwrap_or(Guidance::SafeGlide));
    }

    /// The command at `time` (s). It changes after each measurement, and at its own `until`.
    pub fn command(&mut self, time: f64) -> Command {
        if time.is_finite() && time + INSTANT >= self.wing.until {
            self.steer(time);
        }
        self.wing.command(self.guidance())
    }

    fn steer(&mut self, time: f64) {
        let (time, estimator) = (time.max(self.now), &self.estimator);
        if time > self.now + INSTANT {
            let fresh = self.present.filter(|_| estimator.time.is_some_and(|t| time - t <= STALE));
            let (controls, elapsed) = (self.wing.controls, time - self.now);
            self.move_to(
                fresh.map(|point| estimator.predictor.fly(&point, controls, elapsed)),
                elapsed,
            );
        }
        self.now = time;
        let tracked = self.plan_start.and_then(|_| {
            self.track.controls(&self.estimator.predictor, time, self.present.as_ref())
        });
        if tracked.is_none() && self.plan_start.is_some() {
            self.finish();
        }
        let model = &self.estimator.nominal;
        let (controls, until) = tracked.unwrap_or_else(|| {
            (
                self.escape.controls(model, time, self.present.as_ref()),
                time + 0.5 * stage_time(model),
            )
        });
        let is_gliding = self.wing.controls[FREQUENCY] == 0.0;
        self.wing.set(model, time, controls, until);
        if M::MODES > 1 && tracked.is_some() && is_gliding != (self.wing.controls[FREQUENCY] == 0.0)
        {
            // A command that comes late shifts every stroke after it.
            self.next_improvement = f64::NEG_INFINITY;
        }
        self.estimator.record(time, self.wing.controls);
    }

    fn guidance(&self) -> Guidance {
        let predictor = &self.estimator.predictor;
        let near_solids = self.present.as_ref().filter(|_| !predictor.site.is_empty());
        let is_imminent = near_solids.is_some_and(|point| {
            let (here, bare) = (point.position(), predictor.site.clone().with_clearance_scale(0.0));
            let chord = [here, here.plus(LOOKAHEAD, predictor.velocity(point))];
            bare.room([0.0; 3], chord, 1.0, &mut ()) <= 2.0 * predictor.expected.position_noise
        });
        let is_unseen = self.is_blind || self.present.is_none();
        match (self.plan_start, self.escape.impact) {
            _ if is_imminent || self.guidance == Guidance::Emergency => Guidance::Emergency,
            (Some(_), _) if is_unseen => Guidance::LastGoodPlan,
            (None, Some(speed)) if speed > SOFT_TOUCH || self.guidance == Guidance::Aborting => {
                Guidance::Emergency
            }
            _ => self.guidance,
        }
    }
}

fn objective<'a, M: Flyer>(
    problem: &'a Problem<M::State>,
    estimator: &'a Estimator<M>,
    Reference { plan, .. }: &Reference<M>,
    margin: f64,
    to_go: f64,
) -> Objective<'a, M> {
    let power = if plan.energy > 0.0 { plan.energy / plan.duration() } else { f64::INFINITY };
    Objective::new(&estimator.predictor, (&problem.goal, &problem.waypoints), power, margin, to_go)
}

impl<M: Flyer> core::fmt::Debug for Pilot<M> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = f.debug_struct("Pilot");
        fields.field("now", &self.now).field("guidance", &self.guidance).finish_non_exhaustive()
    }
}
