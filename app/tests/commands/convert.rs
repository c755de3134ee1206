use std::fs;

use snapscope_core::event::Document;

use crate::support::*;

const FORMAT_1: &str = include_str!("../fixtures/format-1.ron");

#[test]
fn every_field_of_format_1_survives_every_syntax() {
    let folder = Folder::new();
    let mut path = folder.write("in.ron", FORMAT_1);
    for name in ["a.jsonl", "b.ron.zst", "c.jsonl.zst", "d.ron"] {
        // The one warning is of the fixture's `Dropped`.
        let report = json(["report", &path]);
        assert_eq!(report["warnings"], serde_json::json!([report["checks"][0]["message"]]));
        succeed(&mut snapscope(["convert", &path, "-o", &folder.path(name)]));
        path = folder.path(name);
    }
    let document = |text: &str| ron::from_str::<Document>(text).unwrap();
    assert_eq!(document(&fs::read_to_string(path).unwrap()), document(FORMAT_1));
}

#[test]
fn a_trimmed_trace_has_a_lead_in_and_no_loss_at_its_ends() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let clip = folder.path("clip.ron");
    succeed(&mut snapscope(["convert", &trace, "-o", &clip, "--from", "15", "--to", "20"]));
    let report = json(["report", &clip]);
    assert_eq!(report["link"]["lost"], 6);
    assert!((report["measures"]["scored_s"].as_f64().unwrap() - 5.0).abs() < 0.1);
    assert!(refusal(["convert", &trace, "-o", &clip, "--from", "99"]).contains("s long"));
}

#[test]
fn neither_the_input_nor_an_old_output_is_harmed() {
    let folder = Folder::new();
    let input = folder.write("in.ron", FORMAT_1);
    let old = folder.write("old.ron", "old");
    assert!(refusal(["convert", &input, "-o", &folder.path("./in.ron")]).contains("is the input"));
    assert!(refusal(["convert", &folder.write("bad", [0, 159]), "-o", &old]).contains("bad"));
    assert_eq!([input, old].map(|path| fs::read_to_string(path).unwrap()), [FORMAT_1, "old"]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_old_output() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let old = folder.write("old", "old");
    let commands: [&[&str]; 2] = [
        &["convert", &trace, "-o", &old],
        &["replay", &trace, "--engine", "fixed", "--frames", &old],
    ];
    // A write past the limit on file size kills the process, or fails if the signal is ignored.
    for (set_up, code) in
        [("trap '' XFSZ; ulimit -f 1", Some(2)), ("ulimit -c 0; ulimit -f 1", None)]
    {
        for arguments in commands {
            let output = snapscope_after(set_up).args(arguments).output().unwrap();
            assert_eq!(output.status.code(), code, "{output:?}");
            assert_eq!(fs::read_to_string(&old).unwrap(), "old");
        }
    }
    assert_eq!(fs::read_to_string(trace).unwrap(), lossy_trace());
}
