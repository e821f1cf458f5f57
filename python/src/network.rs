//! A trained network of any kind, and its file.

use std::path::PathBuf;

use orni::planner::{AveragedProposer, LearnedModel, Proposer};
use orni::solver::{AnyModel, Model};
use pyo3::prelude::*;

use crate::convert::Object;
use crate::error::{OrRaise, invalid};
use crate::vehicle::vehicle_fields;

#[allow(clippy::large_enum_variant, reason = "each lives on Python's heap")]
pub enum Kind {
    Proposer(Proposer),
    AveragedProposer(AveragedProposer),
    Learned(LearnedModel),
}

/// Evaluates the same expression for whichever network a [`Kind`] holds.
macro_rules! any_kind {
    ($kind:expr, $network:ident => $body:expr) => {
        match $kind {
            Kind::Proposer($network) => $body,
            Kind::AveragedProposer($network) => $body,
            Kind::Learned($network) => $body,
        }
    };
}

#[pyclass(frozen, module = "_orni.core")]
pub struct Network(pub Kind);

impl Network {
    pub fn proposer(&self) -> PyResult<&Proposer> {
        let Kind::Proposer(proposer) = &self.0 else { return Err(other_model()) };
        Ok(proposer)
    }

    pub fn averaged_proposer(&self) -> PyResult<&AveragedProposer> {
        let Kind::AveragedProposer(proposer) = &self.0 else { return Err(other_model()) };
        Ok(proposer)
    }

    pub fn learned(&self) -> PyResult<&LearnedModel> {
        let Kind::Learned(model) = &self.0 else { return Err(invalid("this is a proposer")) };
        Ok(model)
    }

    fn of(model: AnyModel) -> PyResult<Self> {
        Ok(Self(match model {
            AnyModel::Averaged(proposer) => Kind::AveragedProposer(proposer),
            AnyModel::Published(Model::Proposer(proposer)) => Kind::Proposer(proposer),
            AnyModel::Published(Model::Learned(model)) => Kind::Learned(model),
            AnyModel::Published(other) => {
                return Err(invalid(format_args!("a {} cannot be used from Python", other.name())));
            }
        }))
    }
}

fn other_model() -> PyErr {
    invalid("the proposer is for another flight model than the vehicle's")
}

#[pymethods]
impl Network {
    /// Restores what `to_bytes` gave.
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        Self::of(AnyModel::from_bytes(bytes).or_raise()?)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Self::of(AnyModel::load(path).or_raise()?)
    }

    #[staticmethod]
    fn built_in(architecture: &str) -> PyResult<Self> {
        Ok(Self(Kind::Learned(LearnedModel::embedded(architecture.parse().or_raise()?))))
    }

    /// `None` for a proposer.
    #[getter]
    fn architecture(&self) -> Option<&'static str> {
        self.learned().ok().map(|model| model.architecture().name())
    }

    fn vehicle<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        any_kind!(&self.0, network => vehicle_fields(py, *network.vehicle()))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        any_kind!(&self.0, network => network.save(path)).or_raise()
    }

    fn to_bytes(&self) -> Vec<u8> {
        any_kind!(&self.0, network => network.to_bytes())
    }
}
