//! Finding the row that names the columns.

use std::path::Path;

use super::number::is_number;
use super::records::{Cells, Lines, Split};
use super::unit::Scale;
use crate::FileError;

/// The header must be within this many lines of the top.
const MAX_TITLE_LINES: u64 = 100;

const SEPARATORS: [u8; 3] = *b",;\t";

/// Whether `text` is `name`, apart from letter case and what separates the words.
fn is_name(text: &str, name: &str) -> bool {
    let letter = |c: &char| !(c.is_whitespace() || "_-#\"\u{feff}".contains(*c));
    let [text, name] =
        [text, name].map(|text| text.chars().filter(letter).map(|c| c.to_ascii_lowercase()));
    text.eq(name)
}

/// If a header `cell` is `name`, its unit: `mm` for `x (mm)`, `x [mm]`, `x/mm` or `x_mm`, and
/// empty for `x`.
pub(super) fn unit_of(cell: &[u8], name: &str) -> Option<String> {
    let cell = String::from_utf8_lossy(cell);
    if is_name(&cell, name) {
        return Some(String::new());
    }
    let bracketed = |[open, close]: [char; 2]| cell.strip_suffix(close)?.split_once(open);
    if let Some((text, unit)) = [['(', ')'], ['[', ']']].into_iter().find_map(bracketed) {
        return is_name(text, name).then(|| unit.trim().to_owned());
    }
    // Without brackets, only a unit that suits the column tells `x_mm` from `x_error`.
    let suffixes = [cell.rsplit_once(['_', ' ']), cell.split_once('/')];
    let suits = |&(text, unit): &(&str, &str)| is_name(text, name) && Scale::of(name, unit).is_ok();
    suffixes.into_iter().flatten().find(suits).map(|(_, unit)| unit.to_owned())
}

/// A column that was asked for.
pub(super) struct Column {
    pub(super) name: String,
    /// Its place in a row, if the table has it.
    pub(super) place: Option<usize>,
    pub(super) scale: Scale,
}

impl Column {
    /// Looks for `name` in a `header`. Given both `pitch` and `pitch (deg)`, it takes `pitch`.
    pub(super) fn find(header: &Cells, name: &str) -> Result<Self, String> {
        let named = |(place, cell)| Some((place, unit_of(cell, name)?));
        let mut found: Vec<_> = header.iter().enumerate().filter_map(named).collect();
        if found.iter().any(|(_, unit)| unit.is_empty()) {
            found.retain(|(_, unit)| unit.is_empty());
        }
        let (place, scale) = match &found[..] {
            [] => (None, Scale::ONE),
            [(place, unit)] if unit.is_empty() => (Some(*place), Scale::ONE),
            [(place, unit)] => (Some(*place), Scale::of(name, unit)?),
            _ => return Err(format!("the header has the column {name} twice")),
        };
        Ok(Self { name: name.to_owned(), place, scale })
    }
}

/// Splits a `line` at whichever separator gives the most cells.
pub(super) fn split_widest(line: &[u8]) -> Cells {
    let [first, others @ ..] = SEPARATORS.map(|separator| {
        let mut cells = Cells::new(separator);
        cells.split(line);
        cells
    });
    others.into_iter().fold(first, |best, next| if next.len() > best.len() { next } else { best })
}

/// Reads to the first line that has all the `required` names, with whichever separator gives them.
pub(super) fn find_header(
    path: &Path,
    lines: &mut Lines,
    required: &[&str],
) -> Result<Cells, FileError> {
    let mut nearest = (required.to_vec(), None);
    let mut first_data = None;
    let mut candidates = Vec::from(SEPARATORS.map(Cells::new));
    while lines.number < MAX_TITLE_LINES {
        if !lines.advance().map_err(|cause| FileError::new(path, cause))? {
            break;
        }
        for (index, cells) in candidates.iter_mut().enumerate() {
            let complete = cells.split(&lines.text) == Split::Complete;
            let mut missing = required.to_vec();
            missing.retain(|name| !cells.iter().any(|cell| unit_of(cell, name).is_some()));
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
