//! The engines against the real ones, by the path that users take: a capture, then `replay --frames`.

use std::{fmt::Write, fs, path::Path};

use serde_json::Value;

use crate::support::*;

const TOLERANCE: f64 = 1e-4;

fn capture_text(vector: &Value) -> String {
    let mut text =
        "#![enable(implicit_some)]\nCapture(version: 1, header: (), events: [\n".to_owned();
    for snapshot in vector["snapshots"].as_array().unwrap() {
        // Lance's velocities are per step.
        let vel = snapshot["vx"]
            .as_f64()
            .map_or(String::new(), |vx| format!("vel: ({}, 0, 0)", vx * 60.0));
        let entity = format!("(id: 1, pos: ({}, 0, 0), {vel})", snapshot["x"]);
        writeln!(
            text,
            "Snapshot(at: {}, sent: {}, entities: [{entity}]),",
            snapshot["arrived"], snapshot["sent"]
        )
        .unwrap();
    }
    for frame in vector["frames"].as_array().unwrap() {
        writeln!(text, "Frame(at: {}, dt: {}),", frame["at"], frame["dt"]).unwrap();
    }
    text + "])\n"
}

fn check(engine: &str, count: usize) {
    let folder = Folder::new();
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vectors")).unwrap();
    let files = files
        .map(Result::unwrap)
        .filter(|file| file.file_name().to_string_lossy().starts_with(engine));
    let files: Vec<_> = files.map(|file| file.path()).collect();
    assert_eq!(files.len(), count);
    for file in files {
        let vector: Value =
            serde_json::from_reader(flate2::read::GzDecoder::new(fs::File::open(&file).unwrap()))
                .unwrap();
        let capture = folder.write("in.ron", capture_text(&vector));
        let frames = folder.path("out.csv");
        let mut replay = snapscope(["replay", &capture, "--engine", engine, "--frames", &frames]);
        for (key, value) in vector["settings"].as_object().unwrap() {
            replay.args(["--set", &format!("{key}={}", value.to_string().trim_matches('"'))]);
        }
        succeed(&mut replay);

        let rows: Vec<_> =
            csv::Reader::from_path(&frames).unwrap().records().map(Result::unwrap).collect();
        let expected = vector["frames"].as_array().unwrap();
        assert_eq!(rows.len(), expected.len(), "{file:?}");
        for (row, expected) in rows.iter().zip(expected) {
            for (column, name) in [(0, "at"), (1, "clock"), (2, "rate"), (3, "buffered"), (5, "x")]
            {
                let agrees = match (row[column].parse::<f64>().ok(), expected[name].as_f64()) {
                    (Some(got), Some(wanted)) => (got - wanted).abs() <= TOLERANCE,
                    (got, wanted) => got == wanted,
                };
                assert!(agrees, "{file:?}: {name} of {row:?} is not that of {expected}");
            }
        }
    }
}

#[test]
fn mirror_classic() {
    check("mirror-classic", 9);
}

#[test]
fn mirror_timeline() {
    check("mirror-timeline", 9);
}

#[test]
fn vkm() {
    check("vkm", 6);
}

#[test]
fn plasma() {
    check("plasma", 7);
}

#[test]
fn geckos() {
    check("geckos", 6);
}

#[test]
fn lance_extrapolate() {
    check("lance-extrapolate", 5);
}

#[test]
fn lance_interpolate() {
    check("lance-interpolate", 5);
}
