//! What the fuzz targets share.

use tempfile::NamedTempFile;

/// A temporary file that holds `bytes`.
pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, bytes).expect("room for a small file");
    file
}
