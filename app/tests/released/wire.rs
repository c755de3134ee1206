//! The wire protocol. Each test plays the released side by hand, with the very bytes that it sends.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    time::Duration,
};

use snapscope::live::{Live, Source, State};
use snapscope_core::event::{Header, Mark, Tunable, Value};
use snapscope_recorder::Recorder;
use tungstenite::Message;

use crate::{fixture, support::wait_until};

const ANY_PORT: &str = "127.0.0.1:0";
const TIMEOUT: Duration = Duration::from_secs(60);
/// The events in `format-1.ron` and `format-1.jsonl`.
const EVENT_COUNT: usize = 19;

fn connect(address: &str) -> TcpStream {
    let socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    socket
}

fn accept(listener: &TcpListener) -> TcpStream {
    let (socket, _) = listener.accept().unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    socket
}

fn lines_from(socket: &TcpStream) -> impl Iterator<Item = String> + use<> {
    BufReader::new(socket.try_clone().unwrap()).lines().map(Result::unwrap)
}

fn start_viewer(source: Source) -> Live {
    Live::start(Source { token: Some("sesame".into()), ..source }, None, || {}).unwrap()
}

fn wait_for_whole_capture(viewer: &Live) {
    wait_until(|| {
        viewer.take_update().is_some_and(|update| update.capture.event_count() == EVENT_COUNT)
    });
}

#[test]
fn a_released_game_is_attached_to_and_sent_settings() {
    let listener = TcpListener::bind(ANY_PORT).unwrap();
    let viewer = start_viewer(Source::attach(listener.local_addr().unwrap()));
    let mut game = accept(&listener);
    let mut lines = lines_from(&game);
    assert_eq!(lines.next().unwrap(), "token sesame");

    game.write_all(&fs::read(fixture("format-1.ron")).unwrap()).unwrap();
    wait_for_whole_capture(&viewer);
    for (key, value, line) in [
        ("delay", Value::from(0.25), "set delay 0.25"),
        ("smooth", false.into(), "set smooth false"),
        ("map", "mine".into(), "set map \"mine\""),
    ] {
        viewer.connection().send(key, &value).unwrap();
        assert_eq!(lines.next().unwrap(), line);
    }
}

#[test]
fn a_released_games_refusal_is_understood() {
    let listener = TcpListener::bind(ANY_PORT).unwrap();
    let viewer = start_viewer(Source::attach(listener.local_addr().unwrap()));
    let mut game = accept(&listener);
    game.write_all(b"refused wrong token\n").unwrap();
    wait_until(|| match viewer.connection().status().state {
        State::Refused(reason) => reason.contains("wrong token"),
        _ => false,
    });
}

#[test]
fn a_released_game_dials_in_over_tcp_or_websocket() {
    let greeting = |name| format!("token sesame\n{}", fs::read_to_string(fixture(name)).unwrap());

    let viewer = start_viewer(Source::listen(ANY_PORT));
    let address = viewer.connection().status().address;
    let mut stranger = connect(&address);
    stranger.write_all(b"token barley\n").unwrap();
    assert!(io::read_to_string(stranger).unwrap().starts_with("refused "));
    let mut game = connect(&address);
    game.write_all(greeting("format-1.ron").as_bytes()).unwrap();
    wait_for_whole_capture(&viewer);

    let viewer = start_viewer(Source::listen(ANY_PORT));
    let address = viewer.connection().status().address;
    let (mut page, _) = tungstenite::client(format!("ws://{address}"), connect(&address)).unwrap();
    page.send(Message::text(greeting("format-1.jsonl"))).unwrap();
    wait_for_whole_capture(&viewer);
    viewer.connection().send("delay", &0.25.into()).unwrap();
    assert_eq!(page.read().unwrap(), Message::text("set delay 0.25\n"));
}

#[test]
fn a_released_viewer_attaches_and_sends_a_setting() {
    let builder = Recorder::builder(Header::new().game("arena"));
    let game = builder.serve_on(ANY_PORT).token("sesame").start().unwrap();
    let address = game.address().unwrap().to_string();
    game.event(Tunable::new(0.0, "delay", 0.1));
    game.flush();

    let mut stranger = connect(&address);
    stranger.write_all(b"token barley\n").unwrap();
    assert!(io::read_to_string(stranger).unwrap().starts_with("refused "));

    let mut viewer = connect(&address);
    // The second token line is how a viewer finds out whether a silent game is still there.
    viewer.write_all(b"token sesame\ntoken -\nset delay 0.25\n").unwrap();
    wait_until(|| game.poll_setting(1.0).is_some());
    game.finish().unwrap();
    assert_is_capture_of(
        lines_from(&viewer),
        &[
            r#"Tunable(at: 0.0, key: "delay", value: 0.1),"#,
            r#"Setting(at: 1.0, key: "delay", value: 0.25),"#,
        ],
    );
}

#[test]
fn a_released_viewer_is_dialled() {
    let listener = TcpListener::bind(ANY_PORT).unwrap();
    let builder = Recorder::builder(Header::new().game("arena")).token("sesame");
    let game = builder.dial(listener.local_addr().unwrap()).start().unwrap();
    let mut lines = lines_from(&accept(&listener));
    assert_eq!(lines.next().unwrap(), "token sesame");
    game.event(Mark::new(1.0));
    game.finish().unwrap();
    assert_is_capture_of(lines, &["Mark(at: 1.0),"]);
}

/// The header may gain fields, but a released viewer needs it to start and end like this.
#[track_caller]
fn assert_is_capture_of(mut lines: impl Iterator<Item = String>, events: &[&str]) {
    assert_eq!(lines.next().unwrap(), "#![enable(implicit_some)]");
    let header = lines.next().unwrap();
    assert!(header.starts_with("Capture(version: 1, header: ("), "{header}");
    assert!(header.ends_with("), events: ["), "{header}");
    assert_eq!(Vec::from_iter(lines), [events, &["])"]].concat());
}
