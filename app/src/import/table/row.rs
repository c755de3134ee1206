//! The rows of a table, as one delimiter cuts them into cells.

use csv::StringRecord;

use super::number::is_value;

#[derive(Clone)]
pub(in crate::import) struct Row {
    /// The line on which it starts, from 1.
    pub(in crate::import) line: u64,
    cells: StringRecord,
}

impl Row {
    /// All but blank rows, and rules such as `-----`.
    pub(super) fn all(text: &str, delimiter: u8) -> impl Iterator<Item = Self> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        // A flexible reader of a `str` has no way to fail.
        let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        records.filter(|cells| cells.as_slice().contains(char::is_alphanumeric)).map(move |cells| {
            let line = cells.position().map_or(0, |position| first_line(text, position));
            Self { line, cells: if delimiter == b' ' { without_padding(&cells) } else { cells } }
        })
    }

    pub(in crate::import) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", unquote)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(unquote)
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn count(&self, is_counted: impl Fn(&str) -> bool) -> usize {
        self.cells().filter(|cell| is_counted(cell)).count()
    }

    pub(super) fn filled(&self) -> usize {
        self.count(|cell| !cell.is_empty())
    }

    /// A spreadsheet's errors, such as `#DIV/0!`, start as a comment does.
    pub(super) fn is_comment(&self) -> bool {
        let first = self.cell(0);
        let is_error = first == "#N/A" || (first.ends_with(['!', '?']) && !first.contains(' '));
        first.starts_with('#') && !is_error
    }

    pub(super) fn is_data(&self) -> bool {
        !self.is_comment() && self.cells().any(is_value)
    }

    /// Whether a cell has swallowed a line that looks like a row of `width` cells. A quoted cell may
    /// span lines, so this is the only sign of a quote that was never closed.
    pub(super) fn has_open_quote(&self, delimiter: u8, width: usize) -> bool {
        let is_row = |line: &str| {
            let mut cells = line.split(char::from(delimiter)).map(unquote);
            cells.clone().count() >= width && cells.any(is_value)
        };
        self.cells.iter().any(|cell| cell.lines().skip(1).any(is_row))
    }

    /// Each cell, and after it the one `below` it.
    pub(super) fn joined(&self, below: &Self) -> Self {
        let join = |(column, cell)| format!("{cell} {}", below.cell(column));
        Self { line: self.line, cells: self.cells().enumerate().map(join).collect() }
    }
}

/// The reader gives the place where the last row ended, which is before any blank lines.
fn first_line(text: &str, position: &csv::Position) -> u64 {
    let rest = text.as_bytes()[position.byte() as usize..].iter();
    let line_breaks = rest.take_while(|byte| b"\r\n".contains(byte));
    position.line() + line_breaks.filter(|&&byte| byte == b'\n').count() as u64
}

/// Where spaces line columns up, any run of spaces and tabs is one delimiter. The `#` of a header that
/// is written as a comment is no column either.
fn without_padding(cells: &StringRecord) -> StringRecord {
    let mut words = cells.iter().flat_map(|cell| cell.split('\t')).filter(|word| !word.is_empty());
    let first = match words.next() {
        Some("#") => format!("#{}", words.next().unwrap_or_default()),
        first => first.unwrap_or_default().into(),
    };
    [first.as_str()].into_iter().chain(words).collect()
}

/// Spreadsheets keep text from being read as a number with `'1` or `="1"`. Files that were joined
/// have a byte-order mark where each began.
fn unquote(cell: &str) -> &str {
    let cell = cell.trim_start_matches('\u{feff}').trim();
    cell.trim_start_matches('=').trim_matches(['"', '\'']).trim()
}
