//! Standard output, files and tables.

use std::io::{self, BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use orni::data::{FileCause, FileError, write_atomically};
use serde::Serialize;

use crate::failure::Result;

pub type Out = BufWriter<Stdout>;

pub fn stdout() -> Out {
    BufWriter::new(io::stdout())
}

pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    Ok(write_atomically(path, |file| file.write_all(text.as_bytes()))?)
}

/// Fails now, and not after the work, if an output cannot be written, or would replace an input or
/// another output. It changes no file.
pub fn check_outputs(outputs: &[Option<&PathBuf>], inputs: &[Option<&PathBuf>]) -> Result<()> {
    let mut taken: Vec<_> = inputs.iter().flatten().filter_map(|path| identity(path)).collect();
    for path in outputs.iter().flatten() {
        // Opening a pipe to try it would end the reader's input.
        if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            continue;
        }
        let mut opened = false;
        let abandoned = write_atomically(path, |_| {
            opened = true;
            Err(io::ErrorKind::Other.into())
        });
        if !opened {
            abandoned?;
        }
        let identity = identity(path);
        if identity.as_ref().is_some_and(|identity| taken.contains(identity)) {
            let cause = "this command also uses the file for something else; choose another name";
            return Err(FileError::new(path, FileCause::Text(cause.into())).into());
        }
        taken.extend(identity);
    }
    Ok(())
}

/// One name for a file, however it is spelt and whether or not it exists.
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    })
}

/// Prints aligned columns: the first to the left, and the others to the right.
pub fn table<const N: usize>(
    out: &mut impl Write,
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<_> = iter::once(header.map(String::from)).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for row in rows {
        write!(out, "{:<1$}", row[0], widths[0])?;
        for (cell, width) in iter::zip(row, widths).skip(1) {
            write!(out, "  {cell:>width$}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Whether a frequency (Hz) is too low to show as flapping.
pub fn is_glide(frequency: f64) -> bool {
    frequency < 0.005
}

/// A time in seconds, in the unit that suits it.
pub fn time(seconds: f64) -> String {
    match seconds {
        ..1e-5 => format!("{:.1} µs", seconds * 1e6),
        1e-5..1e-3 => format!("{:.0} µs", seconds * 1e6),
        1e-3..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.1} s"),
    }
}

/// A count with its noun, such as `1 flight` or `2 flights`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
