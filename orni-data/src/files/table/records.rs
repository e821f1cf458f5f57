//! Lines and cells, with true line numbers whatever the line ends.

use std::io::{BufRead, BufReader, Read};

use csv_core::{ReadRecordResult, ReaderBuilder};

use crate::FileCause;

/// The longest row (bytes).
const MAX_ROW_BYTES: usize = 1 << 20;

pub(super) struct Lines {
    source: BufReader<Box<dyn Read + Send>>,
    /// The latest line, always ended by one `\n`.
    pub(super) text: Vec<u8>,
    /// Its number, from 1.
    pub(super) number: u64,
    after_return: bool,
}

impl Lines {
    pub(super) fn new(source: Box<dyn Read + Send>) -> Self {
        let source = BufReader::with_capacity(1 << 16, source);
        Self { source, text: Vec::new(), number: 0, after_return: false }
    }

    /// Reads up to the next LF, CR or CRLF, and returns whether there was a line.
    pub(super) fn advance(&mut self) -> Result<bool, FileCause> {
        self.text.clear();
        if self.after_return && self.source.fill_buf()?.starts_with(b"\n") {
            self.source.consume(1);
        }
        self.number += 1;
        loop {
            let bytes = self.source.fill_buf()?;
            if bytes.is_empty() && self.text.is_empty() {
                return Ok(false);
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            let length = end.unwrap_or(bytes.len());
            self.text.extend_from_slice(&bytes[..length]);
            self.after_return = bytes.get(length) == Some(&b'\r');
            self.source.consume(length + usize::from(end.is_some()));
            if self.text.len() > MAX_ROW_BYTES {
                return Err(too_long());
            }
            if end.is_some() || length == 0 {
                self.text.push(b'\n');
                return Ok(true);
            }
        }
    }
}

fn too_long() -> FileCause {
    format!("the row is longer than the limit of {} MiB", MAX_ROW_BYTES >> 20).into()
}

/// One row, split at a separator and with its quotes removed.
pub(super) struct Cells {
    pub(super) separator: u8,
    parser: Box<csv_core::Reader>,
    bytes: Vec<u8>,
    /// Where each cell ends in `bytes`.
    ends: Vec<usize>,
    filled: usize,
    count: usize,
}

impl Cells {
    pub(super) fn new(separator: u8) -> Self {
        let parser = Box::new(ReaderBuilder::new().delimiter(separator).build());
        Self { separator, parser, bytes: Vec::new(), ends: Vec::new(), filled: 0, count: 0 }
    }

    /// Starts a row with a `line` that is not blank, and returns whether that completes it.
    pub(super) fn split(&mut self, line: &[u8]) -> bool {
        self.parser.reset();
        (self.filled, self.count) = (0, 0);
        self.feed(line)
    }

    /// Reads the rest of a row that has a line break inside quotes.
    pub(super) fn finish(&mut self, lines: &mut Lines) -> Result<(), FileCause> {
        while lines.advance()? {
            if self.feed(&lines.text) {
                return Ok(());
            }
            if self.filled + self.count > MAX_ROW_BYTES {
                break;
            }
        }
        Err("a quotation mark is opened and never closed".to_owned().into())
    }

    fn feed(&mut self, line: &[u8]) -> bool {
        self.bytes.resize(self.bytes.len().max(self.filled + line.len()), 0);
        self.ends.resize(self.ends.len().max(self.count + line.len()), 0);
        let (bytes, ends) = (&mut self.bytes[self.filled..], &mut self.ends[self.count..]);
        let (result, _, filled, count) = self.parser.read_record(line, bytes, ends);
        (self.filled, self.count) = (self.filled + filled, self.count + count);
        result == ReadRecordResult::Record
    }

    pub(super) fn len(&self) -> usize {
        self.count
    }

    /// The cell at `index`, without spaces around it; empty past the end of the row.
    pub(super) fn get(&self, index: usize) -> &[u8] {
        let Some(&end) = self.ends[..self.count].get(index) else { return &[] };
        let begin = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.bytes[begin..end].trim_ascii()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.count).map(|index| self.get(index))
    }
}
