//! Files as people save them, all written for these tests.

mod irtt;
mod pcap;
mod ping;
mod stream;
mod table;

use std::io::Read;

use snapscope_core::timeline::Timeline;

use super::*;
use crate::commands::ImportArgs;

/// As on the command line.
fn options(arguments: &str) -> Options {
    #[derive(clap::Parser)]
    struct Command {
        #[command(flatten)]
        import: ImportArgs,
    }
    let words = ["snapscope"].into_iter().chain(arguments.split_whitespace());
    <Command as clap::Parser>::parse_from(words).import.options()
}

#[track_caller]
fn open(bytes: impl AsRef<[u8]>, arguments: &str) -> Capture {
    load_bytes("file", bytes.as_ref(), &options(arguments)).unwrap()
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>, arguments: &str) -> String {
    format!("{:#}", load_bytes("file", bytes.as_ref(), &options(arguments)).map(drop).unwrap_err())
}

/// Received, lost and duplicates.
fn counts(capture: &Capture) -> (u64, Option<u64>, u64) {
    let figures = Timeline::new(capture.clone()).unwrap().link().figures.clone();
    (figures.received, figures.lost, figures.duplicates)
}

/// Each snapshot's stamp and arrival, in milliseconds.
fn times_ms(capture: &Capture) -> Vec<(Option<i64>, i64)> {
    let ms = |seconds: f64| (seconds * 1e3).round() as i64;
    capture.snapshots().iter().map(|snapshot| (snapshot.sent.map(ms), ms(snapshot.at))).collect()
}

#[track_caller]
fn assert_noted(capture: &Capture, part: &str) {
    let notes = &capture.header().notes;
    assert!(notes.iter().any(|note| note.contains(part)), "{notes:?}");
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(bytes, flate2::Compression::fast())
        .read_to_end(&mut packed)
        .unwrap();
    packed
}
