//! Files that real users saved, against the counts that came with them.

use std::fs;

use serde_json::Value;

use crate::support::*;

#[test]
#[ignore = "needs the real data in ../shared"]
fn real_logs_give_their_counts_also_after_convert() {
    let expected = fs::read_to_string(shared("raw/expected.json")).unwrap();
    let expected: Value = serde_json::from_str(&expected).unwrap();
    let files = expected["files"].as_array().unwrap();
    assert!(!files.is_empty());
    for file in files {
        let name = file["file"].as_str().unwrap();
        // The file's own counts are those of the flow that is read by default.
        let counter: &[&str] =
            if name == "game-shooter.pcapng" { &["--counter", "2"] } else { &[] };
        assert_counts(name, counter, file);
        for flow in file["streams"].as_array().into_iter().flatten() {
            let counter = if flow["sent"].is_null() { &[] } else { counter };
            assert_counts(
                name,
                &[&["--flow", flow["flow"].as_str().unwrap()], counter].concat(),
                flow,
            );
        }
    }
}

fn assert_counts(name: &str, options: &[&str], expected: &Value) {
    let folder = Folder::new();
    let raw = shared(&format!("raw/{name}"));
    let converted = folder.path("converted.ron.zst");
    succeed(snapscope(["convert", &raw, "-o", &converted]).args(options));
    for report in [json([&["report", &raw], options].concat()), json(["report", &converted])] {
        let link = &report["link"];
        let duplicates = expected["duplicates"].as_u64().or(Some(0));
        assert_eq!(
            (&link["received"], &link["lost"], link["duplicates"].as_u64()),
            (&expected["received"], &expected["lost"], duplicates),
            "{name} {options:?}"
        );
        if let Some(least_ms) = expected["rtt_min_ms"].as_f64() {
            assert!(
                (link["least_round_trip_ms"].as_f64().unwrap() - least_ms).abs() < 0.01,
                "{name}"
            );
        }
    }
}
