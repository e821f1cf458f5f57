//! A plan, with the vehicle and the problem that it is for.

use std::path::PathBuf;
use std::sync::Arc;

use orni::data::write_atomically;
use orni::dynamics::AveragedManeuver;
use orni::planner::{Attempt, Peaks, Reading, setpoint_columns, setpoint_row, write_setpoints};
use orni::{Budget, Fault, Route, Status};
use pyo3::prelude::*;

use crate::convert::{Numbers, Object, decode, encode, own_maneuver, transpose};
use crate::error::{OrRaise, invalid};
use crate::problem::Problem;
use crate::vehicle::{BuiltIn, Vehicle, either};
use crate::watch::interruptibly;

/// As for `orni plan --period` (s).
const MIN_PERIOD: f64 = 1e-4;
/// About 800 MB of columns.
const MAX_SETPOINTS: f64 = 5e6;

pub struct Flown<M: BuiltIn> {
    pub model: Arc<M>,
    pub problem: orni::Problem<M::State>,
    pub plan: orni::Plan<M>,
}

impl<M: BuiltIn> Flown<M> {
    pub fn draw(&self, peaks: &Peaks, readings: &[Reading]) -> PyResult<String> {
        let (Self { model, problem, plan }, vehicle) = (self, (*self.model.vehicle()).into());
        orni_cli::plot::flight(problem, plan, (peaks, readings), model, vehicle).or_raise()
    }
}

/// What plans of both models have alike.
#[derive(Clone, Copy)]
struct Verdict {
    status: Status,
    route: Route,
    fault: Option<Fault>,
    is_safe: bool,
    energy: f64,
    miss: f64,
    duration: f64,
}

trait AnyFlown: Send + Sync {
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>>;
    fn problem<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>>;
    fn arrival_speed(&self) -> f64;
    fn peaks(&self) -> Peaks;
    fn setpoints(&self, period: f64) -> Numbers;
    fn save_setpoints(&self, path: PathBuf, period: f64) -> PyResult<()>;
    fn svg(&self) -> PyResult<String>;
}

impl<M: BuiltIn> AnyFlown for Flown<M> {
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        encode(py, &self.plan)
    }

    fn problem<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        encode(py, &self.problem)
    }

    fn arrival_speed(&self) -> f64 {
        self.plan.arrival_speed(&self.model)
    }

    fn peaks(&self) -> Peaks {
        Peaks::of(&*self.model, &self.problem, &self.plan)
    }

    fn setpoints(&self, period: f64) -> Numbers {
        let rows = self.plan.setpoints(&self.model, period).map(setpoint_row);
        transpose(setpoint_columns::<M::Control<f64>>(), rows)
    }

    fn save_setpoints(&self, path: PathBuf, period: f64) -> PyResult<()> {
        let setpoints = self.plan.setpoints(&self.model, period);
        write_atomically(path, |file| write_setpoints(file, setpoints)).or_raise()
    }

    fn svg(&self) -> PyResult<String> {
        let mut readings = Vec::new();
        let visit = |reading| readings.push(reading);
        let peaks = Peaks::watching(&*self.model, &self.problem, &self.plan, visit);
        self.draw(&peaks, &readings)
    }
}

#[pyclass(frozen, module = "_orni.core")]
pub struct Plan {
    flown: Box<dyn AnyFlown>,
    verdict: Verdict,
    attempts: Vec<Attempt>,
    #[pyo3(get)]
    planning_time: Option<f64>,
}

impl<M: BuiltIn> From<Flown<M>> for Plan {
    fn from(flown: Flown<M>) -> Self {
        let orni::Plan { status, route, fault, energy, miss, .. } = flown.plan;
        let (is_safe, duration) = (flown.plan.is_safe(), flown.plan.duration());
        let verdict = Verdict { status, route, fault, is_safe, energy, miss, duration };
        Self { flown: Box::new(flown), verdict, attempts: Vec::new(), planning_time: None }
    }
}

impl Plan {
    pub fn timed(self, planning_time: f64, attempts: &[Attempt]) -> Self {
        Self { planning_time: Some(planning_time), attempts: attempts.to_vec(), ..self }
    }

    fn check_period(&self, period: f64) -> PyResult<()> {
        let least = MIN_PERIOD.max(self.verdict.duration / MAX_SETPOINTS);
        if period >= least && period.is_finite() {
            return Ok(());
        }
        Err(invalid(format_args!("period is {period}, but must be finite and at least {least} s")))
    }
}

#[pymethods]
impl Plan {
    /// Restores what `fields` gave.
    #[new]
    fn new(
        vehicle: &Vehicle,
        problem: &Problem,
        fields: &Object<'_>,
        planning_time: Option<f64>,
    ) -> PyResult<Self> {
        fn restore<M: BuiltIn>(model: &Arc<M>, of: &Problem, plan: &Object<'_>) -> PyResult<Plan> {
            Ok(Flown {
                model: model.clone(),
                problem: of.own::<M>().or_raise()?,
                plan: decode(plan)?,
            }
            .into())
        }
        Ok(Self { planning_time, ..either!(&vehicle.0, model => restore(model, problem, fields))? })
    }

    #[getter]
    fn is_reached(&self) -> bool {
        self.verdict.status == Status::Reached
    }

    #[getter]
    fn is_safe(&self) -> bool {
        self.verdict.is_safe
    }

    #[getter]
    fn energy(&self) -> f64 {
        self.verdict.energy
    }

    #[getter]
    fn miss(&self) -> f64 {
        self.verdict.miss
    }

    #[getter]
    fn duration(&self) -> f64 {
        self.verdict.duration
    }

    #[getter]
    fn arrival_speed(&self) -> f64 {
        self.flown.arrival_speed()
    }

    #[getter]
    fn cause(&self) -> Option<String> {
        self.verdict.fault.map(|fault| fault.to_string())
    }

    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.flown.fields(py)
    }

    fn problem<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.flown.problem(py)
    }

    fn attempts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        encode(py, &self.attempts)
    }

    fn peaks<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        encode(py, &py.detach(|| self.flown.peaks()))
    }

    fn setpoints(&self, py: Python<'_>, period: f64) -> PyResult<Numbers> {
        self.check_period(period)?;
        Ok(py.detach(|| self.flown.setpoints(period)))
    }

    fn save_setpoints(&self, py: Python<'_>, path: PathBuf, period: f64) -> PyResult<()> {
        self.check_period(period)?;
        py.detach(|| self.flown.save_setpoints(path, period))
    }

    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.flown.svg())
    }
}

/// Each plan's figures, whether it is reached, and its status, route and fault.
#[pyfunction]
pub fn summarise<'py>(
    py: Python<'py>,
    plans: Vec<Bound<'py, Plan>>,
) -> PyResult<(Numbers, Vec<bool>, Object<'py>)> {
    let plans = plans.iter().map(Bound::get);
    let rows = plans.clone().map(|Plan { verdict, planning_time, .. }| {
        [verdict.energy, verdict.miss, verdict.duration, planning_time.unwrap_or(f64::NAN)]
    });
    let figures = transpose(&["energy", "miss", "duration", "planning_time"], rows);
    let words =
        plans.clone().map(|Plan { verdict, .. }| (verdict.status, verdict.route, verdict.fault));
    Ok((figures, plans.map(Plan::is_reached).collect(), encode(py, &Vec::from_iter(words))?))
}

/// Flies the caller's maneuvers, after refining them if that is asked.
#[pyfunction]
pub fn verify(
    vehicle: &Vehicle,
    problem: &Problem,
    maneuvers: &Object<'_>,
    refine: bool,
) -> PyResult<Plan> {
    fn judge<M: BuiltIn>(
        model: &Arc<M>,
        problem: &Problem,
        maneuvers: Vec<AveragedManeuver>,
        refine: bool,
    ) -> PyResult<Plan> {
        let problem = problem.own::<M>().or_raise()?;
        problem.validate_for(&**model).or_raise()?;
        let own = maneuvers.into_iter().map(own_maneuver::<M>);
        let mut plan = orni::Plan::from(own.collect::<PyResult<Vec<_>>>()?);
        if refine {
            let mut refiner = orni::Refiner::new(*model.vehicle()).or_raise()?;
            interruptibly(Budget::default(), |budget| refiner.refine(&problem, budget, &mut plan))?
                .or_raise()?;
        } else {
            orni::planner::verify(&**model, &problem, &mut plan);
        }
        Ok(Flown { model: model.clone(), problem, plan }.into())
    }
    let (py, maneuvers) = (maneuvers.py(), decode(maneuvers)?);
    py.detach(|| either!(&vehicle.0, model => judge(model, problem, maneuvers, refine)))
}
