//! Sits between the server's socket and the client's, and holds each packet until it is due.

use std::collections::VecDeque;

use super::{
    network::{LinkConditions, SimulatedLink},
    wire::LoopbackSocket,
};

pub(super) struct Relay {
    /// The one that faces the server, and the one that faces the client.
    sockets: [LoopbackSocket; 2],
    /// For the packets that come in at each socket.
    links: [SimulatedLink; 2],
    /// In order of when they are due, each with the socket that it leaves by.
    in_flight: VecDeque<(f64, usize, Vec<u8>)>,
}

impl Relay {
    pub(super) fn new(
        from_server: (LoopbackSocket, SimulatedLink),
        from_client: (LoopbackSocket, SimulatedLink),
    ) -> Self {
        let sockets = [from_server.0, from_client.0];
        let links = [from_server.1, from_client.1];
        Self { sockets, links, in_flight: VecDeque::new() }
    }

    pub(super) fn next_at(&self) -> f64 {
        self.in_flight.front().map_or(f64::INFINITY, |(due, ..)| *due)
    }

    /// Takes in what has been sent, and passes on what is due.
    pub(super) fn forward(&mut self, now: f64, conditions: &LinkConditions) {
        for (side, (socket, link)) in self.sockets.iter().zip(&mut self.links).enumerate() {
            while let Some(packet) = socket.receive() {
                for due in link.arrivals(now, conditions) {
                    let place = self.in_flight.partition_point(|(other, ..)| *other <= due);
                    self.in_flight.insert(place, (due, 1 - side, packet.clone()));
                }
            }
        }
        while let Some((_, side, packet)) = self.in_flight.pop_front_if(|(due, ..)| *due <= now) {
            self.sockets[side].send(&packet);
        }
    }
}
