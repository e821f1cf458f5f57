//! Tables as people and spreadsheets save them.

mod header;
mod number;
mod records;
mod unit;

use std::borrow::Cow;
use std::cell::Cell;
use std::io::Read;
use std::path::{Path, PathBuf};

use header::{Column, find_header, unit_of};
use number::Mark;
use records::{Cells, Lines, Split};

use super::disk::{decoded, open_limited};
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

    /// Opens a file and finds its header, which must have the `required` columns. Names are given
    /// in lower case. Columns are then numbered from 0: the `required`, and then the `optional`.
    pub fn open(
        path: impl AsRef<Path>,
        required: &[&'static str],
        optional: &[&'static str],
    ) -> Result<Self, FileError> {
        Self::new(&path, open_limited(path.as_ref(), Self::MAX_BYTES)?, required, optional)
    }

    /// As [`open`](Self::open), for a stream that errors will call `path`.
    pub fn new(
        path: impl AsRef<Path>,
        source: impl Read + Send + 'static,
        required: &[&'static str],
        optional: &[&'static str],
    ) -> Result<Self, FileError> {
        let mut lines = Lines::new(Box::new(decoded(source)));
        let cells = find_header(path.as_ref(), &mut lines, required)?;
        let mut table = Self {
            path: path.as_ref().to_owned(),
            columns: Vec::new(),
            named_width: (1..=cells.len()).rfind(|&n| !cells.get(n - 1).is_empty()).unwrap_or(0),
            header_width: cells.len(),
            surplus: None,
            mark: Cell::new(None),
            line: lines.number,
            lines,
            cells,
        };
        for &name in required.iter().chain(optional) {
            let column = Column::find(&table.cells, name).map_err(|cause| table.error(cause))?;
            table.columns.push(column);
        }
        Ok(table)
    }

    /// Moves to the next row of data, and returns whether there is one.
    pub fn next_row(&mut self) -> Result<bool, FileError> {
        self.advance().map_err(|cause| self.error(cause))
    }

    fn advance(&mut self) -> Result<bool, FileCause> {
        loop {
            self.line = self.lines.number + 1;
            if !self.lines.advance()? {
                return Ok(false);
            }
            let text = self.lines.text.trim_ascii();
            if text.is_empty() {
                continue;
            }
            let split = self.cells.split(&self.lines.text);
            if text.starts_with(b"#") && self.is_remark() {
                continue;
            }
            self.close_quotes(split)?;
            if self.repeats_header() {
                for column in &mut self.columns {
                    *column = Column::find(&self.cells, column.name)?;
                }
            } else if !self.cells.iter().all(<[u8]>::is_empty) {
                return self.check_width().map(|()| true);
            }
        }
    }

    /// Reads on to the end of a row that has line breaks inside quotes.
    fn close_quotes(&mut self, mut split: Split) -> Result<(), FileCause> {
        // Two stray quotes, such as ditto marks, would turn the rows between them into one cell.
        let starts_as_row = split == Split::Open && self.line_resembles_row();
        while split == Split::Open {
            if self.cells.is_too_long() || !self.lines.advance()? {
                return Err("a quotation mark is opened and never closed".to_owned().into());
            }
            if starts_as_row && self.line_resembles_row() {
                let next = self.lines.number;
                let fault = "a quotation mark is opened and not closed before the row on line";
                return Err(format!("{fault} {next}").into());
            }
            split = self.cells.resume(&self.lines.text);
        }
        if split == Split::Stray {
            let fault = "text follows a closing quotation mark; inside quotes, write one as \"\"";
            return Err(fault.to_owned().into());
        }
        Ok(())
    }

    /// Whether the latest line, if its quotes are ignored, is as wide as a row and has numbers or
    /// nothing in most of the columns.
    fn line_resembles_row(&self) -> bool {
        let cells: Vec<_> = self.lines.text.split(|&byte| byte == self.cells.separator).collect();
        let is_data = |cell: &[u8]| {
            let bare: Vec<u8> = cell.iter().copied().filter(|&byte| byte != b'"').collect();
            bare.trim_ascii().is_empty() || number::is_number(&bare)
        };
        let places = self.columns.iter().filter_map(|column| column.place);
        cells.len() >= self.named_width
            && 2 * places
                .clone()
                .filter(|&place| cells.get(place).is_some_and(|c| is_data(c)))
                .count()
                > places.count()
    }

    /// Whether a line that starts with `#` holds no data. A spreadsheet's `#N/A` must not vanish.
    fn is_remark(&self) -> bool {
        let is_code = matches!(self.cells.get(0), [b'#', b'A'..=b'Z' | b'#', ..]);
        !(self.cells.iter().any(number::is_number)
            || is_code && self.cells.len() >= self.named_width)
    }

    /// Files joined end to end have their headers in between, each with its own units.
    fn repeats_header(&self) -> bool {
        let mut present =
            self.columns.iter().filter_map(|column| Some((column.name, column.place?)));
        present.all(|(name, place)| unit_of(self.cells.get(place), name).is_some())
    }

    /// A cell too many or too few would shift numbers into their neighbours' columns.
    fn check_width(&mut self) -> Result<(), FileCause> {
        let (found, expected) = (self.cells.len(), self.named_width);
        let surplus = found.saturating_sub(self.header_width);
        let overflows = self.cells.iter().skip(expected).any(|cell| !cell.is_empty());
        if found < expected || overflows {
            let commas = overflows && self.cells.separator == b',';
            let hint = if commas { "; a comma inside a number or text needs quotes" } else { "" };
            Err(format!("the header has {expected} cells, but the row has {found}{hint}").into())
        } else if *self.surplus.get_or_insert(surplus) != surplus {
            Err(format!("the row has {found} cells, unlike the first row of data").into())
        } else {
            Ok(())
        }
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
        let name = self.columns.get(column).map_or("the cell", |column| column.name);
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
