//! The problems of a batch, from any of the forms that it takes.

use std::path::PathBuf;

use orni::data::FileError;
use orni::planner::ProblemTable;
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::problem::Problem;
use crate::table::{Table, blame_row};
use crate::vehicle::BuiltIn;
use crate::watch::Progress;

pub enum Problems {
    Listed(Vec<Py<Problem>>),
    File(PathBuf),
    Table(Table),
}

impl Problems {
    /// From a list of problems, a path, or a table.
    pub fn extract(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        if source.is_instance_of::<pyo3::types::PyList>() {
            source.extract().map(Self::Listed)
        } else if source.is_instance_of::<pyo3::types::PyTuple>() {
            source.extract().map(Self::Table)
        } else {
            source.extract().map(Self::File)
        }
    }

    /// Checks them all, so that a bad one is found before any planning.
    pub fn read<M: BuiltIn>(
        &self,
        model: &M,
        tolerance: f64,
        progress: &Progress,
    ) -> PyResult<Vec<orni::Problem<M::State>>> {
        let all = |table: Result<ProblemTable<M>, FileError>| -> Result<Vec<_>, FileError> {
            let rows = table?.with_tolerance(tolerance).take_while(|_| !progress.is_stopped());
            rows.map(|row| Ok(row?.problem)).collect()
        };
        match self {
            Self::Listed(problems) => {
                let check = |(index, problem): (usize, &Py<Problem>)| {
                    let own = problem.get().own::<M>();
                    own.and_then(|own| own.validate_for(model).map(|()| own))
                        .map_err(|error| invalid(format_args!("problem {index}: {error}")))
                };
                problems.iter().enumerate().map(check).collect()
            }
            Self::File(path) => all(ProblemTable::open(path, model.vehicle())).or_raise(),
            Self::Table(table) => all(ProblemTable::new("", table.csv(), model.vehicle()))
                .map_err(|error| invalid(blame_row(error))),
        }
    }
}
