//! `_orni.core`, which the `orni` package wraps. Values cross as the dataclasses and dictionaries
//! that have the fields of the libraries' serde forms. `core.pyi` gives the types.

mod batch;
mod convert;
mod data;
mod error;
mod fit;
mod network;
mod pilot;
mod plan;
mod planner;
mod plant;
mod predictor;
mod problem;
mod simulate;
mod table;
mod training;
mod vehicle;
mod watch;

use pyo3::prelude::*;

#[pymodule]
mod core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        convert::write_text,
        data::Dataset,
        fit::{Log, fit},
        network::Network,
        pilot::Pilot,
        plan::{Plan, summarise, verify},
        planner::Planner,
        plant::Plant,
        predictor::Predictor,
        problem::{Goal, Problem, Site, check_disturbances, load_scenario, usual_disturbances},
        simulate::{plan_loop, simulate},
        training::{evaluate, train, train_proposer},
        vehicle::Vehicle,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_TOLERANCE: f64 = orni::Goal::DEFAULT_TOLERANCE;
    #[pymodule_export]
    const DEFAULT_EPOCHS: usize = orni::planner::Training::DEFAULT_EPOCHS;

    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| orni_cli::main(arguments))
    }
}
