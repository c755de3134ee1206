//! Any CSV of times, a row to a packet.
//!
//! `sheet` finds the table in the text, `roles` decides what each column holds, and `cells` reads
//! them. `number` works out the decimal mark, and `times` the unit. Each refuses what it cannot
//! decide, and names the option that would.

mod cells;
mod column_name;
mod layout;
mod number;
mod roles;
mod row;
mod sheet;
mod times;

use anyhow::{Result, ensure};
use snapscope_core::capture::Capture;

pub use self::roles::ColumnQuestion;
pub(super) use self::sheet::Sheet;
use self::{
    cells::{CellReader, RowTimes},
    column_name::ColumnName,
    roles::Roles,
};
use super::{
    ByteStream, ColumnRole, Importer, Options,
    packets::{Packet, Packets},
    stream::is_binary,
};

pub(super) const IMPORTER: Importer = Importer { name: "CSV of times", recognises, read };

fn recognises(start: &[u8]) -> bool {
    let is_json = matches!(start.trim_ascii_start(), [b'{' | b'[', ..]);
    let text = String::from_utf8_lossy(start);
    let is_bare_header = || {
        let names = text.trim().split([',', ';', '\t']).map(|name| ColumnName::new(name, 0));
        text.lines().count() == 1 && names.filter(ColumnName::is_known).count() > 1
    };
    !is_binary(start) && !is_json && (Sheet::is_in(&text) || is_bare_header())
}

fn read(stream: &mut ByteStream<'_>, options: &Options) -> Result<Capture> {
    let text = stream.text()?;
    let sheet = Sheet::find(&text)?;
    let has = |word| sheet.names.iter().any(|name| name.has_any(&[word]));
    let roles = Roles::assign(&sheet.names, &options.columns)?;
    ensure!(
        !(has("entity")
            && has("x")
            && roles.assumed == Some(ColumnRole::Arrived)
            && roles.used().len() == 1),
        "it holds movement and no packets; give it as --motion, beside a trace or a capture"
    );

    let mut packets = Packets::default();
    let mut cells =
        CellReader::new(&sheet.names, &roles, sheet.numbers(&roles.used(), options.decimal)?);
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
    cells.convert_to_seconds(&mut times, options, &mut packets)?;
    set_times(&times, &roles, options, &mut packets);
    if let Some(role) = roles.assumed
        && let Some(column) = roles.get(role)
    {
        let name = &sheet.names[column];
        packets.note(format!(
            "The column {name} was taken for when each packet {}.",
            if role == ColumnRole::Sent { "was sent" } else { "arrived" }
        ));
    }
    number_packets(&mut packets);
    packets.into_capture()
}

/// Any two of sending, arrival and the time between them give the third.
fn set_times(rows: &[RowTimes], roles: &Roles, options: &Options, packets: &mut Packets) {
    let has = |role| roles.get(role).is_some();
    let interval_s = options.ping_interval.unwrap_or(1.0);
    let first_seq = packets.list.iter().filter_map(|packet| packet.seq).min().unwrap_or(0);
    let mut has_begun = false;
    for (index, (packet, &[arrived, sent, rtt, delay])) in
        packets.list.iter_mut().zip(rows).enumerate()
    {
        // Loggers also write -1, or an arrival at 0, for a packet that never came.
        let is_minus_one = |seconds: f64| [-1.0, -1e-3, -1e-6, -1e-9].contains(&seconds);
        let is_stray_zero = |at: f64| at == 0.0 && has_begun && sent > Some(0.0);
        let arrived = arrived.filter(|&at| !is_minus_one(at) && !is_stray_zero(at));
        has_begun |= arrived > Some(0.0);
        let transit = rtt.filter(|&rtt| rtt >= 0.0).or(delay.filter(|&delay| !is_minus_one(delay)));
        (packet.sent, packet.arrived) = match (has(ColumnRole::Sent), has(ColumnRole::Arrived)) {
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
    if has(ColumnRole::Rtt) && !(has(ColumnRole::Sent) && has(ColumnRole::Arrived)) {
        packets.note_round_trip();
    }
    if !has(ColumnRole::Sent) && !has(ColumnRole::Arrived) {
        packets.note(format!(
            "No column says when requests were sent, so they were put {interval_s} s apart \
             (--ping-interval)."
        ));
    }
}

/// Gives the packets numbers that show their loss. Rows with no `seq` are numbered only if some are
/// marked as lost, since only then is it known that the file lists every packet that was sent.
fn number_packets(packets: &mut Packets) {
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
    let is_in_time_order = list.iter().filter_map(|packet| packet.sent).is_sorted()
        || list.iter().filter_map(|packet| packet.arrived).is_sorted();
    if is_in_time_order {
        packets.unwrap_numbers(None);
    }
    // Numbers that start over belong to several runs, which no one range describes.
    let starts_over = |pair: &[Packet]| {
        pair[1].seq < pair[0].seq && pair[1].sent > pair[0].sent && pair[0].sent.is_some()
    };
    let is_in_order = has_lost_rows || packets.list.is_sorted_by_key(|packet| packet.seq);
    if is_in_order && !packets.list.windows(2).any(starts_over) {
        packets.set_seq_range();
    }
}

/// Whether a character can be part of a word. A letter that was not UTF-8 still is.
fn is_letter(character: char) -> bool {
    character.is_alphabetic() || character == char::REPLACEMENT_CHARACTER
}

/// Text from the file, made fit for a message.
fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    format!("{:?}", String::from_iter(text.chars().take(MAX_CHARS)))
}
