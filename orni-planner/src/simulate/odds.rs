//! The plan for the loop, with its spread and its odds.

use orni_control::Flyer;
use orni_dynamics::{FlightModel, ModelExt, Violation};
use orni_metrics::{Summary, timed};
use orni_trajectory::constraints::passage;
use serde::{Deserialize, Serialize};

use super::{Run, Runs, SimulationSettings, fly_closed};
use crate::{
    Attempt, Budget, Fault, HybridPlanner, Ornithopter, Peaks, Plan, Planner, Problem, Reading,
    Replanner, SetupError, Waypoint,
};

/// The spread is given at this many even times.
const STATIONS: usize = 8;
/// The half-width of a 95% interval, in standard deviations.
const CONFIDENCE: f64 = 1.96;

/// The result of [`plan_loop`]. Serialised, it is the line of `orni plan --json`, which can be read
/// back as a [`Plan`].
#[derive(Clone, Debug, Serialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct LoopPlan<M: Ornithopter = FlightModel> {
    /// The nominal flight, for [`Replanner::follow`].
    #[serde(flatten)]
    pub plan: Plan<M>,
    /// How hard it works the vehicle. A limit binds if the room kept for disturbances is what is left.
    pub peaks: Peaks,
    /// The readings that those are the peaks of.
    #[serde(skip)]
    pub readings: Vec<Reading>,
    /// What the planner tried last.
    #[serde(skip)]
    pub attempts: Vec<Attempt>,
    /// What comes of flying it.
    pub odds: Odds,
    /// The time that the plan took, without its peaks and odds (s).
    pub planning_time: f64,
}

/// What comes of flying a plan in closed loop, by simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Odds {
    /// How many flights were simulated.
    pub runs: usize,
    /// The share that [succeeded](Run::succeeded).
    pub success_rate: f64,
    /// Wilson's 95% interval for that. It allows for the number of runs, and not for a wrong model.
    pub success_interval: [f64; 2],
    /// The share that [crashed](Run::crashed).
    pub crash_rate: f64,
    /// The share that [passed a limit](Run::limit), whatever came of that.
    pub limit_rate: f64,
    /// The share that [kept the clearance](Run::kept_clearance).
    pub clearance_rate: f64,
    /// Their misses (m).
    pub miss: Summary,
    /// Their energies (J).
    pub energy: Summary,
    /// See [`Runs::faults`].
    pub faults: Vec<(Fault, usize)>,
    /// See [`Runs::limits`].
    pub limits: Vec<(Violation, usize)>,
    /// How far the first 200 flights pass from the plan, at even times up to its end.
    pub spread: Vec<Spread>,
}

/// How far flights pass from one point of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// When the plan is there (s).
    pub time: f64,
    /// The point, as `[x, y, z]` (m).
    pub position: [f64; 3],
    /// Half of the flights pass within this (m).
    pub median: f64,
    /// 95% of them pass within this (m).
    pub p95: f64,
}

/// Makes the plan that a [`Replanner`] would [prepare](Replanner::prepare_within) within `budget`, and
/// finds its [`Odds`]. It calls `on_run` after each simulated flight.
///
/// ```
/// use orni_dynamics::{State, Vehicle};
/// use orni_planner::{Budget, Goal, HybridPlanner, Problem, SimulationSettings, plan_loop};
///
/// let planner = HybridPlanner::new(Vehicle::default())?;
/// let problem = Problem::new(State::level(6.0), Goal::at(40.0, -10.0));
/// let mut settings = SimulationSettings::default();
/// settings.runs = 10;
/// let found = plan_loop(&planner, &problem, &settings, Budget::default(), || ())?;
/// assert!(found.plan.is_reached() && found.odds.success_rate > 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plan_loop<M: Ornithopter + Flyer>(
    planner: &HybridPlanner<M>,
    problem: &Problem<M::State>,
    settings: &SimulationSettings,
    budget: Budget<'_>,
    on_run: impl Fn() + Sync,
) -> Result<LoopPlan<M>, SetupError> {
    let problem = &settings.disturb(problem)?;
    let mut replanner = Replanner::for_problem(planner.clone(), problem, settings.replanning)?;
    let (plan, planning_time) = timed(|| replanner.prepare_within(problem.start, budget).cloned());
    let (plan, mut readings) = (plan?, Vec::new());
    let visit = |reading| readings.push(reading);
    let peaks = Peaks::with_margins(planner.model(), problem, &plan, replanner.margins(), visit);
    let attempts = replanner.into_planner().attempts().to_vec();
    let odds = Odds::of(planner, problem, &plan, settings, on_run)?;
    Ok(LoopPlan { plan, peaks, readings, attempts, odds, planning_time })
}

impl Odds {
    /// Those of a verified `plan` for `problem`, flown as [`simulate`](crate::simulate) flies its closed
    /// loop. It calls `on_run` after each flight.
    pub fn of<M: Flyer>(
        planner: &HybridPlanner<M>,
        problem: &Problem<M::State>,
        plan: &Plan<M>,
        settings: &SimulationSettings,
        on_run: impl Fn() + Sync,
    ) -> Result<Self, SetupError> {
        let flown = fly_closed(planner, &settings.disturb(problem)?, plan, settings, on_run)?;
        let Runs { success_rate, crash_rate, limit_rate, clearance_rate, miss, energy, .. } = flown;
        let station = |index: usize| {
            let time = plan.duration() * index as f64 / STATIONS as f64;
            let position = M::position(&plan.sample(planner.model(), time).state.into());
            let passes = flown.runs.iter().filter_map(|run| closest_approach(run, position));
            Summary::of(passes).map(|at| Spread { time, position, median: at.median, p95: at.p95 })
        };
        Ok(Self {
            runs: settings.runs,
            success_rate,
            success_interval: wilson(success_rate, settings.runs),
            crash_rate,
            limit_rate,
            clearance_rate,
            miss,
            energy,
            faults: flown.faults(),
            limits: flown.limits(),
            spread: (1..=STATIONS).filter(|_| plan.arrives()).filter_map(station).collect(),
        })
    }
}

/// `None` for a run whose path was not kept.
fn closest_approach(run: &Run, position: [f64; 3]) -> Option<f64> {
    let (point, target) =
        (|i: usize| [run.path[i][0], run.path_y[i], run.path[i][1]], Waypoint::new(position, 0.0));
    let chords = (1..run.path.len()).map(|i| [point(i - 1), point(i)]);
    chords.map(|chord| passage(&target, chord, 0.0, 0.0).0).reduce(f64::min)
}

fn wilson(rate: f64, runs: usize) -> [f64; 2] {
    let pull = CONFIDENCE * CONFIDENCE / runs as f64;
    let half = (pull * rate * (1.0 - rate) + 0.25 * pull * pull).sqrt();
    [-half, half].map(|side| ((rate + 0.5 * pull + side) / (1.0 + pull)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_success_in_ten_runs_leaves_odds_of_up_to_28_percent() {
        let [low, high] = super::wilson(0.0, 10);
        assert!(low < 1e-12 && (high - 0.2775).abs() < 1e-4);
    }
}
