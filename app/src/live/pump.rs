//! The thread that keeps a game connected and passes its capture on.

use std::{
    io,
    net::TcpListener,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use crossbeam_channel::{Receiver, Sender, TryRecvError};
use snapscope_core::{event::Value, text::Syntax};

use super::{
    Source, State, Status, Stitcher,
    line::Line,
    link::{self, Greeted, Link, MAX_LINE_BYTES, READ_TIMEOUT},
    listen, lock,
};

const REDIAL_INTERVAL: Duration = Duration::from_millis(250);
/// How often the sink is flushed and the window woken while events flow.
const FLUSH_INTERVAL: Duration = Duration::from_millis(15);
/// A game this silent may be gone without a word, as when a phone leaves the network.
const SILENCE: Duration = Duration::from_secs(2);
const MAX_GREETINGS: usize = 32;
const MAX_UNSENT_SETTINGS: usize = 256;
const MAX_REQUEST_BYTES: usize = 1024;
const MAX_TOKEN_BYTES: usize = 256;

/// Where a connection's capture goes. An error is shown in [`Status::problem`], and stops nothing.
pub trait Sink: Send + 'static {
    /// The syntax that it needs, if the game's own will not do.
    fn syntax(&self) -> Option<Syntax>;
    /// Takes whole lines. `from` stands just after them.
    fn write(&mut self, text: &str, from: &Stitcher) -> Result<()>;
    /// Makes what was written visible.
    fn flush(&mut self) -> Result<()>;
    /// Ends the capture.
    fn finish(self) -> Result<()>;
}

/// Attaches or listens, and reconnects, until it is finished or dropped.
pub struct Connection {
    status: Arc<Mutex<Status>>,
    /// Dropping the sender stops the thread.
    running: Option<(Sender<String>, JoinHandle<Result<()>>)>,
}

impl Connection {
    /// Starts the thread. A port that cannot be listened on is an error here.
    pub fn start(
        source: Source,
        sink: impl Sink,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        ensure!(
            source
                .token
                .as_deref()
                .is_none_or(|token| is_word(token) && token.len() <= MAX_TOKEN_BYTES),
            "a token must be 1 to {MAX_TOKEN_BYTES} bytes long, with no white space"
        );
        let mut address = source.full_address();
        ensure!(
            address.rsplit_once(':').is_some_and(|(host, port)| {
                is_word(host) && !host.contains('/') && port.parse::<u16>().is_ok()
            }),
            "{address:?} is not an address: write HOST:PORT, such as 127.0.0.1:7467"
        );
        let listener = source.listens.then(|| listen::bind(&source)).transpose()?;
        if let Some(listener) = &listener {
            address = listener.local_addr()?.to_string();
        }

        let (state, listens) = (State::Waiting, source.listens);
        let status = Status { state, address, listens, problem: None, received_bytes: 0 };
        let status = Arc::new(Mutex::new(status));
        let (settings, unsent) = crossbeam_channel::bounded(MAX_UNSENT_SETTINGS);
        let now = Instant::now();
        let pump = Pump {
            stitcher: Stitcher::new(sink.syntax()),
            source: Arc::new(source),
            listener,
            greetings: crossbeam_channel::unbounded(),
            greetings_under_way: 0,
            link: None,
            rival: None,
            sink,
            status: Arc::clone(&status),
            wake: Box::new(wake),
            started: now,
            next_dial: now,
            next_flush: now,
            has_unflushed: false,
        };
        let thread = thread::Builder::new().name("snapscope-live".into());
        Ok(Self { status, running: Some((settings, thread.spawn(move || pump.run(&unsent))?)) })
    }

    /// How the connection stands now.
    pub fn status(&self) -> Status {
        lock(&self.status).clone()
    }

    /// Asks the game for a new value. If it accepts, a `Setting` event appears in the capture.
    pub fn send(&self, key: &str, value: &Value) -> Result<()> {
        ensure!(is_word(key), "{key:?} cannot be sent: a setting's key must have no white space");
        let json = serde_json::to_string(value)?;
        ensure!(json != "null", "{key} cannot be sent: {value} is not a number, a flag or a text");
        let line = format!("set {key} {json}\n");
        ensure!(line.len() <= MAX_REQUEST_BYTES, "{key} cannot be sent: its value is too long");
        ensure!(matches!(self.status().state, State::Connected(_)), "no game is connected");
        let sent = self.running.as_ref().and_then(|(settings, _)| settings.try_send(line).ok());
        sent.context("the game is not reading what it is sent")
    }

    /// Disconnects, and ends the capture.
    pub fn finish(&mut self) -> Result<()> {
        let Some((settings, thread)) = self.running.take() else { return Ok(()) };
        drop(settings);
        thread.join().map_err(|_| anyhow!("the connection's thread panicked"))?
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(|it: char| it.is_whitespace() || it.is_control())
}

struct Pump<S> {
    source: Arc<Source>,
    listener: Option<TcpListener>,
    /// Connecting and greeting can take seconds, so each has a thread that reports here.
    greetings: (Sender<Result<Greeted>>, Receiver<Result<Greeted>>),
    greetings_under_way: usize,
    link: Option<Link>,
    /// A game that dialled in, and when, while another was connected.
    rival: Option<(Greeted, Instant)>,
    stitcher: Stitcher,
    sink: S,
    status: Arc<Mutex<Status>>,
    wake: Box<dyn Fn() + Send>,
    started: Instant,
    next_dial: Instant,
    next_flush: Instant,
    has_unflushed: bool,
}

impl<S: Sink> Pump<S> {
    fn run(mut self, unsent: &Receiver<String>) -> Result<()> {
        loop {
            match unsent.try_recv() {
                Ok(line) => self.send(&line),
                Err(TryRecvError::Empty) => {
                    self.seek_game();
                    self.admit_game();
                    self.receive();
                    self.pass_on();
                }
                Err(TryRecvError::Disconnected) => break,
            }
        }
        self.disconnect();
        self.sink.finish()
    }

    fn seek_game(&mut self) {
        let source = Arc::clone(&self.source);
        if let Some(listener) = &self.listener {
            if self.greetings_under_way < MAX_GREETINGS
                && let Ok((stream, peer)) = listener.accept()
            {
                self.greet(move || listen::greet(stream, peer, &source));
            }
        } else if self.greetings_under_way == 0 && Instant::now() >= self.next_dial {
            match &self.link {
                None => {
                    self.greet(move || link::dial(&source.full_address(), source.token.as_deref()))
                }
                // The game ignores this line, but a machine that has lost the connection says so.
                Some(link)
                    if link.last_heard.elapsed() > SILENCE && !link.peer.ip().is_loopback() =>
                {
                    self.send("token -\n");
                    self.next_dial = Instant::now() + SILENCE;
                }
                Some(_) => {}
            }
        }
    }

    fn greet(&mut self, greet: impl FnOnce() -> Result<Greeted> + Send + 'static) {
        let report = self.greetings.0.clone();
        let thread = thread::Builder::new().name("snapscope-greet".into());
        self.greetings_under_way +=
            usize::from(thread.spawn(move || report.send(greet()).is_ok()).is_ok());
    }

    fn admit_game(&mut self) {
        if self.rival.is_none()
            && let Ok(greeting) = self.greetings.1.try_recv()
        {
            self.greetings_under_way -= 1;
            self.next_dial = Instant::now() + REDIAL_INTERVAL;
            match greeting {
                Ok(greeted) => self.rival = Some((greeted, Instant::now())),
                Err(error) if error.is::<io::Error>() => self.forget_refusal(),
                Err(error) if self.source.listens => self.report(Err(error)),
                Err(error) => self.set_state(State::Refused(format!("{error:#}"))),
            }
        }

        // The wait lets the old connection of a game that restarted be read to its end.
        let is_due =
            |(_, since): &mut (_, Instant)| self.link.is_none() || since.elapsed() > SILENCE;
        let Some((Greeted { link, head }, _)) = self.rival.take_if(is_due) else { return };
        if self.link.as_ref().is_some_and(|current| current.last_heard.elapsed() < SILENCE) {
            return self.greet(move || {
                let error = anyhow!("turned away {}: another game is connected", link.peer.ip());
                link.refuse("another game is connected to this viewer");
                Err(error)
            });
        }
        self.disconnect();
        self.stitcher.connected(head);
        self.set_state(State::Connected(link.peer));
        self.link = Some(link);
    }

    fn receive(&mut self) {
        let Some(link) = &mut self.link else { return thread::sleep(READ_TIMEOUT) };
        let outcome = link.receive();
        let wall_s = self.started.elapsed().as_secs_f64();
        while let Some(line) = link.next_line() {
            if line.len() > MAX_LINE_BYTES {
                self.stitcher.lose_line();
                let limit = MAX_LINE_BYTES >> 20;
                self.stitcher.warning = Some(format!("skipped a line of more than {limit} MiB"));
            } else {
                self.stitcher.line(Line::new(line), wall_s);
            }
        }
        if outcome.is_err() {
            self.disconnect();
        }
    }

    fn send(&mut self, line: &str) {
        // Reading finds out whether the connection is over, after it has taken what is left.
        if let Some(Err(error)) = self.link.as_mut().map(|link| link.send(line)) {
            self.report(Err(error).context("could not send to the game"));
        }
    }

    fn disconnect(&mut self) {
        let Some(link) = self.link.take() else { return };
        // Half a line is let go: if the game lives, its history has the whole of it.
        let last = Line::new(link.unended_line());
        if last.is_ending() || last.event().is_some_and(|event| event.name() == last.name()) {
            self.stitcher.line(last, self.started.elapsed().as_secs_f64());
        }
        self.stitcher.disconnected();
        self.next_flush = Instant::now();
        self.pass_on();
        self.next_dial = Instant::now() + REDIAL_INTERVAL;
        self.set_state(if self.stitcher.has_ended() { State::Ended } else { State::Lost });
    }

    fn pass_on(&mut self) {
        if let Some(warning) = self.stitcher.warning.take() {
            self.report(Err(anyhow!("{}", warning.replace(char::is_control, " "))));
        }
        let text = self.stitcher.take_text();
        if !text.is_empty() {
            let written = self.sink.write(&text, &self.stitcher);
            self.report(written);
            self.has_unflushed = true;
            lock(&self.status).received_bytes += text.len() as u64;
        }
        if self.has_unflushed && Instant::now() >= self.next_flush {
            let flushed = self.sink.flush();
            self.report(flushed);
            (self.has_unflushed, self.next_flush) = (false, Instant::now() + FLUSH_INTERVAL);
            (self.wake)();
        }
    }

    /// Whoever refused is no longer there.
    fn forget_refusal(&self) {
        let Status { state, received_bytes, .. } = lock(&self.status).clone();
        if matches!(state, State::Refused(_)) {
            self.set_state(if received_bytes == 0 { State::Waiting } else { State::Lost });
        }
    }

    fn set_state(&self, state: State) {
        if std::mem::replace(&mut lock(&self.status).state, state.clone()) != state {
            (self.wake)();
        }
    }

    fn report(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            lock(&self.status).problem = Some(format!("{error:#}"));
            (self.wake)();
        }
    }
}
