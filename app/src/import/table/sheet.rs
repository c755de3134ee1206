//! Finds the table in a text, however a person or a spreadsheet saved it.

use std::borrow::Cow;

use anyhow::Result;

use super::{
    name::Name,
    number::{Numbers, is_value},
};
use crate::import::Decimal;

/// In order of preference. A comma comes late, since it may be a decimal mark.
const DELIMITERS: [u8; 5] = *b"\t;|, ";
/// The header is looked for among this many rows.
const SAMPLE_ROWS: usize = 200;

pub(in crate::import) struct Sheet<'a> {
    text: Cow<'a, str>,
    delimiter: u8,
    /// With no header, they are the columns' numbers.
    pub(in crate::import) names: Vec<Name>,
    header: Option<Row>,
    first_line: u64,
}

#[derive(Clone)]
pub(in crate::import) struct Row {
    pub(in crate::import) line: u64,
    cells: csv::StringRecord,
}

impl Row {
    pub(in crate::import) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", unquote)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(unquote)
    }

    fn count(&self, is_counted: impl Fn(&str) -> bool) -> usize {
        self.cells().filter(|cell| is_counted(cell)).count()
    }

    fn width(&self) -> usize {
        self.count(|cell| !cell.is_empty())
    }

    fn is_header(&self) -> bool {
        self.count(is_value) == 0
    }
}

/// Spreadsheets keep text from being read as a number with `'1` or `="1"`.
fn unquote(cell: &str) -> &str {
    cell.trim().trim_start_matches(['=', '\'']).trim_matches(['"', '\'']).trim()
}

impl<'a> Sheet<'a> {
    pub(in crate::import) fn find(text: &'a str) -> Option<Self> {
        let text =
            if text.contains('\n') { Cow::from(text) } else { text.replace('\r', "\n").into() };
        let sample = |delimiter| Vec::from_iter(rows(&text, delimiter).take(SAMPLE_ROWS));
        let layouts = DELIMITERS.iter().rev().filter_map(|&it| Some((it, Layout::of(sample(it))?)));
        let (delimiter, Layout { header, first_line, width, .. }) =
            layouts.max_by_key(|(_, layout)| layout.merit)?;
        let name = |column| Name::new(header.as_ref().map_or("", |row| row.cell(column)), column);
        let names = (0..width).map(name).collect();
        Some(Self { text, delimiter, names, header, first_line })
    }

    /// The rows below the header, without blank ones, comments and repeats of the header.
    pub(in crate::import) fn rows(&self) -> impl Iterator<Item = Row> {
        let is_repeat =
            |row: &Row| self.header.as_ref().is_some_and(|it| it.cells().eq(row.cells()));
        rows(&self.text, self.delimiter).filter(move |row| {
            row.line >= self.first_line && !row.cell(0).starts_with('#') && !is_repeat(row)
        })
    }

    /// Whether `row` is the end of a file that was cut off before the row's last cell.
    pub(super) fn is_cut_off(&self, row: &Row) -> bool {
        row.cells.len() < self.names.len()
            && !self.text.ends_with('\n')
            && row.line == self.text.lines().count() as u64
    }

    /// How `columns` write their numbers.
    pub(in crate::import) fn numbers(
        &self,
        columns: &[usize],
        given: Option<Decimal>,
    ) -> Result<Numbers> {
        given.map(|decimal| Ok(Numbers::new(decimal))).unwrap_or_else(|| {
            let cells = self.rows().flat_map(|row| {
                columns.iter().map(move |&column| (row.line, row.cell(column).to_owned()))
            });
            Numbers::infer(cells, self.delimiter == b';')
        })
    }
}

/// A row never spans lines, so that a stray quote costs only its own.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).buffer_capacity(256);
    let split = move |line: &str| match delimiter {
        _ if line.contains('"') => {
            let mut cells = csv::StringRecord::new();
            let _ = builder.from_reader(line.as_bytes()).read_record(&mut cells);
            cells
        }
        b' ' => line.split_ascii_whitespace().collect(),
        _ => line.split(char::from(delimiter)).collect(),
    };
    let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
    let rows = lines
        .map(move |(line, text)| Row { line, cells: split(text.trim_start_matches('\u{feff}')) });
    rows.filter(|row| row.width() > 0)
}

/// Where the table begins, were the text cut at one delimiter.
struct Layout {
    header: Option<Row>,
    first_line: u64,
    width: usize,
    /// Whether most rows have numbers, whether the header is as wide as they are, and how few cells
    /// are left uncut.
    merit: (bool, bool, usize),
}

impl Layout {
    fn of(rows: Vec<Row>) -> Option<Self> {
        let numeric: Vec<&Row> = rows.iter().filter(|row| !row.is_header()).collect();
        let usual = |measure: fn(&Row) -> usize| {
            let mut measures: Vec<usize> = numeric.iter().map(|row| measure(row)).collect();
            measures.sort_unstable();
            measures.get(measures.len() / 2).copied()
        };
        let (width, filled) = (usual(|row| row.cells.len())?, usual(Row::width)?);

        // Titles may stand above the header, and a row of units below it.
        let is_wide = |row: &Row| row.width() >= filled;
        let is_units =
            |row: &Row| row.cells().all(|it| it.is_empty() || Name::new(it, 0).is_unit());
        let is_data = |row: &Row| !row.is_header() && !row.cell(0).starts_with('#');
        let heads = |&index: &usize| {
            let mut below = rows[index + 1..].iter().filter(|row| !is_units(row));
            rows[index].is_header() && is_wide(&rows[index]) && below.next().is_some_and(is_data)
        };
        let is_titled = |&index: &usize| {
            rows[..index].iter().filter(|it| is_data(it) && is_wide(it)).count() < 10
        };
        let found = (0..rows.len()).filter(heads).filter(is_titled).max_by_key(|&index| {
            (
                rows[index].cells().filter(|cell| Name::new(cell, 0).is_known()).count(),
                std::cmp::Reverse(index),
            )
        });
        let mut header = found.map(|index| rows[index].clone());
        let below = &rows[found.map_or(0, |index| index + 1)..];
        if let (Some(header), Some(units)) = (&mut header, below.first().filter(|it| is_units(it)))
        {
            let join = |(column, name)| format!("{name} {}", units.cell(column));
            header.cells = header.cells().enumerate().map(join).collect();
        }

        let fits = header
            .as_ref()
            .is_some_and(|header| header.width() <= width && header.cells.len() + 1 >= width);
        let uncut = numeric
            .iter()
            .map(|row| row.count(|cell| !is_value(cell) && cell.contains(['\t', ';', '|', ','])));
        Some(Self {
            first_line: below.iter().find(|row| is_data(row))?.line,
            width: header.as_ref().map_or(width, |header| header.cells.len()),
            merit: (numeric.len() * 2 >= rows.len(), fits, usize::MAX - uncut.sum::<usize>()),
            header,
        })
    }
}
