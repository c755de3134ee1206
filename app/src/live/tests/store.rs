//! The spool, and the bounds on it and on memory.

use std::fs;

use snapscope_core::text::Reader;

use super::*;
use crate::live::spool::{discard, leftovers};

#[test]
fn the_spool_opens_at_any_moment_and_is_offered_back_once_the_viewer_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let game = recorder().serve_on(ANY_PORT).start().unwrap();
    let source = Source::attach(game.address().unwrap());
    let live = Live::start(source, Some(folder.path().into()), || {}).unwrap();
    record(&game, &play(0, 0..50));
    live.assert_becomes(&play(0, 0..50));

    // This is what a crash now would leave.
    let path = live.spool_path().unwrap();
    assert!(Reader::read(&fs::read(&path).unwrap()).unwrap().events().eq(play(0, 0..50)));
    assert_eq!(leftovers(folder.path()), []);
    assert!(discard(&path).is_err());

    drop(live);
    assert_eq!(
        Vec::from_iter(leftovers(folder.path()).iter().map(|leftover| &leftover.path)),
        [&path]
    );
    let document: Document = ron::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    assert_eq!(document.events, play(0, 0..50));
    discard(&path).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_long_session_keeps_its_newer_part_and_the_state_from_before() {
    const MAX_BYTES: u64 = 100_000;
    let folder = tempfile::tempdir().unwrap();
    let header = header().run_id(1);
    let game = Recorder::builder(header.clone()).lossless().serve_on(ANY_PORT).start().unwrap();
    let source = Source::attach(game.address().unwrap());
    let live = Live::start_bounded(source, Some(folder.path().into()), MAX_BYTES, || {}).unwrap();
    game.event(Spawn::new(0.0, 1).name("ball"));
    game.event(Setting::new(0.0, "delay", 0.2));

    let mut capture = Capture::default();
    for step in 0..40 {
        let events = play(0, step * 100..(step + 1) * 100);
        record(&game, &events);
        capture = live.capture_to(&events[99]);
        let files = fs::read_dir(folder.path()).unwrap().flatten();
        assert!(files.map(|file| file.metadata().unwrap().len()).sum::<u64>() < MAX_BYTES * 3 / 2);
        assert!(capture.event_count() < 700);
    }

    assert_eq!(*capture.header(), header.setting("delay", 0.2).lead_in(3.0).first_offset(-100.0));
    let events: Vec<_> = capture.events().collect();
    assert!(matches!(&events[0], Event::Spawn(spawn) if spawn.name.as_deref() == Some("ball")));
    assert!(events.len() > 200 && play(0, 0..4000).ends_with(&events[1..]));
    let spooled = Reader::read(&fs::read(live.spool_path().unwrap()).unwrap()).unwrap();
    assert!(spooled.events().eq(events));
}

#[test]
fn old_leftovers_make_way_and_other_files_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mine = folder.path().join("mine.ron");
    fs::write(&mine, "").unwrap();
    for index in 0..15 {
        fs::write(folder.path().join(format!("live-{index}.ron")), "").unwrap();
    }
    let game = FakeGame::new();
    let live = Live::start(game.source(), Some(folder.path().into()), || {}).unwrap();
    game.serve(&stream(Syntax::Ron, &header(), &play(0, 0..2)));
    live.assert_becomes(&play(0, 0..2));
    assert_eq!(leftovers(folder.path()).len(), 10);
    assert!(discard(&mine).is_err() && mine.exists());
}

#[test]
fn a_spool_that_cannot_be_written_is_reported_and_the_game_still_shows() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let game = FakeGame::new();
    let live = Live::start(game.source(), Some(not_a_folder.path().into()), || {}).unwrap();
    game.serve(&stream(Syntax::Ron, &header(), &play(0, 0..2)));
    live.assert_becomes(&play(0, 0..2));
    live.wait_for_problem("cannot spool");
}
