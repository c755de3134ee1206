//! Live connections, over real sockets.

mod attach;
mod listen;
mod run_id;
mod store;

use std::{
    io::{Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    ops::Range,
    thread,
    time::{Duration, Instant},
};

use snapscope_core::{capture::Capture, event::*, text::Syntax};
use snapscope_recorder::{Builder, Recorder};

use super::{Live, Source, State};

const TIMEOUT: Duration = Duration::from_secs(30);
const ANY_PORT: &str = "127.0.0.1:0";

fn header() -> Header {
    Header::new().game("test").engine("fixed").setting("delay", 0.1)
}

fn recorder() -> Builder {
    Recorder::builder(header()).lossless()
}

/// Snapshots and frames in turn, 16 of each a second. Each `run` has its own clocks.
fn play(run: u32, indices: Range<u64>) -> Vec<Event> {
    let event = |index: u64| {
        let at = index as f64 / 32.0 + f64::from(run) / 1024.0;
        let snapshot = Snapshot::new(at).sent(index as f64 / 32.0 + 100.0).seq(index / 2);
        match index % 2 {
            0 => snapshot.entities([EntityState::new(1).pos([at; 3])]).into(),
            _ => Frame::new(at).entities([DrawnEntity::new(1, [at; 3])]).into(),
        }
    };
    indices.map(event).collect()
}

fn record(recorder: &Recorder, events: &[Event]) {
    events.iter().for_each(|event| recorder.event(event.clone()));
    recorder.flush();
}

/// A stream as a game would send it, with no ending.
fn stream(syntax: Syntax, header: &Header, events: &[Event]) -> String {
    let mut text = String::new();
    syntax.write_header(&mut text, header);
    events.iter().for_each(|event| syntax.write_event(&mut text, event));
    text
}

fn restart(at: f64) -> Vec<Event> {
    vec![Restart::new(at).reason("the game started again").into()]
}

#[track_caller]
fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "timed out");
        thread::sleep(Duration::from_millis(2));
    }
}

fn start(source: Source) -> Live {
    Live::start(source, None, || {}).unwrap()
}

impl Live {
    /// Waits for the capture that ends with `last`.
    #[track_caller]
    fn capture_to(&self, last: &Event) -> Capture {
        let ends_there = |capture: &Capture| capture.events().last().as_ref() == Some(last);
        wait_for(|| Some(self.take_update()?.capture).filter(ends_there))
    }

    #[track_caller]
    fn assert_becomes(&self, expected: &[Event]) {
        let capture = self.capture_to(expected.last().unwrap());
        assert_eq!(capture.events().collect::<Vec<_>>(), expected);
        assert_eq!(capture.warnings(), []);
    }

    #[track_caller]
    fn wait_until(&self, is_reached: impl Fn(&State) -> bool) {
        wait_for(|| is_reached(&self.connection().status().state).then_some(()));
    }

    #[track_caller]
    fn wait_for_problem(&self, part: &str) {
        wait_for(|| self.connection().status().problem.filter(|problem| problem.contains(part)));
    }

    fn address(&self) -> String {
        self.connection().status().address
    }
}

/// A loopback port that refuses connections, and that no other socket can take meanwhile.
struct ClosedPort(socket2::Socket);

impl ClosedPort {
    fn new() -> Self {
        let socket =
            socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        socket.bind(&ANY_PORT.parse::<SocketAddr>().unwrap().into()).unwrap();
        Self(socket)
    }

    fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap().as_socket().unwrap()
    }

    /// Starts to take connections.
    fn open(self) -> TcpListener {
        self.0.listen(1).unwrap();
        self.0.into()
    }
}

/// Carries the next connection to `from` on to `to`, both ways, until either end closes.
fn forward_next(from: &TcpListener, to: SocketAddr) {
    let (dialled_in, _) = from.accept().unwrap();
    let dialled_out = TcpStream::connect(to).unwrap();
    for (reader, writer) in [(&dialled_in, &dialled_out), (&dialled_out, &dialled_in)] {
        let mut reader = reader.try_clone().unwrap();
        let mut writer = writer.try_clone().unwrap();
        thread::spawn(move || {
            let _ = std::io::copy(&mut reader, &mut writer);
            let _ = writer.shutdown(Shutdown::Write);
        });
    }
}

/// A game whose every connection is played by hand.
struct FakeGame(TcpListener);

impl FakeGame {
    fn new() -> Self {
        Self(TcpListener::bind(ANY_PORT).unwrap())
    }

    fn source(&self) -> Source {
        Source::attach(self.0.local_addr().unwrap())
    }

    /// Sends `text` to the next viewer. Dropping the result is the game's or the network's death.
    fn serve(&self, text: &str) -> TcpStream {
        let (mut viewer, _) = self.0.accept().unwrap();
        viewer.write_all(text.as_bytes()).unwrap();
        viewer
    }

    /// Passes on what a real recorder sends a new viewer, up to `last`, and then disconnects.
    fn relay(&self, recorder: &Recorder, last: &Event) {
        let mut last_line = String::new();
        Syntax::Ron.write_event(&mut last_line, last);
        let mut game = TcpStream::connect(recorder.address().unwrap()).unwrap();
        game.set_read_timeout(Some(TIMEOUT)).unwrap();
        let mut text = Vec::new();
        let mut byte = [0];
        while !text.ends_with(last_line.as_bytes()) {
            game.read_exact(&mut byte).unwrap();
            text.extend(byte);
        }
        self.serve(str::from_utf8(&text).unwrap());
    }
}
