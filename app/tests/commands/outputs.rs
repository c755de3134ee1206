//! No slip of the shell destroys what cannot be made again.

use std::fs;

use crate::support::{Folder, example, lossy_trace, refusal, snapscope, succeed};

const MOTION: &str = "t_s,entity,x,y,z\n0,ball,0,0,0\n9,ball,9,0,0\n";

#[test]
fn a_capture_or_a_trace_is_not_replaced_by_anything_else() {
    let folder = Folder::new();
    let ping =
        (1..30).map(|seq| format!("64 bytes from 192.0.2.1: icmp_seq={seq} ttl=57 time=20.1 ms\n"));
    let recordings = [
        ("a.ron.zst", fs::read(example("loss")).unwrap()),
        ("a.csv", lossy_trace().into()),
        ("a.txt", String::from_iter(ping).into()),
    ];
    let input = example("healthy");
    for (name, bytes) in recordings {
        let first = folder.write(name, &bytes);
        for [command, flag] in [["report", "--html"], ["replay", "--frames"], ["tune", "-o"]] {
            let output = snapscope([command, flag, &first, &input]).output().unwrap();
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(
                output.status.code() == Some(2) && message.contains("would be lost"),
                "{message}"
            );
            assert_eq!(fs::read(&first).unwrap(), bytes);
        }
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn a_script_can_overwrite_its_own_earlier_output() {
    let folder = Folder::new();
    let input = example("healthy");
    for [command, flag] in
        [["report", "--html"], ["replay", "--frames"], ["tune", "-o"], ["convert", "-o"]]
    {
        let output = folder.write(command, "stale\n");
        for _ in 0..2 {
            succeed(&mut snapscope([command, &input, flag, &output]));
        }
    }
}

#[test]
fn no_output_replaces_a_second_input() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let motion = folder.write("motion.ron", MOTION);
    assert!(
        refusal(["convert", &trace, "--motion", &motion, "-o", &motion]).contains("is the input")
    );

    let link = folder.write("link.ron.zst", fs::read(example("loss")).unwrap());
    let what_if = format!("link={link}");
    assert!(
        refusal(["convert", &trace, "--what-if", &what_if, "-o", &link]).contains("is the input")
    );
    let demo =
        ["demo", "--headless", "--fast", "--seconds=1", "--force", "--trace", &link, "-o", &link];
    assert!(refusal(demo).contains("is the input"));
}

#[test]
fn a_capture_is_not_written_under_the_name_of_a_table() {
    let folder = Folder::new();
    let table = folder.path("times.csv");
    assert!(refusal(["convert", &example("healthy"), "-o", &table]).contains(".ron or .jsonl"));
    assert!(!fs::exists(table).unwrap());
}

#[test]
fn a_dash_is_standard_output_and_gets_nothing_else() {
    let folder = Folder::new();
    let frames = folder.path("frames.csv");
    succeed(&mut snapscope(["replay", &example("healthy"), "--frames", &frames]));
    let printed = succeed(&mut snapscope(["replay", &example("healthy"), "--frames", "-"]));
    assert!(printed == fs::read_to_string(frames).unwrap());
}

#[test]
fn a_reader_that_has_seen_enough_of_the_frames_is_no_error() {
    let mut replay = snapscope(["replay", &example("healthy"), "--frames", "-"]);
    let mut replay = replay.stdout(std::process::Stdio::piped()).spawn().unwrap();
    drop(replay.stdout.take());
    assert!(replay.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_log_on_standard_output_is_added_to() {
    let folder = Folder::new();
    let log = folder.write("log", "before\n");
    let appended = fs::File::options().append(true).open(&log).unwrap();
    succeed(snapscope(["replay", &example("healthy"), "--frames", "/dev/stdout"]).stdout(appended));
    assert!(fs::read_to_string(log).unwrap().starts_with("before\nat,clock"));
}

#[cfg(unix)]
#[test]
fn the_demo_keeps_the_old_file_when_the_disk_is_full() {
    let folder = Folder::new();
    let old = folder.write("arena.ron", "old");
    let demo = ["demo", "--headless", "--fast", "--seconds=5", "--force", "-o", &old];
    let full =
        crate::support::snapscope_after("trap '' XFSZ; ulimit -f 8").args(demo).output().unwrap();
    assert!(String::from_utf8(full.stderr).unwrap().contains("is as it was"));
    assert_eq!(fs::read_to_string(&old).unwrap(), "old");

    succeed(&mut snapscope(demo));
    assert!(fs::read_to_string(&old).unwrap().contains("Capture("));
}
