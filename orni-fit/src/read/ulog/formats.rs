//! A bound on a ULog's formats.
//!
//! At the first subscription, the parser spells out every field of every format by recursion, and
//! it copies a format for each subscription. A few lines of nested arrays would so take all of its
//! stack, memory or time. This makes the same walk first, and gives up early.

use std::collections::HashMap;

/// Far deeper than PX4's own formats go.
const MAX_DEPTH: usize = 16;
/// What the fields may take in all (bytes). Those of a PX4 log take under a megabyte.
const MAX_BYTES: usize = 32 << 20;
/// What a field takes besides its name (bytes).
const FIELD_BYTES: usize = 64;

/// A field such as `float[4] q`.
struct Field {
    kind: String,
    count: usize,
    name_bytes: usize,
}

impl Field {
    fn parse(text: &str) -> Option<Self> {
        let (kind, name) = text.split_once(' ')?;
        let (kind, count) = match kind.split_once('[') {
            Some((kind, count)) => (kind, count.strip_suffix(']')?.parse().unwrap_or(0)),
            None => (kind, 1),
        };
        Some(Self { kind: kind.to_owned(), count, name_bytes: name.len() })
    }
}

#[derive(Default)]
pub(super) struct Formats {
    fields: HashMap<String, Vec<Field>>,
    /// What the fields take so far (bytes), once there has been a subscription.
    taken: Option<usize>,
}

impl Formats {
    /// Takes in a format. The parser refuses one that is malformed or repeated.
    pub(super) fn define(&mut self, text: &[u8]) {
        if let Some((name, fields)) = String::from_utf8_lossy(text).split_once(':') {
            let fields = || fields.split(';').filter_map(Field::parse).collect();
            self.fields.entry(name.to_owned()).or_insert_with(fields);
        }
    }

    /// Fails unless the parser can afford a subscription to `topic`.
    pub(super) fn subscribe(&mut self, topic: &[u8]) -> Result<(), String> {
        let all = || self.fields.keys().try_fold(0, |taken, name| self.walk(name, 0, 0, taken));
        let taken = self.taken.map_or_else(all, Ok)?;
        self.taken = Some(self.walk(&String::from_utf8_lossy(topic), 0, 0, taken)?);
        Ok(())
    }

    /// Adds the fields of `format` to `taken`. Each one's name follows a `prefix` of so many bytes.
    fn walk(
        &self,
        format: &str,
        depth: usize,
        prefix: usize,
        mut taken: usize,
    ) -> Result<usize, String> {
        if depth > MAX_DEPTH {
            return Err(format!("a format holds itself, or is nested over {MAX_DEPTH} deep"));
        }
        for field in self.fields.get(format).into_iter().flatten() {
            let name_bytes = prefix + field.name_bytes;
            // The parser visits an empty array too.
            for _ in 0..field.count.max(1) {
                taken += FIELD_BYTES + field.kind.len() + name_bytes;
                if taken > MAX_BYTES {
                    let most = MAX_BYTES >> 20;
                    return Err(format!("the formats' fields would take over {most} MB"));
                }
                taken = self.walk(&field.kind, depth + 1, name_bytes, taken)?;
            }
        }
        Ok(taken)
    }
}
