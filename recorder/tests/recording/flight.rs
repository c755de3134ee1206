//! The flight recorder.

use std::{env, fs, panic, process::Command};

use snapscope_recorder::{Error, FlightRecorder, Recorder, event::*};

use crate::support::*;

fn start(flight: FlightRecorder) -> Recorder {
    Recorder::builder(header()).flight_recorder(flight).lossless().start().unwrap()
}

#[test]
fn a_young_clip_is_the_whole_run() {
    let recorder = start(FlightRecorder::new(5.0));
    record(&recorder, &game(0..100, 2));
    let clip = parse(&recorder.clip().unwrap());
    assert_eq!((clip.header, clip.events), (header(), game(0..100, 2)));
}

#[test]
fn a_clip_has_the_last_seconds_a_lead_in_and_the_state_from_before() {
    let recorder = start(FlightRecorder::new(5.0));
    recorder.event(Tunable::new(0.0, "loss", 0.0).max(1.0));
    recorder.event(Setting::new(0.0, "loss", 0.5));
    recorder.event(Setting::new(0.0, "delay", 0.2));
    for id in 1..=3 {
        recorder.event(Spawn::new(0.0, id).name("car"));
        recorder.event(Hold::new(0.0, id));
    }
    recorder.event(Despawn::new(0.0, 2));
    recorder.event(Hold::new(0.0, 3).released(true));
    recorder.event(Focus::new(0.0, false));
    recorder.event(Mark::new(0.0));
    record(&recorder, &game(0..641, 2));

    let clip = parse(&recorder.clip().unwrap());
    assert_eq!(clip.header, header().setting("delay", 0.2).lead_in(3.0).first_offset(-100.0));
    let mut expected: Vec<Event> = vec![
        Tunable::new(12.0, "loss", 0.5).max(1.0).into(),
        Setting::new(12.0, "loss", 0.5).into(),
        Spawn::new(12.0, 1).name("car").into(),
        Spawn::new(12.0, 3).name("car").into(),
        Hold::new(12.0, 1).into(),
        Focus::new(12.0, false).into(),
    ];
    expected.extend(game(384..641, 2));
    assert_eq!(clip.events, expected);
}

#[test]
fn a_restart_forgets_the_old_entities_and_offset() {
    let recorder = start(FlightRecorder::new(1.0));
    recorder.event(Spawn::new(0.0, 1));
    record(&recorder, &game(1000..1100, 1));
    recorder.event(Restart::new(0.0));
    record(&recorder, &game(0..321, 1));

    let clip = parse(&recorder.clip().unwrap());
    assert_eq!(clip.header.first_offset, Some(-100.0));
    assert_eq!(clip.events, game(192..321, 1));
}

#[test]
fn a_clip_has_the_components_that_were_sent_only_before_it() {
    let recorder = start(FlightRecorder::new(1.0));
    let scaled = EntityState::new(0).scale([2.0; 3]);
    recorder.event(Snapshot::new(0.0).entities([scaled]));
    record(&recorder, &game(0..321, 1));

    let clip = parse(&recorder.clip().unwrap());
    let Event::Snapshot(first) = &clip.events[0] else { panic!("{clip:?}") };
    assert_eq!(first.entities, [EntityState::new(0).pos([6.0, 0.5, -1.0]).scale([2.0; 3])]);
}

#[test]
fn the_size_limit_wins_over_the_seconds() {
    let recorder = start(FlightRecorder::new(1000.0).max_bytes(20_000));
    record(&recorder, &game(0..2000, 4));
    let clip = recorder.clip().unwrap();
    assert!((10_000..20_000).contains(&clip.len()), "{}", clip.len());
    assert_eq!(parse(&clip).events.last(), Some(&nth(1999, 4)));
}

#[test]
fn poses_can_be_limited_while_timing_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.ron");
    let flight = FlightRecorder::new(5.0).poses_of([0, 1]);
    let recorder = Recorder::builder(header()).file(&path).flight_recorder(flight).start().unwrap();
    record(&recorder, &game(0..10, 5));
    recorder.flush();
    recorder.keep_poses_of([99]);
    record(&recorder, &game(10..20, 5));
    recorder.finish().unwrap();

    assert_eq!(parse(&recorder.clip().unwrap()).events, [game(0..10, 2), game(10..20, 0)].concat());
    assert_eq!(parse(&fs::read_to_string(path).unwrap()).events, game(0..20, 5));
}

#[test]
fn saving_a_clip_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clip.ron");
    assert!(matches!(Recorder::off().save_clip(&path), Err(Error::NoFlightRecorder)));
    let recorder = start(FlightRecorder::new(5.0));
    recorder.save_clip(&path).unwrap();
    assert!(matches!(recorder.save_clip(&path), Err(Error::Exists { .. })));
}

/// The hook is global, so the game that panics is this test again, in a process of its own.
#[test]
fn a_panic_in_the_middle_of_a_frame_can_save_a_clip() {
    const CLIP_PATH: &str = "SNAPSCOPE_TEST_CLIP";
    if let Some(path) = env::var_os(CLIP_PATH) {
        let recorder = start(FlightRecorder::new(5.0));
        let on_panic = recorder.clone();
        panic::set_hook(Box::new(move |_| {
            on_panic.event(Mark::new(1.0).text("panic"));
            on_panic.save_clip(&path).unwrap();
        }));
        record(&recorder, &game(0..10, 2));
        recorder.frame_with(&Frame::new(1.0), (0..1).map(|_| -> DrawnEntity { panic!() }));
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crash.ron");
    let mut child = Command::new(env::current_exe().unwrap());
    child.arg("a_panic_in_the_middle_of_a_frame").env(CLIP_PATH, &path).output().unwrap();
    let expected = [game(0..10, 2), vec![Mark::new(1.0).text("panic").into()]].concat();
    assert_eq!(parse(&fs::read_to_string(path).unwrap()).events, expected);
}
