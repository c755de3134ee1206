//! Attaching to a game that serves.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::*;

#[test]
fn two_viewers_see_the_game_and_the_setting_that_one_sends() {
    let game = recorder().serve_on(ANY_PORT).start().unwrap();
    let woken = Arc::new(AtomicBool::new(false));
    let source = Source::attach(game.address().unwrap());
    let wake = Arc::clone(&woken);
    let first = Live::start(source.clone(), None, move || wake.store(true, Relaxed)).unwrap();
    let second = start(source);

    let mut events = [vec![Tunable::new(0.0, "link", "lan").into()], play(0, 0..20)].concat();
    record(&game, &events);
    first.assert_becomes(&events);
    first.connection().send("link", &"bad \"wifi\"\n".into()).unwrap();
    wait_for(|| game.poll_setting(1.0));
    events.push(Setting::new(1.0, "link", "bad \"wifi\"\n").into());
    first.assert_becomes(&events);
    second.assert_becomes(&events);
    assert!(woken.load(Relaxed));

    for (key, value) in
        [("a b", 1.into()), ("a", f64::NAN.into()), ("a", (*"x".repeat(2000)).into())]
    {
        assert!(first.connection().send(key, &value).is_err());
    }
}

#[test]
fn it_waits_for_a_game_and_keeps_its_next_run_apart() {
    let port = ClosedPort::new();
    let live = start(Source::attach(port.address()));
    assert!(live.connection().send("delay", &1.into()).is_err());
    thread::sleep(Duration::from_millis(50));
    assert_eq!(live.connection().status().state, State::Waiting);

    // Both runs are reached through this one port, so it is never free for another test to take.
    let port = port.open();
    let game = recorder().serve_on(ANY_PORT).start().unwrap();
    forward_next(&port, game.address().unwrap());
    let first = [play(0, 0..20), vec![Setting::new(1.0, "delay", 0.3).into()]].concat();
    record(&game, &first);
    live.assert_becomes(&first);
    game.finish().unwrap();
    live.wait_until(|state| *state == State::Ended);

    // The same events again, as from a seeded game.
    let game = recorder().serve_on(ANY_PORT).start().unwrap();
    forward_next(&port, game.address().unwrap());
    record(&game, &play(0, 0..30));
    let reset = vec![Setting::new(0.0, "delay", 0.1).into()];
    live.assert_becomes(&[first, restart(0.0), reset, play(0, 0..30)].concat());
}

#[test]
fn a_game_killed_in_mid_line_and_restarted_gives_two_whole_runs() {
    let game = FakeGame::new();
    let live = start(game.source());
    game.serve(&(stream(Syntax::Ron, &header(), &play(0, 0..20)) + "Snapshot(at: 0.7, se"));
    live.wait_until(|state| *state == State::Lost);
    let _game = game.serve(&stream(Syntax::Json, &header(), &play(1, 0..10)));
    live.assert_becomes(&[play(0, 0..20), restart(1.0 / 1024.0), play(1, 0..10)].concat());
}

#[test]
fn a_seeded_game_that_was_killed_and_plays_the_same_again_is_a_new_run() {
    let game = FakeGame::new();
    let live = start(game.source());
    game.serve(&stream(Syntax::Ron, &header(), &play(0, 0..2000)));
    let mut viewer = game.serve(&stream(Syntax::Ron, &header(), &[]));
    let began = Instant::now();
    let mut sent = 0;
    let capture = wait_for(|| {
        let due = (began.elapsed().as_secs_f64() * 32.0) as u64;
        let mut text = String::new();
        play(0, sent..due).iter().for_each(|event| Syntax::Ron.write_event(&mut text, event));
        viewer.write_all(text.as_bytes()).unwrap();
        sent = due;
        Some(live.take_update()?.capture).filter(|capture| capture.event_count() > 2000)
    });
    let second_run = play(0, 0..capture.event_count() as u64 - 2001);
    assert!(capture.events().eq([play(0, 0..2000), restart(0.0), second_run].concat()));
}

#[test]
fn reconnecting_to_the_same_game_repeats_nothing() {
    let game = recorder().serve_on(ANY_PORT).history_s(2.0).start().unwrap();
    let network = FakeGame::new();
    let live = start(network.source());

    let mut events = vec![Tunable::new(0.0, "delay", 0.1).into(), Spawn::new(0.0, 1).into()];
    let mut recorded = 0;
    // First with the whole run in the history, and later with its start folded away.
    for indices in [0..0, 0..40, 40..80, 80..200, 200..300] {
        events.extend(play(0, indices.clone()));
        events.push(Mark::new(indices.end as f64 / 32.0).into());
        record(&game, &events[std::mem::replace(&mut recorded, events.len())..]);
        network.relay(&game, events.last().unwrap());
        live.assert_becomes(&events);
    }
}

#[test]
fn an_absence_longer_than_the_history_is_dropped_events_and_a_change_of_state() {
    let game = recorder().serve_on(ANY_PORT).history_s(1.0).start().unwrap();
    let network = FakeGame::new();
    let live = start(network.source());
    let spawns = vec![Spawn::new(0.0, 1).into(), Spawn::new(0.0, 2).into()];
    let before = [spawns, play(0, 0..20)].concat();
    record(&game, &before);
    network.relay(&game, before.last().unwrap());

    let changes = |at| -> Vec<Event> {
        vec![
            Setting::new(at, "delay", 0.2).into(),
            Despawn::new(at, 2).into(),
            Spawn::new(at, 3).into(),
        ]
    };
    let unseen = [changes(1.0), play(0, 20..321)].concat();
    record(&game, &unseen);
    network.relay(&game, unseen.last().unwrap());
    let gap = vec![Dropped::new(6.0).into()];
    live.assert_becomes(&[before, gap, changes(6.0), play(0, 192..321)].concat());
}

#[test]
fn a_wrong_token_is_shown_and_the_right_one_lets_in() {
    let game = recorder().serve_on(ANY_PORT).token("sesame").start().unwrap();
    record(&game, &play(0, 0..4));
    let with = |token: &str| {
        start(Source { token: Some(token.into()), ..Source::attach(game.address().unwrap()) })
    };
    let wrong = with("barley");
    wrong.wait_until(|state| *state == State::Refused("it refused: wrong token".into()));
    assert!(wrong.take_update().is_none());
    with("sesame").assert_becomes(&play(0, 0..4));
    game.finish().unwrap();
    wrong.wait_until(|state| *state == State::Waiting);
}

#[test]
fn what_is_not_a_capture_of_this_version_is_refused_with_the_reason() {
    for (text, part) in [
        ("SSH-2.0-server\r\n", "not a capture"),
        ("{\"hello\": 1}\n", "header"),
        ("Capture(version: 9, events: [\n", "upgrade"),
    ] {
        let game = FakeGame::new();
        let live = start(game.source());
        let _game = game.serve(text);
        live.wait_until(|state| matches!(state, State::Refused(why) if why.contains(part)));
    }
}

#[test]
fn rubbish_and_an_endless_line_cost_only_themselves() {
    let game = FakeGame::new();
    let live = start(game.source());
    let mut text = stream(Syntax::Ron, &header(), &play(0, 0..2));
    text += &format!("Frame(at: 0.04, {}\n\u{1}(]\n", "x".repeat(20 << 20));
    Syntax::Ron.write_event(&mut text, &play(0, 2..3)[0]);
    let _game = game.serve(&text);

    let capture = live.capture_to(&play(0, 2..3)[0]);
    let kept = capture.events().filter(|event| event.name() != "Dropped");
    assert_eq!(kept.collect::<Vec<_>>(), play(0, 0..3));
    live.wait_for_problem("16 MiB");
}

#[test]
fn a_pose_lost_in_translation_is_reported() {
    let game = FakeGame::new();
    let live = start(game.source());
    game.serve(&stream(Syntax::Ron, &header(), &play(0, 0..2)));
    let frame = Frame::new(5.0).entities([DrawnEntity::new(1, [f64::NAN; 3])]);
    game.serve(&stream(Syntax::Json, &header(), &[frame.into()]));
    live.assert_becomes(&[play(0, 0..2), restart(5.0), vec![Frame::new(5.0).into()]].concat());
    live.wait_for_problem("not finite");
}

#[test]
fn addresses_may_leave_out_the_host_or_the_port() {
    for (short, full) in [
        ("", "127.0.0.1:7467"),
        ("9000", "127.0.0.1:9000"),
        (":9000", "127.0.0.1:9000"),
        ("phone", "phone:7467"),
        ("::1", "[::1]:7467"),
        ("[::1]:9000", "[::1]:9000"),
    ] {
        assert_eq!(Source::attach(short).full_address(), full);
    }
    assert!(Live::start(Source::attach("127.0.0.1:99999"), None, || {}).is_err());
}
