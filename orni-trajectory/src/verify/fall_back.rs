//! What to offer when the goal is not reached.

use orni_dynamics::{Flight, Model, ModelExt, Segment, Violation};
use orni_math::length;
use orni_world::Site;

use super::trial::{WAY_ON_TIME, steady_controls};
use super::{Overrun, judge};
use crate::budget::Verifying;
use crate::{Fault, Meter, Plan, Problem, Status};

/// A plan with no way on is cut back by this much, then twice as much, and so on (s).
const FIRST_CUT: f64 = 0.25;
/// The last of those cuts is then halved this often.
const BISECTIONS: usize = 3;
/// The slowest impact is built from at most this many maneuvers.
const PHASES: usize = 4;
/// Each further one is tried from these shares of the time that was left to the impact.
const SWITCHES: [f64; 5] = [0.15, 0.3, 0.5, 0.7, 0.85];

/// Finishes a planning call on its best verified `plan`. One that falls short is cut back until it
/// has a [way on](Plan::way_on). If even the start has none, it becomes the slowest impact found,
/// with [`Fault::Impact`]. A `cause` for which no plan can exist then stands in place of a mere miss.
/// The status blames the budget if that had run out.
pub fn fall_back<M: Model>(
    model: &M,
    problem: &Problem<M::State>,
    meter: &mut Meter<'_>,
    cause: Option<Fault>,
    plan: &mut Plan<M>,
) {
    if plan.is_reached() {
        return;
    }
    let exhausted = meter.is_exhausted();
    // With too small a battery, the plan is the answer to how much is needed.
    if plan.fault != Some(Fault::Energy) && meter.spend_verifying(0) {
        match find_way_on(model, problem, meter, plan) {
            Some((time, way_on)) => {
                let fault = plan.fault.filter(|_| time >= plan.duration());
                truncate(&mut plan.maneuvers, time);
                if fault.is_none() {
                    judge(model, problem, meter, Overrun::Cut, plan);
                }
                plan.way_on = (plan.duration() >= time - 1e-9).then_some(way_on);
            }
            None if !problem.site.is_empty() && !meter.is_exhausted() => {
                soften_impact(model, problem, meter, plan)
            }
            None => {}
        }
    }
    if cause.is_some() && plan.fault == Some(Fault::Miss) {
        plan.fault = cause;
    }
    if exhausted && !plan.is_reached() {
        plan.status = Status::OutOfBudget;
    }
}

/// The latest time tried from which the plan has a way on (s), and that maneuver.
fn find_way_on<M: Model>(
    model: &M,
    problem: &Problem<M::State>,
    meter: &mut Meter<'_>,
    plan: &Plan<M>,
) -> Option<(f64, M::Maneuver)> {
    let mut way_on_from = |time: f64| {
        let (mut trial, (whole, part)) =
            (super::Trial::new(model, problem, 1.0), split(&plan.maneuvers, time));
        trial
            .fly_plan(&plan.maneuvers[..whole], meter)
            .and_then(|()| trial.fly_plan(part.as_slice(), meter))
            .ok()?;
        trial.way_on(meter).map(|way_on| (time, way_on))
    };
    let (mut failed, mut cut) = (plan.duration(), 0.0);
    let mut found = loop {
        let time = (plan.duration() - cut).max(0.0);
        match way_on_from(time) {
            Some(found) => break found,
            None if time == 0.0 => return None,
            None => (failed, cut) = (time, (2.0 * cut).max(FIRST_CUT)),
        }
    };
    for _ in 0..BISECTIONS {
        let middle = 0.5 * (found.0 + failed);
        if failed - middle > FIRST_CUT {
            match way_on_from(middle) {
                Some(later) => found = later,
                None => failed = middle,
            }
        }
    }
    Some(found)
}

/// How many maneuvers end by `time` (s), and the part of the next that lies before it.
fn split<C, S: Segment<C>>(maneuvers: &[S], time: f64) -> (usize, Option<S>) {
    let mut began = 0.0;
    for (index, maneuver) in maneuvers.iter().enumerate() {
        if began + maneuver.duration() > time {
            return (index, (time > began).then(|| maneuver.with_duration(time - began)));
        }
        began += maneuver.duration();
    }
    (maneuvers.len(), None)
}

fn truncate<C, S: Segment<C>>(maneuvers: &mut alloc::vec::Vec<S>, time: f64) {
    let (whole, part) = split(maneuvers, time);
    maneuvers.truncate(whole);
    maneuvers.extend(part);
}

/// A held maneuver, cut where it first touches the site, and the speed there (m/s); 0 if it does not.
type Ending<M> = (f64, <M as Model>::Maneuver);

/// Makes `plan` the flight within the limits that touches the site most slowly, if there is any.
fn soften_impact<M: Model>(
    model: &M,
    problem: &Problem<M::State>,
    meter: &mut Meter<'_>,
    plan: &mut Plan<M>,
) {
    let site = problem.site.clone().with_clearance_scale(0.0);
    let mut flight = Flight::new(model, problem.start).with_wind(problem.wind());
    let Some((mut speed, mut last)) = slowest_ending(model, &site, &flight, meter) else { return };
    plan.maneuvers.clear();
    for _ in 1..PHASES {
        let times = SWITCHES.iter().map(|share| share * last.duration());
        let options =
            times.filter(|&time| speed > 0.0 && time >= model.min_duration()).filter_map(|time| {
                let mut flight = flight.clone();
                flight.fly(last.with_duration(time), |_| Ok::<_, Violation>(())).ok()?;
                Some((slowest_ending(model, &site, &flight, meter)?, time, flight))
            });
        let best = options.min_by(|a, b| a.0.0.total_cmp(&b.0.0)).filter(|best| best.0.0 < speed);
        let Some((ending, time, onward)) = best else { break };
        plan.maneuvers.push(last.with_duration(time));
        ((speed, last), flight) = (ending, onward);
    }
    plan.maneuvers.push(last);
    let trial = judge(model, problem, meter, Overrun::Cut, plan);
    if plan.is_clear() {
        plan.way_on = trial.way_on(meter);
    } else if speed > 0.0 {
        plan.fault = Some(Fault::Impact);
    }
}

fn slowest_ending<M: Model>(
    model: &M,
    site: &Site,
    from: &Flight<'_, M>,
    meter: &mut Meter<'_>,
) -> Option<Ending<M>> {
    let ending = |control| {
        let (mut flight, maneuver) = (from.clone(), M::Maneuver::new(control, WAY_ON_TIME));
        for step in flight.steps(maneuver, 0.0).ok()? {
            let step = step.and_then(|step| step.check_limits().map(|()| step)).ok()?;
            let room = site.room([0.0; 3], step.chord(), 0.1, &mut Verifying(meter));
            meter.spend(2).then_some(())?;
            if room <= 0.0 {
                let speed = length(M::position(&step.rates[1]));
                return Some((speed, maneuver.with_duration(step.time - from.time())));
            }
        }
        Some((0.0, maneuver))
    };
    steady_controls(model).filter_map(ending).min_by(|a, b| a.0.total_cmp(&b.0))
}
