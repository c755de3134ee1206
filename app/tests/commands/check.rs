//! `check`, on what the example of docs/ci.md records.

#[expect(dead_code, reason = "its `main` is for people")]
#[path = "../../examples/harness.rs"]
mod harness;

use std::{fs, path::Path};

use crate::support::*;

/// What the example's interpolator draws with this delay, on a link that stalls once, at 20 s.
pub fn drawn(folder: &Folder, delay_s: f64) -> String {
    let row = |seq: u32| {
        let sent = f64::from(seq) / 20.0;
        format!("{seq},{sent},{}\n", if (400..405).contains(&seq) { 20.28 } else { sent + 0.03 })
    };
    let trace = "seq,sent_s,arrived_s\n".to_owned() + &String::from_iter((0..600).map(row));
    let link = folder.path("link.ron");
    let out = folder.path(&format!("{delay_s}.ron"));
    succeed(&mut snapscope(["convert", &folder.write("trace.csv", trace), "-o", &link]));
    harness::run(&link, &out, delay_s).unwrap();
    out
}

fn status(arguments: &[&str]) -> Option<i32> {
    snapscope(["check"]).args(arguments).output().unwrap().status.code()
}

#[test]
fn each_limit_passes_and_fails() {
    let folder = Folder::new();
    let tight = drawn(&folder, 0.1);
    let ample = drawn(&folder, 0.31);
    assert_eq!(
        [status(&[&ample]), status(&[&tight]), status(&[&ample, &tight])],
        [0, 1, 1].map(Some)
    );
    for (limit, enough, too_little) in [
        ("--max-delay-ms", "105", "95"),
        ("--max-stutter", "20", "5"),
        ("--max-incidents", "1", "0"),
    ] {
        assert_eq!(status(&[&tight, limit, enough]), Some(0), "{limit}");
        assert_eq!(status(&[&tight, limit, too_little]), Some(1), "{limit}");
    }
    let passed = json(["check", &ample, "--max-stutter", "0"]);
    assert_eq!(passed["files"][0]["measures"]["basis"], "recorded");
}

#[test]
fn the_worst_seconds_are_saved_only_on_failure_and_fail_again() {
    let folder = Folder::new();
    let tight = drawn(&folder, 0.1);
    let ample = drawn(&folder, 0.31);
    let clip = folder.path("worst.ron");
    assert_eq!(status(&[&ample, "--clip", &clip]), Some(0));
    assert!(!Path::new(&clip).exists());
    assert_eq!(status(&[&ample, &tight, "--clip", &clip]), Some(1));
    let report = json(["report", &clip]);
    assert!((report["measures"]["scored_s"].as_f64().unwrap() - 5.0).abs() < 0.2);
    assert_eq!(report["incidents"].as_array().unwrap().len(), 1);

    assert_eq!(status(&[&ample, "--max-delay-ms", "100", "--clip", &clip]), Some(1));
    assert_eq!(status(&[&clip, "--max-delay-ms", "100"]), Some(1));
    let before = fs::read(&tight).unwrap();
    assert_eq!(status(&[&tight, "--clip", &tight]), Some(2));
    assert_eq!(fs::read(&tight).unwrap(), before);
}

#[test]
fn what_proves_nothing_never_passes() {
    let folder = Folder::new();
    let capture = |name, line: &dyn Fn(f64) -> String| {
        let events = String::from_iter((0..200).map(|step| line(f64::from(step) / 20.0)));
        folder.write(
            name,
            format!(
                "#![enable(implicit_some)]\nCapture(version: 1, header: (), events: [\n{events}])\n"
            ),
        )
    };
    let still = "entities: [(id: 1, pos: (1.0, 0.0, 0.0))]";
    let motionless = capture("still.ron", &|at| {
        format!(
            "Snapshot(at: {at:?}, sent: {at:?}, {still}),\nFrame(at: {at:?}, clock: {:?}, {still}),\n",
            at - 0.1
        )
    });
    let empty = capture("empty.ron", &|_| String::new());
    let trace = folder.write("t.csv", lossy_trace());
    assert!(refusal(["check", &motionless, "--max-stutter", "9"]).contains("nothing in it moves"));
    assert!(refusal(["check", &empty]).contains("what the game drew"));
    assert!(refusal(["check", &trace]).contains("what the game drew"));
    let good = drawn(&folder, 0.31);
    assert!(refusal(["check", &good, "--what-if", "loss=1%"]).contains("convert --what-if"));
    assert_eq!(status(&[&good, &empty]), Some(2));
}
