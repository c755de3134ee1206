//! The files that users stored with the release open, whole.

use std::fs;

use serde_json::{Value, json};

use crate::{
    fixture, snapscope,
    support::{Folder, example, succeed},
};

fn json_lines(path: &str) -> Vec<Value> {
    let mut bytes = fs::read(path).unwrap();
    if path.ends_with(".zst") {
        bytes = zstd::decode_all(&bytes[..]).unwrap();
    }
    serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap).collect()
}

#[test]
fn every_field_of_every_capture_is_read() {
    let folder = Folder::new();
    let converted = folder.path("converted.jsonl");
    for (capture, same_in_json) in [
        ("format-1.ron", "format-1.jsonl"),
        ("arena.ron.zst", "arena.jsonl.zst"),
        ("scenario-c.ron", "scenario.jsonl"),
        ("scenario-csharp.ron", "scenario.jsonl"),
        ("scenario-javascript.jsonl", "scenario.jsonl"),
    ] {
        let expected = json_lines(&fixture(same_in_json));
        for name in [capture, same_in_json] {
            succeed(&mut snapscope(["convert", &fixture(name), "-o", &converted]));
            assert!(json_lines(&converted) == expected, "{name}");
        }
    }
}

#[test]
fn saved_settings_are_used() {
    let arguments = ["replay", &example("loss"), "--settings", &fixture("settings.json"), "--json"];
    let replay: Value = serde_json::from_str(&succeed(&mut snapscope(arguments))).unwrap();
    let saved = &json_lines(&fixture("settings.json"))[0];
    assert_eq!(replay["engine"], saved["engine"]);
    for (key, value) in saved["settings"].as_object().unwrap() {
        assert_eq!(replay["settings"][key], *value, "{key}");
    }
}

#[test]
fn settings_are_saved_in_the_released_form() {
    let folder = Folder::new();
    let path = folder.path("saved.json");
    let mut tune = snapscope(["tune", &example("loss"), "--engine", "fixed", "-o", &path]);
    succeed(tune.args(["--set", "delay=1"]));
    let saved = &json_lines(&path)[0];
    assert_eq!(saved["engine"], json!("fixed"));
    assert!(saved["settings"]["delay"].as_f64().is_some_and(|delay_s| delay_s < 1.0), "{saved}");
}
