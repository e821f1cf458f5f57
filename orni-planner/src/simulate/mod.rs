//! Flying a plan, and the control loop, against a plant that differs from the model.

mod run;

use orni_control::{Flyer, Plant};
use orni_dynamics::{FlightModel, ModelExt, Segment};
use orni_math::{Vector, distance, each, length};
use orni_metrics::Summary;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use run::Run;
use run::{ClosedLoop, OpenLoop, fly};

use crate::range::within;
use crate::{
    Disturbances, Fault, HybridPlanner, Plan, Planner, Problem, ReplanSettings, Replanner,
    SetupError,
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
    /// Why runs failed, and how many for each reason, the commonest first.
    pub fn faults(&self) -> Vec<(Fault, usize)> {
        let mut counts: Vec<(Fault, usize)> = Vec::new();
        for fault in self.runs.iter().filter_map(|run| run.fault) {
            match counts.iter_mut().find(|(counted, _)| *counted == fault) {
                Some((_, count)) => *count += 1,
                None => counts.push((fault, 1)),
            }
        }
        counts.sort_by_key(|&(_, count)| core::cmp::Reverse(count));
        counts
    }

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
pub fn simulate<M: Flyer>(
    planner: &HybridPlanner<M>,
    problem: &Problem<M::State>,
    settings: &SimulationSettings,
    on_run: impl Fn() + Sync,
) -> Result<Simulation<M>, SetupError> {
    within("runs", settings.runs as f64, [1.0, 1e6], "in all")?;
    within("replan_rate", settings.replan_rate, [0.01, 1.0 / Plant::<M>::TICK], "Hz")?;
    let disturbances = problem.disturbances.unwrap_or(settings.disturbances);
    let (problem, model) = (&problem.clone().with_disturbances(disturbances), planner.model());
    let replanner = || Replanner::for_problem(planner.clone(), problem, settings.replanning);
    let (plan, nominal) =
        (planner.clone().plan(problem)?, replanner()?.prepare(problem.start)?.clone());
    // Without a plan, the open loop glides.
    let [low, high] = model.control_range(0);
    let glide = [Segment::new(each!(|i| 0.5 * (low.at(i) + high.at(i))), 1.0)];
    let maneuvers = if plan.maneuvers.is_empty() { &glide } else { &plan.maneuvers[..] };
    let start = M::motion_of(problem.start);
    let speed = length(model.ground_velocity(&start, [0.0; 3].into())).max(1.0);
    let way = distance(M::position(&start), problem.goal.position());
    let expected = plan.duration().max(nominal.duration()).max(way / speed);
    let pair = |number: usize| {
        let (plant, keep_path) =
            (Plant::new(model, problem, settings.seed, number as u64), number < PATHS_KEPT);
        let mut replanner = replanner()?;
        if nominal.arrives() {
            replanner.follow(&nominal);
        }
        let open = &mut OpenLoop { maneuvers, began: 0.0 };
        let closed =
            &mut ClosedLoop::new(replanner, 1.0 / settings.replan_rate, disturbances.latency);
        let open = fly(plant.clone(), problem, expected, open, keep_path);
        let closed = fly(plant, problem, expected, closed, keep_path);
        on_run();
        Ok((open, closed))
    };
    let (open, closed): (Vec<_>, Vec<_>) =
        (0..settings.runs).into_par_iter().map(pair).collect::<Result<_, SetupError>>()?;
    let [open_loop, closed_loop] = [open, closed]
        .map(|runs| Runs::of(runs).expect("there is a run, and its figures are finite"));
    Ok(Simulation { plan, open_loop, closed_loop })
}
