//! Runs the server, the relay and the client on one schedule.
//!
//! Each is told the time at which it was due, so a seed always plays the same game and a busy machine
//! adds no faults of its own. Only a real stall of the whole process is recorded, as a long frame.

use std::{
    net::SocketAddr,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, TryRecvError};
use fastrand::Rng;

use super::{
    Controls, Fault, Options, client::Client, link::Link, relay::Relay, server::Server,
    trace::Trace, wire::Port,
};

const REAL_STALL_S: f64 = 0.5;

pub(super) struct Game {
    server: Server,
    relay: Relay,
    client: Client,
    fault: Option<Fault>,
    seconds: f64,
    keeps_time: bool,
}

impl Game {
    pub(super) fn new(options: &Options) -> Result<Self> {
        let (fault, knobs) = (options.fault, options.knobs()?);
        let trace = options.trace.as_deref().map(Trace::load).transpose()?;
        let pair = || Port::pair().context("cannot open UDP sockets on loopback");
        let ((server, from_server), (client, from_client)) = (pair()?, pair()?);
        let recorder = options.recorder(&Client::header(&knobs, fault))?;
        let mut rng = Rng::with_seed(options.seed);
        Ok(Self {
            server: Server::new(server, options.bots(), fault, rng.fork()),
            relay: Relay::new(
                (from_server, Link::to_client(rng.fork(), trace)),
                (from_client, Link::to_server(rng.fork())),
            ),
            client: Client::new(client, knobs, recorder, fault, rng.fork()),
            fault,
            seconds: options.seconds.unwrap_or(f64::INFINITY),
            keeps_time: !options.fast,
        })
    }

    pub(super) fn address(&self) -> Option<SocketAddr> {
        self.client.recorder.address()
    }

    /// Plays until the time is up, or `steering` is disconnected.
    pub(super) fn run(mut self, steering: &Receiver<Controls>) -> Result<()> {
        let started = Instant::now();
        while self.next_at() <= self.seconds {
            let wait_s = if self.keeps_time { self.next_at() } else { 0.0 };
            // A channel's own wait yields the core even when its time is up, which on a busy machine
            // leaves the game ever further behind.
            thread::sleep(Duration::from_secs_f64(wait_s).saturating_sub(started.elapsed()));
            match steering.try_recv() {
                Ok(keys) => self.steer(keys),
                Err(TryRecvError::Disconnected) => break,
                Err(TryRecvError::Empty) => {
                    let real_now = started.elapsed().as_secs_f64();
                    let frame_at = &mut self.client.framing.next_at;
                    if self.keeps_time && real_now > *frame_at + REAL_STALL_S {
                        *frame_at = real_now;
                    }
                    self.act();
                }
            }
        }
        Ok(self.client.recorder.finish()?)
    }

    pub(super) fn steer(&mut self, keys: Controls) {
        self.client.player.keys = keys;
    }

    pub(super) fn next_at(&self) -> f64 {
        self.server.next_at().min(self.relay.next_at()).min(self.client.framing.next_at)
    }

    /// Does what is due next.
    pub(super) fn act(&mut self) {
        let due = self.next_at();
        // Games read their clocks to the microsecond.
        let now = (due * 1e6).round() / 1e6;
        if self.server.next_at() <= due {
            self.server.act();
        }
        if self.client.framing.next_at <= due {
            self.client.run_frame(now);
        }
        self.relay.act(due, &Fault::reroute(self.fault, now, self.client.knobs.link));
        self.server.listen();
        self.client.listen(now);
    }
}
