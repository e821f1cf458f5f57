//! Flight logs, and fitting a vehicle to them.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;

use orni::fit::{Channel, Mapping, Options, Parameter, Pose, fit_until};
use pyo3::prelude::*;

use crate::convert::{Numbers, Object, encode, transpose};
use crate::error::{OrRaise, invalid};
use crate::table::{Column, Table, blame_row};
use crate::vehicle::Vehicle;
use crate::watch::watch;

const POSE: [&str; 7] = ["time", "x", "y", "z", "roll", "pitch", "heading"];

fn poses<'a>(poses: impl IntoIterator<Item = &'a Pose>) -> Numbers {
    let row = |pose: &Pose| [pose.time].into_iter().chain(pose.position).chain(pose.attitude);
    transpose(&POSE, poses.into_iter().map(row))
}

fn load_mapping(path: Option<PathBuf>) -> PyResult<Mapping> {
    path.map_or(Ok(Mapping::default()), Mapping::load).or_raise()
}

#[pyclass(frozen, module = "_orni.core")]
pub struct Log(orni::fit::Log);

#[pymethods]
impl Log {
    /// Each of the further `channels` has its times and its values.
    #[new]
    fn new(
        py: Python<'_>,
        name: &str,
        table: Table,
        mut channels: HashMap<String, (Column, Column)>,
        mapping: Option<PathBuf>,
    ) -> PyResult<Self> {
        let refuse = |cause: &dyn Display| invalid(format_args!("{name}: {cause}"));
        py.detach(|| {
            let mapping = load_mapping(mapping)?;
            if mapping.command_log(name).is_some() {
                return Err(refuse(&"a mapping's [commands] is for files; give a second table"));
            }
            let log = orni::fit::Log::from_csv(name, table.csv(), &mapping);
            let mut log = log.map_err(|error| refuse(&blame_row(error)))?;
            for channel in Channel::ALL {
                let Some((time, values)) = channels.remove(channel.name()) else { continue };
                if !log.channel(channel).is_empty() {
                    return Err(refuse(&format_args!("two tables have the column {channel}")));
                }
                log = log.with_channel(channel, &time.0, &values.0).map_err(|it| refuse(&it))?;
            }
            Ok(Self(log))
        })
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, mapping: Option<PathBuf>) -> PyResult<Self> {
        py.detach(|| orni::fit::Log::read(path, &load_mapping(mapping)?).map(Self).or_raise())
    }

    #[staticmethod]
    fn channel_names() -> [&'static str; 4] {
        Channel::ALL.map(Channel::name)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn poses(&self) -> Numbers {
        poses(self.0.poses())
    }

    fn channels(&self) -> Vec<(&'static str, Numbers)> {
        let logged =
            Channel::ALL.into_iter().filter(|&channel| !self.0.channel(channel).is_empty());
        let samples =
            |channel| transpose(&["time", "value"], self.0.channel(channel).iter().copied());
        logged.map(|channel| (channel.name(), samples(channel))).collect()
    }
}

/// The logged and the predicted poses of a flight.
type Predictions = Vec<(Numbers, Numbers)>;

/// Returns the report, the vehicle, each estimate's unit, the predictions and their drawing.
#[pyfunction]
pub fn fit<'py>(
    logs: Vec<Py<Log>>,
    guess: &Vehicle,
    free: Vec<String>,
    fixed: Vec<String>,
    listener: &Object<'py>,
) -> PyResult<(Object<'py>, Object<'py>, Vec<&'static str>, Predictions, String)> {
    if logs.is_empty() {
        return Err(invalid("there is no log to fit to"));
    }
    let (guess, mut options) = (guess.averaged()?.vehicle(), Options::default());
    let parse = |keys: Vec<String>| -> PyResult<Vec<Parameter>> {
        keys.iter().map(|key| key.parse().or_raise()).collect()
    };
    (options.free, options.fixed) = (parse(free)?, parse(fixed)?);
    let (fit, svg) = watch(listener, |progress| {
        let logs = Vec::from_iter(logs.iter().map(|log| log.get().0.clone()));
        let fit = fit_until(&logs, guess, &options, &mut || progress.step()).or_raise()?;
        let svg = orni_cli::plot::fit(&fit).or_raise()?;
        Ok((fit, svg))
    })?;
    let units = fit.estimates.iter().map(|estimate| estimate.parameter.unit()).collect();
    let predictions = fit.flights.iter().map(|flight| {
        let pairs =
            flight.predictions.iter().flat_map(|part| part.logged.iter().zip(&part.predicted));
        (poses(pairs.clone().map(|pair| pair.0)), poses(pairs.map(|pair| pair.1)))
    });
    let py = listener.py();
    Ok((encode(py, &fit)?, encode(py, fit.vehicle())?, units, predictions.collect(), svg))
}
