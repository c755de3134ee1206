//! What `report` says of real links and real movement.

use serde_json::Value;

use crate::support::*;

fn causes(report: &Value) -> Vec<&str> {
    report["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["cause"].as_str().unwrap())
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn real_links_get_the_causes_that_their_sources_describe() {
    let expected = [
        ("cable-1", None),
        ("starlink-2", None),
        ("umts-driving-1", Some("route-change")),
        ("voip-2", Some("route-change")),
        ("starlink-1", Some("periodic-stall")),
        ("wifi-1", Some("outage")),
        ("lte-driving-1", Some("bunching")),
        ("5g-driving-2", Some("bunching")),
    ];
    for (name, cause) in expected {
        let report = json(["report", &shared(&format!("traces/{name}.csv"))]);
        assert_eq!(causes(&report).first().copied(), cause, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_link_alone_is_never_blamed_on_what_a_game_does() {
    let possible =
        ["uneven-send", "server-stall", "dropped-before-wire", "delay-too-low", "clock-skew"];
    for trace in shared_csvs("traces") {
        for cause in json(["report", &trace])["causes"].as_array().unwrap() {
            let is_possible = possible.iter().any(|&name| cause["cause"] == name);
            assert!(is_possible || cause["owner"] == "network", "{trace}: {cause:#}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_noise_of_borrowed_movement_is_not_blamed_on_the_link() {
    for motion in shared_csvs("motion") {
        let report = json(["report", &shared("traces/cable-1.csv"), "--motion", &motion]);
        assert_eq!(causes(&report), [""; 0], "{motion}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_long_freeze_of_the_link_leads_whatever_moves_over_it() {
    let link = shared("traces/wifi-1.csv");
    let motion = shared("motion/rocket-league-1.csv");
    let report = json(["report", &link, "--motion", &motion, "--send-rate", "20"]);
    assert_eq!(causes(&report)[0], "outage");
    assert_eq!(report["incidents"][0]["symptom"], "freeze");
}

#[test]
fn frames_that_were_made_up_for_a_long_pause_are_never_blamed() {
    let row = |seq: u32| {
        let pause_s = if seq < 600 { 0.0 } else { 300.0 };
        format!("{seq},{},30\n", f64::from(seq) / 20.0 + pause_s)
    };
    let folder = Folder::new();
    let rows = String::from_iter((0..1200).map(row));
    let report = json(["report", &folder.write("pause.csv", format!("seq,time_s,rtt_ms\n{rows}"))]);
    assert_eq!(causes(&report), ["server-stall"]);
}

#[test]
fn a_game_that_extrapolates_is_not_said_to_beat_the_bound() {
    let capture = in_checkout("core/tests/diagnosis/field/tw-outage.ron.zst");
    let table = succeed(&mut snapscope(["compare", &capture]));
    let row = table.lines().find(|row| row.contains("game, ")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().take(4)), ["*", "game,", "recorded", "–"]);
}
