//! Reads a row's cells as a packet's number, size and times.

use anyhow::Result;

use super::{
    name::Name,
    number::{Numbers, split_unit},
    quoted,
    roles::Roles,
    row::Row,
    times::Times,
};
use crate::import::{
    Options, Role, Unit,
    clock::Calendar,
    packets::{Packet, Packets},
};

/// What people write for a packet that never came, in lower case and without punctuation.
const NOTHING: &[&str] =
    &["", "na", "nan", "null", "none", "nil", "lost", "timeout", "timedout", "inf"];
const TIME_ROLES: [Role; 4] = [Role::Arrived, Role::Sent, Role::Rtt, Role::Delay];

/// A row's value for each of [`TIME_ROLES`].
pub(super) type RowTimes = [Option<f64>; 4];

/// Reads the cells of a row, and notes the units that they show.
pub(super) struct Cells<'a> {
    names: &'a [Name],
    roles: &'a Roles,
    numbers: Numbers,
    calendar: Calendar,
    units: [Option<Unit>; 4],
}

impl<'a> Cells<'a> {
    pub(super) fn new(names: &'a [Name], roles: &'a Roles, numbers: Numbers) -> Self {
        let units = TIME_ROLES.map(|role| names[roles.get(role)?].unit());
        Self { names, roles, numbers, calendar: Calendar::default(), units }
    }

    /// The error says why the row cannot be read.
    pub(super) fn read(&mut self, row: &Row) -> Result<(Packet, RowTimes), String> {
        let Self { names, roles, numbers, .. } = *self;
        let cell = |role| {
            let column = roles.get(role)?;
            let letters = row.cell(column).replace(|it: char| !it.is_alphanumeric(), "");
            (!NOTHING.contains(&letters.to_lowercase().as_str()))
                .then(|| (&names[column], row.cell(column)))
        };
        let is_not =
            |kind, (name, text)| format!("{} in the column {name} is not {kind}", quoted(text));
        let whole = |text: &str| {
            let number = || numbers.read(text).filter(|it| *it >= 0.0 && it.fract() == 0.0);
            text.parse().ok().or_else(|| Some(number()? as u64))
        };
        let seq = cell(Role::Seq)
            .map(|cell| whole(cell.1).ok_or_else(|| is_not("a whole number", cell)))
            .transpose()?;
        let bytes = cell(Role::Bytes).and_then(|cell| u32::try_from(whole(cell.1)?).ok());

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
        let (number, unit) = match self.calendar.read(text) {
            Some(seconds) => (seconds, Unit::S),
            None => (self.numbers.read(number)?, Name::new(unit, 0).unit()?),
        };
        let columns_unit = *self.units[index].get_or_insert(unit);
        Some(number * (columns_unit.per_second() / unit.per_second()))
    }

    /// Each column is in its own unit until now.
    pub(super) fn convert_to_seconds(
        &self,
        rows: &mut [RowTimes],
        options: &Options,
        packets: &mut Packets,
    ) -> Result<()> {
        let mut sibling = self.units[0].or(self.units[1]);
        for (index, role) in TIME_ROLES.into_iter().enumerate() {
            let values: Vec<f64> = rows.iter().filter_map(|row| row[index]).collect();
            let Some(column) = self.roles.get(role).filter(|_| !values.is_empty()) else {
                continue;
            };
            let times = Times { role, name: &self.names[column], values, unit: self.units[index] };
            let unit = match times.unit.or(options.time_unit) {
                Some(unit) => unit,
                None => {
                    let unit = times.guess_unit(sibling)?;
                    packets.note(format!(
                        "The column {} was taken to be in {}.",
                        times.name,
                        unit.name()
                    ));
                    unit
                }
            };
            sibling.get_or_insert(unit);
            rows.iter_mut()
                .filter_map(|row| row[index].as_mut())
                .for_each(|it| *it /= unit.per_second());
        }
        Ok(())
    }
}
