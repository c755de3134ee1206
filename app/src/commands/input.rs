//! The arguments that several commands share: how to read a file, and which engine to run on it.

use std::{
    io::{self, IsTerminal, Write},
    ops::ControlFlow,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use snapscope_core::{
    capture::Capture,
    engine::{Engine, Settings},
    measure::DEFAULT_SMOOTHNESS,
    timeline::{DEFAULT_FPS, Timeline},
};

use super::output::remark;
use crate::import;

/// A quicker load shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

/// How to read a file.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// The frame rate for a file that recorded no frames
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FPS)]
    pub fps: f64,
    #[command(flatten)]
    pub import: import::Options,
}

impl Input {
    /// Opens a capture or any importable file, and prints its warnings.
    pub fn open(&self, path: &Path) -> Result<Timeline> {
        let capture = self.load(path)?;
        for warning in capture.warnings() {
            remark("warning", &format!("{}: {warning}", path.display()));
        }
        Timeline::with_fps(capture, self.fps)
            .with_context(|| format!("cannot use {}", path.display()))
    }

    /// As [`open`](Self::open), for a command that has nothing to do without snapshots.
    pub fn open_with_snapshots(&self, path: &Path) -> Result<Timeline> {
        let timeline = self.open(path)?;
        ensure!(
            !timeline.capture().snapshots().is_empty(),
            "{} has no snapshots; record one for each packet that arrives",
            path.display()
        );
        Ok(timeline)
    }

    fn load(&self, path: &Path) -> Result<Capture> {
        let (started, is_watched) = (Instant::now(), io::stderr().is_terminal());
        let mut has_shown = false;
        let capture = import::load(path, &self.import, &mut |progress| {
            if is_watched && started.elapsed() > PATIENCE {
                has_shown =
                    write!(io::stderr(), "\rReading: {:3.0} %", progress.fraction * 100.0).is_ok();
            }
            ControlFlow::Continue(())
        });
        if has_shown {
            let _ = write!(io::stderr(), "\r{:14}\r", "");
        }
        capture
    }
}

/// Which engine to run, and how.
#[derive(clap::Args, Clone)]
pub struct EngineChoice {
    /// One of `snapscope engines` [default: the one that the capture names]
    #[arg(long, value_name = "NAME", value_parser = Engine::named)]
    pub engine: Option<&'static Engine>,
    /// Give a setting a value, such as delay=0.1 or delay=100ms; the rest stay as recorded
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl EngineChoice {
    /// The settings that were given, for the engine that was chosen or else recorded.
    pub fn settings(&self, timeline: &Timeline) -> Result<Settings> {
        let engine = self.engine.or(timeline.recorded_engine()).context(
            "the capture names none of snapscope's engines; choose one of `snapscope engines` with --engine",
        )?;
        let mut settings = Settings::from(engine);
        for assignment in &self.set {
            let (key, value) = (assignment.split_once('='))
                .with_context(|| format!("--set takes KEY=VALUE, and `{assignment}` has no `=`"))?;
            settings.set_text(key.trim(), value)?;
        }
        Ok(settings)
    }
}

/// How to weigh stutter against delay.
#[derive(clap::Args, Clone, Copy)]
pub struct Smoothness {
    /// Cost is delay + S × stutter: 2 suits a shooter, 50 a spectator
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SMOOTHNESS, value_parser = not_negative)]
    pub smoothness: f64,
}

/// Reads an argument that is a finite number, zero or more.
pub fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it >= 0.0)
        .ok_or("give a number, zero or more")
}
