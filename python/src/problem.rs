//! Problems and sites, which are built once and then serve a vehicle of either model.

use std::path::PathBuf;

use orni::AveragedState;
use orni::planner::{Disturbances, Ornithopter, ProblemError};
use pyo3::prelude::*;

use crate::convert::{Object, decode, encode, state};
use crate::error::OrRaise;
use crate::vehicle::{Vehicle, either};

#[pyclass(frozen, module = "_orni.core")]
pub struct Site(pub orni::Site);

#[pymethods]
impl Site {
    #[new]
    fn new(fields: &Object<'_>) -> PyResult<Self> {
        decode(fields).map(Self)
    }

    fn room(&self, py: Python<'_>, points: Vec<[f64; 3]>) -> Vec<f64> {
        let room = |point| self.0.nearest(point, f64::INFINITY, &mut ()).map(|at| at.room());
        py.detach(|| points.into_iter().map(|point| room(point).unwrap_or(f64::INFINITY)).collect())
    }
}

#[pyclass(frozen, module = "_orni.core")]
pub struct Goal(pub orni::Goal);

#[pymethods]
impl Goal {
    #[new]
    fn new(fields: &Object<'_>) -> PyResult<Self> {
        let goal: orni::Goal = decode(fields)?;
        goal.validate().map(|()| Self(goal)).or_raise()
    }
}

#[pyclass(frozen, module = "_orni.core")]
pub struct Problem(orni::Problem<AveragedState>);

impl Problem {
    /// The same problem for a model, unless its start needs the other.
    pub fn own<M: Ornithopter>(&self) -> Result<orni::Problem<M::State>, ProblemError> {
        let orni::Problem { start, goal, site, waypoints, disturbances, .. } = self.0.clone();
        let mut own = orni::Problem::new(M::own_state(start)?, goal).with_site(site);
        (own.waypoints, own.disturbances) = (waypoints, disturbances);
        Ok(own)
    }
}

#[pymethods]
impl Problem {
    #[new]
    fn new(
        start: &Object<'_>,
        goal: &Goal,
        site: &Site,
        waypoints: &Object<'_>,
        disturbances: &Object<'_>,
    ) -> PyResult<Self> {
        let mut problem = orni::Problem::new(state(start)?, goal.0);
        (problem.waypoints, problem.disturbances) = (decode(waypoints)?, decode(disturbances)?);
        Ok(Self(problem.with_site(site.0.clone())))
    }
}

#[pyfunction]
pub fn load_scenario<'py>(
    py: Python<'py>,
    path: PathBuf,
    vehicle: &Vehicle,
) -> PyResult<Object<'py>> {
    either!(&vehicle.0, model => {
        encode(py, &py.detach(|| orni::planner::load_scenario(path, model.vehicle())).or_raise()?)
    })
}

#[pyfunction]
pub fn usual_disturbances(py: Python<'_>) -> PyResult<Object<'_>> {
    encode(py, &Disturbances::default())
}

#[pyfunction]
pub fn check_disturbances(disturbances: &Object<'_>) -> PyResult<()> {
    decode::<Disturbances>(disturbances)?.validate().or_raise()
}
