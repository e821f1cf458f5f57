//! Flying a plan, and the control loop, against a plant that differs from the model.

mod odds;
mod run;
mod runs;

use orni_control::{Flyer, Plant};
use orni_dynamics::{FlightModel, ModelExt, Segment};
use orni_math::{Vector, distance, each, length};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use odds::{LoopPlan, Odds, Spread, plan_loop};
pub use run::Run;
use run::{ClosedLoop, Driver, OpenLoop, fly};
pub use runs::Runs;

use crate::range::within;
use crate::{
    Disturbances, HybridPlanner, Plan, Planner, Problem, ReplanSettings, Replanner, SetupError,
};

const PATHS_KEPT: usize = 200;

/// The settings of [`simulate`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SimulationSettings {
    /// The flights of each kind, at most 1,000,000; 200 by default.
    pub runs: usize,
    /// The seed of every random draw.
    pub seed: u64,
    /// Measurements per second in closed loop, at most 100; 50 by default.
    pub replan_rate: f64,
    /// How the plant differs from the model, unless the problem states that.
    pub disturbances: Disturbances,
    /// The closed loop's settings.
    pub replanning: ReplanSettings,
}

impl Default for SimulationSettings {
    fn default() -> Self {
        Self {
            runs: 200,
            seed: 0,
            replan_rate: 50.0,
            disturbances: Disturbances::default(),
            replanning: ReplanSettings::default(),
        }
    }
}

impl SimulationSettings {
    /// Checks the settings, and gives `problem` their disturbances unless it states its own.
    fn disturb<S: Clone>(&self, problem: &Problem<S>) -> Result<Problem<S>, SetupError> {
        within("runs", self.runs as f64, [1.0, 1e6], "in all")?;
        within("replan_rate", self.replan_rate, [0.01, 1.0 / Plant::<FlightModel>::TICK], "Hz")?;
        Ok(problem.clone().with_disturbances(problem.disturbances.unwrap_or(self.disturbances)))
    }
}

/// The result of [`simulate`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(serialize = "Plan<M>: Serialize", deserialize = "Plan<M>: Deserialize<'de>"))]
#[non_exhaustive]
pub struct Simulation<M: Flyer = FlightModel> {
    /// The plan for the undisturbed problem.
    pub plan: Plan<M>,
    /// That plan flown by the clock.
    pub open_loop: Runs,
    /// Flights guided by a [`Replanner`], in the same gusts.
    pub closed_loop: Runs,
}

impl<M: Flyer> PartialEq for Simulation<M> {
    fn eq(&self, other: &Self) -> bool {
        (&self.plan, &self.open_loop, &self.closed_loop)
            == (&other.plan, &other.open_loop, &other.closed_loop)
    }
}

/// Flies `problem` many times in open and closed loop, on all cores, and calls `on_run` after each
/// closed one. The result does not depend on the number of threads.
///
/// ```
/// use orni_dynamics::{State, Vehicle};
/// use orni_planner::{Goal, HybridPlanner, Problem, SimulationSettings, simulate};
///
/// let planner = HybridPlanner::new(Vehicle::default())?;
/// let problem = Problem::new(State::level(6.0), Goal::at(40.0, -8.0));
/// let mut settings = SimulationSettings::default();
/// settings.runs = 10;
/// let result = simulate(&planner, &problem, &settings, || ())?;
/// assert!(result.closed_loop.miss.median < result.open_loop.miss.median);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn simulate<M: Flyer>(
    planner: &HybridPlanner<M>,
    problem: &Problem<M::State>,
    settings: &SimulationSettings,
    on_run: impl Fn() + Sync,
) -> Result<Simulation<M>, SetupError> {
    let problem = &settings.disturb(problem)?;
    let mut replanner = Replanner::for_problem(planner.clone(), problem, settings.replanning)?;
    let (plan, nominal) = (planner.clone().plan(problem)?, replanner.prepare(problem.start)?);
    let closed_loop = fly_closed(planner, problem, nominal, settings, on_run)?;
    // Without a plan, the open loop glides.
    let [low, high] = planner.model().control_range(0);
    let glide = [Segment::new(each!(|i| 0.5 * (low.at(i) + high.at(i))), 1.0)];
    let maneuvers = if plan.maneuvers.is_empty() { &glide } else { &plan.maneuvers[..] };
    let driver = || Ok(OpenLoop { maneuvers, began: 0.0 });
    let open_loop = fly_all(planner.model(), problem, &plan, settings, driver, || ())?;
    Ok(Simulation { plan, open_loop, closed_loop })
}

/// Flies the closed loop, from `plan` if that arrives.
fn fly_closed<M: Flyer>(
    planner: &HybridPlanner<M>,
    problem: &Problem<M::State>,
    plan: &Plan<M>,
    settings: &SimulationSettings,
    on_run: impl Fn() + Sync,
) -> Result<Runs, SetupError> {
    let latency = problem.disturbances.unwrap_or_default().latency;
    let driver = || {
        let mut replanner = Replanner::for_problem(planner.clone(), problem, settings.replanning)?;
        if plan.arrives() {
            replanner.follow(plan);
        }
        Ok(ClosedLoop::new(replanner, 1.0 / settings.replan_rate, latency))
    };
    fly_all(planner.model(), problem, plan, settings, driver, on_run)
}

/// Flies every run with a new `driver`, for as long as `plan` suggests.
fn fly_all<M: Flyer, D: Driver<M>>(
    model: &M,
    problem: &Problem<M::State>,
    plan: &Plan<M>,
    settings: &SimulationSettings,
    driver: impl Fn() -> Result<D, SetupError> + Sync,
    on_run: impl Fn() + Sync,
) -> Result<Runs, SetupError> {
    let start = M::motion_of(problem.start);
    let speed = length(model.ground_velocity(&start, [0.0; 3].into())).max(1.0);
    let way = distance(M::position(&start), problem.goal.position());
    let expected = plan.duration().max(way / speed);
    let run = |number: usize| {
        let plant = Plant::new(model, problem, settings.seed, number as u64);
        let run = fly(plant, problem, expected, &mut driver()?, number < PATHS_KEPT);
        on_run();
        Ok(run)
    };
    // A caller may cancel by unwinding from `on_run`, and then no more runs may begin.
    let numbers = (0..settings.runs).into_par_iter().panic_fuse();
    let runs = numbers.map(run).collect::<Result<_, SetupError>>()?;
    Ok(Runs::of(runs).expect("there is a run"))
}
