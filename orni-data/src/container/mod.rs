//! The envelope of every binary file that orni stores.
//!
//! A model file is one record, and a data set is several in a row. A record is:
//!
//! | Bytes | Holds, little-endian |
//! |---|---|
//! | 4 | `ORNI` |
//! | 2 | the [`Kind`] of content |
//! | 2 | the [version](Kind::version) of that kind's format |
//! | 4 | the length of the content, at most [`MAX_RECORD_BYTES`] |
//! | 4 | the CRC-32 of the 12 bytes above and the content |
//! | length | the content, as bincode with fixed-width integers |
//!
//! Content is a struct made for the file and never a live type, so that those can change while
//! old files still open.
//!
//! ```
//! use orni_data::container::{Kind, decode, encode};
//!
//! let bytes = encode(Kind::Decoder, &vec![0.5f32, 2.0])?;
//! assert_eq!(Kind::of(&bytes)?, Kind::Decoder);
//! assert_eq!(decode::<Vec<f32>>(Kind::Decoder, &bytes)?, [0.5, 2.0]);
//! # Ok::<(), orni_data::container::FormatError>(())
//! ```

mod codec;
mod vehicle;

use alloc::vec::Vec;
use core::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use vehicle::StoredVehicle;

/// The most content in a record, and so the size of the largest model: 64 MiB.
pub const MAX_RECORD_BYTES: usize = 64 << 20;
/// The bytes in front of a record's content.
pub const HEADER_BYTES: usize = 16;

const MAGIC: &[u8; 4] = b"ORNI";

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A [`Dataset`](crate::Dataset).
    Dataset = 1,
    /// An action prediction network.
    Action = 2,
    /// A sequence to sequence network.
    Seq2seq = 3,
    /// A decoder network.
    Decoder = 4,
    /// An ODE integrator network.
    Integrator = 5,
    /// The default planner's proposer network.
    Proposer = 6,
    /// A proposer network for a stroke-averaged vehicle.
    AveragedProposer = 7,
}

/// Why bytes cannot be stored or read back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The bytes do not start with the magic number.
    #[error("this is not an orni model or data set")]
    NotOrni,
    /// The kind or version is not one that this release knows.
    #[error("the file is damaged or from a newer release of orni (kind {kind}, version {version})")]
    Unknown {
        /// The code of the kind.
        kind: u16,
        /// The version of the format.
        version: u16,
    },
    /// The file holds something else.
    #[error("the file holds {found}, not {expected}")]
    WrongKind {
        /// What was asked for.
        expected: Kind,
        /// What is there.
        found: Kind,
    },
    /// The file holds this, where any of the four architectures' models would do.
    #[error("the file holds {0}, not an action, seq2seq, decoder or integrator model")]
    NoArchitecture(Kind),
    /// See [`MAX_RECORD_BYTES`].
    #[error("the content is larger than the limit of {} MiB", MAX_RECORD_BYTES >> 20)]
    TooLarge,
    /// The bytes end early.
    #[error("the file is cut short")]
    Truncated,
    /// There are bytes after the end.
    #[error("the file has extra bytes after its end")]
    TrailingBytes,
    /// The checksum does not match.
    #[error("the file is damaged: its checksum does not match")]
    Checksum,
    /// The checksum matches, but the content makes no sense, for the reason given.
    #[error("the content is invalid: {0}")]
    Invalid(&'static str),
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Dataset,
        Self::Action,
        Self::Seq2seq,
        Self::Decoder,
        Self::Integrator,
        Self::Proposer,
        Self::AveragedProposer,
    ];

    /// The version of this kind's format that is written. Each kind's rises on its own, and every
    /// version from 1 up to it is read.
    pub const fn version(self) -> u16 {
        match self {
            Self::Dataset => 1,
            Self::Action | Self::Seq2seq | Self::Decoder | Self::Integrator => 1,
            Self::Proposer => 1,
            Self::AveragedProposer => 1,
        }
    }

    /// What a file holds, from its first [`HEADER_BYTES`] or more.
    pub fn of(bytes: &[u8]) -> Result<Self, FormatError> {
        Header::parse(bytes).map(|header| header.kind)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dataset => "a data set",
            Self::Action => "an action model",
            Self::Seq2seq => "a sequence to sequence model",
            Self::Decoder => "a decoder model",
            Self::Integrator => "an integrator model",
            Self::Proposer => "a proposer model",
            Self::AveragedProposer => "a proposer model for an averaged vehicle",
        })
    }
}

pub(crate) struct Header {
    kind: Kind,
    version: u16,
    pub(crate) length: usize,
    checksum: u32,
}

impl Header {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        if !bytes.starts_with(MAGIC) {
            return Err(FormatError::NotOrni);
        }
        let header: &[u8; HEADER_BYTES] = bytes.first_chunk().ok_or(FormatError::Truncated)?;
        let short = |at: usize| u16::from_le_bytes([header[at], header[at + 1]]);
        let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
        let (code, version) = (short(4), short(6));
        let kind = Kind::ALL.into_iter().find(|&kind| kind as u16 == code);
        let kind = kind.filter(|kind| (1..=kind.version()).contains(&version));
        let kind = kind.ok_or(FormatError::Unknown { kind: code, version })?;
        let length = usize::try_from(long(8)).ok().filter(|&length| length <= MAX_RECORD_BYTES);
        Ok(Self { kind, version, length: length.ok_or(FormatError::TooLarge)?, checksum: long(12) })
    }
}

fn checksum(record: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&record[..12]);
    hasher.update(&record[HEADER_BYTES..]);
    hasher.finalize()
}

/// Makes a record of `content`.
pub fn encode(kind: Kind, content: &impl Serialize) -> Result<Vec<u8>, FormatError> {
    let length = codec::size(content)?;
    if length > MAX_RECORD_BYTES {
        return Err(FormatError::TooLarge);
    }
    let mut record = alloc::vec![0; HEADER_BYTES + length];
    record[..4].copy_from_slice(MAGIC);
    record[4..6].copy_from_slice(&(kind as u16).to_le_bytes());
    record[6..8].copy_from_slice(&kind.version().to_le_bytes());
    record[8..12].copy_from_slice(&(length as u32).to_le_bytes());
    codec::write(content, &mut record[HEADER_BYTES..])?;
    let checksum = checksum(&record);
    record[12..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
    Ok(record)
}

/// The version of a record's format, which says what type to [`decode`] its content as.
pub fn version(record: &[u8]) -> Result<u16, FormatError> {
    Header::parse(record).map(|header| header.version)
}

/// Reads the content of exactly one record, once its checksum holds. It allocates only what the
/// content itself keeps.
pub fn decode<T: DeserializeOwned>(kind: Kind, record: &[u8]) -> Result<T, FormatError> {
    let header = Header::parse(record)?;
    if header.kind != kind {
        return Err(FormatError::WrongKind { expected: kind, found: header.kind });
    }
    match record.len().cmp(&(HEADER_BYTES + header.length)) {
        core::cmp::Ordering::Less => Err(FormatError::Truncated),
        core::cmp::Ordering::Greater => Err(FormatError::TrailingBytes),
        _ if checksum(record) != header.checksum => Err(FormatError::Checksum),
        _ => codec::read(&record[HEADER_BYTES..]),
    }
}

#[test]
fn each_kind_is_read_up_to_its_own_version() {
    for kind in Kind::ALL {
        let mut record = encode(kind, &7u8).unwrap();
        assert_eq!((version(&record), decode(kind, &record)), (Ok(kind.version()), Ok(7u8)));
        for version in [0, kind.version() + 1] {
            record[6..8].copy_from_slice(&version.to_le_bytes());
            assert_eq!(Kind::of(&record), Err(FormatError::Unknown { kind: kind as u16, version }));
        }
    }
}
