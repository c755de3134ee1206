//! The tracks: what they say, and how they are arranged.

use std::{fs, path::Path};

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use snapscope_core::{
    event::{Counter, DrawnEntity, EntityState, Frame, Header, Snapshot, Span},
    inspect::Entry,
    tracks::TrackId,
    tuning::least_stutter_at,
};
use snapscope_recorder::Recorder;

use super::user::{User, stalling_trace};
use crate::window::analysis::rows;

fn titles(user: &User) -> Vec<String> {
    let analysis = user.0.state().analyses.get(user.document().id).unwrap();
    rows::shown(user.document(), analysis).iter().map(|row| row.track.title.clone()).collect()
}

#[test]
fn each_track_names_its_entity_and_reads_its_value_at_the_cursor() {
    let mut user = User::opens_example("bunching");
    for _ in 0..5 {
        user.presses(Modifiers::NONE, Key::ArrowRight);
    }
    assert!(user.sees("Buffer, unplayed · Bot 2: 0 unplayed (engine's count 16)"));
    assert!(user.sees("Playback rate · Bot 2: 0.000 ×"));
}

#[test]
fn the_players_tracks_are_the_recordings_alone() {
    let mut user = User::opens_example("prediction");
    user.clicks("Player");
    let analysis = user.0.state().analyses.get(user.document().id).unwrap();
    let rows = rows::all(analysis);
    let pulls = rows.iter().find(|row| row.track.id == TrackId::Pull).unwrap();
    assert_eq!(Vec::from_iter(pulls.layers.iter().map(|layer| layer.kind.name())), ["recorded"]);
}

#[test]
fn the_evidence_comes_first_until_the_user_has_an_order_of_their_own() {
    let mut user = User::opens_example("frame-hitch");
    assert_eq!(titles(&user)[0], "Frame time");
    let [speed, frame_time] =
        ["Drawn speed, m/s", "Frame time, ms"].map(|title| user.place_of(title));
    user.drags_between(speed, frame_time - vec2(0.0, 6.0));
    assert_eq!(titles(&user)[..2], ["Drawn speed", "Frame time"]);
    user.presses(Modifiers::NONE, Key::Escape);
    assert_eq!(titles(&user)[..2], ["Drawn speed", "Frame time"]);
}

#[test]
fn a_track_is_hidden_from_its_title_and_shown_from_the_list() {
    let mut user = User::opens_example("bunching");
    user.clicks_at(user.place_of("Margin, ms"));
    user.clicks("Hide");
    assert!(!user.sees("Margin, ms"));

    user.clicks("Tracks ⏷");
    for title in ["Margin", "Height", "Rotation"] {
        user.clicks(title);
    }
    user.settles();
    let shown = titles(&user);
    assert!(
        ["Margin", "Height", "Rotation", "Bandwidth"]
            .iter()
            .all(|title| shown.contains(&title.to_string()))
    );
    user.clicks("Reset the tracks");
    assert!(!titles(&user).contains(&"Height".into()));
}

#[test]
fn a_track_is_resized_by_its_edge_and_zoomed_by_its_scale() {
    let mut user = User::opens_example("bunching");
    let height = |user: &User| user.0.get_by_label("Scale of Margin").rect().height();
    let before = height(&user);
    let edge = user.place_of("Edge of Margin");
    user.drags_between(edge, edge + vec2(0.0, 60.0));
    assert!((height(&user) - before - 60.0).abs() < 1.0);

    let scale = user.place_of("Scale of Margin");
    user.drags_between(scale, scale - vec2(0.0, 40.0));
    let [bottom, top] = user.document().tracks.scales["Margin"];
    user.drags_between(scale, scale - vec2(0.0, 40.0));
    let [nearer_bottom, nearer_top] = user.document().tracks.scales["Margin"];
    assert!(((top - bottom) / (nearer_top - nearer_bottom) - 2.0).abs() < 0.01);
    user.clicks_at(user.place_of("Margin, ms"));
    user.clicks("Fit the values");
    assert!(user.document().tracks.scales.is_empty());
}

#[test]
fn each_packet_of_a_stack_can_be_picked() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::opens(&stalling_trace(folder.path()));
    let together = user.result().timeline().link().packets[400].time;
    let times = user.document().view.times.clone();
    let tracks = user.0.get_by_role_and_label(Role::Canvas, "Tracks").rect();
    let row = user.0.get_by_label("Scale of Arrivals").rect();
    let x = tracks.left()
        + tracks.width() * ((together - times.start) / (times.end - times.start)) as f32;
    let mut picked = Vec::new();
    for step in 1..row.height() as usize / 2 {
        // Clicks in quick succession would be a double click.
        user.0.run_steps(40);
        user.clicks_at(egui::pos2(x, row.top() + 2.0 * step as f32));
        picked.extend(user.document().selection.entry);
    }
    picked.dedup();
    assert_eq!(picked, Vec::from_iter((400..=406).map(Entry::Packet)));
}

#[test]
fn a_predicted_player_who_turns_round_has_no_spike_of_delay() {
    // The first is predicted well. The second is not, and retraces its steps.
    for (folder, most_ms) in [("tests/fixtures", -100.0), ("../captures", 50.0)] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut user = User::opens(&path.join("prediction.ron.zst"));
        user.clicks("Player");
        user.settles();
        for shown in user.result().playbacks() {
            let delay_ms = shown.tracks.get(TrackId::Delay).unwrap().band_in(1.0..14.5);
            assert!(delay_ms.max < most_ms, "{folder}, {:?}: {delay_ms:?}", shown.kind);
        }
    }
}

#[test]
fn no_curve_of_an_interpolating_engine_passes_the_bound() {
    for example in ["bunching", "loss", "prediction"] {
        let mut user = User::opens_example(example);
        user.clicks("Engine");
        user.settles();
        assert!(user.sees("— bound") && user.sees("plasma"));
        let trade_offs = user.analysis().trade_offs.clone();
        let trials = trade_offs.curves.values().flat_map(|curve| curve.iter());
        for trial in trials.filter(|trial| !trial.extrapolates) {
            let least = least_stutter_at(trial.measures.delay_ms.unwrap(), &trade_offs.bound_curve);
            assert!(
                trial.measures.stutter_ms_per_s.unwrap() >= least - 1e-6,
                "{example}: {trial:?}"
            );
        }
    }
}

#[test]
fn the_visible_tracks_are_exported_as_csv() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::opens(&stalling_trace(folder.path()));
    user.clicks_at(user.place_of("Margin, ms"));
    user.clicks("Hide");
    let path = folder.path().join("tracks.csv");
    user.chooses_file("Export tracks as CSV…", &path);

    let mut csv = csv::Reader::from_path(&path).unwrap();
    let headings = csv.headers().unwrap().clone();
    assert_eq!(
        headings.iter().take(2).collect::<Vec<_>>(),
        ["Time, s", "Transit above fastest, ms"]
    );
    assert!(!headings.as_slice().contains("Margin"));
    let lines = Vec::from_iter(csv.records().map(Result::unwrap));
    let times = user.document().view.times.clone();
    assert!(
        lines
            .iter()
            .all(|line| (times.start - 1e-6..times.end + 1e-6).contains(&line[0].parse().unwrap()))
    );
    let transits_ms = lines.iter().filter_map(|line| line[1].parse::<f32>().ok());
    let slow = Vec::from_iter(transits_ms.filter(|&ms| ms > 1.0).map(f32::round));
    assert_eq!(slow, [300.0, 250.0, 200.0, 150.0, 100.0, 50.0]);
}

/// Ten seconds of entities that move evenly, but for `stutterer`, which stands for 150 ms in each second.
fn crowd(path: &Path, count: u64, stutterer: u64) {
    let game = Recorder::builder(Header::new()).file(path).lossless().start().unwrap();
    for frame in 0..300 {
        let at = f64::from(frame) / 30.0;
        let pos = |id: u64, time: f64| [time * 5.0, 0.0, id as f64];
        if frame % 3 == 0 {
            let sent = (0..count).map(|id| EntityState::new(id).pos(pos(id, at)));
            game.snapshot(&Snapshot::new(at).sent(at).entities(Vec::from_iter(sent)));
        }
        let clock = at - 0.2;
        let drawn = (0..count).map(|id| {
            let stands = id == stutterer && clock.fract() < 0.15;
            DrawnEntity::new(id, pos(id, if stands { clock.floor() } else { clock }))
        });
        game.frame(&Frame::new(at).clock(clock).entities(Vec::from_iter(drawn)));
        game.event(Counter::new(at, "=cpu", 4.5).unit("ms"));
    }
    game.event(Span::new(5.0, "GC", 0.04));
}

#[test]
fn the_one_entity_in_300_that_stutters_heads_the_list_and_any_can_be_found() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crowd.ron");
    crowd(&path, 300, 217);
    let mut user = User::opens(&path);
    let name = |user: &mut User| user.result().entity_name().unwrap();
    let stutterer = name(&mut user);
    assert!(stutterer.ends_with("217"));
    assert!(
        user.place_of_exactly(&stutterer).y
            < user.place_of_exactly(&stutterer.replace("217", "0")).y
    );

    user.enters("Search the entities", "123");
    user.clicks(&stutterer.replace("217", "123"));
    user.settles();
    assert!(name(&mut user).ends_with("123"));
}

#[test]
fn the_games_own_numbers_are_tracks_in_the_window_the_page_and_the_csv() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("numbers.ron");
    crowd(&path, 2, 1);
    let mut user = User::opens(&path);
    assert!(titles(&user).ends_with(&["GC".into(), "=cpu".into()]));
    let [page, table] = ["report.html", "tracks.csv"].map(|name| folder.path().join(name));
    user.chooses_file("Save report…", &page);
    user.chooses_file("Export tracks as CSV…", &table);
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("GC, ms") && page.contains("=cpu, ms") && !page.contains('`'));
    assert!(fs::read_to_string(table).unwrap().contains("\"'=cpu, ms\""));
}
