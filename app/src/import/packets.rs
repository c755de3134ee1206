//! What all importers but that of captures produce: packets that arrived, and those that were lost.

use anyhow::{Result, ensure};
use snapscope_core::{
    capture::{Builder, Capture},
    event::{Dropped, Header, Snapshot},
    trace,
};

/// A day of 50 packets a second.
const MAX_PACKETS: usize = 5_000_000;

/// Refuses a file as soon as it is seen to be too long.
pub(super) fn check_count(packets: usize) -> Result<()> {
    ensure!(
        packets <= MAX_PACKETS,
        "it holds more than {MAX_PACKETS} packets; split it into parts"
    );
    Ok(())
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Packet {
    pub(super) seq: Option<u64>,
    pub(super) sent: Option<f64>,
    /// `None` if it was lost.
    pub(super) arrived: Option<f64>,
    pub(super) bytes: Option<u32>,
}

#[derive(Default)]
pub(super) struct Packets {
    pub(super) header: Header,
    pub(super) list: Vec<Packet>,
    /// For each line that was skipped, how many packets came before it.
    skipped: Vec<usize>,
    warnings: Builder,
}

impl Packets {
    pub(super) fn push(&mut self, packet: Packet) -> Result<()> {
        self.list.push(packet);
        check_count(self.list.len() + self.skipped.len())
    }

    /// Tells the reader of an assumption.
    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.header.notes.push(note.into());
    }

    pub(super) fn note_round_trip(&mut self) {
        self.header.round_trip = true;
        self.note(
            "Times are round trips, so jitter and loss are those of both directions together.",
        );
    }

    pub(super) fn warn(&mut self, line: Option<u64>, message: impl Into<String>) {
        self.warnings.warn(line, message);
    }

    /// A line that held a packet and cannot be read. It counts as dropped, not as packet loss.
    pub(super) fn skip(&mut self, line: u64, reason: &str) -> Result<()> {
        self.warn(Some(line), format!("skipped: {reason}; mend or delete the line"));
        self.skipped.push(self.list.len());
        check_count(self.list.len() + self.skipped.len())
    }

    /// Makes the packets' numbers count on where they wrap.
    pub(super) fn unwrap_numbers(&mut self, bits: Option<u32>) {
        let mut numbers: Vec<u64> = self.list.iter().filter_map(|packet| packet.seq).collect();
        trace::unwrap_counters(&mut numbers, bits);
        let numbered = self.list.iter_mut().filter_map(|packet| packet.seq.as_mut());
        numbered.zip(numbers).for_each(|(seq, number)| *seq = number);
    }

    /// Says in the header that every number from the least to the greatest was sent.
    pub(super) fn set_seq_range(&mut self) {
        let numbers = || self.list.iter().filter_map(|packet| packet.seq);
        self.header.seq_range = numbers().min().zip(numbers().max());
    }

    /// Puts the arrivals in order. Those at the same time keep theirs.
    pub(super) fn into_capture(self) -> Result<Capture> {
        let Self { header, list, skipped, warnings } = self;
        let warnings = warnings.finish();
        let arrival = |packet: &Packet| Some((packet.arrived?, Some(*packet)));
        let mut arrivals: Vec<_> = list.iter().filter_map(arrival).collect();
        let hint =
            warnings.warnings().first().map(|first| format!(" ({first})")).unwrap_or_default();
        ensure!(!arrivals.is_empty(), "no packet in it arrived, so there is nothing to show{hint}");

        // A skipped line is placed with the last arrival before it.
        let mut seen = 0;
        let mut at = arrivals[0].0;
        for before in skipped {
            let since = &list[std::mem::replace(&mut seen, before)..before];
            at = since.iter().rev().find_map(|packet| packet.arrived).unwrap_or(at);
            arrivals.push((at, None));
        }
        arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));

        let events = arrivals.into_iter().map(|(at, packet)| match packet {
            Some(Packet { seq, sent, bytes, .. }) => {
                let mut snapshot = Snapshot::new(at);
                snapshot.seq = seq;
                snapshot.sent = sent;
                snapshot.bytes = bytes;
                snapshot.into()
            }
            None => Dropped::new(at).count(1).into(),
        });
        let capture = Capture::from_events(header, events).with_warnings_of(&warnings);
        let mut header = capture.header().clone();
        // Rounded, so that 100 a second is not written as 99.99999999.
        let mean_rate = trace::mean_rate(&capture).map(|rate| (rate * 1e6).round() / 1e6);
        header.send_rate = header.send_rate.or(mean_rate.filter(|rate| (1e-6..1e9).contains(rate)));
        Ok(capture.with_header(header))
    }
}
