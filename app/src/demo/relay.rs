//! Sits between the server's socket and the client's, and holds each packet until it is due.

use std::collections::VecDeque;

use super::{
    link::{Conditions, Link},
    wire::Port,
};

pub(super) struct Relay {
    /// The one that faces the server, and the one that faces the client.
    ports: [Port; 2],
    /// For the packets that come in at each port.
    links: [Link; 2],
    /// In order of when they are due, each with the port that it leaves by.
    held: VecDeque<(f64, usize, Vec<u8>)>,
}

impl Relay {
    pub(super) fn new(from_server: (Port, Link), from_client: (Port, Link)) -> Self {
        let (ports, links) = ([from_server.0, from_client.0], [from_server.1, from_client.1]);
        Self { ports, links, held: VecDeque::new() }
    }

    pub(super) fn next_at(&self) -> f64 {
        self.held.front().map_or(f64::INFINITY, |(due, ..)| *due)
    }

    /// Takes in what has been sent, and passes on what is due.
    pub(super) fn act(&mut self, now: f64, conditions: &Conditions) {
        for (side, (port, link)) in self.ports.iter().zip(&mut self.links).enumerate() {
            while let Some(packet) = port.receive() {
                for due in link.arrivals(now, conditions) {
                    let place = self.held.partition_point(|(other, ..)| *other <= due);
                    self.held.insert(place, (due, 1 - side, packet.clone()));
                }
            }
        }
        while let Some((_, side, packet)) = self.held.pop_front_if(|(due, ..)| *due <= now) {
            self.ports[side].send(&packet);
        }
    }
}
