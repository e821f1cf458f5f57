//! How the command ends.

use std::any::Any;
use std::error::Error;
use std::fmt::{self, Display};
use std::io::{self, Write};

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

/// Why the command stops early.
#[derive(Debug)]
pub enum Failure {
    /// The reader of the output has seen enough.
    ClosedPipe,
    /// What to tell the user.
    Message(String),
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }

    pub(crate) fn report(self) -> Exit {
        match self {
            Self::ClosedPipe => Exit::Success,
            Self::Message(message) => {
                say("error", message);
                Exit::Failed
            }
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ClosedPipe => "the output was closed",
            Self::Message(message) => message,
        })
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
