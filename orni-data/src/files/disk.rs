//! Reading with a limit, and writing all or nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{FileCause, FileError};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// The temporary files that are being written. Each is made and renamed under this lock.
static TEMPORARIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Opens a file that is not known to be longer than `limit` bytes. A pipe has no known length.
pub fn open_limited(path: &Path, limit: u64) -> Result<File, FileError> {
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

/// Turns UTF-16 with a byte-order mark into UTF-8, drops any mark, and passes other bytes through.
pub(super) fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// As [`read_limited`], for text in UTF-8, or in UTF-16 with a byte-order mark. Bytes that are
/// neither become U+FFFD.
pub fn read_text(path: impl AsRef<Path>, limit: u64) -> Result<String, FileError> {
    let (bytes, mut text) = (read_limited(&path, limit)?, Vec::new());
    decoded(&bytes[..]).read_to_end(&mut text).map_err(|error| FileError::new(path, error))?;
    Ok(String::from_utf8_lossy(&text).into_owned())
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
    let folder = target.parent().unwrap_or(target);
    let mut listed = temporaries();
    // Unlike tempfile's own files, which are private, this gets the permissions of any new file.
    let temporary = tempfile::Builder::new()
        .prefix(".orni-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    listed.push(temporary.path().to_owned());
    drop(listed);

    let file = temporary.as_file();
    let filled = permissions
        .map_or(Ok(()), |permissions| file.set_permissions(permissions))
        .and_then(|()| fill(file))
        .and_then(|()| file.sync_all());

    let mut listed = temporaries();
    listed.retain(|path| path != temporary.path());
    filled.and_then(|()| temporary.persist(target).map_err(|failure| failure.error))?;
    drop(listed);
    sync_folder(folder)
}

/// Puts a rename on the disk, so that a power cut cannot undo it.
fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        // Windows, write-only folders and some network file systems offer no way to do it.
        Err(error) if matches!(error.kind(), PermissionDenied | InvalidInput | Unsupported) => {
            Ok(())
        }
        result => result,
    }
}

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary file of every unfinished [`write_atomically`], and then calls `exit`,
/// which should end the process. No file is begun or replaced while it runs.
///
/// It takes a lock, so call it from a thread that waits for Ctrl-C, and not from a signal handler.
pub fn abandon_writes(exit: impl FnOnce()) {
    let listed = temporaries();
    for path in listed.iter() {
        // The process is ending, and could do nothing about a failure.
        let _ = fs::remove_file(path);
    }
    exit();
}
