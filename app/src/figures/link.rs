//! The figures of a link.

use snapscope_core::link::LinkFigures;

use super::{Figure, millis};

pub const LINK: &[Figure<LinkFigures>] = &[
    Figure::new("Received", "Distinct packets", |link| Some(link.received.to_string())),
    Figure::new("Rate", "Distinct packets a second", |link| {
        Some(format!("{:.1} Hz", link.rate_hz?))
    }),
    Figure::new("Lost", "Packets that never came; it takes `seq` to know", |link| {
        let known = link
            .lost
            .zip(link.loss_percent)
            .map(|(lost, percent)| format!("{lost} ({percent:.2} %)"));
        Some(known.unwrap_or("unknown".into()))
    }),
    Figure::new(
        "Bursts",
        "Times that two or more in a row were lost, and the most in a row",
        |link| {
            Some(format!(
                "{} (up to {})",
                link.bursts.filter(|&bursts| bursts > 0)?,
                link.longest_burst?
            ))
        },
    ),
    Figure::new("Duplicates", "Further copies of a packet", |link| {
        Some(link.duplicates.to_string())
    }),
    Figure::new("Reordered", "Packets that came after one sent later", |link| {
        Some(link.reordered.to_string())
    }),
    Figure::new("Jitter", "The mean of the RFC 3550 jitter", |link| millis(link.jitter_ms)),
    Figure::new("Transit p50", "The median transit above the fastest", |link| {
        millis(Some(link.transit_ms?.p50))
    }),
    Figure::new("Transit p95", "95 % were at most this much slower than the fastest", |link| {
        millis(Some(link.transit_ms?.p95))
    }),
    Figure::new("Transit p99", "99 % were at most this much slower than the fastest", |link| {
        millis(Some(link.transit_ms?.p99))
    }),
    Figure::new("Transit max", "The slowest, above the fastest", |link| {
        millis(Some(link.transit_ms?.max))
    }),
    Figure::new("Silence", "The longest time without an arrival", |link| {
        millis(link.longest_silence_ms)
    }),
    Figure::new("Round trip", "The fastest round trip", |link| millis(link.least_round_trip_ms)),
    Figure::new("Clock skew", "What the receiver's clock gains on the sender's", |link| {
        Some(format!("{:+.0} ppm", link.skew_ppm?))
    }),
    Figure::new("Bandwidth", "Snapshot bytes a second", |link| {
        Some(format!("{:.1} kB/s", link.bytes_per_s? / 1e3))
    }),
];
