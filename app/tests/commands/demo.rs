use std::{fs, net::TcpListener};

use crate::support::*;

/// Records the game, and gives the file.
pub fn record(folder: &Folder, seconds: &str, arguments: &[&str]) -> String {
    let file = folder.path("arena.ron");
    let mut demo = snapscope(["demo", "--headless", "--fast", "--force", "--seconds", seconds]);
    succeed(demo.args(["-o", &file]).args(arguments));
    file
}

#[test]
fn it_keeps_to_the_clock_and_finishes_its_file() {
    let (folder, started) = (Folder::new(), std::time::Instant::now());
    let file = folder.path("arena.jsonl.zst");
    succeed(&mut snapscope(["demo", "--headless", "--seconds", "1", "--port", "0", "-o", &file]));
    assert!(started.elapsed().as_secs_f64() > 0.95);
    let report = json(["report", &file]);
    assert_eq!(report["warnings"].as_array().unwrap().len(), 0);
    assert!(report["snapshots"].as_u64().unwrap() >= 5);
}

#[test]
fn the_relay_plays_a_trace() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let link = &json(["report", &record(&folder, "20", &["--trace", &trace])])["link"];
    assert_eq!((link["lost"].as_u64(), link["received"].as_u64()), (Some(8), Some(392)));
}

#[test]
fn what_it_cannot_do_is_refused_with_the_remedy() {
    let folder = Folder::new();
    let (taken, kept) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), folder.write("kept.ron", "mine"));
    let port = taken.local_addr().unwrap().port().to_string();
    let cases = [
        (["--fault", "gremlins"], "double-smoothing"),
        (["--engine", "unreal"], "plasma"),
        (["--set", "link_los=5"], "link_loss"),
        (["--set", "link_loss=500"], "0 to 100"),
        (["--set", "delay=0.1"], "interpolation_delay"),
        (["--set", "loss"], "KEY=VALUE"),
        (["--trace", &kept], "kept.ron"),
        (["--port", &port], "another address or port"),
        (["-o", &kept], "--force"),
    ];
    for (arguments, remedy) in cases {
        let message = refusal(
            ["demo", "--headless", "--fast", "--seconds", "1"].into_iter().chain(arguments),
        );
        assert!(message.contains(remedy), "{arguments:?}: {message}");
    }
    assert_eq!(fs::read_to_string(kept).unwrap(), "mine");
}
