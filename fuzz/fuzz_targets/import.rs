//! Any file opens or is refused, and the figures of one that opens account for every packet.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../app/src/import/mod.rs"]
mod import;

use snapscope_core::timeline::Timeline;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = import::Options {
        send_rate: (bytes.len() % 4 == 1).then_some(2.0),
        counter: (bytes.len() % 3 == 1).then(|| "2".parse().unwrap()),
        ..Default::default()
    };
    let Ok(capture) = import::load_bytes("file", bytes, &options) else { return };
    let snapshots = capture.snapshots().len() as u64;
    // Days of simulated frames are within the limits, and would only slow the search.
    let times = || capture.events().map(|event| event.at());
    if times().fold(f64::MIN, f64::max) - times().fold(f64::MAX, f64::min) < 600.0
        && let Ok(timeline) = Timeline::with_fps(capture.clone(), 1.0)
    {
        let figures = &timeline.link().figures;
        assert_eq!(figures.received + figures.duplicates, snapshots);
    }
});
