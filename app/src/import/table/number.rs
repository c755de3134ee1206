//! Numbers as locales write them: `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`.

use anyhow::{Result, bail};

use super::quoted;
use crate::import::{Decimal, clock};

/// What groups thousands and is never a decimal mark.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

#[derive(Clone, Copy)]
pub(in crate::import) struct Numbers {
    mark: char,
    grouping: char,
}

impl Numbers {
    pub(super) fn new(decimal: Decimal) -> Self {
        match decimal {
            Decimal::Point => Self { mark: '.', grouping: ',' },
            Decimal::Comma => Self { mark: ',', grouping: '.' },
        }
    }

    /// From cells and their lines. Most settle it, such as `0,5`; `1,234` does not.
    pub(super) fn infer(
        cells: impl Iterator<Item = (u64, String)>,
        has_semicolons: bool,
    ) -> Result<Self> {
        const ENOUGH_VOTES: usize = 1000;
        let (point, comma) = (Self::new(Decimal::Point), Self::new(Decimal::Comma));
        let (mut points, mut commas, mut doubtful) = (0, 0, None);
        for (line, cell) in cells {
            match (point.read(&cell), comma.read(&cell)) {
                (Some(_), None) => points += 1,
                (None, Some(_)) => commas += 1,
                // Commas go with semicolons, and points with anything else.
                (Some(one), Some(other))
                    if one != other && cell.contains(',') != has_semicolons =>
                {
                    doubtful.get_or_insert((line, cell));
                }
                _ => {}
            }
            if points + commas == ENOUGH_VOTES {
                break;
            }
        }
        match doubtful {
            _ if points != commas => Ok(if points > commas { point } else { comma }),
            Some((line, cell)) => bail!(
                "line {line}: {} may have a decimal mark or a thousands separator; give \
                 --decimal point or --decimal comma",
                quoted(&cell)
            ),
            None => Ok(if has_semicolons { comma } else { point }),
        }
    }

    /// `None` unless the cell is one finite number.
    pub(in crate::import) fn read(self, cell: &str) -> Option<f64> {
        let plain = cell.parse().ok().filter(|_| !cell.contains(self.grouping));
        plain.or_else(|| self.read_local(cell)).filter(|number: &f64| number.abs() < 1e25)
    }

    fn read_local(self, cell: &str) -> Option<f64> {
        let cell = cell.replace('−', "-");
        let (whole, fraction) = cell.split_once(self.mark).unwrap_or((&cell, ""));
        let mut groups = whole.split(|it| it == self.grouping || SPACERS.contains(&it));
        let mut digits = groups.next()?.to_owned();
        let lead = digits.trim_start_matches(['-', '+']);
        let may_be_grouped = (1..=3).contains(&lead.len()) && !lead.starts_with('0');
        for group in groups {
            (may_be_grouped && group.len() == 3).then(|| digits += group)?;
        }
        format!("{digits}.{fraction}").parse().ok()
    }
}

/// `12.5 ms` is 12.5 and `ms`.
pub(super) fn split_unit(cell: &str) -> (&str, &str) {
    let number = cell.trim_end_matches(char::is_alphabetic);
    (number.trim_end(), &cell[number.len()..])
}

/// Whether a cell is a number or a time, in any locale.
pub(super) fn is_value(cell: &str) -> bool {
    let (number, _) = split_unit(cell);
    [Decimal::Point, Decimal::Comma].iter().any(|&it| Numbers::new(it).read(number).is_some())
        || (cell.len() < 48
            && !cell.contains([';', '\t', '|'])
            && cell.matches(',').count() < 2
            && clock::time_of_day(cell).is_some())
}
