//! Runs the binary, in a folder of its own.

use std::{
    fs,
    path::Path,
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

pub fn snapscope<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_snapscope"));
    command.args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// snapscope, after a shell has run `set_up`, such as a `ulimit`.
#[cfg(unix)]
pub fn snapscope_after(set_up: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{set_up}; exec \"$0\" \"$@\"")]).arg(snapscope([]).get_program());
    shell
}

/// A process that is killed when the test is done with it.
pub struct Running(pub Child);

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !is_done() {
        assert!(Instant::now() < deadline, "timed out");
        thread::sleep(Duration::from_millis(10));
    }
}

/// What it printed on standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs it with `--json`.
#[track_caller]
pub fn json<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Value {
    serde_json::from_str(&succeed(snapscope(arguments).arg("--json"))).unwrap()
}

/// The message with which it refused its input.
#[track_caller]
pub fn refusal<'a>(arguments: impl IntoIterator<Item = &'a str>) -> String {
    let output = snapscope(arguments).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
    String::from_utf8(output.stderr).unwrap()
}

/// The example capture called `name`.
pub fn example(name: &str) -> String {
    in_checkout(&format!("captures/{name}.ron.zst"))
}

pub fn in_checkout(path: &str) -> String {
    format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// All that the commands say of one capture.
pub struct Reports {
    pub json: Value,
    pub terminal: String,
    pub check: String,
    /// Each heading, paragraph, tile and row of a table has a line, with two spaces between its parts.
    pub page: String,
}

impl Reports {
    pub fn of(capture: &str) -> Self {
        let folder = Folder::new();
        let page = folder.path("page.html");
        let terminal = succeed(&mut snapscope(["report", capture, "--html", &page]));
        let check = snapscope(["check", capture]).output().unwrap().stdout;
        Self {
            json: json(["report", capture]),
            terminal,
            check: String::from_utf8(check).unwrap(),
            page: text_of_page(&fs::read_to_string(page).unwrap()),
        }
    }
}

fn text_of_page(html: &str) -> String {
    let (_, body) = html.split_once("<main>").unwrap();
    let mut text = String::new();
    for (tag, words) in body.split('<').filter_map(|piece| piece.split_once('>')) {
        match tag {
            "/h1" | "/h2" | "/h3" | "/p" | "/div" | "/tr" | "/article" => text += "\n",
            "/td" | "/th" | "/b" => text += "  ",
            _ => {}
        }
        text += words;
    }
    text
}

/// A file of the real data that lies beside the checkout.
pub fn shared(name: &str) -> String {
    format!("{}/../../shared/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The files in a folder of the real data that end in `.csv`, in order.
pub fn shared_csvs(folder: &str) -> Vec<String> {
    let paths = fs::read_dir(shared(folder)).unwrap().map(|entry| text(&entry.unwrap().path()));
    let mut paths: Vec<_> = paths.filter(|path| path.ends_with(".csv")).collect();
    paths.sort();
    paths
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        text(&self.0.path().join(name))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }
}

fn text(path: &Path) -> String {
    path.to_str().unwrap().into()
}

/// Half a minute at 20 Hz, as a trace. Each 50th packet is lost.
pub fn lossy_trace() -> String {
    let row = |seq: u32| {
        let sent = f64::from(seq) / 20.0;
        let arrived = if seq % 50 == 25 { String::new() } else { (sent + 0.03).to_string() };
        format!("{seq},{sent},{arrived}\n")
    };
    ["seq,sent_s,arrived_s\n".to_owned()].into_iter().chain((0..600).map(row)).collect()
}
