//! Runs the game's server and client in real time, with `snapscope relay` between them.

use std::{
    collections::BTreeSet,
    env, fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Sender, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use bevy_app::{App, Plugin};
use lightyear::prelude::LocalAddr;
use serde_json::Value;
use snapscope_lightyear::SnapscopePlugin;

use crate::arena::{self, Heading, Position, Rules};

const FRAME: Duration = Duration::from_micros(16_667);
/// The server looks at its clock and socket more often than it ticks.
const SERVER_FRAME: Duration = Duration::from_millis(4);
/// A busy machine does this to a game that runs in real time.
const BUSY_MACHINE: [&str; 2] = ["frame-hitch", "server-stall"];

fn snapscope() -> Command {
    Command::new(env::var("SNAPSCOPE").expect("run this with `.ci/engines lightyear`"))
}

/// A server behind a relay. Both end when this is dropped.
pub struct Server {
    pub port: u16,
    relay: Child,
    _keep_running: Sender<()>,
}

impl Server {
    pub fn start(rules: Rules, relay_options: &str) -> Self {
        let (keep_running, running) = mpsc::channel();
        let (tell_port, server_port) = mpsc::channel();
        thread::spawn(move || {
            // Many games build both sides from one list of plug-ins.
            let mut app = arena::server(rules);
            app.add_plugins(plugin().viewer(None));
            let mut app = ready(app);
            app.update();
            let world = app.world_mut();
            tell_port.send(world.query::<&LocalAddr>().single(world).unwrap().0.port()).unwrap();
            run(&mut app, SERVER_FRAME, || running.try_recv() == Err(TryRecvError::Empty));
        });

        let mut relay = snapscope()
            .args(["relay", "--listen", "0", "--to", &server_port.recv().unwrap().to_string()])
            .args(relay_options.split_whitespace())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(relay.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let advice = lines.find(|line| line.contains("Connect the client to")).unwrap();
        let port = advice.rsplit(':').next().unwrap().parse().unwrap();
        Self { port, relay, _keep_running: keep_running }
    }

    pub fn client(&self, min_delay_ms: u64, plugin: impl Plugin) -> App {
        let mut app = arena::client(self.port, Duration::from_millis(min_delay_ms));
        app.add_plugins(plugin);
        ready(app)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.relay.kill();
        let _ = self.relay.wait();
    }
}

fn ready(mut app: App) -> App {
    app.finish();
    app.cleanup();
    app
}

fn run(app: &mut App, frame: Duration, mut goes_on: impl FnMut() -> bool) {
    let mut due = Instant::now();
    while goes_on() {
        app.update();
        due = Instant::now().max(due + frame);
        thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}

pub fn play(client: &mut App, seconds: f64) {
    let start = Instant::now();
    run(client, FRAME, || start.elapsed().as_secs_f64() < seconds);
}

pub fn plugin() -> SnapscopePlugin<Position, Heading> {
    SnapscopePlugin::new_3d(|position: &Position| position.0)
        .rotation(|heading: &Heading| heading.0)
}

/// An empty folder named after the test. It is kept, so that a failed test's capture can be opened.
pub fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(thread::current().name().unwrap());
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// A capture in which snapscope found nothing to warn of.
pub struct Capture {
    pub report: Value,
    pub path: PathBuf,
}

impl Capture {
    /// Records a session to a file, while `script` plays the client.
    pub fn of(server: &Server, min_delay_ms: u64, script: impl FnOnce(&mut App)) -> Self {
        let path = folder().join("session.jsonl");
        script(&mut server.client(min_delay_ms, plugin().viewer(None).file(&path)));
        Self::open(path)
    }

    pub fn open(path: PathBuf) -> Self {
        let output = snapscope().args(["report", "--json"]).arg(&path).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["warnings"], Value::Array(Vec::new()));
        assert!(report["judged_s"].as_f64() > Some(1.0), "too little to judge");
        Self { report, path }
    }

    pub fn causes(&self) -> Vec<&str> {
        let causes = self.report["causes"].as_array().unwrap().iter();
        let names: BTreeSet<_> = causes.map(|cause| cause["cause"].as_str().unwrap()).collect();
        names.into_iter().filter(|name| !BUSY_MACHINE.contains(name)).collect()
    }

    /// The fields of each event of one kind, in a capture of JSON Lines.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let text = fs::read_to_string(&self.path).unwrap();
        let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter_map(|line| line.get(kind).cloned()).collect()
    }
}
