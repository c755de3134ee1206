//! The terminal, `check` and the page show every part of a diagnosis.

use serde_json::json;

use crate::support::*;

/// The words of a text, with its line breaks, indents and backticks gone.
fn flowing(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").replace('`', "")
}

#[test]
fn constant_causes_stand_apart_and_each_has_its_own_fix() {
    let Reports { json, terminal, check, page } = Reports::of(&example("openarena"));
    for text in [terminal, check, page].map(|text| flowing(&text)) {
        let (_, causes) = text.split_once("What happened").unwrap();
        let (causes, kinds) = causes.split_once("Damage by kind").unwrap();
        let (happened, constant) = causes.split_once("All the time").unwrap();
        for finding in json["causes"].as_array().unwrap() {
            let group = if finding["constant"] == true { constant } else { happened };
            assert!(group.contains(&flowing(finding["fix"].as_str().unwrap())), "{finding}");
        }
        for kind in json["kinds"].as_array().unwrap() {
            let row = format!("{} {} ", kind["kind"].as_str().unwrap(), kind["entities"]);
            assert!(kinds.contains(&row), "{row}");
        }
        assert_eq!(text.matches("Not judged").count(), 1);
    }
}

#[test]
fn a_game_of_one_kind_that_extrapolates_has_that_figure_and_no_table_of_kinds() {
    let reports = Reports::of(&in_checkout("core/tests/diagnosis/field/tw-loss.ron.zst"));
    let percent = reports.json["measures"]["extrapolated_percent"].as_f64().unwrap();
    for text in [reports.terminal, reports.page].map(|text| flowing(&text)) {
        assert!(text.contains(&format!("Extrapolated {percent:.1} %")));
        assert!(!text.contains("by kind"));
    }
}

#[test]
fn a_withheld_figure_says_so_and_passes_no_limit() {
    // There is no clock, and the ball is drawn nowhere near where it was sent to be.
    let mut capture = "{\"version\":1,\"header\":{}}\n".to_owned();
    for seq in 0..200 {
        let at = f64::from(seq) / 20.0;
        let ball = |z: f64| json!([{"id": "ball", "pos": [at, 0, z]}]);
        let snapshot = json!({"Snapshot": {"at": at, "sent": at, "entities": ball(0.0)}});
        let frame = json!({"Frame": {"at": at, "entities": ball(100.0)}});
        capture += &format!("{snapshot}\n{frame}\n");
    }
    let folder = Folder::new();
    let capture = folder.write("astray.jsonl", capture);
    let Reports { json, terminal, page, .. } = Reports::of(&capture);
    let reason = json["measures"]["withheld"].as_str().unwrap();
    let replay = succeed(&mut snapscope(["replay", &capture, "--engine", "fixed"]));
    for text in [terminal, page, replay].map(|text| flowing(&text)) {
        for label in ["Delay", "Stutter", "Freezes", "Long frames"] {
            assert!(text.contains(&format!("{label} withheld")), "{label} in {text}");
        }
        assert!(text.contains(&format!("Withheld: {reason}")));
    }
    assert!(flowing(&succeed(&mut snapscope(["compare", &capture]))).contains(reason));
    for limit in ["--max-delay-ms", "--max-stutter", "--max-incidents"] {
        let message = refusal(["check", &capture, limit, "1000000"]);
        assert!(message.contains("withheld") && message.contains(reason), "{message}");
    }
}

#[test]
fn a_pause_in_drawing_is_told_apart_from_long_frames() {
    let folder = Folder::new();
    let capture = folder.path("suspended.ron");
    let demo =
        ["demo", "--headless", "--fast", "--seconds=12", "--fault=suspended", "-o", &capture];
    succeed(&mut snapscope(demo));
    let Reports { json, terminal, check, page } = Reports::of(&capture);
    assert_eq!(json["incidents"][0]["symptom"], "pause");
    assert_eq!(json["measures"]["long_frames"], 0);
    for text in [terminal, check, page] {
        assert!(text.contains("Hardly drew") && text.contains("not counted as long frames"));
    }
}
