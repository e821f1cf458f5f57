//! The problems of a batch, from any of the forms that it takes.

use std::fmt::Write;
use std::io::Cursor;
use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use orni::data::FileError;
use orni::planner::ProblemTable;
use pyo3::prelude::*;

use crate::error::{OrRaise, invalid};
use crate::problem::Problem;
use crate::vehicle::BuiltIn;
use crate::watch::Progress;

pub enum Problems {
    Listed(Vec<Py<Problem>>),
    File(PathBuf),
    /// Named columns, each of this many rows.
    Columns(Vec<(String, Cells)>, usize),
}

#[derive(FromPyObject)]
pub enum Cells {
    Numbers(#[pyo3(from_py_with = copied)] Vec<f64>),
    Text(Vec<String>),
}

pub fn copied(array: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    Ok(array.extract::<PyReadonlyArray1<'_, f64>>()?.as_array().to_vec())
}

impl Problems {
    /// From a list of problems, a path, or a pair of named columns and their length.
    pub fn extract(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        if source.is_instance_of::<pyo3::types::PyList>() {
            source.extract().map(Self::Listed)
        } else if source.is_instance_of::<pyo3::types::PyTuple>() {
            source.extract().map(|(columns, rows)| Self::Columns(columns, rows))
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
            Self::Columns(columns, rows) => {
                let text = Cursor::new(csv(columns, *rows));
                all(ProblemTable::new("", text, model.vehicle())).map_err(|error| {
                    match error.line.and_then(|line| line.checked_sub(FIRST_LINE)) {
                        Some(row) => invalid(format_args!("row {row}: {}", error.cause)),
                        None => invalid(error.cause),
                    }
                })
            }
        }
    }
}

/// The line of row 0, under the header.
const FIRST_LINE: u64 = 2;

/// Columns go through the reader of files, so their names, units and gaps mean what they do there.
/// Each row begins with its number, or one of gaps alone would be skipped as blank.
fn csv(columns: &[(String, Cells)], rows: usize) -> String {
    let quoted =
        |text: &str| format!(",\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "));
    let mut text = String::from("number");
    text.extend(columns.iter().map(|(name, _)| quoted(name)));
    for row in 0..rows {
        let _ = write!(text, "\n{row}");
        for (_, cells) in columns {
            match cells {
                Cells::Numbers(numbers) => match numbers.get(row).filter(|value| !value.is_nan()) {
                    Some(value) => drop(write!(text, ",{value:?}")),
                    None => text.push(','),
                },
                Cells::Text(cells) => text += &quoted(cells.get(row).map_or("", String::as_str)),
            }
        }
    }
    text + "\n"
}
