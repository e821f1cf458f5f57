//! Predicted states.

use std::sync::{Mutex, PoisonError};

use numpy::PyArray2;
use orni::planner::Prediction;
use orni::{FlightModel, OspaPlanner, State};
use pyo3::prelude::*;

use crate::convert::{Object, decode};
use crate::error::OrRaise;
use crate::network::Network;
use crate::problem::Problem;
use crate::vehicle::Vehicle;

/// A network that predicts states, with its working memory.
#[pyclass(frozen, module = "_orni.core")]
pub struct Predictor(Mutex<orni::planner::Predictor>);

#[pymethods]
impl Predictor {
    #[new]
    fn new(network: &Network) -> PyResult<Self> {
        Ok(Self(orni::planner::Predictor::new(network.learned()?.clone()).or_raise()?.into()))
    }

    /// Returns the states as rows, the time step, the duration and the miss.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        problem: &Problem,
        measured: Vec<[f64; 6]>,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, f64, f64, f64)> {
        let problem = problem.own::<FlightModel>().or_raise()?;
        let measured = Vec::from_iter(measured.into_iter().map(State::from_array));
        let predicted = py.detach(|| {
            let mut predictor = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            predictor.follow(&problem, &measured)
        });
        let Prediction { states, time_step, duration, miss, .. } = predicted.or_raise()?;
        let rows = Vec::from_iter(states.into_iter().map(State::to_array));
        Ok((PyArray2::from_owned_array(py, rows.into()), time_step, duration, miss))
    }

    /// Draws a prediction against OSPA's flight.
    #[staticmethod]
    fn svg(vehicle: &Vehicle, problem: &Problem, prediction: &Object<'_>) -> PyResult<String> {
        let (py, prediction) = (prediction.py(), decode(prediction)?);
        let problem = problem.own::<FlightModel>().or_raise()?;
        let mut ospa = OspaPlanner::new(*vehicle.published()?.vehicle()).or_raise()?;
        py.detach(|| orni_cli::plot::prediction(&problem, &prediction, &mut ospa).or_raise())
    }
}
