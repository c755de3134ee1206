//! Bending against the output of the real Lance 4.0.9.

use glam::DVec3;
use serde_json::Value;

use crate::predict::{Bending, Body, Override};

const VECTORS: [&str; 4] = [
    include_str!("vectors/lance-bending-basic.json"),
    include_str!("vectors/lance-bending-angle-wrap.json"),
    include_str!("vectors/lance-bending-overrides.json"),
    include_str!("vectors/lance-bending-variable-dt.json"),
];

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
fn bending_matches_lance() {
    for text in VECTORS {
        let file: Value = serde_json::from_str(text).unwrap();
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
                assert!(error < 1e-9, "{shown:?} is not {expected:?}");
            }
        }
    }
}
