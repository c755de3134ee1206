//! Carries a game's packets between its clients and its server, over a recorded or simulated link.
//!
//! A `PlayedLink` says when each packet arrives, and `udp` and `tcp` hold it until then. `snapscope relay`
//! runs them on the real clock. The demo game has a link and a [`DelayQueue`] of its own, with no sockets.

mod played;
mod queue;
pub mod tcp;
#[cfg(test)]
mod tests;
mod trace;
pub mod udp;

use std::{thread, time::Duration};

pub use self::{
    played::LinkPlan,
    queue::{DelayQueue, Packet},
    trace::{Trace, TracePlayer},
};

/// With the limit on each client's queue, this bounds the relay's memory.
const MAX_CLIENTS: usize = 128;
/// How often sockets are read. They are polled, because a socket's own timeout is as coarse as
/// 16 ms on Windows.
pub const POLL_INTERVAL_S: f64 = 0.0005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToClient,
    ToServer,
}

/// What the user may want to know while the relay runs.
#[derive(Debug)]
pub enum Notice {
    Joined(std::net::SocketAddr),
    /// A client has gone, or the relay is stopping.
    Left(std::net::SocketAddr, Tally),
    Problem(String),
}

/// What became of one client's packets, in both directions. In TCP, a packet is what one read gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub packets: u64,
    /// Those that the link lost. In TCP, they were sent again.
    pub lost: u64,
    /// Those for which the relay had no room.
    pub overflowed: u64,
}

/// Sleeps until the sockets should be read again, or until `due` if that is sooner.
fn sleep_until(due: f64, now: f64) {
    thread::sleep(Duration::from_secs_f64((due - now).clamp(0.0, POLL_INTERVAL_S)));
}

fn too_many_clients() -> Notice {
    Notice::Problem(format!(
        "clients are turned away while there are {MAX_CLIENTS}; start another relay for more"
    ))
}
