//! One connection, from its token to its last byte.

use std::{
    io::{ErrorKind, Read, Write},
    net::{Shutdown, TcpStream},
    time::{Duration, Instant},
};

use crossbeam_channel::Sender;
use snapscope_core::{event::Event, text::Syntax};

use super::{
    Host, MAX_VIEWERS,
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
    stage: Stage,
    unfinished_line: Vec<u8>,
    /// Held for a connection that the game dialled.
    dialled: Option<Sender<()>>,
}

enum Stage {
    AwaitingToken { until: Instant },
    Viewing(Backlog),
    Refused { until: Instant },
}

impl Peer {
    pub(super) fn accepted(stream: TcpStream, host: &mut Host) -> Option<Self> {
        let mut peer = Self::new(stream)?;
        if host.token.is_none() {
            peer.admit(host);
        }
        Some(peer)
    }

    pub(super) fn dialled(Dialled { stream, in_use }: Dialled, host: &mut Host) -> Option<Self> {
        let token = host.token.as_ref().map(|token| format!("token {token}\n"));
        let opening = token.unwrap_or_default() + &host.history.opening();
        let stage = Stage::Viewing(Backlog::new(Syntax::Ron, opening));
        host.viewers += 1;
        Some(Self { stage, dialled: Some(in_use), ..Self::new(stream)? })
    }

    fn new(stream: TcpStream) -> Option<Self> {
        stream.set_nonblocking(true).ok()?;
        let _ = stream.set_nodelay(true);
        let stage = Stage::AwaitingToken { until: Instant::now() + TOKEN_TIMEOUT };
        Some(Self { stream, stage, unfinished_line: Vec::new(), dialled: None })
    }

    pub(super) fn is_viewer(&self) -> bool {
        matches!(self.stage, Stage::Viewing(_))
    }

    pub(super) fn has_sent_all(&self) -> bool {
        matches!(&self.stage, Stage::Viewing(backlog) if backlog.is_empty())
    }

    pub(super) fn push(&mut self, event: &Event, line: &str) {
        if let Stage::Viewing(backlog) = &mut self.stage {
            backlog.push(event, line);
        }
    }

    /// False if this peer has no capture to end.
    pub(super) fn end_capture(&mut self) -> bool {
        if let Stage::Viewing(backlog) = &mut self.stage {
            backlog.push_ending();
        }
        self.is_viewer()
    }

    /// Reads and writes what the socket is ready for. False once the connection is over.
    pub(super) fn serve(&mut self, host: &mut Host) -> bool {
        if !self.read(host) {
            return false;
        }
        match &mut self.stage {
            Stage::AwaitingToken { until } => {
                if Instant::now() > *until {
                    self.refuse(NEEDS_TOKEN);
                }
                true
            }
            Stage::Viewing(backlog) => match backlog.write_to(&mut self.stream) {
                Ok(()) => true,
                Err(error) => error.kind() == ErrorKind::WouldBlock,
            },
            Stage::Refused { until } => Instant::now() < *until,
        }
    }

    fn read(&mut self, host: &mut Host) -> bool {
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
            if matches!(self.stage, Stage::Refused { .. }) {
                break;
            } else if byte == b'\n' {
                let request = Request::parse(&std::mem::take(&mut self.unfinished_line));
                if !self.obey(request, host) {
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

    fn obey(&mut self, request: Option<Request>, host: &mut Host) -> bool {
        match (self.is_viewer(), request) {
            (false, Some(Request::Token(given))) => match &host.token {
                Some(token) if !is_same_secret(token, &given) => self.refuse("wrong token"),
                _ => self.admit(host),
            },
            (false, _) => self.refuse(NEEDS_TOKEN),
            (true, Some(Request::Token(_))) => {}
            (true, Some(Request::Set(key, value))) => host.tunables.request(key, value),
            (true, Some(Request::Refused(reason))) if self.dialled.is_some() => {
                host.errors.report(Error::Refused { reason });
                return false;
            }
            (true, _) => return false,
        }
        true
    }

    fn admit(&mut self, host: &mut Host) {
        if host.viewers >= MAX_VIEWERS {
            return self.refuse(&format!("this game already has {MAX_VIEWERS} viewers"));
        }
        host.viewers += 1;
        self.stage = Stage::Viewing(Backlog::new(Syntax::Ron, host.history.opening()));
    }

    fn refuse(&mut self, reason: &str) {
        // Nothing has been sent yet, so the socket has room for one line.
        let _ = self.stream.write_all(format!("refused {reason}\n").as_bytes());
        let _ = self.stream.shutdown(Shutdown::Write);
        self.stage = Stage::Refused { until: Instant::now() + REFUSAL_LINGER };
    }
}

/// Takes as long wherever the first difference is.
fn is_same_secret(known: &str, given: &str) -> bool {
    let difference = known.bytes().zip(given.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
    known.len() == given.len() && difference == 0
}
