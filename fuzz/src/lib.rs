//! What the fuzz targets share.

use std::io::Write;
use std::path::{Path, PathBuf};

use orni::fit::{Channel, Log, Mapping};
use tempfile::NamedTempFile;

/// A temporary file that holds `bytes`.
pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    // The seed `commands.toml` finds it by this suffix.
    let mut file = NamedTempFile::with_suffix(".csv").expect("a temporary file");
    file.write_all(bytes).expect("room for a small file");
    file
}

/// The files in `seeds/` for a target.
pub fn seeds(target: &str) -> impl Iterator<Item = PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(target);
    folder.read_dir().expect("a folder of seeds").map(|entry| entry.expect("a seed").path())
}

/// Reads a log. One that is not refused must be finite and in order.
pub fn read_log(path: &Path, mapping: &Mapping) {
    let Ok(log) = Log::read(path, mapping) else { return };
    assert!(log.poses().is_sorted_by(|a, b| a.time < b.time));
    for pose in log.poses() {
        let mut values = pose.position.iter().chain(&pose.attitude).chain([&pose.time]);
        assert!(values.all(|value| value.is_finite()));
    }
    for samples in Channel::ALL.map(|channel| log.channel(channel)) {
        assert!(samples.is_sorted_by(|a, b| a[0] <= b[0]));
        assert!(samples.as_flattened().iter().all(|value| value.is_finite()));
    }
}
