//! Many flights in gusts.

use std::num::NonZeroUsize;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use orni::planner::{Runs, Simulation, SimulationSettings, simulate_until};
use pyo3::prelude::*;

use crate::convert::{Object, encode};
use crate::error::OrRaise;
use crate::pilot::replan_settings;
use crate::plan::{Flown, Plan};
use crate::planner::{Planner, Pool};
use crate::problem::Problem;
use crate::vehicle::{BuiltIn, either};
use crate::watch::{Progress, on_threads, watch};

/// One loop's fields, and its paths as rows of x, y and z.
type Loop<'py> = (Object<'py>, Vec<Bound<'py, PyArray2<f64>>>);

/// Returns the plan, the open loop, the closed loop and their drawing.
#[pyfunction]
pub fn simulate<'py>(
    planner: &Planner,
    problem: &Problem,
    options: (usize, u64, Option<f64>, Option<f64>),
    threads: Option<NonZeroUsize>,
    listener: &Object<'py>,
) -> PyResult<(Plan, Loop<'py>, Loop<'py>, String)> {
    let ((runs, seed, replan_rate, margin), mut settings) =
        (options, SimulationSettings::default());
    (settings.runs, settings.seed, settings.replanning) =
        (runs, seed, replan_settings(margin, None));
    settings.replan_rate = replan_rate.unwrap_or(settings.replan_rate);
    let (plan, [open, closed], svg) = watch(
        listener,
        |progress| either!(&planner.0, pool => fly(pool, problem, &settings, threads, progress)),
    )?;
    Ok((plan, split(listener.py(), open)?, split(listener.py(), closed)?, svg))
}

fn fly<M: BuiltIn>(
    pool: &Pool<M>,
    problem: &Problem,
    settings: &SimulationSettings,
    threads: Option<NonZeroUsize>,
    progress: &Progress,
) -> PyResult<(Plan, [Runs; 2], String)> {
    let (planner, problem) = (pool.hybrid()?, problem.own::<M>().or_raise()?);
    progress.expect(settings.runs);
    let on_run = || {
        let _ = progress.step();
    };
    let simulation = on_threads(threads, || {
        simulate_until(planner, &problem, settings, on_run, || progress.is_stopped())
    })?;
    let svg = orni_cli::plot::fan(&problem, &simulation).or_raise()?;
    let Simulation { plan, open_loop, closed_loop, .. } = simulation;
    Ok((Flown { model: pool.model.clone(), problem, plan }.into(), [open_loop, closed_loop], svg))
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
