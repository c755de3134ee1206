//! Both captures are of a simulated game with the arithmetic and the defaults of Mirror v96.11.0: time
//! messages at 60 Hz, and transforms at 20 Hz with shifted stamps. Only `time-stream` recorded the former.

use serde_json::Value;

use crate::support::*;

fn capture(name: &str) -> String {
    in_checkout(&format!("app/tests/commands/mirror/{name}.ron.zst"))
}

fn replay(name: &str, settings: &[&str]) -> Value {
    let capture = capture(name);
    let sets = settings.iter().flat_map(|setting| ["--set", setting]);
    json(["replay", &capture, "--engine", "mirror-timeline"].into_iter().chain(sets))
}

fn figure(replay: &Value, key: &str) -> f64 {
    replay["measures"][key].as_f64().unwrap()
}

#[test]
fn time_messages_steer_the_clock_and_show_the_settings() {
    let replay = replay("time-stream", &[]);
    assert!(replay["fidelity"]["clock_ms"]["max"].as_f64().unwrap() < 1.0, "{replay}");
    assert_eq!(replay["fidelity"]["matches"], true);
    let settings = &replay["settings"];
    assert_eq!(settings["send_rate"].as_f64(), Some(60.0));
    assert_eq!(settings["sync_interval"], 0.05);
    assert_eq!(settings["timeline_offset"], true);
}

#[test]
fn each_setting_is_worth_as_much_delay_as_in_mirror() {
    let before_ms = figure(&replay("time-stream", &[]), "delay_ms");
    let cases = [
        ("dynamic_adjustment_tolerance=4", 50.0),
        ("timeline_offset=false", -50.0),
        ("sync_interval=100ms", 100.0),
    ];
    for (setting, more_ms) in cases {
        let after_ms = figure(&replay("time-stream", &[setting]), "delay_ms");
        assert!(
            (after_ms - before_ms - more_ms).abs() < 3.0,
            "{setting}: {before_ms} to {after_ms}"
        );
    }
}

#[test]
fn the_shift_of_the_stamps_is_not_taken_for_transit() {
    let report = json(["report", &capture("time-stream")]);
    assert!(report["link"]["transit_ms"]["p50"].as_f64().unwrap() < 20.0, "{}", report["link"]);
}

#[test]
fn without_time_messages_it_says_what_to_set_and_then_values_tolerance_as_mirror_does() {
    assert!(replay("lossy", &[])["notes"][0].as_str().unwrap().contains("sync_interval"));
    let tuned = succeed(&mut snapscope(["tune", &capture("lossy"), "--engine", "mirror-timeline"]));
    assert!(tuned.contains("sync_interval"), "{tuned}");

    let [low_ms, high_ms] = [1, 5].map(|tolerance| {
        let tolerance = format!("dynamic_adjustment_tolerance={tolerance}");
        let settings = ["send_rate=60", "sync_interval=50ms", "timeline_offset=true", &tolerance];
        let replay = replay("lossy", &settings);
        assert_eq!(replay["notes"], serde_json::json!([]));
        figure(&replay, "delay_ms")
    });
    // When the simulated game was run again with these, its delay went from 106 ms to 172 ms.
    assert!((high_ms - low_ms - 66.0).abs() < 10.0, "{low_ms} to {high_ms}");
}
