//! Reading with a limit, and writing all or nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use super::{FileCause, FileError};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Opens a file that is not known to be longer than `limit` bytes. A pipe has no known length.
pub(super) fn open_limited(path: &Path, limit: u64) -> Result<File, FileError> {
    let open = || {
        let file = File::open(path)?;
        if file.metadata()?.len() > limit { Err(FileCause::TooLarge(limit)) } else { Ok(file) }
    };
    open().map_err(|cause| FileError::new(path, cause))
}

/// Reads a whole file, unless it is longer than `limit` bytes.
pub fn read_limited(path: impl AsRef<Path>, limit: u64) -> Result<Vec<u8>, FileError> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    match open_limited(path, limit)?.take(limit.saturating_add(1)).read_to_end(&mut bytes) {
        Ok(length) if length as u64 > limit => {
            Err(FileError::new(path, FileCause::TooLarge(limit)))
        }
        Ok(_) => Ok(bytes),
        Err(error) => Err(FileError::new(path, error)),
    }
}

/// Replaces the file at `path` with what `write` writes, through a buffer.
///
/// The bytes go to a temporary file beside it, which takes its name only once they are all on the
/// disk. So an error, a kill or a full disk leaves the old file whole. The new file keeps the old
/// one's permissions, a read-only file is refused, and a symbolic link stays a link to the new
/// file. A pipe or a device, such as `/dev/stdout`, is written to directly.
///
/// ```no_run
/// orni_data::write_atomically("note.txt", |file| writeln!(file, "all or nothing"))?;
/// # Ok::<(), orni_data::FileError>(())
/// ```
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let path = path.as_ref();
    let fill = |file: &File| {
        let mut buffer = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffer)?;
        buffer.flush()
    };
    let written = replaceable(path).and_then(|target| match target {
        Some(target) => replace(&target, fill),
        None => fill(&File::options().append(true).open(path)?),
    });
    written.map_err(|error| FileError::new(path, error))
}

/// The regular file, present or not, that `path` leads to; `None` if it leads to a stream.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        // An open descriptor may lead to a regular file, but its owner expects the same one back.
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(found) => return Ok(found.is_file().then_some(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Some(path)),
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn replace(target: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let permissions = fs::metadata(target).map(|old| old.permissions()).ok();
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // Unlike tempfile's own files, which are private, this gets the permissions of any new file.
    let temporary = tempfile::Builder::new()
        .prefix(".orni-")
        .suffix(".tmp")
        .make_in(target.parent().unwrap_or(target), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(target).map(drop).map_err(|failure| failure.error)
}
