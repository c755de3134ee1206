//! Stutter that people reported against real libraries, each reduced to its mechanism.

use snapscope_core::diagnosis::Diagnosis;

use crate::{
    game::{Game, Motion, Recording, Shape, Steering},
    matrix::{NEED_A_CLOCK, diagnose},
};

/// `cause` must come first with every field recorded, with only the clock, and without that.
#[track_caller]
fn assert_cause(cause: &str, game: &Game) -> Diagnosis {
    let clocked = Recording { clock: true, ..Recording::bare() };
    let bare = (!NEED_A_CLOCK.contains(&cause)).then(Recording::bare);
    for recording in [clocked].into_iter().chain(bare) {
        assert_cause_as_recorded(cause, &Game { recording, ..game.clone() });
    }
    assert_cause_as_recorded(cause, game)
}

#[track_caller]
fn assert_cause_as_recorded(cause: &str, game: &Game) -> Diagnosis {
    let diagnosis = diagnose(game);
    let first = diagnosis.findings.first().map(|finding| finding.cause.name);
    assert_eq!(first, Some(cause), "{:?}: {:#?}", game.recording, diagnosis.findings);
    diagnosis
}

/// Where the data cannot decide, `cause` must be first or a candidate, and `field` the way to tell.
#[track_caller]
fn assert_candidate(cause: &str, field: &str, game: &Game) {
    let first = diagnose(game).findings.remove(0);
    let doubt = first.doubt.clone().unwrap_or_else(|| panic!("{first:?}"));
    assert!(
        doubt.candidates.iter().chain([&first.cause]).any(|named| named.name == cause),
        "{first:?}"
    );
    assert_eq!(doubt.deciding_field, field);
}

fn stopping_and_going(send_hz: f64) -> Game {
    let mut game = Game::plain(send_hz);
    game.entities = vec![Motion::new(Shape::StopGo(2.13, 2.0))];
    game.sender.only_changes = true;
    game
}

#[test]
fn a_server_relays_an_owner_without_its_stamps() {
    let mut game = Game::plain(30.0);
    game.sender.relay_jitter_s = Some(0.01);
    let diagnosis = assert_cause("stale-state", &game);
    assert!(diagnosis.verdict.contains("More delay will not help"), "{}", diagnosis.verdict);
}

#[test]
fn a_state_joins_a_batch_with_an_earlier_stamp() {
    let mut game = Game::plain(30.0);
    game.sender.early_stamps = (0.1, 1.0 / 60.0);
    assert_cause("wrong-stamp", &game);
}

#[test]
fn rigid_bodies_are_stamped_with_frame_time() {
    let mut game = Game::plain(30.0);
    game.sender.physics_hz = Some(50.0);
    assert_eq!(assert_cause("tick-aliasing", &game).incidents.len(), 1);
}

#[test]
fn work_time_adds_to_the_send_interval() {
    let mut game = Game::plain(20.0);
    (game.sender.work_s, game.clock.delay_s) = (0.02, 0.06);
    assert_cause_as_recorded("uneven-send", &game);
    game.recording = Recording { clock: true, ..Recording::bare() };
    assert_candidate("uneven-send", "send_rate", &game);
}

#[test]
fn a_carried_rounding_error_shakes_a_resting_object() {
    let mut game = Game::plain(30.0);
    game.entities = vec![Motion { speed: 3.015, ..Motion::new(Shape::Still) }];
    (game.sender.grid, game.sender.carries_error) = (Some(0.03), true);
    assert_cause("quantisation", &game);
}

#[test]
fn a_stopped_entity_never_reaches_its_last_sample() {
    let mut game = stopping_and_going(10.0);
    (game.client.needs_two_keys, game.client.inserts_hold_keys) = (true, true);
    game.clock.delay_s = 0.205;
    assert_cause("idle-gap", &game);
}

#[test]
fn an_entity_jumps_as_it_starts_after_a_rest() {
    assert_cause("idle-gap", &stopping_and_going(30.0));
}

#[test]
fn a_throttle_discards_sends() {
    let mut game = Game::plain(30.0);
    game.link.latency_s = 0.008;
    game.sender.throttled = vec![(4.01, 0.1), (7.31, 0.2), (15.61, 0.134), (19.21, 0.167)];
    assert_cause_as_recorded("dropped-before-wire", &game);
    game.recording = Recording::bare();
    assert_candidate("dropped-before-wire", "tick", &game);
}

#[test]
fn time_and_transforms_travel_on_different_channels() {
    let mut game = Game::plain(30.0);
    (game.sender.poses_later_s, game.clock.delay_s) = (Some(0.04), 0.067);
    game.client.frame_jitter = 0.05;
    assert_cause("wrong-timeline", &game);
}

#[test]
fn an_averaged_drift_keeps_the_clock_correcting() {
    let mut game = Game::plain(30.0);
    game.clock.delay_s = 0.067;
    game.clock.pushes = vec![(10.0, 0.1)];
    game.clock.steering = Steering::Hard(0.2, 1.0);
    assert_cause("oscillation", &game);
}

#[test]
fn a_slow_client_is_always_catching_up() {
    let mut game = Game::plain(10.0);
    (game.client.fps, game.clock.delay_s) = (1.0, 0.3);
    game.clock.steering = Steering::ByCount(4);
    assert_cause("frame-polling", &game);
}

#[test]
fn a_client_plays_on_scaled_time() {
    let mut game = Game::plain(30.0);
    game.clock.dt_error = -0.5;
    assert_cause("time-scale", &game);
}

#[test]
fn the_offset_is_taken_once_from_a_late_snapshot() {
    let mut game = Game::plain(20.0);
    game.link.stalls = vec![(0.0, 2.0)];
    assert_cause("clock-skew", &game);
}

#[test]
fn render_time_comes_from_the_leading_clock() {
    let mut game = Game::plain(30.0);
    (game.clock.delay_s, game.clock.ahead_s) = (0.067, 0.075);
    assert_cause("wrong-timeline", &game);
    game.recording = Recording::bare();
    assert_candidate("wrong-timeline", "clock", &game);
}

#[test]
fn the_delay_is_a_multiple_of_an_interval_of_zero() {
    let mut game = Game::plain(60.0);
    (game.clock.delay_s, game.client.frame_jitter) = (0.0, 0.1);
    assert_cause_as_recorded("delay-too-low", &game);
    game.recording = Recording { clock: true, ..Recording::bare() };
    assert_cause_as_recorded("delay-too-low", &game);
    game.recording = Recording::bare();
    assert_candidate("delay-too-low", "clock", &game);
}

#[test]
fn updates_queue_in_a_background_tab() {
    let mut game = Game::plain(10.0);
    (game.seconds, game.client.hitches) = (60.0, vec![(10.0, 30.0)]);
    (game.clock.delay_s, game.clock.max_dt_s) = (0.25, Some(0.1));
    game.clock.steering = Steering::Gently;
    assert_cause("suspended", &game);
}

#[test]
fn tick_and_fraction_follow_different_clocks() {
    let mut game = Game::plain(60.0);
    game.clock.slips = 0.3;
    assert_cause("stepped-clock", &game);
}

#[test]
fn a_second_smoothing_pass_makes_jumps_floaty() {
    let mut game = Game::plain(30.0);
    (game.entities[0].shape, game.client.smoothing_s) = (Shape::Bounce, Some(0.1));
    for (fps, lag) in [(60.0, "83 ms"), (144.0, "93 ms")] {
        game.client.fps = fps;
        let evidence = assert_cause("double-smoothing", &game).findings.remove(0).evidence;
        assert!(evidence.contains(lag), "{evidence}");
    }
}

#[test]
fn history_survives_a_teleport() {
    let mut game = Game::plain(30.0);
    game.entities[0].teleports = vec![10.0];
    (game.sender.flags_teleports, game.client.teleports_early) = (true, true);
    assert_cause("teleport", &game);
}

#[test]
fn a_sample_project_jitters_on_a_local_connection() {
    let mut game = Game::plain(30.0);
    (game.sender.physics_hz, game.link.latency_s) = (Some(50.0), 0.0);
    game.entities[0].shape = Shape::Line;
    assert_cause("tick-aliasing", &game);
}
