//! The libraries' errors as exceptions.

use std::any::Any;
use std::fmt::Display;

use orni::data::{FileCause, FileError};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

pub fn invalid(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}

pub trait OrRaise<T> {
    /// An `OSError` if the system refused a file, and otherwise a `ValueError`.
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Display + 'static> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(&error, &error))
    }
}

fn exception(error: &dyn Any, message: &dyn Display) -> PyErr {
    let Some(FileError { path, cause: FileCause::Io(cause), .. }) = error.downcast_ref() else {
        return invalid(message);
    };
    match cause.raw_os_error() {
        // With a number, Python picks the subclass, such as `FileNotFoundError`.
        Some(number) if cfg!(unix) => {
            let text = cause.to_string().replace(&format!(" (os error {number})"), "");
            PyOSError::new_err((number, text, path.clone().into_os_string()))
        }
        _ => std::io::Error::new(cause.kind(), message.to_string()).into(),
    }
}
