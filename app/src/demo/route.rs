//! How packets get from one side to the other: over a simulated network, or through a relay outside.
//!
//! The simulated one uses no sockets. Not every system delivers on loopback at once, and a seed must
//! always play the same game.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::network::{LinkConditions, Network};
use crate::relay::{DelayQueue, Direction, POLL_INTERVAL_S, Packet};

const MAX_PACKET_BYTES: usize = 1500;
const GREETING_TIMEOUT: Duration = Duration::from_secs(30);

/// Where one side sends and receives. It never waits.
pub(super) enum Endpoint {
    InMemory(Sender<Vec<u8>>, Receiver<Vec<u8>>),
    /// On loopback, and connected to one peer.
    Udp(UdpSocket),
}

impl Endpoint {
    fn pair() -> [Self; 2] {
        let [(to_one, at_one), (to_other, at_other)] = [unbounded(), unbounded()];
        [Self::InMemory(to_other, at_one), Self::InMemory(to_one, at_other)]
    }

    fn udp(socket: UdpSocket, peer: SocketAddr) -> io::Result<Self> {
        socket.connect(peer)?;
        socket.set_nonblocking(true)?;
        Ok(Self::Udp(socket))
    }

    /// A packet that cannot be sent is lost, as any may be.
    pub(super) fn send(&self, packet: &[u8]) {
        match self {
            Self::InMemory(sender, _) => drop(sender.send(packet.to_vec())),
            Self::Udp(socket) => drop(socket.send(packet)),
        }
    }

    pub(super) fn receive(&self) -> Option<Vec<u8>> {
        match self {
            Self::InMemory(_, receiver) => receiver.try_recv().ok(),
            Self::Udp(socket) => {
                let mut packet = [0; MAX_PACKET_BYTES];
                socket.recv(&mut packet).ok().map(|length| packet[..length].to_vec())
            }
        }
    }
}

pub(super) struct Route {
    pub(super) server: Endpoint,
    pub(super) relay: Relay,
    pub(super) client: Endpoint,
}

pub(super) enum Relay {
    Simulated(Box<SimulatedRelay>),
    /// It runs elsewhere, so nothing says when a packet is due, and the sockets are polled.
    Outside {
        next_poll_at: f64,
    },
}

pub(super) struct SimulatedRelay {
    network: Network,
    in_flight: DelayQueue,
    facing_server: Endpoint,
    facing_client: Endpoint,
}

impl Route {
    pub(super) fn simulated(network: Network) -> Self {
        let [[server, facing_server], [client, facing_client]] = [(); 2].map(|()| Endpoint::pair());
        let in_flight = DelayQueue::default();
        let relay = SimulatedRelay { network, in_flight, facing_server, facing_client };
        Self { server, relay: Relay::Simulated(Box::new(relay)), client }
    }

    /// `start_relay` is given the server's address, and gives the one that the client should send to.
    pub(super) fn outside(start_relay: impl FnOnce(SocketAddr) -> SocketAddr) -> io::Result<Self> {
        let bind = || UdpSocket::bind((Ipv4Addr::LOCALHOST, 0));
        let server = bind()?;
        let client = Endpoint::udp(bind()?, start_relay(server.local_addr()?))?;
        // An empty packet tells the server where the relay sends from.
        client.send(&[]);
        server.set_read_timeout(Some(GREETING_TIMEOUT))?;
        let (_, peer) = server.recv_from(&mut [0; MAX_PACKET_BYTES])?;
        let relay = Relay::Outside { next_poll_at: 0.0 };
        Ok(Self { server: Endpoint::udp(server, peer)?, relay, client })
    }
}

impl Relay {
    pub(super) fn next_at(&self) -> f64 {
        match self {
            Self::Simulated(relay) => relay.in_flight.next_due(),
            Self::Outside { next_poll_at } => *next_poll_at,
        }
    }

    /// Takes in what has been sent, and passes on what is due.
    pub(super) fn forward(&mut self, now: f64, conditions: LinkConditions) {
        match self {
            Self::Simulated(relay) => relay.forward(now, conditions),
            Self::Outside { next_poll_at } => *next_poll_at = now + POLL_INTERVAL_S,
        }
    }
}

impl SimulatedRelay {
    fn forward(&mut self, now: f64, conditions: LinkConditions) {
        self.network.conditions = conditions;
        let senders = [
            (&self.facing_client, Direction::ToServer),
            (&self.facing_server, Direction::ToClient),
        ];
        for (sender, direction) in senders {
            while let Some(payload) = sender.receive() {
                for due in self.network.arrivals(direction, now) {
                    self.in_flight.push(Packet { due, direction, payload: payload.clone() });
                }
            }
        }
        while let Some(Packet { direction, payload, .. }) = self.in_flight.pop_due(now) {
            match direction {
                Direction::ToServer => self.facing_server.send(&payload),
                Direction::ToClient => self.facing_client.send(&payload),
            }
        }
    }
}
