//! What a library does in its own way must not change which fault is named.

use snapscope_core::{playback::Playback, timeline::Timeline};

use crate::{
    game::{Game, Motion, Recording, Shape, Steering},
    matrix::diagnose,
};

fn causes(game: &Game) -> Vec<&'static str> {
    diagnose(game).findings.iter().map(|finding| finding.cause.name).collect()
}

/// The game with every field recorded, and with no clock.
fn with_and_without_a_clock(game: &Game) -> [Game; 2] {
    [Recording::full(), Recording::bare()].map(|recording| Game { recording, ..game.clone() })
}

/// It runs out of samples just before every third frame, and then keeps the pose that it last drew.
fn keeping_its_last_pose() -> Game {
    let mut game = Game::plain(20.0);
    game.client.needs_two_keys = true;
    game.clock.delay_s = 0.035;
    game
}

#[test]
fn stopping_short_of_the_newest_sample_is_starving() {
    for game in with_and_without_a_clock(&keeping_its_last_pose()) {
        assert_eq!(causes(&game), ["delay-too-low"], "{:?}", game.recording);
    }
}

#[test]
fn a_frame_that_keeps_its_last_pose_counts_whole_as_stutter() {
    let mut game = keeping_its_last_pose();
    game.recording = Recording { clock: true, ..Recording::bare() };
    let timeline = Timeline::new(game.capture()).unwrap();
    let measures = Playback::recorded(&timeline).unwrap().measures();
    // One frame in three stands, and the next makes up for it.
    assert!((600.0..670.0).contains(&measures.stutter_ms_per_s.unwrap()), "{measures:?}");
}

#[test]
fn a_clock_that_each_late_packet_sets_is_no_stepped_clock() {
    let mut game = Game::plain(20.0);
    game.link.jitter_s = 0.06;
    game.link.has_tail = true;
    game.clock.delay_s = 0.15;
    game.clock.steering = Steering::WhenOff(0.05);
    let [clocked, unclocked] = with_and_without_a_clock(&game).map(|game| causes(&game));
    assert_eq!(clocked[0], "clock-step", "{clocked:?}");
    // Late packets are overtaken too, but the clock shows that the buffer is not to blame.
    assert!(!clocked.contains(&"reordering"), "{clocked:?}");
    for causes in [clocked, unclocked] {
        assert!(causes.contains(&"clock-step") && !causes.contains(&"stepped-clock"), "{causes:?}");
    }
}

#[test]
fn an_entity_that_sets_off_in_an_outage_was_not_passed_over() {
    let mut game = Game::plain(20.0);
    game.entities.push(Motion::new(Shape::StopGo(12.0, 8.0)));
    game.sender.only_changes = true;
    game.client.inserts_hold_keys = true;
    game.link.blackouts = vec![(19.5, 1.5)];
    assert_eq!(causes(&game), ["outage"]);
}

#[test]
fn a_packet_that_misses_a_poll_is_not_late() {
    let mut game = Game::plain(20.0);
    game.link.jitter_s = 0.002;
    game.link.has_tail = true;
    game.clock.delay_s = 0.035;
    game.recording.at_is_poll = true;
    // Some of these put the packets just before a frame.
    for step in 0..8 {
        game.link.latency_s = 0.04 + 0.002 * f64::from(step);
        assert!(!causes(&game).contains(&"late-packet"), "{:?}", game.link);
    }
}

#[test]
fn long_frames_do_not_hide_that_a_game_eases() {
    let mut game = Game::plain(30.0);
    game.entities = vec![Motion::new(Shape::Bounce), Motion::new(Shape::Zigzag(1.3))];
    game.client.chases_s = Some(0.09);
    game.client.hitches = vec![(4.0, 0.2), (10.2, 0.2), (16.8, 0.2), (21.6, 0.2), (24.9, 0.2)];
    game.recording = Recording { sent: false, seq: false, at_is_poll: true, ..Recording::bare() };
    assert_eq!(causes(&game), ["frame-hitch", "no-interpolation"]);
}

#[test]
fn packets_without_stamps_that_always_come_in_bunches_are_bunching() {
    let mut game = Game::plain(20.0);
    game.link.stalls = (0..150).map(|bunch| (0.2 * f64::from(bunch), 0.2)).collect();
    game.client.chases_s = Some(0.08);
    game.recording = Recording { sent: false, seq: false, ..Recording::bare() };
    let mut causes = causes(&game);
    causes.retain(|&cause| cause != "no-interpolation");
    assert_eq!(causes, ["bunching"]);
}

#[test]
fn a_game_that_only_moves_between_stalls_is_not_excused_by_that() {
    let mut game = Game::plain(30.0);
    game.link.stalls = (0..150).map(|bunch| (0.2 * f64::from(bunch), 0.2)).collect();
    game.client.fps = 144.0;
    game.client.chases_s = Some(0.01);
    game.recording = Recording::bare();
    assert!(causes(&game).contains(&"bunching"), "{:?}", causes(&game));
}

#[test]
fn starving_for_a_part_of_each_frame_adds_up() {
    let mut game = Game::plain(20.0);
    // The frames' phase decides how much of one it waits.
    for step in 0..8 {
        game.clock.delay_s = 0.03 + 0.002 * f64::from(step);
        let timeline = Timeline::new(game.capture()).unwrap();
        let stutter_ms_per_s = Playback::recorded(&timeline).unwrap().measures().stutter_ms_per_s;
        let expected = Vec::from_iter((stutter_ms_per_s > Some(40.0)).then_some("delay-too-low"));
        assert!(causes(&game).starts_with(&expected), "{stutter_ms_per_s:?} at step {step}");
    }
}
