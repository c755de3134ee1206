use super::*;

const RUN: &str = r#"{"version": {"irtt": "0.9.1", "json_format": 1}, "stats": {"duplicates": 2}, "round_trips": [
{"seqno": 0, "lost": "false", "timestamps": {"client": {"receive": {"wall": 9, "monotonic": 45000000}, "send": {"wall": 8, "monotonic": 20000000}}}},
{"seqno": 1, "lost": "false", "timestamps": {"client": {"receive": {"monotonic": 90000000}, "send": {"monotonic": 70000000}}}},
{"seqno": 2, "lost": "true_down", "timestamps": {"client": {"receive": {}, "send": {"monotonic": 120000000}}, "server": {}}}
]}"#;

#[test]
fn round_trips_are_timed_by_the_clients_steady_clock() {
    for file in [RUN.into(), format!("[Connecting] connecting\n{RUN}").into(), gzip(RUN.as_bytes())]
    {
        let capture = open(file, "");
        assert_eq!(times_ms(&capture), [(Some(20), 45), (Some(70), 90)]);
        assert_eq!((counts(&capture), capture.header().round_trip), ((2, Some(1), 0), true));
        assert_noted(&capture, "2 duplicates");
    }
}

#[test]
fn a_run_that_was_cut_off_keeps_its_whole_round_trips() {
    let capture = open(&RUN[..RUN.len() - 30], "");
    assert_eq!((counts(&capture), capture.warnings()[0].line), ((2, Some(0), 0), Some(4)));
    assert!(refusal(&RUN[..60], "").contains("not as irtt writes it"));
}
