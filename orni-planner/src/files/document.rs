//! A TOML file that can say which line a value came from.

use std::path::Path;

use orni_data::{FileError, read_text};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

/// Room for over 10,000 prisms or rods. The parser takes a kilobyte for each table with a key in it.
const MAX_KEYS: usize = 50_000;
/// How much of a faulty line a message shows (characters).
const QUOTED_CHARACTERS: usize = 60;

pub(super) struct Document<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> Document<'a> {
    pub(super) fn read(path: &'a Path, limit: u64) -> Result<Self, FileError> {
        // Only comments hold text, so neither a wrong character nor a changed space does harm.
        let text = read_text(path, limit)?.replace('\u{a0}', " ");
        let code = text.lines().filter_map(|line| line.split('#').next());
        if code.flat_map(|code| code.matches('=')).count() > MAX_KEYS {
            let message = format!("the file has over {MAX_KEYS} keys; write each point as [x, z]");
            return Err(FileError::new(path, message));
        }
        Ok(Self { path, text })
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        self.parse_without(&[])
    }

    /// Parses all but the `ignored` keys of the top level.
    pub(super) fn parse_without<T: DeserializeOwned>(
        &self,
        ignored: &[&str],
    ) -> Result<T, FileError> {
        let explain = |error: toml::de::Error| {
            // A key missing from the top level has an empty span at the start, and no line.
            let span = error.span().filter(|span| span.end > 0);
            self.quoting(span.map(|span| span.start), error.message())
        };
        let mut root = DeTable::parse(&self.text).map_err(explain)?;
        if let Some((offset, shape)) = misshapen_table(root.get_ref()) {
            return Err(self.quoting(Some(offset), &format!("expected {shape}")));
        }
        ignored.iter().for_each(|&key| drop(root.get_mut().remove(key)));
        T::deserialize(Deserializer::from(root)).map_err(explain)
    }

    /// An error at the value that a dotted `key` leads to, or as far towards it as the file goes.
    pub(super) fn blame(&self, key: &str, cause: impl ToString) -> FileError {
        let root = DeTable::parse(&self.text).ok().map(|root| DeValue::Table(root.into_inner()));
        let (mut parent, mut offset) = (root.as_ref(), None);
        for key in key.split('.') {
            let child = parent.and_then(|parent| parent.get(key));
            offset = child.map(|child| child.span().start).or(offset);
            parent = child.map(Spanned::get_ref);
        }
        self.error(offset, cause.to_string())
    }

    fn error(&self, offset: Option<usize>, message: String) -> FileError {
        let error = FileError::new(self.path, message);
        match offset {
            Some(offset) => error.at_line(self.lines_before(offset) as u64 + 1),
            None => error,
        }
    }

    /// The parser's messages seldom name the key, so they come with their line's text.
    fn quoting(&self, offset: Option<usize>, message: &str) -> FileError {
        let line = offset.and_then(|offset| self.text.lines().nth(self.lines_before(offset)));
        let line: String = line.unwrap_or("").trim().chars().take(QUOTED_CHARACTERS).collect();
        let quote = if line.is_empty() { line } else { format!(", in {line:?}") };
        self.error(offset, format!("{message}{quote}"))
    }

    fn lines_before(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }
}

/// The lengths that an array of numbers may have under a `key`, and words for that.
fn shape(key: &str) -> (&'static [usize], &'static str) {
    match key {
        "wind" => {
            (&[2, 3], "a pair of numbers with decimal points, such as [1.5, 0.0], or [x, y, z]")
        }
        "ends" => (&[3], "[x, y, z] with decimal points"),
        "wind_by_height" => (&[4], "[height, x, y, z] with decimal points"),
        _ => (&[2], "a pair of numbers with decimal points, such as [1.5, 0.0]"),
    }
}

/// Where an array of numbers has the wrong length, and its shape. The deserialiser would drop the
/// rest of a longer one: `[1,5, 0,0]`, with decimal commas, would read as `[1, 5]`.
fn misshapen_table(table: &DeTable<'_>) -> Option<(usize, &'static str)> {
    table.iter().find_map(|(key, value)| misshapen(key.get_ref(), value))
}

fn misshapen(key: &str, value: &Spanned<DeValue<'_>>) -> Option<(usize, &'static str)> {
    let is_number =
        |item: &Spanned<DeValue<'_>>| item.get_ref().is_float() || item.get_ref().is_integer();
    match value.get_ref() {
        DeValue::Table(table) => misshapen_table(table),
        DeValue::Array(items) if items.iter().any(is_number) => {
            let (lengths, words) = shape(key);
            (!lengths.contains(&items.len())).then_some((value.span().start, words))
        }
        DeValue::Array(items) => items.iter().find_map(|item| misshapen(key, item)),
        _ => None,
    }
}
