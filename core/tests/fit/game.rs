//! A small game with no code in common with the model: one entity on a circle, 20 snapshots a second.

use glam::DVec3;
use snapscope_core::{capture::Capture, event::*, timeline::Timeline};

const SECONDS: u32 = 20;
const INTERVAL_S: f64 = 0.05;
const TRANSIT_S: f64 = 0.03;
const FRAME_S: f64 = 1.0 / 60.0;

/// How much later than usual the packet with this number comes.
pub type Link = fn(u32) -> f64;

pub const CLEAN: Link = |_| 0.0;
/// Up to 30 ms of jitter. Every four seconds, packets are also held for 250 ms.
pub const ROUGH: Link = |seq| {
    let jitter_s = 0.03 * (f64::from(seq) * 12.9898).sin().abs().powi(3);
    jitter_s + f64::from(80 - seq % 80) * INTERVAL_S * f64::from(seq % 80 >= 75)
};

/// What the game knows when it draws.
pub struct Known<'a> {
    pub at: f64,
    /// The `at` and `sent` of each packet so far, in order. There is at least one.
    pub packets: &'a [(f64, f64)],
}

impl Known<'_> {
    pub fn newest_sent(&self) -> f64 {
        self.packets[self.packets.len() - 1].1
    }
}

pub fn circle(sent: f64) -> DVec3 {
    DVec3::new(sent.cos(), 0.0, sent.sin()) * 5.0
}

/// What a frame records.
pub enum Drawn {
    Clock(f64),
    Position(DVec3),
}

pub fn events(link: Link, mut draw: impl FnMut(&Known<'_>) -> Drawn) -> Vec<Event> {
    let mut events = Vec::new();
    let mut packets = Vec::new();
    for frame in 0..SECONDS * 60 {
        let at = 0.007 + f64::from(frame) * FRAME_S;
        loop {
            let seq = packets.len() as u32;
            let sent = f64::from(seq) * INTERVAL_S;
            let at_before = packets.last().map_or(0.0, |&(at, _)| at);
            let arrived_at = (sent + TRANSIT_S + link(seq)).max(at_before);
            if arrived_at > at {
                break;
            }
            packets.push((arrived_at, sent));
            let entities = [EntityState::new(1).pos(circle(sent))];
            events.push(Snapshot::new(arrived_at).sent(sent).entities(entities).into());
        }
        let drawn = (!packets.is_empty()).then(|| draw(&Known { at, packets: &packets }));
        events.extend(drawn.map(|drawn| match drawn {
            Drawn::Clock(clock) => Frame::new(at).clock(clock).into(),
            Drawn::Position(pos) => Frame::new(at).entities([DrawnEntity::new(1, pos)]).into(),
        }));
    }
    events
}

pub fn timeline(events: impl IntoIterator<Item = Event>) -> Timeline {
    Timeline::new(Capture::from_events(Header::new(), events)).unwrap()
}

/// A clock that runs `delay_s` behind the fastest packet.
pub fn behind_the_fastest(delay_s: f64) -> impl Fn(&Known<'_>) -> Drawn {
    move |known| {
        let transits_s = known.packets.iter().map(|(at, sent)| at - sent);
        Drawn::Clock(known.at - transits_s.fold(f64::INFINITY, f64::min) - delay_s)
    }
}
