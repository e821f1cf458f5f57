//! Lines and cells, with true line numbers whatever the line ends.

use std::io::{BufRead, BufReader, Read};

use crate::FileCause;
use crate::files::disk::decoded;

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
    pub(super) fn new(source: impl Read + Send + 'static) -> Self {
        let source: Box<dyn Read + Send> = Box::new(decoded(source));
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

/// Where the splitting of a row has got to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    /// The row is whole.
    Complete,
    /// The line ends inside quotes.
    Open,
    /// Text follows a closing quotation mark, as in `"6"0`.
    Stray,
}

/// One row, split at a separator and with its quotes removed.
///
/// Quotes follow RFC 4180, except that spaces may surround them and that a quotation mark inside
/// an unquoted cell is text. The `csv` crates never report a stray quote, so they are not used.
pub(super) struct Cells {
    pub(super) separator: u8,
    bytes: Vec<u8>,
    /// Where each cell ends in `bytes`.
    ends: Vec<usize>,
}

impl Cells {
    pub(super) fn new(separator: u8) -> Self {
        Self { separator, bytes: Vec::new(), ends: Vec::new() }
    }

    /// Starts a row with a `line`, which ends in `\n`.
    pub(super) fn split(&mut self, line: &[u8]) -> Split {
        self.bytes.clear();
        self.ends.clear();
        self.feed(line, false)
    }

    /// Adds the next `line` to a row that is [open](Split::Open).
    pub(super) fn resume(&mut self, line: &[u8]) -> Split {
        self.feed(line, true)
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.bytes.len() + self.ends.len() > MAX_ROW_BYTES
    }

    fn feed(&mut self, mut rest: &[u8], mut quoted: bool) -> Split {
        let separator = self.separator;
        let cell_length = |text: &[u8]| {
            text.iter().position(|&byte| byte == separator || byte == b'\n').unwrap_or(text.len())
        };
        while !rest.is_empty() {
            if quoted {
                let Some(quote) = memchr::memchr(b'"', rest) else { break };
                self.bytes.extend_from_slice(&rest[..quote]);
                rest = &rest[quote + 1..];
                if let Some(after) = rest.strip_prefix(b"\"") {
                    self.bytes.push(b'"');
                    rest = after;
                    continue;
                }
            }
            let length = cell_length(rest);
            match (quoted, rest[..length].trim_ascii_start()) {
                (true, []) => quoted = false,
                (true, _) => return Split::Stray,
                (false, [b'"', inside @ ..]) => {
                    (quoted, rest) = (true, &rest[length - inside.len()..]);
                    continue;
                }
                (false, cell) => self.bytes.extend_from_slice(cell),
            }
            self.ends.push(self.bytes.len());
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        self.bytes.extend_from_slice(rest);
        if quoted { Split::Open } else { Split::Complete }
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The cell at `index`, without spaces around it; empty past the end of the row.
    pub(super) fn get(&self, index: usize) -> &[u8] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        let begin = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.bytes[begin..end].trim_ascii()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }
}
