//! Plays the viewer for a driver's `live` script.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    process::{Child, Stdio},
    time::Duration,
};

use snapscope_core::event::{Event, Value};

use crate::toolchain::{Language, Program, parse};

const FLOOD: u64 = 10_000;
const TIMEOUT: Duration = Duration::from_secs(60);
const REQUESTS: &str = concat!(
    "set unknown 1\nset slots 2.5\nset slots 33\nset slots true\nset faulty true\n",
    "set curve \"a \\\"b\\\" \\u00e9\"\nset delay 2.5e-1\r\nset go true\n",
);

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The game records far more than the socket and its ring hold while the viewer reads nothing.
pub fn outlasts_a_stalled_viewer(driver: &Program) {
    let has_tunables = matches!(driver.language, Language::CSharp | Language::JavaScript);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    let mut command = driver.command_with_decimal_comma();
    let mut game =
        KillOnDrop(command.args(["live", &port]).stdout(Stdio::piped()).spawn().unwrap());
    let mut printed = BufReader::new(game.0.stdout.take().unwrap());

    let (mut socket, _) = listener.accept().unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    let mut lines = BufReader::new(socket.try_clone().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "token secret");
    let mut text = lines.next().unwrap() + "\n";
    if has_tunables {
        socket.write_all(REQUESTS.as_bytes()).unwrap();
    }
    let mut progress = String::new();
    printed.read_line(&mut progress).unwrap();
    assert_eq!(progress.trim(), "flooded");

    text.extend(lines.take_while(|line| !line.contains("\"end\"")).map(|line| line + "\n"));
    if !text.starts_with('{') {
        text += "])";
    }
    let mut next_seq = 0;
    let mut dropped = 0;
    let mut settings = Vec::new();
    for event in parse(&text).1 {
        match event {
            Event::Snapshot(snapshot) => {
                assert_eq!(snapshot.seq, Some(next_seq), "a drop would pass for packet loss");
                next_seq += 1;
            }
            Event::Dropped(gap) => {
                next_seq += gap.snapshots.unwrap();
                dropped += gap.count.unwrap();
            }
            Event::Setting(setting) => settings.push((setting.key, setting.value)),
            _ => {}
        }
    }
    assert_eq!(next_seq, FLOOD);
    assert!(dropped > 0);

    let mut expected: Vec<(String, Value)> = Vec::new();
    if has_tunables {
        expected.push(("curve".into(), "a \"b\" é".into()));
        expected.push(("delay".into(), 0.25.into()));
        expected.push(("go".into(), true.into()));
    }
    expected.push(("midway".into(), 1.into()));
    settings.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(settings, expected);

    socket.write_all(b"refused enough\n").unwrap();
    drop(socket);
    let mut farewell = String::new();
    printed.read_to_string(&mut farewell).unwrap();
    assert_eq!(farewell.trim(), format!("{dropped} refused enough"));
    assert!(game.0.wait().unwrap().success());
}
