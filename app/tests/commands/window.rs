#![cfg(target_os = "linux")]

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use crate::support::*;

#[test]
fn with_no_display_the_window_points_to_the_commands() {
    for arguments in [&[][..], &["demo"], &["attach"], &["listen"]] {
        let output =
            snapscope(arguments.iter().copied()).env_remove("WAYLAND_SOCKET").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2));
        assert!(message.contains("no display") && message.contains("report"), "{message}");
    }
}

#[test]
fn a_mistyped_command_is_not_taken_for_a_file() {
    assert!(refusal(["reprot", "session.ron"]).contains("'report'"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_real_window_opens_a_file_and_answers_the_keyboard() {
    let mut server = Running::start(
        Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp"]).stdout(Stdio::piped()),
    );
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let display = format!(":{number}");
    let folder = Folder::new();
    let example = example("loss");
    let _window = Running::start(
        snapscope([example.as_str()])
            .env("DISPLAY", &display)
            .env("XDG_DATA_HOME", folder.path("data")),
    );

    let on_window = |title: &str, then: &[&str]| {
        let mut xdotool = Command::new("xdotool");
        xdotool
            .env("DISPLAY", &display)
            .args(["search", "--onlyvisible", "--name", title])
            .args(then);
        xdotool.output().unwrap().status.success()
    };
    wait_until(|| on_window("^loss.ron.zst", &[]));
    wait_until(|| {
        on_window("^loss.ron.zst", &["windowfocus", "--sync", "key", "--window", "0", "ctrl+w"]);
        on_window("^snapscope$", &[])
    });
}
