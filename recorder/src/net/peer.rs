//! One connection, from its token to its last byte.

use std::{
    io::{ErrorKind, Read, Write},
    net::{Shutdown, TcpStream},
    time::{Duration, Instant},
};

use crossbeam_channel::Sender;
use snapscope_core::{event::Event, text::Syntax};

use super::{
    MAX_VIEWERS, Server,
    dial::Dialled,
    request::{MAX_LINE_BYTES, Request},
};
use crate::{Error, backlog::Backlog};

const TOKEN_TIMEOUT: Duration = Duration::from_secs(3);
/// Closing with bytes unread resets a connection, which could take the refusal with it.
const REFUSAL_LINGER: Duration = Duration::from_secs(1);
/// Read once a tick, which limits how fast a viewer can send.
const READ_BYTES: usize = 4096;
const NEEDS_TOKEN: &str = "this game needs a token";

pub(super) struct Peer {
    stream: TcpStream,
    state: PeerState,
    unfinished_line: Vec<u8>,
    /// Set if the game dialled. Dropping it makes the game dial again.
    dialled: Option<Sender<()>>,
}

enum PeerState {
    AwaitingToken { until: Instant },
    Viewing(Backlog),
    Refused { until: Instant },
}

impl Peer {
    pub(super) fn accepted(stream: TcpStream, server: &mut Server) -> Option<Self> {
        let mut peer = Self::new(stream)?;
        if server.token.is_none() {
            peer.admit(server);
        }
        Some(peer)
    }

    pub(super) fn dialled(
        Dialled { stream, in_use }: Dialled,
        server: &mut Server,
    ) -> Option<Self> {
        let token = server.token.as_ref().map(|token| format!("token {token}\n"));
        let opening = token.unwrap_or_default() + &server.history.opening();
        let state = PeerState::Viewing(Backlog::new(Syntax::Ron, opening));
        server.viewer_count += 1;
        Some(Self { state, dialled: Some(in_use), ..Self::new(stream)? })
    }

    fn new(stream: TcpStream) -> Option<Self> {
        stream.set_nonblocking(true).ok()?;
        let _ = stream.set_nodelay(true);
        let state = PeerState::AwaitingToken { until: Instant::now() + TOKEN_TIMEOUT };
        Some(Self { stream, state, unfinished_line: Vec::new(), dialled: None })
    }

    pub(super) fn is_viewer(&self) -> bool {
        matches!(self.state, PeerState::Viewing(_))
    }

    pub(super) fn has_sent_all(&self) -> bool {
        matches!(&self.state, PeerState::Viewing(backlog) if backlog.is_empty())
    }

    pub(super) fn push(&mut self, event: &Event, line: &str) {
        if let PeerState::Viewing(backlog) = &mut self.state {
            backlog.push(event, line);
        }
    }

    /// False if this peer has no capture to end.
    pub(super) fn end_capture(&mut self) -> bool {
        if let PeerState::Viewing(backlog) = &mut self.state {
            backlog.push_ending();
        }
        self.is_viewer()
    }

    /// Reads and writes what the socket is ready for. False once the connection is over.
    pub(super) fn serve(&mut self, server: &mut Server) -> bool {
        if !self.read(server) {
            return false;
        }
        match &mut self.state {
            PeerState::AwaitingToken { until } => {
                if Instant::now() > *until {
                    self.refuse(NEEDS_TOKEN);
                }
                true
            }
            PeerState::Viewing(backlog) => match backlog.write_to(&mut self.stream) {
                Ok(()) => true,
                Err(error) => error.kind() == ErrorKind::WouldBlock,
            },
            PeerState::Refused { until } => Instant::now() < *until,
        }
    }

    fn read(&mut self, server: &mut Server) -> bool {
        let mut buffer = [0; READ_BYTES];
        let bytes = match self.stream.read(&mut buffer) {
            // A viewer with no more to say may still be listening; if not, writing has failed or will.
            Ok(0) => return matches!(self.stream.take_error(), Ok(None)),
            Ok(length) => &buffer[..length],
            Err(error) => {
                return matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted);
            }
        };
        for &byte in bytes {
            if matches!(self.state, PeerState::Refused { .. }) {
                break;
            } else if byte == b'\n' {
                let request = Request::parse(&std::mem::take(&mut self.unfinished_line));
                if !self.handle_request(request, server) {
                    return false;
                }
            } else if self.unfinished_line.len() < MAX_LINE_BYTES {
                self.unfinished_line.push(byte);
            } else {
                return false;
            }
        }
        true
    }

    /// False if the connection is to be closed.
    fn handle_request(&mut self, request: Option<Request>, server: &mut Server) -> bool {
        match (self.is_viewer(), request) {
            (false, Some(Request::Token(given))) => match &server.token {
                Some(token) if !is_same_secret(token, &given) => self.refuse("wrong token"),
                _ => self.admit(server),
            },
            (false, _) => self.refuse(NEEDS_TOKEN),
            (true, Some(Request::Token(_))) => {}
            (true, Some(Request::Set(key, value))) => server.tunables.request(key, value),
            (true, Some(Request::Refused(reason))) if self.dialled.is_some() => {
                server.errors.report(Error::Refused { reason });
                return false;
            }
            (true, _) => return false,
        }
        true
    }

    fn admit(&mut self, server: &mut Server) {
        if server.viewer_count >= MAX_VIEWERS {
            return self.refuse(&format!("this game already has {MAX_VIEWERS} viewers"));
        }
        server.viewer_count += 1;
        self.state = PeerState::Viewing(Backlog::new(Syntax::Ron, server.history.opening()));
    }

    fn refuse(&mut self, reason: &str) {
        // Nothing has been sent yet, so the socket has room for one line.
        let _ = self.stream.write_all(format!("refused {reason}\n").as_bytes());
        let _ = self.stream.shutdown(Shutdown::Write);
        self.state = PeerState::Refused { until: Instant::now() + REFUSAL_LINGER };
    }
}

/// Compares in constant time, so that timing does not give the secret away.
fn is_same_secret(known: &str, given: &str) -> bool {
    let difference = known.bytes().zip(given.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
    known.len() == given.len() && difference == 0
}
