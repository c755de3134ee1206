//! `--ignore-kind`.

use serde_json::{Value, json};

use crate::support::*;

/// Ten seconds on a perfect link. A player is drawn well, and a missile sticks for a second.
fn sticking_missile(folder: &Folder) -> String {
    let mut events = vec![
        json!({"version": 1, "header": {}}),
        json!({"Spawn": {"at": 0, "id": 1, "kind": "player"}}),
        json!({"Spawn": {"at": 0, "id": 2, "kind": "missile"}}),
    ];
    let entities = |player_s: f64, missile_s: f64| {
        let player = json!({"id": 1, "pos": [3.0 * player_s, 0, 0]});
        let missile = json!({"id": 2, "pos": [9.0 * missile_s, 0, 5]});
        [player, missile]
    };
    for frame in 0..600 {
        let at = f64::from(frame) / 60.0;
        if frame % 3 == 0 {
            let entities = entities(at, at);
            events.push(
                json!({"Snapshot": {"at": at, "sent": at, "seq": frame / 3, "entities": entities}}),
            );
        }
        let clock = at - 0.1;
        let missile_s = if (5.0..6.0).contains(&clock) { 5.0 } else { clock };
        let entities = entities(clock.max(0.0), missile_s.max(0.0));
        events.push(json!({"Frame": {"at": at, "clock": clock, "entities": entities}}));
    }
    folder
        .write("missile.jsonl", String::from_iter(events.iter().map(|event| format!("{event}\n"))))
}

fn kinds(report: &Value) -> Vec<&str> {
    report["kinds"].as_array().unwrap().iter().map(|kind| kind["kind"].as_str().unwrap()).collect()
}

#[test]
fn a_kind_that_is_left_out_is_not_judged_and_that_is_said() {
    let folder = Folder::new();
    let capture = sticking_missile(&folder);
    let whole = json(["report", &capture]);
    assert_eq!(kinds(&whole), ["missile", "player"]);
    assert_ne!(whole["incidents"], json!([]));
    assert_eq!(snapscope(["check", &capture]).output().unwrap().status.code(), Some(1));

    let without = json(["report", &capture, "--ignore-kind", "missile"]);
    assert_eq!((kinds(&without), &without["incidents"]), (vec!["player"], &json!([])));
    assert_eq!(without["not_judged"][0]["reason"], "left-out");
    let passed = succeed(&mut snapscope(["check", &capture, "--ignore-kind", "missile"]));
    assert!(
        passed.starts_with("ok") && passed.contains("Not judged: the kinds left out (missile)")
    );
}

#[test]
fn replays_measure_only_the_kinds_that_are_left_in() {
    let folder = Folder::new();
    let capture = sticking_missile(&folder);
    for (command, measures) in [
        (&["replay", "--engine", "fixed"][..], "/measures"),
        (&["compare"], "/files/0/engines/fixed"),
        (&["tune", "--engine", "fixed"], "/before"),
    ] {
        let scored_s = |flags: &[&str]| {
            let document = json([command, &[&capture], flags].concat());
            document.pointer(measures).unwrap()["scored_s"].as_f64().unwrap()
        };
        let share = scored_s(&["--ignore-kind", "missile"]) / scored_s(&[]);
        assert!((share - 0.5).abs() < 0.01, "{command:?}: {share}");
    }
}

#[test]
fn with_every_kind_left_out_nothing_passes() {
    let folder = Folder::new();
    let capture = sticking_missile(&folder);
    let message = refusal(["check", &capture, "--ignore-kind=player", "--ignore-kind=missile"]);
    assert!(message.contains("prove nothing") && message.contains("missile, player"), "{message}");
}

#[test]
fn a_kind_that_is_in_no_file_is_refused_with_those_that_there_are() {
    let folder = Folder::new();
    let capture = sticking_missile(&folder);
    for command in ["report", "check", "replay", "compare", "tune"] {
        let message = refusal([command, &capture, "--ignore-kind", "Missile"]);
        assert!(message.contains("`Missile`: the kinds are `missile`, `player`"), "{message}");
    }
    let trace = folder.write("trace.csv", lossy_trace());
    assert!(refusal(["report", &trace, "--ignore-kind", "missile"]).contains("no entity has one"));
    let out = folder.path("out.ron");
    assert!(refusal(["convert", &capture, "-o", &out, "--ignore-kind=missile"]).contains("keeps"));

    let healthy = example("healthy");
    assert_eq!(json(["check", &healthy, &capture, "--ignore-kind", "missile"])["passed"], true);
    assert!(
        refusal(["check", &healthy, &capture, "--ignore-kind=x", "--json"]).contains("missile")
    );
}
