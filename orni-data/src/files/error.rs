//! What can go wrong with a file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::DatasetError;
use crate::container::FormatError;

/// A failure to read or write a file. It prints as `problems.csv, line 3: the cause`.
#[derive(Debug)]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1, if one is to blame.
    pub line: Option<u64>,
    /// What went wrong.
    pub cause: FileCause,
}

/// The cause of a [`FileError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileCause {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A binary file is damaged or of another kind.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// A flight cannot join the data set.
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    /// The file is larger than this limit (bytes).
    #[error("the file is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    /// The text is wrong in the way described.
    #[error("{0}")]
    Text(String),
}

impl From<String> for FileCause {
    fn from(message: String) -> Self {
        Self::Text(message)
    }
}

impl FileError {
    /// An error about the file at `path` as a whole.
    pub fn new(path: impl AsRef<Path>, cause: impl Into<FileCause>) -> Self {
        Self { path: path.as_ref().to_owned(), line: None, cause: cause.into() }
    }

    /// Blames a `line`, counted from 1.
    #[must_use]
    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Whether the reader of a pipe went away, which is seldom worth a message.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(&self.cause, FileCause::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.path.display(), self.cause),
            None => write!(f, "{}: {}", self.path.display(), self.cause),
        }
    }
}

impl core::error::Error for FileError {}
