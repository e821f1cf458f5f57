//! The one place that decides whether a plan reaches its goal.
//!
//! The plan is flown twice in `f64`, with one step half the other. RK4's error then falls about
//! sixteenfold, so the gap between the two flights is a generous bound on the finer one's error,
//! and every condition must hold with that gap to spare.

use orni_dynamics::{Flight, FlightModel, Maneuver, State, Step, Violation};

use crate::site::Terrain;
use crate::{Fault, Plan, Problem, Status};

/// Spare, besides the gap, for the error that the two flights share (m, m/s and rad).
const SPARE_DISTANCE: f64 = 0.003;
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
    let mut fineness = 1.0;
    let (end, fault) = loop {
        let trial = Trial::fly(model, problem, &plan.maneuvers, fineness);
        let fault = trial.fault(problem, 1.0);
        if fault.is_none() || fineness >= FINEST || trial.fault(problem, 0.0).is_some() {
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
    /// The widest gap between the flights at the end of any maneuver (m).
    drift: f64,
    /// Whether anything is flown at all, and so whether there is any error.
    flown: bool,
    violation: Option<Violation>,
    /// The fine flight's least distance from the site, beyond the clearance (m).
    room: f64,
}

impl Trial {
    fn fly(model: &FlightModel, problem: &Problem, maneuvers: &[Maneuver], fineness: f64) -> Self {
        let start = Flight::new(model, problem.start.at(0.0, 0.0)).with_wind(problem.site.wind());
        let (mut fine, mut coarse) =
            (start.clone().with_fineness(fineness), start.with_fineness(fineness / 2.0));
        let mut lookout = problem.site.terrain().map(|terrain| Lookout::new(terrain, problem));
        let (mut violation, mut drift) = (None, 0.0f64);
        for (index, &maneuver) in maneuvers.iter().enumerate() {
            let last = index + 1 == maneuvers.len();
            violation = violation.or(model.vehicle().limits.check(maneuver, last).err());
            // A broken limit does not end the flight, so that the miss is the true one.
            let flown = fine.fly(maneuver, |step| {
                violation = violation.or(step.check_limits().err());
                lookout.iter_mut().for_each(|lookout| lookout.watch(step));
                Ok(())
            });
            if let Err(cause) = flown.and(coarse.fly(maneuver, |_| Ok(()))) {
                violation = violation.or(Some(cause));
                break;
            }
            let ([x, z], [rough_x, rough_z]) = (fine.position(), coarse.position());
            drift = drift.max(libm::hypot(x - rough_x, z - rough_z));
        }
        let room = lookout.map_or(f64::INFINITY, |lookout| lookout.room);
        let flown = !maneuvers.is_empty();
        Self { fine: fine.state(), coarse: coarse.state(), drift, flown, violation, room }
    }

    /// The first condition that fails with `caution` times the gap between the flights to spare.
    fn fault(&self, problem: &Problem, caution: f64) -> Option<Fault> {
        let (goal, wind) = (problem.goal, problem.site.wind());
        let error = |gap: f64, spare| if self.flown { caution * gap.abs() + spare } else { 0.0 };
        let speed = |state: State| {
            let [forward, up] = state.ground_velocity(wind);
            libm::hypot(forward, up)
        };
        let end_error = error(
            self.fine.distance_to(self.coarse.x, self.coarse.z),
            SPARE_DISTANCE.min(0.2 * goal.tolerance),
        );
        let slow_enough = |limit| {
            speed(self.fine) + error(speed(self.fine) - speed(self.coarse), SPARE_SPEED) <= limit
        };
        let pitch_error = error(self.fine.pitch - self.coarse.pitch, SPARE_PITCH);
        let pitched = |[low, high]: [f64; 2]| {
            (low + pitch_error..=high - pitch_error).contains(&self.fine.pitch)
        };
        let conditions = [
            (self.room >= error(self.drift, SPARE_DISTANCE), Fault::Clearance),
            (offset_to_goal(problem, self.fine) + end_error <= goal.tolerance, Fault::Miss),
            (goal.max_speed.is_none_or(slow_enough), Fault::ArrivalSpeed),
            (goal.pitch.is_none_or(pitched), Fault::ArrivalPitch),
        ];
        let unmet = conditions.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault);
        self.violation.map(Fault::Limit).or(unmet)
    }
}

/// Measures a whole path's distance from the site, and not only its samples'.
struct Lookout<'a> {
    terrain: &'a Terrain,
    origin: [f64; 2],
    clearance: f64,
    room: f64,
    /// How far the path can go before it could come nearer than it already has (m).
    free: f64,
}

impl<'a> Lookout<'a> {
    /// Room beyond this is not told apart (m).
    const AMPLE: f64 = 1.0;
    const HORIZON: f64 = 4.0;

    fn new(terrain: &'a Terrain, problem: &Problem) -> Self {
        let (origin, clearance) = ([problem.start.x, problem.start.z], problem.site.clearance());
        let room = terrain.distance(origin, origin, clearance + Self::AMPLE) - clearance;
        Self { terrain, origin, clearance, room, free: 0.0 }
    }

    fn watch(&mut self, Step { from, to, duration, .. }: &Step) {
        // An arc leaves its chord by a·t²/8. This is twice that, as `a` is only the step's mean.
        let turn = to.speed * (to.path_angle - from.path_angle).abs();
        let bulge = 0.25 * duration * (turn + (to.speed - from.speed).abs());
        self.free -= (to.x - from.x).abs() + (to.z - from.z).abs() + bulge;
        if self.free < 0.0 {
            let [a, b] = [from, to].map(|end| [end.x + self.origin[0], end.z + self.origin[1]]);
            let distance = self.terrain.distance(a, b, self.clearance + Self::HORIZON);
            let room = distance - self.clearance - bulge;
            self.room = self.room.min(room);
            self.free = room - self.room;
        }
    }
}
