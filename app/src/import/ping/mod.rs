//! What `ping` prints on Linux, Android, macOS and Windows. Several runs in one log count together.

mod line;

use anyhow::Result;
use snapscope_core::{capture::Capture, trace};

use self::line::{Line, leading_number};
use super::{
    Importer, Input, Options,
    clock::Calendar,
    packets::{Packet, Packets, check_count},
};

const SEQ_BITS: u32 = 16;
/// What every ping waits unless it is told otherwise.
const DEFAULT_INTERVAL_S: f64 = 1.0;
/// Timestamps in whole seconds give an interval only over at least this long.
const LEAST_SPAN_S: f64 = 3.0;
/// A longer line is none of ping's.
const MAX_LINE_BYTES: usize = 1024;

pub(super) const IMPORTER: Importer = Importer { name: "ping logs", recognises, read };

fn recognises(start: &[u8]) -> bool {
    lines(&String::from_utf8_lossy(start)).any(|(_, text)| {
        matches!(
            Line::parse(text),
            Line::Reply { .. } | Line::Start { .. } | Line::Sentence { is_timeout: true }
        )
    })
}

fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let lines = (1..).zip(text.lines());
    let lines = lines.flat_map(|(number, line)| line.split('\r').map(move |part| (number, part)));
    lines.filter(|(_, text)| (1..=MAX_LINE_BYTES).contains(&text.len()))
}

fn read(input: &mut Input<'_>, options: &Options) -> Result<Capture> {
    let mut log = Log::default();
    // PowerShell appends UTF-16 to a file of any encoding.
    for (number, text) in lines(&input.text()?.replace('\0', "")) {
        log.read_line(number, text);
        check_count(log.entries.len() + log.run.entries.len())?;
    }
    log.end_run();
    log.into_packets(options.ping_interval)?.into_capture()
}

/// A line about one request.
#[derive(Clone, Copy)]
struct Entry {
    seq: u64,
    /// The latest timestamp, on this line or above it.
    stamp: Option<f64>,
    outcome: Outcome,
}

#[derive(Clone, Copy)]
enum Outcome {
    Reply { rtt_s: f64, bytes: Option<u32>, is_stamped: bool },
    Silence,
    Garbled { line: u64 },
}

#[derive(Default)]
struct Run {
    entries: Vec<Entry>,
    /// Known if the run's first line is there.
    first_seq: Option<u64>,
    /// As its summary has it.
    sent: Option<u64>,
    is_windows: bool,
}

#[derive(Default)]
struct Log {
    /// Of the runs that have ended, numbered through.
    entries: Vec<Entry>,
    seq_range: Option<(u64, u64)>,
    run_count: usize,
    run: Run,
    /// A Windows heading was the last thing seen.
    is_after_heading: bool,
    /// A Windows run is sending.
    is_sending: bool,
    calendar: Calendar,
    stamp: Option<f64>,
    /// Seconds and intervals, summed over the summaries that give them.
    summed: (f64, f64),
}

impl Log {
    fn read_line(&mut self, number: u64, text: &str) {
        let since_1970 =
            leading_number(text.trim_start_matches(['[', ' '])).filter(|it| it.0 > 1e9);
        let in_seconds = |(stamp, _)| if stamp > 1e12 { stamp / 1e3 } else { stamp };
        let stamp = since_1970.map(in_seconds).or_else(|| self.calendar.read(text));
        self.stamp = stamp.or(self.stamp);
        match Line::parse(text) {
            Line::Start { first_seq } => {
                self.end_run();
                self.run.first_seq = Some(first_seq);
            }
            Line::Heading => self.is_after_heading = true,
            Line::Reply { seq, rtt_s, bytes } => {
                if seq.is_some_and(|seq| self.starts_over(seq, rtt_s, text)) {
                    self.end_run();
                }
                self.add(seq, Outcome::Reply { rtt_s, bytes, is_stamped: stamp.is_some() });
            }
            Line::Silence { seq } => self.add(Some(seq), Outcome::Silence),
            Line::Garbled { seq } => self.add(Some(seq), Outcome::Garbled { line: number }),
            Line::Sentence { is_timeout }
                if is_timeout || self.is_sending || self.is_after_heading =>
            {
                self.add(None, Outcome::Silence)
            }
            Line::Summary { sent, duration_s } => {
                (self.run.sent, self.is_sending, self.is_after_heading) =
                    (Some(sent), false, false);
                if let Some(duration_s) = duration_s.filter(|_| sent > 1) {
                    self.summed = (self.summed.0 + duration_s, self.summed.1 + (sent - 1) as f64);
                }
                // Windows may go on after one, on Ctrl-Break.
                if !self.run.is_windows {
                    self.end_run();
                }
            }
            Line::Sentence { .. } | Line::Other => {}
        }
    }

    /// Whether a reply begins a run whose first line was filtered out, and is no duplicate.
    fn starts_over(&self, seq: u64, rtt_s: f64, text: &str) -> bool {
        const NEARLY_WRAPPED: u64 = (1 << SEQ_BITS) - 1000;
        let last = self.run.entries.last().map(|entry| entry.seq);
        self.run.first_seq.is_none()
            && seq <= 1
            && rtt_s < DEFAULT_INTERVAL_S
            && !text.contains("DUP")
            && last.is_some_and(|last| (seq..NEARLY_WRAPPED).contains(&last))
    }

    fn add(&mut self, seq: Option<u64>, outcome: Outcome) {
        if std::mem::take(&mut self.is_after_heading) && seq.is_none() {
            self.end_run();
            self.run.first_seq = Some(0);
        }
        (self.run.is_windows, self.is_sending) = (seq.is_none(), seq.is_none());
        let seq = seq.unwrap_or(self.run.entries.len() as u64);
        self.run.entries.push(Entry { seq, stamp: self.stamp, outcome });
    }

    fn end_run(&mut self) {
        let Run { mut entries, first_seq, sent, is_windows } = std::mem::take(&mut self.run);
        let mut numbers: Vec<u64> = entries.iter().map(|entry| entry.seq).collect();
        if !is_windows {
            trace::unwrap_counters(&mut numbers, Some(SEQ_BITS));
        }
        let Some(first) = numbers.iter().copied().chain(first_seq).min() else { return };
        // What was lost at the end shows in the summary alone.
        let summed_last = sent
            .filter(|_| first_seq.is_some())
            .and_then(|sent| Some(first + sent.checked_sub(1)?));
        let Some(last) = numbers.iter().copied().chain(summed_last).max() else { return };

        let (start, base) =
            self.seq_range.map_or((first, first), |(start, end)| (start, end.saturating_add(1)));
        let renumber = |seq: u64| base.saturating_add(seq - first);
        entries.iter_mut().zip(numbers).for_each(|(entry, seq)| entry.seq = renumber(seq));
        self.entries.append(&mut entries);
        self.seq_range = Some((start, renumber(last)));
        self.run_count += 1;
    }

    /// The seconds between requests, and how that is known.
    fn interval(&self, given: Option<f64>) -> (f64, &'static str) {
        let stamped = || self.entries.iter().filter_map(|it| Some((it.seq as f64, it.stamp?)));
        let ends = stamped().next().zip(stamped().next_back());
        let by_stamps = ends
            .filter(|(first, last)| last.1 - first.1 >= LEAST_SPAN_S && last.0 > first.0)
            .map(|(first, last)| (last.1 - first.1) / (last.0 - first.0));
        match (given, by_stamps) {
            (Some(interval_s), _) => (interval_s, "as given"),
            _ if self.summed.0 > 0.0 => (self.summed.0 / self.summed.1, "going by the summary"),
            (_, Some(interval_s)) => (interval_s, "going by its coarse timestamps"),
            _ => (DEFAULT_INTERVAL_S, "which is assumed (--ping-interval)"),
        }
    }

    fn into_packets(self, given_interval_s: Option<f64>) -> Result<Packets> {
        let mut packets = Packets::default();
        packets.note_round_trip();
        packets.header.seq_range = self.seq_range;
        if self.run_count > 1 {
            packets
                .note(format!("The log's {} runs of ping are counted together.", self.run_count));
        }
        let is_unstamped =
            |entry: &Entry| matches!(entry.outcome, Outcome::Reply { is_stamped: false, .. });
        let is_timed = !self.entries.iter().any(is_unstamped)
            && self.entries.iter().any(|entry| entry.stamp.is_some_and(|it| it.fract() != 0.0));
        let (interval_s, source) = self.interval(given_interval_s);
        if !is_timed {
            let interval_ms = interval_s * 1e3;
            packets.note(format!(
                "The log does not say just when each request was sent. They were put \
             {interval_ms:.1} ms apart, {source}."
            ));
        }

        let first_seq = self.seq_range.map_or(0, |(first, _)| first);
        for Entry { seq, stamp, outcome } in self.entries {
            match outcome {
                Outcome::Reply { rtt_s, bytes, .. } => {
                    let even = (seq - first_seq) as f64 * interval_s;
                    let stamp = stamp.filter(|_| is_timed);
                    let (sent, arrived) = stamp.map_or((even, even + rtt_s), |at| (at - rtt_s, at));
                    packets.push(Packet {
                        seq: Some(seq),
                        sent: Some(sent),
                        arrived: Some(arrived),
                        bytes,
                    })?;
                }
                Outcome::Garbled { line } => {
                    packets.skip(line, "this reply has no round-trip time")?
                }
                Outcome::Silence => {}
            }
        }
        Ok(packets)
    }
}
