//! Reads a row's cells as a packet's number, size and times.

use anyhow::Result;

use super::{
    column_name::ColumnName,
    number::{NumberFormat, split_unit},
    quoted,
    roles::Roles,
    row::Row,
    times::TimeColumn,
};
use crate::import::{
    ColumnRole, Options, TimeUnit,
    packets::{Packet, Packets},
    timestamp::TimestampReader,
};

/// What people write for a packet that never came, in lower case and without punctuation.
const LOST_WORDS: &[&str] =
    &["", "na", "nan", "null", "none", "nil", "lost", "timeout", "timedout", "inf"];
const TIME_ROLES: [ColumnRole; 4] =
    [ColumnRole::Arrived, ColumnRole::Sent, ColumnRole::Rtt, ColumnRole::Delay];

/// A row's value for each of [`TIME_ROLES`].
pub(super) type RowTimes = [Option<f64>; 4];

/// Reads the cells of a row, and notes the units that they show.
pub(super) struct CellReader<'a> {
    names: &'a [ColumnName],
    roles: &'a Roles,
    numbers: NumberFormat,
    timestamps: TimestampReader,
    units: [Option<TimeUnit>; 4],
}

impl<'a> CellReader<'a> {
    pub(super) fn new(names: &'a [ColumnName], roles: &'a Roles, numbers: NumberFormat) -> Self {
        let units = TIME_ROLES.map(|role| names[roles.get(role)?].unit());
        Self { names, roles, numbers, timestamps: TimestampReader::default(), units }
    }

    /// The error says why the row cannot be read.
    pub(super) fn read(&mut self, row: &Row) -> Result<(Packet, RowTimes), String> {
        let Self { names, roles, numbers, .. } = *self;
        let cell = |role| {
            let column = roles.get(role)?;
            let letters =
                row.cell(column).replace(|character: char| !character.is_alphanumeric(), "");
            (!LOST_WORDS.contains(&letters.to_lowercase().as_str()))
                .then(|| (&names[column], row.cell(column)))
        };
        let is_not =
            |kind, (name, text)| format!("{} in the column {name} is not {kind}", quoted(text));
        let whole = |text: &str| {
            let number =
                || numbers.read(text).filter(|number| *number >= 0.0 && number.fract() == 0.0);
            text.parse().ok().or_else(|| Some(number()? as u64))
        };
        let seq = cell(ColumnRole::Seq)
            .map(|cell| whole(cell.1).ok_or_else(|| is_not("a whole number", cell)))
            .transpose()?;
        let bytes = cell(ColumnRole::Bytes).and_then(|cell| u32::try_from(whole(cell.1)?).ok());

        let mut times = [None; 4];
        for (index, role) in TIME_ROLES.into_iter().enumerate() {
            if let Some(cell) = cell(role) {
                times[index] =
                    Some(self.time(index, cell.1).ok_or_else(|| is_not("a time", cell))?);
            }
        }
        Ok((Packet { seq, bytes, ..Packet::default() }, times))
    }

    fn time(&mut self, index: usize, text: &str) -> Option<f64> {
        if let Some(number) = self.numbers.read(text) {
            return Some(number);
        }
        let (number, unit) = split_unit(text);
        let (number, unit) = match self.timestamps.read(text) {
            Some(seconds) => (seconds, TimeUnit::S),
            None => (self.numbers.read(number)?, ColumnName::new(unit, 0).unit()?),
        };
        let columns_unit = *self.units[index].get_or_insert(unit);
        Some(number * (columns_unit.per_second() / unit.per_second()))
    }

    /// Until this is called, each column of `rows` is in its own unit.
    pub(super) fn convert_to_seconds(
        &self,
        rows: &mut [RowTimes],
        options: &Options,
        packets: &mut Packets,
    ) -> Result<()> {
        let mut other_unit = self.units[0].or(self.units[1]);
        for (index, role) in TIME_ROLES.into_iter().enumerate() {
            let values: Vec<f64> = rows.iter().filter_map(|row| row[index]).collect();
            let Some(column) = self.roles.get(role) else { continue };
            if values.is_empty() {
                continue;
            }
            let times =
                TimeColumn { role, name: &self.names[column], values, unit: self.units[index] };
            let unit = match times.unit.or(options.time_unit) {
                Some(unit) => unit,
                None => {
                    let unit = times.guess_unit(other_unit)?;
                    packets.note(format!(
                        "The column {} was taken to be in {}.",
                        times.name,
                        unit.name()
                    ));
                    unit
                }
            };
            other_unit.get_or_insert(unit);
            rows.iter_mut()
                .filter_map(|row| row[index].as_mut())
                .for_each(|time| *time /= unit.per_second());
        }
        Ok(())
    }
}
