//! One connection to a game, as lines, over plain TCP or WebSocket.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::{Shutdown, SocketAddr, TcpStream, ToSocketAddrs},
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use snapscope_core::{
    event::Header,
    text::{Reader, Syntax},
};
use tungstenite::{Message, WebSocket};

use super::line::syntax_of;

/// How long a read waits, which is also how long a setting or a request to stop can wait.
pub(super) const READ_TIMEOUT: Duration = Duration::from_millis(15);
/// The reader's own limit.
pub(super) const MAX_LINE_BYTES: usize = 16 << 20;
pub(super) const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 1 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);
/// Closing with bytes unread resets a connection, which could take the refusal with it.
const REFUSAL_LINGER: Duration = Duration::from_millis(500);
const READ_BYTES: usize = 64 << 10;

pub(super) enum Transport {
    Tcp(TcpStream),
    WebSocket(Box<WebSocket<TcpStream>>),
}

pub(super) struct Link {
    transport: Transport,
    pub(super) peer: SocketAddr,
    pub(super) last_heard: Instant,
    received: Vec<u8>,
    /// Where the next line starts in `received`, and how far it is known to have no line break.
    start: usize,
    searched: usize,
    skips_rest_of_line: bool,
}

/// What a stream says before its first event.
pub(super) struct Head {
    pub(super) text: String,
    pub(super) syntax: Syntax,
    pub(super) header: Header,
}

/// A game that has sent its header.
pub(super) struct Greeted {
    pub(super) link: Link,
    pub(super) head: Head,
}

pub(super) fn configure(stream: &TcpStream) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    stream.set_write_timeout(Some(WRITE_TIMEOUT))
}

pub(super) fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Dials a game. An `io::Error` means only that none is there yet.
pub(super) fn dial(address: &str, token: Option<&str>) -> Result<Greeted> {
    let candidates = match address.to_socket_addrs() {
        Ok(candidates) => candidates,
        Err(error) => bail!("{error}; check the host's name"),
    };
    let mut failure = ErrorKind::AddrNotAvailable.into();
    for peer in candidates {
        match TcpStream::connect_timeout(&peer, CONNECT_TIMEOUT) {
            // Dialling a closed local port often enough connects a socket to itself.
            Ok(stream) if stream.local_addr()? == peer => {}
            Ok(stream) => {
                configure(&stream)?;
                let mut link = Link::new(Transport::Tcp(stream), peer);
                if let Some(token) = token {
                    link.send(&format!("token {token}\n"))?;
                }
                let deadline = Instant::now() + GREETING_TIMEOUT;
                let first_line = link.greeting_line(deadline)?;
                let head = link.read_head(first_line, deadline)?;
                return Ok(Greeted { link, head });
            }
            Err(error) => failure = error,
        }
    }
    Err::<_, io::Error>(failure)?
}

impl Link {
    pub(super) fn new(transport: Transport, peer: SocketAddr) -> Self {
        let (received, last_heard) = (Vec::new(), Instant::now());
        Self {
            transport,
            peer,
            last_heard,
            received,
            start: 0,
            searched: 0,
            skips_rest_of_line: false,
        }
    }

    /// Waits briefly for more bytes. An error means that the connection is over.
    pub(super) fn receive(&mut self) -> io::Result<()> {
        self.received.drain(..self.start);
        self.searched -= std::mem::take(&mut self.start);
        let mut buffer = [0; READ_BYTES];
        let outcome = match &mut self.transport {
            Transport::Tcp(stream) => stream.read(&mut buffer).and_then(|length| match length {
                0 => Err(ErrorKind::UnexpectedEof.into()),
                _ => self.received.write_all(&buffer[..length]),
            }),
            Transport::WebSocket(socket) => match socket.read().map_err(into_io) {
                Ok(Message::Text(text)) => self.received.write_all(text.as_bytes()),
                Ok(Message::Binary(bytes)) => self.received.write_all(&bytes),
                other => other.map(drop),
            },
        };
        match outcome {
            Ok(()) => self.last_heard = Instant::now(),
            Err(error) if is_timeout(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The next whole line among the bytes received. One that is too long is cut short.
    pub(super) fn next_line(&mut self) -> Option<&[u8]> {
        loop {
            let start = self.start;
            let found = memchr::memchr(b'\n', &self.received[self.searched..]);
            let end = found.map_or(self.received.len(), |offset| self.searched + offset + 1);
            self.searched = end;
            if self.skips_rest_of_line {
                self.start = end;
                found?;
                self.skips_rest_of_line = false;
            } else if found.is_some() || end - start > MAX_LINE_BYTES {
                self.start = end;
                self.skips_rest_of_line = found.is_none();
                return Some(&self.received[start..end]);
            } else {
                return None;
            }
        }
    }

    /// What followed the last line break.
    pub(super) fn unended_line(&self) -> &[u8] {
        &self.received[self.start..]
    }

    pub(super) fn send(&mut self, line: &str) -> io::Result<()> {
        match &mut self.transport {
            Transport::Tcp(stream) => stream.write_all(line.as_bytes()),
            Transport::WebSocket(socket) => socket.send(Message::text(line)).map_err(into_io),
        }
    }

    /// Says why, and hangs up. This takes up to half a second.
    pub(super) fn refuse(mut self, reason: &str) {
        let _ = self.send(&format!("refused {reason}\n"));
        match &mut self.transport {
            Transport::Tcp(stream) => drop(stream.shutdown(Shutdown::Write)),
            Transport::WebSocket(socket) => drop(socket.close(None)),
        }
        let deadline = Instant::now() + REFUSAL_LINGER;
        while Instant::now() < deadline && self.receive().is_ok() {
            while self.next_line().is_some() {}
        }
    }

    /// Waits for the next line that is not blank.
    pub(super) fn greeting_line(&mut self, deadline: Instant) -> Result<String> {
        while Instant::now() < deadline {
            if let Some(line) = self.next_line() {
                let line = String::from_utf8_lossy(line);
                let line = line.trim_start_matches('\u{feff}').trim();
                if !line.is_empty() {
                    return Ok(line.into());
                }
            } else if self.unended_line().len() > MAX_HEAD_BYTES {
                bail!("what it sends is not a capture");
            } else {
                self.receive()?;
            }
        }
        bail!("it sent no capture for {} s; is it a game that records?", GREETING_TIMEOUT.as_secs())
    }

    /// Reads from `line`, the first of the capture, to the end of its header.
    pub(super) fn read_head(&mut self, mut line: String, deadline: Instant) -> Result<Head> {
        if let Some(reason) = line.strip_prefix("refused ") {
            let reason: String = reason.chars().filter(|it| !it.is_control()).take(200).collect();
            bail!("it refused: {reason}");
        }
        // Strict, so that the body of a web page's request is never taken for a game.
        if !["#![", "Capture(", "(", "{", "//"].iter().any(|start| line.starts_with(start)) {
            bail!("what it sends is not a capture");
        }
        let syntax = syntax_of(&line);
        let mut text = String::new();
        loop {
            text += &line;
            text += "\n";
            if text.len() > MAX_HEAD_BYTES
                || (syntax == Syntax::Json && !line.contains("\"version\""))
            {
                bail!("what it sends does not start with a capture's header");
            }
            if syntax == Syntax::Json || line.replace(' ', "").ends_with("events:[") {
                let header = Reader::read(text.as_bytes())?.header().clone();
                return Ok(Head { text, syntax, header });
            }
            line = self.greeting_line(deadline)?;
        }
    }
}

fn into_io(error: tungstenite::Error) -> io::Error {
    match error {
        tungstenite::Error::Io(error) => error,
        other => io::Error::other(other),
    }
}
