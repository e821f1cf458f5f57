//! The only code that knows about bincode.

use bincode::config::{Config, standard};
use bincode::enc::write::SizeWriter;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FormatError, MAX_RECORD_BYTES};

const UNWRITABLE: FormatError = FormatError::Invalid("it has no binary form");

fn config() -> impl Config {
    standard().with_little_endian().with_fixed_int_encoding().with_limit::<MAX_RECORD_BYTES>()
}

pub(super) fn size(content: &impl Serialize) -> Result<usize, FormatError> {
    let mut counter = SizeWriter::default();
    bincode::serde::encode_into_writer(content, &mut counter, config()).or(Err(UNWRITABLE))?;
    Ok(counter.bytes_written)
}

pub(super) fn write(content: &impl Serialize, bytes: &mut [u8]) -> Result<(), FormatError> {
    bincode::serde::encode_into_slice(content, bytes, config()).map(drop).or(Err(UNWRITABLE))
}

pub(super) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FormatError> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((content, used)) if used == bytes.len() => Ok(content),
        Ok(_) => Err(FormatError::TrailingBytes),
        Err(_) => Err(FormatError::Invalid("it is not laid out as its kind should be")),
    }
}
