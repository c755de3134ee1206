//! Netcode that we did not write, attached live with the samples of docs/javascript.md.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::{Command, Stdio},
    thread,
};

use snapscope::live::{Live, Source};
use snapscope_core::{capture::Capture, event::Event, text::Reader};

use crate::support::*;

const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../recorder/clients");

/// A viewer that listens, and a folder with the scripts of a game that will dial it.
struct Session {
    live: Live,
    folder: Folder,
}

impl Session {
    fn new(library: &str) -> Self {
        let folder = Folder::new();
        let live =
            Live::start(Source::listen("127.0.0.1:0"), Some(folder.path("spool").into()), || {});
        let live = live.unwrap();
        let adapter = format!("snapscope-{library}.mjs");
        for name in ["snapscope.mjs", &adapter] {
            fs::copy(format!("{CLIENTS}/{name}"), folder.path(name)).unwrap();
        }
        let manual = fs::read_to_string(format!("{CLIENTS}/../../docs/javascript.md")).unwrap();
        let mut samples =
            manual.split("```js\n").skip(1).filter_map(|rest| rest.split("```").next());
        let sample = samples.find(|sample| sample.contains(&adapter)).unwrap();
        assert!(sample.contains(".connect()"));
        let connect = format!(".connect(\"ws://{}\")", live.connection().status().address);
        folder.write("sample.mjs", sample.replace(".connect()", &connect) + "export { recorder };");
        Self { live, folder }
    }

    #[track_caller]
    fn play_until(&self, is_done: impl Fn(&Capture) -> bool) {
        wait_until(|| self.live.take_update().is_some_and(|update| is_done(&update.capture)));
    }

    /// The capture's file.
    fn finish(self) -> (String, Folder) {
        (self.live.spool_path().unwrap().to_str().unwrap().into(), self.folder)
    }
}

/// Serves the files of `folder` on loopback, and returns its address.
fn serve(folder: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |mut browser: std::net::TcpStream| {
        let lines = BufReader::new(&browser).lines().map_while(Result::ok);
        let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let name = request.first()?.split(' ').nth(1)?.rsplit('/').next()?;
        let kind = if name.ends_with(".html") { "html" } else { "javascript" };
        let body = fs::read_to_string(format!("{folder}/{name}")).ok()?;
        write!(browser, "HTTP/1.0 200 OK\r\nContent-Type: text/{kind}; charset=utf-8\r\n\r\n{body}")
            .ok()
    };
    // A thread each, since a browser opens connections that it never uses.
    thread::spawn(move || {
        for browser in listener.incoming().flatten() {
            let answer = answer.clone();
            thread::spawn(move || answer(browser));
        }
    });
    address
}

/// Chromium refuses to start as root with its sandbox on.
fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}

/// The buffer that the page had, and the x that it drew, for each frame that had a result.
fn drawn_by_page(capture: &Capture) -> Vec<(f64, f64)> {
    let parse = |text: &str| text.parse().unwrap();
    let marks = capture.others().iter().filter_map(|logged| match &logged.event {
        Event::Mark(mark) => mark.text.split_once(' '),
        _ => None,
    });
    marks.map(|(buffer_ms, x)| (parse(buffer_ms), parse(x))).collect()
}

#[test]
#[ignore = "needs Chromium, and the packages that .ci/clients installs"]
fn geckos_in_a_browser_takes_a_setting_and_is_replayed_exactly() {
    let session = Session::new("geckos");
    let library = "node_modules/@geckos.io/snapshot-interpolation/bundle/snapshot-interpolation.js";
    fs::copy(format!("{CLIENTS}/{library}"), session.folder.path("snapshot-interpolation.js"))
        .unwrap();
    session.folder.write("game.html", include_str!("geckos.html"));
    let browser = Running::start(
        Command::new("chromium")
            .args(["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-quic"])
            .args(is_root().then_some("--no-sandbox"))
            .args(["--disable-component-update", "--disable-sync"])
            .args(["--disable-background-networking", "--no-proxy-server", "--no-first-run"])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!("--user-data-dir={}", session.folder.path("profile")))
            .arg(serve(session.folder.path("")) + "/game.html")
            .stderr(Stdio::null()),
    );

    let frames_with = |buffer_ms, capture: &Capture| {
        drawn_by_page(capture).iter().filter(|drawn| drawn.0 == buffer_ms).count()
    };
    session.play_until(|capture| frames_with(150.0, capture) > 150);
    session.live.connection().send("interpolation_buffer_ms", &60.0.into()).unwrap();
    session.play_until(|capture| frames_with(60.0, capture) > 100);
    let (path, folder) = session.finish();
    drop(browser);

    let frames = folder.path("frames.csv");
    let fidelity = &json(["replay", &path, "--engine", "geckos", "--frames", &frames])["fidelity"];
    println!("{fidelity}");
    assert!(fidelity["position"]["max"].as_f64().unwrap() < 1e-4, "{fidelity}");
    let rows = csv::Reader::from_path(frames).unwrap().into_records().map(Result::unwrap);
    let replayed: Vec<f64> =
        rows.filter(|row| &row[4] == "a").filter_map(|row| row[5].parse().ok()).collect();
    let drawn = drawn_by_page(&Reader::read(&fs::read(path).unwrap()).unwrap());
    // The viewer may have left between a frame and its mark.
    assert!(
        (0..=1).contains(&replayed.len().wrapping_sub(drawn.len())),
        "{} {}",
        replayed.len(),
        drawn.len()
    );
    assert!(
        replayed.iter().zip(drawn).all(|(replayed, (_, drawn))| (replayed - drawn).abs() < 1e-4)
    );
}

#[test]
#[ignore = "needs Node, and the packages that .ci/clients installs"]
fn lance_on_node_gives_its_corrections_and_is_replayed_closely() {
    for sync in ["extrapolate", "interpolate"] {
        let session = Session::new("lance");
        let script = session.folder.write("game.mjs", include_str!("lance.mjs"));
        let game = Running::start(
            Command::new("node").args([&script, sync, CLIENTS]).stdout(Stdio::null()),
        );
        session.play_until(|capture| capture.snapshots().len() > 25);
        session.live.connection().send("remote_obj_bending", &0.8.into()).unwrap();
        session.play_until(|capture| capture.snapshots().len() > 50);
        let (path, _folder) = session.finish();
        drop(game);

        let capture = Reader::read(&fs::read(&path).unwrap()).unwrap();
        let count = |name| capture.events().filter(|event| event.name() == name).count();
        assert_eq!((count("Spawn"), count("Setting"), capture.warnings()), (2, 1, vec![]));
        assert_eq!(count("Correction") > 40, sync == "extrapolate");
        let fidelity = &json(["replay", &path])["fidelity"];
        println!("{sync}: {fidelity}");
        assert!(fidelity["position"]["max"].as_f64().unwrap() < 1e-4, "{fidelity}");
    }
}
