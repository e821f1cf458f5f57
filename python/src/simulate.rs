//! Many flights in gusts.

use std::num::NonZeroUsize;
use std::time::Duration;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use orni::Budget;
use orni::planner::{LoopPlan, Odds, Peaks, Runs, Simulation, SimulationSettings};
use pyo3::prelude::*;

use crate::convert::{Object, encode};
use crate::error::OrRaise;
use crate::pilot::replan_settings;
use crate::plan::{Flown, Plan};
use crate::planner::{Planner, Pool};
use crate::problem::Problem;
use crate::vehicle::{BuiltIn, either};
use crate::watch::{self, Progress, on_threads, watch};

/// One loop's fields, and its paths as rows of x, y and z.
type Loop<'py> = (Object<'py>, Vec<Bound<'py, PyArray2<f64>>>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    runs: usize,
    seed: u64,
    replan_rate: Option<f64>,
    margin: Option<f64>,
    threads: Option<NonZeroUsize>,
}

impl Options {
    fn settings(&self) -> SimulationSettings {
        let mut settings = SimulationSettings::default();
        (settings.runs, settings.seed) = (self.runs, self.seed);
        settings.replanning = replan_settings(self.margin, None);
        settings.replan_rate = self.replan_rate.unwrap_or(settings.replan_rate);
        settings
    }

    fn simulate<M: BuiltIn>(
        &self,
        pool: &Pool<M>,
        problem: &Problem,
        progress: &Progress,
    ) -> PyResult<(Plan, [Runs; 2], String)> {
        let (planner, problem) = (pool.hybrid()?, problem.own::<M>().or_raise()?);
        progress.expect(self.runs);
        let simulation = on_threads(self.threads, || {
            let on_run = || progress.step_or_unwind();
            orni::planner::simulate(planner, &problem, &self.settings(), on_run)
        })?;
        let svg = orni_cli::plot::fan(&problem, &simulation).or_raise()?;
        let Simulation { plan, open_loop, closed_loop, .. } = simulation;
        let flown = Flown { model: pool.model.clone(), problem, plan };
        Ok((flown.into(), [open_loop, closed_loop], svg))
    }

    fn plan_loop<M: BuiltIn>(
        &self,
        pool: &Pool<M>,
        problem: &Problem,
        limit: Option<Duration>,
        progress: &Progress,
    ) -> PyResult<(Plan, Peaks, Odds, String)> {
        let (planner, problem) = (pool.hybrid()?, problem.own::<M>().or_raise()?);
        progress.expect(self.runs);
        let found = on_threads(self.threads, || {
            let (is_stopped, on_run) = (|| progress.is_stopped(), || progress.step_or_unwind());
            let budget = limit.map_or_else(Budget::default, Budget::time).or_until(&is_stopped);
            orni::planner::plan_loop(planner, &problem, &self.settings(), budget, on_run)
        })?;
        let LoopPlan { plan, peaks, readings, attempts, odds, planning_time, .. } = found;
        let flown = Flown { model: pool.model.clone(), problem, plan };
        let svg = flown.draw(&peaks, &readings)?;
        Ok((Plan::from(flown).timed(planning_time, &attempts), peaks, odds, svg))
    }
}

/// Returns the plan, the open loop, the closed loop and their drawing.
#[pyfunction]
pub fn simulate<'py>(
    planner: &Planner,
    problem: &Problem,
    options: Options,
    listener: &Object<'py>,
) -> PyResult<(Plan, Loop<'py>, Loop<'py>, String)> {
    let (plan, [open, closed], svg) = watch(
        listener,
        |progress| either!(&planner.0, pool => options.simulate(pool, problem, progress)),
    )?;
    Ok((plan, split(listener.py(), open)?, split(listener.py(), closed)?, svg))
}

/// Returns the plan, its peaks, its odds and its drawing.
#[pyfunction]
pub fn plan_loop<'py>(
    planner: &Planner,
    problem: &Problem,
    options: Options,
    time_limit: Option<f64>,
    listener: &Object<'py>,
) -> PyResult<(Plan, Object<'py>, Object<'py>, String)> {
    let (py, limit) = (listener.py(), watch::time_limit(time_limit)?);
    let (plan, peaks, odds, svg) = watch(
        listener,
        |progress| either!(&planner.0, pool => options.plan_loop(pool, problem, limit, progress)),
    )?;
    Ok((plan, encode(py, &peaks)?, encode(py, &odds)?, svg))
}

fn split(py: Python<'_>, mut runs: Runs) -> PyResult<Loop<'_>> {
    let kept = runs.runs.iter_mut().filter(|run| !run.path.is_empty());
    let paths = kept.map(|run| {
        let (side, y) = (std::mem::take(&mut run.path), std::mem::take(&mut run.path_y));
        let points = side.into_iter().zip(y).map(|([x, z], y)| [x, y, z]);
        Array2::from(Vec::from_iter(points)).into_pyarray(py)
    });
    let paths = paths.collect();
    Ok((encode(py, &runs)?, paths))
}
