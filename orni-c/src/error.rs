//! Error codes, and their messages.

use core::ffi::c_char;
use core::fmt::{self, Display, Write};

use orni::data::container::FormatError;
use orni::dynamics::{OutOfRange, VehicleError, Violation};
use orni::world::SiteError;
use orni::{ProblemError, SetupError};

/// The size of a message, with its terminating zero. A longer one is cut.
pub const ORNI_MESSAGE_SIZE: usize = 256;

/// The outcome of a call. A goal that is merely out of reach is an `OrniStatus` instead.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrniCode {
    /// The call did what was asked.
    Ok = 0,
    /// A pointer that is needed is NULL.
    Null = 1,
    /// A value is out of range, is not a number, or does not suit the vehicle.
    Invalid = 2,
    /// An array is too short for the result.
    ShortBuffer = 3,
    /// A file cannot be read, or its content is refused.
    File = 4,
    /// What was asked for does not exist yet.
    Unavailable = 5,
    /// A fault in orni. Free the handles that the call was given.
    Panic = 6,
}

/// Why a call failed. A call that succeeds leaves it alone.
#[repr(C)]
pub struct OrniError {
    /// The cause, in UTF-8 that ends with a zero.
    pub message: [c_char; ORNI_MESSAGE_SIZE],
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0} is NULL")]
    Null(&'static str),
    #[error("{0} holds a number that is not finite")]
    NotFinite(&'static str),
    #[error("{0}")]
    Invalid(&'static str),
    #[error("there is room for {capacity} maneuvers, but the plan has {needed}")]
    ShortBuffer { capacity: usize, needed: usize },
    #[error("{0}")]
    Unavailable(&'static str),
    #[error(transparent)]
    Range(#[from] OutOfRange),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Site(#[from] SiteError),
    #[error(transparent)]
    Vehicle(#[from] VehicleError),
    #[error(transparent)]
    Flight(#[from] Violation),
    #[error("the proposer cannot be read: {0}")]
    Format(#[from] FormatError),
    #[cfg(feature = "files")]
    #[error(transparent)]
    File(#[from] orni::data::FileError),
    #[cfg(feature = "std")]
    #[error("a fault in orni: {0}")]
    Panic(String),
}

pub(crate) type Result<T = ()> = core::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn code(&self) -> OrniCode {
        match self {
            Self::Null(_) => OrniCode::Null,
            Self::ShortBuffer { .. } => OrniCode::ShortBuffer,
            Self::Unavailable(_) => OrniCode::Unavailable,
            Self::Format(_) => OrniCode::File,
            #[cfg(feature = "files")]
            Self::File(_) => OrniCode::File,
            #[cfg(feature = "std")]
            Self::Panic(_) => OrniCode::Panic,
            _ => OrniCode::Invalid,
        }
    }
}

/// `text` as a C string, cut between characters if it is too long.
pub(crate) fn message(text: &dyn Display) -> [c_char; ORNI_MESSAGE_SIZE] {
    struct Buffer {
        bytes: [u8; ORNI_MESSAGE_SIZE],
        length: usize,
    }
    impl Write for Buffer {
        fn write_char(&mut self, character: char) -> fmt::Result {
            let end = self.length + character.len_utf8();
            if end >= ORNI_MESSAGE_SIZE {
                return Err(fmt::Error);
            }
            character.encode_utf8(&mut self.bytes[self.length..end]);
            self.length = end;
            Ok(())
        }

        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|character| self.write_char(character))
        }
    }
    let mut buffer = Buffer { bytes: [0; ORNI_MESSAGE_SIZE], length: 0 };
    // The only error is that the buffer is full.
    let _ = write!(buffer, "{text}");
    buffer.bytes.map(|byte| c_char::from_ne_bytes([byte]))
}
