//! Numbers with either decimal mark, but never a guess between a decimal mark and a thousands one.

/// How a table writes its fractions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// The finite number in `text`, and its decimal mark if it has one.
pub(super) fn parse(text: &str) -> Option<(f64, Option<Mark>)> {
    let (value, mark) = match text.parse::<f64>() {
        Ok(value) => (value, text.contains('.').then_some(Mark::Point)),
        Err(_) => {
            let plain = text.trim().replace(',', ".").replace('\u{2212}', "-");
            let point = text.contains('.').then_some(Mark::Point);
            (plain.parse().ok()?, text.contains(',').then_some(Mark::Comma).or(point))
        }
    };
    value.is_finite().then_some((value, mark))
}

pub(super) fn is_number(cell: &[u8]) -> bool {
    parse(&String::from_utf8_lossy(cell)).is_some()
}

/// Whether `text`, like `1,234`, could be a whole number with its thousands marked.
pub(super) fn could_be_thousands(text: &str) -> bool {
    let digits = text.trim().trim_start_matches(['+', '-', '\u{2212}']);
    digits.split_once([',', '.']).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && rest.bytes().all(|byte| byte.is_ascii_digit())
    })
}
