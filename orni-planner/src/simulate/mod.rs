//! Flying a plan, and the control loop, against a plant that differs from the model.

mod plant;
mod run;

use orni_metrics::Summary;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use orni_trajectory::Disturbances;
use plant::{Plant, TICK};
pub use run::Run;
use run::{Pilot, fly};

use crate::range::within;
use crate::{HybridPlanner, Plan, Planner, Problem, ReplanSettings, Replanner, SetupError};

const PATHS_KEPT: usize = 200;

/// The settings of [`simulate`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SimulationSettings {
    /// The flights of each kind, at most 1,000,000; 200 by default.
    pub runs: usize,
    /// The seed of every random draw.
    pub seed: u64,
    /// Updates per second in closed loop, at most 100; 10 by default.
    pub replan_rate: f64,
    /// How the plant differs from the model.
    pub disturbances: Disturbances,
    /// The closed loop's settings.
    pub replanning: ReplanSettings,
}

impl Default for SimulationSettings {
    fn default() -> Self {
        Self {
            runs: 200,
            seed: 0,
            replan_rate: 10.0,
            disturbances: Disturbances::default(),
            replanning: ReplanSettings::default(),
        }
    }
}

/// The result of [`simulate`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Simulation {
    /// The plan for the undisturbed problem.
    pub plan: Plan,
    /// That plan flown by the clock.
    pub open_loop: Runs,
    /// Flights guided by a [`Replanner`], in the same gusts.
    pub closed_loop: Runs,
}

/// Simulated flights of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Runs {
    /// The share that [succeeded](Run::succeeded).
    pub success_rate: f64,
    /// The share that stayed [safe](Run::safe).
    pub safe_rate: f64,
    /// The share that [kept the clearance](Run::kept_clearance).
    pub clearance_rate: f64,
    /// Their misses (m).
    pub miss: Summary,
    /// Their energies (J).
    pub energy: Summary,
    /// Each flight.
    pub runs: Vec<Run>,
}

impl Runs {
    fn of(runs: Vec<Run>) -> Option<Self> {
        let rate =
            |holds: fn(&&Run) -> bool| runs.iter().filter(holds).count() as f64 / runs.len() as f64;
        Some(Self {
            success_rate: rate(|run| run.succeeded),
            safe_rate: rate(|run| run.safe),
            clearance_rate: rate(|run| run.kept_clearance),
            miss: Summary::of(runs.iter().map(|run| run.miss))?,
            energy: Summary::of(runs.iter().map(|run| run.energy))?,
            runs,
        })
    }
}

/// Flies `problem` many times in open and closed loop, on all cores, and calls `on_run` after each
/// pair. The result does not depend on the number of threads.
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
pub fn simulate(
    planner: &HybridPlanner,
    problem: &Problem,
    settings: &SimulationSettings,
    on_run: impl Fn() + Sync,
) -> Result<Simulation, SetupError> {
    within("runs", settings.runs as f64, [1.0, 1e6], "in all")?;
    within("replan_rate", settings.replan_rate, [0.01, 1.0 / TICK], "Hz")?;
    settings.disturbances.validate()?;
    let (plan, vehicle) = (planner.clone().plan(problem)?, *planner.model().vehicle());
    // Without a plan, the open loop glides.
    let scales = crate::published::scales::Scales::new(planner.model());
    let glide = [orni_dynamics::Maneuver::glide(scales.tail, 1.0)];
    let maneuvers = if plan.maneuvers.is_empty() { &glide } else { &plan.maneuvers[..] };
    let distance = problem.start.distance_to(problem.goal.x, problem.goal.z);
    let expected = plan.duration().max(distance / scales.speed);
    let pair = |number: usize| {
        let plant =
            Plant::new(vehicle, problem, settings.disturbances, (settings.seed, number as u64))?;
        let (goal, site, keep_path) = (problem.goal, problem.site.clone(), number < PATHS_KEPT);
        let replanner =
            &mut Replanner::with_settings(planner.clone(), goal, site, settings.replanning)?;
        let open = fly(plant.clone(), problem, expected, Pilot::Open(maneuvers), keep_path);
        let pilot = Pilot::Closed { replanner, period: 1.0 / settings.replan_rate };
        let closed = fly(plant, problem, expected, pilot, keep_path);
        on_run();
        Ok((open, closed))
    };
    let (open, closed): (Vec<_>, Vec<_>) =
        (0..settings.runs).into_par_iter().map(pair).collect::<Result<_, SetupError>>()?;
    let [open_loop, closed_loop] = [open, closed]
        .map(|runs| Runs::of(runs).expect("there is a run, and its figures are finite"));
    Ok(Simulation { plan, open_loop, closed_loop })
}
