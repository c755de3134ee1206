use glam::DVec3;

use crate::{
    engine::{Interpolator, Settings},
    event::{EntityState, Snapshot},
};

const FRAME_S: f64 = 0.01;
const FIXED_OFFSET: &str = "offset_rise=0 offset_fall=0";

/// Twenty snapshots a second for ten seconds, of an entity whose `x` is its stamp. `transit_s` gives
/// `None` for one that is lost.
fn snapshots(transit_s: impl Fn(u32) -> Option<f64>) -> Vec<Snapshot> {
    let snapshot = |seq| {
        let sent = f64::from(seq) / 20.0;
        let entities = [EntityState::new(1).pos(DVec3::X * sent)];
        Some(Snapshot::new(sent + transit_s(seq)?).sent(sent).entities(entities))
    };
    (0..200).filter_map(snapshot).collect()
}

/// Those stamped after 5 s and before 5.5 s are lost.
fn with_gap() -> Vec<Snapshot> {
    snapshots(|seq| (!(101..110).contains(&seq)).then_some(0.0))
}

/// From 5 s on, packets take 40 ms.
fn with_route_change() -> Vec<Snapshot> {
    snapshots(|seq| Some(if seq < 100 { 0.0 } else { 0.04 }))
}

/// Where the entity is drawn at `end_at`, with settings as `key=value`.
#[track_caller]
fn assert_drawn(settings: &str, snapshots: &[Snapshot], end_at: f64, expected_x: f64) {
    let mut chosen = Settings::new("fitted").unwrap();
    for (key, value) in settings.split(' ').filter_map(|setting| setting.split_once('=')) {
        chosen.set_text(key, value).unwrap();
    }
    let mut engine = Interpolator::new(chosen);
    let mut snapshots = snapshots.iter().peekable();
    for frame in 0..=(end_at / FRAME_S).round() as u32 {
        let at = f64::from(frame) * FRAME_S;
        while let Some(snapshot) = snapshots.next_if(|snapshot| snapshot.at <= at + 1e-9) {
            engine.receive(snapshot);
        }
        engine.advance(at, FRAME_S);
    }
    let x = engine.entity(1).unwrap().pose.unwrap().pos.x;
    assert!((x - expected_x).abs() < 1e-3, "{x}, and not {expected_x}");
}

#[test]
fn an_averaged_offset_follows_a_route_change_and_a_fixed_or_least_one_does_not() {
    assert_drawn("offset_rise=0.2 offset_fall=0.2", &with_route_change(), 9.0, 8.86);
    assert_drawn(FIXED_OFFSET, &with_route_change(), 9.0, 8.9);
    assert_drawn("offset_rise=0 offset_fall=1", &with_route_change(), 9.0, 8.9);
}

#[test]
fn a_clock_that_slews_takes_its_time_unless_it_is_far_enough_off_to_snap() {
    let slews = "offset_rise=1 offset_fall=1 max_slowdown=1%";
    assert_drawn(slews, &with_route_change(), 6.04, 5.93);
    assert_drawn(&format!("{slews} snap=30ms"), &with_route_change(), 6.04, 5.9);
}

#[test]
fn extrapolation_stops_at_its_cap() {
    assert_drawn("", &with_gap(), 5.4, 5.0);
    assert_drawn("max_extrapolation=50ms", &with_gap(), 5.13, 5.03);
    assert_drawn("max_extrapolation=50ms", &with_gap(), 5.4, 5.05);
}

#[test]
fn extrapolation_does_not_carry_on_in_the_direction_of_a_teleport() {
    let mut snapshots = with_gap();
    snapshots[100].entities = vec![EntityState::new(1).pos(DVec3::X * 70.0).teleport(true)];
    assert_drawn("max_extrapolation=50ms", &snapshots, 5.4, 70.0);
}

#[test]
fn a_gap_that_is_taken_for_a_rest_freezes_however_long_the_delay() {
    assert_drawn("delay=0.6", &with_gap(), 5.9, 5.3);
    assert_drawn("delay=0.6 rest_gap=1.5", &with_gap(), 5.9, 5.0);
}

#[test]
fn samples_that_are_timed_by_arrival_slow_down_for_a_late_one() {
    // The sample of 5 s comes 90 ms after that of 4.95 s, and 30 ms of those are due.
    assert_drawn("by_arrival=true", &with_route_change(), 5.08, 4.95 + 0.05 * 30.0 / 90.0);
}

#[test]
fn an_entity_that_repeats_its_last_sample_stands_for_a_whole_delay() {
    // It runs out at 5.1 s, and again every 120 ms, the last time at 5.47 s.
    assert_drawn("by_arrival=true", &with_gap(), 5.55, 5.45);
    assert_drawn("by_arrival=true repeats=true", &with_gap(), 5.55, 5.0);
}

#[test]
fn a_clock_starts_from_the_last_of_the_packets_that_queued_while_the_game_loaded() {
    let queued = snapshots(|seq| Some((0.4 - f64::from(seq) / 20.0).max(0.0)));
    assert_drawn("max_speedup=1%", &queued, 3.0, 2.9);
    assert_drawn(FIXED_OFFSET, &queued, 3.0, 2.5);
}

#[test]
fn a_filter_lags_by_its_smoothing() {
    for spring in [false, true] {
        let settings = format!("smoothing=80ms spring={spring}");
        assert_drawn(&settings, &snapshots(|_| Some(0.0)), 5.0, 4.82);
    }
}

#[test]
fn a_tween_reaches_the_newest_sample_in_its_time() {
    let tweens = "newest_only=true tween=100ms tween_restarts=true";
    assert_drawn(tweens, &with_gap(), 5.54, 5.25);
    assert_drawn(tweens, &with_gap(), 5.3, 5.0);
}
