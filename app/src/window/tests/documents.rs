//! Several documents at once.

use egui::{Key, Modifiers};
use snapscope_core::event::{Header, Snapshot};
use snapscope_recorder::Recorder;

use super::user::{User, stalling_trace};
use crate::{
    examples::EXAMPLES,
    live,
    window::state::{DocumentId, Origin},
};

fn add(user: &mut User, origin: Origin) -> DocumentId {
    let app = user.0.state_mut();
    app.sources.add(&mut app.state.workspace, origin).unwrap()
}

fn show(user: &mut User, id: DocumentId) {
    user.0.state_mut().state.workspace.show(id);
    user.0.run_steps(2);
}

#[test]
fn each_document_has_its_own_results_cursor_and_settings() {
    let mut user = User::opens(&stalling_trace(tempfile::tempdir().unwrap().path()));
    let trace = user.document().id;
    let example = add(&mut user, Origin::Example(&EXAMPLES[0]));
    user.enters("Delay value", "400");
    let figures = user.reads_figures();
    let cursor = user.document().view.cursor;
    // It has been analysed without ever being shown.
    assert!(user.0.state().analyses.get(example).unwrap().diagnosis().is_some());

    show(&mut user, example);
    assert!(user.sees(EXAMPLES[0].title) && user.sees("Replay matches the recording"));
    assert!(user.document().choices.settings.is_none());
    user.presses(Modifiers::NONE, Key::End);
    user.enters("Delay value", "20");
    assert_ne!(user.reads_figures(), figures);

    user.presses(Modifiers::COMMAND, Key::W);
    assert_eq!(user.document().id, trace);
    assert_eq!(user.reads_figures(), figures);
    assert_eq!(user.document().view.cursor, cursor);
    assert!(user.0.state().analyses.get(example).is_none());
}

#[test]
fn two_live_games_are_followed_at_once() {
    let mut user = User::starts(Vec::new(), None);
    let mut games = Vec::new();
    for snapshot_count in [30, 50] {
        let id = add(&mut user, Origin::Game(live::Source::listen("127.0.0.1:0")));
        show(&mut user, id);
        let address = user.document().status.connection().unwrap().address.clone();
        games.push((
            id,
            Recorder::builder(Header::new()).dial(address).start().unwrap(),
            snapshot_count,
        ));
    }
    for (_, game, snapshot_count) in &games {
        for seq in 0..*snapshot_count {
            game.snapshot(&Snapshot::new(seq as f64 / 20.0).seq(seq));
        }
    }
    for (id, _, snapshot_count) in &games {
        user.waits_until("all snapshots", |user| {
            let result = user.0.state().analyses.get(*id).unwrap().result.as_ref();
            result.is_some_and(|result| result.link.received == *snapshot_count)
        });
    }
}

#[test]
fn opening_replaces_only_the_shown_document_and_settings_go_along_to_a_listed_file() {
    let folder = tempfile::tempdir().unwrap();
    let first = stalling_trace(folder.path());
    let second = folder.path().join("second.csv");
    std::fs::copy(&first, &second).unwrap();
    let mut user = User::starts(vec![Origin::path(first), Origin::path(second)], None);
    let beside = add(&mut user, Origin::Example(&EXAMPLES[0]));
    user.enters("Delay value", "400");
    user.clicks("Open files");
    user.clicks("second.csv");
    assert!((user.reads_figures().0 - 400.0).abs() < 1.0);

    let open = user.0.state().state.workspace.documents().map(|document| document.id);
    assert_eq!(Vec::from_iter(open), [beside, user.document().id]);
    assert_eq!(user.document().origin.name(), "second.csv");
}
