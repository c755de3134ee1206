//! Loses, delays and repeats packets.

use super::{WhatIf, time_of};
use crate::{
    capture::Capture,
    event::{Event, Snapshot},
    random::Random,
    trace::without_outcome,
};

/// A second copy comes this long after the first.
const ECHO_S: f64 = 0.001;

/// Each run's events, in the order in which they would now be recorded.
pub(super) fn worsened(capture: &Capture, what_if: &WhatIf) -> Vec<Vec<Event>> {
    let mut runs = vec![Vec::new(); capture.run_starts.len() + 1];
    for (run, event) in capture.events_in_runs() {
        runs[run].extend(without_outcome(event));
    }
    let mut random = Random::new(what_if.number("seed") as u64);
    let worsen = |events| Network::new(what_if, &mut random).carry(capture, events);
    runs.into_iter().map(worsen).collect()
}

struct Network {
    loss: f64,
    jitter_s: f64,
    duplicates: f64,
    skew: f64,
    bursts: Episodes,
    stalls: Episodes,
    random: Random,
    /// The run's first arrival, and its first stamp.
    first_at: Option<f64>,
    first_sent: Option<f64>,
}

impl Network {
    fn new(what_if: &WhatIf, random: &mut Random) -> Self {
        let mut episodes = |key, length_key| Episodes {
            slot_s: 60.0 / what_if.number(key),
            length_s: what_if.number(length_key),
            is_periodic: what_if.get("periodic") == true.into(),
            phase: random.unit(),
            seed: random.bits(),
        };
        Self {
            loss: what_if.number("loss"),
            jitter_s: what_if.number("jitter"),
            duplicates: what_if.number("duplicates"),
            skew: what_if.number("skew") / 1e6,
            bursts: episodes("bursts", "burst_length"),
            stalls: episodes("stalls", "stall_length"),
            random: Random::new(random.bits()),
            first_at: None,
            first_sent: None,
        }
    }

    /// Only what is delayed moves, so whatever else was out of order stays so.
    fn carry(mut self, capture: &Capture, events: Vec<Event>) -> Vec<Event> {
        let (mut now, mut timed) = (f64::NEG_INFINITY, Vec::with_capacity(events.len()));
        for event in events {
            now = now.max(time_of(&event).unwrap_or(now));
            match event {
                Event::Snapshot(mut snapshot) => {
                    self.restamp(capture.stamp_of(&snapshot), &mut snapshot);
                    let copies = self.copies(snapshot).into_iter().flatten();
                    timed.extend(copies.map(|copy| (now.max(copy.at), copy.into())));
                }
                other => timed.push((now, other)),
            }
        }
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        timed.into_iter().map(|(_, event)| event).collect()
    }

    fn restamp(&mut self, sent: Option<f64>, snapshot: &mut Snapshot) {
        let Some(sent) = sent.filter(|_| self.skew != 0.0) else { return };
        let first = *self.first_sent.get_or_insert(sent);
        let skewed = |sent: f64| sent - (sent - first) * self.skew;
        snapshot.sent = Some(skewed(sent));
        snapshot.entities.iter_mut().for_each(|state| state.origin = state.origin.map(skewed));
    }

    fn copies(&mut self, mut snapshot: Snapshot) -> [Option<Snapshot>; 2] {
        // Every packet takes every draw, so that one change does not reshuffle the others.
        let [loss, jitter, repeat] = [(); 3].map(|()| self.random.unit());
        let first_at = *self.first_at.get_or_insert(snapshot.at);
        if loss < self.loss || self.bursts.end_of(snapshot.at - first_at).is_some() {
            return [None, None];
        }
        let at = snapshot.at - self.jitter_s * (1.0 - jitter).ln();
        let at = self.stalls.end_of(at - first_at).map_or(at, |end_s| first_at + end_s);
        delay(&mut snapshot, at);
        let mut echo = (repeat < self.duplicates).then(|| snapshot.clone());
        echo.iter_mut().for_each(|echo| delay(echo, at + ECHO_S));
        [Some(snapshot), echo]
    }
}

/// A packet that misses the poll that read it is read in the next frame.
fn delay(snapshot: &mut Snapshot, at: f64) {
    if at > snapshot.at {
        (snapshot.at, snapshot.polled) = (at, snapshot.polled.filter(|&polled| polled >= at));
    }
}

/// One episode starts in each slot of time, so even a short capture gets its share.
struct Episodes {
    slot_s: f64,
    length_s: f64,
    is_periodic: bool,
    phase: f64,
    seed: u64,
}

impl Episodes {
    /// The end of the episode that a moment falls in.
    fn end_of(&self, since_s: f64) -> Option<f64> {
        let slot = Some((since_s / self.slot_s).floor()).filter(|_| self.slot_s.is_finite())?;
        let start_s = |slot: f64| {
            let drawn = Random::new(self.seed ^ slot as u64).unit();
            (slot + if self.is_periodic { self.phase } else { drawn }) * self.slot_s
        };
        let mut begun = [slot, slot - 1.0].into_iter().filter(|&slot| slot >= 0.0).map(start_s);
        let end_s = begun.find(|&start_s| start_s <= since_s)? + self.length_s;
        (since_s < end_s).then_some(end_s)
    }
}
