//! Values between Python and Rust.

use std::path::PathBuf;

use numpy::IntoPyArray;
use orni::data::write_atomically;
use orni::dynamics::{AveragedManeuver, Segment};
use orni::planner::Ornithopter;
use orni::{AveragedState, Model};
use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{OrRaise, invalid};

pub type Object<'py> = Bound<'py, PyAny>;
/// Arrays of one length, by name.
pub type Columns<'py> = Bound<'py, PyDict>;

pub fn encode<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Object<'py>> {
    Ok(pythonize::pythonize(py, value)?)
}

pub fn decode<T: DeserializeOwned>(object: &Object<'_>) -> PyResult<T> {
    pythonize::depythonize(object).map_err(|error| {
        // A type's own refusal comes as a bare `Exception`.
        let (error, py) = (PyErr::from(error), object.py());
        let is_bare = error.get_type(py).is(py.get_type::<PyException>());
        if is_bare { invalid(error.value(py)) } else { error }
    })
}

/// An `orni.State`. It is read at every step of a control loop, and this is quicker than [`decode`].
pub fn state(object: &Object<'_>) -> PyResult<AveragedState> {
    macro_rules! read {
        ($($field:ident)*) => {
            AveragedState {
                $($field: object.getattr(intern!(object.py(), stringify!($field)))?.extract()?),*
            }
        };
    }
    Ok(read!(x z u w pitch pitch_rate y roll heading tail frequency))
}

/// An `orni.State` that the model can hold.
pub fn own_state<M: Ornithopter>(object: &Object<'_>) -> PyResult<M::State> {
    M::own_state(state(object)?).or_raise()
}

/// The same maneuver for a model, unless it rolls one that cannot.
pub fn own_maneuver<M: Model>(maneuver: AveragedManeuver) -> PyResult<M::Maneuver> {
    let AveragedManeuver { tail, frequency, roll, duration } = maneuver;
    if ![tail, frequency, roll, duration].into_iter().all(f64::is_finite) {
        return Err(invalid("a maneuver's numbers must be finite"));
    }
    if M::TURNING_CONTROL.is_none() && roll != 0.0 {
        return Err(invalid(orni::ProblemError::NeedsAveraged("a roll command")));
    }
    Ok(Segment::new(orni::math::each!(|i| [tail, frequency, roll][i]), duration))
}

/// Turns `rows` of numbers into columns with these `names`.
pub fn transpose<Row: IntoIterator<Item = f64>>(
    names: &'static [&'static str],
    rows: impl IntoIterator<Item = Row>,
) -> Numbers {
    let mut columns = vec![Vec::new(); names.len()];
    for row in rows {
        columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }
    Numbers { names, columns }
}

/// [`Columns`] that were made without the interpreter.
pub struct Numbers {
    names: &'static [&'static str],
    columns: Vec<Vec<f64>>,
}

impl<'py> IntoPyObject<'py> for Numbers {
    type Target = PyDict;
    type Output = Columns<'py>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Columns<'py>> {
        let table = PyDict::new(py);
        for (name, column) in self.names.iter().zip(self.columns) {
            table.set_item(name, column.into_pyarray(py))?;
        }
        Ok(table)
    }
}

/// Replaces a file, or leaves the old one whole.
#[pyfunction]
pub fn write_text(path: PathBuf, text: &str) -> PyResult<()> {
    write_atomically(path, |file| file.write_all(text.as_bytes())).or_raise()
}
