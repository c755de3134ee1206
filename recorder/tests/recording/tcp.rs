//! Viewers, good and bad, over real sockets.

use std::{
    io::{BufRead, BufReader, ErrorKind, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    thread,
};

use snapscope_recorder::{Builder, Error, Recorder, event::*};

use crate::support::*;

fn serving() -> Builder {
    Recorder::builder(header().run_id(1)).serve_on("127.0.0.1:0").lossless()
}

struct Viewer {
    stream: BufReader<TcpStream>,
    text: String,
}

impl Viewer {
    fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        Self { stream: BufReader::new(stream), text: String::new() }
    }

    fn connect(recorder: &Recorder) -> Self {
        Self::new(TcpStream::connect(recorder.address().unwrap()).unwrap())
    }

    /// Connects, and waits until the game has noticed.
    fn join(recorder: &Recorder) -> Self {
        let mut viewer = Self::connect(recorder);
        viewer.read_to("Capture(");
        viewer
    }

    fn send(&mut self, text: &str) {
        self.stream.get_mut().write_all(text.as_bytes()).unwrap();
    }

    fn read_to(&mut self, line_start: &str) {
        loop {
            let start = self.text.len();
            assert_ne!(self.stream.read_line(&mut self.text).unwrap(), 0, "closed early");
            if self.text[start..].starts_with(line_start) {
                return;
            }
        }
    }

    fn read_all(mut self) -> String {
        if let Err(error) = self.stream.read_to_string(&mut self.text) {
            // Windows has the second word for it.
            let resets = [ErrorKind::ConnectionReset, ErrorKind::ConnectionAborted];
            assert!(resets.contains(&error.kind()), "{error}");
        }
        self.text
    }
}

#[test]
fn two_viewers_get_the_same_capture_though_one_has_half_closed() {
    let recorder = serving().start().unwrap();
    let viewers = [Viewer::join(&recorder), Viewer::join(&recorder)];
    viewers[0].stream.get_ref().shutdown(Shutdown::Write).unwrap();
    recorder.flush();
    record(&recorder, &game(0..100, 3));
    recorder.finish().unwrap();
    for viewer in viewers {
        let capture = parse(&viewer.read_all());
        assert_eq!((capture.header, capture.events), (header().run_id(1), game(0..100, 3)));
    }
}

#[test]
fn a_late_joiner_gets_the_state_and_the_recent_history() {
    let recorder = serving().history_s(1.0).start().unwrap();
    recorder.event(Spawn::new(0.0, 1));
    recorder.event(Setting::new(0.0, "delay", 0.3));
    record(&recorder, &game(0..321, 1));
    recorder.flush();
    let viewer = Viewer::join(&recorder);
    record(&recorder, &game(321..330, 1));
    recorder.finish().unwrap();

    let capture = parse(&viewer.read_all());
    assert_eq!(
        capture.header,
        header().run_id(1).setting("delay", 0.3).lead_in(3.0).first_offset(-100.0)
    );
    assert_eq!(capture.events, [vec![Spawn::new(6.0, 1).into()], game(192..330, 1)].concat());
}

#[test]
fn a_viewer_that_does_not_read_holds_up_nobody_and_is_told_what_it_missed() {
    let recorder = serving().start().unwrap();
    let mut stuck = Viewer::join(&recorder);
    let mut healthy = Viewer::join(&recorder);
    let mut events = Vec::new();
    for index in 0..60 {
        let padding = Mark::new(0.0).text("x".repeat(400_000)).into();
        events.extend([nth(2 * index, 1), padding]);
        record(&recorder, &events[events.len() - 2..]);
        healthy.read_to("Mark(");
    }
    events.push(Despawn::new(9.0, 0).into());
    record(&recorder, &events[120..]);
    stuck.read_to("Despawn(");
    recorder.finish().unwrap();

    assert_eq!(healthy.read_all().lines().count(), events.len() + 3);
    assert!(assert_accounted_for(&events, &parse(&stuck.read_all()).events) > 0);
}

#[test]
fn rubbish_an_endless_line_or_a_killed_viewer_ends_only_that_connection() {
    let recorder = serving().start().unwrap();
    let healthy = Viewer::join(&recorder);
    let endless = format!("set delay {}", "1".repeat(2000));
    for rubbish in ["POST / HTTP/1.1\r\n", "\0\u{1}\n", "set delay NaN\n", &endless] {
        let mut viewer = Viewer::join(&recorder);
        viewer.send(rubbish);
        assert!(!viewer.read_all().ends_with("])\n"));
    }
    // More than the limit on viewers, so each must have given its place back.
    for index in 0..40 {
        drop(Viewer::join(&recorder));
        recorder.event(nth(index, 1));
        recorder.flush();
    }
    recorder.finish().unwrap();
    assert_eq!(parse(&healthy.read_all()).events, game(0..40, 1));
}

#[test]
fn one_viewer_too_many_is_told_so() {
    let recorder = serving().start().unwrap();
    let _viewers = Vec::from_iter((0..16).map(|_| Viewer::join(&recorder)));
    assert_eq!(Viewer::connect(&recorder).read_all(), "refused this game already has 16 viewers\n");
}

#[test]
fn only_values_within_the_declared_ranges_reach_the_game() {
    let recorder = serving().start().unwrap();
    recorder.event(Tunable::new(0.0, "delay", 0.1).min(0.0).max(0.5));
    recorder.event(Tunable::new(0.0, "buffer", 3).integer(true));
    recorder.event(Tunable::new(0.0, "link", "lan").choices(vec!["lan".into(), "bad wifi".into()]));
    recorder.event(Tunable::new(0.0, "smooth", false));
    recorder.flush();

    let mut viewer = Viewer::join(&recorder);
    let bad = ["delay 0.6", "delay -1", "delay true", "buffer 2.5", "link \"moon\"", "cheat 1"];
    let good = ["delay 0.5", "buffer 4", "link \"bad wifi\"", "smooth true"];
    viewer.send("token not-needed\n");
    bad.iter().chain(&good).for_each(|request| viewer.send(&format!("set {request}\n")));

    let expected = [
        Setting::new(1.0, "delay", 0.5),
        Setting::new(1.0, "buffer", 4),
        Setting::new(1.0, "link", "bad wifi"),
        Setting::new(1.0, "smooth", true),
    ];
    assert_eq!(good.map(|_| wait_for(|| recorder.poll_setting(1.0))), expected);
    assert!(bad.iter().all(|_| matches!(recorder.take_error(), Some(Error::Rejected { .. }))));
    recorder.finish().unwrap();
    assert_eq!(parse(&viewer.read_all()).events[4..], expected.map(Event::from));
}

#[test]
fn a_wrong_token_gets_a_refusal_and_nothing_else() {
    let recorder = serving().token("sesame").start().unwrap();
    recorder.event(Tunable::new(0.0, "delay", 0.1));
    recorder.flush();
    for (first_line, answer) in [
        ("token sesam", "refused wrong token\n"),
        ("token sesamE", "refused wrong token\n"),
        ("set delay 1", "refused this game needs a token\n"),
    ] {
        let mut viewer = Viewer::connect(&recorder);
        viewer.send(&format!("{first_line}\ntoken sesame\nset delay 2\n"));
        assert_eq!(viewer.read_all(), answer);
    }

    let mut viewer = Viewer::connect(&recorder);
    viewer.send("token sesame\nset delay 3\n");
    viewer.read_to("Tunable(");
    assert_eq!(wait_for(|| recorder.poll_setting(1.0)).value, Value::Number(3.0));
}

#[test]
fn an_open_address_needs_a_token_that_fits_on_a_line() {
    assert!(matches!(serving().serve_on("0.0.0.0:0").start(), Err(Error::TokenNeeded { .. })));
    assert!(matches!(serving().token("").start(), Err(Error::BadToken)));
    assert!(matches!(serving().token("a\nb").start(), Err(Error::BadToken)));
}

#[test]
fn a_port_in_use_is_an_error_and_leaves_no_file() {
    let first = serving().start().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron");
    let second = serving().serve_on(first.address().unwrap()).file(&path).start();
    assert!(matches!(second, Err(Error::Listen { .. })) && !path.exists());
}

#[test]
fn a_game_that_dials_sends_its_token_and_dials_again_after_a_refusal() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let recorder = Recorder::builder(header()).dial(address).token("sesame").start().unwrap();
    recorder.event(Tunable::new(0.0, "delay", 0.1));

    let mut first = Viewer::new(listener.accept().unwrap().0);
    first.send("refused wrong token\n");
    let error = wait_for(|| recorder.take_error());
    assert!(matches!(error, Error::Refused { reason } if reason == "wrong token"));

    let mut second = Viewer::new(listener.accept().unwrap().0);
    second.send("set delay 0.2\n");
    wait_for(|| recorder.poll_setting(1.0));
    let reading = thread::spawn(|| second.read_all());
    recorder.finish().unwrap();
    let text = reading.join().unwrap();
    assert_eq!(parse(text.strip_prefix("token sesame\n").unwrap()).events.len(), 2);
}
