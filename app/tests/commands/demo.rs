use std::{fs, net::TcpListener};

use clap::ValueEnum;
use snapscope::demo::Fault;
use snapscope_core::diagnosis::{Cause, Owner};

use crate::support::*;

/// Records the game, and gives the file.
fn record(folder: &Folder, seconds: &str, arguments: &[&str]) -> String {
    let file = folder.path("arena.ron");
    let mut demo = snapscope(["demo", "--headless", "--fast", "--force", "--seconds", seconds]);
    succeed(demo.args(["-o", &file]).args(arguments));
    file
}

#[test]
fn it_keeps_to_the_clock_and_finishes_its_file() {
    let folder = Folder::new();
    let started = std::time::Instant::now();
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
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let kept = folder.write("kept.ron", "mine");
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

fn causes(arguments: &[&str]) -> Vec<String> {
    causes_in("12", arguments)
}

fn causes_in(seconds: &str, arguments: &[&str]) -> Vec<String> {
    let report = json(["report", &record(&Folder::new(), seconds, arguments)]);
    let causes = report["causes"].as_array().unwrap();
    causes.iter().map(|finding| finding["cause"].as_str().unwrap().into()).collect()
}

#[test]
fn the_healthy_game_has_no_cause() {
    for seed in ["0", "1", "2"] {
        assert_eq!(causes_in("60", &["--seed", seed]), [""; 0], "seed {seed}");
    }
}

#[test]
fn a_bot_that_only_turns_round_is_not_idle() {
    assert_eq!(causes_in("30", &["--fault", "idle-gap"]), ["idle-gap"]);
}

#[test]
fn on_a_clean_link_a_lance_engine_has_only_its_own_flaw() {
    assert_eq!(causes(&["--engine", "lance-interpolate"]), ["no-interpolation"]);
    assert_eq!(causes(&["--engine", "lance-extrapolate"]), ["overshoot"]);
}

/// Each cause has a fault of its name, but for the one that stands for "cannot tell".
fn causes_with_a_fault() -> impl Iterator<Item = &'static Cause> + Clone {
    Cause::all().filter(|cause| cause.name != "misprediction")
}

#[test]
fn each_fault_of_prediction_is_named_first_with_the_servers_capture() {
    let folder = Folder::new();
    let server = folder.path("server.ron");
    let of_prediction = causes_with_a_fault().filter(|cause| cause.owner == Owner::Prediction);
    let missed = of_prediction.filter_map(|cause| {
        let client = record(&folder, "12", &["--fault", cause.name, "--server-output", &server]);
        let first = &json(["report", &client, "--with", &server])["causes"][0]["cause"];
        (first != cause.name).then(|| format!("{} gave {first}", cause.name))
    });
    assert_eq!(Vec::from_iter(missed), [""; 0]);
}

#[test]
fn the_lead_that_the_verdict_advises_cures_a_long_link() {
    let long_link = ["--set", "link_delay=150"];
    let report = json(["report", &record(&Folder::new(), "12", &long_link)]);
    assert_eq!(report["causes"][0]["cause"], "input-late");
    let (_, advice) = report["verdict"].as_str().unwrap().split_once("`input_lead` to ").unwrap();
    let lead = format!("input_lead={}", advice.split_once('.').unwrap().0);
    assert_eq!(causes(&[long_link[0], long_link[1], "--set", &lead]), [""; 0]);
}

#[test]
fn neither_side_is_recorded_if_the_servers_file_is_in_the_way() {
    let folder = Folder::new();
    let (client, kept) = (folder.path("client.ron"), folder.write("kept.ron", "mine"));
    for (server, remedy) in [(&kept, "--force"), (&client, "another name")] {
        let message = refusal([
            "demo",
            "--headless",
            "--seconds=1",
            "-o",
            &client,
            "--server-output",
            server,
        ]);
        assert!(message.contains(remedy) && !fs::exists(&client).unwrap(), "{message}");
    }
    assert_eq!(fs::read_to_string(kept).unwrap(), "mine");
}

#[test]
fn each_cause_has_a_fault_that_puts_it_first_in_the_report() {
    assert_eq!(Fault::value_variants().len(), causes_with_a_fault().count());
    let of_others = Cause::all().filter(|cause| cause.owner != Owner::Prediction);
    let missed = of_others.filter_map(|cause| {
        let found = causes(&["--fault", cause.name]);
        let is_first = found.first().is_some_and(|first| first == cause.name);
        (!is_first).then(|| format!("{} gave {found:?}", cause.name))
    });
    assert_eq!(Vec::from_iter(missed), [""; 0]);
}

#[test]
fn a_game_that_switches_can_be_compared_and_tuned() {
    let folder = Folder::new();
    let file = record(&folder, "10", &["--set", "link_jitter=150"]);
    assert_eq!(json(["compare", &file])["files"][0]["engines"]["plasma"]["extrapolates"], false);
    let tuned = json(["tune", &file, "--engine", "plasma"]);
    let cost = |measures: &serde_json::Value| measures["cost"].as_f64().unwrap();
    assert!(cost(&tuned["after"]) < cost(&tuned["before"]));
    assert_eq!(
        cost(&tuned["before"]),
        cost(&json(["replay", &file, "--engine", "plasma"])["measures"])
    );
}

#[test]
fn the_verdict_on_stalls_finds_a_delay_that_hides_most() {
    let report = json(["report", &example("bunching")]);
    assert!(report["verdict"].as_str().unwrap().contains("more delay would hide"), "{report}");
}

#[test]
#[ignore = "needs the real data in ../shared"]
fn starving_on_a_jittery_link_is_not_oscillation() {
    let folder = Folder::new();
    let trace = shared("traces/wifi-2.csv");
    let game = folder.path("game.ron");
    succeed(&mut snapscope([
        "demo",
        "--headless",
        "--fast",
        "--seconds",
        "30",
        "--trace",
        &trace,
        "-o",
        &game,
    ]));
    let causes = json(["report", &game])["causes"].to_string();
    assert!(causes.contains("bunching") && !causes.contains("oscillation"), "{causes}");
}
