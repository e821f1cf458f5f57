//! Reading logs from files.

mod axes;
mod csv;
mod mapping;
mod motive;
mod ulog;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use mapping::Mapping;
use orni_data::{FileError, Table, open_limited};

use crate::log::{Channel, Log};

impl Log {
    /// Reads a log CSV, an OptiTrack Motive export or a PX4 ULog, whichever the file holds, and
    /// joins any command log that `mapping` names.
    ///
    /// ```no_run
    /// use orni_fit::{Log, Mapping};
    ///
    /// let plain = Log::read("flight-1.csv", &Mapping::default())?;
    /// let mapped = Log::read("take-7.csv", &Mapping::load("lab.toml")?)?;
    /// # Ok::<(), orni_data::FileError>(())
    /// ```
    pub fn read(path: impl AsRef<Path>, mapping: &Mapping) -> Result<Self, FileError> {
        let path = path.as_ref();
        let mut log = Self::new(path.display().to_string());
        let mut channels = Channel::ALL.to_vec();
        let is_ulog = is_ulog(path).map_err(|error| FileError::new(path, error))?;
        if let Some(commands) = &mapping.commands {
            csv::read_commands(&commands.beside(path), commands, mapping, &mut channels, &mut log)?;
        }
        if is_ulog {
            ulog::read(path, mapping, &channels, &mut log)?;
        } else {
            match motive::Header::find(Table::first_lines(path, motive::HEADER_LINES)?) {
                Some(header) => motive::read(path, &header, mapping, &channels, &mut log)?,
                None => {
                    let text = open_limited(path, Table::MAX_BYTES)?;
                    csv::read(path, text, mapping, &channels, &mut log)?;
                }
            }
        }
        Ok(log)
    }

    /// Reads a log CSV from a stream, which messages will call `name`. A command log that `mapping`
    /// names is not read, since the stream has no folder.
    pub fn from_csv(
        name: &str,
        text: impl Read + Send + 'static,
        mapping: &Mapping,
    ) -> Result<Self, FileError> {
        let mut log = Self::new(name.to_owned());
        csv::read(Path::new(name), text, mapping, &Channel::ALL, &mut log)?;
        Ok(log)
    }
}

fn is_ulog(path: &Path) -> io::Result<bool> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("a log must be a file, and not a folder or a pipe"));
    }
    let mut start = Vec::new();
    File::open(path)?.take(ulog::MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == ulog::MAGIC)
}
