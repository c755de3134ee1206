//! Cuts lines into cells.

use std::io::{Cursor, SeekFrom};

use super::number::is_value;

#[derive(Clone)]
pub(in crate::import) struct Row {
    pub(in crate::import) line: u64,
    cells: csv::StringRecord,
}

impl Row {
    /// All but blank rows and rules.
    pub(super) fn all(text: &str, delimiter: u8) -> impl Iterator<Item = Self> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).buffer_capacity(256);
        let mut reader = builder.flexible(true).from_reader(Cursor::new(String::new()));
        let mut split = move |line: &str| match delimiter {
            _ if line.contains('"') => {
                // Rewound and not rebuilt, since building a reader costs more than a line.
                let mut cells = csv::StringRecord::new();
                line.clone_into(reader.get_mut().get_mut());
                let rewound = reader.seek_raw(SeekFrom::Start(0), csv::Position::new());
                let _ = rewound.and_then(|()| reader.read_record(&mut cells));
                cells
            }
            b' ' => line.replacen("# ", "#", 1).split_ascii_whitespace().collect(),
            _ => line.split(char::from(delimiter)).collect(),
        };
        lines(text).filter(|(_, text)| text.contains(char::is_alphanumeric)).map(
            move |(line, text)| Self { line, cells: split(text.trim_start_matches('\u{feff}')) },
        )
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

    /// Each cell, and after it the one `below` it.
    pub(super) fn joined(&self, below: &Self) -> Self {
        let join = |(column, cell)| format!("{cell} {}", below.cell(column));
        Self { line: self.line, cells: self.cells().enumerate().map(join).collect() }
    }
}

/// Numbered lines. A quoted cell may span a few; a quote that stays open costs only its own line.
fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    const MAX_LINES_OF_CELL: usize = 8;
    let has_open_quote = |line: &str| line.contains('"') && line.matches('"').count() % 2 == 1;
    let (mut rest, mut next_number) = (text, 1);
    std::iter::from_fn(move || {
        let mut lines = rest.split_inclusive('\n');
        let first = lines.next()?;
        let closing = || {
            let mut later = lines.clone().take(MAX_LINES_OF_CELL).enumerate();
            let (index, line) = later.find(|(_, line)| has_open_quote(line))?;
            (!line.split_once('"')?.1.starts_with(char::is_alphanumeric)).then_some(index)
        };
        let opens_cell = || {
            first
                .rsplit_once('"')
                .is_some_and(|(before, _)| !before.ends_with(char::is_alphanumeric))
        };
        let more = (has_open_quote(first) && opens_cell())
            .then(closing)
            .flatten()
            .map_or(0, |index| index + 1);
        let (row, later) =
            rest.split_at(first.len() + lines.take(more).map(str::len).sum::<usize>());
        rest = later;
        let number = next_number;
        next_number += 1 + more as u64;
        Some((number, row.trim_end_matches(['\r', '\n'])))
    })
}

/// Spreadsheets keep text from being read as a number with `'1` or `="1"`.
fn unquote(cell: &str) -> &str {
    cell.trim().trim_start_matches('=').trim_matches(['"', '\'']).trim()
}
