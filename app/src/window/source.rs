//! Where the capture on screen comes from: a file, an example, or a running game.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use crossbeam_channel::Receiver;
use egui::Context;
use snapscope_core::{capture::Capture, timeline::DEFAULT_FPS};

use super::{controls::Changes, worker::Job};
use crate::{
    demo::{self, Demo},
    examples::Example,
    import,
    live::{self, Live, State},
};

/// A file that takes longer than this is shown while it loads.
const FIRST_PREVIEW: Duration = Duration::from_millis(40);

/// A file, and how to read it.
#[derive(Clone, PartialEq)]
pub struct File {
    pub(crate) path: PathBuf,
    pub(crate) import: import::Options,
    pub(crate) fps: f64,
    /// The what-if to start with.
    pub(crate) what_if: Changes,
}

impl File {
    /// A file that is read in the usual way.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            import: import::Options::default(),
            fps: DEFAULT_FPS,
            what_if: Changes::default(),
        }
    }
}

/// What the window can open.
#[derive(Clone)]
pub enum Origin {
    /// A capture, or anything that can be imported.
    File(File),
    /// An embedded capture.
    Example(&'static Example),
    /// A running game.
    Game(live::Source),
    /// The demo game, which is started.
    Demo(demo::Options),
}

impl Origin {
    pub(super) fn file(&self) -> Option<&File> {
        match self {
            Self::File(file) => Some(file),
            _ => None,
        }
    }

    pub(super) fn is_live(&self) -> bool {
        matches!(self, Self::Game(_) | Self::Demo(_))
    }
}

pub struct Source {
    pub origin: Origin,
    pub loading: Option<Job<Result<Capture>>>,
    previews: Receiver<Capture>,
    /// Whether the capture so far is all that there is.
    pub is_whole: bool,
    // Before the demo, so that it lets go first.
    pub live: Option<Live>,
    pub demo: Option<Demo>,
}

/// A capture that has grown or been replaced. While `generation` stays, each extends the one before.
#[derive(Clone)]
pub struct Delivery {
    pub capture: Arc<Capture>,
    pub generation: u64,
}

impl Source {
    pub fn open(origin: Origin, spool_folder: Option<PathBuf>, ctx: &Context) -> Result<Self> {
        let (preview, previews) = crossbeam_channel::bounded(1);
        let mut source =
            Self { origin, loading: None, previews, is_whole: false, live: None, demo: None };
        let waker = ctx.clone();
        let wake = move || waker.request_repaint();
        match source.origin.clone() {
            Origin::File(file) => {
                source.loading = Some(Job::spawn("loader", ctx, move |gauge| {
                    let (started, mut due) = (Instant::now(), FIRST_PREVIEW);
                    import::load(&file.path, &file.import, &mut |mut progress| {
                        // Ever more seldom, as each costs more than the one before.
                        if started.elapsed() >= due {
                            due = started.elapsed() * 3 / 2;
                            progress.capture().into_iter().for_each(|it| _ = preview.try_send(it));
                        }
                        gauge.report(progress.fraction)
                    })
                }));
            }
            Origin::Example(example) => {
                let load = |_: &_| {
                    import::load_bytes(example.file_name, example.bytes, &Default::default())
                };
                source.loading = Some(Job::spawn("loader", ctx, load));
            }
            Origin::Game(game) => source.live = Some(Live::start(game, spool_folder, wake)?),
            Origin::Demo(options) => {
                let demo = source.demo.insert(Demo::start(options)?);
                // A demo is not worth offering back after a crash.
                source.live = Some(Live::start(live::Source::attach(demo.address()), None, wake)?);
            }
        }
        Ok(source)
    }

    /// The capture, if it has changed.
    pub fn poll(&mut self) -> Result<Option<Delivery>> {
        if let Some(mut demo) = self.demo.take_if(|demo| demo.is_over()) {
            demo.stop()?;
        }
        if let Some(live) = &self.live {
            return Ok(live
                .take_update()
                .map(|it| Delivery { capture: it.capture.into(), generation: it.generation }));
        }
        let whole = Job::finished(&mut self.loading).transpose()?;
        self.is_whole |= whole.is_some();
        let preview = || self.previews.try_recv().ok().filter(|_| self.loading.is_some());
        Ok(whole
            .or_else(preview)
            .map(|capture| Delivery { capture: capture.into(), generation: 0 }))
    }

    pub fn is_connected(&self) -> bool {
        self.live
            .as_ref()
            .is_some_and(|live| matches!(live.connection().status().state, State::Connected(_)))
    }

    pub fn name(&self) -> String {
        match &self.origin {
            Origin::File(file) => file_name(&file.path),
            Origin::Example(example) => example.title.into(),
            Origin::Game(game) => game.full_address(),
            Origin::Demo(_) => "Demo".into(),
        }
    }
}

pub fn file_name(path: &Path) -> String {
    crate::figures::plain(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}
