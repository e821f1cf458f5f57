//! How the command ends.

use std::any::Any;
use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use orni::data::FileError;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// The exit statuses, which scripts rely on.
#[derive(Clone, Copy)]
pub enum Exit {
    Success = 0,
    NotReached = 1,
    Failed = 2,
    /// As a shell reports a program that Ctrl-C ended.
    Interrupted = 130,
}

impl Exit {
    pub fn reached(all: bool) -> Self {
        if all { Self::Success } else { Self::NotReached }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Why the command stops early.
#[derive(Debug)]
pub enum Failure {
    /// The reader of the output has seen enough.
    ClosedPipe,
    Message(String),
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }

    pub fn report(self) -> Exit {
        match self {
            Self::ClosedPipe => Exit::Success,
            Self::Message(message) => {
                say("error", message);
                Exit::Failed
            }
        }
    }
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let any: &dyn Any = &error;
        // Files have errors of their own, so a bare I/O error is from standard output.
        match (any.downcast_ref::<io::Error>(), any.downcast_ref::<FileError>()) {
            (Some(error), _) if error.kind() == io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            (Some(error), _) => Self::new(format_args!("standard output: {error}")),
            (_, Some(error)) if error.is_broken_pipe() => Self::ClosedPipe,
            _ => Self::new(error),
        }
    }
}

/// Tells the user something, apart from the results.
pub fn note(message: impl Display) {
    say("note", message);
}

/// Unlike `eprintln!`, this does not panic if standard error is closed.
fn say(kind: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{kind}: {message}");
}
