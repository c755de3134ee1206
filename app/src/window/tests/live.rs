use snapscope_core::event::{Header, Snapshot, Value};
use snapscope_recorder::Recorder;

use super::*;
use crate::live;

impl User {
    fn waits_for_setting(&mut self, key: &str, number: f64) {
        self.waits_until(key, |user| {
            user.picture()
                .scene
                .tunables
                .iter()
                .any(|it| it.key == key && it.value == Value::Number(number))
        });
    }
}

#[test]
fn settings_reach_the_demo_game_which_goes_on_while_the_view_is_paused() {
    let mut user = User::starts(Vec::new(), None);
    user.clicks("Start demo");
    // Until then, rows still appear and move what is to be clicked.
    user.waits_until("the whole panel", |user| {
        user.sees("Replay matches") && user.sees("Switches")
    });
    user.clicks("Pause");
    let (cursor, duration_s) =
        (user.session().focus.view.cursor, user.session().focus.view.duration_s());

    user.enters("Delay value", "240");
    assert_eq!(
        user.session().controls.choices.given.as_ref().unwrap().number("interpolation_delay"),
        0.24
    );
    user.clicks("Game");
    user.enters("Link jitter value", "30");
    user.clicks("Send to game");
    user.waits_for_setting("interpolation_delay", 0.24);
    user.waits_for_setting("link_jitter", 30.0);

    user.waits_until("more data", |user| user.session().focus.view.duration_s() > duration_s + 1.5);
    assert_eq!(user.session().focus.view.cursor, cursor);
    user.clicks("Follow live");
    assert!(user.session().focus.view.cursor > cursor);
}

#[test]
fn what_came_before_the_window_closed_is_offered_at_the_next_start() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::starts(
        vec![Origin::Game(live::Source::listen("127.0.0.1:0"))],
        Some(folder.path().into()),
    );
    assert!(user.sees("Listening for a game"));
    let address = user.session().source.live.as_ref().unwrap().connection().status().address;
    let game = Recorder::builder(Header::new()).dial(address).start().unwrap();
    (0..40).for_each(|seq| game.snapshot(&Snapshot::new(seq as f64 / 20.0).seq(seq)));
    user.waits_until("all snapshots", |user| {
        user.session().picture().is_some_and(|it| it.link.received == 40)
    });
    drop(user);

    let mut user = User::starts(Vec::new(), Some(folder.path().into()));
    user.waits_until("the offer", |user| user.sees(" MB"));
    user.0.get_by_role_and_label(Role::Button, "Just now, 0.0 MB").click();
    user.settles();
    assert_eq!(user.picture().link.received, 40);
}

#[test]
fn a_port_in_use_is_an_error_that_leaves_the_open_file_alone() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let mut user = User::opens(&stalling_trace(tempfile::tempdir().unwrap().path()));
    user.clicks("File");
    user.clicks("Attach…");
    user.clicks("Listen for a game that dials in: a browser, phone or console");
    user.enters("Address", &address);
    user.settles();
    assert!(user.sees(&address) && user.sees("Dismiss") && user.sees("2 visible freezes"));
}
