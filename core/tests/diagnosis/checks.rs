//! Mistakes in the recording are named as such, and not taken for faults.

use snapscope_core::{
    capture::Capture,
    diagnosis::Diagnosis,
    event::{Dropped, Event, Header},
};

use crate::{
    game::{Game, Recording},
    matrix::diagnose_capture,
};

/// Diagnoses a healthy game whose events `spoil` has changed or, by giving false, left out.
fn spoilt(spoil: impl FnMut(&mut Event) -> bool) -> Diagnosis {
    let recording = Recording { clock: true, ..Recording::bare() };
    let mut events = Vec::from_iter(Game { recording, ..Game::plain(30.0) }.capture().events());
    events.retain_mut(spoil);
    diagnose_capture(Capture::from_events(Header::new(), events))
}

#[track_caller]
fn assert_only_check(name: &str, spoil: impl Fn(&mut Event)) {
    let diagnosis = spoilt(|event| {
        spoil(event);
        true
    });
    assert_eq!(Vec::from_iter(diagnosis.checks.iter().map(|check| check.name)), [name]);
    assert_eq!(diagnosis.incidents, []);
}

#[test]
fn stamps_in_milliseconds() {
    assert_only_check("milliseconds", |event| match event {
        Event::Snapshot(snapshot) => snapshot.sent = snapshot.sent.map(|sent| sent * 1e3),
        Event::Frame(frame) => frame.clock = None,
        _ => {}
    });
}

#[test]
fn arrivals_in_milliseconds() {
    assert_only_check("milliseconds", |event| match event {
        Event::Snapshot(snapshot) => snapshot.at *= 1e3,
        Event::Frame(frame) => (frame.at, frame.clock) = (frame.at * 1e3, None),
        _ => {}
    });
}

#[test]
fn arrivals_that_are_poll_times() {
    let mut game = Game::plain(30.0);
    game.recording.at_is_poll = true;
    let diagnosis = diagnose_capture(game.capture());
    assert_eq!((diagnosis.checks[0].name, diagnosis.incidents), ("poll-times", vec![]));
}

#[test]
fn drawn_ids_that_match_no_snapshot() {
    assert_only_check("unmatched-ids", |event| {
        if let Event::Frame(frame) = event {
            frame.entities.iter_mut().for_each(|drawn| drawn.id = "seven".into());
        }
    });
}

#[test]
fn a_clock_on_the_receivers_timeline() {
    assert_only_check("clock-timeline", |event| {
        if let Event::Frame(frame) = event {
            frame.clock = Some(frame.at - 0.1);
        }
    });
}

#[test]
fn a_clock_before_the_delay_is_taken_off() {
    assert_only_check("clock-offset", |event| {
        if let Event::Frame(frame) = event {
            frame.clock = frame.clock.map(|clock| clock + 0.1);
        }
    });
}

#[test]
fn poses_drawn_in_other_units() {
    assert_only_check("wrong-space", |event| {
        if let Event::Frame(frame) = event {
            frame.entities.iter_mut().for_each(|drawn| drawn.pos *= 100.0);
        }
    });
}

#[test]
fn the_recorders_own_drops_are_not_loss() {
    let mut is_told = false;
    let diagnosis = spoilt(|event| {
        if event.at() >= 10.5 && !std::mem::replace(&mut is_told, true) {
            *event = Dropped::new(event.at()).into();
        }
        !(10.0..10.5).contains(&event.at())
    });
    assert_eq!((diagnosis.checks[0].name, diagnosis.incidents), ("dropped-events", vec![]));
}
