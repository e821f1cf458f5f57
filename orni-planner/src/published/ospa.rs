//! The published planner.

use alloc::vec::Vec;

use orni_dynamics::{FlightModel, MAX_DURATION, Maneuver, Vehicle};
use serde::{Deserialize, Serialize};

use super::maneuver_set::ManeuverSet;
use super::scales::Scales;
use super::search::{Guide, Sweep, Tree};
use crate::planner::Planner;
use crate::range::within;
use orni_trajectory::Meter;
use orni_trajectory::Task;
use orni_trajectory::fall_back;
use orni_trajectory::{
    Budget, Overrun, Plan, Problem, ProblemError, Route, SetupError, verify_within,
};

/// The settings of an [`OspaPlanner`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OspaSettings {
    /// The maneuvers to try; by default [`ManeuverSet::for_vehicle`].
    pub maneuvers: Option<ManeuverSet>,
    /// The duration of each maneuver (s). By default it follows the vehicle and the distance: for
    /// the reference vehicle, 1 s from 30 to 150 m.
    pub time_step: Option<f64>,
    /// K_w: the bands of height, each of which keeps one node per level. At most 20,000.
    pub bands: usize,
    /// K_d: how far a node may be above or below a half cosine from start to goal (m).
    pub corridor: f64,
}

impl Default for OspaSettings {
    fn default() -> Self {
        Self { maneuvers: None, time_step: None, bands: 128, corridor: 15.0 }
    }
}

/// OSPA (Rodríguez et al., arXiv 2010.12273): a tree search over a finite set of maneuvers.
///
/// It ends within about a metre of a goal, so give it a tolerance to match. It searches with glides
/// alone first, and flaps only if that fails or could cost more than one flapping maneuver.
///
/// ```
/// use orni_dynamics::{State, Vehicle};
/// use orni_planner::{Goal, OspaPlanner, Planner, Problem};
///
/// let goal = Goal::at(60.0, -20.0).with_tolerance(1.0);
/// let plan = OspaPlanner::new(Vehicle::default())?.plan(&Problem::new(State::level(4.3), goal))?;
/// assert!(plan.is_reached());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct OspaPlanner {
    model: FlightModel,
    scales: Scales,
    set: ManeuverSet,
    settings: OspaSettings,
    tree: Tree,
    flapping_branch: Vec<Maneuver>,
}

impl OspaPlanner {
    /// With the default settings.
    pub fn new(vehicle: Vehicle) -> Result<Self, SetupError> {
        Self::with_settings(vehicle, OspaSettings::default())
    }

    /// With settings of your own.
    pub fn with_settings(vehicle: Vehicle, settings: OspaSettings) -> Result<Self, SetupError> {
        let model = FlightModel::new(vehicle)?;
        within("bands", settings.bands as f64, [1.0, 20_000.0], "in all")?;
        within("corridor", settings.corridor, [0.0, f64::INFINITY], "m")?;
        if let Some(step) = settings.time_step {
            within("time_step", step, [vehicle.limits.min_duration, MAX_DURATION], "s")?;
        }
        let scales = Scales::new(&model);
        let set = settings.maneuvers.clone();
        let set = set.unwrap_or_else(|| ManeuverSet::from_scales(&model, &scales));
        Ok(Self {
            model,
            scales,
            set,
            settings,
            tree: Tree::default(),
            flapping_branch: Vec::new(),
        })
    }

    /// The maneuvers that it tries.
    pub fn maneuver_set(&self) -> &ManeuverSet {
        &self.set
    }

    /// The duration of each maneuver (s) on the way to a goal `distance` metres away.
    pub fn time_step(&self, distance: f64) -> f64 {
        self.settings.time_step.unwrap_or_else(|| {
            // In tenths of a second, so that the reference vehicle gets the paper's 1 s.
            let usual = libm::round(10.0 * self.scales.time).max(1.0) / 10.0;
            let steps = distance / (self.scales.speed * usual);
            let stretch = if steps < 4.8 { steps / 12.0 } else { (steps / 26.0).max(1.0) };
            (usual * stretch).clamp(self.model.vehicle().limits.min_duration, MAX_DURATION)
        })
    }
}

impl core::fmt::Debug for OspaPlanner {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = f.debug_struct("OspaPlanner");
        fields
            .field("vehicle", self.model.vehicle())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl Planner for OspaPlanner {
    fn plan_into(
        &mut self,
        problem: &Problem,
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<(), ProblemError> {
        let vehicle = self.model.vehicle();
        problem.validate_for(&self.model)?;
        let (task, mut meter) = (Task::new(&self.model, problem), Meter::new(budget));
        let time_step = self.time_step(task.distance());
        // Long enough to cover the distance at a quarter of the gliding speed.
        let longest = 4.0 * task.distance() / self.scales.speed + 4.0 * self.scales.time;
        let mut sweep = Sweep {
            set: &self.set,
            may_flap: false,
            time_step,
            bands: self.settings.bands,
            corridor: self.settings.corridor,
            max_levels: 1 + (longest / time_step) as usize,
            guide: Guide::Cheapest,
        };
        let gliding = self.tree.search(&task, &sweep, &mut meter, &mut plan.maneuvers);
        if f64::from(gliding) > vehicle.power.at(vehicle.limits.min_frequency) * time_step {
            sweep.may_flap = true;
            let branch = &mut self.flapping_branch;
            if self.tree.search(&task, &sweep, &mut meter, branch) < gliding {
                plan.maneuvers.clone_from(branch);
            }
        }
        plan.route = Route::Search;
        verify_within(&self.model, problem, &mut meter, Overrun::Cut, plan);
        fall_back(&self.model, problem, &mut meter, self.scales.diagnose(&task), plan);
        Ok(())
    }

    fn model(&self) -> &FlightModel {
        &self.model
    }
}
