//! The one place that decides whether a plan reaches its goal.
//!
//! The plan is flown twice in `f64`, with one step half the other. RK4's error then falls about
//! sixteenfold, so the gap between the two flights is a generous bound on the finer one's error,
//! and every condition must hold with that gap to spare.

use alloc::vec::Vec;

use orni_dynamics::{Flight, FlightModel, Maneuver, State, Violation};

use crate::budget::Meter;
use crate::site::Lookout;
use crate::{Budget, Fault, Plan, Problem, Status};

/// Spare, besides the gap, for the error that the two flights share (m, m, m/s and rad).
const SPARE_MISS: f64 = 0.008;
const SPARE_CLEARANCE: f64 = 0.003;
const SPARE_SPEED: f64 = 0.003;
const SPARE_PITCH: f64 = 0.001;
/// Steps are halved while the error could change the verdict, up to this fineness.
const FINEST: f64 = 8.0;

/// Flies `plan.maneuvers` from the problem's start, and sets every other field of the plan except
/// its route. The status is [`Status::Reached`] or [`Status::NotFound`].
///
/// ```
/// use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};
/// use orni_planner::{Fault, Goal, Plan, Problem, verify};
///
/// let model = FlightModel::new(Vehicle::default())?;
/// let mut plan = Plan::from(vec![Maneuver::glide(-0.04, 3.0)]);
/// verify(&model, &Problem::new(State::level(6.0), Goal::at(60.0, -20.0)), &mut plan);
/// assert_eq!(plan.fault, Some(Fault::Miss));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify(model: &FlightModel, problem: &Problem, plan: &mut Plan) {
    verify_within(model, problem, &mut Meter::new(Budget::default()), plan);
}

/// As [`verify`], but a plan that takes too long past the budget is cut short where it has got to.
pub(crate) fn verify_within(
    model: &FlightModel,
    problem: &Problem,
    meter: &mut Meter<'_>,
    plan: &mut Plan,
) {
    let mut fineness = 1.0;
    let (end, fault) = loop {
        let trial = Trial::fly(model, problem, &mut plan.maneuvers, fineness, meter);
        let fault = trial.fault(problem, true);
        let settled = fault.is_none() || trial.fault(problem, false).is_some();
        if settled || fineness >= FINEST || meter.is_exhausted() {
            break (trial.fine, fault);
        }
        fineness *= 2.0;
    };
    let vehicle = model.vehicle();
    plan.status = if fault.is_none() { Status::Reached } else { Status::NotFound };
    plan.energy = plan.maneuvers.iter().fold(0.0, |sum, &maneuver| sum + vehicle.energy(maneuver));
    plan.miss = offset_to_goal(problem, end);
    plan.fault = fault;
    plan.start = problem.start;
    plan.end = end.at(end.x + problem.start.x, end.z + problem.start.z);
    plan.wind = problem.site.wind();
}

/// The miss of an `end` whose position is measured from the start.
fn offset_to_goal(Problem { start, goal, .. }: &Problem, end: State) -> f64 {
    end.distance_to(goal.x - start.x, goal.z - start.z)
}

/// A pair of flights. Positions are measured from the start, to round alike wherever that is.
struct Trial {
    fine: State,
    coarse: State,
    /// Whether anything is flown at all, and so whether there is any error.
    flown: bool,
    violation: Option<Violation>,
    /// The fine flight's least distance from the site beyond the clearance, and the same less the
    /// gap between the flights by then (m).
    room: [f64; 2],
}

impl Trial {
    /// If the meter calls a halt, `maneuvers` are cut to what had been flown.
    fn fly(
        model: &FlightModel,
        problem: &Problem,
        maneuvers: &mut Vec<Maneuver>,
        fineness: f64,
        meter: &mut Meter<'_>,
    ) -> Self {
        let start = Flight::new(model, problem.start.at(0.0, 0.0)).with_wind(problem.site.wind());
        let (mut fine, mut coarse) =
            (start.clone().with_fineness(fineness), start.with_fineness(fineness / 2.0));
        let mut lookout = problem.site.terrain().map(|terrain| Lookout::new(terrain, problem));
        let (mut violation, mut drift, mut room) = (None, 0.0f64, [f64::INFINITY; 2]);
        let mut index = 0;
        while let Some(mut maneuver) = maneuvers.get(index).copied() {
            let (began, work) = (fine.time(), if maneuver.is_flapping() { 4 } else { 2 });
            // A broken limit does not end the flight, so that the miss is the true one.
            let mut flown = fine.fly(maneuver, |step| {
                violation = violation.or(step.check_limits().err());
                lookout.iter_mut().for_each(|lookout| lookout.watch(step));
                if meter.spend_verifying(work) { Ok(()) } else { Err(None) }
            });
            if flown == Err(None) {
                maneuver.duration = fine.time() - began;
                maneuvers.truncate(index);
                maneuvers.push(maneuver);
                flown = Ok(());
            }
            index += 1;
            violation = model
                .vehicle()
                .limits
                .check(maneuver, index == maneuvers.len())
                .err()
                .or(violation);
            if let Err(cause) = flown.and_then(|()| coarse.fly(maneuver, |_| Ok(()))) {
                violation = violation.or(cause);
                break;
            }
            let ([x, z], [rough_x, rough_z]) = (fine.position(), coarse.position());
            drift = drift.max(libm::hypot(x - rough_x, z - rough_z));
            if let Some(nearest) = lookout.as_mut().map(Lookout::take_room) {
                room = [room[0].min(nearest), room[1].min(nearest - drift)];
            }
        }
        let flown = !maneuvers.is_empty();
        Self { fine: fine.state(), coarse: coarse.state(), flown, violation, room }
    }

    /// The first condition that fails with the gap between the flights to spare if `cautious`.
    fn fault(&self, problem: &Problem, cautious: bool) -> Option<Fault> {
        let (goal, wind) = (problem.goal, problem.site.wind());
        let error = |gap: f64, spare| {
            if self.flown { spare + if cautious { gap.abs() } else { 0.0 } } else { 0.0 }
        };
        let speed = |state: State| state.ground_speed(wind);
        let end_error = error(
            self.fine.distance_to(self.coarse.x, self.coarse.z),
            SPARE_MISS.min(0.2 * goal.tolerance),
        );
        let slow_enough = |limit| {
            speed(self.fine) + error(speed(self.fine) - speed(self.coarse), SPARE_SPEED) <= limit
        };
        let pitch_error = error(self.fine.pitch - self.coarse.pitch, SPARE_PITCH);
        let pitched = |[low, high]: [f64; 2]| {
            (low + pitch_error..=high - pitch_error).contains(&self.fine.pitch)
        };
        let conditions = [
            (self.room[usize::from(cautious)] >= SPARE_CLEARANCE, Fault::Clearance),
            (offset_to_goal(problem, self.fine) + end_error <= goal.tolerance, Fault::Miss),
            (goal.max_speed.is_none_or(slow_enough), Fault::ArrivalSpeed),
            (goal.pitch.is_none_or(pitched), Fault::ArrivalPitch),
        ];
        let unmet = conditions.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault);
        self.violation.map(Fault::Limit).or(unmet)
    }
}
