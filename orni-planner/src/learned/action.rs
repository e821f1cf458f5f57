//! Action prediction: the network picks each maneuver, and the flight model flies it.

use orni_dynamics::{Flight, FlightModel, Maneuver, ModelExt, State, Vehicle, Violation};
use orni_nn::Runner;

use super::rollout::{Rollout, goal_state};
use crate::published::scales::Task;
use crate::{
    Architecture, Budget, LearnedModel, ManeuverSet, ModelError, Plan, Planner, Problem,
    ProblemError, Route,
};
use orni_trajectory::Meter;
use orni_trajectory::{Overrun, fall_back, verify_within};

/// Enough to steer by; the plan is verified more finely.
const FINENESS: f64 = 0.5;

/// Plans by flying, at each time step, the likeliest maneuver that keeps within the vehicle's
/// limits, until the goal's x.
///
/// It ends about a metre from the goal, so give it a tolerance to match. The network does not see
/// the site or limits on arrival; a plan that breaks them is not `Reached`.
///
/// ```
/// use orni_dynamics::{State, Vehicle};
/// use orni_planner::{ActionPlanner, Goal, Planner, Problem};
///
/// let problem = Problem::new(State::level(4.257), Goal::at(60.0, -20.0).with_tolerance(2.0));
/// assert!(ActionPlanner::new(Vehicle::default())?.plan(&problem)?.is_reached());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ActionPlanner {
    model: FlightModel,
    rollout: Rollout,
    maneuvers: ManeuverSet,
}

impl ActionPlanner {
    /// With the [embedded](LearnedModel::embedded) network.
    pub fn new(vehicle: Vehicle) -> Result<Self, ModelError> {
        Self::with_model(LearnedModel::embedded(Architecture::Action), vehicle)
    }

    /// With an action network of your own. Plans are flown and verified for `vehicle`, so a network
    /// made for another one steers badly but claims nothing false.
    pub fn with_model(learned: LearnedModel, vehicle: Vehicle) -> Result<Self, ModelError> {
        let LearnedModel { architecture, network, normaliser, maneuvers, time_step, .. } = learned;
        if architecture != Architecture::Action {
            return Err(ModelError::PredictsStates(architecture));
        }
        let rollout = Rollout { runner: Runner::new(network), normaliser, time_step };
        Ok(Self { model: FlightModel::new(vehicle)?, rollout, maneuvers })
    }
}

impl Planner for ActionPlanner {
    fn plan_into(
        &mut self,
        problem: &Problem,
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<(), ProblemError> {
        let Self { model, rollout, maneuvers } = self;
        problem.validate_for(model)?;
        let (task, mut meter) = (Task::new(&*model, problem), Meter::new(budget));
        let (start, time_step) = (problem.start.at(0.0, 0.0), rollout.time_step);
        plan.maneuvers.clear();
        if task.distance() > task.goal.tolerance {
            rollout.run(start, goal_state(task.goal.x, task.goal.z), |state, likelihoods| {
                let (maneuver, end) = by_likelihood(likelihoods).find_map(|class| {
                    let maneuver =
                        model.clamp_maneuver(maneuvers.maneuver(class, time_step)?, false);
                    fly_towards(model, &task, state, maneuver, &mut meter)
                })?;
                plan.maneuvers.push(maneuver);
                Some(end)
            });
        }
        plan.route = Route::Network;
        verify_within(model, problem, &mut meter, Overrun::Cut, plan);
        fall_back(model, problem, &mut meter, None, plan);
        Ok(())
    }

    fn model(&self) -> &FlightModel {
        &self.model
    }
}

/// The classes from the likeliest down. Usually only the first is wanted, so nothing is sorted.
fn by_likelihood(likelihoods: &[f32]) -> impl Iterator<Item = usize> {
    let mut given = [false; 256];
    core::iter::from_fn(move || {
        let waiting = (0..likelihoods.len()).filter(|&class| !given[class]);
        let class = waiting.max_by(|&a, &b| likelihoods[a].total_cmp(&likelihoods[b]))?;
        given[class] = true;
        Some(class)
    })
}

/// Why a maneuver ends early.
enum Halt {
    /// It reaches the goal's x at this time (s).
    Arrived(f64),
    Failed,
}

impl From<Violation> for Halt {
    fn from(_: Violation) -> Self {
        Self::Failed
    }
}

/// The `maneuver`, cut at the goal's x, and where it leads; `None` if it breaks a limit or the
/// budget runs out.
fn fly_towards(
    model: &FlightModel,
    task: &Task<'_>,
    from: State,
    maneuver: Maneuver,
    meter: &mut Meter<'_>,
) -> Option<(Maneuver, State)> {
    let mut flight = Flight::new(model, from).with_wind(task.wind).with_fineness(FINENESS);
    let flown = flight.fly(maneuver, |step| {
        step.check_limits()?;
        let beyond = step.to.x - task.goal.x;
        if !meter.spend(1) {
            Err(Halt::Failed)
        } else if beyond >= 0.0 {
            Err(Halt::Arrived(step.time - step.duration * beyond / (step.to.x - step.from.x)))
        } else {
            Ok(())
        }
    });
    match flown {
        Ok(()) => Some((maneuver, flight.state())),
        Err(Halt::Arrived(time)) => Some((maneuver.lasting(time.max(0.0)), flight.state())),
        Err(Halt::Failed) => None,
    }
}
