//! Games with nothing to see, each with something that could be taken for a fault.

use snapscope_core::DVec3;

use crate::{
    game::{Game, Motion, Recording, Shape},
    matrix::{diagnose, healthy},
};

/// There must be no incident at several rates, with every field recorded and with the fewest.
#[track_caller]
fn assert_silent(change: impl Fn(&mut Game)) {
    for (send_hz, fps) in [(10.0, 144.0), (20.0, 60.0), (30.0, 240.0), (60.0, 30.0)] {
        for recording in [Recording::full(), Recording::bare()] {
            let mut game = Game { recording, seconds: 20.0, ..Game::plain(send_hz) };
            (game.client.fps, game.link.jitter_s) = (fps, 0.003);
            game.clock.delay_s = 2.2 / send_hz + 0.02;
            change(&mut game);
            let diagnosis = diagnose(&game);
            assert_eq!(diagnosis.headline, "No visible faults", "{game:?}: {diagnosis:#?}");
            assert_eq!((diagnosis.incidents, diagnosis.checks), (vec![], vec![]));
        }
    }
}

#[test]
fn resting_entities() {
    for only_changes in [false, true] {
        assert_silent(|game| {
            game.entities.extend([Shape::Still, Shape::StopGo(1.7, 2.2)].map(Motion::new));
            (game.sender.only_changes, game.client.inserts_hold_keys) = (only_changes, true);
        });
    }
}

#[test]
fn fast_strafing() {
    assert_silent(|game| {
        game.entities = [Shape::Strafe(2.0), Shape::Zigzag(0.27)].map(Motion::new).into();
    });
}

#[test]
fn strafing_whose_speed_keeps_step_with_the_way_to_the_newest_sample() {
    assert_eq!(diagnose(&healthy(2_000_060)).incidents, []);
}

#[test]
fn bounces() {
    assert_silent(|game| game.entities[0].shape = Shape::Bounce);
}

#[test]
fn flagged_teleports() {
    assert_silent(|game| {
        (game.entities[0].teleports, game.sender.flags_teleports) = (vec![4.0, 9.3, 9.9], true);
    });
}

#[test]
fn loss_that_the_buffer_hides() {
    assert_silent(|game| {
        let length_s = 0.9 * game.interval_s();
        game.link.blackouts = (4..25).map(|count| (f64::from(count) * 0.73, length_s)).collect();
    });
}

#[test]
fn reordering_and_duplicates_that_the_buffer_hides() {
    assert_silent(|game| {
        (game.link.stragglers, game.link.copies) = ((0.05, 1.3 * game.interval_s()), (0.1, 0.03));
        game.clock.delay_s += game.interval_s();
    });
}

#[test]
fn slightly_uneven_frames() {
    assert_silent(|game| game.client.frame_jitter = 0.25);
}

#[test]
fn centimetres() {
    assert_silent(|game| game.recording.units_per_metre = 100.0);
}

#[test]
fn two_dimensions() {
    assert_silent(|game| (game.entities[0].shape, game.recording.is_flat) = (Shape::Wander, true));
}

#[test]
fn a_hundred_kilometres_from_the_origin() {
    assert_silent(|game| game.recording.world_origin = DVec3::new(1e5, 0.0, -1e5));
}

#[test]
fn curves_through_the_samples() {
    assert_silent(|game| (game.entities[0].shape, game.client.is_spline) = (Shape::Eight, true));
}
