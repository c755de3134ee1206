//! The relay for streams. TCP loses and reorders nothing: what the link loses is sent again after a
//! timeout, and all that follows waits for it.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    thread,
    time::{Duration, Instant},
};

use super::{
    Direction, LinkPlan, MAX_CLIENTS, Notice, Tally,
    played::PlayedLink,
    queue::{DelayQueue, Packet},
    sleep_until, too_many_clients,
};

/// Linux's least retransmission timeout. It doubles with each further loss.
const FIRST_TIMEOUT_S: f64 = 0.2;
/// After this many losses in a row, which take 102 s, the connection is closed.
const MAX_TRIES: u32 = 9;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const ACCEPT_INTERVAL: Duration = Duration::from_millis(2);
const MAX_READ_BYTES: usize = 1 << 16;

/// Relays on the real clock, until `is_over`. Each connection has a thread.
pub fn run(
    listener: TcpListener,
    server: SocketAddr,
    plan: &LinkPlan,
    is_over: &(dyn Fn() -> bool + Sync),
    notify: &(dyn Fn(Notice) + Sync),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    thread::scope(|scope| {
        let mut connections = Vec::<thread::ScopedJoinHandle<'_, ()>>::new();
        let mut joined = 0;
        while !is_over() {
            let Ok((client, address)) = listener.accept() else {
                thread::sleep(ACCEPT_INTERVAL);
                continue;
            };
            connections.retain(|connection| !connection.is_finished());
            if connections.len() >= MAX_CLIENTS {
                notify(too_many_clients());
                continue;
            }
            let link = plan.link(joined);
            joined += 1;
            let serve = move || match TcpStream::connect_timeout(&server, CONNECT_TIMEOUT) {
                Ok(upstream) => {
                    notify(Notice::Joined(address));
                    let mut tally = Tally::default();
                    // An error closes both ends, which is how the game hears of it.
                    let _ = carry(&client, &upstream, link, &mut tally, is_over);
                    notify(Notice::Left(address, tally));
                }
                Err(error) => notify(Notice::Problem(format!(
                    "cannot connect to {server}: {error}; start the server, or leave out --tcp if \
                     the game uses UDP"
                ))),
            };
            match thread::Builder::new().name("snapscope-relay".into()).spawn_scoped(scope, serve) {
                Ok(connection) => connections.push(connection),
                Err(error) => notify(Notice::Problem(format!("cannot take a client: {error}"))),
            }
        }
    });
    Ok(())
}

/// Carries one connection, until both directions have ended.
fn carry(
    client: &TcpStream,
    upstream: &TcpStream,
    mut link: PlayedLink,
    tally: &mut Tally,
    is_over: &dyn Fn() -> bool,
) -> io::Result<()> {
    for stream in [client, upstream] {
        stream.set_nonblocking(true)?;
        // Nagle's algorithm would add delays that the link did not have.
        stream.set_nodelay(true)?;
    }
    let mut pipes = [
        Pipe::new(Direction::ToServer, client, upstream),
        Pipe::new(Direction::ToClient, upstream, client),
    ];
    let mut buffer = vec![0; MAX_READ_BYTES];
    let started = Instant::now();
    while !is_over() && !pipes.iter().all(|pipe| pipe.is_done) {
        let now = started.elapsed().as_secs_f64();
        let mut next_due = f64::INFINITY;
        for pipe in pipes.iter_mut().filter(|pipe| !pipe.is_done) {
            if now >= pipe.schedule.gives_up_at {
                return Err(ErrorKind::TimedOut.into());
            }
            pipe.read(&mut buffer, &mut link, now, tally);
            pipe.write(now);
            if pipe.unwritten.is_empty() {
                next_due = next_due.min(pipe.in_flight.next_due());
            }
        }
        sleep_until(next_due, started.elapsed().as_secs_f64());
    }
    Ok(())
}

/// One direction of a connection.
struct Pipe<'a> {
    from: &'a TcpStream,
    to: &'a TcpStream,
    schedule: Schedule,
    in_flight: DelayQueue,
    /// What is due, and the receiver has not taken yet.
    unwritten: Vec<u8>,
    has_read_all: bool,
    is_done: bool,
}

impl<'a> Pipe<'a> {
    fn new(direction: Direction, from: &'a TcpStream, to: &'a TcpStream) -> Self {
        Self {
            from,
            to,
            schedule: Schedule::new(direction),
            in_flight: DelayQueue::default(),
            unwritten: Vec::new(),
            has_read_all: false,
            is_done: false,
        }
    }

    /// While the queue is full nothing is read, so the sender has to wait.
    fn read(&mut self, buffer: &mut [u8], link: &mut PlayedLink, now: f64, tally: &mut Tally) {
        if self.has_read_all || self.in_flight.is_full() {
            return;
        }
        match self.from.read(buffer) {
            Err(error) if is_passing(&error) => {}
            // What was sent before a reset is still delivered.
            Ok(0) | Err(_) => self.has_read_all = true,
            Ok(length) => self.in_flight.push(Packet {
                due: self.schedule.due(link, now, tally),
                direction: self.schedule.direction,
                payload: buffer[..length].to_vec(),
            }),
        }
    }

    fn write(&mut self, now: f64) {
        loop {
            if self.unwritten.is_empty() {
                let Some(packet) = self.in_flight.pop_due(now) else { break };
                self.unwritten = packet.payload;
            }
            match self.to.write(&self.unwritten) {
                Ok(length) => drop(self.unwritten.drain(..length)),
                Err(error) if is_passing(&error) => return,
                // The receiver has gone. Its last words may still be on their way, in the other pipe.
                Err(_) => return self.is_done = true,
            }
        }
        if self.has_read_all && now >= self.schedule.last_due {
            let _ = self.to.shutdown(Shutdown::Write);
            self.is_done = true;
        }
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// When each part of a stream reaches the receiver.
pub(super) struct Schedule {
    direction: Direction,
    /// When the last part that was lost was sent successfully. What comes before then goes with it.
    resent_at: f64,
    last_due: f64,
    pub(super) gives_up_at: f64,
}

impl Schedule {
    pub(super) fn new(direction: Direction) -> Self {
        Self { direction, resent_at: 0.0, last_due: 0.0, gives_up_at: f64::INFINITY }
    }

    /// When the part that is sent at `now` is due. It is infinite if the link never gets it through.
    pub(super) fn due(&mut self, link: &mut PlayedLink, now: f64, tally: &mut Tally) -> f64 {
        tally.packets += 1;
        if now < self.resent_at {
            return self.last_due;
        }
        let mut sent_at = now;
        let mut timeout_s = FIRST_TIMEOUT_S;
        let arrival = (0..MAX_TRIES).find_map(|_| {
            let arrival = link.arrivals(self.direction, sent_at).first().copied();
            if arrival.is_none() {
                sent_at += timeout_s;
                timeout_s *= 2.0;
            }
            arrival
        });
        tally.lost += u64::from(sent_at > now);
        self.resent_at = sent_at;
        if arrival.is_none() {
            self.gives_up_at = sent_at;
        }
        self.last_due = self.last_due.max(arrival.unwrap_or(f64::INFINITY));
        self.last_due
    }
}
