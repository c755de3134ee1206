//! A slower sender on the same link.

use std::collections::BTreeMap;

use super::{
    numbering::{NumberedStream, stamp_or_arrival},
    without_outcome,
};
use crate::{
    capture::Capture,
    event::{EntityState, Event, Id},
};

/// Keeps every nth packet, with n chosen to come nearest to `send_rate`, and renumbers them. Lost
/// packets count among those sent, so loss stays loss.
///
/// The header gets the rate that results. Frames keep only their times, since the game would have
/// drawn something else. A capture that is not faster than `send_rate` only gains a note.
///
#[doc = include_str!("../example.md")]
/// let thinned = snapscope_core::trace::thin(timeline.capture(), 10.0);
/// assert_eq!(thinned.snapshots().len(), 99);
/// ```
pub fn thin(capture: &Capture, send_rate: f64) -> Capture {
    let step_of =
        |rate: Option<f64>| rate.map_or(1, |rate| (rate / send_rate).round().max(1.0) as u64);
    let streams = NumberedStream::all(capture);
    // Each snapshot's new `seq`, or `None` if it is left out.
    let mut numbers = vec![None; capture.snapshots().len()];
    for stream in &streams {
        let step = step_of(stream.rate);
        for &(index, place) in &stream.packets {
            numbers[index] = (place % step == 0).then_some(place / step);
        }
    }

    let rate =
        streams.iter().max_by_key(|stream| stream.packets.len()).and_then(|stream| stream.rate);
    let step = step_of(rate);
    let mut header = capture.header().clone();
    let Some(rate) = rate.filter(|_| step > 1) else {
        header.notes.push(match rate {
            Some(rate) => format!(
                "Every packet was kept: their {rate:.1} a second is the nearest to \
                 {send_rate} that they allow."
            ),
            None => "Every packet was kept: they are too few to have a rate.".into(),
        });
        return capture.clone().with_header(header);
    };
    let thinned_rate = rate / step as f64;
    // Rounded, so that 100 ÷ 5 is 20 in spite of the rounding errors in a mean.
    header.send_rate = Some((thinned_rate * 1e6).round() / 1e6);
    header.seq_range = header.seq_range.map(|(first, last)| (0, last.saturating_sub(first) / step));
    header.notes.push(format!(
        "One packet in {step} was kept, which turns {rate:.1} a second into {thinned_rate:.1}."
    ));

    let mut numbers = numbers.into_iter();
    let mut unsent = Unsent::default();
    let events = capture.events().filter_map(|event| match event {
        Event::Snapshot(mut snapshot) => {
            let stamp = stamp_or_arrival(capture, &snapshot);
            let Some(number) = numbers.next().flatten() else {
                unsent.keep(stamp, snapshot.entities);
                return None;
            };
            if let Some(seq) = &mut snapshot.seq {
                *seq = number;
            }
            unsent.add_to(stamp, &mut snapshot.entities);
            Some(snapshot.into())
        }
        other => {
            unsent.forget(&other);
            without_outcome(other)
        }
    });
    Capture::from_events(header, events).with_warnings_of(capture)
}

/// What the packets that were left out said. A slower sender would say it in its next.
#[derive(Default)]
struct Unsent {
    /// Each entity's newest state, with its stamp.
    states: BTreeMap<Id, (f64, EntityState)>,
    newest_stamp: Option<f64>,
}

impl Unsent {
    /// Keeps the states of a packet that is left out.
    fn keep(&mut self, stamp: f64, states: Vec<EntityState>) {
        if self.note_stamp(stamp) {
            for mut state in states {
                if let Some((_, older)) = self.states.remove(&state.id) {
                    fill_in(&mut state, older);
                }
                self.states.insert(state.id.clone(), (stamp, state));
            }
        }
    }

    /// Adds what has been kept to a packet that is sent.
    fn add_to(&mut self, stamp: f64, states: &mut Vec<EntityState>) {
        if !self.note_stamp(stamp) {
            return;
        }
        for state in states.iter_mut() {
            if let Some((_, older)) = self.states.remove(&state.id) {
                fill_in(state, older);
            }
        }
        for (sampled, mut state) in std::mem::take(&mut self.states).into_values() {
            state.origin.get_or_insert(sampled);
            states.push(state);
        }
    }

    /// Says whether `stamp` is the newest yet. A late packet's states are out of date.
    fn note_stamp(&mut self, stamp: f64) -> bool {
        let is_newest = self.newest_stamp.is_none_or(|newest| stamp >= newest);
        if is_newest {
            self.newest_stamp = Some(stamp);
        }
        is_newest
    }

    fn forget(&mut self, event: &Event) {
        match event {
            Event::Despawn(despawn) => drop(self.states.remove(&despawn.id)),
            Event::Restart(_) => *self = Self::default(),
            _ => {}
        }
    }
}

/// Takes the components that `state` lacks from an older state of the same entity.
fn fill_in(state: &mut EntityState, older: EntityState) {
    state.teleport |= older.teleport && state.is_same_generation(&older);
    state.fill_from(older);
}
