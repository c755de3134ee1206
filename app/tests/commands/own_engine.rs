//! `--engine-command`: the example engines, and programs that misbehave.

use std::{fs, process::Command};

use serde_json::Value;

use crate::support::*;

fn example_engine(runtime: &str, file: &str) -> String {
    format!("{runtime} '{}'", in_checkout(&format!("recorder/engines/{file}")))
}

/// Eight seconds of one entity that circles, at 20 Hz. Each 30th packet is lost.
fn lossy_capture(folder: &Folder) -> String {
    let snapshot = |seq: u32| {
        let sent = f64::from(seq) / 20.0;
        let state = serde_json::json!({ "id": "ball", "pos": [sent.cos(), 0.0, sent.sin()] });
        let snapshot =
            serde_json::json!({ "at": sent + 0.03, "sent": sent, "seq": seq, "entities": [state] });
        format!("{{\"Snapshot\":{snapshot}}}\n")
    };
    let snapshots = String::from_iter((0..160).filter(|seq| seq % 30 != 15).map(snapshot));
    folder.write("lossy.jsonl", "{\"version\":1,\"header\":{}}\n".to_owned() + &snapshots)
}

fn figure(measures: &Value, key: &str) -> f64 {
    measures[key].as_f64().unwrap_or_else(|| panic!("no {key} in {measures}"))
}

/// Starts from a setting that is far too high, and checks that the saved result replays as promised.
fn is_replayed_and_tuned(command: &str, name: &str, too_high: &str) {
    let folder = Folder::new();
    let capture = lossy_capture(&folder);
    let saved = folder.path("best.json");
    let engine = ["--engine-command", command];
    let replayed = json(["replay", &capture, "--set", too_high].into_iter().chain(engine));
    assert_eq!(replayed["engine"], name);

    let tune = ["tune", &capture, "--set", too_high, "--smoothness", "0.5", "-o", &saved];
    let tuned = json(tune.into_iter().chain(engine));
    assert_eq!(figure(&tuned["before"], "delay_ms"), figure(&replayed["measures"], "delay_ms"));
    assert!(figure(&tuned["after"], "cost") < 0.7 * figure(&tuned["before"], "cost"), "{tuned}");

    let again = json(["replay", &capture, "--settings", &saved].into_iter().chain(engine));
    assert_eq!(figure(&again["measures"], "delay_ms"), figure(&tuned["after"], "delay_ms"));
    assert!(refusal(["replay", &capture, "--settings", &saved]).contains("--engine-command"));
}

#[test]
#[ignore = "needs Python"]
fn the_python_example_is_replayed_and_tuned() {
    is_replayed_and_tuned(&example_engine("python3", "fixed.py"), "python-fixed", "delay=400ms");
}

#[test]
#[ignore = "needs Node"]
fn the_javascript_example_is_replayed_and_tuned() {
    is_replayed_and_tuned(&example_engine("node", "averaged.mjs"), "js-averaged", "delay=400ms");
}

/// Compiles the C# example, and gives the command that runs it.
fn eased(folder: &Folder) -> String {
    let program = folder.path("Eased.exe");
    let references = ["-r:System.Runtime.Serialization", "-r:System.Xml.Linq"];
    let options = ["-warn:4", "-warnaserror", &format!("-out:{program}")];
    let source = in_checkout("recorder/engines/Eased.cs");
    succeed(Command::new("mcs").args(references).args(options).arg(source));
    format!("mono '{program}'")
}

#[test]
#[ignore = "needs Mono"]
fn the_csharp_example_is_replayed_and_tuned() {
    is_replayed_and_tuned(&eased(&Folder::new()), "csharp-eased", "ease_frames=20");
}

#[test]
#[ignore = "needs Mono, and the field captures in ../shared"]
fn easing_does_not_count_as_extrapolation_on_real_games() {
    let folder = Folder::new();
    let engine = ["--engine-command", &eased(&folder), "--set", "ease_frames=3"];
    for name in ["tw-loss-1", "colytut-clienthitch-1", "ly-bunching-1", "oa-uplink-1"] {
        let capture = shared(&format!("field/{name}.ron.zst"));
        assert_eq!(json(["tune", &capture].into_iter().chain(engine))["engine"], "csharp-eased");
    }
}

#[test]
fn each_example_is_under_sixty_lines() {
    for file in ["Eased.cs", "averaged.mjs", "fixed.py"] {
        let text = fs::read_to_string(in_checkout(&format!("recorder/engines/{file}"))).unwrap();
        assert!(text.lines().count() < 60, "{file}");
    }
}

#[test]
#[ignore = "needs Python"]
fn the_python_example_gives_the_figures_of_fixed() {
    let command = example_engine("python3", "fixed.py");
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    for capture in [trace, lossy_capture(&folder), example("openarena")] {
        for what_if in ["", "loss=10%,jitter=20ms"] {
            let replay = ["replay", &capture, "--what-if", what_if, "--set", "delay=70ms"];
            let own = json(replay.into_iter().chain(["--engine-command", &command]));
            let fixed = json(replay.into_iter().chain(["--engine", "fixed"]));
            for key in ["delay_ms", "stutter_ms_per_s", "cost", "freezes", "starved_percent"] {
                let [own, fixed] = [&own, &fixed].map(|replay| figure(&replay["measures"], key));
                assert!((own - fixed).abs() < 1e-6, "{capture} {what_if} {key}: {own} {fixed}");
            }
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn an_own_engine_is_compared_and_diagnosed() {
    let folder = Folder::new();
    let capture = lossy_capture(&folder);
    let command = example_engine("python3", "fixed.py");
    let compared = json(["compare", &capture, "--engine-command", &command]);
    let engines = &compared["files"][0]["engines"];
    assert_eq!(figure(&engines["python-fixed"], "cost"), figure(&engines["fixed"], "cost"));

    let report = ["report", &capture, "--what-if", "loss=30%"];
    let own = json(report.into_iter().chain(["--engine-command", &command]));
    assert_eq!(own["causes"][0]["cause"], json(report)["causes"][0]["cause"]);
    assert!(own["verdict"].as_str().unwrap().contains("by a replay with `python-fixed`"), "{own}");
}

#[cfg(target_os = "linux")]
mod faults {
    use super::*;

    /// A shell script that declares itself properly, and then does `body` if it is given events.
    fn script(folder: &Folder, body: &str) -> String {
        let start = r#"read -r header
            echo '{"version":1,"header":{"engine":"faulty"}}'
            echo '{"Tunable":{"at":0,"key":"delay","value":0.1,"min":0,"max":1}}'
            read -r event || exit 0"#;
        format!("sh '{}'", folder.write("engine.sh", format!("{start}\n{body}\n")))
    }

    /// Starts a child that would outlive the script, and writes down both ids.
    fn with_child(folder: &Folder, then: &str) -> String {
        script(folder, &format!("sleep 600 &\necho $$ $! > '{}'\n{then}", folder.path("ids")))
    }

    fn wait_for_both_to_end(folder: &Folder) {
        let ids = fs::read_to_string(folder.path("ids")).unwrap();
        assert_eq!(ids.split_whitespace().count(), 2);
        // One that has ended may wait to be reaped, and then has no command line.
        let has_ended = |id| fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty();
        wait_until(|| ids.split_whitespace().all(has_ended));
    }

    #[test]
    fn each_fault_is_named_with_the_engines_last_words() {
        let folder = Folder::new();
        let capture = lossy_capture(&folder);
        for (body, fault) in [
            ("exit 3", "crashed, with exit status: 3"),
            ("exit 0", "ended after 0 of"),
            ("echo 'loading level'; cat > /dev/null", "line 3 of its output"),
            (r#"echo '{"Frame":{"at":99}}'"#, "gave a frame at 99"),
            ("yes", "line 3 of its output"),
            ("exec sleep 600", "hangs"),
        ] {
            let command = script(&folder, &format!("printf 'oh \\033[31mno\\n' >&2\n{body}"));
            let timeout = if fault == "hangs" { "2" } else { "60" };
            let message = refusal([
                "replay",
                &capture,
                "--engine-command",
                &command,
                "--engine-timeout",
                timeout,
            ]);
            assert!(message.contains(fault) && message.contains("[31mno"), "{body}: {message}");
            assert!(!message.contains('\x1b'));
        }
    }

    #[test]
    fn every_command_refuses_an_engine_that_crashes_or_cannot_start() {
        let folder = Folder::new();
        let capture = lossy_capture(&folder);
        let crashing = script(&folder, "exit 3");
        for name in ["replay", "compare", "tune", "report"] {
            let refused = |command| refusal([name, &capture, "--engine-command", command]);
            assert!(refused(&crashing).contains("crashed"));
            assert!(refused("no-such-engine | cat").contains("no shell runs it"));
            assert!(refused("true").contains("wrote no header"));
        }
    }

    #[test]
    fn a_crash_leaves_no_process_behind() {
        let folder = Folder::new();
        let command = with_child(&folder, "exit 1");
        refusal(["replay", &lossy_capture(&folder), "--engine-command", &command]);
        wait_for_both_to_end(&folder);
    }

    #[test]
    fn an_interruption_leaves_no_process_behind() {
        let folder = Folder::new();
        let command = with_child(&folder, "wait");
        let replay = ["replay", &lossy_capture(&folder), "--engine-command", &command];
        let running = Running::start(snapscope(replay).args(["--engine-timeout", "600"]));
        wait_until(|| fs::read_to_string(folder.path("ids")).is_ok_and(|ids| ids.ends_with('\n')));
        succeed(Command::new("sh").args(["-c", &format!("kill {}", running.0.id())]));
        wait_for_both_to_end(&folder);
    }
}
