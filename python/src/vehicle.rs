//! A vehicle of either model.

use std::path::PathBuf;
use std::sync::Arc;

use orni::dynamics::{AveragedManeuver, Flight, ModelExt, Violation};
use orni::planner::{AnyVehicle, Flyer, Ornithopter, vehicle_toml};
use orni::{AveragedModel, AveragedState, AveragedVehicle, FlightModel};
use pyo3::prelude::*;

use crate::convert::{Object, decode, encode, own_maneuver, state, write_text};
use crate::error::{OrRaise, invalid};

/// All that this crate needs of both models.
pub trait BuiltIn: Flyer + Ornithopter<Vehicle: Into<AnyVehicle>> {}

impl BuiltIn for FlightModel {}
impl BuiltIn for AveragedModel {}

/// The same thing for one model or the other.
#[derive(Clone)]
pub enum Either<P, A> {
    Published(P),
    Averaged(A),
}

/// Evaluates the same expression for whichever an [`Either`] holds.
macro_rules! either {
    ($value:expr, $inner:pat => $body:expr) => {
        match $value {
            $crate::vehicle::Either::Published($inner) => $body,
            $crate::vehicle::Either::Averaged($inner) => $body,
        }
    };
}
pub(crate) use either;

#[pyclass(frozen, module = "_orni.core")]
pub struct Vehicle(pub Either<Arc<FlightModel>, Arc<AveragedModel>>);

impl Vehicle {
    fn any(&self) -> AnyVehicle {
        either!(&self.0, model => (*model.vehicle()).into())
    }

    pub fn published(&self) -> PyResult<&Arc<FlightModel>> {
        match &self.0 {
            Either::Published(model) => Ok(model),
            Either::Averaged(_) => Err(invalid(orni_cli::published_only())),
        }
    }

    pub fn averaged(&self) -> PyResult<&Arc<AveragedModel>> {
        match &self.0 {
            Either::Averaged(model) => Ok(model),
            Either::Published(_) => {
                Err(invalid("this needs an averaged vehicle, such as the bird"))
            }
        }
    }
}

pub fn vehicle_fields(py: Python<'_>, vehicle: impl Into<AnyVehicle>) -> PyResult<Object<'_>> {
    match vehicle.into() {
        AnyVehicle::Published(vehicle) => encode(py, &vehicle),
        AnyVehicle::Averaged(vehicle) => encode(py, &vehicle),
    }
}

#[pymethods]
impl Vehicle {
    #[new]
    fn new(fields: &Object<'_>, averaged: bool) -> PyResult<Self> {
        Ok(Self(if averaged {
            Either::Averaged(AveragedModel::new(decode(fields)?).or_raise()?.into())
        } else {
            Either::Published(FlightModel::new(decode(fields)?).or_raise()?.into())
        }))
    }

    /// The bird or the sparrow, or else the published model's default.
    #[staticmethod]
    fn built_in<'py>(py: Python<'py>, name: Option<&str>) -> PyResult<Object<'py>> {
        match name.and_then(AveragedVehicle::built_in) {
            Some(vehicle) => encode(py, &vehicle),
            None => encode(py, &orni::Vehicle::default()),
        }
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Object<'_>> {
        vehicle_fields(py, orni::planner::load_airframe(path).or_raise()?)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        write_text(path, &vehicle_toml(&self.any()))
    }

    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| orni_cli::draw_vehicle(self.any()).or_raise())
    }

    fn performance<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        encode(py, &self.averaged()?.performance())
    }

    fn cruise<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let trim = self.averaged()?.performance().cruise;
        let trim = trim.ok_or("the vehicle cannot fly level within its limits").or_raise()?;
        encode(py, &AveragedState::from(trim.motion()))
    }

    fn fly<'py>(
        &self,
        start: &Object<'py>,
        maneuver: &Object<'py>,
        wind: [f64; 3],
    ) -> PyResult<Object<'py>> {
        let (py, start, maneuver) = (start.py(), state(start)?, decode(maneuver)?);
        let end = py.detach(|| either!(&self.0, model => fly(&**model, start, maneuver, wind)))?;
        encode(py, &end)
    }
}

fn fly<M: BuiltIn>(
    model: &M,
    start: AveragedState,
    maneuver: AveragedManeuver,
    wind: [f64; 3],
) -> PyResult<AveragedState> {
    // A flight to where it starts is checked for nothing but its start and its wind.
    let goal = orni::Goal::at(start.x, start.z).with_y(start.y);
    let (start, maneuver) = (M::own_state(start).or_raise()?, own_maneuver::<M>(maneuver)?);
    let site = orni::Site::default().with_wind_vector(wind);
    orni::Problem::new(start, goal).with_site(site).validate_for(model).or_raise()?;
    model.check_maneuver(maneuver, true).or_raise()?;
    let mut flight = Flight::new(model, start).with_wind(wind);
    flight.fly(maneuver, |_| Ok::<_, Violation>(())).or_raise()?;
    Ok(flight.state().into())
}
