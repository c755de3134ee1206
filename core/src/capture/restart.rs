//! Notices a reconnect that the game did not record as a `Restart`: the sender's clock starts over.
//!
//! One old stamp may be a very late packet, so events wait here until several snapshots agree.

use std::collections::HashMap;

use crate::event::{Event, Id, Snapshot};

const AGREEING_SNAPSHOTS: usize = 8;
const MAX_WAITING_EVENTS: usize = 2000;
/// A jump of the stamps this large needs no further sign.
const CERTAIN_JUMP_S: f64 = 30.0;
/// A smaller jump counts when the numbering or the clock is back where it began.
const LEAST_JUMP_S: f64 = 1.0;
const FRESH_SEQ: u64 = 8;

#[derive(Clone, Copy)]
struct Stream {
    first_sent: f64,
    newest_sent: f64,
    newest_at: f64,
    least_transit_s: f64,
    last_seq: Option<u64>,
}

#[derive(Default)]
pub(super) struct RestartWatch {
    streams: HashMap<Option<Id>, Stream>,
    waiting: Vec<Event>,
    agreeing: usize,
}

pub(super) enum Verdict {
    Pass(Event),
    Wait,
    Release { events: Vec<Event>, restarted: bool },
}

impl RestartWatch {
    pub(super) fn judge(&mut self, event: Event) -> Verdict {
        let jumped = match &event {
            Event::Snapshot(snapshot) => self.has_jumped(snapshot),
            Event::Restart(_) => Some(false),
            _ => None,
        };
        if self.waiting.is_empty() && jumped != Some(true) {
            return Verdict::Pass(event);
        }
        self.waiting.push(event);
        self.agreeing += usize::from(jumped == Some(true));
        let restarted = self.agreeing == AGREEING_SNAPSHOTS;
        if restarted || jumped == Some(false) || self.waiting.len() == MAX_WAITING_EVENTS {
            Verdict::Release { events: self.release(), restarted }
        } else {
            Verdict::Wait
        }
    }

    pub(super) fn release(&mut self) -> Vec<Event> {
        self.agreeing = 0;
        std::mem::take(&mut self.waiting)
    }

    fn has_jumped(&self, snapshot: &Snapshot) -> Option<bool> {
        let sent = snapshot.sent?;
        let stream = self.streams.get(&snapshot.stream)?;
        let back_s = stream.newest_sent - sent;
        let ahead_s = stream.least_transit_s - (snapshot.at - sent);
        let renumbered =
            snapshot.seq.is_some_and(|seq| seq <= FRESH_SEQ && Some(seq) < stream.last_seq);
        // A stream that runs on, stamp after stamp, is a queue draining, however fast.
        let leaps_ahead = ahead_s.min(-back_s - (snapshot.at - stream.newest_at));
        let jump_s = back_s.max(leaps_ahead);
        let starts_over = renumbered || sent <= stream.first_sent + LEAST_JUMP_S;
        let is_suspected = starts_over || !self.waiting.is_empty();
        let is_certain = back_s > CERTAIN_JUMP_S;
        Some(is_certain || (is_suspected && jump_s > LEAST_JUMP_S))
    }

    pub(super) fn accept(&mut self, snapshot: &Snapshot) {
        let Some(sent) = snapshot.sent else { return };
        let stream = self.streams.entry(snapshot.stream.clone()).or_insert(Stream {
            first_sent: sent,
            newest_sent: sent,
            newest_at: snapshot.at,
            least_transit_s: f64::INFINITY,
            last_seq: None,
        });
        if sent >= stream.newest_sent {
            (stream.newest_sent, stream.newest_at, stream.last_seq) =
                (sent, snapshot.at, snapshot.seq);
        }
        stream.least_transit_s = stream.least_transit_s.min(snapshot.at - sent);
    }

    pub(super) fn forget(&mut self) {
        self.streams.clear();
    }
}
