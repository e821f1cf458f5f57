//! Figures over many solutions.

use orni_planner::Ornithopter;
use serde::Serialize;

use super::Solution;
use crate::Route;

/// Running figures over solutions, in constant memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many solutions there are.
    pub problems: usize,
    /// How many are plans that reach their goal.
    pub reached: usize,
    /// How many of those needed no search.
    pub by_network: usize,
    /// How many are predictions.
    pub predicted: usize,
    /// The mean miss of them all (m).
    pub miss_mean: f64,
    /// The mean energy of those reached (J).
    pub energy_mean: f64,
    /// The total energy of those reached that have a reference, over the total of their references.
    pub energy_ratio: Option<f64>,
    /// The mean planning time (s).
    pub time_mean: f64,
    /// The longest planning time (s).
    pub time_max: f64,
    /// The two totals in `energy_ratio` (J).
    #[serde(skip)]
    compared: [f64; 2],
}

impl Tally {
    /// Counts a solution, with the energy of a known plan for its problem if there is one (J).
    pub fn add<M: Ornithopter>(&mut self, solution: &Solution<M>, reference_energy: Option<f64>) {
        let blend =
            |mean: &mut f64, value: f64, count: usize| *mean += (value - *mean) / count as f64;
        self.problems += 1;
        self.predicted += usize::from(solution.plan().is_none());
        blend(&mut self.miss_mean, solution.miss(), self.problems);
        blend(&mut self.time_mean, solution.planning_time, self.problems);
        self.time_max = self.time_max.max(solution.planning_time);

        let Some(plan) = solution.plan().filter(|plan| plan.is_reached()) else { return };
        self.reached += 1;
        self.by_network += usize::from(plan.route == Route::Network);
        blend(&mut self.energy_mean, plan.energy, self.reached);
        if let Some(reference) = reference_energy.filter(|&energy| energy > 0.0) {
            self.compared = [self.compared[0] + plan.energy, self.compared[1] + reference];
            self.energy_ratio = Some(self.compared[0] / self.compared[1]);
        }
    }
}
