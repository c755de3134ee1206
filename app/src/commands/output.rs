//! Results go to standard output, and everything else to standard error.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use snapscope_core::timeline::Timeline;

use crate::figures::{self, Figure, plain};

/// Prints a result. A reader that has seen enough, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_json(document: &impl Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(document)? + "\n"))
}

/// Prints a remark, which may quote a capture.
pub fn remark(kind: &str, text: &str) {
    let lines: Vec<_> = text.lines().map(plain).collect();
    let _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n  "));
}

/// Lines up cells in columns: the first `left_columns` on the left, and the rest on the right.
pub fn table(rows: &[Vec<String>], left_columns: usize) -> String {
    let length =
        |row: &Vec<String>, column: usize| row.get(column).map_or(0, |it| it.chars().count());
    let width = |column| rows.iter().map(|row| length(row, column)).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
        let text = plain(text);
        if column < left_columns { format!("  {text:width$}") } else { format!("  {text:>width$}") }
    };
    let line = |row: &Vec<String>| String::from_iter(row.iter().zip(&widths).enumerate().map(cell));
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

/// A table of figures, with a column for each of `columns` under its heading, if any has one.
pub fn figure_table<T>(figures: &'static [Figure<T>], columns: &[(&str, &T)]) -> String {
    let row = |label: &str, cells: Vec<String>| [vec![label.to_owned()], cells].concat();
    let headings = row("", columns.iter().map(|(heading, _)| heading.to_string()).collect());
    let values: Vec<_> = columns.iter().map(|&(_, value)| Some(value)).collect();
    let mut rows = Vec::from_iter(headings.iter().any(|it| !it.is_empty()).then_some(headings));
    rows.extend(figures::rows(figures, &values).map(|(figure, cells)| row(figure.label, cells)));
    if rows.len() > 1 {
        table(&rows, 1)
    } else {
        "  Nothing to measure after the first two seconds.\n".into()
    }
}

/// The lines that introduce a capture: what it is, and what was assumed or simulated.
pub fn heading(name: &str, timeline: &Timeline) -> String {
    let header = timeline.capture().header();
    let facts = header.game.iter().cloned().chain([figures::clock(timeline.duration_s(), 1)]);
    let facts: Vec<_> = facts.chain(figures::facts(timeline)).collect();
    let simulated = format!("Simulated: {}.", header.simulated.join(", "));
    let is_told =
        header.simulated.is_empty() || header.notes.iter().any(|it| it.contains("simulated"));
    let lines = [format!("{name}: {}", facts.join(", "))].into_iter().chain(header.notes.clone());
    lines.chain((!is_told).then_some(simulated)).map(|line| plain(&line) + "\n").collect()
}
