use std::fs;

use crate::support::*;

fn stutter(arguments: &[&str], delay: &str) -> f64 {
    let fixed = ["replay", "--engine", "fixed", "--set", delay];
    json(fixed.into_iter().chain(arguments.iter().copied()))["measures"]["stutter_ms_per_s"]
        .as_f64()
        .unwrap()
}

fn engines() -> Vec<String> {
    let names = |engine: &serde_json::Value| engine["name"].as_str().unwrap().to_owned();
    json(["engines"])["engines"].as_array().unwrap().iter().map(names).collect()
}

#[test]
fn enough_delay_hides_a_lost_packet() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    assert!(stutter(&[&trace], "delay=60ms") > 5.0);
    assert_eq!(stutter(&[&trace], "delay=0.11"), 0.0);
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let frames = folder.path("frames.csv");
    for engine in engines() {
        let run = || {
            let text = succeed(&mut snapscope([
                "replay", &trace, "--engine", &engine, "--frames", &frames,
            ]));
            (text, fs::read_to_string(&frames).unwrap())
        };
        let first = run();
        assert!(
            first.1.starts_with("at,clock,rate,buffered,entity,x,y,z") && first == run(),
            "{engine}"
        );
    }
}

#[test]
fn mistakes_are_answered_with_what_would_do() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let refused =
        |more: &[&str]| refusal(["replay", trace.as_str()].into_iter().chain(more.iter().copied()));
    assert!(refused(&[]).contains("--engine"));
    assert!(refused(&["--engine", "plasm"]).contains("plasma"));
    assert!(refused(&["--engine", "fixed", "--set", "dely=1"]).contains("delay"));
    assert!(refused(&["--engine", "fixed", "--set", "delay=-1"]).contains("from 0 up"));
    assert!(refused(&["--engine", "fixed", "--fps", "0"]).contains("frame rate"));
    assert!(refusal(["replay", "missing.ron", "--engine", "fixed"]).contains("missing.ron"));
}

#[test]
fn text_from_a_capture_stays_text() {
    let folder = Folder::new();
    let capture = r#"{"version":1,"header":{"game":"\u001b[2J"}}
{"Snapshot":{"at":0,"entities":[{"id":"=1+1,\"x\"","pos":[0,0,0]}]}}
"#;
    let capture = folder.write("in.jsonl", capture);
    let frames = folder.path("frames.csv");
    let printed =
        succeed(&mut snapscope(["replay", &capture, "--engine", "fixed", "--frames", &frames]));
    assert!(printed.contains("[2J") && !printed.contains('\x1b'));
    let row = csv::Reader::from_path(frames).unwrap().into_records().next().unwrap().unwrap();
    assert_eq!(&row[4], "'=1+1,\"x\"");
}

#[test]
#[ignore = "needs the real traces in ../shared"]
fn every_real_trace_replays_through_every_engine() {
    let traces = shared_csvs("traces");
    assert_eq!(traces.len(), 15);
    for engine in engines() {
        for trace in &traces {
            let replay = json(["replay", trace, "--send-rate", "20", "--engine", &engine]);
            assert!(replay["measures"]["cost"].is_f64(), "{engine} on {trace}");
        }
    }
}

#[test]
#[ignore = "needs the real traces in ../shared"]
fn delay_buys_smoothness_on_starlink() {
    let trace = shared("traces/starlink-2.csv");
    let motion = shared("motion/rocket-league-1.csv");
    let input = [trace.as_str(), "--send-rate", "20", "--motion", &motion];
    assert!(stutter(&input, "delay=25ms") > 100.0 && stutter(&input, "delay=100ms") < 1.0);
}
