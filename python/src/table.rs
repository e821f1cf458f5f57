//! A DataFrame's columns. They go through the readers of files, so that their names, units and gaps
//! mean what they do there.

use std::fmt::Write;
use std::io::Cursor;

use numpy::PyReadonlyArray1;
use orni::data::FileError;
use pyo3::prelude::*;

/// The line of row 0, under the header.
const FIRST_LINE: u64 = 2;

/// Named columns, and how many rows each has.
#[derive(FromPyObject)]
pub struct Table(Vec<(String, Cells)>, usize);

#[derive(FromPyObject)]
enum Cells {
    Numbers(Column),
    Text(Vec<String>),
}

/// A copy, since another thread may change the array once the lock is released.
#[derive(FromPyObject)]
pub struct Column(#[pyo3(from_py_with = copied)] pub Vec<f64>);

fn copied(array: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    Ok(array.extract::<PyReadonlyArray1<'_, f64>>()?.as_array().to_vec())
}

impl Table {
    /// Numbers keep every digit. Each row begins with its number, or one of gaps alone would be
    /// skipped as blank.
    pub fn csv(&self) -> Cursor<String> {
        let Self(columns, rows) = self;
        let quoted =
            |text: &str| format!(",\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "));
        let (mut text, mut digits) = (String::from("number"), ryu::Buffer::new());
        text.extend(columns.iter().map(|(name, _)| quoted(name)));
        for row in 0..*rows {
            let _ = write!(text, "\n{row}");
            for (_, cells) in columns {
                match cells {
                    Cells::Numbers(Column(numbers)) => {
                        text.push(',');
                        let number = numbers.get(row).filter(|number| !number.is_nan());
                        text += number.map_or("", |&number| digits.format(number));
                    }
                    Cells::Text(cells) => {
                        text += &quoted(cells.get(row).map_or("", String::as_str))
                    }
                }
            }
        }
        Cursor::new(text + "\n")
    }
}

/// The message of an error in [`Table::csv`], with the row's position in place of the line.
pub fn blame_row(error: FileError) -> String {
    match error.line.and_then(|line| line.checked_sub(FIRST_LINE)) {
        Some(row) => format!("row {row}: {}", error.cause),
        None => error.cause.to_string(),
    }
}
