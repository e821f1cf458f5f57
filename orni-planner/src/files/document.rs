//! A TOML file that can say which line a value came from.

use std::path::Path;

use orni_data::{FileError, read_text};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

/// Far more than any valid file has. The parser takes a kilobyte for each table with a key in it.
const MAX_KEYS: usize = 1000;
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
        let explain = |error: toml::de::Error| {
            // A key missing from the top level has an empty span at the start, and no line.
            let span = error.span().filter(|span| span.end > 0);
            self.quoting(span.map(|span| span.start), error.message())
        };
        let root = DeTable::parse(&self.text).map_err(explain)?;
        if let Some(offset) = root.get_ref().values().find_map(misshapen_pair) {
            let message = "expected a pair of numbers with decimal points, such as [1.5, 0.0]";
            return Err(self.quoting(Some(offset), message));
        }
        T::deserialize(Deserializer::from(root)).map_err(explain)
    }

    /// An error at the value that the `keys` lead to, or as far towards it as the file goes.
    pub(super) fn blame(&self, keys: &[&str], cause: impl ToString) -> FileError {
        let root = DeTable::parse(&self.text).ok().map(|root| DeValue::Table(root.into_inner()));
        let (mut parent, mut offset) = (root.as_ref(), None);
        for &key in keys {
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

/// Where an array of numbers is not a pair. Every one in these files is, and the deserialiser
/// would drop the rest of a longer one: `[1,5, 0,0]`, with decimal commas, would read as `[1, 5]`.
fn misshapen_pair(value: &Spanned<DeValue<'_>>) -> Option<usize> {
    let is_number =
        |item: &Spanned<DeValue<'_>>| item.get_ref().is_float() || item.get_ref().is_integer();
    match value.get_ref() {
        DeValue::Table(table) => table.values().find_map(misshapen_pair),
        DeValue::Array(items) if items.iter().any(is_number) => {
            (items.len() != 2).then_some(value.span().start)
        }
        DeValue::Array(items) => items.iter().find_map(misshapen_pair),
        _ => None,
    }
}
