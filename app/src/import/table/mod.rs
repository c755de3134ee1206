//! Any CSV of times, a row to a packet.
//!
//! `sheet` finds the table in the text, `roles` what each column holds, `number` how its cells are
//! written and `times` in what unit. Each refuses what it cannot settle, and names the option that does.

mod layout;
mod name;
mod number;
mod roles;
mod row;
mod sheet;
mod times;

use anyhow::{Result, ensure};
use snapscope_core::capture::Capture;

pub use self::roles::Doubt;
pub(super) use self::sheet::Sheet;
use self::{
    name::Name,
    number::{Numbers, split_unit},
    roles::Roles,
    row::Row,
    times::Times,
};
use super::{
    Importer, Input, Options, Role, Unit,
    clock::Calendar,
    packets::{Packet, Packets},
};

/// What people write for a packet that never came, in lower case and without punctuation.
const NOTHING: &[&str] =
    &["", "na", "nan", "null", "none", "nil", "lost", "timeout", "timedout", "inf"];
const TIME_ROLES: [Role; 4] = [Role::Arrived, Role::Sent, Role::Rtt, Role::Delay];

pub(super) const IMPORTER: Importer = Importer { name: "CSV of times", recognises, read };

fn recognises(start: &[u8]) -> bool {
    let is_json = matches!(start.trim_ascii_start(), [b'{' | b'[', ..]);
    !start.contains(&0) && !is_json && Sheet::find(&String::from_utf8_lossy(start)).is_ok()
}

fn read(input: &mut Input<'_>, options: &Options) -> Result<Capture> {
    let text = input.text()?;
    let sheet = Sheet::find(&text)?;
    let has = |word| sheet.names.iter().any(|name| name.has_any(&[word]));
    let roles = Roles::assign(&sheet.names, &options.columns)?;
    ensure!(
        !(has("entity")
            && has("x")
            && roles.assumed == Some(Role::Arrived)
            && roles.used().len() == 1),
        "it holds movement and no packets; give it as --motion, beside a trace or a capture"
    );

    let mut packets = Packets::default();
    let mut cells = Cells {
        numbers: sheet.numbers(&roles.used(), options.decimal)?,
        calendar: Calendar::default(),
        units: TIME_ROLES.map(|role| sheet.names[roles.get(role)?].unit()),
        names: &sheet.names,
        roles: &roles,
    };
    let mut times = Vec::new();
    for row in sheet.rows() {
        match cells.read(&row) {
            _ if sheet.is_cut_off(&row) => packets.skip(row.line, "it is cut off")?,
            Ok((packet, row_times)) => {
                packets.push(packet)?;
                times.push(row_times);
            }
            Err(reason) => packets.skip(row.line, &reason)?,
        }
    }
    to_seconds(&mut times, &cells, options, &mut packets)?;
    set_times(&times, &roles, options, &mut packets);
    if let Some((role, column)) = roles.assumed.and_then(|role| Some((role, roles.get(role)?))) {
        let name = &sheet.names[column];
        packets.note(format!(
            "The column {name} was taken for when each packet {}.",
            if role == Role::Sent { "was sent" } else { "arrived" }
        ));
    }
    number(&mut packets);
    packets.into_capture()
}

/// A row's value for each of [`TIME_ROLES`].
type RowTimes = [Option<f64>; 4];

/// Reads the cells of a row, and notes the units that they show.
struct Cells<'a> {
    names: &'a [Name],
    roles: &'a Roles,
    numbers: Numbers,
    calendar: Calendar,
    units: [Option<Unit>; 4],
}

impl Cells<'_> {
    fn read(&mut self, row: &Row) -> Result<(Packet, RowTimes), String> {
        let Self { names, roles, numbers, .. } = *self;
        let cell = |role| {
            let column = roles.get(role)?;
            let letters = row.cell(column).replace(|it: char| !it.is_alphanumeric(), "");
            (!NOTHING.contains(&letters.to_lowercase().as_str()))
                .then(|| (&names[column], row.cell(column)))
        };
        let unreadable =
            |name, text, kind| format!("{} in the column {name} is not {kind}", quoted(text));
        let whole = |(name, text): (&Name, &str)| {
            let number = || numbers.read(text).filter(|it| *it >= 0.0 && it.fract() == 0.0);
            let number = text.parse().ok().or_else(|| Some(number()? as u64));
            number.ok_or_else(|| {
                format!("{} in the column {name} is not a whole number", quoted(text))
            })
        };
        let seq = cell(Role::Seq).map(whole).transpose()?;
        let bytes = cell(Role::Bytes).and_then(|cell| u32::try_from(whole(cell).ok()?).ok());

        let mut times = [None; 4];
        for (index, role) in TIME_ROLES.into_iter().enumerate() {
            if let Some((name, text)) = cell(role) {
                times[index] =
                    Some(self.time(index, text).ok_or_else(|| unreadable(name, text, "a time"))?);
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
}

fn to_seconds(
    rows: &mut [RowTimes],
    cells: &Cells<'_>,
    options: &Options,
    packets: &mut Packets,
) -> Result<()> {
    let mut sibling = cells.units[0].or(cells.units[1]);
    for (index, role) in TIME_ROLES.into_iter().enumerate() {
        let values: Vec<f64> = rows.iter().filter_map(|row| row[index]).collect();
        let Some(column) = cells.roles.get(role).filter(|_| !values.is_empty()) else { continue };
        let times = Times { role, name: &cells.names[column], values, unit: cells.units[index] };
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

/// Any two of sending, arrival and the time between them give the third.
fn set_times(rows: &[RowTimes], roles: &Roles, options: &Options, packets: &mut Packets) {
    let has = |role| roles.get(role).is_some();
    let interval_s = options.ping_interval.unwrap_or(1.0);
    let first_seq = packets.list.iter().filter_map(|packet| packet.seq).min().unwrap_or(0);
    for (index, (packet, &[arrived, sent, rtt, delay])) in
        packets.list.iter_mut().zip(rows).enumerate()
    {
        // Loggers write -1 for a request that got no answer.
        let transit = rtt
            .filter(|&rtt| rtt >= 0.0)
            .or(delay.filter(|&delay| delay != -1.0 && delay != -1e-3));
        (packet.sent, packet.arrived) = match (has(Role::Sent), has(Role::Arrived)) {
            (true, true) => (sent, arrived),
            (false, true) if roles.transit().is_none() => (None, arrived),
            (false, true) => {
                (arrived.zip(transit).map(|(at, took)| at - took), transit.and(arrived))
            }
            (true, false) => (sent, sent.zip(transit).map(|(sent, took)| sent + took)),
            (false, false) => {
                let sent =
                    packet.seq.map_or(index as u64, |seq| seq - first_seq) as f64 * interval_s;
                (Some(sent), transit.map(|took| sent + took))
            }
        };
    }
    if has(Role::Rtt) && !(has(Role::Sent) && has(Role::Arrived)) {
        packets.note_round_trip();
    }
    if !has(Role::Sent) && !has(Role::Arrived) {
        packets.note(format!("No column says when requests were sent: {interval_s} s apart was assumed (--ping-interval)."));
    }
}

/// Rows that have no numbers get them only if some are lost, since only then do they list all that was sent.
fn number(packets: &mut Packets) {
    let list = &mut packets.list;
    let has_lost_rows = list.iter().any(|packet| packet.arrived.is_none());
    if list.iter().all(|packet| packet.seq.is_none()) {
        if !has_lost_rows {
            return packets.note("The rows have no sequence numbers, so loss is unknown.");
        }
        if list.iter().all(|packet| packet.sent.is_some()) {
            list.sort_by(|a, b| a.sent.partial_cmp(&b.sent).unwrap_or(std::cmp::Ordering::Equal));
        }
        list.iter_mut().zip(0..).for_each(|(packet, seq)| packet.seq = Some(seq));
    }
    let is_in_time_order = list.iter().filter_map(|it| it.sent).is_sorted()
        || list.iter().filter_map(|it| it.arrived).is_sorted();
    if is_in_time_order {
        packets.unwrap_numbers(None);
    }
    // Numbers that start over belong to several runs, which no one range describes.
    let starts_over = |pair: &[Packet]| {
        pair[1].seq < pair[0].seq && pair[1].sent > pair[0].sent && pair[0].sent.is_some()
    };
    if !packets.list.windows(2).any(starts_over) {
        packets.set_seq_range();
    }
}

/// Text from the file, made fit for a message.
fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    format!("{:?}", String::from_iter(text.chars().take(MAX_CHARS)))
}
