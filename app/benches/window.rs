//! How soon the window shows the hour, and what a frame of it costs beside a frame of a minute.
//!
//! It runs all of the UI thread's work, up to the triangles, and leaves out only the GPU.

use std::{
    fs,
    io::{BufRead, BufReader, BufWriter, Write},
    net::TcpListener,
    path::Path,
    thread::{self, sleep},
    time::{Duration, Instant},
};

use anyhow::Result;
use egui::{Context, Event, Key, Modifiers, Pos2, RawInput, Rect, vec2};
use snapscope::{
    live,
    window::{App, File, Origin},
};
use snapscope_bench::{FPS, Game, SEND_RATE};
use snapscope_core::text::Syntax;

const FRAMES: usize = 150;
const FRAME_TIME: Duration = Duration::from_micros(16_667);
/// The end of a live game is sent at its real pace for this long.
const LIVE_S: u32 = 20;
/// `None` is everything.
const SPANS_S: [Option<f64>; 4] = [None, Some(50.0), Some(10.0), Some(0.5)];

struct Window {
    ctx: Context,
    app: App,
}

impl Window {
    fn open(origin: Origin) -> Result<Self> {
        let ctx = Context::default();
        let mut window = Self { app: App::new(&ctx, vec![origin], None)?, ctx };
        window.frame(Vec::new());
        Ok(window)
    }

    /// Gives its time in milliseconds.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let started = Instant::now();
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1440.0, 900.0)));
        let mut output =
            self.ctx.run_ui(RawInput { screen_rect, events, ..Default::default() }, |ui| {
                self.app.poll(ui.ctx());
                self.app.show(ui);
            });
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        started.elapsed().as_secs_f64() * 1e3
    }

    fn run_until(&mut self, is_done: impl Fn(&App) -> bool) {
        while !is_done(&self.app) {
            sleep(FRAME_TIME);
            self.frame(Vec::new());
        }
    }

    fn median_frame_ms(&mut self) -> f64 {
        let paced = |_| {
            sleep(FRAME_TIME);
            self.frame(Vec::new())
        };
        let mut times = Vec::from_iter((0..FRAMES).map(paced));
        times.sort_by(f64::total_cmp);
        times[FRAMES / 2]
    }

    /// Shows `span_s` of the game, by the keys that a user would press.
    fn zoom(&mut self, game: Game, span_s: Option<f64>) {
        let press = |key| Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let steps =
            span_s.map_or(0.0, |span_s| (f64::from(game.seconds) / span_s).log(1.25).round());
        self.frame(
            [press(Key::F)].into_iter().chain(vec![press(Key::W); steps as usize]).collect(),
        );
    }
}

/// The median frame at each of [`SPANS_S`], and live.
fn measure(game: Game, folder: &Path) -> Result<Vec<f64>> {
    let path = folder.join("game.ron");
    game.write(Syntax::Ron, BufWriter::new(fs::File::create(&path)?))?;

    let started = Instant::now();
    let mut window = Window::open(Origin::File(File::new(&path)))?;
    window.run_until(App::has_picture);
    let first_s = started.elapsed().as_secs_f64();
    window.run_until(|app| !app.is_loading());
    let loaded_s = started.elapsed().as_secs_f64();
    (0..2).for_each(|_| {
        window.frame(Vec::new());
        window.run_until(|app| !app.is_busy());
    });
    println!(
        "{} s of play: first picture after {first_s:.2} s, loaded after {loaded_s:.2} s (ratio {:.3}), all analysed after {:.1} s",
        game.seconds,
        first_s / loaded_s,
        started.elapsed().as_secs_f64()
    );
    let at_span = |span_s| {
        window.zoom(game, span_s);
        window.median_frame_ms()
    };
    let mut times = Vec::from(SPANS_S.map(at_span));
    drop(window);
    times.push(live_frame_ms(game, &path)?);
    Ok(times)
}

fn live_frame_ms(game: Game, path: &Path) -> Result<f64> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let mut window = Window::open(Origin::Game(live::Source::attach(listener.local_addr()?)))?;
    let (lines, lines_per_s) = (BufReader::new(fs::File::open(path)?).lines(), FPS + SEND_RATE);
    let (reached, has_reached) = crossbeam_channel::bounded(1);
    let past = ((game.seconds - LIVE_S) * lines_per_s) as usize;
    thread::spawn(move || -> Result<()> {
        let mut viewer = listener.accept()?.0;
        for (index, line) in lines.enumerate() {
            viewer.write_all((line? + "\n").as_bytes())?;
            if index > past {
                let _ = reached.try_send(());
                sleep(Duration::from_secs(1) / lines_per_s);
            }
        }
        Ok(())
    });
    window.run_until(|app| app.has_picture() && has_reached.is_full());
    // The first round lets the window catch up.
    window.median_frame_ms();
    Ok(window.median_frame_ms())
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let minute = measure(Game { seconds: 60, ..Game::HOUR }, folder.path())?;
    let hour = measure(Game::HOUR, folder.path())?;
    let views = SPANS_S
        .map(|span_s| span_s.map_or("everything".into(), |span_s| format!("{span_s} s in view")));
    for ((view, minute), hour) in views.into_iter().chain(["live".into()]).zip(minute).zip(hour) {
        println!(
            "A frame, {view}: minute {minute:.2} ms, hour {hour:.2} ms (ratio {:.2})",
            hour / minute
        );
    }
    Ok(())
}
