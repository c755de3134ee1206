//! Output of the real Lance 4.0.9, frame by frame.

use std::{fs, path::Path};

use glam::DVec3;
use serde_json::Value;

use crate::{
    engine::{Interpolator, Settings},
    event::{EntityState, Snapshot},
    predict::{Bending, Body, Override},
};

fn vectors(prefix: &str) -> Vec<(String, Value)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/vectors");
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let named = files.map(|file| (file.file_name().to_string_lossy().into_owned(), file.path()));
    let read = |path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let found: Vec<_> =
        named.filter(|(name, _)| name.starts_with(prefix)).map(|it| (it.0, read(it.1))).collect();
    assert!(found.len() >= 4, "too few {prefix} vectors");
    found
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn body(state: &Value) -> Body {
    let vector = |key: &str| DVec3::new(number(&state[key][0]), number(&state[key][1]), 0.0);
    Body {
        angle_deg: number(&state["angle"]),
        ..Body::at(vector("position")).vel(vector("velocity"))
    }
}

fn bending(overrides: &Value) -> Bending {
    let read = |key: &str| {
        let fields = overrides[key].as_object().into_iter().flatten();
        fields.fold(Override::default(), |rule, (field, value)| match field.as_str() {
            "percent" => rule.percent(number(value)),
            "increments" => rule.increments(number(value) as u32),
            "min" => rule.min(number(value)),
            "max" => rule.max(number(value)),
            _ => panic!("unknown override {field}"),
        })
    };
    Bending {
        position: read("position"),
        velocity: read("velocity"),
        angle: read("angle"),
        position_local: read("position_local"),
        velocity_local: read("velocity_local"),
        angle_local: read("angle_local"),
    }
}

#[test]
#[ignore = "needs the vectors in ../shared"]
fn bending_matches_lance() {
    for (name, file) in vectors("lance-bending") {
        for case in list(&file["cases"]) {
            let mut shown = body(&case["original"]);
            let mut bend = bending(&case["overrides"]).plan(
                &mut shown,
                &body(&case["server"]),
                number(&case["factor"]),
                number(&case["increments"]) as u32,
                case["is_local"] == true,
            );
            for step in list(&case["steps"]) {
                bend.apply(&mut shown, step["dt_ms"].as_f64().unwrap_or(0.0) / (1000.0 / 60.0));
                let expected = body(step);
                let error = shown.pos.distance(expected.pos)
                    + shown.vel.distance(expected.vel)
                    + (shown.angle_deg - expected.angle_deg).abs();
                assert!(error < 1e-9, "{name}: {shown:?} is not {expected:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs the vectors in ../shared"]
fn whole_clients_match_lance() {
    for engine in ["lance-extrapolate", "lance-interpolate"] {
        for (name, file) in vectors(engine) {
            let mut settings = Settings::new(engine).unwrap();
            for (key, value) in file["settings"].as_object().unwrap() {
                settings.set_text(key, value.to_string().trim_matches('"')).unwrap();
            }
            let mut client = Interpolator::new(settings);
            let mut snapshots = list(&file["snapshots"]).iter().peekable();
            for frame in list(&file["frames"]) {
                let at = number(&frame["at"]);
                while let Some(it) = snapshots.next_if(|it| number(&it["arrived"]) <= at) {
                    let state = EntityState::new(1)
                        .pos(DVec3::X * number(&it["x"]))
                        .vel(DVec3::X * number(&it["vx"]) * 60.0);
                    let snapshot = Snapshot::new(number(&it["arrived"])).sent(number(&it["sent"]));
                    client.receive(&snapshot.entities([state]));
                }
                client.advance(at, number(&frame["dt"]));
                let drawn = client.entity(1);
                let x = drawn.and_then(|drawn| drawn.pose).map(|pose| pose.pos.x);
                let clock = drawn.and_then(|drawn| drawn.clock);
                let buffered = Some(drawn.map_or(0.0, |drawn| drawn.buffered.into()));
                for (key, got) in [("x", x), ("clock", clock), ("buffered", buffered)] {
                    let expected = frame[key].as_f64();
                    let is_near = got.zip(expected).is_some_and(|(a, b)| (a - b).abs() < 1e-6);
                    assert!(is_near || got == expected, "{name}: {key} is {got:?} in {frame}");
                }
            }
        }
    }
}
