//! A game whose engine snapscope does not know.

use std::{ops::Range, path::Path};

use egui::Role;
use snapscope_core::event::{Frame, Header, Setting, Snapshot, Tunable};
use snapscope_recorder::Recorder;

use super::user::User;
use crate::{live, window::state::Origin};

fn on_openarena() -> User {
    User::opens(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../captures/openarena.ron.zst"))
}

#[test]
fn a_real_game_opens_with_its_model_and_more_delay_lowers_its_stutter() {
    let mut user = on_openarena();
    assert!(user.sees("It draws about") && user.sees("The replay is within"));
    assert!(user.sees("As the game had it"));
    let (delay_ms, stutter) = user.reads_figures();

    user.drags(Role::Slider, "Delay", 0.3, 0.8);
    let (longer_ms, calmer) = user.reads_figures();
    assert!(longer_ms > delay_ms + 100.0 && calmer < stutter / 2.0, "{longer_ms} {calmer}");
    assert!(user.sees("more delay than the game had"));

    user.clicks("Reset");
    assert_eq!(user.reads_figures(), (delay_ms, stutter));
}

/// A window, and a game that has dialled it and declared a delay of 30 ms.
fn with_a_live_game() -> (User, Recorder) {
    let user = User::starts(vec![Origin::Game(live::Source::listen("127.0.0.1:0"))], None);
    let address = user.document().status.connection().unwrap().address.clone();
    let game = Recorder::builder(Header::new()).history_s(100.0).dial(address).start().unwrap();
    game.event(Tunable::new(0.0, "interp_ms", 30.0));
    (user, game)
}

fn play(game: &Recorder, seconds: Range<u32>, lag_s: f64) {
    for frame in 60 * seconds.start..60 * seconds.end {
        let at = f64::from(frame) / 60.0;
        if frame % 3 == 0 {
            game.snapshot(&Snapshot::new(at).sent(at));
        }
        game.frame(&Frame::new(at).clock(at - lag_s));
    }
}

#[test]
fn a_live_game_is_fitted_again_soon_after_its_delay_has_changed() {
    let (mut user, game) = with_a_live_game();
    play(&game, 0..40, 0.08);
    user.waits_until("the model", |user| {
        user.document().model.as_ref().is_some_and(|model| model.timeline.duration_s() > 20.0)
    });
    game.event(Setting::new(40.0, "interp_ms", 130.0));
    play(&game, 40..52, 0.18);
    user.waits_until("the new model", |user| user.sees("It draws about 180"));
}

#[test]
fn a_change_to_the_model_is_sent_in_the_unit_of_the_games_own_setting() {
    let (mut user, game) = with_a_live_game();
    // It counts its 30 ms from 50 ms behind its packets.
    play(&game, 0..10, 0.08);
    user.waits_until("the model", |user| user.sees("It draws about 80"));
    user.enters("Delay value", "125");
    user.clicks("Send to game");
    let mut sent = None;
    user.waits_until("the change", |_| {
        sent = game.poll_setting(10.0);
        sent.is_some()
    });
    assert_eq!(sent, Some(Setting::new(10.0, "interp_ms", 75.0)));
}
