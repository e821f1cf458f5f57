//! The one place that decides whether a plan reaches its goal.
//!
//! The plan is flown twice in `f64`, side by side. Both flights control the error of every step and
//! locate every jump in the rates, and one is held to an error about sixteen times smaller than the
//! other. So the gap between them is a generous bound on the finer one's error, and every condition
//! must hold with that gap to spare, all along the path.

mod fall_back;
mod trial;
mod watch;

use orni_dynamics::{Model, ModelExt, Segment};

pub use fall_back::fall_back;
use trial::Trial;

use crate::{Budget, Fault, Meter, Plan, Problem, Status};

/// Steps are halved while the error could change the verdict, up to this fineness.
const FINEST: f64 = 16.0;

/// What becomes of a plan whose verification runs too far past the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrun {
    /// It is cut to the part that has been verified.
    Cut,
    /// It stays whole, with [`Fault::Unverified`].
    Keep,
}

/// Flies `plan.maneuvers` from the problem's start, and sets every other field of the plan except
/// its route. The status is [`Status::Reached`] or [`Status::NotFound`].
///
/// ```
/// use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};
/// use orni_trajectory::{Fault, Goal, Plan, Problem, verify};
///
/// let model = FlightModel::new(Vehicle::default())?;
/// let mut plan = Plan::from(vec![Maneuver::glide(-0.04, 3.0)]);
/// verify(&model, &Problem::new(State::level(6.0), Goal::at(60.0, -20.0)), &mut plan);
/// assert_eq!(plan.fault, Some(Fault::Miss));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify<M: Model>(model: &M, problem: &Problem<M::State>, plan: &mut Plan<M>) {
    let meter = &mut Meter::new(Budget::default());
    let trial = judge(model, problem, meter, Overrun::Keep, plan);
    if plan.is_clear() && !plan.is_reached() {
        plan.way_on = trial.way_on(meter);
    }
}

/// As [`verify`], within a budget, and without looking for a [way on](Plan::way_on). It is for the
/// many candidates of one planning call; finish with [`fall_back`].
pub fn verify_within<M: Model>(
    model: &M,
    problem: &Problem<M::State>,
    meter: &mut Meter<'_>,
    overrun: Overrun,
    plan: &mut Plan<M>,
) {
    judge(model, problem, meter, overrun, plan);
}

/// As [`verify_within`], for up to `count` maneuvers that are written as they are flown, so that a
/// `policy` that reaches the goal needs no other flight. It chooses each from its place and the motion
/// that the others lead to, measured from the problem's start.
#[inline(never)]
pub fn verify_policy<M: Model>(
    model: &M,
    problem: &Problem<M::State>,
    count: usize,
    mut policy: impl FnMut(usize, &M::Motion<f64>, &mut Meter<'_>) -> Option<M::Maneuver>,
    meter: &mut Meter<'_>,
    plan: &mut Plan<M>,
) {
    let mut trial = Trial::new(model, problem, 1.0);
    plan.maneuvers.clear();
    let whole = (0..count).all(|index| {
        let (chosen, last) = (policy(index, trial.motion(), meter), index + 1 == count);
        plan.maneuvers.extend(chosen.map(|maneuver| model.clamp_maneuver(maneuver, last)));
        let next = plan.maneuvers.get(index);
        next.is_some_and(|&maneuver| matches!(trial.fly_checked(maneuver, last, meter), Ok(true)))
    });
    match trial.verdict() {
        verdict if whole && !verdict.finer_may_help => record(&trial, problem, verdict.fault, plan),
        _ => verify_within(model, problem, meter, Overrun::Cut, plan),
    }
}

/// Returns the flights at the plan's end.
fn judge<'a, M: Model>(
    model: &'a M,
    problem: &'a Problem<M::State>,
    meter: &mut Meter<'_>,
    overrun: Overrun,
    plan: &mut Plan<M>,
) -> Trial<'a, M> {
    let mut fineness = 1.0;
    let (trial, fault) = loop {
        let mut trial = Trial::new(model, problem, fineness);
        match (trial.fly_plan(&plan.maneuvers, meter), overrun) {
            (Ok(()), _) => {}
            (Err(_), Overrun::Keep) => break (trial, Some(Fault::Unverified)),
            (Err((index, flown)), Overrun::Cut) => {
                plan.maneuvers[index] = plan.maneuvers[index].with_duration(flown);
                plan.maneuvers.truncate(index + usize::from(flown > 0.0));
            }
        }
        let verdict = trial.verdict();
        if !verdict.finer_may_help || fineness >= FINEST || meter.is_exhausted() {
            break (trial, verdict.fault);
        }
        fineness *= 2.0;
    };
    record(&trial, problem, fault, plan);
    trial
}

fn record<M: Model>(
    trial: &Trial<'_, M>,
    problem: &Problem<M::State>,
    fault: Option<Fault>,
    plan: &mut Plan<M>,
) {
    let ([forward, crosswind, up], end) = (problem.site.wind_vector(), trial.end());
    plan.status = if fault.is_none() { Status::Reached } else { Status::NotFound };
    (plan.energy, plan.miss, plan.fault, plan.way_on) = (trial.energy(), trial.miss(), fault, None);
    (plan.start, plan.end) = (problem.start, M::state_of(end));
    (plan.wind, plan.crosswind) = ([forward, up], crosswind);
    plan.wind_by_height = problem.site.shared_wind_by_height();
}
