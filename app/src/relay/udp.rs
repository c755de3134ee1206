//! The relay for datagrams. Each client gets a socket of its own towards the server, which therefore
//! tells them apart by their ports, as it would behind a home router.

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    time::Instant,
};

use super::{
    Direction, LinkPlan, MAX_CLIENTS, Notice, Tally,
    played::PlayedLink,
    queue::{DelayQueue, Packet},
    sleep_until, too_many_clients,
};

const MAX_DATAGRAM_BYTES: usize = 1 << 16;
/// UDP has no goodbye, so a client is forgotten after this long without a packet either way.
const IDLE_S: f64 = 120.0;
/// Reads from one socket in one turn, so that a flood cannot keep the others waiting.
const MAX_READS: usize = 256;

pub(super) struct UdpRelay {
    listener: UdpSocket,
    server: SocketAddr,
    clients: Vec<Client>,
    buffer: Vec<u8>,
    /// Whether the system has said that nothing listens at the server's address.
    was_refused: bool,
}

struct Client {
    address: SocketAddr,
    /// Connected to the server, so that it hears nobody else.
    upstream: UdpSocket,
    link: PlayedLink,
    in_flight: DelayQueue,
    last_packet_at: f64,
    tally: Tally,
}

impl UdpRelay {
    pub fn new(listener: UdpSocket, server: SocketAddr) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let buffer = vec![0; MAX_DATAGRAM_BYTES];
        Ok(Self { listener, server, clients: Vec::new(), buffer, was_refused: false })
    }

    /// Takes on a client.
    pub fn admit(&mut self, address: SocketAddr, link: PlayedLink) -> io::Result<()> {
        let upstream = UdpSocket::bind((own_ip_towards(self.server.ip()), 0))?;
        upstream.connect(self.server)?;
        upstream.set_nonblocking(true)?;
        self.clients.push(Client {
            address,
            upstream,
            link,
            in_flight: DelayQueue::default(),
            last_packet_at: 0.0,
            tally: Tally::default(),
        });
        Ok(())
    }

    /// When the next packet is due.
    pub fn next_at(&self) -> f64 {
        self.clients.iter().map(|client| client.in_flight.next_due()).fold(f64::INFINITY, f64::min)
    }

    /// Takes in what has been sent, and passes on what is due. `meet` is told of a packet from an
    /// unknown address, and may [`admit`](Self::admit) it.
    pub fn forward(&mut self, now: f64, mut meet: impl FnMut(&mut Self, SocketAddr)) {
        for _ in 0..MAX_READS {
            let Ok((length, address)) = self.listener.recv_from(&mut self.buffer) else { break };
            if self.clients.iter().all(|client| client.address != address) {
                meet(self, address);
            }
            if let Some(client) = self.clients.iter_mut().find(|client| client.address == address) {
                client.hold(Direction::ToServer, &self.buffer[..length], now);
            }
        }
        for client in &mut self.clients {
            for _ in 0..MAX_READS {
                match client.upstream.recv(&mut self.buffer) {
                    Ok(length) => client.hold(Direction::ToClient, &self.buffer[..length], now),
                    Err(error) => {
                        self.was_refused |= is_refusal(&error);
                        break;
                    }
                }
            }
            while let Some(packet) = client.in_flight.pop_due(now) {
                // A packet that cannot be sent is lost, as any may be.
                let _ = match packet.direction {
                    Direction::ToClient => self.listener.send_to(&packet.payload, client.address),
                    Direction::ToServer => client.upstream.send(&packet.payload),
                };
            }
        }
    }
}

impl Client {
    fn hold(&mut self, direction: Direction, payload: &[u8], now: f64) {
        let arrivals = self.link.arrivals(direction, now);
        self.last_packet_at = now;
        self.tally.packets += 1;
        if arrivals.is_empty() {
            self.tally.lost += 1;
        } else if self.in_flight.is_full() {
            self.tally.overflowed += 1;
        } else {
            for due in arrivals {
                self.in_flight.push(Packet { due, direction, payload: payload.to_vec() });
            }
        }
    }

    fn is_idle(&self, now: f64) -> bool {
        now - self.last_packet_at > IDLE_S && self.in_flight.next_due().is_infinite()
    }
}

/// The address to send from. It is open to the network only if the server is out there.
fn own_ip_towards(server: IpAddr) -> IpAddr {
    match (server, server.is_loopback()) {
        (IpAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
        (IpAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
        (IpAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
        (IpAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
    }
}

/// Windows calls it a reset.
fn is_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset)
}

/// Relays on the real clock, until `is_over`.
pub fn run(
    listener: UdpSocket,
    server: SocketAddr,
    plan: &LinkPlan,
    is_over: &dyn Fn() -> bool,
    notify: &dyn Fn(Notice),
) -> io::Result<()> {
    let mut relay = UdpRelay::new(listener, server)?;
    let started = Instant::now();
    let mut joined = 0;
    while !is_over() {
        let now = started.elapsed().as_secs_f64();
        relay.forward(now, |relay, address| {
            if relay.clients.len() >= MAX_CLIENTS {
                return notify(too_many_clients());
            }
            notify(match relay.admit(address, plan.link(joined)) {
                Ok(()) => Notice::Joined(address),
                Err(error) => Notice::Problem(format!("cannot open a socket to {server}: {error}")),
            });
            joined += 1;
        });
        if std::mem::take(&mut relay.was_refused) {
            notify(Notice::Problem(format!(
                "nothing takes UDP at {server}; start the server, or add --tcp if the game uses TCP"
            )));
        }
        for client in relay.clients.extract_if(.., |client| client.is_idle(now)) {
            notify(Notice::Left(client.address, client.tally));
        }
        sleep_until(relay.next_at(), started.elapsed().as_secs_f64());
    }
    for client in relay.clients {
        notify(Notice::Left(client.address, client.tally));
    }
    Ok(())
}
