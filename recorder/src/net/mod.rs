//! Serves viewers from the writer's thread. No socket blocks, so none can hold up another.

mod dial;
mod peer;
mod request;

use std::{
    net::{SocketAddr, TcpListener, ToSocketAddrs},
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;
use snapscope_core::event::Event;

use self::{dial::Dialled, peer::Peer};
use crate::{Error, error::Errors, history::History, tunables::Tunables};

const MAX_VIEWERS: usize = 16;
/// Connections that have yet to give a token, or were refused. Past this the oldest is closed, so
/// that silent ones cannot lock a viewer out.
const MAX_UNADMITTED: usize = 32;
const MAX_TOKEN_BYTES: usize = 256;
/// How long the game's exit waits for viewers to take the end of the capture.
const FINISH_TIMEOUT: Duration = Duration::from_secs(1);
const FINISH_POLL_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(crate) struct Endpoints {
    pub(crate) serve: Option<String>,
    pub(crate) dial: Option<String>,
    pub(crate) token: Option<String>,
}

pub(crate) struct Viewers {
    listener: Option<TcpListener>,
    dialled: Option<Receiver<Option<Dialled>>>,
    peers: Vec<Peer>,
    server: Server,
}

/// What every peer is served from.
struct Server {
    token: Option<String>,
    history: History,
    tunables: Tunables,
    errors: Errors,
    viewer_count: usize,
}

impl Viewers {
    /// `None` if there is nowhere to serve or dial.
    pub(crate) fn start(
        Endpoints { serve, dial, token }: Endpoints,
        history: History,
        tunables: Tunables,
        errors: Errors,
    ) -> Result<Option<Self>, Error> {
        if serve.is_none() && dial.is_none() {
            return Ok(None);
        }
        if token.as_ref().is_some_and(|token| {
            !(1..=MAX_TOKEN_BYTES).contains(&token.len())
                || token
                    .contains(|character: char| character.is_whitespace() || character.is_control())
        }) {
            return Err(Error::BadToken);
        }
        let listener = serve.map(|address| listen(&address, token.is_some())).transpose()?;
        let dialled = dial.map(|address| dial::start(address, errors.clone())).transpose()?;
        let server = Server { token, history, tunables, errors, viewer_count: 0 };
        Ok(Some(Self { listener, dialled, peers: Vec::new(), server }))
    }

    pub(crate) fn address(&self) -> Option<SocketAddr> {
        self.listener.as_ref()?.local_addr().ok()
    }

    /// Queues `line`, which is `event` in RON, for every viewer now and to come.
    pub(crate) fn push(&mut self, event: &Event, line: &str) {
        self.server.tunables.note_declaration(event);
        self.server.history.push(event, line);
        for peer in &mut self.peers {
            peer.push(event, line);
        }
    }

    /// Takes new connections, then reads and writes whatever each socket is ready for.
    pub(crate) fn serve(&mut self) {
        self.server.viewer_count = self.peers.iter().filter(|peer| peer.is_viewer()).count();
        if let Some(connections) = &self.dialled
            && let Ok(Some(dialled)) = connections.try_recv()
        {
            self.peers.extend(Peer::dialled(dialled, &mut self.server));
        }
        for _ in 0..MAX_UNADMITTED {
            let Some(Ok((stream, _))) = self.listener.as_ref().map(TcpListener::accept) else {
                break;
            };
            self.peers.extend(Peer::accepted(stream, &mut self.server));
        }
        self.peers.retain_mut(|peer| peer.serve(&mut self.server));

        let mut excess = self.peers.len().saturating_sub(self.server.viewer_count + MAX_UNADMITTED);
        self.peers.retain(|peer| {
            let evict = excess > 0 && !peer.is_viewer();
            excess -= usize::from(evict);
            !evict
        });
        self.server.tunables.deliver();
    }

    pub(crate) fn finish(mut self) {
        self.listener = None;
        self.dialled = None;
        self.peers.retain_mut(Peer::end_capture);
        let deadline = Instant::now() + FINISH_TIMEOUT;
        loop {
            self.peers.retain_mut(|peer| peer.serve(&mut self.server) && !peer.has_sent_all());
            if self.peers.is_empty() || Instant::now() > deadline {
                break;
            }
            thread::sleep(FINISH_POLL_INTERVAL);
        }
    }
}

fn listen(address: &str, has_token: bool) -> Result<TcpListener, Error> {
    let failed = |cause| Error::Listen { address: address.into(), cause };
    let candidates: Vec<_> = address.to_socket_addrs().map_err(failed)?.collect();
    let open = candidates.iter().find(|address| !address.ip().to_canonical().is_loopback());
    if let Some(&address) = open
        && !has_token
    {
        return Err(Error::TokenNeeded { address });
    }
    let listener = TcpListener::bind(&*candidates).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    Ok(listener)
}
