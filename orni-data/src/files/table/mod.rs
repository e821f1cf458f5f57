//! Tables as people and spreadsheets save them.

mod header;
mod number;
mod records;
mod rows;
mod unit;

use std::borrow::Cow;
use std::cell::Cell;
use std::io::Read;
use std::path::{Path, PathBuf};

use header::{Column, find_header, split_widest};
use number::Mark;
use records::{Cells, Lines};
use unit::Scale;

use super::disk::open_limited;
use super::{FileCause, FileError};

/// How much of a bad cell a message shows (characters).
const QUOTED_CHARACTERS: usize = 40;

/// Reads the named columns of a CSV file, a row at a time and in constant memory.
///
/// It takes UTF-8, or UTF-16 with a byte-order mark; commas, semicolons or tabs; any line ends;
/// title rows above the header; names in any letter case and order; other columns; empty rows; `#`
/// comments; and decimal points or commas. What could be read in two ways is an error that names
/// the line.
///
/// A name may carry a unit, as in `x (mm)`, `pitch [deg]` or `time_ms`, and its numbers are then
/// converted to SI. The columns of orni's own tables take only units of their own dimension.
///
/// ```
/// use orni_data::Table;
///
/// let text = "Trial 3\r\nGoal Z; Goal X (cm)\r\n-2,5; 6000\r\n";
/// let mut table = Table::new("goals.csv", text.as_bytes(), &["goal_x", "goal_z"], &[])?;
/// assert!(table.next_row()?);
/// assert_eq!((table.line(), table.number(0)?, table.number(1)?), (3, 60.0, -2.5));
/// # Ok::<(), orni_data::FileError>(())
/// ```
pub struct Table {
    path: PathBuf,
    lines: Lines,
    cells: Cells,
    /// The required and then the optional columns.
    columns: Vec<Column>,
    /// The header's cells, to its last that is not empty.
    named_width: usize,
    header_width: usize,
    /// How many more cells than the header the rows have, all of them empty.
    surplus: Option<usize>,
    mark: Cell<Option<Mark>>,
    line: u64,
}

impl Table {
    /// The largest file: 16 GiB.
    pub const MAX_BYTES: u64 = 16 << 30;

    /// Opens a file and finds its header, which must have the `required` columns. Columns
    /// are then numbered from 0: the `required`, and then the `optional`.
    pub fn open(
        path: impl AsRef<Path>,
        required: &[&str],
        optional: &[&str],
    ) -> Result<Self, FileError> {
        Self::new(&path, open_limited(path.as_ref(), Self::MAX_BYTES)?, required, optional)
    }

    /// As [`open`](Self::open), for a stream that errors will call `path`.
    pub fn new(
        path: impl AsRef<Path>,
        source: impl Read + Send + 'static,
        required: &[&str],
        optional: &[&str],
    ) -> Result<Self, FileError> {
        let mut lines = Lines::new(source);
        let cells = find_header(path.as_ref(), &mut lines, required)?;
        let mut table = Self::below(path.as_ref(), lines, cells);
        for &name in required.iter().chain(optional) {
            let column = Column::find(&table.cells, name).map_err(|cause| table.error(cause))?;
            table.columns.push(column);
        }
        Ok(table)
    }

    /// The cells of a file's first `count` lines, for a format whose header takes several.
    pub fn first_lines(
        path: impl AsRef<Path>,
        count: usize,
    ) -> Result<Vec<Vec<String>>, FileError> {
        let mut lines = Lines::new(open_limited(path.as_ref(), Self::MAX_BYTES)?);
        let mut rows = Vec::new();
        while rows.len() < count && lines.advance().map_err(|cause| FileError::new(&path, cause))? {
            let cells = split_widest(&lines.text);
            rows.push(
                cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect(),
            );
        }
        Ok(rows)
    }

    /// Opens a file whose header ends on `line`, counted from 1. Each of `columns` is a name for
    /// messages and a place in the row, counted from 0. No units are converted.
    pub fn open_by_place(
        path: impl AsRef<Path>,
        line: u64,
        columns: &[(&str, usize)],
    ) -> Result<Self, FileError> {
        let mut lines = Lines::new(open_limited(path.as_ref(), Self::MAX_BYTES)?);
        while lines.number < line
            && lines.advance().map_err(|cause| FileError::new(&path, cause))?
        {}
        let cells = split_widest(&lines.text);
        let column = |&(name, place): &(&str, usize)| Column {
            name: name.to_owned(),
            place: Some(place),
            scale: Scale::ONE,
        };
        Ok(Self {
            columns: columns.iter().map(column).collect(),
            ..Self::below(path.as_ref(), lines, cells)
        })
    }

    /// The table, with no columns yet, below the `header` that `lines` has just read.
    fn below(path: &Path, lines: Lines, header: Cells) -> Self {
        Self {
            path: path.to_owned(),
            columns: Vec::new(),
            named_width: (1..=header.len()).rfind(|&n| !header.get(n - 1).is_empty()).unwrap_or(0),
            header_width: header.len(),
            surplus: None,
            mark: Cell::new(None),
            line: lines.number,
            lines,
            cells: header,
        }
    }

    /// Whether the table has the optional `column`.
    pub fn has(&self, column: usize) -> bool {
        self.columns.get(column).is_some_and(|column| column.place.is_some())
    }

    /// The line that the row starts on, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// An error that blames the row.
    pub fn error(&self, cause: impl Into<FileCause>) -> FileError {
        FileError::new(&self.path, cause).at_line(self.line)
    }

    /// An error that says that the row's cell in `column` is not the `expected` kind of thing.
    pub fn bad_cell(&self, column: usize, expected: &str) -> FileError {
        let name = self.columns.get(column).map_or("the cell", |column| &column.name);
        let shown: String = self.text(column).chars().take(QUOTED_CHARACTERS).collect();
        let shown = if shown.is_empty() { "empty".to_owned() } else { format!("{shown:?}") };
        self.error(format!("{name} is {shown}, but must be {expected}"))
    }

    /// The row's text in `column`; empty if the table lacks that column.
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        let place = self.columns.get(column).and_then(|column| column.place);
        let bytes = place.map_or(&[][..], |place| self.cells.get(place));
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
    }

    /// The row's finite number in `column`, in SI units.
    pub fn number(&self, column: usize) -> Result<f64, FileError> {
        self.optional_number(column)?.ok_or_else(|| self.bad_cell(column, "a number"))
    }

    /// As [`number`](Self::number), but `None` if the cell is empty or the table lacks the column.
    pub fn optional_number(&self, column: usize) -> Result<Option<f64>, FileError> {
        let text = self.text(column);
        if text.is_empty() {
            return Ok(None);
        }
        let (value, mark) = number::parse(&text)
            .map(|(value, mark)| (self.columns[column].scale.to_si(value), mark))
            .filter(|(value, _)| value.is_finite())
            .ok_or_else(|| self.bad_cell(column, "a number"))?;
        let Some(mark) = mark else { return Ok(Some(value)) };
        let known = self.mark.get().or_else(|| self.mark_of_row());
        let usual = if self.cells.separator == b';' { mark } else { Mark::Point };
        if known.unwrap_or(usual) != mark {
            let expected = match known {
                Some(Mark::Point) => "a number with a decimal point, like the others, and no comma",
                Some(Mark::Comma) => "a number with a decimal comma, like the others, and no point",
                None => "written without its comma, which could mark thousands or decimals",
            };
            return Err(self.bad_cell(column, expected));
        }
        self.mark.set(Some(mark));
        Ok(Some(value))
    }

    /// The decimal mark of the row's first number that leaves no doubt about it.
    fn mark_of_row(&self) -> Option<Mark> {
        let texts = (0..self.columns.len()).map(|column| self.text(column));
        texts.filter(|text| !number::could_be_thousands(text)).find_map(|t| number::parse(&t)?.1)
    }

    /// The row's whole number, from 0 up, in `column`.
    pub fn index(&self, column: usize) -> Result<u32, FileError> {
        let text = self.text(column);
        let value = number::parse(&text).filter(|_| !number::could_be_thousands(&text));
        let whole = value.map(|(value, _)| value).filter(|&value| f64::from(value as u32) == value);
        whole.map(|value| value as u32).ok_or_else(|| self.bad_cell(column, "a whole number"))
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("path", &self.path).field("line", &self.line).finish()
    }
}
