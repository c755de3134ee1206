//! What holds for every format: compression, encodings, progress and the options.

use std::fs;

use snapscope_core::{event::*, text::Syntax};

use super::*;

fn events(count: u32) -> Vec<Event> {
    let snapshot = |seq: u32| {
        let sent = f64::from(seq) / 64.0;
        let state = EntityState::new("é").pos([sent, 0.0, 0.0]);
        Snapshot::new(sent + 0.25).sent(sent).seq(seq.into()).entities([state]).into()
    };
    (0..count).map(snapshot).collect()
}

fn text(syntax: Syntax, events: &[Event]) -> String {
    let mut text = String::new();
    syntax.write_header(&mut text, &Header::new());
    events.iter().for_each(|event| syntax.write_event(&mut text, event));
    text + syntax.ending()
}

#[test]
fn a_capture_is_the_same_in_any_encoding_and_compression() {
    for syntax in [Syntax::Ron, Syntax::Json] {
        let plain = text(syntax, &events(1000));
        let marked = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        let wide = [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16(&marked, order));
        for bytes in wide.into_iter().chain([plain.into(), marked.into()]) {
            for file in [gzip(&bytes), zstd::encode_all(&bytes[..], 1).unwrap(), bytes] {
                let capture = open(file, "");
                assert!(capture.events().eq(events(1000)) && capture.warnings().is_empty());
            }
        }
    }
}

#[test]
fn utf_16_with_no_mark_is_refused_with_the_remedy() {
    let ping = "64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=9 ms\n";
    let irtt = "{\"round_trips\": []}";
    let table = "t_s,entity,x,y,z\n0,ball,0,0,0\n2,ball,2,0,0\n";
    let captures = [Syntax::Ron, Syntax::Json].map(|syntax| text(syntax, &events(9)));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for file in [ping, irtt, table, &captures[0], &captures[1]] {
            assert!(refusal(utf16(file, order), "").contains(NOT_TEXT), "{file}");
        }
        let motion = tempfile::NamedTempFile::new().unwrap();
        fs::write(&motion, utf16(table, order)).unwrap();
        let options = Options { motion: Some(motion.path().into()), ..Options::default() };
        let error = load_bytes("ping", ping.as_bytes(), &options).map(drop).unwrap_err();
        assert!(format!("{error:#}").contains(NOT_TEXT));
    }
}

#[test]
fn a_compressed_file_that_was_cut_off_keeps_what_it_has() {
    let text = text(Syntax::Ron, &events(10_000));
    for file in [gzip(text.as_bytes()), zstd::encode_all(text.as_bytes(), 1).unwrap()] {
        let capture = open(&file[..file.len() * 3 / 4], "");
        let kept = capture.snapshots().len();
        assert!(kept > 5000 && capture.events().take(kept).eq(events(kept as u32)));
        assert!(capture.warnings()[0].message.contains("cut off"));
        assert!(refusal(&file[..12], "").contains("damaged from the start"));
    }
}

#[test]
fn a_long_capture_shows_as_it_loads_and_can_be_cancelled() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text(Syntax::Ron, &events(100_000))).unwrap();
    let mut seen = Vec::new();
    let loaded = load(file.path(), &Options::default(), &mut |mut progress| {
        seen.push((progress.fraction, progress.capture().unwrap().event_count()));
        if seen.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert!(loaded.is_err_and(|error| error.is::<Cancelled>()));
    assert_eq!(seen.len(), 2);
    assert!(seen.iter().all(|&(fraction, events)| (fraction - events as f32 / 1e5).abs() < 0.05));
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    assert_eq!(refusal(" \n", ""), "cannot open file: it is empty");
    assert!(refusal("Dear all,\nthe game stutters.\n", "").contains("none of the formats"));
    assert!(refusal(b"PK\x03\x04\0\0", "").contains("save it as CSV"));
    assert!(refusal("Capture(version: 2, events: [\n", "").contains("upgrade"));
}

#[test]
fn an_import_gets_movement_and_a_capture_only_when_asked() {
    let import = open("seq,sent_s,arrived_s\n0,0,0.1\n1,0.05,0.15\n", "");
    assert_eq!(
        (import.entities().len(), &import.header().simulated[..]),
        (1, &["poses".into()][..])
    );
    let bare = text(
        Syntax::Ron,
        &[Snapshot::new(0.1).sent(0.0).into(), Snapshot::new(0.6).sent(0.5).into()],
    );
    assert!(open(&bare, "").entities().is_empty());

    let motion = tempfile::NamedTempFile::new().unwrap();
    let options = Options { motion: Some(motion.path().into()), ..Options::default() };
    for file in [
        "t_s,entity,x,y,z\n0,é,0,0,0\n2,é,2,0,0\n".into(),
        "Lap 1\n\nTime (ms);Name;X;Y\n0;é;0,0;0,0\n2000;é;2,0;0,0\n".into(),
        text(Syntax::Json, &events(64)),
    ] {
        fs::write(&motion, file).unwrap();
        let capture = load_bytes("bare", bare.as_bytes(), &options).unwrap();
        let entity = &capture.entities()[0];
        assert_eq!((entity.label(), entity.samples.pos(1).unwrap().x), ("é".into(), 0.5));
    }
    fs::write(&motion, "t_s,entity,x,y,z\n0,ball,0,0,0\n1,ball,far,0,0\n2,ball,2,0,0\n").unwrap();
    let capture = load_bytes("bare", bare.as_bytes(), &options).unwrap();
    assert_eq!(capture.entities()[0].samples.pos(1).unwrap().x, 0.5);
    assert!(capture.warnings()[0].message.contains("line 3: skipped"));

    fs::write(&motion, b"t_s,entity,x,y,z\n0,Zo\xeb,0,0,0\n2,Zo\xeb,2,0,0\n").unwrap();
    let capture = load_bytes("bare", bare.as_bytes(), &options).unwrap();
    assert!(capture.warnings()[0].message.contains("save the file as UTF-8"));
}

#[test]
fn send_rate_keeps_rows_as_sent_and_lists_them_as_they_arrived() {
    let trace = "seq,sent_s,arrived_s\n0,0,\n1,0.1,0.2\n2,0.2,0.7\n3,0.3,0.4\n4,0.4,0.5\n5,0.5,0.6\n6,0.6,\n";
    let capture = open(trace, "--send-rate 5");
    assert_eq!(times_ms(&capture), [(Some(400), 500), (Some(200), 700)]);
    assert_eq!((counts(&capture), capture.header().send_rate), ((2, Some(2), 0), Some(5.0)));
}
