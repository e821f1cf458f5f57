//! The simulated vehicle, for a loop that the caller closes.

use orni::dynamics::{AveragedManeuver, MAX_DURATION, ModelExt, OutOfRange, Segment};
use orni::math::Vector;
use orni::{AveragedModel, FlightModel, control};
use pyo3::prelude::*;

use crate::convert::{Object, encode, own_maneuver};
use crate::error::OrRaise;
use crate::problem::Problem;
use crate::vehicle::{BuiltIn, Either, Vehicle, either};

/// Clocks that differ by less than this agree, as they do in the plant (s).
const INSTANT: f64 = 1e-9;

#[pyclass(module = "_orni.core")]
pub struct Plant(Either<Box<control::Plant<FlightModel>>, Box<control::Plant<AveragedModel>>>);

fn start<M: BuiltIn>(
    model: &M,
    problem: &Problem,
    seed: u64,
    run: u64,
) -> PyResult<Box<control::Plant<M>>> {
    let problem = problem.own::<M>().or_raise()?;
    problem.validate_for(model).or_raise()?;
    Ok(Box::new(control::Plant::new(model, &problem, seed, run)))
}

fn hold<M: BuiltIn>(plant: &mut control::Plant<M>, maneuver: AveragedManeuver) -> PyResult<()> {
    OutOfRange::check("duration", maneuver.duration, [0.0, MAX_DURATION], "s").or_raise()?;
    let control = plant.model().clamp_maneuver(own_maneuver::<M>(maneuver)?, true).control();
    let controls = std::array::from_fn(|i| control.values().nth(i).unwrap_or(0.0));
    let until = plant.time() + maneuver.duration;
    while plant.time() + INSTANT < until {
        plant.advance(controls, until);
    }
    Ok(())
}

fn truth<M: BuiltIn>(plant: &control::Plant<M>) -> M::State {
    M::state_of(plant.motion())
}

#[pymethods]
impl Plant {
    #[new]
    fn new(vehicle: &Vehicle, problem: &Problem, seed: u64, run: u64) -> PyResult<Self> {
        Ok(Self(match &vehicle.0 {
            Either::Published(model) => Either::Published(start(&**model, problem, seed, run)?),
            Either::Averaged(model) => Either::Averaged(start(&**model, problem, seed, run)?),
        }))
    }

    #[getter]
    fn time(&self) -> f64 {
        either!(&self.0, plant => plant.time())
    }

    #[getter]
    fn energy(&self) -> f64 {
        either!(&self.0, plant => plant.energy())
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        either!(&self.0, plant => encode(py, &truth(plant)))
    }

    fn measure<'py>(&mut self, py: Python<'py>) -> PyResult<Object<'py>> {
        either!(&mut self.0, plant => encode(py, &plant.measure()))
    }

    fn hold(&mut self, py: Python<'_>, controls: [f64; 3], duration: f64) -> PyResult<()> {
        let [tail, frequency, roll] = controls;
        let maneuver = AveragedManeuver::new(tail, frequency, duration).with_roll(roll);
        py.detach(|| either!(&mut self.0, plant => hold(plant, maneuver)))
    }
}
