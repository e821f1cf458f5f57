//! Moving from row to row, past whatever is not data.

use super::header::{Column, unit_of};
use super::records::Split;
use super::{Table, number};
use crate::{FileCause, FileError};

impl Table {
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
                    *column = Column::find(&self.cells, &column.name)?;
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
            self.columns.iter().filter_map(|column| Some((&column.name, column.place?)));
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
}
