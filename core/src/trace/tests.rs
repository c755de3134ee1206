use glam::DVec3;

use super::*;
use crate::{capture::Capture, event::*};

/// 100 packets a second that take 30 ms, but for those that are lost.
fn link(count: u64, lost: &[u64]) -> Capture {
    let packet = |seq: u64| {
        let sent = seq as f64 / 100.0;
        Snapshot::new(sent + 0.03).sent(sent).seq(seq).into()
    };
    let header = Header::new().seq_range((0, count - 1));
    Capture::from_events(header, (0..count).filter(|seq| !lost.contains(seq)).map(packet))
}

fn numbers_and_stamps(capture: &Capture) -> Vec<(Option<u64>, Option<f64>)> {
    capture.snapshots().iter().map(|snapshot| (snapshot.seq, snapshot.sent)).collect()
}

fn states(capture: &Capture, entity: usize) -> Vec<EntityState> {
    let entity = &capture.entities()[entity];
    (0..entity.samples.len()).map(|row| entity.state(row)).collect()
}

#[test]
fn thinning_counts_lost_packets_as_sent() {
    let thinned = thin(&link(22, &[0, 3, 10]), 20.0);
    let expected = [(1, 0.05), (3, 0.15), (4, 0.2)].map(|(seq, sent)| (Some(seq), Some(sent)));
    assert_eq!(numbers_and_stamps(&thinned), expected);
    assert_eq!(thinned.header().seq_range, Some((0, 4)));
    assert_eq!(thinned.header().send_rate, Some(20.0));
}

#[test]
fn thinning_tells_the_rate_that_results_and_never_adds_packets() {
    assert_eq!(thin(&link(100, &[]), 30.0).header().send_rate, Some(33.333333));
    let same = thin(&link(100, &[]), 500.0);
    assert_eq!(numbers_and_stamps(&same), numbers_and_stamps(&link(100, &[])));
    assert!(same.header().notes[0].starts_with("Every packet was kept"));
}

#[test]
fn thinning_follows_a_counter_that_wraps_or_failing_that_the_stamps() {
    for is_numbered in [true, false] {
        let packet = |index: u64| {
            let mut snapshot = Snapshot::new(index as f64).sent(index as f64);
            snapshot.seq = is_numbered.then_some((65_534 + index) % 65_536);
            snapshot.into()
        };
        let capture = Capture::from_events(Header::new(), [0, 1, 3, 2, 4, 4, 5].map(packet));
        let expected = [0, 1, 2, 2].map(|seq| (is_numbered.then_some(seq), Some(seq as f64 * 2.0)));
        assert_eq!(numbers_and_stamps(&thin(&capture, 0.5)), expected);
    }
}

#[test]
fn thinning_sends_the_news_of_skipped_packets_and_forgets_what_was_drawn() {
    let packet = |sent: f64, state| Snapshot::new(sent).sent(sent).entities([state]).into();
    let events = [
        packet(0.0, EntityState::new(1).pos(DVec3::ZERO)),
        packet(1.0, EntityState::new(1).pos(DVec3::X).teleport(true)),
        packet(2.0, EntityState::new(2).pos(DVec3::Y)),
        Frame::new(2.0).dt(0.1).clock(1.0).entities([DrawnEntity::new(1, DVec3::X)]).into(),
    ];
    let thinned = thin(&Capture::from_events(Header::new(), events), 0.5);
    assert_eq!(
        states(&thinned, 0)[1],
        EntityState::new(1).pos(DVec3::X).origin(1.0).teleport(true)
    );
    assert_eq!(thinned.events().last(), Some(Frame::new(2.0).dt(0.1).into()));
}

#[test]
fn motion_is_interpolated_and_loops_with_a_teleport_that_loss_cannot_hide() {
    let motion = Motion::from_positions([(5.0, "ball", DVec3::ZERO), (5.25, "ball", DVec3::X)]);
    let game = motion.unwrap().over(&link(40, &[25]));
    assert_eq!(game.header().simulated, ["poses"]);
    assert_eq!(game.entities()[0].spawn.as_ref().unwrap().name.as_deref(), Some("ball"));
    for (snapshot, state) in game.snapshots().iter().zip(states(&game, 0)) {
        let seq = snapshot.seq.unwrap();
        assert!((state.pos.unwrap().x - (seq % 25) as f64 * 0.04).abs() < 1e-9, "{seq}");
        assert_eq!(state.teleport, seq == 26);
    }
}

#[test]
fn a_respawn_is_flagged_and_not_drawn_on_the_way() {
    let x_at = |step: u32| f64::from(step) + if step < 5 { 0.0 } else { 50.0 };
    let rows = (0..10).map(|step| (f64::from(step) / 16.0, "car", DVec3::X * x_at(step)));
    let states = states(&Motion::from_positions(rows).unwrap().over(&link(50, &[])), 0);
    assert!(states.iter().all(|state| !(4.01..55.0).contains(&state.pos.unwrap().x)));
    assert_eq!(Vec::from_iter((0..50).filter(|&row| states[row].teleport)), [32]);
}

#[test]
fn the_orbit_keeps_one_speed_across_its_loop() {
    let states = states(&Motion::orbit().over(&link(2500, &[])), 0);
    for pair in states.windows(2) {
        let speed = pair[0].pos.unwrap().distance(pair[1].pos.unwrap()) * 100.0;
        assert!((speed - std::f64::consts::TAU).abs() < 1e-3 && !pair[1].teleport);
    }
}

#[test]
fn a_captures_entities_are_born_and_die_on_another_link() {
    let packet = |sent: f64, ids: &[&str]| {
        let states = ids.iter().map(|&id| EntityState::new(id).pos(DVec3::X * sent));
        Snapshot::new(sent).sent(sent).entities(Vec::from_iter(states)).into()
    };
    let events = [
        packet(70.0, &["player"]),
        packet(70.25, &["player", "rocket"]),
        packet(70.5, &["player", "rocket"]),
        Despawn::new(70.6, "rocket").into(),
        packet(71.0, &["player"]),
    ];
    let motion = Motion::of(&Capture::from_events(Header::new().up("z"), events)).unwrap();
    let game = motion.over(&link(100, &[]));
    assert_eq!(game.header().up.as_deref(), Some("z"));
    assert_eq!((states(&game, 0).len(), states(&game, 1).len()), (100, 26));
    assert!(game.entities()[1].ended_at.is_some());
    assert!(Motion::of(&link(100, &[])).is_none());
}

#[test]
fn counters_unwrap_only_where_they_wrap() {
    let unwrapped = |mut counters: Vec<u64>, bits| {
        unwrap_counters(&mut counters, bits);
        counters
    };
    assert_eq!(unwrapped(vec![1, 2, 900, 901], None), [1, 2, 900, 901]);
    assert_eq!(unwrapped(vec![0, 65_535, 1], Some(16)), [65_536, 65_535, 65_537]);
    assert_eq!(unwrapped(vec![u64::MAX, 0], None), [u64::MAX, 0]);
}
