//! Loses, delays and repeats packets.

use super::{WhatIf, time_of};
use crate::{
    capture::Capture,
    event::{Event, Snapshot},
    random::Random,
    trace::without_outcome,
};

/// A second copy comes this long after the first.
const DUPLICATE_AFTER_S: f64 = 0.001;

/// Each run's events, in the order in which they would now be recorded.
pub(super) fn worsened(capture: &Capture, what_if: &WhatIf) -> Vec<Vec<Event>> {
    let mut runs = vec![Vec::new(); capture.run_starts.len() + 1];
    for (run, event) in capture.events_in_runs() {
        runs[run].extend(without_outcome(event));
    }
    let mut random = Random::new(what_if.number("seed") as u64);
    let worsen = |events| Impairments::new(what_if, &mut random).apply(capture, events);
    runs.into_iter().map(worsen).collect()
}

/// What a [`WhatIf`] does to the packets of one run, or of one live connection.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Impairments {
    loss: f64,
    jitter_s: f64,
    duplicates: f64,
    skew: f64,
    bursts: Episodes,
    stalls: Episodes,
    random: Random,
    /// The run's first arrival and first stamp, from which episodes and skew are counted.
    first_at: Option<f64>,
    first_sent: Option<f64>,
}

impl WhatIf {
    /// For a relay, which meets packets one at a time. Each `connection` has its own random numbers.
    #[doc(hidden)]
    pub fn impairments(&self, connection: u64) -> Impairments {
        let seed = self.number("seed") as u64;
        Impairments::new(self, &mut Random::new(seed ^ connection.rotate_right(u32::BITS)))
    }
}

impl Impairments {
    /// The same bursts and stalls, with other draws for single packets.
    #[must_use]
    pub fn for_the_way_back(&self) -> Self {
        Self { random: Random::new(self.random.clone().bits()), ..self.clone() }
    }

    /// When a packet that would have come at `at` arrives: never, once or twice. Bursts and stalls
    /// are counted from `first_at`.
    pub fn arrivals(&mut self, at: f64, first_at: f64) -> impl Iterator<Item = f64> + use<> {
        // Every packet draws all three numbers, so that one change does not reshuffle the others.
        let loss_draw = self.random.unit();
        let jitter_draw = self.random.unit();
        let duplicate_draw = self.random.unit();
        let is_lost = loss_draw < self.loss || self.bursts.end_of(at - first_at).is_some();
        let copies = if is_lost { 0 } else { 1 + usize::from(duplicate_draw < self.duplicates) };
        // An exponentially distributed delay.
        let at = at - self.jitter_s * (1.0 - jitter_draw).ln();
        let at = self.stalls.end_of(at - first_at).map_or(at, |end_s| first_at + end_s);
        [at, at + DUPLICATE_AFTER_S].into_iter().take(copies)
    }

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

    /// Only delayed packets move in the list. Events that were recorded out of order stay that way,
    /// because they are sorted by the latest time seen so far, and not by their own.
    fn apply(mut self, capture: &Capture, events: Vec<Event>) -> Vec<Event> {
        let mut now = f64::NEG_INFINITY;
        let mut timed = Vec::with_capacity(events.len());
        for event in events {
            now = now.max(time_of(&event).unwrap_or(now));
            match event {
                Event::Snapshot(mut snapshot) => {
                    self.restamp(capture.stamp_of(&snapshot), &mut snapshot);
                    let first_at = *self.first_at.get_or_insert(snapshot.at);
                    let ats = Vec::from_iter(self.arrivals(snapshot.at, first_at));
                    for (mut copy, at) in std::iter::repeat_n(snapshot, ats.len()).zip(ats) {
                        delay(&mut copy, at);
                        timed.push((now.max(copy.at), copy.into()));
                    }
                }
                other => timed.push((now, other)),
            }
        }
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        timed.into_iter().map(|(_, event)| event).collect()
    }

    fn restamp(&mut self, sent: Option<f64>, snapshot: &mut Snapshot) {
        let Some(sent) = sent else { return };
        if self.skew == 0.0 {
            return;
        }
        let first = *self.first_sent.get_or_insert(sent);
        let skewed = |sent: f64| sent - (sent - first) * self.skew;
        snapshot.sent = Some(skewed(sent));
        for state in &mut snapshot.entities {
            state.origin = state.origin.map(skewed);
        }
    }
}

/// Makes a packet arrive at `at`. If that is after the game first read it, the next frame reads it.
fn delay(snapshot: &mut Snapshot, at: f64) {
    if at > snapshot.at {
        snapshot.at = at;
        snapshot.polled = snapshot.polled.filter(|&polled| polled >= at);
    }
}

/// Bursts of loss, or stalls. Time is cut into equal slots, and one episode starts in each, so that
/// even a short capture gets its share.
#[derive(Clone, Debug)]
struct Episodes {
    /// Infinite if there are no episodes.
    slot_s: f64,
    length_s: f64,
    is_periodic: bool,
    /// Where in its slot a periodic episode starts, from 0 to 1.
    phase: f64,
    seed: u64,
}

impl Episodes {
    /// The end of the episode that a moment falls in, if any. Both are in seconds since the run began.
    fn end_of(&self, since_s: f64) -> Option<f64> {
        if !self.slot_s.is_finite() {
            return None;
        }
        let slot = (since_s / self.slot_s).floor();
        let start_s = |slot: f64| {
            let drawn = Random::new(self.seed ^ slot as u64).unit();
            (slot + if self.is_periodic { self.phase } else { drawn }) * self.slot_s
        };
        let mut begun = [slot, slot - 1.0].into_iter().filter(|&slot| slot >= 0.0).map(start_s);
        let end_s = begun.find(|&start_s| start_s <= since_s)? + self.length_s;
        (since_s < end_s).then_some(end_s)
    }
}
