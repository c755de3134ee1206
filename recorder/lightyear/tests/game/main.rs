//! Plays a real client against a real server, and asks snapscope what it makes of the capture.

mod arena;
mod harness;

use std::{
    fs,
    io::{ErrorKind, Write},
    net::TcpListener,
    thread,
    time::Duration,
};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_input::{ButtonInput, keyboard::KeyCode};
use bevy_window::{PrimaryWindow, WindowOccluded};
use lightyear::prelude::{
    Client, Connect, Disconnect, InterpolationConfig, ReplicationCheckpointMap,
};
use serde_json::{Value, json};
use snapscope_lightyear::{Snapscope, SnapscopePlugin};
use snapscope_recorder::DEFAULT_PORT;

use crate::{
    arena::{CAMERA_POS, PUSH, Position, Rules},
    harness::{Capture, Server, folder, play, plugin},
};

const CLEAN_LINK: &str = "--latency-ms 30";
/// lightyear's own value
const DEFAULT_DELAY_MS: u64 = 5;
/// Covers a send interval and the clean link's latency, with room for a busy machine.
const ENOUGH_DELAY_MS: u64 = 150;
const NO_CAUSE: [&str; 0] = [];

fn session(rules: Rules, relay_options: &str, min_delay_ms: u64, seconds: f64) -> Capture {
    let server = Server::start(rules, relay_options);
    Capture::of(&server, min_delay_ms, |client| play(client, seconds))
}

/// It ends just after a packet, since a silence that is cut short has no known cause.
fn on_a_bad_link(what_if: &str) -> Capture {
    let server = Server::start(Rules::default(), &format!("--what-if {what_if}"));
    Capture::of(&server, ENOUGH_DELAY_MS, |client| {
        play(client, 12.0);
        let newest_tick = |client: &App| {
            client.world().resource::<ReplicationCheckpointMap>().last_confirmed_tick()
        };
        let before = newest_tick(client);
        while newest_tick(client) == before {
            play(client, 0.05);
        }
    })
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn nothing_is_found_in_a_game_with_enough_delay() {
    let capture = session(Rules::default(), CLEAN_LINK, ENOUGH_DELAY_MS, 8.0);
    assert_eq!(capture.causes(), NO_CAUSE);
    assert_eq!(capture.report["link"]["lost"], 0);

    let spawns = capture.events("Spawn");
    let spawn = |name: &str| spawns.iter().find(|spawn| spawn["name"] == name).unwrap();
    assert_eq!(spawn("drone 1")["kind"], "interpolated");
    assert_eq!(spawn("player")["owned"], true);
    assert_eq!(capture.events("Despawn")[0]["id"], spawn("bullet")["id"]);

    let frame = capture.events("Frame").pop().unwrap();
    let camera_pos = frame["camera"]["pos"].as_array().unwrap().iter().map(number);
    assert!(camera_pos.eq(CAMERA_POS.as_dvec3().to_array()));
    let turning = frame["entities"].as_array().unwrap().iter().filter(|e| e["rot"].is_array());
    assert_eq!(turning.count(), 2);
    assert!((0.06..0.15).contains(&number(&capture.events("Rtt").pop().unwrap()["rtt"])));
}

#[test]
fn in_2d_the_order_of_drawing_is_no_part_of_a_position() {
    let path = folder().join("session.jsonl");
    let server = Server::start(Rules::default(), CLEAN_LINK);
    // The drones' transforms go on changing in `z`.
    let flat = SnapscopePlugin::new_2d(|position: &Position| position.0.truncate());
    play(&mut server.client(ENOUGH_DELAY_MS, flat.viewer(None).file(&path)), 6.0);
    let capture = Capture::open(path);
    assert_eq!(capture.causes(), NO_CAUSE);
    assert!(number(&capture.report["measures"]["error_p95"]) < 1e-3);
}

#[test]
fn lightyears_default_delay_is_too_low_for_a_link_with_latency() {
    let capture = session(Rules::default(), "--latency-ms 50", DEFAULT_DELAY_MS, 8.0);
    assert_eq!(capture.causes(), ["delay-too-low"]);
}

#[test]
fn an_entity_that_is_only_replicated_is_not_interpolated() {
    let rules = Rules { interpolates_drones: false, ..Rules::default() };
    assert_eq!(session(rules, CLEAN_LINK, ENOUGH_DELAY_MS, 6.0).causes(), ["no-interpolation"]);
}

#[test]
fn bursts_of_loss_are_named() {
    assert_eq!(on_a_bad_link("bursts=30,burst_length=350ms").causes(), ["burst-loss"]);
}

#[test]
fn stalls_are_named() {
    assert_eq!(on_a_bad_link("stalls=20,stall_length=400ms").causes(), ["bunching"]);
}

#[test]
fn a_send_that_lacks_a_packet_counts_as_lost_and_keeps_what_came() {
    let rules = Rules { drones: 80, ..Rules::default() };
    let capture = session(rules, "--what-if loss=5%", 2 * ENOUGH_DELAY_MS, 8.0);
    assert_eq!(capture.causes(), NO_CAUSE);
    assert!(number(&capture.report["link"]["lost"]) > 0.0);
    let is_partial = |snapshot: &Value| {
        let entities = snapshot["entities"].as_array().map_or(0, Vec::len);
        snapshot["seq"].is_null() && (10..80).contains(&entities)
    };
    assert!(capture.events("Snapshot").iter().any(is_partial));
}

#[test]
fn a_push_by_the_server_is_a_correction_of_its_size() {
    let rules = Rules { pushes_player: true, ..Rules::default() };
    let capture = session(rules, CLEAN_LINK, ENOUGH_DELAY_MS, 8.0);
    assert_eq!(capture.causes(), ["server-force"]);
    let is_the_push = |correction: &&Value| {
        (number(&correction["error"]) - f64::from(PUSH.length())).abs() < 1e-3
    };
    assert!(capture.events("Correction").iter().filter(is_the_push).count() >= 3);
    assert!(capture.events("Step").iter().any(|step| step["replayed"] == true));
}

#[test]
fn a_delay_from_the_viewer_takes_effect() {
    let viewer = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = viewer.local_addr().unwrap().to_string();
    let path = folder().join("session.jsonl");
    let server = Server::start(Rules::default(), CLEAN_LINK);
    let mut client = server.client(DEFAULT_DELAY_MS, plugin().viewer(Some(&address)).file(&path));
    play(&mut client, 4.0);
    let (mut game, _) = viewer.accept().unwrap();
    game.write_all(b"set min_delay 260\n").unwrap();
    play(&mut client, 7.0);
    client.world_mut().resource_mut::<InterpolationConfig>().sync.jitter_multiple = 3;
    play(&mut client, 0.1);
    drop(client);

    let capture = Capture::open(path);
    // The ratio decides, and not the 5 ms.
    assert_eq!(number(&capture.events("Tunable")[0]["value"]), 60.0);
    let settings = capture.events("Setting");
    let changes: Vec<_> = settings.iter().map(|s| (&s["key"], number(&s["value"]))).collect();
    assert_eq!(changes, [(&json!("min_delay"), 260.0), (&json!("sync.jitter_multiple"), 3.0)]);

    let frames = capture.events("Frame");
    let lag_s = |frame: &Value| number(&frame["at"]) - number(&frame["clock"]);
    let before = frames.iter().find(|frame| frame["at"] == settings[0]["at"]).unwrap();
    let added_s = lag_s(frames.last().unwrap()) - lag_s(before);
    assert!((0.14..0.26).contains(&added_s), "{added_s}");
}

#[test]
fn the_key_saves_the_last_seconds() {
    let folder = folder().join("clips");
    let server = Server::start(Rules::default(), CLEAN_LINK);
    let plugin = plugin().viewer(None).clip_s(3.0).clip_folder(&folder);
    let mut client = server.client(ENOUGH_DELAY_MS, plugin);
    play(&mut client, 9.0);
    client.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::F4);
    client.update();
    thread::sleep(Duration::from_secs(2));

    let clip = Capture::open(fs::read_dir(folder).unwrap().next().unwrap().unwrap().path());
    assert_eq!(clip.causes(), NO_CAUSE);
    assert!((number(&clip.report["judged_s"]) - 3.0).abs() < 0.5);
}

#[test]
fn a_second_connection_is_a_new_run() {
    let server = Server::start(Rules::default(), CLEAN_LINK);
    let capture = Capture::of(&server, ENOUGH_DELAY_MS, |client| {
        play(client, 4.0);
        let entity = only::<Client>(client);
        client.world_mut().trigger(Disconnect { entity });
        play(client, 1.0);
        client.world_mut().entity_mut(entity).insert(arena::netcode(server.port, 2));
        client.world_mut().trigger(Connect { entity });
        play(client, 4.0);
    });
    assert_eq!(capture.causes(), NO_CAUSE);
    assert_eq!(capture.events("Restart").len(), 1);
    assert_eq!(capture.events("Spawn").iter().filter(|s| s["name"] == "drone 0").count(), 2);
}

#[test]
fn a_covered_window_is_out_of_focus() {
    let server = Server::start(Rules::default(), CLEAN_LINK);
    let capture = Capture::of(&server, ENOUGH_DELAY_MS, |client| {
        let window = client.add_message::<WindowOccluded>().world_mut().spawn(PrimaryWindow).id();
        play(client, 4.0);
        client.world_mut().write_message(WindowOccluded { window, occluded: true });
        client.update();
    });
    assert_eq!(capture.events("Focus")[0]["focused"], false);
}

/// `.ci/engine-lightyear` runs this with and without debug assertions.
#[test]
fn only_a_debug_build_dials_the_viewer() {
    let viewer = TcpListener::bind(("127.0.0.1", DEFAULT_PORT)).expect("close `snapscope listen`");
    viewer.set_nonblocking(true).unwrap();
    let server = Server::start(Rules::default(), CLEAN_LINK);
    let mut client = server.client(ENOUGH_DELAY_MS, plugin());
    play(&mut client, 3.0);
    assert!(client.world().resource::<Snapscope>().recorder().is_on());
    let dialled = viewer.accept().map(drop).map_err(|error| error.kind());
    assert_eq!(dialled, if cfg!(debug_assertions) { Ok(()) } else { Err(ErrorKind::WouldBlock) });
}

fn only<C: Component>(app: &mut App) -> Entity {
    let world = app.world_mut();
    world.query_filtered::<Entity, With<C>>().single(world).unwrap()
}
