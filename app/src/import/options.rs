//! What the user can say about a file.

use std::{fmt, path::PathBuf, str::FromStr};

use clap::ValueEnum;

/// How to read a file. Each option is ignored by the formats that it does not concern.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Importing", about = None, long_about = None)]
#[group(id = "importing")]
pub struct Options {
    /// Keep only every nth packet, to come nearest to this many a second
    #[arg(long, value_name = "R", value_parser = parse_rate)]
    pub send_rate: Option<f64>,
    /// Take the movement from a capture, or from a CSV of t_s,entity,x,y,z
    #[arg(long, value_name = "FILE")]
    pub motion: Option<PathBuf>,
    /// pcap: the UDP flow, by its number, a port or 'FROM > TO' [default: that with most bytes]
    #[arg(long)]
    pub flow: Option<String>,
    /// pcap: where the payload holds a packet counter, such as 2:u16le
    #[arg(long, value_name = "OFFSET[:TYPE]")]
    pub counter: Option<Counter>,
    /// pcap: the clock rate of RTP stamps [default: worked out]
    #[arg(long, value_name = "HZ", value_parser = parse_rate)]
    pub rtp_clock: Option<f64>,
    /// ping: the seconds between requests, for a log with no timestamps [default: from the log, or 1]
    #[arg(long, value_name = "S", value_parser = parse_rate)]
    pub ping_interval: Option<f64>,
    /// CSV: what a column holds (arrived, sent, seq, rtt, delay or bytes), by its name or number
    #[arg(long = "column", value_name = "ROLE=NAME")]
    pub columns: Vec<Column>,
    /// CSV: the unit of times whose column names none [default: worked out]
    #[arg(long, value_name = "UNIT")]
    pub time_unit: Option<Unit>,
    /// CSV: the decimal mark [default: worked out]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
}

/// Reads a rate or an interval.
pub fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (1e-6..=1e9).contains(it)).ok_or("give a number above zero")
}

/// A unit of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[allow(missing_docs)]
pub enum Unit {
    S,
    Ms,
    Us,
    Ns,
    Days,
}

impl Unit {
    pub(super) fn per_second(self) -> f64 {
        [1.0, 1e3, 1e6, 1e9, 1.0 / 86_400.0][self as usize]
    }

    pub(super) fn name(self) -> &'static str {
        ["seconds", "milliseconds", "microseconds", "nanoseconds", "days"][self as usize]
    }
}

/// What parts whole numbers from fractions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[allow(missing_docs)]
pub enum Decimal {
    Point,
    Comma,
}

/// What a column of a CSV holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Role {
    /// When the packet arrived.
    Arrived,
    /// When it was sent.
    Sent,
    /// Its number.
    Seq,
    /// Its round-trip time.
    Rtt,
    /// Its one-way delay.
    Delay,
    /// Its size.
    Bytes,
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The user's word on one column of a CSV.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// What it holds.
    pub role: Role,
    /// Its name, or its number from 1. If empty, no column holds this.
    pub name: String,
}

impl FromStr for Column {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let column = text.split_once('=').and_then(|(role, name)| {
            Some(Self { role: Role::from_str(role.trim(), true).ok()?, name: name.trim().into() })
        });
        column.ok_or("give ROLE=NAME, where ROLE is arrived, sent, seq, rtt, delay or bytes")
    }
}

/// Where a UDP payload holds the packet's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counter {
    offset: usize,
    len: usize,
    /// Without one, it is the order in which the packets count up.
    is_big_endian: Option<bool>,
}

impl Counter {
    pub(super) fn bits(self) -> u32 {
        self.len as u32 * 8
    }

    /// The counter's bytes as a big-endian number, if the payload is long enough.
    pub(super) fn read(self, payload: &[u8]) -> Option<u32> {
        let bytes = payload.get(self.offset..)?.get(..self.len)?;
        Some(bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// The numbers that a flow's [`read`](Self::read) values stand for.
    pub(super) fn decode(self, read: &[u32]) -> Vec<u64> {
        let big: Vec<u64> = read.iter().map(|&it| it.into()).collect();
        let swap = |it: &u32| u64::from(it.swap_bytes() >> (32 - self.bits()));
        let little: Vec<u64> = read.iter().map(swap).collect();
        let steps = |numbers: &[u64]| numbers.windows(2).filter(|it| it[0] + 1 == it[1]).count();
        if self.is_big_endian.unwrap_or(steps(&big) >= steps(&little)) { big } else { little }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = self.is_big_endian.map_or("", |is_big| if is_big { "be" } else { "le" });
        write!(out, "{}:u{}{order}", self.offset, self.bits())
    }
}

impl FromStr for Counter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const HELP: &str =
            "give a byte offset, and after a colon u8, u16le, u16be, u32le or u32be, as in 2:u16le";
        let (offset, kind) = text.split_once(':').unwrap_or((text, "u16"));
        let (len, is_big_endian) = match kind.trim().to_lowercase().as_str() {
            "u8" => (1, None),
            "u16" => (2, None),
            "u16le" => (2, Some(false)),
            "u16be" => (2, Some(true)),
            "u32" => (4, None),
            "u32le" => (4, Some(false)),
            "u32be" => (4, Some(true)),
            _ => return Err(HELP),
        };
        Ok(Self { offset: offset.trim().parse().or(Err(HELP))?, len, is_big_endian })
    }
}
