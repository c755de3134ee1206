//! A game on a fake clock, and ways to check what it recorded.

use std::{
    thread,
    time::{Duration, Instant},
};

use snapscope_recorder::{Recorder, event::*};

pub const TIMEOUT: Duration = Duration::from_secs(30);

pub fn header() -> Header {
    Header::new().game("test").engine("fixed").setting("delay", 0.1)
}

/// The `index`th event of a game that alternates snapshots and frames, 16 of each a second.
pub fn nth(index: u64, entities: u32) -> Event {
    let at = index as f64 / 32.0;
    let pos = [at, 0.5, -1.0];
    if index.is_multiple_of(2) {
        let states = Vec::from_iter((0..entities).map(|id| EntityState::new(id).pos(pos)));
        Snapshot::new(at)
            .sent(at + 100.0 + index as f64 / 4096.0)
            .seq(index / 2)
            .entities(states)
            .into()
    } else {
        Frame::new(at)
            .entities(Vec::from_iter((0..entities).map(|id| DrawnEntity::new(id, pos))))
            .into()
    }
}

pub fn game(indices: std::ops::Range<u64>, entities: u32) -> Vec<Event> {
    indices.map(|index| nth(index, entities)).collect()
}

pub fn record(recorder: &Recorder, events: &[Event]) {
    events.iter().for_each(|event| recorder.event(event.clone()));
}

pub fn parse(text: &str) -> Document {
    ron::from_str(text).expect("a finished capture is one RON document")
}

/// Checks that `got` is `recorded`, but for gaps that each have an exact `Dropped` event in their
/// place. Returns how many events were dropped.
pub fn assert_accounted_for(recorded: &[Event], got: &[Event]) -> usize {
    let mut rest = recorded;
    let mut dropped = 0;
    for event in got {
        if let Event::Dropped(gap) = event {
            let (lost, after) = rest.split_at(gap.count.unwrap() as usize);
            let snapshots = lost.iter().filter(|event| matches!(event, Event::Snapshot(_))).count();
            assert_eq!(gap.snapshots, Some(snapshots as u64));
            rest = after;
            dropped += lost.len();
        } else {
            assert_eq!(*event, rest[0]);
            rest = &rest[1..];
        }
    }
    assert_eq!(rest.len(), 0, "events at the end are neither there nor counted");
    dropped
}

pub fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "timed out");
        thread::sleep(Duration::from_millis(2));
    }
}
