//! Data sets of OSPA's flights.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use orni::data::OspaImport;
use orni::planner::{Generator, OspaSettings};
use orni_cli::set;
use pyo3::prelude::*;

use crate::convert::{Numbers, Object, encode, transpose};
use crate::error::OrRaise;
use crate::vehicle::Vehicle;
use crate::watch::{on_threads, watch};

#[rustfmt::skip]
const COLUMNS: [&str; 13] = [
    "flight", "step", "x", "z", "u", "w", "pitch", "pitch_rate", "tail", "frequency", "duration",
    "goal_x", "goal_z",
];

#[pyclass(frozen, module = "_orni.core")]
pub struct Dataset(pub orni::data::Dataset);

#[pymethods]
impl Dataset {
    /// Restores what `to_bytes` gave.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| orni::data::Dataset::read_from(bytes).map(Self).or_raise())
    }

    #[staticmethod]
    fn generate(
        vehicle: &Vehicle,
        flights: usize,
        seed: u64,
        options: (Option<[f64; 2]>, Option<f64>, Option<usize>),
        threads: Option<NonZeroUsize>,
        listener: &Object<'_>,
    ) -> PyResult<Self> {
        let ((distances, tolerance, bands), mut search) = (options, OspaSettings::default());
        search.bands = bands.unwrap_or(search.bands);
        let mut generator =
            Generator::new(*vehicle.published()?.vehicle()).seed(seed).search(search);
        generator = set(generator, distances, |it, [near, far]| it.distances(near, far));
        generator = set(generator, tolerance, Generator::tolerance);
        watch(listener, |progress| {
            progress.expect(flights);
            on_threads(threads, || generator.generate(flights, |done| progress.reach(done)))
                .map(Self)
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, vehicle: &Vehicle) -> PyResult<Self> {
        let vehicle = *vehicle.published()?.vehicle();
        py.detach(|| orni::data::Dataset::load(path, vehicle).map(Self).or_raise())
    }

    #[staticmethod]
    fn import_ospa(py: Python<'_>, path: PathBuf, vehicle: &Vehicle) -> PyResult<Self> {
        let model = vehicle.published()?;
        Ok(Self(py.detach(|| OspaImport::read(path, model)).or_raise()?.dataset))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        py.detach(|| self.0.write_to(&mut bytes))?;
        Ok(bytes)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn vehicle<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        encode(py, self.0.vehicle())
    }

    fn select(&self, py: Python<'_>, flights: Vec<usize>) -> PyResult<Self> {
        py.detach(|| self.0.select(&flights)).map(Self).or_raise()
    }

    fn columns(&self, py: Python<'_>) -> Numbers {
        let rows = || {
            self.0.iter().enumerate().flat_map(|(number, flight)| {
                flight.states().iter().enumerate().map(move |(step, state)| {
                    let next = flight.maneuvers().get(step);
                    let next =
                        next.map_or([f64::NAN; 3], |it| [it.tail, it.frequency, it.duration]);
                    let (place, goal) = ([number as f64, step as f64], flight.goal());
                    place.into_iter().chain(state.to_array()).chain(next).chain([goal.x, goal.z])
                })
            })
        };
        py.detach(|| transpose(&COLUMNS, rows()))
    }
}
