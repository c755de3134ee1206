//! Cuts lines into cells.

use std::io::{Cursor, SeekFrom};

use super::number::is_value;

#[derive(Clone)]
pub(in crate::import) struct Row {
    pub(in crate::import) line: u64,
    cells: csv::StringRecord,
}

impl Row {
    /// All but the blank ones. A row never spans lines, so that a stray quote costs only its own.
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
        let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
        lines
            .map(move |(line, text)| Self {
                line,
                cells: split(text.trim_start_matches('\u{feff}')),
            })
            .filter(|row| row.filled() > 0)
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

    pub(super) fn is_comment(&self) -> bool {
        self.cell(0).starts_with('#') && self.cell(0) != "#N/A"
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

/// Spreadsheets keep text from being read as a number with `'1` or `="1"`.
fn unquote(cell: &str) -> &str {
    cell.trim().trim_start_matches('=').trim_matches(['"', '\'']).trim()
}
