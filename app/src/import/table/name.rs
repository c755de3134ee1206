//! What a column's name says of it.

use std::fmt;

use crate::import::{Role, Unit};

const TIME_WORDS: &[&str] = &["time", "timestamp", "t", "ts", "stamp", "datetime", "epoch", "zeit"];
/// A name with one of these is about times, and is not one.
const DERIVED_WORDS: &[&str] = &[
    "delta",
    "diff",
    "gap",
    "interval",
    "inter",
    "interarrival",
    "jitter",
    "min",
    "max",
    "avg",
    "mean",
    "rate",
    "loss",
    "lost",
    "ip",
    "address",
    "port",
];
/// The first that fits is taken, so that `sent_bytes` is a size.
const ROLE_WORDS: &[(Role, &[&str])] = &[
    (Role::Seq, &["seq", "seqno", "seqnum", "sequence", "counter"]),
    (Role::Bytes, &["bytes", "size", "length", "len"]),
    (Role::Rtt, &["rtt", "ping", "roundtrip", "trip", "response"]),
    (Role::Delay, &["delay", "latency", "owd", "lag", "transit"]),
    (Role::Arrived, &["arrived", "arrival", "arrive", "received", "receive", "recv", "rcv", "rx"]),
    (Role::Sent, &["sent", "send", "tx", "departure", "departed", "transmit", "transmitted"]),
];

#[derive(Clone, Debug)]
pub(in crate::import) struct Name {
    pub(super) text: String,
    words: Vec<String>,
}

impl Name {
    /// A column with no name goes by its number.
    pub(super) fn new(text: &str, column: usize) -> Self {
        let text = text.trim_start_matches('#').trim();
        let mut spaced = String::new();
        for (before, letter) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
            if before.is_lowercase() && letter.is_uppercase() {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase());
        }
        let words = spaced.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        let text = if text.is_empty() { (column + 1).to_string() } else { text.into() };
        Self { text, words: words.map(String::from).collect() }
    }

    pub(in crate::import) fn has_any(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    pub(in crate::import) fn unit(&self) -> Option<Unit> {
        self.words.iter().rev().find_map(|word| match word.as_str() {
            "s" | "sec" | "secs" | "second" | "seconds" => Some(Unit::S),
            "ms" | "msec" | "msecs" | "millis" | "millisecond" | "milliseconds" => Some(Unit::Ms),
            "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Some(Unit::Us),
            "ns" | "nsec" | "nanos" | "nanoseconds" => Some(Unit::Ns),
            _ => None,
        })
    }

    pub(super) fn is_unit(&self) -> bool {
        self.words.len() == 1 && self.unit().is_some()
    }

    pub(super) fn role(&self) -> Option<Role> {
        let by_side = |side: &[&str], role| (self.is_time() && self.has_any(side)).then_some(role);
        let named = ROLE_WORDS.iter().find(|(_, words)| self.has_any(words)).map(|&(role, _)| role);
        named
            .or_else(|| (self.words.first()? == "at").then_some(Role::Arrived))
            .or_else(|| by_side(&["client", "local", "sub"], Role::Arrived))
            .or_else(|| by_side(&["server", "remote", "pub"], Role::Sent))
            .filter(|_| !self.has_any(DERIVED_WORDS))
    }

    /// Whether it is some time, of sending or of arrival.
    pub(super) fn is_time(&self) -> bool {
        (self.has_any(TIME_WORDS) || self.is_unit()) && !self.has_any(DERIVED_WORDS)
    }

    pub(super) fn is_known(&self) -> bool {
        self.role().is_some() || self.is_time()
    }
}

/// Quoted and cut short, since it may be anything.
impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&super::quoted(&self.text))
    }
}
