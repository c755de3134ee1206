use std::{
    fs, thread,
    time::{Duration, Instant},
};

use snapscope_core::{
    capture::Capture,
    engine::Engine,
    event::{Event, Id, Mode},
    measure::Scoring,
    playback::Playback,
    replay::Fidelity,
    text::Reader,
    timeline::{Subject, Timeline},
};

use super::{
    arena::{BALL, PLAYER},
    *,
};
use crate::live::{Live, Source};

/// Plays without waiting for the clock. `between` is called with the time, between any two events.
fn play(seconds: f64, options: Options, mut between: impl FnMut(&mut Game, f64)) -> Timeline {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("arena.ron");
    let mut game =
        Game::new(&Options { output: Some(output.clone()), fast: true, ..options }).unwrap();
    while game.next_at() < seconds {
        let now = game.next_at();
        between(&mut game, now);
        game.act();
    }
    drop(game);
    Timeline::new(Reader::read(&fs::read(output).unwrap()).unwrap()).unwrap()
}

fn with(settings: &[&str]) -> Options {
    Options { set: settings.iter().map(|&pair| pair.into()).collect(), ..Options::default() }
}

fn record(seconds: f64, options: Options) -> Timeline {
    play(seconds, options, |_, _| {})
}

fn subject(timeline: &Timeline, id: i64) -> Subject {
    let entities = timeline.capture().entities();
    Subject::Entity(entities.iter().position(|entity| entity.id == Id::from(id)).unwrap())
}

#[track_caller]
fn assert_replays_exactly(timeline: &Timeline) {
    let fidelity = Fidelity::of_recorded_settings(timeline, 0..usize::MAX).unwrap();
    let (clock_ms, position) = (fidelity.clock_ms.unwrap().max, fidelity.position.unwrap().max);
    let engine = timeline.recorded_engine().unwrap().name;
    assert!(clock_ms < 1e-3 && position < 1e-4, "{engine}: {fidelity:?}");
}

#[test]
fn a_viewer_spoils_the_link_then_raises_the_delay_and_the_stutter_falls() {
    let mut demo = Demo::start(Options::default()).unwrap();
    let live = Live::start(Source::attach(demo.address()), None, || {}).unwrap();
    let (mut capture, started) = (Capture::default(), Instant::now());
    let mut wait_for = |found: &dyn Fn(&Capture) -> Option<f64>| loop {
        capture = live.take_update().map_or(capture.clone(), |update| update.capture);
        if let Some(at) = found(&capture) {
            return (at, capture.clone());
        }
        assert!(started.elapsed().as_secs() < 120, "the game went silent");
        thread::sleep(Duration::from_millis(20));
    };
    let mut send_after = |at: f64, key: &str, value: f64| {
        wait_for(&|capture| capture.frames().last().map(|it| it.at).filter(|&now| now > at));
        live.connection().send(key, &value.into()).unwrap();
        wait_for(&|capture| {
            capture.others().iter().find_map(|logged| match &logged.event {
                Event::Setting(setting) if setting.key == key => Some(setting.at),
                _ => None,
            })
        })
    };
    let (spoiled_at, _) = send_after(1.0, "link_jitter", 150.0);
    let (raised_at, _) = send_after(spoiled_at + 4.0, "interpolation_delay", 0.22);
    let (ended_at, capture) = send_after(raised_at + 5.0, "prediction_radius", 20.0);
    demo.stop().unwrap();

    let timeline = Timeline::new(capture).unwrap();
    let recorded = Playback::recorded(&timeline).unwrap();
    let stutter =
        |times| recorded.measures_by(&Scoring::new().within(times)).stutter_ms_per_s.unwrap();
    let (before, after) = (stutter(spoiled_at..raised_at), stutter(raised_at + 2.5..ended_at));
    assert!(before > 10.0 && after < before / 4.0, "from {before} to {after} ms/s");
    assert_replays_exactly(&timeline);
}

#[test]
fn every_engine_replays_its_own_game_over_a_bad_link() {
    let bad =
        ["link_loss=5", "link_jitter=40", "link_reorder=3", "link_duplicates=3", "link_stalls=20"];
    for engine in Engine::all() {
        assert_replays_exactly(&record(
            7.0,
            Options { engine: Some(engine.name.into()), ..with(&bad) },
        ));
    }
}

#[test]
fn a_seed_always_plays_the_same_game() {
    let events =
        |seed| Vec::from_iter(record(2.0, Options { seed, ..with(&[]) }).capture().events());
    assert!(events(1) == events(1) && events(1) != events(2));
}

#[test]
fn a_healthy_game_predicts_its_player_exactly_and_switches_its_ball() {
    let timeline = record(20.0, Options::default());
    let recorded = Playback::recorded(&timeline).unwrap();
    let (player, ball) = (subject(&timeline, PLAYER), subject(&timeline, BALL));
    assert_eq!(recorded.corrections(player, 0..usize::MAX), []);
    assert!(recorded.measures().stutter_ms_per_s.unwrap() < 0.01);
    let has_mode = |mode| recorded.frames(ball).any(|it| recorded.mode(ball, it) == Some(mode));
    assert!(has_mode(Mode::Predicted) && has_mode(Mode::Interpolated));

    let entities = timeline.capture().entities();
    let is_ended_shadow =
        |&index: &usize| entities[index].samples.is_empty() && entities[index].ended_at.is_some();
    let shadows = Vec::from_iter((0..entities.len()).filter(is_ended_shadow).map(Subject::Entity));
    assert!(shadows.len() >= 3);
    for shadow in shadows {
        let twin = recorded.twin_of(shadow).unwrap();
        let last = *timeline.entity(shadow).unwrap().drawn.frames().last().unwrap() as usize;
        assert_eq!(recorded.pos(twin, last), None);
        let step =
            recorded.pos(twin, last + 1).unwrap().distance(recorded.pos(shadow, last).unwrap());
        assert!((0.1..0.35).contains(&step), "a shot moves 0.23 a frame, not {step}");
    }
}

#[test]
fn a_player_that_is_not_far_enough_ahead_is_corrected() {
    let corrections = |settings: &[&str]| {
        let timeline = record(6.0, with(settings));
        let recorded = Playback::recorded(&timeline).unwrap();
        recorded.corrections(subject(&timeline, PLAYER), 0..usize::MAX).len()
    };
    assert!(corrections(&["link_delay=100"]) > 10);
    assert_eq!(corrections(&["link_delay=100", "input_delay=10"]), 0);
}

#[test]
fn keys_take_over_from_the_bot() {
    let timeline = play(4.0, Options::default(), |game, now| {
        game.steer(Controls { x: if now < 2.0 { -1.0 } else { 0.0 }, ..Controls::default() });
    });
    let samples = &timeline.entity(subject(&timeline, PLAYER)).unwrap().samples;
    let last = samples.pose(samples.len() - 1);
    assert!(
        last.pos.x < -9.0 && last.pos.z == 0.0 && last.vel.unwrap().length() == 0.0,
        "{last:?}"
    );
}
