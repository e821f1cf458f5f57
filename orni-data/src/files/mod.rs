//! Everything that touches the file system.

mod binary;
mod disk;
mod error;
mod ospa;
mod table;
mod text;

use std::fs::File;
use std::path::Path;

pub use disk::{abandon_writes, open_limited, read_limited, read_text, write_atomically};
pub use error::{FileCause, FileError};
use orni_dynamics::Vehicle;
pub use ospa::OspaImport;
pub use table::Table;

use crate::Dataset;

fn is_csv(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

impl Dataset {
    /// Saves the data set [atomically](write_atomically): as [CSV](Self::write_csv) if the name
    /// ends in `.csv`, and otherwise in the [binary form](Self::write_to).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let csv = is_csv(path.as_ref());
        write_atomically(path, |file| if csv { self.write_csv(file) } else { self.write_to(file) })
    }

    /// Reads what [`save`](Self::save) wrote. A binary file names its own vehicle; a CSV file does
    /// not, and gets `csv_vehicle`.
    pub fn load(path: impl AsRef<Path>, csv_vehicle: Vehicle) -> Result<Self, FileError> {
        if is_csv(path.as_ref()) {
            return Self::load_csv(path, csv_vehicle);
        }
        let read = File::open(&path).map_err(FileCause::from).and_then(Self::read_from);
        read.map_err(|cause| FileError::new(path, cause))
    }
}
