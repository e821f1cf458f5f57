//! Finding the row that names the columns.

use std::path::Path;

use super::number::is_number;
use super::records::{Cells, Lines};
use crate::FileError;

/// The header must be within this many lines of the top.
const MAX_TITLE_LINES: u64 = 100;

/// Whether a header `cell` is `name`, apart from letter case and what separates the words.
pub(super) fn is_named(cell: &[u8], name: &str) -> bool {
    let letter = |c: &char| !(c.is_whitespace() || "_-#\"\u{feff}".contains(*c));
    let cell = String::from_utf8_lossy(cell);
    cell.chars().filter(letter).map(|c| c.to_ascii_lowercase()).eq(name.chars().filter(letter))
}

/// Reads to the first line that has all the `required` names, with whichever separator gives them.
pub(super) fn find_header(
    path: &Path,
    lines: &mut Lines,
    required: &[&str],
) -> Result<Cells, FileError> {
    let mut nearest = (required.to_vec(), None);
    let mut first_data = None;
    let mut candidates = Vec::from([b',', b';', b'\t'].map(Cells::new));
    while lines.number < MAX_TITLE_LINES {
        if !lines.advance().map_err(|cause| FileError::new(path, cause))? {
            break;
        }
        if lines.text.contains(&0) {
            let message = "this is not UTF-8 text; save it as CSV in UTF-8";
            return Err(FileError::new(path, message.to_owned()));
        }
        for (index, cells) in candidates.iter_mut().enumerate() {
            let complete = cells.split(&lines.text);
            let mut missing = required.to_vec();
            missing.retain(|name| !cells.iter().any(|cell| is_named(cell, name)));
            if complete && missing.is_empty() {
                // Sorting a sheet can move its header below rows, which must not pass for titles.
                let Some(line) = first_data else { return Ok(candidates.swap_remove(index)) };
                let message = format!("this data is above the header, on line {}", lines.number);
                return Err(FileError::new(path, message).at_line(line));
            }
            if cells.iter().filter(|cell| is_number(cell)).count() >= required.len() {
                first_data.get_or_insert(lines.number);
            }
            if complete && missing.len() < nearest.0.len() {
                nearest = (missing, Some(lines.number));
            }
        }
    }
    let missing = nearest.0.join(", ");
    Err(match nearest.1 {
        Some(line) => FileError::new(path, format!("the header lacks {missing}")).at_line(line),
        None => FileError::new(
            path,
            format!("no header names the columns {missing}, between commas, semicolons or tabs"),
        ),
    })
}
